"""The `template` format: what templates see, how they enter the build, and how they fail."""

import codecs
import json
import re
import subprocess
from dataclasses import fields
from xml.etree import ElementTree

import numpy as np
import pytest
from support.doc_blocks import block_of, blocks
from support.game import ATLAS, DODO, REPO, margin, noise, rgba

from packrat_tasks import plugin

PAGE = "custom-formats.md"
NAMES = "{% for s in atlas.sprites %}\n{{ s.name }}\n{% endfor %}\n"
AWKWARD = ['say "é"', "a\\b", "<&>'", "tab\t1", "new\nline", "??=", "a]]>", "日本", "1up"]


def use(game, text, file="t.txt.j2", settings="", **options):
    table = ", ".join(f"{k} = {json.dumps(v)}" for k, v in {"file": file, **options}.items())
    game.configure(f'{ATLAS}formats = [{{ format = "template", {table} }}]\n{settings}')
    game.write(file, text)


def rendered(game, text, **options):
    use(game, text, **options)
    game.doit()
    return game.outputs()["a.txt"].decode()


@pytest.fixture
def game(game):
    game.draw("s", noise(1))
    return game


@pytest.fixture
def awkward(game):
    (game.art / "s.png").unlink()
    for seed, name in enumerate(AWKWARD):
        game.draw(f"{name}.png", noise(seed))
    return game


def test_the_model_says_where_every_pixel_is(game):
    art = {f"run_{n}": margin(noise(n, 30, 8), 1, 2, 3, 4) for n in range(1, 5)}
    art |= {"s": noise(1), "tall": noise(9, 8, 30)}
    for name, pixels in art.items():
        game.draw(name, pixels)
    settings = "max_size = [20, 32]\nrotate = true"
    atlas = json.loads(rendered(game, "{{ atlas | json }}", settings=settings))
    assert len(atlas["pages"]) > 1
    assert [s["name"] for s in atlas["sprites"]] == list(art)
    assert {s["rotated"] for s in atlas["sprites"]} == {True, False}
    for s in atlas["sprites"]:
        page = atlas["pages"][s["page"]]
        assert s in page["sprites"]
        w, h = s["width"], s["height"]
        cut = rgba(game.out / page["image"])[s["y"] :, s["x"] :]
        upright = np.rot90(cut[:w, :h]) if s["rotated"] else cut[:h, :w]
        right, below = s["source_width"] - w - s["offset_x"], s["source_height"] - h - s["offset_y"]
        whole = margin(upright, s["offset_x"], s["offset_y"], right, below)
        assert np.array_equal(whole, art[s["name"]])
    assert atlas["animations"] == [{"name": "run", "frames": atlas["sprites"][:4], "repeat": 0}]


def test_the_model_has_what_aseprite_and_rules_say(game):
    game.write("art/rat.aseprite", (REPO / "sample_assets/characters/rat.aseprite").read_bytes())
    sprite = json.loads(rendered(game, "{{ atlas.sprites[2] | json }}"))
    assert (sprite["name"], sprite["base_name"], sprite["index"]) == ("rat_0002", "rat", 2)
    assert sprite["pivot"] == [18 / 32, 31 / 32]
    rule = '[[atlas.a.sprite]]\nmatch = "s"\nnine_slice = [1, 2, 3, 4]\nduration = 70'
    text = "{{ atlas.sprites[-1].nine_slice | c }} {{ atlas.sprites[-1].duration }}"
    assert rendered(game, text, settings=rule) == "{1, 2, 3, 4} 70"


def test_every_public_field_is_documented():
    page = (REPO / "docs" / PAGE).read_text(encoding="utf-8")
    for name in plugin.__all__:
        rows = re.search(rf"(?s)\| `{name}` \| \|\n(.*?)\n(\n|$)", page)[1].splitlines()[1:]
        documented = {word for row in rows for word in re.findall(r"\w+", row.split("|")[1])}
        assert documented == {field.name for field in fields(getattr(plugin, name))}


@pytest.mark.engine
@pytest.mark.runs_block("custom-formats.md", "{# sprites.lua", "{# page.xml")
def test_the_documented_templates_keep_names_as_text_in_lua_and_xml(awkward, program):
    awkward.configure(blocks(PAGE)[0] + "max_size = 40\n")
    for file in ("sprites.lua.j2", "page.xml.j2"):
        awkward.write(file, block_of(PAGE, file))
    awkward.doit()
    pages = [ElementTree.parse(awkward.out / f"ui_{n}.xml").getroot() for n in (1, 2, 3)]
    assert [page.get("image") for page in pages] == ["ui_1.png", "ui_2.png", "ui_3.png"]
    assert sorted(s.get("name") for page in pages for s in page) == sorted(AWKWARD)
    script = "for name in pairs(dofile('ui.lua').sprites) do io.write(name, '\\0') end os.exit()"
    lua = awkward.write("lua/conf.lua", script).parent  # LÖVE runs this before it opens a window.
    said = subprocess.check_output([program("love"), lua], cwd=awkward.out, timeout=60)
    assert sorted(said.decode().split("\0")[:-1]) == sorted(AWKWARD)


@pytest.mark.runs_block("custom-formats.md", "{# names.h")
def test_the_documented_template_keeps_names_as_text_in_c(awkward, program):
    use(awkward, block_of(PAGE, "names.h.j2"), file="names.h.j2")
    awkward.doit()
    main = """#include <stdio.h>
        #include "a.h"
        int main(void) {
            printf("%s%s", sprite_names[SPRITE_SAY__U00E9_], sprite_names[SPRITE____]);
        }
    """
    command = [program("cc"), "-std=c99", "-pedantic", "-Werror", "-xc", "-", "-I", awkward.out]
    subprocess.run(command, input=main.encode(), cwd=awkward.root, check=True)
    assert subprocess.check_output([awkward.root / "a.out"]).decode() == 'say "é"??='


def test_the_documented_results_of_filters(game):
    page = (REPO / "docs" / PAGE).read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(\w+)` \| .* \| `(.*say.*)` \|$", page)
    assert len(rows) == 5
    text = "".join(f"""{{{{ 'say "é"' | {name} }}}}\n""" for name, _ in rows)
    assert rendered(game, text).splitlines() == [result for _, result in rows]


def test_everyday_jinja_works(game):
    text = """{% macro twice(x) %}{{ x }}{{ x }}{% endmacro %}
{% set ns = namespace(all=[]) %}
{% for n in range(9) if n is odd %}
  {% if n > 5 %}{% break %}{% endif %}
  {% do ns.all.append(twice(n) ~ loop.cycle("a", "b") ~ loop.length) %}
{% endfor %}
{{ ns.all | join(",") }} {{ "{:03}".format(2 ** 3 * 2) }}{{ "!" if false }} {{ 1 == 1 }}
{% for k, v in dict(b=1).items() %}{{ k.upper() }}{{ v / 2 }}{% endfor %}
"""
    assert rendered(game, text) == "11a4,33b4,55a4 016 true\nB0.5"


def test_nothing_prints_an_address(game):
    text = '{{ [1] | map("abs") | string }} {{ [1] | reverse ~ {"k": 1}.keys() }}'
    assert rendered(game, text) == "[1] [1]['k']"


def test_an_edit_only_exports_again(game):
    rendered(game, NAMES)
    game.write("t.txt.j2", "edited\n")
    assert "changed template t.txt.j2" in game.doit("info", "atlas:a", fails=None).output
    line = game.doit()["a"]
    assert line["reasons"] == ["changed template t.txt.j2"]
    assert (line["decoded"], line["packed"], line["bands_encoded"]) == (0, False, 0)
    assert line["written"] == ["a.txt", "a.manifest.json"]
    game.assert_equals_clean_build()
    game.write("t.txt.j2", NAMES)
    assert game.doit().outcomes == {"a": "restored"}
    assert game.outputs()["a.txt"] == b"s\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_another_editor_changes_nothing(game, encoding):
    assert rendered(game, "é\n" + NAMES) == "é\ns\n"
    game.write("t.txt.j2", ("é\n" + NAMES).replace("\n", "\r\n").encode(encoding))
    assert game.doit().outcomes == {"a": "up-to-date"}


def test_a_cache_serves_a_checkout_elsewhere_by_the_templates_content(game, tmp_path):
    use(game, NAMES, file=str(tmp_path / "first/t.txt.j2"))
    game.doit()
    moved, edited = (game.checkout(tmp_path / name, ".packrat") for name in ("moved", "edited"))
    use(moved, NAMES, file=str(tmp_path / "second/t.txt.j2"))
    assert moved.doit().outcomes == {"a": "restored"}
    (tmp_path / "first/t.txt.j2").write_text("edited")
    edited.doit()
    assert edited.outputs()["a.txt"] == b"edited"


def test_a_template_that_an_after_task_rewrites_is_never_baked_stale(game):
    use(game, "old", settings='after = ["write"]')
    action = "lambda: __import__('pathlib').Path('t.txt.j2').write_text('new') > 0"
    game.write("dodo.py", f"{DODO}def task_write():\n    return {{'actions': [{action}]}}\n")
    (error,) = game.doit(fails=True).errors
    assert "t.txt.j2: this template changed after the config was read" in error
    game.doit()
    assert game.outputs()["a.txt"] == b"new"


def test_watch_follows_a_template_from_missing_through_faulty_to_sound(game, watch):
    use(game, "", file="templates/t.txt.j2")
    (game.root / "templates/t.txt.j2").unlink()
    watcher = watch(game)
    assert "there is no such template" in watcher.output
    game.write("templates/t.txt.j2", "{{ oops }}")
    watcher.until(lambda: "t.txt.j2:1: 'oops' is undefined" in watcher.output)
    for text in ("one", "two"):
        game.write("templates/t.txt.j2", text)
        watcher.until(lambda: game.outputs()["a.txt"] == text.encode())  # noqa: B023


def test_a_no_op_does_not_import_jinja(game):
    rendered(game, NAMES)
    run = game.shell(PYTHONPROFILEIMPORTTIME="1")
    assert run.outcomes == {"a": "up-to-date"}
    assert not re.search("jinja2|exporters.plugins", run.output)


FAULTS = [
    ("{{ atlas.sprites[0].nmae }}", "'Sprite object' has no attribute 'nmae'. Correct the name"),
    ("{{ oops | json }}", "'oops' is undefined"),
    ("{{ page.image }}", 'set per = "page"'),
    ("{% for s in atlas.sprites %}", "Unexpected end of template"),
    ("{{ [1, 2] | random }}", "No filter named 'random'"),
    ("{{ lipsum() }}", "'lipsum' is undefined"),
    ("{{ 1 // 0 }}", "ZeroDivisionError"),
    ("{{ atlas.sprites[0].pivot }}", "this value is none"),
    ("{{ atlas.sprites[0].pivot[0] }}", "Test the value"),
    ("{{ atlas.pages }}", "cannot be written as it is"),
    ("{{ atlas.name.upper }}", "a function cannot be written"),
    ("{{ [range] ~ '' }}", "a function cannot be written"),
    ("{{ '{0.upper}'.format('') }}", "a function cannot be written"),
    ("{{ ({'a': 1, 'b': 2}.keys() - []) | join }}", "TypeError"),
    ("{{ atlas.__class__ }}", "is unsafe"),
    ("{% include 'packrat.toml' ignore missing %}", "cannot include"),
    ("{% import 'packrat.toml' as other %}", "cannot include"),
    ("{% extends 'packrat.toml' %}", "cannot include"),
    ("{{ '\\x01' | xml }}", "XML cannot hold"),
    ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "calls itself too deeply"),
]


def test_a_fault_is_one_error_with_its_line_and_keeps_the_outputs(game):
    rendered(game, NAMES)
    good = game.outputs()
    for text, message in FAULTS:
        game.write("t.txt.j2", f"first\n{{{{ 2 }}}}\n{text}")
        (error,) = game.doit(fails=True).errors
        assert error.startswith("error: t.txt.j2:3: "), text
        assert message in error
        assert game.outputs() == good


@pytest.mark.trial
def test_a_template_that_runs_out_of_memory_gets_one_error(game):
    use(game, "{% set width = atlas.sprites[0].width * 10 ** 12 %}\n{{ 'x' | center(width) }}")
    (error,) = game.capped().errors
    assert error.startswith("error: t.txt.j2:2: it needs more memory than there is")


def test_names_that_give_one_identifier_are_told_by_their_files(game):
    game.draw("a-b", noise(2))
    game.draw("A_b", noise(3))
    text = "{% for s in atlas.sprites %}{{ s.name | identifier }} {% endfor %}"
    assert rendered(game, text + "{{ 'a b' | identifier }}") == "A_b a_b s a_b"
    game.write("t.txt.j2", text.replace("identifier", "identifier('upper')"))
    (error,) = game.doit(fails=True).errors
    assert "`A_b` (art/A_b.png) and `a-b` (art/a-b.png) both give the identifier A_B" in error


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "t.txt.j2: there is no such template. Create it"),
        (codecs.BOM_UTF8 + b"\n\xe9", "t.txt.j2: line 2 is not UTF-8"),
    ],
)
def test_an_unreadable_template_fails_only_its_atlas(game, content, message):
    rendered(game, NAMES, settings='[atlas.b]\nsources = ["art"]')
    good = game.outputs()
    game.write("t.txt.j2", content) if content else (game.root / "t.txt.j2").unlink()
    run = game.doit("--continue", fails=True)
    assert run.outcomes == {"a": "failed", "b": "up-to-date"}
    (error,) = set(run.errors)  # With --continue, doit repeats it at the end.
    assert message in error
    assert game.outputs() == good


def test_a_template_needs_a_file_and_a_suffix_of_its_own(game):
    game.set(formats=["template"])
    assert "has no `file`" in game.doit(fails=True).output
    tables = (f'{{ format = "template", file = "{name}.h.j2" }}' for name in "xy")
    game.configure(f"{ATLAS}formats = [{', '.join(tables)}]")
    assert "both end in .h. Give template another `suffix`" in game.doit(fails=True).output
