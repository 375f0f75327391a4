"""The colours and shapes that all figures share."""

from collections.abc import Iterable
from typing import Any

from matplotlib.colors import to_rgb

INK = "#1f2937"
MUTED = "#6b7280"
FAINT = "#e5e7eb"
BLUE = "#1d4e89"
RED = "#c2410c"
STRONG = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#692d0f", "#4b3c5a", "#87a55a")
"""For the lines and bars of groups. The first six are Okabe and Ito's."""
PALE = ("#a6cee9", "#fbd58c", "#9edcc4", "#ebc0da", "#f5b592", "#d3ecfa", "#d2b8a8", "#c5bdd0", "#d3dfc0")
"""The same hues, for fills that carry text."""
STATE_PALETTE = (
    *("#56b4e9", "#e69f00", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7", "#692d0f", "#4b3c5a"),
    *("#a5f087", "#2d2d87", "#87a55a", "#69ffb4", "#8796ff", "#a54b1e", "#694b3c", "#ff7896", "#a54b87"),
    *("#a5c3e1", "#e1b45a", "#96694b", "#5a1e69", "#873c96", "#a5f0ff", "#a587c3", "#96962d", "#78d287"),
    *("#6969d2", "#4b7869", "#2dd2b4"),
)
"""Okabe and Ito's seven colours. Each further one is the furthest in CIELAB from those before it, in the
worst of normal vision, protanopia, deuteranopia and tritanopia."""
NO_STATE = "#d4d4d4"
"""The colour of what is not one of the data's states, such as Start, End and "other states"."""


def state_colors(states: Iterable[str]) -> dict[str, str]:
    """A colour for each state, by the alphabetical order of all the states of a network."""
    names = list(dict.fromkeys(states))
    ranked = sorted(set(names) - {"Start", "End"})
    colors = {state: hue(rank, STATE_PALETTE) for rank, state in enumerate(ranked)}
    return {state: colors.get(state, NO_STATE) for state in names}


def hue(number: int, palette: tuple[str, ...] = STRONG) -> str:
    return palette[number % len(palette)]


def marker(number: int) -> str:
    """A shape to go with `hue`, so that groups can also be told apart in grey."""
    return hue(number, ("o", "s", "^", "D", "v", "P", "X", "<", ">"))


def ink_on(color: Any) -> str:
    """Black or white, whichever has more contrast with a colour."""
    red, green, blue = (part**2.2 for part in to_rgb(color))
    return "black" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 else "white"
