"""A config is refused with problems that can be shown, or gives recipes that can be used."""

import json

from support.game import REPO

from packrat_tasks.bake.atlas_key import plain_settings
from packrat_tasks.base import globs
from packrat_tasks.base.errors import PackratError
from packrat_tasks.base.text import BadTextError, decode_text
from packrat_tasks.config.atlas_names import name_problems
from packrat_tasks.config.toml_file import parse_toml
from packrat_tasks.config.validation import validate

EVERYTHING = """
cache_size = "2 GiB"
remote = 'shared\\cache'
[defaults]
formats = [{ format = "c", prefix = "ui", enum = true }, { format = "template", file = "t.h2.j2" }]
budget = { bytes = "1.5 MB", pages = 2 }
[atlas."ui/é"]
each = ["./art/*/", "~/art/[a-z]?"]
exclude = ["**/draft_*", "/old"]
formats = ["libgdx", { format = "godot", version = 4 }, { format = "exojs", suffix = ".x" }]
max_size = [64, "32"]
scales = [1, 0.5]
image = ["PNG8", "webp"]
split_layers = "arm*"
[[atlas."ui/é".sprite]]
match = "panel*"
nine_slice = [4, 4, 4, 4]
pivot = [0.5, 1]
grid = 8
trim = "shared"
"""


def seeds():
    yield EVERYTHING.encode()
    yield EVERYTHING.replace("\n", "\r\n").encode("utf-16")
    yield (REPO / "packrat.toml").read_bytes()


def check(data):
    try:
        _, recipes = validate("packrat.toml", "/no/such/game", parse_toml(decode_text(data)))
    except (BadTextError, PackratError) as error:
        str(error).encode()
        return
    list(name_problems("packrat.toml", recipes))
    for recipe in recipes:
        json.dumps(plain_settings(recipe.settings), allow_nan=False, ensure_ascii=False).encode()
        rules = (glob for rule in recipe.settings.sprite for glob in rule.match)
        patterns = (*recipe.sources, *recipe.each, *recipe.exclude, *rules)
        assert all(map(globs.matcher(patterns).match, map(globs.composed, patterns)))
