"""Results as an SVG bar chart."""

from collections.abc import Iterator, Mapping
from html import escape

_COLUMNS, _PANEL, _LABEL, _BAR, _ROW, _MARGIN = 2, 400, 130, 210, 20, 16
_OURS, _THEIRS = "#d9601a", "#9aa5b1"


def bar_chart(title: str, panels: Mapping[str, Mapping[str, float]]) -> str:
    """A panel for each set, on a scale of its own. The first bar of each stands out."""
    pitch = _ROW * (max(map(len, panels.values())) + 2)
    width = 2 * _MARGIN + _PANEL * min(_COLUMNS, len(panels))
    height = 3 * _ROW + pitch * -(-len(panels) // _COLUMNS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="13" fill="#1f2933">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_MARGIN}" y="28" font-size="16" font-weight="bold">{escape(title)}</text>',
    ]
    for number, (name, bars) in enumerate(panels.items()):
        row, column = divmod(number, _COLUMNS)
        parts += _panel(name, bars, _MARGIN + column * _PANEL, 3 * _ROW + row * pitch)
    return "\n".join([*parts, "</svg>\n"])


def _panel(name: str, bars: Mapping[str, float], x: int, y: int) -> Iterator[str]:
    yield f'<text x="{x}" y="{y}" font-weight="bold">{escape(name)}</text>'
    for number, (label, value) in enumerate(bars.items()):
        line, length = y + _ROW * (number + 1), max(1, round(_BAR * value / max(bars.values())))
        colour = _THEIRS if number else _OURS
        yield f'<text x="{x}" y="{line}">{escape(label)}</text>'
        place = f'x="{x + _LABEL}" y="{line - 12}" width="{length}" height="15"'
        yield f'<rect {place} fill="{colour}"/>'
        yield f'<text x="{x + _LABEL + length + 6}" y="{line}">{value:.2f}</text>'
