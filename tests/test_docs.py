"""The manual's links, and the files that it tells a newcomer to open, exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading_that_exist(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_each_file_in_the_table_of_changes_exists():
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8").partition("| To change |")[2]
    paths = re.findall(r"`(\w+)/([\w./]*)`", table)
    assert len(paths) > 40
    for folder, path in paths:
        (package,) = (ROOT / folder).glob("hazecast*")
        assert (package / path).exists(), f"{folder}/{path}"
