"""The json-array and c formats, the latter through real compilers."""

import json
import subprocess

import pytest
from PIL import Image
from support import scene
from support.game import flat, margin, noise
from support.scene import ODD_NAMES

STRICT = ["-pedantic", "-Wall", "-Wextra", "-Werror", "-Wunused-const-variable"]
COMPILERS = [("gcc", "c99"), ("g++", "c++11"), ("clang", "c99"), ("clang++", "c++17")]
PRINT_PAGE = r"""
printf("%s %u %u\n", SHEET_image, (unsigned)SHEET_width, (unsigned)SHEET_height);
for (size_t i = 0; i < SHEET_frame_count; i++) {
    const PackratFrame *f = &SHEET_frames[i];
    for (const char *c = f->name; *c; c++) printf("%02x", (unsigned char)*c);
    printf(" %u %u %u %u %u %u %d %d %d %d\n", f->x, f->y, f->width, f->height, f->original_width,
           f->original_height, f->offset_x, f->offset_y, f->index, f->rotated);
}"""

PRINT_TABLES = r"""
printf("%d %d %d\n", PACKRAT_NUM_PAGES, PACKRAT_NUM_SPRITES, PACKRAT_NUM_ANIMATIONS);
for (int i = 0; i < PACKRAT_NUM_ANIMATIONS; i++) {
    const PackratAnimation *a = &packrat_animations[i];
    for (const char *c = a->name; *c; c++) printf("%02x", (unsigned char)*c);
    printf(" %u %u", a->duration, a->repeat);
    for (uint32_t n = 0; n < a->length; n++)
        printf(" %d", packrat_sprites[a->sprites[n]].frame->index);
    printf("\n");
}"""


def compile_and_run(game, compiler, standard, headers, sheets, more=""):
    """The lines that a program prints of those sheets, or None if it does not compile."""
    includes = "".join(f'#include "{header}"\n' for header in headers)
    body = "".join(PRINT_PAGE.replace("SHEET", sheet) for sheet in sheets) + more
    source = game.write("main.c", f"{includes}#include <stdio.h>\nint main(void) {{{body}\n}}\n")
    language = standard.rstrip("0123456789")
    flags = ["-x", language, f"-std={standard}", *STRICT, f"-I{game.out}"]
    if subprocess.run([compiler, *flags, source, "-o", game.root / "main"]).returncode:
        return None
    return subprocess.check_output([game.root / "main"], text=True).splitlines()


def draw_turned_hero(game, **settings):
    game.draw("hero", margin(noise(1, 10, 6), left=2, top=1, right=4, bottom=5))
    game.bake(rotate=True, max_size=[10, 14], border=2, **settings)


def test_json_array_has_exactly_these_keys_in_this_order(game):
    draw_turned_hero(game)
    frame = {
        "filename": "hero",
        "frame": {"x": 2, "y": 2, "w": 10, "h": 6},
        "rotated": True,
        "trimmed": True,
        "spriteSourceSize": {"x": 2, "y": 1, "w": 10, "h": 6},
        "sourceSize": {"w": 16, "h": 12},
    }
    meta = {
        "app": "https://www.codeandweb.com/texturepacker",
        "version": "1.0",
        "image": "a.png",
        "format": "RGBA8888",
        "size": {"w": 10, "h": 14},
        "scale": "1",
    }
    assert json.dumps(game.read().sheets) == json.dumps([{"frames": [frame], "meta": meta}])


def test_c_gives_the_rectangle_as_it_lies_and_the_offset_from_the_bottom(game, program):
    draw_turned_hero(game, formats=["json-array", "c"])
    lines = compile_and_run(game, program("gcc"), "c99", ["a.h"], ["packrat_sheet_1"])
    assert lines == ["a.png 10 14", f"{b'hero'.hex()} 2 2 6 10 16 12 2 5 -1 1"]


def test_c_keeps_name_and_index_apart(game, program):
    frames = [Image.fromarray(flat((n, 0, 0, 255))) for n in range(2)]
    game.draw("spin", frames[0], save_all=True, append_images=frames[1:])
    game.bake(formats=["json-array", "c"])
    lines = compile_and_run(game, program("gcc"), "c99", ["a.h"], ["packrat_sheet_1"])
    rows = [line.split() for line in lines[1:]]
    assert [(row[0], row[-2]) for row in rows] == [(b"spin".hex(), "0"), (b"spin".hex(), "1")]


@pytest.mark.parametrize(("compiler", "standard"), COMPILERS)
def test_headers_compile_together_whatever_the_sprites_are_called(
    game, program, compiler, standard
):
    for n, name in enumerate(ODD_NAMES):
        game.draw(f"{name}.png", noise(n))
    game.configure(
        '[atlas.a]\nsources = "art"\nmax_size = [34, 52]\nformats = ["c", "json-array"]\n'
        '[atlas."sub/b"]\nsources = "art"\nformats = [{ format = "c", prefix = "unused" }]\n'
    )
    game.doit()
    headers, sheets = ["a_1.h", "a_2.h", "a_1.h", "sub/b.h"], ["packrat_sheet_1", "packrat_sheet_2"]
    lines = compile_and_run(game, program(compiler), standard, headers, sheets)
    names = [bytes.fromhex(line.split()[0]).decode() for line in lines if ".png" not in line]
    assert sorted(names) == sorted(ODD_NAMES) == sorted(game.read().names)


def test_two_atlases_with_one_prefix_do_not_compile_together(game, program):
    game.draw("s", noise(1))
    game.configure(
        '[defaults]\nformats = "c"\n[atlas.a]\nsources="art"\n[atlas.b]\nsources="art"\n'
    )
    game.doit()
    assert compile_and_run(game, program("gcc"), "c99", ["b.h"], []) == []
    assert compile_and_run(game, program("gcc"), "c99", ["a.h", "b.h"], []) is None


@pytest.mark.parametrize(("compiler", "standard"), COMPILERS)
def test_extras_compile_whatever_the_sprites_are_called(game, program, compiler, standard):
    names = [*ODD_NAMES, "1up", "default", "count", "\u732b", "\u72ac"]
    _, animations = scene.draw_odd_names(game, names)
    extras = 'formats = [{{ format = "c", enum = true, prefix = "{}" }}]\n'.format
    game.configure(
        f'[atlas."sub/a"]\nsources = "art"\nmax_size = 52\n{extras("packrat")}'
        f'[atlas.one_page]\nsources = "art"\n{extras("UI")}'
        f'[atlas.empty]\nsources = "none"\nallow_empty = true\n{extras("nil")}'
    )
    game.doit()
    headers = ["empty.h", "sub/a_2.h", "sub/a.h", "one_page.h", "sub/a.h"]
    more = 'printf("%d %s\\n", NIL_NUM_SPRITES, UI_sprites[UI_SPRITE_U732B].frame->name);'
    lines = compile_and_run(game, program(compiler), standard, headers, [], more + PRINT_TABLES)
    assert lines[:2] == ["0 \u732b", f"3 {len(names) + 2} {len(names)}"]
    assert sorted(bytes.fromhex(line.split()[0]).decode() for line in lines[2:]) == animations


def test_tables_hold_cycles_and_borders_and_take_names_that_an_enum_cannot(game, program):
    for name in ("z-z", "z_z"):
        game.draw(name, noise(1))
    scene.draw_scene(game)
    scene.bake(game, '{ format = "c", tables = true }')
    more = 'for (int n = 0; n < 4; n++) printf("%u", packrat_sprites[7].nine_slice[n]);'
    lines = compile_and_run(game, program("gcc"), "c99", ["sprites.h"], [], PRINT_TABLES + more)
    bite, walk = (name.encode().hex() for name in scene.CYCLES)
    assert lines == ["1 11 2", f"{bite} 300 2 2 1", f"{walk} 700 0 0 2 1 2 1", "1234"]


@pytest.mark.parametrize("pages", ["max_size = 30", "max_size = 300"])
def test_extras_leave_the_text_of_pages_as_it_is(game, pages):
    scene.draw_scene(game)
    scene.bake(game, '"c"', pages)
    plain = {path: text for path, text in game.outputs().items() if path.endswith(".h")}
    scene.bake(game, '{ format = "c", enum = true }', pages)
    outputs = game.outputs()
    assert outputs.pop("sprites.h").startswith(plain.pop("sprites.h", b"/* Baked"))
    assert plain == {path: text for path, text in outputs.items() if path.endswith(".h")}


def test_a_suffix_renames_descriptors_and_images_are_found_beside_them(game):
    game.draw("s", noise(1))
    formats = '["json-array", { format = "json-array", suffix = "-tp.txt" }]'
    game.configure(f'[atlas."deep/a"]\nsources = "art"\nformats = {formats}\n')
    game.doit()
    outputs = game.outputs()
    assert outputs["deep/a-tp.txt"] == outputs["deep/a.json"]
    assert json.loads(outputs["deep/a.json"])["meta"]["image"] == "a.png"


@pytest.mark.parametrize("suffix", ["_1.png", "_1.JSON", "@2x_1.png"])
def test_a_suffix_cannot_take_the_path_of_another_output(game, suffix):
    game.draw("s", noise(1))
    formats = f'"json-array", {{ format = "lua", suffix = "{suffix}" }}'
    run = scene.bake(game, formats, "number_pages = true\nscales = [1, 2]", fails=True)
    assert f"would both be sprites{suffix}." in run.errors[0]
    assert not game.outputs()
