"""The manual as a whole: every block is run, every command exists, every link leads somewhere.

A new config, `dodo.py` or shell block is found and run by itself. Any other needs a test that takes
it from its page, and a line in `RUN_BY`.
"""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import suppress

import pytest
from support.aseprite_files import cel, frame, layer, sprite
from support.doc_blocks import DOCS, PAGES, block_of, every_block, prose
from support.game import DODO, REPO, noise

from packrat_tasks.cli import make_parser

# For each page, words that only one of its blocks holds, and the test that runs that block.
RUN_BY = {
    "../README.md": {"<!doctype html>": "docs_web::the_readme_shows_a_sprite"},
    "aseprite.md": {
        '"image": "../': "docs_shown::the_paths_of_sheets",
        "load.aseprite(": "phaser::the_manuals_snippets_play_the_sample",
        "addAtlas(": "phaser::the_manuals_snippets_play_the_sample",
    },
    "ci.md": {
        "actions/cache": "project::the_github_recipes_pass_actionlint",
        "matrix.shard": "project::the_github_recipes_pass_actionlint",
        "fallback_keys": "docs_shown::the_gitlab_recipes_fit_gitlabs_schema",
        "CI_NODE_INDEX": "docs_shown::the_gitlab_recipes_fit_gitlabs_schema",
    },
    "custom-formats.md": {
        "{# sprites.lua": "templates::the_documented_templates_keep_names_as_text_in_lua_and_xml",
        "{# page.xml": "templates::the_documented_templates_keep_names_as_text_in_lua_and_xml",
        "{# names.h": "templates::the_documented_template_keeps_names_as_text_in_c",
        "# pyproject.toml": "plugins::the_documented_plugin_has_options_and_limits",
        "# acme_csv.py": "plugins::the_documented_plugin_has_options_and_limits",
        "error: sprites.lua": "docs_shown::a_templates_error",
        "error: acme-csv": "docs_shown::a_plugins_error",
    },
    "doit.md": {'"outcome"': "docs_shown::a_line_of_the_report"},
    "engines/css.md": {"<link": "format_css::the_manual_shows_a_sprite"},
    "engines/godot.md": {
        "extends Sprite2D": "format_godot::the_snippets_show_the_hero_and_the_rat",
        "extends AnimatedSprite2D": "format_godot::the_snippets_show_the_hero_and_the_rat",
    },
    "engines/love.md": {
        "function love.draw": "format_lua::the_first_snippet_shows_the_hero",
        "function draw_frame": "format_lua::love_draws_every_pose_and_moment",
    },
    "engines/phaser.md": {
        "'sprites', 'hero'": "format_phaser::the_manual_shows_a_sprite",
        "<!doctype html>": "format_phaser::the_manuals_page_shows_any_art",
    },
    "engines/pixi.md": {
        "new Application": "format_pixi::the_manual_shows_a_sprite",
        "function animated": "format_pixi::the_manual_plays_animations",
        "alphaMode": "format_pixi::the_manual_loads_premultiplied_pages",
    },
    "engines/raylib.md": {
        "int main": "format_raylib::the_first_snippet_shows_the_hero",
        "void draw_sprite": "format_raylib::raylib_draws_every_pose_and_moment",
    },
    "engines/typescript.md": {
        "satisfies": "format_typescript::the_manual_compiles_until_its_sprite_is_deleted"
    },
    "formats.md": {
        '"spriteSourceSize"': "docs_shown::a_json_array",
        "typedef struct": "docs_shown::the_c_declarations",
        '"xxh128"': "docs_shown::a_manifest",
    },
    "hot-reload.md": {
        "client.js": "docs_web::the_client_hands_over_each_bake",
        "event: atlas": "docs_shown::the_stream",
        "atlas_changed": "hot_reload::the_c_snippet_sees_each_change_once",
    },
    "report.md": {
        "Costliest sprites": "docs_shown::the_reports_tables",
        '"editions"': "report::the_json_has_the_keys_that_the_docs_show",
    },
    "shipping.md": {
        '"names": {': "docs_shown::a_manifests_names",
        "Assets.load": "format_pixi::the_manual_loads_the_variant_that_suits_the_screen",
    },
    "stable.md": {"version 1": "docs_shown::a_lock", "$ packrat check": "docs_shown::a_check"},
    "unpack.md": {
        "$ packrat unpack": "docs_shown::an_unpacking",
        "error: ui.json": "docs_shown::a_descriptors_error",
    },
}
# No package index that CI can use has these engines from their makers. Their pages say so.
NOT_RUN = {
    "aseprite.md": ["@codexo/exojs"],
    "engines/cocos2d.md": ["SpriteFrameCache::", "cc.loader"],
    "engines/libgdx.md": ["new TextureAtlas"],
    "engines/starling.md": ["new AssetManager"],
}
COMMANDS_NOT_RUN = (
    *("python3 -m venv ", ". .venv/"),  # `make` does the same
    "pip install ",  # needs an index; test_project.py bakes from a wheel
    "npm install ",  # likewise; `make engines` installs the same packages
    "python -m http.server ",  # the browser tests serve their folders themselves
    "python -m benchmarks.",  # takes minutes; test_benchmarks.py runs small ones
    "make ",  # runs these very tests
    *("py -m ", ".venv\\Scripts\\"),  # the same on Windows
)
# A command with a URL in it is not run, so that no test reaches out.
OUR_COMMAND = re.compile(r"(?!.*://)(\w+=\S+ +)*(doit|packrat|exit|rm -f \.doit)\b")
IDLE_TASK = "def task_%s(): return {'actions': []}\n"


def commands(block):
    """The lines of a shell block, less comments and those that are not run."""
    lines = re.sub(r"(?m)(^| +)#.*", "", block.text).replace("\\\n", "").splitlines()
    return [line for line in lines if line and not line.startswith(COMMANDS_NOT_RUN)]


CONFIGS = [b for b in every_block() if b.language == "toml" and "[project" not in b.text]
DODOS = [b for b in every_block() if b.language == "python" and "task_" in b.text]
SCRIPTS = [
    block
    for block in every_block()
    if block.language in ("sh", "bat", "") and all(map(OUR_COMMAND.match, commands(block)))
]


def each(found):
    return pytest.mark.parametrize("block", found, ids=[block.page for block in found])


def inline(page, program):
    """The commands of this program in a page's running text, without their optional brackets."""
    spans = re.findall(r"`([^`]+)`", prose(DOCS / page))
    words = (shlex.split(re.sub(r"[][]", "", s)) for s in spans if s.split()[:1] == [program])
    return [arguments for _, *arguments in words]


def test_every_block_is_run_or_excused():
    left = {block for block in every_block() if block not in (*CONFIGS, *DODOS, *SCRIPTS)}
    for page, listed in (*RUN_BY.items(), *NOT_RUN.items()):
        for words in listed:
            found = {block for block in left if block.page == page and words in block.text}
            assert len(found) == 1, f"{page} has {len(found)} blocks with {words!r}"
            left -= found
    assert not left, "Write a test that runs each of these, and name it in RUN_BY"


def test_the_tests_that_are_named_exist():
    for test in {test for listed in RUN_BY.values() for test in listed.values()}:
        file, name = test.split("::")
        assert f"\ndef test_{name}(" in next(REPO.glob(f"tests/*/test_{file}.py")).read_text(
            "utf-8"
        ), test


def test_links_lead_to_files_and_headings():
    def anchors(path):
        headings = re.findall(r"(?m)^#+ (.*)", prose(path))
        return [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]

    broken = []
    for page in (*REPO.glob("*.md"), *DOCS.rglob("*.md"), *REPO.glob("examples/*/*.md")):
        for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(REPO)}: {file}#{anchor}")
    assert not broken


def test_packrat_commands_in_running_text_parse():
    parser = make_parser()

    def parses(arguments):
        """A mention may leave out the values or the action that end a command."""
        for rest in ([], ["1"], ["1", "1"], ["info"]):
            with suppress(SystemExit):
                parser.parse_args([*(word for word in arguments if word != "--help"), *rest])
                return True
        return False

    mentions = [(page, arguments) for page in PAGES for arguments in inline(page, "packrat")]
    assert mentions
    assert not [(page, arguments) for page, arguments in mentions if not parses(arguments)]


@pytest.fixture
def project(game):
    """The atlases `ui` and `levels`, which the pages' commands name."""
    for n, name in enumerate(["ui/ok", "ui/panel", "levels/cave/rock", "levels/forest/tree"]):
        game.draw(name, noise(n))
    game.configure('[atlas.ui]\nsources = "art/ui"\n[atlas.levels]\neach = "art/levels/*"\n')
    return game


@pytest.mark.trial
def test_the_doit_commands_of_its_page_run(project):
    project.doit()
    mentions = inline("doit.md", "doit")
    assert mentions
    for arguments in mentions:
        project.shell(*arguments)


@each(DODOS)
def test_a_dodo_bakes(project, block):
    project.write("dodo.py", block.text if "atlas_tasks" in block.text else DODO + block.text)
    assert project.doit()["ui"]["outcome"] == "baked"


@pytest.mark.trial
@each([block for block in SCRIPTS if commands(block)])
def test_a_script_runs(project, program, watch, tmp_path, block):
    lines = commands(block)
    if lines[0].startswith("packrat init"):
        for name in ("dodo.py", "packrat.toml"):
            (project.root / name).unlink()
    watchers = [line for line in lines if line.startswith("packrat watch")]
    script = "\n".join(line for line in lines if line not in watchers)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    env = project.environment(PATH=path, SOURCE=str(project.root), BUILD=str(tmp_path))
    shell = [program("sh"), "-ec", script]
    subprocess.run(shell, cwd=project.root, env=env, check=True, timeout=120)
    for line in watchers:
        on_any_port = re.sub(r"--serve( \d+)?", "--serve 0", line)
        assert not watch(project, *shlex.split(on_any_port)[2:]).errors


@pytest.mark.trial
@each(CONFIGS)
def test_a_config_bakes_without_a_warning(game, tmp_path, block):
    game.configure(config := whole_config(block.text))
    tables = tomllib.loads(config)
    atlases = [tables.get("defaults", {}) | atlas for atlas in tables["atlas"].values()]
    for atlas in atlases:
        draw_for(game, atlas)
    for file in re.findall(r'\bfile = "(.*?)"', config):
        game.write(file, block_of(block.page, file))
    tasks = {task for atlas in atlases for task in listed(atlas, "after")}
    game.write("dodo.py", DODO + "".join(IDLE_TASK % task for task in tasks))
    # A folder stands in for any bucket that the page names.
    run = game.doit(PACKRAT_REMOTE=str(tmp_path))
    assert list(run.outcomes.values()) == ["baked"] * len(atlases)
    assert not run.warnings


def whole_config(text):
    """A page may show only the keys at the top, or only an atlas's rules."""
    atlases = tomllib.loads(text).get("atlas", {"a": {}})
    bare = (name for name, atlas in atlases.items() if atlas.keys() <= {"sprite"})
    return text + "".join(f'[atlas.{name}]\nsources = "art"\n' for name in bare)


def draw_for(game, atlas):
    """Art for each of an atlas's paths, and for each of its rules, with the layers they name."""
    paths = [path.replace("*", "x") for path in listed(atlas, "sources") + listed(atlas, "each")]
    for n, path in enumerate(paths):
        game.draw(f"../{path}" if path.endswith(".png") else f"../{path}/s{n}x", noise(n))
    for rule in atlas.get("sprite", []):
        layers = ["body", *listed(rule, "layers"), *listed(rule, "split_layers")]
        cels = (cel(n, noise(n, 96, 96)) for n in range(len(layers)))
        file = sprite(frame(*map(layer, layers), *cels), size=(96, 96))
        for name in listed(rule, "match"):
            game.write(f"{paths[0]}/{name.replace('*', 'x')}.aseprite", file)


def listed(table, key):
    value = table.get(key, [])
    return value if isinstance(value, list) else [value]
