"""`packrat diff` in the repositories that people have."""

import hashlib
import os
import re
import shutil
import subprocess
import sys

import pytest
from support.diffing import changes, commit_all, dabbed, document
from support.game import ATLAS, DODO, REPO, Game, noise
from support.repository import clone, git

pytestmark = pytest.mark.trial
REPAINT = {"one": "pixels"}
IN_PYTHON = (
    "from packrat_tasks import *\nproject = Project([%s])\ntask_atlas = atlas_tasks(project)\n"
)


@pytest.fixture
def game(game):
    game.draw("one", noise(1))
    game.draw("two", noise(2))
    return game


def repaint(game, name="one", seed=1):
    return game.draw(name, dabbed(noise(seed)))


@pytest.fixture
def history(game):
    commit_all(game.root)
    repaint(game)
    commit_all(game.root)
    return game


def error(game, *words, **env):
    (line,) = game.packrat("diff", *words, fails=True, **env).errors
    return line


def test_nothing_but_the_cache_is_touched(game):
    def files():
        paths = (path for path in game.root.rglob("*") if ".packrat" not in path.parts)
        return {path: (path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in paths}

    game.doit()
    commit_all(game.root)
    (game.art / "two.png").touch()
    repaint(game)
    before = files()
    game.packrat("diff", "--markdown", process=True, PYTHONDONTWRITEBYTECODE="")
    assert files() == before
    assert game.doit()["a"]["outcome"] == "baked"
    game.assert_equals_clean_build()


def test_before_there_is_git_a_repository_a_commit_or_a_config(game):
    assert "git: is not installed" in error(game, PATH="")
    assert "not in a git repository" in error(game)
    git(game.root, "init", "-q")
    assert changes(game) == {"one": "added", "two": "added"}
    assert "no commit yet" in error(game, "main")
    git(game.root, "add", "art")
    git(game.root, "commit", "-qm", "art")
    repaint(game)
    assert changes(game) == REPAINT
    assert "Git does not hold packrat.toml" in document(game)["notes"][0]
    git(game.root, "commit", "-qam", "repaint")
    commit_all(game.root)
    assert changes(game, "HEAD~1") == {"one": "added", "two": "added"}
    assert "neither has this project's config" in error(game, "HEAD~2", "HEAD~1")


@pytest.mark.parametrize("trusts_ctime", ["true", "false"])
def test_a_repaint_that_keeps_the_size_and_the_timestamp(game, trusts_ctime):
    def save(pixels):
        os.utime(game.draw("one", pixels, compress_level=0), (10**9, 10**9))

    save(noise(1))
    commit_all(game.root)
    save(dabbed(noise(1)))
    git(game.root, "config", "core.trustctime", trusts_ctime)
    git(game.root, "status")
    assert changes(game) == REPAINT


def test_a_folder_that_only_the_new_revision_has_needs_no_note(game):
    game.configure(ATLAS + '[atlas.b]\nsources = "later"\n')
    commit_all(game.root)
    game.draw("../later/x", noise(3))
    commit_all(game.root)
    shutil.rmtree(game.root / "later")
    assert changes(game, "HEAD~1", "HEAD") == {"b:x": "added"}
    assert "notes" not in document(game, "HEAD~1", "HEAD")


def test_an_atlas_that_cannot_be_baked_lacks_only_its_totals(history):
    history.draw("big", noise(3, 40, 40))
    history.configure(ATLAS + 'formats = "tiled"\npacker = "grid"\nmax_size = 48\n')
    text = history.packrat("diff", "--markdown", "--html", "d.html", fails=True).output
    assert "| `a` | `big` | added |" in text
    assert "The atlas a has no totals" in text
    assert "The atlas a has no totals" in (history.root / "d.html").read_text("utf-8")


def test_ranges_work_trees_and_clones(history, tmp_path):
    git(history.root, "worktree", "add", "-qb", "side", tmp_path / "side", "HEAD~1")
    side = Game(tmp_path / "side")
    repaint(side, "two", 2)
    commit_all(side.root)
    assert changes(side, "main...side") == changes(side, "main...") == {"two": "pixels"}
    assert changes(side, "main..side") == changes(side, "main") == {"two": "pixels", **REPAINT}
    assert "nope: git knows no such revision" in error(side, "nope")
    assert "^main: git knows no such revision" in error(side, "^main")
    assert side.packrat("diff", "--exit-code", "nope", fails=True).status == 2
    shallow = clone(history, tmp_path / "shallow", "--depth=1", "--no-single-branch")
    assert "git fetch --unshallow" in error(shallow, "HEAD~1")
    assert "git fetch --unshallow" in error(shallow, "origin/side...HEAD")
    assert "`origin/side`" in error(shallow, "side")


def test_a_partial_clone_fetches_nothing(history, tmp_path):
    git(history.root, "config", "uploadpack.allowFilter", "true")
    partial = clone(history, tmp_path / "partial", "--filter=blob:none")
    before = sorted((partial.root / ".git/objects").rglob("*"))
    advice = error(partial, "HEAD~1").split("`")[-2]
    assert sorted((partial.root / ".git/objects").rglob("*")) == before
    git(partial.root, *advice.split()[1:])
    assert changes(partial, "HEAD~1") == REPAINT


def test_lfs_objects_are_used_if_they_are_here(game):
    data = (game.art / "one.png").read_bytes()
    name = hashlib.sha256(data).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize {len(data)}\n"
    game.write("art/one.png", pointer)
    commit_all(game.root)
    repaint(game)
    assert "art/one.png at HEAD: the file is a Git LFS pointer" in error(game)
    assert "git lfs fetch" in error(game)
    game.write(f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}", data)
    assert changes(game) == REPAINT


def test_filters_line_ends_and_files_that_git_is_told_to_overlook(game):
    git(game.root, "init", "-q")
    for key, value in {"clean": "base64", "smudge": "base64 -di"}.items():
        git(game.root, "config", f"filter.code.{key}", value)
    git(game.root, "config", "core.autocrlf", "true")
    game.write(".gitattributes", "*.png filter=code\n")
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4">\n<path d="M0 0h4v4"/></svg>'
    )
    game.write("art/line.svg", svg)
    commit_all(game.root)
    git(game.root, "update-index", "--assume-unchanged", "art/one.png")
    game.write("art/line.svg", svg.replace("\n", "\r\n"))
    repaint(game)
    assert changes(game) == REPAINT
    game.write(".gitattributes", "")
    assert changes(game) == REPAINT


def test_a_project_in_a_subfolder_with_links_and_a_submodule(game, tmp_path):
    commit_all(game.root)
    inner = Game(tmp_path / "top/apps/game", '[atlas.a]\nsources = ["art", "../../shared"]\n')
    top = tmp_path / "top"
    inner.draw("../../../shared/up", noise(3))
    inner.draw("../../../elsewhere/x", noise(4))
    (inner.art / "linked").symlink_to("../../../elsewhere")
    (inner.art / "loop").symlink_to("..")
    commit_all(top)
    git(top, "submodule", "add", "-q", game.root, "shared/sub")
    commit_all(top)
    for name, seed in {"shared/up": 3, "elsewhere/x": 4, "shared/sub/art/one": 1}.items():
        repaint(inner, f"../../../{name}", seed)
    inner.draw("../../../shared/sub/art/new", noise(5))
    expected = dict.fromkeys(["up", "linked/x", "sub/art/one"], "pixels") | {"sub/art/new": "added"}
    assert changes(inner) == expected
    commit_all(top / "shared/sub")
    commit_all(top)
    git(top, "rm", "-q", "shared/sub")
    assert changes(inner, "HEAD~1", "HEAD") == expected
    shutil.rmtree(top / ".git/modules")
    assert "lacks the submodule's commit" in error(inner)


def test_art_that_git_does_not_hold_is_named_and_not_listed(game, tmp_path):
    game.draw("../../outside/far", noise(3))
    game.draw("secret", noise(4))
    game.write(".gitignore", "secret.png\n")
    game.write("dodo.py", DODO + "def task_render(): return {'actions': []}\n")
    config = f'[atlas.a]\nsources = ["art", "{(tmp_path / "outside").as_posix()}"]\n'
    game.configure(config + '[atlas.made]\neach = "made/*"\nafter = "render"\n')
    commit_all(game.root)
    assert "does not hold" in document(game)["notes"][0]
    game.draw("../made/x/y", noise(5))
    repaint(game)
    assert changes(game) == REPAINT
    assert "Git does not hold ../outside/far.png and 2 more" in document(game)["notes"][0]


def test_committed_pages_among_the_art_are_no_sprites(game):
    game.configure('output = "art/baked"\n' + ATLAS)
    game.doit()
    commit_all(game.root)
    repaint(game)
    game.doit()
    assert changes(game) == REPAINT


def test_a_config_in_python_is_read_and_never_run(game):
    marker = "open('ran', 'w')\n"
    game.write("dodo.py", marker + IN_PYTHON % "Atlas('a', sources=['art'], exclude='two.png')")
    commit_all(game.root)
    game.write("dodo.py", IN_PYTHON % "Atlas('a', sources=['art'])")
    assert changes(game) == {"two": "added"}
    assert "notes" not in document(game)
    assert not (game.root / "ran").exists()
    game.write("dodo.py", IN_PYTHON % "Atlas(name, sources=['art']) for name in 'a'")
    commit_all(game.root)
    repaint(game)
    assert changes(game) == REPAINT
    assert "dodo.py is not run as it was at HEAD" in document(game)["notes"][0]


def test_broken_art_fails_only_its_atlas_and_a_broken_config_only_its_revision(history):
    history.draw("../ui/ok", noise(3))
    history.write("art/two.png", b"\x89PNG")
    history.configure(ATLAS + '[atlas.ui]\nsources = "ui"\n')
    assert error(history).startswith("error: art/two.png: ")
    assert changes(history, fails=True) == {"ui:ok": "added"}
    commit_all(history.root)
    history.draw("two", noise(2))
    assert error(history).startswith("error: art/two.png at HEAD: ")
    history.configure("[atlas")
    assert changes(history, "HEAD~2", "HEAD~1") == REPAINT


@pytest.mark.parametrize("number", [0, 1], ids=["github", "gitlab"])
def test_the_commands_of_each_ci_recipe_run_on_art_in_lfs(game, tmp_path, program, number):
    program("git-lfs")
    git(game.root, "init", "-qb", "main")
    git(game.root, "lfs", "install", "--local")
    git(game.root, "lfs", "track", "*.png")
    commit_all(game.root)
    git(game.root, "checkout", "-qb", "side")
    repaint(game)
    repaint(game, "two", 2)
    commit_all(game.root)
    job = clone(game, tmp_path / "job")
    git(job.root, "lfs", "install", "--local")
    git(job.root, "lfs", "pull")
    job.doit()
    assert "art/one.png at HEAD~1: the file is a Git LFS pointer" in error(job, "HEAD~1")
    steps = re.findall(r"(?:git .*fetch .*\n[ -]*)+packrat .*", (REPO / "docs/ci.md").read_text())
    command = re.sub(r"\n[ -]*", "\n", steps[number])
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = job.environment(PATH=path, CI_DEFAULT_BRANCH="main", GITHUB_STEP_SUMMARY="build/diff.md")
    subprocess.run([program("sh"), "-ec", command], cwd=job.root, env=env, check=True)
    assert "| `a` | `two` | pixels |" in (job.root / "build/diff.md").read_text()
    assert "two" in (job.root / "build/diff.html").read_text("utf-8")


@pytest.mark.skipif(not hasattr(os, "wait4"), reason="needs os.wait4")
def test_the_benchmark_times_each_case(game):
    command = [sys.executable, "-m", "benchmarks.diff", "--runs", "1", game.art]
    done = subprocess.run(command, cwd=REPO, capture_output=True, text=True, check=True)
    assert done.stdout.count("| art |") == 5
