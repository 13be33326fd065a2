"""PACKRAT_SHARD."""

import pytest
from support.game import DODO, noise

EACH = '[atlas.a]\neach = "art/*"\n'


def shares(game, total):
    return [set(game.doit("-a", PACKRAT_SHARD=f"{n + 1}/{total}").outcomes) for n in range(total)]


def test_shards_split_the_work_evenly_and_alike_everywhere(game, tmp_path):
    game.configure(EACH)
    for atlas, sprites in {"big": 12, "p": 3, "q": 3, "r": 3, "s": 3}.items():
        for n in range(sprites):
            game.draw(f"{atlas}/s{n}x", noise(n))
    elsewhere = game.checkout(tmp_path / "elsewhere")
    assert shares(game, 2) == [{"a/big"}, {"a/p", "a/q", "a/r", "a/s"}]
    assert shares(elsewhere, 2) == shares(game, 2)
    game.assert_equals_clean_build()
    assert sum(map(len, shares(game, 8))) == 5
    assert set(game.doit().outcomes.values()) == {"up-to-date"}


def test_generated_atlases_get_one_shard_whether_or_not_they_exist_yet(game, tmp_path):
    game.draw("../seed/s", noise(1))
    render = "[(shutil.copytree, ['seed', f'art/{n}'], {'dirs_exist_ok': True}) for n in 'abcdef']"
    game.write("dodo.py", f"{DODO}import shutil\ndef task_render(): return {{'actions': {render}}}")
    game.configure(EACH + 'after = "render"')
    fresh = [game.checkout(tmp_path / f"machine{n}") for n in (1, 2)]
    late = [set(g.doit(PACKRAT_SHARD=f"{n}/2").outcomes) for n, g in enumerate(fresh, 1)]
    assert late == shares(fresh[0], 2)
    assert sorted([*late[0], *late[1]]) == [f"a/{name}" for name in "abcdef"]


def test_a_shard_removes_nothing(game):
    game.draw("s", noise(1))
    game.doit()
    game.configure('[atlas.b]\nsources = "art"\n')
    shares(game, 2)
    assert {"a.png", "b.png"} <= set(game.outputs())


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "a/b"])
def test_a_wrong_shard_is_refused(game, shard):
    (error,) = game.doit(fails=True, PACKRAT_SHARD=shard).errors
    assert "`PACKRAT_SHARD` cannot be" in error
    assert "such as 2/8" in error


@pytest.mark.parametrize(
    ("need", "after"),
    [
        ('"task_dep": ["atlas"]', "[]"),
        ('"calc_dep": ["atlas:a/q"]', "[]"),
        ('"file_dep": ["build/atlases/a/q.manifest.json"]', "[]"),
        ('"task_dep": ["atlas:a"]', '"render"'),
    ],
)
def test_a_task_that_needs_another_shards_atlas_does_not_run(game, need, after):
    for atlas in "pq":
        game.draw(f"../seed/{atlas}/s", noise(1))
    tasks = f"""import shutil
def task_render():
    return {{"actions": [(shutil.copytree, ["seed", "art"], {{"dirs_exist_ok": True}})]}}
def task_ship(): return {{"actions": ["echo > shipped"], {need}}}
"""
    game.write("dodo.py", DODO + tasks)
    game.configure(f"{EACH}after = {after}")
    if after == "[]":  # Outputs of an earlier run are there, and might be stale.
        game.doit("render")
        game.doit("atlas")
    (error,) = game.doit("ship", PACKRAT_SHARD="1/2", fails=True).errors
    assert "PACKRAT_SHARD: the task `ship` needs `atlas:a" in error
    assert not (game.root / "shipped").exists()
    game.doit("atlas", PACKRAT_SHARD="1/2")
    game.doit("ship")
