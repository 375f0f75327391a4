"""The folder of each course's page. This module is light."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from pathloom.service.report.files import slug

COURSES = "courses"
"""The folder, beside the faculty's page, that holds a folder for each course."""

_PLAIN = re.compile(r"\w([\w .-]{0,58}\w)?")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)


def course_folders(ids: Iterable[str]) -> dict[str, str]:
    """The name of each course's folder, given the ids of ALL of a dataset's courses.

    It is the id, if that is a plain name on every system and no other id differs from it only in letter
    case. Any other gets a digest after a ~, which no plain name has.

    Examples
    --------
    >>> list(course_folders(["STAT101", "../up", "bio", "BIO"]).values())
    ['STAT101', 'up~', 'bio~', 'bio~']
    """
    folded = {id_: unicodedata.normalize("NFKC", id_.upper()).casefold() for id_ in ids}
    uses = Counter(folded.values())
    return {
        id_: id_
        if _PLAIN.fullmatch(id_) and not _DEVICE.fullmatch(id_) and uses[key] == 1
        else f"{slug(id_)}~{hashlib.sha256(id_.encode()).hexdigest()[:12]}"
        for id_, key in folded.items()
    }
