"""Text for plots: measured without a renderer, wrapped to fit, and never cut."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.ft2font import FT2Font, LoadFlags

from pathloom.analyses.core.naming import short_name

POINTS = 72
"""In an inch."""
TEXT_SIZE = 8.0
SMALL_SIZE = 7.0
LINE_HEIGHT = 1.22
"""As a multiple of the font's size."""

_AFTER_SEPARATOR = re.compile(r"(?<=[ _/\\-])(?![ $>])|(?<=[.:,;])(?=[^\W\d])")


@cache
def _font() -> FT2Font:
    font = FT2Font(str(Path(mpl.get_data_path(), "fonts/ttf/DejaVuSans.ttf")))
    font.set_size(100, POINTS)
    return font


@cache
def _letter_width(letter: str) -> float:
    """As a multiple of the font's size. A letter that the font lacks is taken to be wide."""
    if not _font().get_char_index(ord(letter)):
        return 1.15
    return _font().load_char(ord(letter), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """The width of the longest line in points. matplotlib's font is wider than the fonts that replace it."""
    return size * max(sum(map(_letter_width, line)) for line in text.split("\n"))


def text_height(text: str, size: float = TEXT_SIZE) -> float:
    """The height of all the lines in points."""
    return size * LINE_HEIGHT * (text.count("\n") + 1)


def display_name(text: object) -> str:
    r"""A text on one line, with Moodle's `\mod_quiz\event\attempt_viewed` as "quiz: attempt viewed"."""
    printable = "".join(letter if letter.isprintable() else " " for letter in str(text))
    return short_name(printable)


def longest_word(text: object, size: float = TEXT_SIZE) -> float:
    """The least width in points to which a text wraps without a break inside a word."""
    return max(text_width(word.rstrip(), size) for word in _AFTER_SEPARATOR.split(display_name(text)))


def _wrap(text: object, fits: Callable[[str], bool]) -> str:
    """Break after spaces and punctuation, and inside a word only if it is longer than a line."""
    lines = [""]
    for word in _AFTER_SEPARATOR.split(display_name(text).replace(r"\$", "$")):
        for piece in [word] if fits(word.rstrip()) else word:
            if lines[-1] and not fits((lines[-1] + piece).rstrip()):
                lines.append("")
            lines[-1] += piece
    # matplotlib reads what lies between two dollar signs as mathematics.
    return "\n".join(line.strip() for line in lines).replace("$", r"\$")


def plain(text: object, most: int = 36) -> str:
    """A user's text as a label, in lines of at most so many letters."""
    return _wrap(text, lambda line: len(line) <= most)


def wrapped(text: object, inches: float, size: float = TEXT_SIZE) -> str:
    """A user's text as a label, in lines that fit this width."""
    return _wrap(text, lambda line: text_width(line, size) <= inches * POINTS)


def number_label(number: float, digits: int | None, largest: float) -> str:
    """A short number, such as ".25". By default, the `largest` of its kind sets the digits."""
    if digits is None:
        whole = largest >= 10 or (largest > 1 and number == round(number))
        digits = (
            0
            if whole and (abs(number) >= 1 or not number)
            else 2
            if largest >= 0.1
            else 3
            if largest >= 0.01
            else 4
        )
    text = f"{number:z,.{digits}f}".replace("-", "\N{MINUS SIGN}")
    return text.replace("0.", ".", 1) if abs(number) < 1 and largest <= 1 else text


@dataclass(frozen=True, slots=True)
class RowLabels:
    """The wrapped names of a plot's rows, and the room that they need in inches."""

    texts: list[str]
    width: float
    height: float

    def put_on(self, axes: Axes) -> None:
        """Name the rows 0, 1, … from the top."""
        axes.set_yticks(range(len(self.texts)), self.texts, fontsize=SMALL_SIZE)
        axes.set_ylim(len(self.texts) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)


def row_labels(
    names: Iterable[object], inches: float, *, pitch: float = 0.17, within: float = math.inf
) -> RowLabels:
    """Names wrapped to a width. Each row is `pitch` inches high, or as high as the longest name needs.

    The last names are left out if all the rows would not fit `within` so many inches.
    """
    texts: list[str] = []
    for name in names:
        text = wrapped(name, inches, SMALL_SIZE)
        needed = max(pitch, (text_height(text, SMALL_SIZE) + 2) / POINTS)
        if texts and (len(texts) + 1) * needed > within:
            break
        texts.append(text)
        pitch = needed
    width = max((text_width(text, SMALL_SIZE) for text in texts), default=0)
    return RowLabels(texts, width / POINTS, len(texts) * pitch)
