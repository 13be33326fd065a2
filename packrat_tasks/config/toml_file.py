"""Reading `packrat.toml` as editors really save it."""

import re
import tomllib

from packrat_tasks.errors import PackratError, Problem
from packrat_tasks.text import decode_text, without_secrets


def read_toml(path: str, shown: str) -> dict[str, object]:
    try:
        with open(path, "rb") as file:
            text = decode_text(file.read())
        return tomllib.loads(text)
    except FileNotFoundError:
        cause, mend = (
            "there is no such file",
            'Create it with [atlas.NAME] and sources = ["FOLDER"]',
        )
    except OSError as error:
        cause, mend = f"cannot be read ({error.strerror})", "Check that it is a file you may read"
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause, mend = f"line {line} is not UTF-8", "Save the file as UTF-8"
    except RecursionError:
        cause, mend = "its lists or tables nest too deeply", "Flatten them"
    except ValueError as error:
        cause, mend = f"is not valid TOML: {error}", _syntax_mend(text, str(error))
    raise PackratError([Problem(shown, cause, mend)])


def _syntax_mend(text: str, message: str) -> str:
    number = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    if "\\" in line:
        return 'Write paths with "/": in quotes, a backslash starts an escape'
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return 'Use straight quotes (") in place of the curly ones'
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "Resolve the merge conflict"
    if re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        return "Write true and false in lower case"
    return (
        f"Correct `{without_secrets(line.strip())[:80]}`"
        if line.strip()
        else "Close any open quote or bracket"
    )
