"""TexturePacker projects, written as it saves them."""

from xml.sax.saxutils import escape

SPRITE = "globalSpriteSettings"


def settings(**changes):
    """Those of a small project of version 7. `sprite` is merged, and None removes a key."""
    usual = {
        "fileFormatVersion": 6,
        "texturePackerVersion": "7.4.0",
        "autoSDSettings": [variant(1, "")],
        "allowRotation": False,
        "dataFormat": "json-array",
        "textureFileName": "",
        "textureFormat": "png",
        "shapePadding": 0,
        "maxTextureSize": {"width": 2048, "height": 2048},
        "algorithmSettings": {"algorithm": "MaxRects", "sizeConstraints": "AnySize"},
        "dataFileNames": data_file("web/ui.json"),
        "multiPackMode": "MultiPackOff",
        "alphaHandling": "ClearTransparentPixels",
        "trimSpriteNames": True,
        SPRITE: {"scale": 1, "extrude": 1, "trimMargin": 1, "trimMode": "Trim"},
        "individualSpriteSettings": {},
        "fileLists": {"default": {"files": ["art"]}},
    }
    usual[SPRITE] |= changes.pop("sprite", {})
    return usual | changes


def variant(scale, name, side=-1):
    return {"scale": scale, "extension": name, "maxTextureSize": {"width": side, "height": side}}


def data_file(name, key="data"):
    return {key: {"name": name}}


def tps(**changes):
    body = _entries(settings(**changes))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<data version="1.0">\n<struct type="Settings">\n{body}</struct>\n</data>\n'
    )


def _entries(table):
    """A tuple of keys shares one value."""
    return "".join(
        "".join(f"<key>{escape(k)}</key>\n" for k in (key if isinstance(key, tuple) else [key]))
        + f"{_element(value)}\n"
        for key, value in table.items()
        if value is not None
    )


def _element(value):
    match value:
        case bool():
            return f"<{str(value).lower()}/>"
        case dict():
            return f"<struct>\n{_entries(value)}</struct>"
        case list():
            return f"<array>{''.join(map(_element, value))}</array>"
        case tuple():
            tag, value = "rect" if value[2:] else "point_f", ",".join(map(str, value))
        case _:
            tag = {int: "int", float: "double", str: "string"}[type(value)]
    return f"<{tag}>{escape(str(value))}</{tag}>"
