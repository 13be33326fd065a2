"""What each key means, in Markdown whose links count from docs/."""

from packrat_tasks.model.art import DEFAULT_DURATION

SECTIONS = {
    "At the top": {
        "output": (
            "Where atlases are written. It may lie among the art and hold art, as pages are never "
            "taken for sources. If you change it, the former outputs are removed"
        ),
        "cache": (
            "Where finished steps are kept. It ignores itself in git. Deleting it loses only time, "
            "and any [rescued edits](formats.md#what-packrat-will-and-will-not-touch)"
        ),
        "cache_size": "The most that the cache may take. What was used least recently goes first",
        "remote": "A [shared cache](ci.md): a folder or a URL",
    },
    "Choosing art": {
        "sources": "Folders (with all that is below them), files and globs",
        "each": (
            "Globs. Each matching folder that holds art, and each matching art file, is an atlas "
            "named `<table>/<match>`. A final `/` matches only folders"
        ),
        "exclude": (
            "Globs of paths, from the config's folder or from the listed one. One with no `/` "
            "matches a file or folder name anywhere, and one that starts with `/` counts only from "
            "the config's folder"
        ),
        "after": "Your doit tasks that make these sources",
        "allow_empty": (
            "Let an entry find no art, and a rule match no source. Otherwise each is an error, so "
            "that a typo or an unmounted folder never wipes an atlas"
        ),
    },
    "Names": {
        "formats": (
            "Names of [formats](formats.md), or tables with options: "
            '`{ format = "c", prefix = "ui" }`'
        ),
        "numbered": (
            'Stills such as `walk_1`, `walk_2` keep their names and are an animation. `"index"` '
            'makes them the indexed frames of `walk`, from 0. `"suffix"` takes any final `_N` as '
            'the index, as libGDX does. `"off"` leaves them unrelated'
        ),
        "frame_names": (
            'With `"tag"`, the frames of an Aseprite tag are `hero/walk_0000` and so on, in '
            "the tag's direction"
        ),
        "keep_extension": "Source names keep `.png`",
        "number_pages": (
            "A lone page is `ui_1.png` too, so that no name changes when a second page appears"
        ),
    },
    "Pages": {
        "max_size": (
            "The page limit: a number, or `[width, height]`. What overflows goes to more pages, "
            "and each page shrinks to fit"
        ),
        "padding": "The least gap between sprites, beyond any extrusion",
        "border": "The least gap to the page's edge, beyond any extrusion",
        "rotate": (
            "Allow quarter turns. This never gives more pages or area, but not every "
            "engine can draw it: Phaser cannot"
        ),
        "power_of_two": "Each side of a page is a power of two",
        "square": "Pages are square",
        "multiple_of": "Each side of a page is a multiple of this",
        "keep_together": "An animation stays on one page whenever it fits on one",
        "stable": "[Keep each sprite where it is](stable.md) from one bake to the next",
        "effort": (
            '`"fast"`, `"normal"` or `"best"`: the work spent on [layout](layout.md) and '
            "compression"
        ),
        "packer": '`"rectpack"` limits the search to rectpack\'s algorithms',
    },
    "Pixels": {
        "trim": (
            "Cut away clear margins; descriptors give the offset. A blank frame is kept as one "
            'clear pixel. `"shared"` uses one box for all the frames of a source, or of a numbered '
            "run of one size"
        ),
        "alpha_threshold": (
            "Alpha at or below this counts as margin. Pixels inside the kept box are not changed"
        ),
        "extrude": (
            '`"auto"` [prevents seams](edges.md) with one pixel of the padding. A number repeats '
            "each sprite's edge that far, in room of its own; 0 does nothing"
        ),
        "alias": (
            "Frames with equal trimmed pixels share a rectangle. It is repeated on another page "
            "only to keep an animation whole"
        ),
        "alpha": "The colour under alpha 0, as in the table below",
    },
    "Aseprite files": {
        "layers": "The layers to draw, even if hidden",
        "exclude_layers": "Layers to leave out. Those of `[defaults]`, an atlas and a rule add up",
        "exclude_tags": "Tags to leave out, with their frames. They add up likewise",
        "split_layers": (
            "Globs of layers that become sources of their own, such as `hero/arm`, even if hidden. "
            "`true` means the visible ones"
        ),
    },
    "Shipping": {
        "scales": "The [variants](shipping.md#variants) to bake: `ui@2x`, or plain `ui` at scale 1",
        "source_scale": "The scale at which the art is drawn",
        "scale_filter": '`"smooth"`, or `"nearest"` for pixel art',
        "image": (
            'The [type](shipping.md#images) of the pages: `"png"`, `"png8"`, `"webp"`, '
            '`"webp-lossless"`, `"avif"` or `"jpeg"`. A list writes each'
        ),
        "quality": 'From 1 to 100, for `"webp"`, `"avif"` and `"jpeg"`',
        "dither": 'Dither a `"png8"` page that has more than 256 colours',
        "hashed_names": "Put a [hash of each file's content](shipping.md#hashed-names) in its name",
        "budget": (
            "[Limits](shipping.md#budgets) past which a build fails: "
            '`{ bytes = "1.5 MB", pages = 2, memory = "32 MiB" }`'
        ),
    },
    "Rules for some sources": {
        "match": "Globs of the names of the sources that the rule is for",
        "pivot": (
            "`[x, y]`: the sprite's origin, in fractions of its untrimmed size from the top left. "
            "Each is from -4 to 4"
        ),
        "nine_slice": (
            "`[left, top, right, bottom]`: the borders that do not stretch, in pixels. The sprite "
            "is never trimmed or turned"
        ),
        "grid": (
            "The size of a cell: a number, or `[width, height]`. Cuts a sheet into indexed frames, "
            "row by row"
        ),
        "duration": "The time of each frame, from 1 to 65,535 milliseconds",
    },
}
"""The rows of each key table of docs/settings.md, by its heading."""

MEANINGS = {
    **{key: meaning for section in SECTIONS.values() for key, meaning in section.items()},
    "defaults": "Settings for every atlas. An atlas's value replaces these, but exclusions add up",
    "atlas": "The atlases, by name. Each has `sources` or `each`",
    "sprite": "Rules for the sources that they `match`. Later rules win",
}

UNSET = {
    "layers": "the visible ones",
    "match": "required",
    "pivot": "the file's, if any",
    "nine_slice": "the file's, if any",
    "duration": f"the file's, or {DEFAULT_DURATION}",
}
"""Words for the default of a key that has no value for one, where "none" would mislead."""
