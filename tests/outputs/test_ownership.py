"""Packrat replaces or removes a file only if this project wrote it."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from support.game import ATLAS, Game, noise


def forget_everything(game):
    shutil.rmtree(game.root / ".packrat")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


class Neighbours:
    """Two projects with the default config name and one output folder."""

    def __init__(self, top, way):
        self.out = top / "public"
        self.env = {"PACKRAT_OUTPUT": str(self.out)} if way == "environment" else {}
        self.first, self.second = Game(top if way == "nested" else top / "hud"), Game(top / "world")
        outputs = {"relative": ["../public"] * 2, "nested": ["public", "../public"]}
        outputs = outputs.get(way, [self.out.as_posix() if way == "absolute" else "out"] * 2)
        self._tops = {}
        for seed, (game, output) in enumerate(zip((self.first, self.second), outputs, strict=True)):
            game.draw("s", noise(seed))
            game.out, self._tops[game] = self.out, f"output = {json.dumps(output)}\n"
            if way == "link":
                self.out.mkdir(exist_ok=True)
                (game.root / "out").symlink_to(self.out)

    def run(self, game, atlas, *args, fails=False):
        game.configure(f'{self._tops[game]}[atlas.{atlas}]\nsources = "art"\n')
        return game.doit(*args, fails=fails, **self.env)

    def pages(self):
        return [name for name in names_in(self.out) if name.endswith(".png")]


@pytest.fixture(params=["relative", "nested", "absolute", "environment", "link"])
def two(request, tmp_path):
    return Neighbours(tmp_path / "top", request.param)


def test_projects_that_share_a_folder_remove_only_their_own(two):
    two.run(two.first, "hud")
    two.run(two.second, "world")
    assert two.run(two.first, "hud").outcomes == {"hud": "up-to-date"}
    forget_everything(two.second)
    two.run(two.second, "map")
    assert two.pages() == ["hud.png", "map.png"]
    two.run(two.first, "hud", "clean")
    assert {name.partition(".")[0] for name in names_in(two.out)} == {"map"}


def test_a_name_that_another_project_has_is_an_error(two):
    two.run(two.first, "ui")
    before = two.first.outputs()
    (error,) = two.run(two.second, "ui", fails=True).errors
    assert re.search(
        r"another project, \.\.(/hud)?/packrat.toml, has baked an atlas named ui", error
    )
    two.run(two.second, "ui", "clean")
    assert two.first.outputs() == before


def test_no_manifest_tells_of_this_machines_folders(two):
    two.run(two.first, "ui")
    assert "top" not in (two.out / "ui.manifest.json").read_text()


def test_the_environment_changes_no_byte_and_moves_nothing(game, tmp_path):
    game.draw("s", noise(1))
    game.doit()
    usual = game.outputs()
    game.doit(PACKRAT_OUTPUT="inside")
    game.doit(PACKRAT_OUTPUT=str(tmp_path / "outside"))
    assert game.doit().outcomes == {"a": "up-to-date"}
    for folder in (game.out, game.root / "inside", tmp_path / "outside"):
        assert {name: (folder / name).read_bytes() for name in usual} == usual


def test_a_renamed_project_takes_over_its_atlases(tmp_path):
    game = Game(tmp_path / "old", 'output = "../public"\n' + ATLAS)
    game.draw("s", noise(1))
    game.doit()
    forget_everything(game)
    game = Game(
        game.root.rename(tmp_path / "new"), 'output = "../public"\n' + ATLAS + "number_pages = true"
    )
    assert not game.doit().warnings
    assert names_in(tmp_path / "public") == ["a.manifest.json", "a_1.json", "a_1.png"]


def as_version_1(path):
    text = path.read_text().replace('"version": 2', '"version": 1')
    path.write_bytes(re.sub(r'  "project": .*\n', "", text).encode())


def test_a_manifest_of_version_1_is_swept_only_where_it_can_be_no_other_projects(tmp_path):
    two = Neighbours(tmp_path / "top", "nested")
    two.run(two.first, "hud")
    as_version_1(two.out / "hud.manifest.json")
    two.run(two.second, "world")
    assert two.pages() == ["hud.png", "world.png"]
    forget_everything(two.first)
    two.run(two.first, "menu")
    assert two.pages() == ["hud.png", "menu.png", "world.png"]
    (two.second.root / "packrat.toml").unlink()
    two.run(two.first, "menu")
    assert two.pages() == ["menu.png", "world.png"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("public/old", "public/new"),
        ("public", "public/new"),
        ("public/old", "public"),
        ("../old", "new"),
    ],
)
def test_the_former_outputs_go_when_output_changes(game, old, new):
    game.draw("s", noise(1))
    game.configure(f'output = "{old}"\n{ATLAS}formats = "godot"\n')
    game.doit()
    game.write(f"{old}/mine.txt", "mine")
    game.configure(f'output = "between"\n{ATLAS}')
    game.doit("atlas:a")
    game.configure(f'output = "{new}"\n{ATLAS}')
    game.doit("atlas:a")
    assert "old/a.png" in game.packrat("check", fails=True).output.replace("public/a", "old/a")
    game.doit()
    assert set(names_in(game.root / old)) - {"new"} == {"mine.txt"}
    assert not names_in(game.root / "between")
    assert (game.root / new / "a.png").exists()


def test_a_failed_run_leaves_the_former_outputs(game):
    game.draw("s", noise(1))
    game.doit()
    game.configure('output = "new"\n' + ATLAS)
    game.write("art/bad.png", "no picture")
    game.doit("--continue", fails=True)
    assert "a.png" in game.outputs()


def test_a_python_config_may_choose_among_folders(game):
    def dodo(output):
        project = f'Project([Atlas("a", "art")], output={output})'
        game.write(
            "dodo.py", f"import os\nfrom packrat_tasks import *\ntask_a = atlas_tasks({project})"
        )

    game.draw("s", noise(1))
    dodo('os.environ.get("TO", "dev")')
    game.doit(TO="dist")
    dodo('os.environ.get("TO",  "dev")')
    game.doit()
    assert (game.root / "dist/a.png").exists()
    dodo('"dist" if "TO" in os.environ else "dev"')
    game.doit(TO="1")
    assert (game.root / "dev/a.png").exists()
    dodo('"public"')
    game.doit()
    assert not names_in(game.root / "dist")


@pytest.mark.parametrize("name", ["a.png", "a.json", "a.manifest.json"])
def test_a_link_at_an_outputs_path_stays_a_link(game, name):
    game.draw("s", noise(1))
    game.doit()
    target = (game.out / name).rename(game.root / name)
    (game.out / name).symlink_to(target)
    game.doit()
    before = game.outputs()
    game.draw("t", noise(2))
    (error,) = game.doit(fails=True).errors
    assert f"{name}: this is a link, but atlas a must write" in error
    assert game.outputs() == before
    game.doit("clean")
    assert (game.out / name).is_symlink()


def test_a_link_at_a_locks_path_stays_a_link(game):
    game.draw("s", noise(1))
    game.bake(stable=True)
    lock = game.root / "packrat-layouts/a.lock"
    lock.symlink_to(lock.rename(game.root / "kept.lock"))
    game.draw("t", noise(2))
    assert "a.lock: the lock must be updated, but this is a link" in game.doit(fails=True).errors[0]
    assert (lock.is_symlink(), game.read().names) == (True, ["s"])


@pytest.mark.parametrize("listing", ['sources = "art"', 'sources = "art/**/*.png"'])
def test_art_in_the_output_folder_is_baked(game, listing):
    for n, name in enumerate(("hero", "ui/button", "ui/deep/a")):
        game.draw(name, noise(n))
    game.configure(f'output = "art/ui"\n[atlas.a]\n{listing}\n')
    game.out = game.art / "ui"
    game.doit()
    assert game.doit().outcomes == {"a": "up-to-date"}
    assert game.read().names == ["hero", "ui/button", "ui/deep/a"]


@pytest.mark.parametrize("image", ["png", "png8", "webp", "webp-lossless", "jpeg"])
@pytest.mark.parametrize("hashed", ["true", "false"])
def test_a_page_without_its_manifest_is_no_sprite(game, image, hashed):
    game.draw("s", noise(1))
    defaults = f'[defaults]\nimage = "{image}"\nhashed_names = {hashed}\n'
    game.configure(f'output = "art"\n{defaults}{ATLAS}[atlas.b]\nsources = "art"\n')
    game.doit()
    for name in ("a", "b"):
        (game.art / f"{name}.manifest.json").unlink()
    forget_everything(game)
    assert [line["sources"] for line in game.doit().lines] == [1, 1]
    assert set(game.doit().outcomes.values()) == {"up-to-date"}


def test_the_output_may_be_the_layouts_folder(game):
    game.draw("s", noise(1))
    game.configure(f'output = "packrat-layouts"\n{ATLAS}stable = true\n')
    game.shell()
    expected = ["a.json", "a.lock", "a.manifest.json", "a.png"]
    assert names_in(game.root / "packrat-layouts") == expected


@pytest.mark.parametrize("zeros", [False, True], ids=["empty", "zeros"])
@pytest.mark.parametrize("spared", ["", "a.json", "a.manifest.json"])
@pytest.mark.parametrize("output", ["build/atlases", "art/out"])
def test_a_power_cut_does_not_stop_the_next_build(game, zeros, spared, output):
    game.draw("s", noise(1))
    game.configure(f'output = "{output}"\n{ATLAS}')
    game.out = game.root / output
    game.doit()
    (game.out / "a.manifest.journal").touch()
    for path in (*game.out.iterdir(), *game.root.glob(".packrat/*")):
        if path.name != spared:
            path.write_bytes(bytes(path.stat().st_size * zeros))
    game.draw("t", noise(2))
    game.doit()
    assert names_in(game.out) == ["a.json", "a.manifest.json", "a.png"]
    assert game.read().names == ["s", "t"]


@pytest.mark.parametrize("content", ["", "\n", "\0" * 9])
def test_an_empty_lock_is_an_error(game, content):
    game.draw("s", noise(1))
    game.bake(stable=True)
    lock = game.write("packrat-layouts/a.lock", content)
    (error,) = game.doit(fails=True).errors
    assert "Restore it from version control" in error
    assert lock.read_text() == content


def test_a_lock_and_a_rescued_edit_reach_the_disk_before_they_are_relied_on(game, program):
    game.draw("s", noise(1))
    game.doit()
    game.write("build/atlases/a.json", "edited")
    game.set(stable=True)
    log = game.root / "calls"
    trace = [program("strace"), "-fyo", log, "-e", "trace=fsync,/^rename"]
    subprocess.run([*trace, sys.executable, "-m", "doit"], cwd=game.root, check=True)
    calls = log.read_text()
    assert re.search(r'(?s)fsync\(\d+<[^>]*/(\w+)>.*/\1", [^\n]*a\.lock"', calls)
    assert re.search(r'(?s)fsync\(\d+<[^>]*/rescued/.*a\.json"', calls)


def test_an_edited_file_stays_when_it_is_no_longer_an_output(game):
    game.draw("s", noise(1))
    game.doit()
    game.write("build/atlases/a.json", "my own")
    game.configure('[atlas.b]\nsources = "art"\n')
    (warning,) = game.doit().warnings
    assert "a.json: this is no longer an output of atlas a, but was edited" in warning
    assert game.outputs() == game.clean_outputs() | {"a.json": b"my own"}
    assert not game.doit().warnings


def test_a_project_that_is_renamed_says_so_in_its_manifests(tmp_path):
    game = Game(tmp_path / "old", config := 'output = "../public"\n' + ATLAS)
    game.draw("s", noise(1))
    game.doit()
    Game(game.root.rename(tmp_path / "new"), config).doit()
    assert json.loads((tmp_path / "public/a.manifest.json").read_text())["project"] == "../new"


def test_art_that_is_saved_under_a_pages_name_among_the_art_stays(game):
    game.draw("s", noise(1))
    game.configure('output = "art"\n' + ATLAS)
    game.doit()
    mine = game.draw("a", noise(2)).read_bytes()
    assert "art/a.png: this is a source" in game.doit(fails=True).errors[0]
    assert (game.art / "a.png").read_bytes() == mine


def test_a_copy_of_a_page_among_the_art_is_an_error_unless_it_is_listed(game):
    game.draw("s", noise(1))
    game.doit()
    game.write("art/public/old.png", game.outputs()["a.png"])
    (error,) = game.doit(fails=True).errors
    assert "art/public/old.png: this is a page that Packrat baked" in error
    game.configure('[atlas.a]\nsources = ["art/*.png", "art/public/old.png"]\n')
    game.doit()
    assert game.read().names == ["old", "s"]


def test_a_kept_copy_of_an_earlier_bake_stays(game):
    game.draw("s", noise(1))
    game.doit()
    kept = {
        n.replace("a", "a_2025"): d.replace(b"a.png", b"a_2025.png")
        for n, d in game.outputs().items()
        if "manifest" not in n
    }
    game.draw("t", noise(2))
    game.doit()
    for name, data in kept.items():
        game.write(f"build/atlases/{name}", data)
    forget_everything(game)
    game.doit()
    assert kept.items() <= game.outputs().items()


def test_another_tools_descriptor_is_not_taken_for_one_that_a_merge_lost(game):
    game.draw("s", noise(1))
    game.doit()
    game.write(
        "build/atlases/a.hash.json", json.dumps(json.loads(game.outputs()["a.json"]), indent=2)
    )
    game.write("build/atlases/a.manifest.json", "")
    forget_everything(game)
    game.set(formats=["json-array", "json-hash"])
    assert "a.hash.json: Packrat did not write this file" in game.doit(fails=True).errors[0]
