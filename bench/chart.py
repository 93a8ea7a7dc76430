"""Draws groups of horizontal bars as SVG."""

from collections.abc import Mapping
from html import escape

COLORS = ("#2f6fb0", "#d9a521", "#8a8f98")
LABEL_WIDTH = 130
BAR_WIDTH = 440
WIDTH = 700
LINE = 16


def draw_chart(title: str, groups: Mapping[str, Mapping[str, float]]) -> str:
    """Each group maps the same names to seconds."""
    longest = max(seconds for bars in groups.values() for seconds in bars.values())
    shapes = [f'<text x="8" y="{LINE}" font-weight="bold">{escape(title)}</text>']
    top = 2 * LINE
    for label, bars in groups.items():
        shapes.append(f'<text x="8" y="{top + 2 * LINE - 4}">{escape(label)}</text>')
        for (name, seconds), color in zip(bars.items(), COLORS, strict=True):
            end = LABEL_WIDTH + round(BAR_WIDTH * seconds / longest)
            shapes.append(
                f'<path d="M{LABEL_WIDTH} {top}H{end}v{LINE - 2}H{LABEL_WIDTH}z" fill="{color}"/>'
                f'<text x="{end + 6}" y="{top + LINE - 4}">{escape(name)} {seconds:.2f}</text>'
            )
            top += LINE
        top += LINE // 2
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}"'
        ' font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([head, *shapes, "</svg>\n"])
