"""The table of settings: a row for each key of a config.

After changing it, run `python -m generate_settings`. That writes the typed
declarations, the editors' schema and the tables of docs/settings.md.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from packrat_tasks.config import values
from packrat_tasks.config.values import FLAG, Bytes, Choice, Distinct, Either, Integer, Kind, Size
from packrat_tasks.layout import PACKERS
from packrat_tasks.model.art import DEFAULT_DURATION
from packrat_tasks.model.limits import MAX_FRAMES, MAX_IMAGE_SIDE, MAX_PAGE_SIDE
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


def _quoted(words: Iterable[str]) -> str:
    return values.one_of(f'`"{word}"`' for word in words)


_IMAGE = values.Image()
_GAP = Integer(0, 1024)
_OFF = Choice((False,))
_COLOUR = values.Text('a colour such as "#ff00ff"', "#?[0-9a-fA-F]{6}")
_BORDERS = values.Row("left, top, right, bottom", Integer(0, MAX_IMAGE_SIDE), "pixels")
_SCALE = values.Number(0.01, 100)
_NAME = values.Name("a name in quotes")
_FOLDER = values.Path("a path in quotes")
_PATHS = values.OneOrMany(values.Path("a path or glob in quotes"))
_GLOBS = values.OneOrMany(values.Name("a name or glob in quotes"))
_WITH_QUALITY = [name for name, encoder in ENCODERS.items() if "quality" in encoder.options]

# fmt: off
SECTIONS = {  # by their headings in docs/settings.md
    "At the top": [
        Setting("output", _FOLDER, DEFAULT_OUTPUT,
                "The folder that atlases are written to. It may also hold your art. If you "
                "change it, the old outputs are removed", scope="project"),
        Setting("cache", _FOLDER, DEFAULT_CACHE,
                "The folder where finished work is kept for reuse. Git ignores it. Deleting it "
                "loses only time and any [rescued "
                "edits](formats.md#what-packrat-will-and-will-not-touch)", scope="project"),
        Setting("cache_size", Bytes(100_000), f"{DEFAULT_CACHE_SIZE >> 30} GiB",
                "The cache's size limit. What was used least recently is dropped first",
                scope="project"),
        Setting("remote", values.Path("a folder or a URL in quotes"), None,
                "The folder or URL of a [shared cache](ci.md#a-shared-cache)", scope="project"),
        Setting("bundles", Choice(("pixi",)), None,
                '`"pixi"` writes [`bundles.json`](engines/pixi.md#bundles), from which Pixi '
                "picks each atlas's scale and image type", scope="project"),
    ],
    "Choosing art": [
        Setting("sources", _PATHS, None,
                "The folders, files and globs that hold the atlas's art. Subfolders are "
                "included", scope="art"),
        Setting("each", _PATHS, None,
                "Globs that make one atlas for each matching folder or art file, named like "
                "`levels/cave`. End a glob with `/` to match only folders", scope="art"),
        Setting("exclude", _PATHS, None,
                "Globs of files and folders to leave out. `draft_*` matches that name anywhere. "
                "`old/*` is relative to a listed folder or to the config, and `/art/old` only "
                "to the config", scope="finding", adds_up=True),
        Setting("after", values.OneOrMany(values.Name("a doit task's name in quotes")), None,
                "Your own doit tasks that must run first, because they make the art",
                scope="finding"),
        Setting("allow_empty", FLAG, False,
                "Allow a path that finds no art, and a rule that matches no source. By default "
                "these are errors, so that a typo cannot empty an atlas", scope="finding"),
    ],
    "Names": [
        Setting("formats", None, ["json-array"],
                "The [formats](formats.md) to write. To pass options, write one as a table: `{ "
                'format = "c", prefix = "ui" }`'),
        Setting("numbered", Choice(("animate", "index", "suffix", "off")), "animate",
                "How to name the frames of a [numbered sequence](sources.md#numbered-sequences) "
                'such as `walk_1.png`, `walk_2.png`: `"animate"`, `"index"`, `"suffix"` or '
                '`"off"`', scope="atlas or rule"),
        Setting("animations", values.Animations(), None,
                "[Lists of frames](rules.md#listed-animations) to play, by name"),
        Setting("frame_names", Choice(("source", "tag")), "source",
                '`"source"` names Aseprite frames after their file, as `hero_0000`. `"tag"` '
                "names them after their tag, as `hero/walk_0000`"),
        Setting("keep_extension", FLAG, False,
                "Keep the file extension in names, as in `hero.png`"),
        Setting("keep_folder", FLAG, False,
                "Start each name with that of the listed folder, as in `ui/ok` for `art/ui`"),
        Setting("rename", values.Replacements(), None,
                "Pairs of a regular expression and its replacement, which [change the sources' "
                'names](names.md#frames) in order: `[["^pieces/", "piece-"]]`'),
        Setting("page_name", values.NamePattern(), None,
                "A [pattern](names.md#files) for each page's path, without its ending: "
                '`"img/{atlas}-{n}{variant}"`', unset="like `ui@2x_1`"),
        Setting("descriptor_name", values.NamePattern(), None,
                "The same for each descriptor", unset="like `ui@2x_1`"),
        Setting("page_link", values.Text("text in quotes", r"[^\0-\x1f]*"), None,
                'What descriptors write before a page\'s file name, such as `"res://img/"` or `""`',
                unset="the relative path"),
        Setting("normal_suffix", values.Text('an ending such as "_n"', r"[-_.][\w.-]*[A-Za-z]"),
                ".normal", "What the page of [normal maps](maps.md) adds to its page's name"),
        Setting("number_pages", FLAG, False,
                "Name even a single page `ui_1.png`, so that no name changes when a second page "
                "appears"),
    ],
    "Pages": [
        Setting("max_size", Size(Integer(1, MAX_PAGE_SIDE)), 2048,
                "The largest size of a page: a number, or `[width, height]`. Sprites that do "
                "not fit go on more pages, and each page shrinks to fit its sprites"),
        Setting("min_size", Size(Integer(1, MAX_PAGE_SIDE)), None,
                "The smallest size of a page. Equal to `max_size`, it fixes the size"),
        Setting("padding", _GAP, 2,
                "The smallest gap between sprites"),
        Setting("border", _GAP, 0,
                "The smallest gap between a sprite and the edge of the page"),
        Setting("align", Integer(1, 1024), 1,
                "Start and end each sprite's cell on [multiples](layout.md#aligning) of this"),
        Setting("rotate", FLAG, False,
                "Allow sprites to be rotated by 90 degrees where that saves space. [Some "
                "formats](formats.md) do not allow it", scope="atlas or rule"),
        Setting("power_of_two", FLAG, False,
                "Make each page's width and height powers of two"),
        Setting("square", FLAG, False,
                "Make each page square"),
        Setting("multiple_of", Integer(1, MAX_PAGE_SIDE), 1,
                "Make each page's width and height multiples of this number"),
        Setting("keep_together", FLAG, True,
                "Keep all frames of an animation on one page, if they fit"),
        Setting("stable", FLAG, False,
                "[Keep each sprite where it is](stable.md) from one bake to the next"),
        Setting("effort", Choice(("fast", "normal", "best")), "normal",
                'How hard to work on [layout](layout.md) and compression: `"fast"`, `"normal"` '
                'or `"best"`'),
        Setting("packer", Choice(tuple(PACKERS)), "auto",
                ". ".join(f'`"{name}"` {packer.help}' for name, packer in PACKERS.items())),
        Setting("columns", Integer(1, MAX_PAGE_SIDE), None,
                'The number of cells in each row of `packer = "grid"`. Other packers ignore it',
                unset="the sheet's, or a square page"),
    ],
    "Pixels": [
        Setting("trim", Choice((True, False, "shared")), True,
                "Cut off transparent margins. A blank frame becomes one transparent pixel. "
                '`"shared"` cuts the same margins from all frames of a source or numbered '
                "sequence", scope="atlas or rule"),
        Setting("trim_margin", _GAP, 0,
                "The transparent pixels that trimming leaves around the art, at any scale",
                scope="atlas or rule"),
        Setting("trim_even", FLAG, False,
                "Trim an even number of rows and columns, so that offsets from the centre are "
                "whole", scope="atlas or rule"),
        Setting("alpha_threshold", Integer(0, 254), 0,
                "When trimming, treat alpha up to this value (0 to 254) as transparent"),
        Setting("mesh", Either(FLAG, Integer(3, 255)), False,
                "Give each sprite triangles that cover its visible pixels, with at most this many "
                "corners. `true` means 16", scope="atlas or rule"),
        Setting("extrude", Either(Choice(("auto",)), _GAP), "auto",
                '`"auto"` [prevents seams](edges.md) by using one pixel of the padding. A '
                "number repeats each sprite's edges by that many pixels, in addition to the "
                "padding. 0 turns it off", scope="atlas or rule"),
        Setting("alias", FLAG, True,
                "Store identical frames only once. One may be repeated on another page to keep "
                "an animation together"),
        Setting("alpha", Choice(("auto", "clear", "keep", "bleed", "premultiply")), "auto",
                'What colour fully transparent pixels get: `"auto"`, `"clear"`, `"keep"`, '
                '`"bleed"` or `"premultiply"`'),
        Setting("color_key", Either(_COLOUR, _OFF), None,
                'A [colour that is transparent](rules.md#colour-keys), such as `"#ff00ff"`',
                scope="atlas or rule"),
        Setting("maps", values.Maps(), None,
                "[Companion pages](maps.md), such as normal maps, by name: "
                '`{ normal = "{name}_n" }` or `{ normal = { layer = "normals" } }`'),
        Setting("fonts", values.OneOrMany(values.Path("a font file's path in quotes")), None,
                "The font files for [text in SVG](svg.md#text). The system's fonts are never used"),
    ],
    "Aseprite files": [
        Setting("layers", _GLOBS, None,
                "The layers to draw, even if they are hidden",
                scope="atlas or rule", unset="the visible ones"),
        Setting("exclude_layers", _GLOBS, None,
                "The layers to leave out", scope="atlas or rule", adds_up=True),
        Setting("exclude_tags", _GLOBS, None,
                "The tags to leave out, with their frames", scope="atlas or rule", adds_up=True),
        Setting("split_layers", Either(FLAG, _GLOBS), False,
                "The layers to bake as separate sources, such as `hero/arm`, even if they are "
                "hidden. `true` means every visible layer", scope="atlas or rule"),
        Setting("split_slices", Either(FLAG, _GLOBS), False,
                "The [slices to bake as sources](aseprite.md#slices-as-sprites), such as "
                "`icons/close`, in place of their file. `true` means all", scope="atlas or rule"),
    ],
    "Shipping": [
        Setting("scales", Distinct(_SCALE, "{:g}".format), [1],
                "The scales to bake, each as a [variant](shipping.md#variants). Scale 2 of `ui` "
                "is named `ui@2x`"),
        Setting("variants", None, None,
                "In place of `scales`, a table for each [variant](shipping.md#variants): "
                '`{ scale = 0.5, name = "-sd", max_size = 1024 }`'),
        Setting("whole_sizes", FLAG, True,
                "With `variants`, pad sprites to a size that is whole at every scale"),
        Setting("source_scale", _SCALE, 1,
                "The scale at which the art is drawn", scope="atlas or rule"),
        Setting("scale_filter", Choice(("smooth", "nearest")), "smooth",
                'How to scale the art: `"smooth"`, or `"nearest"` for pixel art'),
        Setting("image", Distinct(_IMAGE, _IMAGE.ending), "png",
                f"The [type](shipping.md#images) of the pages: {_quoted(map(str, _IMAGE.values))}. "
                'A table names a [container](gpu.md): `{ type = "bc7", container = "ktx" }`. '
                "Give a list to write several"),
        Setting("quality", Integer(1, 100), 90,
                f"The quality, from 1 to 100, of {_quoted(_WITH_QUALITY)}"),
        Setting("palette", FLAG, False,
                'Write a `"png"` page of up to 256 colours with a '
                "[palette](shipping.md#images), which is smaller and changes no pixel"),
        Setting("dither", FLAG, False,
                'Dither a `"png8"` page that has more than 256 colours, to hide banding'),
        Setting("mipmaps", FLAG, False,
                "Space sprites for [mipmaps](gpu.md#mipmaps), and store them in pages for the GPU"),
        Setting("bottom_up", FLAG, False,
                "Store the rows of pages for the GPU from the bottom up, as Phaser 4 needs"),
        Setting("hashed_names", FLAG, False,
                "Put a [hash of each file's content](shipping.md#hashed-names) in its name"),
        Setting("bundle", Either(_NAME, _OFF), None,
                "The atlas's [bundle](engines/pixi.md#bundles), or `false` for none",
                unset="its name"),
        Setting("asset_names", values.OneOrMany(_NAME), None,
                "The names by which Pixi loads it", unset="its name"),
        Setting("budget",
                values.Table(bytes=Bytes(1), pages=Integer(1, 1_000_000), memory=Bytes(1)), None,
                "Fail the build if the atlas exceeds these [limits](shipping.md#budgets): `{ "
                'bytes = "1.5 MB", pages = 2, memory = "32 MiB" }`'),
    ],
    "Rules for some sources": [
        Setting("match", values.OneOrMany(values.Path("a name or glob in quotes")), None,
                "Globs of the source names that the rule applies to",
                scope="rule", unset="required"),
        Setting("only_in", values.OneOrMany(_NAME), None,
                "The atlases that a [shared rule](rules.md#matching) is for, by name",
                scope="rule", unset="all"),
        Setting("pivot", values.Row("x, y", values.Number(-4, 4), "fractions of the sprite's size"),
                None,
                "The sprite's origin as `[x, y]`, in fractions of its untrimmed size from the "
                "top left. Each may be from -4 to 4", scope="rule", unset="the file's, if any"),
        Setting("nine_slice", Either(_BORDERS, _OFF), None,
                "The thickness of the borders that do not stretch, as `[left, top, right, "
                "bottom]` in pixels. `false` makes a plain picture",
                scope="rule", unset="the file's, if any"),
        Setting("grid", values.Cells(Size(Integer(1, MAX_IMAGE_SIDE)), Integer(0, MAX_IMAGE_SIDE)),
                None,
                "Cut the image into frames of this size: a number, or `[width, height]`. For a "
                "sheet with [gaps](rules.md#grids), write `{ size = 16, margin = 0, spacing = 1 }`",
                scope="rule"),
        Setting("duration", Integer(1, 65_535), None,
                "How long each frame lasts, from 1 to 65,535 milliseconds",
                scope="rule", unset=f"the file's, or {DEFAULT_DURATION}"),
        Setting("repeat", Integer(0, 65_535), None,
                "[How often](rules.md#repeats) its animations play. 0 is for ever",
                scope="rule", unset="the file's, or 0"),
        Setting("tags", _GLOBS, None,
                "The Aseprite tags that its `pivot`, `nine_slice` and `repeat` are for",
                scope="rule", unset="all"),
        Setting("frames", values.OneOrMany(Integer(0, MAX_FRAMES - 1)), None,
                "The [frames](rules.md#some-frames) that its `pivot` and `nine_slice` are for",
                scope="rule", unset="all"),
    ],
}
# fmt: on
_RULES = Setting("sprite", None, None, "Rules for the sources that they `match`. Later rules win")

SETTINGS = {row.name: row for section in (*SECTIONS.values(), [_RULES]) for row in section}
ADDED_UP = [row.name for row in SETTINGS.values() if row.adds_up]


def kinds_in(*scopes: Scope) -> dict[str, Kind]:
    return {row.name: row.kind for row in SETTINGS.values() if row.scope in scopes and row.kind}


TOP, ART, FINDING = kinds_in("project"), kinds_in("art"), kinds_in("finding")
INHERITED = kinds_in("finding", "atlas", "atlas or rule")  # by an atlas from `[defaults]`
RULE = kinds_in("rule", "atlas or rule")
SELECTORS = ("match", "only_in", "tags", "frames")  # the keys that say what a rule is for
PROFILE = {key: TOP[key] for key in ("output", "bundles")}  # beside those that are inherited

_NEVER_VARY = ("bundle", "asset_names", "scales", "whole_sizes", "maps", "color_key")
_MAY_VARY = (row for heading in ("Pages", "Pixels", "Shipping") for row in SECTIONS[heading])
VARIANT: dict[str, Kind] = {
    "scale": _SCALE,
    "name": values.Text('text for file names, such as "-sd"', r'[^\0-\x1f\\:*?"<>|]*'),
    **{row.name: row.kind for row in _MAY_VARY if row.kind and row.name not in _NEVER_VARY},
}
