"""Reading `packrat.toml`, with a suggested fix for each common syntax error."""

import re
import tomllib

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.text import BadTextError, read_text, without_secrets
from packrat_tasks.config.values import SLASHES
from packrat_tasks.model.limits import MAX_CONFIG_BYTES

# Patterns for a line with a syntax error, each with its fix. The first that matches is used.
_COMMON_MISTAKES = {
    r"^(<{7}|={7}|>{7}|\|{7})": "Resolve the merge conflict",
    "[\u2018-\u201f]": 'Use straight quotes (") in place of the curly ones',
    r"""^[^']*"[^"]*\\""": SLASHES,
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case",
    r"""^[^="']*=[\s[]*(?!true|false)[A-Za-z./~*]""": "Put text in quotes",
    r"""^\s*\[+atlas\.[^]"']*[^]"'.A-Za-z0-9_-]""": 'Put the name in quotes: [atlas."NAME"]',
}


def read_toml(path: str, shown: str) -> dict[str, object]:
    try:
        return parse_toml(read_text(path, MAX_CONFIG_BYTES))
    except FileNotFoundError:
        fix = 'Create it with [atlas.NAME] and sources = ["FOLDER"]'
        raise PackratError([Problem(shown, "there is no such file", fix)]) from None
    except BadTextError as error:
        raise PackratError([error.problem(shown)]) from None


def parse_toml(text: str) -> dict[str, object]:
    """Raises BadTextError."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1 if number else -1]
        raise BadTextError(f"is not valid TOML: {error}", _suggest_fix(line)) from None


def _suggest_fix(line: str) -> str:
    if invisible := [letter for letter in line if not letter.isprintable() and letter != "\t"]:
        return f"Remove the invisible character U+{ord(invisible[0]):04X}"
    for mistake, fix in _COMMON_MISTAKES.items():
        if re.search(mistake, line):
            return fix
    shown = without_secrets(line.strip())[:80]
    return f"Correct `{shown}`" if shown else "Close any open quote or bracket"
