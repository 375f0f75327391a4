"""Run the code of paper.md, and keep small copies of its figures in images/. Run it when a plot changes."""

import re
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent
SHRINK = 2
"""Figures are saved at 300 dots an inch, and the manual shows half as many."""


def main():
    page = (DOCS / "paper.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)), {})
        for file in Path().glob("figure-*.png"):
            with Image.open(file) as figure:
                small = figure.convert("RGB").reduce(SHRINK).quantize(96, Image.Quantize.FASTOCTREE)
            small.save(DOCS / "images" / file.name.replace("figure", "paper"), optimize=True)


if __name__ == "__main__":
    main()
