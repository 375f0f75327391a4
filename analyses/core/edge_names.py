"""An edge as people name it: a pair of states, or one text such as "Quiz -> Review"."""

from collections.abc import Sequence

from pathloom.errors import InputError, unknown

ARROW = "->"


def arrowed(text: str) -> str:
    return text.replace("→", ARROW)


def known_state(state: str, states: Sequence[str]) -> str:
    if state not in states:
        raise unknown("state", state, states)
    return state


def edge_ends(edge: str | Sequence[str], states: Sequence[str]) -> tuple[str, str]:
    """The source and the target, which must be among the states. A state's own name may hold an arrow."""
    parts = arrowed(edge).split(ARROW) if isinstance(edge, str) else [arrowed(str(end)) for end in edge]
    if len(parts) < 2:
        raise InputError(
            f"Write an edge as its two states with an arrow, as in 'Quiz -> Review'; got {edge!r}."
        )
    ways = [(ARROW.join(parts[:at]).strip(), ARROW.join(parts[at:]).strip()) for at in range(1, len(parts))]
    by_text = {arrowed(state): state for state in states} | {state: state for state in states}
    ends = max(ways, key=lambda ends: sum(end in by_text for end in ends))
    source, target = (known_state(by_text.get(end, end), states) for end in ends)
    return source, target
