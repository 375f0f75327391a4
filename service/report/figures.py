"""A drawing as a figure of a page: small in bytes, legible on a phone, and short enough to print."""

import re
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from pathloom.analyses.core.drawing import Drawing

LEAST_PIXELS = 9
"""The size below which no figure's text is shown. A figure that then does not fit scrolls sideways."""
_PHONE_PIXELS = 400
_PHONE_INCHES = 4.0
"""The widest drawing whose smallest text has that size on such a screen."""
_NARROWED_UP_TO = 5.0
"""A wider drawing holds too much to be drawn again at a phone's width."""
_ENLARGED = 1.3
"""How much larger than drawn a figure is on a wide screen."""
_PRINTED_HEIGHT = 290
"""In points. A figure that moves to the next page leaves a gap of up to its own height."""
_LEAST_POINTS = 6.2
"""A tall figure is printed smaller, until its smallest text has this size."""
_SIDEWAYS = Markup('<p class="sideways">Scroll sideways to see all of this figure.</p>')

_BOX = re.compile(r'viewBox="0 0 ([\d.]+) ([\d.]+)"')
_FONT_SIZE = re.compile(r"font(?:-size)?: (?:\w+ )*?([\d.]+)px")
_FONTS = re.compile(r"font-family: [^;\"]+")
_GEOMETRY = re.compile(r' (d|x|y|width|height)="([^"]+)"')
_LONG_NUMBER = re.compile(r"(\.\d\d)\d+")
_TAG = re.compile(r"<(?:path|use|text|rect) [^>]+>")
_UNUSED_ID = re.compile(r'<g id="[a-zA-Z][\w.]*_\d+"')


def figure_html(drawing: "Drawing", name: str = "") -> Markup:
    """The drawing's SVG in an element of the class `drawing`, with the widths that page.css gives it."""
    narrowed = _PHONE_INCHES < drawing.width <= _NARROWED_UP_TO
    svg = drawing.svg(name, figsize=_PHONE_INCHES if narrowed else None)
    width, height = map(float, _BOX.findall(svg)[0])
    smallest = min(map(float, _FONT_SIZE.findall(svg)), default=LEAST_PIXELS)
    least = width * LEAST_PIXELS / smallest
    printed = width * min(max(_PRINTED_HEIGHT / height, _LEAST_POINTS / smallest), 1.1)
    style = f"--least:{least + 0.5:.0f}px;--most:{_ENLARGED * width:.0f}pt;--printed:{printed:.0f}pt"
    box = Markup('<div class="drawing" tabindex="0" style="{}">{}</div>').format(style, Markup(_compact(svg)))
    return box + _SIDEWAYS if least > _PHONE_PIXELS else box


def _compact(svg: str) -> str:
    """Without what nobody can see: indentation, unused ids, and lengths beyond a hundredth of a point."""

    def rounded(attribute: re.Match[str]) -> str:
        value = " ".join(_LONG_NUMBER.sub(r"\1", attribute[2]).split())
        return f' {attribute[1]}="{value}"'

    def shortened(tag: re.Match[str]) -> str:
        return _FONTS.sub("font-family: 'DejaVu Sans', sans-serif", _GEOMETRY.sub(rounded, tag[0]))

    return re.sub(r">\n\s*<", "><", _UNUSED_ID.sub("<g", _TAG.sub(shortened, svg)))
