"""One label that people have typed in several ways: "Quiz", "QUIZ", "quiz." and "ｑｕｉｚ"."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.core.spelling import plain, tidy
from pathloom.analyses.data.coded import Coded
from pathloom.errors import InputError
from pathloom.loaders.tables.options import option


def _case_may_matter(labels: pa.Array) -> bool:
    """Whether most labels look generated, like "aZ3kQ", where a capital may be all that tells two apart."""
    mixed = pc.match_substring_regex(
        labels, r"^[\w+/=-]*([a-z]\d*[A-Z][a-z]?\d*[A-Z]|[a-z]\d+[A-Z]|[A-Z]\d+[a-z])"
    )
    return bool(mixed.true_count > len(labels) / 2)


def kept_exact(reading: Mapping[str, Any]) -> bool:
    """Whether a dataset that was read so may hold two spellings of a label, which later loads must keep."""
    return bool(reading.get("exact_labels"))


def _in_doubt(first: str, second: str, where: str) -> InputError:
    return InputError(
        f"{first!r} and {second!r} in {where} differ only in letter case, spacing or a closing mark, and may "
        f"be one or two. Spell them alike, or set {option('exact_labels', True)} to keep them apart."
    )


def require_distinct(ids: Coded, where: str) -> Coded:
    """Refuse ids that look alike.

    An id is never respelled: that could join two people, or bring back one who was forgotten.
    """
    folded = Coded.of(plain(ids.labels))
    if len(folded.labels) < len(ids.labels):
        twins = np.flatnonzero(folded.codes == np.bincount(folded.codes).argmax())
        raise _in_doubt(ids.names[twins[0]], ids.names[twins[1]], where)
    return ids


def unified(values: Coded, where: str, *, letters: bool = True) -> tuple[Coded, dict[str, str]]:
    """The values with one spelling for each label, and what each other spelling became.

    The spelling is the tidy one in the letter case that most labels have, and only then the commonest. So
    it hardly depends on which rows an export happens to hold. Without `letters`, q and Q are in doubt.
    """
    folded = Coded.of(plain(values.labels))
    if len(folded.labels) == len(values.labels):
        return values, {}
    labels = values.labels
    names = values.names
    cases = (pc.utf8_is_lower, pc.utf8_is_title, pc.utf8_is_upper)
    style = np.select([np.asarray(has_case(labels)) for has_case in cases], [1, 2, 3])
    alone = np.bincount(folded.codes)[folded.codes] == 1
    usual = np.bincount(style[alone], minlength=4)[style]
    uses = np.bincount(values.codes[values.codes >= 0], minlength=len(labels))
    tidied = tidy(labels).to_pylist()
    generated = _case_may_matter(labels)

    groups = defaultdict(list)
    for code in np.flatnonzero(~alone & (uses > 0)):
        groups[folded.codes[code]].append(code)
    changes = {}
    for group in groups.values():
        best, *others = sorted(
            group, key=lambda c: (tidied[c] != names[c], -usual[c], -uses[c], style[c], names[c])
        )
        for other in others:
            if tidied[other] != tidied[best] and (generated or (len(tidied[best]) == 1 and not letters)):
                raise _in_doubt(names[best], names[other], where)
            changes[names[other]] = names[best]
    return values.rename([changes.get(name, name) for name in names]), changes


def spelled_like(values: Coded, known: Iterable[str]) -> Coded:
    """With each label as it is among those `known`, if it is there in just one other spelling.

    No two labels become one, and none changes its code.
    """
    theirs = pa.array([*dict.fromkeys(known)], pa.large_string())
    new = pc.invert(pc.is_in(values.labels, value_set=theirs))
    unused = theirs.filter(pc.invert(pc.is_in(theirs, value_set=values.labels)))
    if not new.true_count or not len(unused) or _case_may_matter(values.labels) or _case_may_matter(theirs):
        return values
    spellings = defaultdict(list)
    for key, label in zip(plain(unused).to_pylist(), unused.to_pylist(), strict=True):
        spellings[key].append(label)
    labels = values.labels.filter(new)
    respelled = [
        spellings.pop(key)[0] if len(key) > 1 and len(spellings[key]) == 1 else label
        for key, label in zip(plain(labels).to_pylist(), labels.to_pylist(), strict=True)
    ]
    return Coded(values.codes, pc.replace_with_mask(values.labels, new, pa.array(respelled, labels.type)))
