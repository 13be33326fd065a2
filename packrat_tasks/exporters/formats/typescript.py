"""A TypeScript module of an atlas's names.

It holds no positions, sizes or pages, so repainting a sprite never causes a recompile.
"""

import re
from collections.abc import Iterable

from packrat_tasks.exporters.base import NOTICE, Descriptors, Exporter
from packrat_tasks.exporters.formats.json_text import encode
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths

_MODULE = """\
// {notice}

export const atlasName = {atlas};

export const frameNames = [
{frames}] as const;
export type FrameName = (typeof frameNames)[number];

export const animationNames = [
{animations}] as const;
export type AnimationName = (typeof animationNames)[number];
"""
_LINE_END = re.compile("[\x85\u2028\u2029]")  # Some compilers end a line at these.


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    text = _MODULE.format(
        notice=NOTICE,
        atlas=encode(atlas.name),
        frames=_items(sprite.frame.full_name for sprite in atlas.sprites),
        animations=_items(animation.name for animation in atlas.animations),
    )
    yield paths.descriptor(choice.suffix), _LINE_END.sub(lambda end: f"\\u{ord(end[0]):04x}", text)


def _items(names: Iterable[str]) -> str:
    return "".join(f"  {encode(name)},\n" for name in dict.fromkeys(names))


EXPORTER = Exporter(".ts", export, turn=None, is_shipped=False, is_common=True)
