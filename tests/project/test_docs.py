"""The manual as a whole: every block is run, every command exists, every link leads somewhere.

A new config, `dodo.py` or shell block is found and run by itself. Any other needs a test that takes
it from its page and is marked `runs_block(page, words)`, with words that only this block holds.
"""

import ast
import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import suppress
from itertools import chain

import pytest
from PIL import ImageFont
from support.aseprite_files import cel, frame, layer, sprite, tag, tags
from support.doc_blocks import DOCS, PAGES, block_of, every_block, prose
from support.game import DODO, REPO, noise

from packrat_tasks.cli import make_parser

# No package index that CI can use has these engines from their makers. docs/tested.md says so.
NOT_RUN = {
    "engines/exojs.md": ["@codexo/exojs"],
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


def marked_blocks():
    """The page and words of each `runs_block` mark. They are read from the tests' source, so the
    answer is the same whichever tests this run has collected."""
    sources = (path.read_text("utf-8") for path in REPO.glob("tests/*/test_*.py"))
    marks = (
        re.findall(r"(?ms)^@pytest\.mark\.runs_block(\(.*?\))\n(?=@|def )", s) for s in sources
    )
    for page, *listed in map(ast.literal_eval, chain.from_iterable(marks)):
        yield page, listed


def test_every_block_is_run_or_excused():
    others = set(every_block()) - {*CONFIGS, *DODOS, *SCRIPTS}
    left = set(others)
    for page, listed in (*marked_blocks(), *NOT_RUN.items()):
        for words in listed:
            found = {block for block in every_block(page) if words in block.text} & others
            assert len(found) == 1, f"{page} has {len(found)} blocks with {words!r}"
            left -= found
    assert not left, "Write a test that runs each of these, and mark it with `runs_block`"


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
    """Art for an atlas's paths and rules, with the layers, tags, maps and fonts they name."""
    paths = [path.replace("*", "x") for path in listed(atlas, "sources") + listed(atlas, "each")]
    for n, path in enumerate(paths):
        if path.endswith(".png"):
            game.draw(f"../{path}", noise(n, 32, 32))
        else:
            for pattern in ("{name}", *atlas.get("maps", {}).values()):
                game.draw(f"../{path}/{pattern.format(name=f's{n}x')}", noise(n))
    for font in listed(atlas, "fonts"):
        game.write(font, ImageFont.load_default(10).font_bytes)
    for rule in atlas.get("sprite", []) if not paths[0].endswith(".png") else ():
        layers = ["body", *listed(rule, "layers"), *listed(rule, "split_layers")]
        cels = (cel(n, noise(n, 96, 96)) for n in range(len(layers)))
        marks = tags(*(tag(name.replace("*", "x"), 0, 0) for name in listed(rule, "tags")))
        file = sprite(frame(*map(layer, layers), marks, *cels), size=(96, 96))
        for name in listed(rule, "match"):
            game.write(f"{paths[0]}/{name.replace('*', 'x')}.aseprite", file)


def listed(table, key):
    value = table.get(key, [])
    return value if isinstance(value, list) else [value]
