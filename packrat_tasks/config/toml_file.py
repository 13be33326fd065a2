"""Reading `packrat.toml` as editors really save it."""

import re
import tomllib

from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.text import BadTextError, read_text, without_secrets
from packrat_tasks.config.values import SLASHES
from packrat_tasks.model.limits import MAX_CONFIG_BYTES, MAX_DOTS_IN_KEY

_KEY_PART = r"""(?:[\w-]+|'[^'\n]*'|"[^"\\\n]*(?:\\.[^"\\\n]*){0,99}")"""

# What a line with a syntax error may hold, the most telling first.
_USUAL_SLIPS = {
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
    too_deep = BadTextError("its lists or tables nest too deeply", "Flatten them")
    if _has_endless_key(text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1 if number else -1]
        raise BadTextError(f"is not valid TOML: {error}", _mend(line[:1000])) from None
    except ValueError:
        raise BadTextError("holds a number with thousands of digits", "Correct it") from None


def _has_endless_key(text: str) -> bool:
    """For `a.b.c`, tomllib's time and memory grow with the square of the count of parts."""
    endless = rf"(?:\.[ \t]*{_KEY_PART}[ \t]*){{{MAX_DOTS_IN_KEY + 1}}}"
    dotted = (line for line in text.split("\n") if line.count(".") > MAX_DOTS_IN_KEY)
    return any(re.search(endless, line) for line in dotted)


def _mend(line: str) -> str:
    if unseen := [letter for letter in line if not letter.isprintable() and letter != "\t"]:
        return f"Remove the invisible character U+{ord(unseen[0]):04X}"
    for slip, fix in _USUAL_SLIPS.items():
        if re.search(slip, line):
            return fix
    shown = without_secrets(line.strip())[:80]
    return f"Correct `{shown}`" if shown else "Close any open quote or bracket"
