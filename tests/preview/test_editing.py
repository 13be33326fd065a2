"""Saving pivots and nine-slices, over plain HTTP, through `packrat watch --serve --edit`."""

import json
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from support.aseprite_files import animation, cel, frame, key, layer, slice_, sprite, tag, tags
from support.game import ATLAS, flat, margin, noise

from packrat_tasks.bake.plan import make_plan
from packrat_tasks.config import load_file
from packrat_tasks.model.settings import Job
from packrat_tasks.preview import serving
from packrat_tasks.preview.state import PreviewState, Snapshot

RULE = "\n[[atlas.a.sprite]]\n"


def send(url, method, path, body=None, headers=()):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request(method, path, body, dict(headers))
        with connection.getresponse() as response:
            return response.status, response.read().decode()


class Page:
    """Asks as the editor does."""

    def __init__(self, url, name, kind="frame", atlas="a"):
        self.url, self.subject = url, {"atlas": atlas, "kind": kind, "name": name}
        self.headers = {"Origin": url.removesuffix("/"), "Content-Type": "application/json"}
        self.shown = {}

    def ask(self, action, status=200, **fields):
        body = json.dumps({"action": action, **self.subject, **fields})
        got, text = send(self.url, "POST", "/_/edit", body, self.headers)
        assert got == status, text
        if status != 200:
            return text
        self.shown = json.loads(text)
        return self.shown

    def save(self, status=200, **values):
        ((name, value),) = values.items()
        version = (self.shown or self.ask("show"))["version"]
        return self.ask("save", status, version=version, key=name, value=value)


@pytest.fixture
def serve(game):
    """The server alone, which is quicker to start than a watcher and never bakes."""
    game.draw("s", noise(1))
    game.draw("t", noise(2))

    def start(config=ATLAS, profile="", origins=(), edit=True):
        game.configure(config)
        plan = make_plan(*load_file("packrat.toml", str(game.root), profile))
        state = PreviewState()
        state.publish(
            Snapshot({r.name: SimpleNamespace(job=Job(plan.workspace, r)) for r in plan.atlases})
        )
        return stack.enter_context(serving(state, 0, origins, edit=edit))

    with ExitStack() as stack:
        yield start


def config(game):
    return (game.root / "packrat.toml").read_bytes().decode()


def pivots(game, atlas="a", *args):
    game.doit(*args)
    records = game.read(atlas).records
    return {name: tuple(r["pivot"].values()) for name, r in records.items() if "pivot" in r}


def test_a_rule_is_added_changed_and_undone_to_the_byte(game, serve):
    start = '\ufeff# Ours\r\n[atlas.a]\r\nsources = ["art"]  # all\r\n'
    end = '\r\n# Next\r\n[atlas.b]\r\nsources = ["art"]'
    page = Page(serve(start + end), "s")
    changes = [page.save(pivot=[0, 0])["change"], page.save(pivot=[0.25, 1.0])["change"]]
    changes.append(page.save(nine_slice=[1, 2, 3, 4])["change"])
    rule = RULE + 'match = "s"\npivot = [0.25, 1]\nnine_slice = [1, 2, 3, 4]\n'
    assert config(game) == (edited := start + rule.replace("\n", "\r\n") + end)
    assert pivots(game)["s"] == (0.25, 1)

    for change in reversed(changes):
        page.ask("undo", change=change)
    assert config(game) == start + end
    for change in changes:
        page.ask("redo", change=change)
    assert config(game) == edited
    page.save(pivot=None)
    page.save(nine_slice=None)
    assert config(game) == start + end


@pytest.mark.parametrize(
    "text",
    [
        ATLAS
        + RULE
        + 'match = "s"  # one\npivot = [1, 1]  # two\n# three\n[atlas.b]\nsources = "art"\n'
        + RULE
        + 'match = "*"\npivot = [1, 0]\n',
        ATLAS
        + 'sprite = [\n  { match = "s", pivot = [1, 1] },  # one\n'
        + '  # two\n  { match = "*", pivot = [1, 0] },  # three\n]\n',
        ATLAS + '[atlas.a.sprite]  # one\nmatch = "*"\npivot = [1, 0]\n',
        'atlas = { a = { sources = "art", sprite = { match = "*", pivot = [1, 0] } } }  # one',
        '[atlas]\na.sources = "art"\n[[defaults.sprite]]\nmatch = "*"\npivot = [1, 0]  # one\n',
    ],
    ids=["later rule", "inline", "single brackets", "all inline", "defaults"],
)
def test_the_rule_wins_however_the_others_are_written(game, serve, text):
    page = Page(serve(text), "s")
    page.save(pivot=[0, 0.5])
    once = config(game)
    page.save(pivot=[0, 0.25])
    assert config(game) == once.replace("[0, 0.5]", "[0, 0.25]")
    assert pivots(game) == {"s": (0, 0.25), "t": (1, 0)}
    assert page.save(pivot=None)["sprites"][0]["pivot"] == [1, 0]
    assert all(f"# {word}" in config(game) for word in ("one", "two", "three") if word in text)
    assert "other sprites may share" in page.save(422, pivot=None)


def test_one_atlas_of_an_each_table_is_changed(game, serve):
    game.draw("cave/door", noise(1))
    game.draw("wood/door", noise(2))
    Page(serve('[atlas.a]\neach = "art/*/"\n'), "door", atlas="a/cave").save(pivot=[0, 1])
    assert pivots(game, "a/cave") == {"door": (0, 1)}
    assert pivots(game, "a/wood").get("door") != (0, 1)
    game.assert_equals_clean_build()

    for wrong in ("a/cove", "b"):
        game.configure(f'[atlas.a]\neach = "art/*/"\n{RULE}match = "door"\nonly_in = "{wrong}"\n')
        assert f"has `{wrong}`, which is no atlas" in game.doit(fails=True).output


def test_a_rule_in_the_defaults_reaches_only_its_atlas(game, serve):
    text = '[[defaults.sprite]]\nmatch = "*"\npivot = [1, 1]\n[atlas.b]\nsources = "art"\n'
    page = Page(serve(text + ATLAS), "s")
    game.doit()
    page.save(pivot=[0, 1])
    assert game.doit().outcomes == {"a": "baked", "b": "up-to-date"}
    assert pivots(game) == {"s": (0, 1), "t": (1, 1)}


def test_profiles(game, serve):
    text = (
        ATLAS
        + '[[profile.p.sprite]]\nmatch = "s"\npivot = [1, 1]\n[profile.demo]\nexclude = "t.png"\n'
    )
    url = serve(text, profile="p")
    assert "with the profile `demo`" in Page(url, "t").save(422, pivot=[0, 1])
    Page(url, "s").save(pivot=[0, 1])
    assert pivots(game, "a", "profile=p")["s"] == (0, 1)


def test_odd_names_match_only_themselves(game, serve):
    odd = ["x[1]", "x*", "x[*]?", 'it\'s "x"']
    for name in [*odd, "x1"]:
        game.draw(name, noise(3))
    url = serve(
        ATLAS
        + "keep_folder = true\nkeep_extension = true\n"
        + 'numbered = "off"\nrename = [["^art/", "my-"]]\n'
    )
    for number, name in enumerate(odd):
        (only,) = Page(url, f"my-{name}.png").save(pivot=[number, 2])["sprites"]
        assert only["name"] == f"my-{name}.png"
    changed = {name: pivot for name, pivot in pivots(game).items() if pivot[1] == 2}
    assert changed == {f"my-{name}.png": (number, 2) for number, name in enumerate(odd)}


def test_an_animation_takes_the_place_of_its_frames_rules(game, serve):
    game.draw("walk_1", noise(1))
    game.draw("walk_2", noise(2))
    url = serve()
    Page(url, "walk", "animation").save(pivot=[0, 0])
    Page(url, "walk_2").save(pivot=[1, 1])
    Page(url, "walk", "animation").save(pivot=[0, 1])
    assert config(game) == ATLAS + RULE + 'match = ["walk_1", "walk_2"]\npivot = [0, 1]\n'


def test_a_split_layer_is_changed_alone_and_a_grid_by_cell_or_as_a_whole(game, serve):
    dot = [[(9, 9, 9, 255)]]
    both = frame(layer("arm"), layer("leg"), cel(0, dot), cel(1, dot))
    game.write("art/hero.aseprite", sprite(both))
    url = serve(ATLAS + "split_layers = true\n" + RULE + 'match = "s"\ngrid = 8  # cells\n')
    Page(url, "hero/arm").save(pivot=[0, 2])
    Page(url, "s_0002").save(pivot=[1, 2])
    assert config(game).endswith(RULE + 'match = "s"\nframes = 2\npivot = [1, 2]\n')
    assert {name for name, pivot in pivots(game).items() if pivot[1] == 2} == {"hero/arm", "s_0002"}
    cells = Page(url, "s", "animation").save(pivot=[1, 2])["sprites"]
    assert "frames" not in config(game)
    changed = {name for name, pivot in pivots(game).items() if pivot[1] == 2}
    assert changed == {"hero/arm", *(cell["name"] for cell in cells)}
    assert [cell["size"] for cell in cells] == [[8, 8]] * 4
    assert "grid = 8  # cells\npivot = [1, 2]\n" in config(game)


def test_clearing_an_atlases_last_rule_does_not_bring_in_the_defaults(game, serve):
    defaults = '[[defaults.sprite]]\nmatch = "t"\npivot = [1, 1]\n'
    Page(serve(defaults + ATLAS + RULE + 'match = "s"\npivot = [0, 0]\n'), "s").save(pivot=None)
    assert config(game) == defaults + '[atlas.a]\nsprite = []\nsources = ["art"]\n'


def test_values_from_files_and_scaled_art_are_in_the_arts_pixels(game, serve):
    marks = slice_("body", key(0, (0, 0, 9, 9), center=(1, 2, 5, 3), pivot=(3, 9)))
    frames = [noise(n, 9, 9) for n in range(3)]
    game.write("art/hero.aseprite", animation(frames, tags(tag("hit", 1, 1)), marks))
    patch = margin(noise(1, 8, 8), 1, 1, 1, 1)
    patch[0, 3:7] = patch[3:7, 0] = (0, 0, 0, 255)
    game.draw("panel.9.png", patch)
    game.draw("odd", noise(1, 9, 9))
    url = serve(ATLAS + "variants = [{ scale = 0.5 }, { scale = 1 }]\n")

    odd = Page(url, "odd").ask("show")["sprites"][0]
    assert (odd["size"], odd["paddedSize"]) == ([9, 9], [10, 10])
    hero = Page(url, "hero/hit", "animation")
    sprites = hero.ask("show")["sprites"]
    assert [s["name"] for s in sprites] == ["hero_0001"]
    assert sprites[0]["pivot"] == pytest.approx([1 / 3, 1])
    assert sprites[0]["nine_slice"] == [1, 2, 3, 4]
    assert "stored in the file" in hero.save(422, pivot=None)
    assert hero.save(nine_slice=None)["sprites"][0]["nine_slice"] is None
    assert Page(url, "hero_0002").ask("show")["sprites"][0]["nine_slice"] == [1, 2, 3, 4]

    panel = Page(url, "panel")
    assert panel.save(nine_slice=[1, 1, 1, 1])["sprites"][0]["nine_slice"] == [1, 1, 1, 1]
    assert panel.save(nine_slice=None)["sprites"][0]["nine_slice"] == [2, 2, 2, 2]
    assert "stored in the file" in panel.save(422, nine_slice=None)


def test_a_pivot_on_a_pixel_of_large_art_is_exported_as_that_pixel(game, serve):
    game.draw("wide", flat((9, 9, 9, 255), 1999, 384))
    Page(serve(ATLAS + 'formats = ["starling"]\n'), "wide").save(pivot=[1001 / 1999, 15 / 384])
    game.doit()
    assert 'pivotX="1001" pivotY="15"' in (game.out / "a.xml").read_text()


def test_what_would_not_bake_is_refused(game, serve):
    game.draw("wide", margin(noise(1), right=100))
    page = Page(serve(text := ATLAS + "max_size = 64\n"), "wide")
    assert "leaves no centre" in Page(page.url, "s").save(422, nine_slice=[0, 8, 0, 8])
    assert "max_size" in page.save(422, nine_slice=[1, 1, 1, 1])  # It could not be trimmed.
    for value in ([9, 0], [0], "0", [float("nan"), 0], [True, 0]):
        assert "cannot have this pivot" in page.save(422, pivot=value)
    page.ask("save", 400, key="match", value="*")
    assert config(game) == text


def test_nothing_is_saved_or_undone_over_another_change(game, serve):
    url = serve()
    one, other = Page(url, "s"), Page(url, "t")
    other.ask("show")
    change = one.save(pivot=[0, 0])["change"]
    assert "changed elsewhere" in other.save(409, pivot=[1, 1])
    game.configure(typed := config(game) + "# mine\n")
    one.save(409, pivot=[1, 1])
    one.ask("undo", 409, change=change)
    one.ask("show")
    game.draw("s", noise(1, 8, 8))
    one.save(409, pivot=[1, 1])
    assert config(game) == typed


def test_a_rule_is_undone_after_its_art_has_gone(game, serve):
    page = Page(serve(), "s")
    change = page.save(pivot=[0, 0])["change"]
    (game.art / "s.png").unlink()
    page.ask("undo", change=change)
    assert config(game) == ATLAS


def test_a_tag_and_each_of_its_frames_have_their_own_rules(game, serve):
    marks = tags(tag("idle", 0, 0), tag("hit", 1, 3))
    game.write("art/hero.aseprite", animation([noise(n) for n in range(5)], marks))
    hit = RULE + 'match = "hero"\ntags = "hit"\n'
    url = serve(start := ATLAS + hit + "repeat = 1\n")
    Page(url, "hero/hit", "animation").save(pivot=[0, 1])
    for name, x in (("hero_0002", 4), ("hero_0004", 3), ("hero_0002", 2)):
        Page(url, name).save(pivot=[x, 1])
    last = RULE + 'match = "hero"\nframes = 4\npivot = [3, 1]\n'
    assert config(game) == start + "pivot = [0, 1]\n" + hit + "frames = 1\npivot = [2, 1]\n" + last
    assert [pivots(game).get(f"hero_000{n}", [None])[0] for n in range(5)] == [None, 0, 2, 0, 3]

    assert "other sprites may share" in Page(url, "hero_0001").save(422, pivot=None)
    Page(url, "hero/hit", "animation").save(pivot=None)
    assert config(game) == start + last
    whole = Page(url, "hero_0002")
    whole.subject["scope"] = "sources"
    whole.save(pivot=[1, 1])
    assert config(game) == start + RULE + 'match = "hero"\npivot = [1, 1]\n'


def test_an_edit_under_a_profile_reaches_the_same_frames_without_it(game, serve):
    marks = tags(tag("idle", 0, 1), tag("hit", 2, 3))
    for name, count in (("hero", 5), ("rat", 4)):
        game.write(f"art/{name}.aseprite", animation([noise(n) for n in range(count)], marks))
    url = serve(ATLAS + '[profile.demo]\nexclude_tags = "idle"\n', "demo")
    Page(url, "hero_0002").save(pivot=[1, 1])
    Page(url, "rat/hit", "animation").save(pivot=[2, 1])
    assert pivots(game) == {"hero_0004": (1, 1), "rat_0002": (2, 1), "rat_0003": (2, 1)}


def test_any_animation_is_changed_alone(game, serve):
    marks = tags(tag("a*", 0, 1), tag("ab", 2, 2), tag("twin", 3, 3), tag("twin", 4, 4))
    game.write("art/hero.aseprite", animation([noise(n) for n in range(5)], marks))
    url = serve(ATLAS + 'animations = { mix = ["hero_0002", "s", "hero_0004"] }\n')
    Page(url, "hero/a*", "animation").save(pivot=[0, 1])
    Page(url, "hero_0003").save(pivot=[1, 1])
    Page(url, "mix", "animation").save(pivot=[2, 1])
    assert [x for x, _ in pivots(game).values()] == [0, 0, 2, 1, 2, 2]


def test_only_the_previews_own_page_writes(game, serve):
    page = Page(url := serve(origins=["*", "https://game.example"]), "s")
    page.ask("show")
    own = page.headers
    origins = ["https://game.example", "http://127.0.0.1:1", "http://localhost", "null"]
    forms = ["text/plain", "application/x-www-form-urlencoded", "multipart/form-data"]
    for page.headers in [
        *(own | {"Origin": origin} for origin in origins),
        *(own | {"Content-Type": kind} for kind in forms),
        own | {"Host": "game.example", "Origin": "http://game.example"},
        {"Content-Type": "application/json"},
    ]:
        page.save(403, pivot=[0, 0])
    assert send(url, "OPTIONS", "/_/edit", headers=own)[0] == 501

    plain = Page(serve(edit=False), "s")
    plain.shown = page.shown
    plain.save(501, pivot=[0, 0])
    assert "editor" not in send(plain.url, "GET", "/")[1]
    assert send(plain.url, "GET", "/_/editor.js")[0] == 404
    assert config(game) == ATLAS


@pytest.mark.trial
def test_a_config_in_python_is_not_edited(game, watch):
    game.draw("s", noise(1))
    project = 'Project(atlases=[Atlas("a", sources=["art"])])'
    game.write("dodo.py", f"from packrat_tasks import *\ntask_atlas = atlas_tasks({project})\n")
    page = Page(watch(game, "--edit", "--serve", "0").url, "s")
    assert "dodo.py: this atlas is configured in Python" in page.ask("show", 422)
