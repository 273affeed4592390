"""Keeps the manual true: its snippets are compiled, and its links lead somewhere."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def bare(code):
    """Without comments and spacing, in which a snippet may differ from its source."""
    return re.sub(r"//.*|\s+", "", code)


def blocks(page, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page.read_text(), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


class Manual(unittest.TestCase):
    def test_every_snippet_is_part_of_a_sample_or_test(self):
        sources = [bare(path.read_text()) for folder in ("samples", "tests")
                   for kind in ("cpp", "hpp", "cl") for path in ROOT.glob(f"{folder}/**/*.{kind}")]
        for page in PAGES:
            for snippet in blocks(page, "cpp|c"):
                with self.subTest(page=page.name):
                    code = bare(snippet).removesuffix("}")  # A sample ends by checking its result.
                    self.assertTrue(any(code in each for each in sources), snippet)

    def test_the_porting_guide_is_the_difference_between_its_samples(self):
        before, after = (
            "".join(bare(path.read_text()) for path in ROOT.glob(f"samples/05_porting/*{name}.cpp"))
            for name in ("before", "after"))
        for line in "".join(blocks(ROOT / "docs/porting.md", "diff")).splitlines():
            for source in {"-": [before], "+": [after], " ": [before, after]}[line[0]]:
                self.assertTrue(bare(line[1:]) in source, line)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
