"""The table of settings: a row for each key of a config.

After changing it, run `python -m packrat_tasks.config.reference`. That writes the typed
declarations, the editors' schema and the tables of docs/settings.md.
"""

from typing import Literal, NamedTuple

from packrat_tasks.config import values
from packrat_tasks.config.values import FLAG, Bytes, Choice, Distinct, Either, Kind, Size, Whole
from packrat_tasks.layout.packers import PACKERS
from packrat_tasks.model.art import DEFAULT_DURATION
from packrat_tasks.model.limits import MAX_IMAGE_SIDE, MAX_PAGE_SIDE
from packrat_tasks.model.settings import DEFAULT_CACHE, DEFAULT_CACHE_SIZE, DEFAULT_OUTPUT
from packrat_tasks.pages.encode import ENCODERS

Scope = Literal[
    "project",  # at the top of the config
    "art",  # only in an atlas's own table
    "finding",  # in an atlas or `[defaults]`; it helps to find the art, and shapes no output
    "atlas",  # in an atlas or `[defaults]`; a field of `Settings`
    "atlas or rule",  # also in a `sprite` rule; a field of `SpriteSettings` too
    "rule",  # only in a `sprite` rule
]


class Setting(NamedTuple):
    name: str
    kind: Kind | None  # None for lists of tables, which `validation.py` reads
    default: object  # as a user would write it, or None
    help: str  # in Markdown, with links that count from docs/
    scope: Scope = "atlas"
    adds_up: bool = False  # Values in `[defaults]`, an atlas and a rule are joined, not replaced.
    unset: str = "none"  # what the manual shows if there is no default


def _code(word: str) -> str:
    return f'`"{word}"`'


_GAP = Whole(0, 1024)
_SCALE = values.Number(0.01, 100)
_FOLDER = values.Path("a path in quotes")
_PATHS = values.Several(values.Path("a path or glob in quotes"))
_GLOBS = values.Several(values.Name("a name or glob in quotes"))
_WITH_QUALITY = [name for name, encoder in ENCODERS.items() if "quality" in encoder.options]

SECTIONS = {  # by their headings in docs/settings.md
    "At the top": [
        Setting(
            "output",
            _FOLDER,
            DEFAULT_OUTPUT,
            "Where atlases are written. It may lie among the art and hold art, as pages are "
            "never taken for sources. If you change it, the former outputs are removed",
            "project",
        ),
        Setting(
            "cache",
            _FOLDER,
            DEFAULT_CACHE,
            "Where finished steps are kept. It ignores itself in git. Deleting it loses only "
            "time, and any [rescued edits](formats.md#what-packrat-will-and-will-not-touch)",
            "project",
        ),
        Setting(
            "cache_size",
            Bytes(100_000),
            f"{DEFAULT_CACHE_SIZE >> 30} GiB",
            "The most that the cache may take. What was used least recently goes first",
            "project",
        ),
        Setting(
            "remote",
            values.Path("a folder or a URL in quotes"),
            None,
            "A [shared cache](ci.md): a folder or a URL",
            "project",
        ),
    ],
    "Choosing art": [
        Setting(
            "sources", _PATHS, None, "Folders (with all that is below them), files and globs", "art"
        ),
        Setting(
            "each",
            _PATHS,
            None,
            "Globs. Each matching folder that holds art, and each matching art file, is an "
            "atlas named `<table>/<match>`. A final `/` matches only folders",
            "art",
        ),
        Setting(
            "exclude",
            _PATHS,
            None,
            "Globs of paths, from the config's folder or from the listed one. One with no `/` "
            "matches a file or folder name anywhere, and one that starts with `/` counts only "
            "from the config's folder",
            "finding",
            adds_up=True,
        ),
        Setting(
            "after",
            values.Several(values.Name("a doit task's name in quotes")),
            None,
            "Your doit tasks that make these sources",
            "finding",
        ),
        Setting(
            "allow_empty",
            FLAG,
            False,
            "Let an entry find no art, and a rule match no source. Otherwise each is an error, "
            "so that a typo or an unmounted folder never wipes an atlas",
            "finding",
        ),
    ],
    "Names": [
        Setting(
            "formats",
            None,
            ["json-array"],
            'Names of [formats](formats.md), or tables with options: `{ format = "c", prefix = '
            '"ui" }`',
        ),
        Setting(
            "numbered",
            Choice(("animate", "index", "suffix", "off")),
            "animate",
            'Stills such as `walk_1`, `walk_2` keep their names and are an animation. `"index"` '
            'makes them the indexed frames of `walk`, from 0. `"suffix"` takes any final `_N` '
            'as the index, as libGDX does. `"off"` leaves them unrelated',
        ),
        Setting(
            "frame_names",
            Choice(("source", "tag")),
            "source",
            'With `"tag"`, the frames of an Aseprite tag are `hero/walk_0000` and so on, in the '
            "tag's direction",
        ),
        Setting("keep_extension", FLAG, False, "Source names keep `.png`"),
        Setting(
            "number_pages",
            FLAG,
            False,
            "A lone page is `ui_1.png` too, so that no name changes when a second page appears",
        ),
    ],
    "Pages": [
        Setting(
            "max_size",
            Size(Whole(1, MAX_PAGE_SIDE)),
            2048,
            "The page limit: a number, or `[width, height]`. What overflows goes to more pages, "
            "and each page shrinks to fit",
        ),
        Setting("padding", _GAP, 2, "The least gap between sprites, beyond any extrusion"),
        Setting("border", _GAP, 0, "The least gap to the page's edge, beyond any extrusion"),
        Setting(
            "rotate",
            FLAG,
            False,
            "Allow quarter turns. This never gives more pages or area, but not every engine can "
            "draw it: Phaser cannot",
            "atlas or rule",
        ),
        Setting("power_of_two", FLAG, False, "Each side of a page is a power of two"),
        Setting("square", FLAG, False, "Pages are square"),
        Setting(
            "multiple_of", Whole(1, MAX_PAGE_SIDE), 1, "Each side of a page is a multiple of this"
        ),
        Setting(
            "keep_together", FLAG, True, "An animation stays on one page whenever it fits on one"
        ),
        Setting(
            "stable",
            FLAG,
            False,
            "[Keep each sprite where it is](stable.md) from one bake to the next",
        ),
        Setting(
            "effort",
            Choice(("fast", "normal", "best")),
            "normal",
            '`"fast"`, `"normal"` or `"best"`: the work spent on [layout](layout.md) and '
            "compression",
        ),
        Setting(
            "packer",
            Choice(tuple(PACKERS)),
            "auto",
            ". ".join(f'`"{name}"` {packer.help}' for name, packer in PACKERS.items()),
        ),
    ],
    "Pixels": [
        Setting(
            "trim",
            Choice((True, False, "shared")),
            True,
            "Cut away clear margins; descriptors give the offset. A blank frame is kept as one "
            'clear pixel. `"shared"` uses one box for all the frames of a source, or of a '
            "numbered run of one size",
            "atlas or rule",
        ),
        Setting(
            "alpha_threshold",
            Whole(0, 254),
            0,
            "Alpha at or below this counts as margin. Pixels inside the kept box are not changed",
        ),
        Setting(
            "extrude",
            Either(Choice(("auto",)), _GAP),
            "auto",
            '`"auto"` [prevents seams](edges.md) with one pixel of the padding. A number '
            "repeats each sprite's edge that far, in room of its own; 0 does nothing",
            "atlas or rule",
        ),
        Setting(
            "alias",
            FLAG,
            True,
            "Frames with equal trimmed pixels share a rectangle. It is repeated on another page "
            "only to keep an animation whole",
        ),
        Setting(
            "alpha",
            Choice(("auto", "clear", "keep", "bleed", "premultiply")),
            "auto",
            "The colour under alpha 0, as in the table below",
        ),
    ],
    "Aseprite files": [
        Setting(
            "layers",
            _GLOBS,
            None,
            "The layers to draw, even if hidden",
            "atlas or rule",
            unset="the visible ones",
        ),
        Setting(
            "exclude_layers",
            _GLOBS,
            None,
            "Layers to leave out. Those of `[defaults]`, an atlas and a rule add up",
            "atlas or rule",
            adds_up=True,
        ),
        Setting(
            "exclude_tags",
            _GLOBS,
            None,
            "Tags to leave out, with their frames. They add up likewise",
            "atlas or rule",
            adds_up=True,
        ),
        Setting(
            "split_layers",
            Either(FLAG, _GLOBS),
            False,
            "Globs of layers that become sources of their own, such as `hero/arm`, even if "
            "hidden. `true` means the visible ones",
            "atlas or rule",
        ),
    ],
    "Shipping": [
        Setting(
            "scales",
            Distinct(_SCALE, "{:g}".format),
            [1],
            "The [variants](shipping.md#variants) to bake: `ui@2x`, or plain `ui` at scale 1",
        ),
        Setting("source_scale", _SCALE, 1, "The scale at which the art is drawn"),
        Setting(
            "scale_filter",
            Choice(("smooth", "nearest")),
            "smooth",
            '`"smooth"`, or `"nearest"` for pixel art',
        ),
        Setting(
            "image",
            Distinct(Choice(tuple(ENCODERS)), lambda image: ENCODERS[image].extension),
            "png",
            f"The [type](shipping.md#images) of the pages: {values.one_of(map(_code, ENCODERS))}. "
            "A list writes each",
        ),
        Setting(
            "quality",
            Whole(1, 100),
            90,
            f"From 1 to 100, for {values.one_of(map(_code, _WITH_QUALITY))}",
        ),
        Setting("dither", FLAG, False, 'Dither a `"png8"` page that has more than 256 colours'),
        Setting(
            "hashed_names",
            FLAG,
            False,
            "Put a [hash of each file's content](shipping.md#hashed-names) in its name",
        ),
        Setting(
            "budget",
            values.Table(bytes=Bytes(1), pages=Whole(1, 1_000_000), memory=Bytes(1)),
            None,
            '[Limits](shipping.md#budgets) past which a build fails: `{ bytes = "1.5 MB", pages '
            '= 2, memory = "32 MiB" }`',
        ),
    ],
    "Rules for some sources": [
        Setting(
            "match",
            values.Several(values.Path("a name or glob in quotes")),
            None,
            "Globs of the names of the sources that the rule is for",
            "rule",
            unset="required",
        ),
        Setting(
            "pivot",
            values.Row("x, y", values.Number(-4, 4), "fractions of the sprite's size"),
            None,
            "`[x, y]`: the sprite's origin, in fractions of its untrimmed size from the top "
            "left. Each is from -4 to 4",
            "rule",
            unset="the file's, if any",
        ),
        Setting(
            "nine_slice",
            values.Row("left, top, right, bottom", Whole(0, MAX_IMAGE_SIDE), "pixels"),
            None,
            "`[left, top, right, bottom]`: the borders that do not stretch, in pixels. The "
            "sprite is never trimmed or turned",
            "rule",
            unset="the file's, if any",
        ),
        Setting(
            "grid",
            Size(Whole(1, MAX_IMAGE_SIDE)),
            None,
            "The size of a cell: a number, or `[width, height]`. Cuts a sheet into indexed "
            "frames, row by row",
            "rule",
        ),
        Setting(
            "duration",
            Whole(1, 65_535),
            None,
            "The time of each frame, from 1 to 65,535 milliseconds",
            "rule",
            unset=f"the file's, or {DEFAULT_DURATION}",
        ),
    ],
}
_RULES = Setting("sprite", None, None, "Rules for the sources that they `match`. Later rules win")

SETTINGS = {row.name: row for section in (*SECTIONS.values(), [_RULES]) for row in section}
ADDED_UP = [row.name for row in SETTINGS.values() if row.adds_up]


def kinds_in(*scopes: Scope) -> dict[str, Kind]:
    return {row.name: row.kind for row in SETTINGS.values() if row.scope in scopes and row.kind}


TOP, ART, FINDING = kinds_in("project"), kinds_in("art"), kinds_in("finding")
INHERITED = kinds_in("finding", "atlas", "atlas or rule")  # by an atlas from `[defaults]`
RULE = kinds_in("rule", "atlas or rule")
