"""Every relative link in the manual leads to a file that exists, and to a heading that it has."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^ *(`{3,}).*?^ *\1$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"""(?:\]\(|^\[[^]]+\]: +|\b(?:src|href)=")([^\s)"]+)""", re.MULTILINE)


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them. It numbers a heading that comes again."""
    headings = re.findall(r"^#+ +(.+?) *$", prose(page), re.MULTILINE)
    names = Counter(re.sub(r"\]\(.*?\)|[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def broken_links(page):
    for link in LINK.findall(re.sub(r"`[^`]*`", "", prose(page))):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists() or (parts.fragment and parts.fragment not in anchors(target)):
            yield link


def test_every_link_in_the_manual_resolves():
    broken = [f"{page.relative_to(ROOT)}: {link}" for page in PAGES for link in broken_links(page)]
    assert not broken, "\n".join(broken)


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `guard.toml`\n```sh\n# comment\n[a](in-code.md)\n```\n"
        "[a](#the-guardtoml) [`b`](page.md) [c](https://example.org/#x) `[d](in-code.md)`\n"
        '[e](gone.md) [f](page.md#comment) <img src="gone.svg">\n'
    )
    assert list(broken_links(page)) == ["gone.md", "page.md#comment", "gone.svg"]
