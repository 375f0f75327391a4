"""Turn raw events into the states of a network: the state map, actor types, and the state list."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from pathloom.analyses.core.arrays import Ints
from pathloom.analyses.core.spelling import plain_texts
from pathloom.analyses.core.wording import counted
from pathloom.analyses.data.coded import MISSING, Coded
from pathloom.analyses.data.columns import event_column
from pathloom.analyses.data.events import Events
from pathloom.analyses.network.options import SequenceOptions
from pathloom.errors import InputError, listing
from pathloom.notes import Note, Plain

MAX_STATES = 2_000


def map_states(
    action: Coded, state_of: Mapping[str, str], unmapped: str, weights: Ints | None = None
) -> tuple[Coded, list[str]]:
    """Rename events to states, and say which were not named. Events left out become missing.

    An exact name wins, then the first pattern that matches. Letter case and other slips count only between
    names that differ in nothing else. `weights` says how many events each value stands for, if not one.
    """
    action = action.compact()
    folded = dict(zip(plain_texts(state_of)[::-1], [*state_of.values()][::-1], strict=True))
    patterns = [(_wildcard(event), state) for event, state in state_of.items() if "*" in event]

    def find(event: str, plain: str) -> str | None:
        exact = state_of.get(event, folded.get(plain))
        return exact if exact is not None else next((s for p, s in patterns if p.fullmatch(event)), None)

    names = action.names
    found = list(map(find, names, plain_texts(names)))
    counts = np.bincount(action.codes + 1, weights, len(names) + 1)[1:].astype(np.int64)
    left = sorted((i for i, state in enumerate(found) if state is None), key=lambda i: (-counts[i], names[i]))
    notes: list[str] = []
    if left:
        what = Note(
            "The state map does not name {kinds} of event ({events})",
            kinds=counted(len(left), "kind"),
            events=counted(counts[left].sum(), "event"),
        )
        which = Note("{names:25}", names=[names[i] for i in left])
        if unmapped == "error":
            raise InputError(f"{what}: {which}.")
        fate = Plain("keep their names" if unmapped == "keep" else "are left out")
        notes.append(Note("{what}, which {fate}: {which}.", what=what, fate=fate, which=which))
    if unmapped == "keep":
        found = [event if state is None else state for event, state in zip(names, found, strict=True)]
    return action.rename(found), notes


def _wildcard(pattern: str) -> re.Pattern[str]:
    """Only * is special, as URLs hold ? and brackets. Atomic groups keep many stars from backtracking."""
    first, *middle, last = (re.escape(part) for part in pattern.split("*"))
    return re.compile(first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}", re.I | re.S)


def type_states(events: Events, options: SequenceOptions) -> tuple[Coded, dict[str, str]]:
    """The states of a heterogeneous network, and the one type of actor behind each."""
    action = events.action.compact()
    if options.actor_type:
        kind = event_column(events, options.actor_type)
    else:
        kind = action.rename([options.node_types.get(state) for state in action.names])
    present = action.codes >= 0
    if (untyped := present & (kind.codes < 0)).any():
        raise InputError(f"Some events have no actor type: {listing(action.take(untyped).compact().names)}.")
    pairs, pair_of = np.unique(
        action.codes[present].astype(np.int64) * len(kind.labels) + kind.codes[present], return_inverse=True
    )
    states = Coded(pairs // len(kind.labels), action.labels).to_list()
    kinds = Coded(pairs % len(kind.labels), kind.labels).to_list()
    if len(set(kinds)) < 2:
        raise InputError(
            f"A heterogeneous network needs two types of actor, and has only {listing(set(kinds))}."
        )
    if options.disambiguate:
        states = [f"{kind}:{state}" for kind, state in zip(kinds, states, strict=True)]
    if len(set(states)) < len(states):
        shared = sorted({state for state in states if states.count(state) > 1})
        raise InputError(
            f"More than one type of actor uses {listing(shared)}. Set disambiguate to keep them apart."
        )
    codes = np.full(len(action), MISSING, dtype=np.int32)
    codes[present] = pair_of
    return Coded(codes, Coded.of(states).labels), dict(zip(states, kinds, strict=True))


def list_states(action: Coded, given: Sequence[str], indicators: Sequence[str]) -> Coded:
    """Code the events on the state list: the one given, or one-hot columns, or else by code point."""
    seen = action.compact().names
    if given and (extra := sorted(set(seen) - set(given))):
        raise InputError(f"The state list lacks {listing(extra)}.")
    states = list(dict.fromkeys(given or (*indicators, *sorted(seen))))
    if not states:
        raise InputError("Every state is missing, so there is nothing to count.")
    if len(states) > MAX_STATES:
        raise InputError(
            f"There are {len(states):,} states, and a network holds at most {MAX_STATES:,}. Map the events "
            "to fewer states with a state map; `pathloom states` suggests one."
        )
    return action.on(states)
