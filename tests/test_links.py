# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Every relative link in the Markdown files leads to a file, and to a heading that it has."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt  # comes with rich

CHECKOUT = Path(__file__).parents[1]
PATTERNS = ("*.md", "bags/*.md", ".github/**/*.md", "docker/**/*.md", "docs/**/*.md")
PATTERNS += ("config/**/*.md", "scripts/**/*.md", "src/**/*.md", "tests/**/*.md")
PAGES = sorted(page.relative_to(CHECKOUT) for each in PATTERNS for page in CHECKOUT.glob(each))


def html_of(page):
    return MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from the headings. A repeated one gets a number."""
    headings = re.findall(r"<h\d>(.*)</h\d>", html_of(page))
    names = [
        re.sub(r"<.*?>|&\w+;|[^\w -]", "", each).lower().replace(" ", "-") for each in headings
    ]
    return {
        f"{name}-{repeats}" if (repeats := names[:index].count(name)) else name
        for index, name in enumerate(names)
    }


def broken_links(page):
    for link in re.findall(r'<\w+ [^>]*?\b(?:href|src)="([^"]*)"', html_of(page)):
        parts = urlsplit(link)
        target = page.parent / unquote(parts.path) if parts.path else page
        has_anchor = parts.fragment and target.suffix == ".md"
        if not parts.scheme and (
            not target.exists() or (has_anchor and parts.fragment not in anchors_of(target))
        ):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_every_link_resolves(page):
    assert list(broken_links(CHECKOUT / page)) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    (page := tmp_path / "a.md").write_text(
        "# The `a` page\n[1](#the-a-page) [2](a.md#other) [3](b.md) [4](https://example.org)\n"
        '<img src="c.png"> `[5](d.md)`\n'
    )
    assert list(broken_links(page)) == ["a.md#other", "b.md", "c.png"]
