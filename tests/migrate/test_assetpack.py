"""`packrat import FOLDER`. The expected names are those that AssetPack 1.7 and 0.8 give."""

import json
import re

import pytest
from PIL import Image
from support.assetpack import BARE_NAMES, CONFIG, Project, picture

PLAIN = "cacheBust: false, resolutions: { default: 1 }, compression: false,"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "game", PLAIN)


def move(project, folder="raw"):
    output = project.packrat("import", "--replace", folder).output
    assert set(project.doit().outcomes.values()) == {"up-to-date"}
    return output


def test_tags_make_atlases_and_bundles_and_leave_the_names(project):
    project.paint(
        "home{m}/ui{tps}/keys{x=1}/ok{tag}",
        "home{m}/ui{tps}/walk-1",
        "home{m}/ui{tps}/walk-2",
        "home{m}/deep/fx{tps}/spark",
        "title{m}{tps}/logo",
        "other/ui{tps}/no",
        "hidden{tps}{mIgnore}/secret",
        "old{ignore}/gone{tps}/a",
        "as-is{copy}/not{tps}/a",
        "home{m}/ui{tps}/unpacked.webp",
        "home{m}/hero",
    )
    for name in ("home{m}/hero.atlas", "home{m}/hero.json", "home{m}/beep.wav", "a{wf}.ttf"):
        project.write(f"raw/{name}", "x")
    output = move(project)
    assert project.bundles() == {
        "home": [["home/deep/fx", "fx"], "home/ui"],
        "default": ["other/ui"],
        "title": ["title"],
    }
    sheet = project.json("home/ui.json")
    assert [*sheet["frames"]] == ["ok.png", "walk-1.png", "walk-2.png"]
    assert sheet["animations"] == {"walk": ["walk-1.png", "walk-2.png"]}
    assert [*project.json("hidden.json")["frames"]] == ["secret.png"]
    assert not (project.out / "old").exists()
    for left in ("audio: home/beep.wav", "fonts: a.ttf", "Spine: home/hero", "images: as-is/not/a"):
        assert left in output
    assert "import withPackrat from './packrat-assetpack.mjs'" in output
    assert "the manifest that the game loads lists the old files" in output
    assert (project.root / "packrat-assetpack.mjs").exists()


def test_scales_and_types_follow_the_options_and_the_tags(tmp_path):
    project = Project(tmp_path, "cacheBust: false, resolutions: { high: 2, default: 1 }")
    project.paint("a{tps}/x", "f{fix}/b{tps}{nc}/x", "c{tps}{nomip}{nc}/x")
    project.draw("d{tps}{jpg}{nc}{fix}/x.jpg", picture(0)[..., :3].copy())
    move(project)
    sheets = {p.relative_to(project.out).as_posix() for p in project.out.rglob("*.json")}
    assert {name for name in sheets if not re.search("bundles|manifest", name)} == {
        *(f"a{scale}.{type_}.json" for scale in ("", "@2x") for type_ in ("png", "webp")),
        *("f/b.json", "c@2x.json", "d.json"),
    }
    assert project.json("f/b.json")["frames"]["x.png"]["sourceSize"] == {"w": 8, "h": 6}
    assert project.json("c@2x.json")["frames"]["x.png"]["sourceSize"] == {"w": 16, "h": 12}
    assert project.json("d.json")["meta"]["image"] == "d.jpg"


def test_old_outputs_settle_what_the_config_works_out(tmp_path):
    project = Project(tmp_path, "...require('./options.js')")
    project.paint("home{m}/ui{tps}/keys/ok")
    project.old_sheet("home/ui-Wx-4gA.png.json", "ui-Que4.png", "keys/ok")
    asset = {"alias": ["home/ui", "mine"], "src": ["home/ui-Wx-4gA.png.json"]}
    manifest = {"bundles": [{"name": "start", "assets": [asset]}]}
    project.write("public/assets/manifest.json", json.dumps(manifest))
    output = move(project)
    assert project.bundles() == {"start": [["home/ui", "mine"]]}
    (source,) = project.json("bundles.json")["bundles"][0]["assets"][0]["src"]
    assert re.fullmatch(r"home/ui\.[0-9a-f]{12}\.png\.json", source["src"])
    assert [*project.json(source["src"])["frames"]] == ["keys/ok"]
    assert "guessed 4096" in output


@pytest.mark.parametrize(("first", "is_refused"), [("13", False), ("31", True)])
def test_an_animation_that_pages_divided_may_become_whole(project, first, is_refused):
    for number in range(1, 6):
        project.draw(f"a{{tps}}/w{number}", picture(0))
    for page, numbers in enumerate([first, "25", "4"]):
        frames = [f"w{number}.png" for number in numbers]
        animations = {"w": frames} if frames[1:] else {}
        project.old_sheet(f"a-{page}.json", f"a-{page}.png", *frames, animations=animations)
    output = project.packrat("import", "--replace", "raw", fails=is_refused).output
    assert ("are now whole (1): w" in output) != is_refused


def test_what_the_game_would_lose_is_told_before_the_next_steps(tmp_path):
    project = Project(tmp_path, PLAIN + "texturePacker: { addFrameNames: true },")
    project.paint("a{tps}/x")
    project.old_sheet("a.json", "a.png", "x.png", "gone.png")
    output = project.packrat("import", "raw").output
    assert "will lack `frameNames`" in output
    assert output.index("First mend") < output.index("Then run AssetPack")


def test_constants_and_settings_for_some_folders_are_read(project):
    top = """ignore: ['**/draft*'], assetSettings: [{ files: ['{a,b}'], metaData: { tps: true },
        settings: { 'texture-packer': { texturePacker: { nameStyle: style } } } }], pipes:"""
    text = (CONFIG % (PLAIN + BARE_NAMES)).replace("pipes:", top)
    project.write(".assetpack.js", f"const style = 'relative';\n{text}")
    project.paint("a/in/x", "c{tps}/in/y", "c{tps}/box.9", "draft{tps}/z")
    move(project, ".")
    assert project.bundles() == {"default": ["a", "c"]}
    assert [*project.json("a.json")["frames"]] == ["in/x"]
    assert [*project.json("c.json")["frames"]] == ["box.9", "y"]


@pytest.mark.parametrize("folder", ["raw", ".", "raw/home{m}/deep"])
def test_a_bare_tree_loses_nothing(project, folder):
    (project.root / ".assetpack.js").unlink()
    project.out = project.root / "build/atlases"
    names = ["a/ok.png", "b/ok.png", "box[1].9.png", "c/1.png", "c/2.png", "OLD.PNG"]
    project.paint("home{m}/deep/ui{tps}/photo.webp")
    for seed, name in enumerate(names):
        Image.fromarray(picture(seed)).save(
            project.write(f"raw/home{{m}}/deep/ui{{tps}}/{name}", "")
        )
    output = move(project, folder)
    assert "*.webp: left out" in output
    assert "from build/atlases/bundles.json" in output
    assert project.bundles() == {"home": [["home/deep/ui", "ui"]]}
    sheet = project.json("home/deep/ui.json")
    assert sheet["frames"].keys() == set(names)
    assert sheet["animations"]["c/"] == ["c/1.png", "c/2.png"]
    with Image.open(project.out / "home/deep" / sheet["meta"]["image"]) as page:
        assert (page.format, page.mode) == ("PNG", "RGBA")


def test_animations_keep_names_that_packrat_would_shorten(project):
    project.paint(*(f"a{{tps}}/{name}" for name in ("w 2", "w 10", "w_1", "w_3", "v1", "v2")))
    move(project)
    assert project.json("a.json")["animations"] == {
        "v": ["v1.png", "v2.png"],
        "w": ["w_1.png", "w_3.png"],
        "w ": ["w 2.png", "w 10.png"],
    }


def test_version_0_has_its_own_names(project):
    plugins = "{ texture: pixiTexturePacker(), manifest: pixiManifest() }"
    config = f"export default {{ entry: 'raw', output: 'public/assets', plugins: {plugins} }}"
    project.write(".assetpack.js", config)
    project.paint("ui/home{m}/a{tps}/in/x")
    project.old_sheet("ui/home/a/a@1x.json", "a@1x.png", "in/x.png")
    sheet = project.json("ui/home/a/a@1x.json")
    sheet["meta"]["app"] = "http://github.com/odrick/free-tex-packer-core"
    sheet["frames"]["in/x.png"]["pivot"] = {"x": 0.5, "y": 0.5}
    project.write("public/assets/ui/home/a/a@1x.json", json.dumps(sheet))
    assert "manifest: 'public/assets/manifest.json'" in move(project)
    assert project.bundles() == {"ui/home": [["ui/home/a/a.json"]]}
    assert [*project.json("ui/home/a.json")["frames"]] == ["in/x.png"]


def test_names_that_packrat_would_refuse_keep_their_files(project):
    project.paint("_a{tps}/x", "level{tps}/y", "level_1{tps}/z")
    move(project)
    for name, frame in (("_a", "x"), ("level", "y"), ("level_1", "z")):
        assert [*project.json(f"{name}.json")["frames"]] == [f"{frame}.png"]


@pytest.mark.parametrize(
    ("art", "output", "words"),
    [
        (["a/x"], "public", "no folder in it has {tps}"),
        (["{tps}/x"], "public", "no name besides its tags"),
        (["a{tps}/x"], "../elsewhere", "outside this project"),
        (["a{tps}/x", "a{tps}{fix}/y"], "public", "both be the atlas `a`"),
    ],
)
def test_a_tree_that_cannot_move_is_one_error(project, art, output, words):
    project.write(".assetpack.js", (CONFIG % "").replace("./public/assets/", output))
    project.paint(*art)
    (error,) = project.packrat("import", "raw", fails=True).errors
    assert words in error
    assert sorted(path.name for path in project.root.iterdir()) == [".assetpack.js", "raw"]
