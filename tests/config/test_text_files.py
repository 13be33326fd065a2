"""Text files that another program has saved again, and those that are past a limit."""

import json
import os
import shutil

import pytest
from support.game import ATLAS, noise
from support.unpacking import HERO, META, Desk, assert_same, hashed

LOCK, MANIFEST = "packrat-layouts/a.lock", "build/atlases/a.manifest.json"
TEMPLATE = 'formats = { format = "template", file = "t.j2" }'


@pytest.fixture(autouse=True)
def _art(game):
    game.draw("s", noise(1))


def test_a_named_pipe_is_not_waited_for(game):
    game.configure(ATLAS + TEMPLATE)
    os.mkfifo(game.root / "t.j2")
    assert "t.j2: cannot be read (it is not a regular file)" in game.doit(fails=True).errors[0]


def reversed_keys(text):
    return json.dumps(json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs))))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True),
        reversed_keys,
        lambda text: json.dumps(json.loads(text, parse_int=str)),
        lambda text: text.replace('"size": ', '"size": "?", "was": '),
        lambda text: text.encode("utf-16"),
    ],
    ids=["sorted", "reversed", "quoted", "damaged", "UTF-16"],
)
def test_a_manifest_that_was_saved_again_still_proves_ownership(game, saved):
    game.set(hashed_names=True)
    game.doit()
    game.write(MANIFEST, saved((game.root / MANIFEST).read_text()))
    shutil.rmtree(game.root / ".packrat")
    game.draw("s", noise(2))
    (warning,) = game.doit().warnings
    assert warning.startswith(f"warning: {MANIFEST}: this output was edited")
    game.assert_equals_clean_build()


@pytest.mark.parametrize("named", ["CAF\u00c9.png", "cafe\u0301.png"])
def test_a_page_is_found_as_the_disk_that_it_was_made_on_would_find_it(tmp_path, named):
    desk = Desk(tmp_path)
    (tmp_path / "page.png").rename(tmp_path / "caf\u00e9.png")
    assert_same(desk.sprites(hashed(META | {"image": named})), {"hero": HERO})


@pytest.mark.trial
@pytest.mark.parametrize(("path", "mib"), [("packrat.toml", 8), ("t.j2", 1), (LOCK, 256)], ids=str)
def test_a_file_past_its_limit_is_not_read(game, path, mib):
    game.configure(f"{ATLAS}stable = true\n{TEMPLATE}")
    game.write("t.j2", "text")
    os.truncate(game.write(path, ""), 1 << 30)
    (error,) = game.capped().errors
    assert error.startswith(f"error: {path}: cannot be read (it is over the limit of {mib} MiB)")


@pytest.mark.trial
def test_a_huge_manifest_of_another_atlas_is_passed_over(game):
    other = game.write("build/atlases/b.manifest.json", "")
    os.truncate(other, 1 << 30)
    assert game.capped(mib=400, fails=False).outcomes == {"a": "baked"}
    assert other.exists()


@pytest.mark.trial
def test_a_huge_sprite_in_a_descriptor_is_refused_in_little_memory(game):
    game.write("old.txt", hashed(sourceSize={"w": 32_000, "h": 32_000}))
    (error,) = game.capped("unpack", "old.txt", "out", module="packrat_tasks").errors
    assert "32000x32000 pixels, over" in error
