"""Where a drawing's links lead, and which of them are refused."""

import posixpath
import re
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.names import composed
from packrat_tasks.sources.decode.svg.document import link_of, named

_RELINK = "Embed the picture, or put it in the project and link to it by a relative path"
_URL = re.compile(r"[A-Za-z][\w+.-]+:|//")
_CSS_LINK = re.compile(r"""(?:url\(|@import\s+(?=['"]))[\s'"]*+(?!#|data:)([^'")]+)""")
_REUSERS = ("use", "tref", "textPath", "pattern", "linearGradient", "radialGradient", "filter")


def target_of(link: str, path: str) -> str:
    """The file that the drawing at `path` links to. Both paths count from the config's folder.

    A drawing that is itself outside that folder may link to what is in or below its own.
    """
    _refuse_url(link)
    given, folder = composed(unquote(link.partition("#")[0])), posixpath.dirname(path)
    given = given.replace("\\", "/")
    target = posixpath.normpath(posixpath.join(folder, given))
    is_outside = re.match(r"\.\.(/|$)|/|\w:", target) and not target.startswith(f"{folder}/")
    if is_outside or re.match(r"/|\w:|file:", given) or "\0" in given:
        raise BadArtError(f"it links to {link}, which is outside the project", _RELINK)
    return target


def refuse_other_links(root: Element, xml: str) -> None:
    """resvg reads other files only as pictures. It would leave out what these links give."""
    links = [link for e in named(root, *_REUSERS) if (link := link_of(e)) and link[0] != "#"]
    if "@import" in xml or xml.count("url(") > xml.count("url(#"):
        sheet = "".join(element.text or "" for element in named(root, "style"))
        sheet = re.sub(r"(?s)/\*.*?\*/|@namespace[^;]*", "", sheet)
        for link in _CSS_LINK.findall(sheet):
            _refuse_url(link)
        links += _CSS_LINK.findall(re.sub(r"@font-face[^}]*", "", sheet))  # `fonts` gives those.
        values = (v for e in root.iter() for key, v in e.items() if not key.startswith("{"))
        links += (link for value in values for link in _CSS_LINK.findall(value))
    if links:
        _refuse_url(links[0])
        cause = f"it takes a shape or style from {links[0]}, but only pictures can be linked"
        raise BadArtError(cause, "Copy that into the drawing, or show it with <image>")


def _refuse_url(link: str) -> None:
    if _URL.match(link) and not link.startswith("file:"):
        cause = f"it links to the URL {link}, and Packrat fetches nothing"
        raise BadArtError(cause, "Remove the link, or link to a copy in the project")
