"""Godot's text resources, in the syntax of version 3 and of version 4."""

from collections.abc import Iterable, Mapping, Sequence
from math import gcd

from packrat_tasks.exporters.base import link
from packrat_tasks.exporters.formats.json_text import block, encode  # Godot's strings are JSON's.
from packrat_tasks.exporters.measures import borders, decimal, frames_of, pivot_in_pixels
from packrat_tasks.exporters.slices import FrameSlice
from packrat_tasks.model.art import Animation
from packrat_tasks.model.atlas import PackedAtlas, Sprite
from packrat_tasks.outputs.paths import OutputPath

_SIDES = ("left", "top", "right", "bottom")
_MIN_TICK_MS = 10


class Godot4:
    """Writes an atlas's resources. An id is a page's or a sprite's position, counted from 1."""

    format = 3
    image_type = "Texture2D"
    identifier = '"{}"'
    string_name = "&{}"
    border = "texture_margin_{} = {}.0\n"
    wired_maps: tuple[str, ...] = ("normal", "specular")  # those that a CanvasTexture takes

    def __init__(self, atlas: PackedAtlas, slices: Mapping[int, list[FrameSlice]]) -> None:
        self._atlas, self._slices = atlas, slices

    def atlas_texture(self, path: OutputPath, sprite: Sprite) -> str:
        return self._file(path, "AtlasTexture", [sprite.page], [], self._texture(sprite))

    def style_box(self, path: OutputPath, sprite: Sprite) -> str:
        sides = "".join(map(self.border.format, _SIDES, borders(sprite.frame)))
        body = f"texture = {self._page(sprite)}\nregion_rect = {_region(sprite)}\n{sides}"
        return self._file(path, "StyleBoxTexture", [sprite.page], [], body)

    def sprite_frames(self, path: OutputPath, animations: Sequence[Animation]) -> str:
        shown = sorted({position for animation in animations for position in animation.frames})
        sprites = [self._atlas.sprites[position] for position in shown]
        textures = [
            f'[sub_resource type="AtlasTexture" id={self._id(position)}]\n{self._texture(sprite)}'
            for position, sprite in zip(shown, sprites, strict=True)
        ]
        body = block("animations = [", map(self._animation, animations), "]") + "\n"
        return self._file(path, "SpriteFrames", {s.page for s in sprites}, textures, body)

    def _file(
        self, path: OutputPath, kind: str, pages: Iterable[int], parts: list[str], body: str
    ) -> str:
        images, canvases = [], []
        for page in sorted(pages):
            images.append(self._image(path, self._atlas.pages[page].image, self._id(page)))
            if maps := self._maps(page):
                images += (self._image(path, maps[name], _named_id(name, page)) for name in maps)
                canvases.append(self._canvas_texture(page))
        parts = canvases + parts
        steps = len(images) + len(parts) + 1
        heading = f'[gd_resource type="{kind}" load_steps={steps} format={self.format}]\n'
        return "\n".join([heading, *images, *parts, f"[resource]\n{body}"])

    def _image(self, path: OutputPath, image: str, identifier: str) -> str:
        target = encode(link(path, image))
        return f'[ext_resource type="{self.image_type}" path={target} id={identifier}]\n'

    def _maps(self, page: int) -> dict[str, str]:
        return {name: to for name, to in self._atlas.pages[page].maps if name in self.wired_maps}

    def _canvas_texture(self, page: int) -> str:
        maps = (
            f"{name}_texture = ExtResource({_named_id(name, page)})\n" for name in self._maps(page)
        )
        return (
            f'[sub_resource type="CanvasTexture" id={_named_id("page", page)}]\n'
            f"diffuse_texture = ExtResource({self._id(page)})\n{''.join(maps)}"
        )

    def _texture(self, sprite: Sprite) -> str:
        frame = sprite.frame
        text = (
            f"resource_name = {encode(frame.full_name)}\n"
            f"atlas = {self._page(sprite)}\nregion = {_region(sprite)}\n"
        )
        if frame.trimmed:  # The size of a margin is all that was trimmed, from both sides.
            x, y, width, height = frame.box
            text += f"margin = Rect2({x}, {y}, {frame.width - width}, {frame.height - height})\n"
        values = {}
        if frame.pivot:
            values["pivot"] = "Vector2({}, {})".format(*map(decimal, pivot_in_pixels(frame)))
        if frame.cel in self._slices:
            values["slices"] = f"[{', '.join(map(_slice, self._slices[frame.cel]))}]"
        return text + self._metadata(values) if values else text

    @staticmethod
    def _metadata(values: dict[str, str]) -> str:
        return "".join(f"metadata/{key} = {value}\n" for key, value in values.items())

    def _animation(self, animation: Animation) -> str:
        """Godot plays an animation once or for ever, so a count of repeats is written out."""
        textures = [f"SubResource({self._id(position)})" for position in animation.frames]
        durations = [frame.duration for frame in frames_of(self._atlas, animation)]
        tick = self._tick(durations)
        frames = [
            entry
            for texture, duration in zip(textures, durations, strict=True)
            for entry in self._entries(texture, duration / tick)
        ]
        return (
            f'{{"name": {self.string_name.format(encode(animation.name))}, '
            f'"speed": {1000 / tick}, "loop": {"false" if animation.repeat else "true"}, '
            f'"frames": [{", ".join(frames * (animation.repeat or 1))}]}}'
        )

    @staticmethod
    def cycle_length(durations: list[int]) -> int:
        """The number of entries in one cycle of an animation."""
        return len(durations)

    @staticmethod
    def _tick(durations: list[int]) -> int:
        """The unit of an animation's durations, in milliseconds."""
        return min(durations)

    def _entries(self, texture: str, ticks: float) -> list[str]:
        return [f'{{"texture": {texture}, "duration": {ticks}}}']

    def _page(self, sprite: Sprite) -> str:
        if self._maps(sprite.page):
            return f"SubResource({_named_id('page', sprite.page)})"
        return f"ExtResource({self._id(sprite.page)})"

    def _id(self, position: int) -> str:
        return self.identifier.format(position + 1)


class Godot3(Godot4):
    format = 2
    image_type = "Texture"
    identifier = "{}"
    string_name = "{}"
    border = "margin_{} = {}.0\n"
    wired_maps = ()

    @staticmethod
    def _metadata(values: dict[str, str]) -> str:
        return f"__meta__ = {_dictionary(values)}\n"

    @staticmethod
    def cycle_length(durations: list[int]) -> int:
        tick = Godot3._tick(durations)
        return sum(round(duration / tick) for duration in durations)

    @staticmethod
    def _tick(durations: list[int]) -> int:
        return max(gcd(*durations), min(_MIN_TICK_MS, *durations))

    def _entries(self, texture: str, ticks: float) -> list[str]:
        """Every entry lasts one tick, so a longer frame is listed several times."""
        return [texture] * round(ticks)


def _named_id(name: str, page: int) -> str:
    return f'"{name}_{page + 1}"'


def _slice(item: FrameSlice) -> str:
    values = {"name": encode(item.name), "rect": "Rect2({}, {}, {}, {})".format(*item.bounds)}
    if item.pivot:
        values["pivot"] = "Vector2({}, {})".format(*item.pivot)
    if item.data:
        values["data"] = encode(item.data)
    return _dictionary(values)


def _dictionary(values: dict[str, str]) -> str:
    return "{" + ", ".join(f'"{key}": {value}' for key, value in values.items()) + "}"


def _region(sprite: Sprite) -> str:
    return "Rect2({}, {}, {}, {})".format(*sprite.covered)
