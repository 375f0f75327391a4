"""Take the pictures of faculty.md, from a report by course. Run it when the pages change.

python docs/make_faculty_pictures.py REPORT_FOLDER COURSE_ID
"""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from pathloom.service.report.files import PAGE, course_page

IMAGES = Path(__file__).resolve().parent / "images"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("course")
    given = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1000, "height": 800})
        for name, path in (("faculty", PAGE), ("faculty-course", course_page(given.course))):
            page.goto((given.folder / path).resolve().as_uri())
            with Image.open(io.BytesIO(page.screenshot(full_page=True))) as picture:
                small = picture.convert("RGB").quantize(96, Image.Quantize.FASTOCTREE)
            small.save(IMAGES / f"{name}.png", optimize=True)
        browser.close()


if __name__ == "__main__":
    main()
