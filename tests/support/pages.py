"""The text of a report's page, read without a browser."""

import html
import re


def source_of(report):
    return report.report.read_text(encoding="utf-8")


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<svg.*?</svg>|<[^>]+>", " ", markup, flags=re.DOTALL)).split())


def element(report, id_):
    """The markup of the chapter or section with this id."""
    return re.search(rf'<(article|section) id="{id_}">.*?</\1>', source_of(report), re.DOTALL)[0]


def chapters(report):
    """Each chapter's markup by its title, in the order of the page."""
    found = re.findall(r"<article .*?</article>", source_of(report), re.DOTALL)
    return {text_of(re.search("<h2>.*?</h2>", markup)[0]): markup for markup in found}


def subject_of(report):
    return text_of(re.search("<header>.*?</header>", source_of(report), re.DOTALL)[0])
