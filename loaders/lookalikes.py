"""One label that people have typed in several ways: "Quiz", "QUIZ", "quiz." and "ｑｕｉｚ"."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathloom.analyses.coded import Coded
from pathloom.errors import InputError
from pathloom.loaders.options import option


def _tidy(labels: pa.Array) -> pa.Array:
    """In letters of normal width, with single spaces, and without a mark that closes a word."""
    if pc.all(pc.ascii_is_alnum(labels)).as_py():
        return labels
    spaced = pc.replace_substring_regex(pc.utf8_normalize(labels, "NFKC"), r"\s\s+", " ")
    return pc.replace_substring_regex(spaced, r"([^\d.,;:])[.,;:]$", r"\1")


def _plain(labels: pa.Array) -> pa.Array:
    return pc.utf8_lower(_tidy(labels))


def _case_may_matter(labels: pa.Array) -> bool:
    """Whether most labels look generated, like "aZ3kQ", where a capital may be all that tells two apart."""
    mixed = pc.and_(
        pc.match_substring_regex(labels, r"^[\w+/=-]*[a-z]\d*[A-Z][\w+/=-]*$"),
        pc.match_substring_regex(labels, r"\d[A-Za-z]"),
    )
    return bool(mixed.true_count > len(labels) / 2)


def unified(values: Coded, where: str) -> tuple[Coded, dict[str, str]]:
    """The values with one spelling for each label, and what each other spelling became.

    The spelling is the tidy one in the letter case that most labels have, and only then the commonest. So
    it hardly depends on which rows an export happens to hold.
    """
    plain = Coded.of(_plain(values.labels))
    if len(plain.labels) == len(values.labels):
        return values, {}
    labels, names = values.labels, values.names
    cases = (pc.utf8_is_lower, pc.utf8_is_title, pc.utf8_is_upper)
    style = np.select([np.asarray(has_case(labels)) for has_case in cases], [1, 2, 3])
    alone = np.bincount(plain.codes)[plain.codes] == 1
    usual = np.bincount(style[alone], minlength=4)[style]
    uses = np.bincount(values.codes[values.codes >= 0], minlength=len(labels))
    tidy, generated = _tidy(labels).to_pylist(), _case_may_matter(labels)

    groups = defaultdict(list)
    for code in np.flatnonzero(~alone & (uses > 0)):
        groups[plain.codes[code]].append(code)
    changes = {}
    for group in groups.values():
        best, *others = sorted(
            group, key=lambda c: (tidy[c] != names[c], -usual[c], -uses[c], style[c], names[c])
        )
        for other in others:
            if tidy[other] != tidy[best] and (generated or len(tidy[best]) == 1):
                raise InputError(
                    f"{names[best]!r} and {names[other]!r} in {where} differ only in letter case, and may be "
                    f"one or two. Spell them alike, or set {option('exact_labels', True)} to keep them apart."
                )
            changes[names[other]] = names[best]
    return values.rename([changes.get(name, name) for name in names]), changes


def spelled_like(values: Coded, known: Iterable[str]) -> Coded:
    """With each label as it is among those `known`, if it is there in just one other spelling.

    No two labels become one, and none changes its code.
    """
    theirs = pa.array([*dict.fromkeys(known)], pa.large_string())
    new = pc.invert(pc.is_in(values.labels, value_set=theirs))
    unused = theirs.filter(pc.invert(pc.is_in(theirs, value_set=values.labels)))
    if not new.true_count or not len(unused) or _case_may_matter(values.labels):
        return values
    spellings = defaultdict(list)
    for plain, label in zip(_plain(unused).to_pylist(), unused.to_pylist(), strict=True):
        spellings[plain].append(label)
    labels = values.labels.filter(new)
    respelled = [
        spellings.pop(plain)[0] if len(plain) > 1 and len(spellings[plain]) == 1 else label
        for plain, label in zip(_plain(labels).to_pylist(), labels.to_pylist(), strict=True)
    ]
    return Coded(values.codes, pc.replace_with_mask(values.labels, new, pa.array(respelled, labels.type)))
