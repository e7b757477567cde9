"""Checks the links to the docs, in the git repository of the current folder. It uses no network.

Each relative link and image of a tracked Markdown file must lead to something that git tracks, and its #anchor to a
heading. So must each path of a page under docs/ that any tracked file names. Exits 1 if one does not.
"""

import posixpath
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Not the tail of a longer path or of a URL, which is some other project's page.
NAMED_PAGE = re.compile(r"(?<![\w./-])docs/[\w./-]+\.md\b(?:#[\w-]+)?")
# An old release's files name that release's pages.
OLD_RELEASES = "tests/upgrade/release-"


@dataclass(frozen=True)
class Link:
    line: int
    target: str
    folder: str  # what the target is relative to


@dataclass
class Page:
    links: list[Link] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)


class HtmlAttributes(HTMLParser):
    """The attributes of every tag in a piece of HTML."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.found: list[tuple[str, str | None]] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found += attrs


def attributes_of(token: Token) -> list[tuple[str, str]]:
    found = HtmlAttributes(token.content).found if token.type.startswith("html_") else token.attrs.items()
    return [(name, str(value)) for name, value in found if value]


def anchor_of(heading: Token, taken: set[str]) -> str:
    """As GitHub makes it: lower case, without punctuation, and numbered if an earlier heading has the same."""
    text = "".join(part.content for part in heading.children or [] if part.type in ("text", "code_inline"))
    anchor = plain = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
    repeats = 0
    while anchor in taken:
        repeats += 1
        anchor = f"{plain}-{repeats}"
    return anchor


def read_page(path: str, text: str) -> Page:
    page = Page()
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    line = 1
    for index, block in enumerate(blocks):
        if block.map:
            line = block.map[0] + 1
        if block.type == "heading_open":
            page.anchors.add(anchor_of(blocks[index + 1], page.anchors))
        for token in [block, *(block.children or [])]:
            if token.type in ("softbreak", "hardbreak"):
                line += 1
            for name, value in attributes_of(token):
                if name in ("href", "src"):
                    page.links.append(Link(line, value, posixpath.dirname(path)))
                elif name in ("id", "name"):
                    page.anchors.add(value)
    return page


def named_pages(text: str) -> Iterator[Link]:
    for number, line in enumerate(text.split("\n"), 1):
        for target in NAMED_PAGE.findall(line):
            yield Link(number, target, "")


def why_broken(source: str, link: Link, paths: set[str], pages: dict[str, Page]) -> str | None:
    url = urlsplit(link.target)
    if url.scheme or url.netloc:
        return None
    # GitHub reads a leading slash as the root of the repository.
    joined = posixpath.join(link.folder, unquote(url.path)).lstrip("/")
    path = posixpath.normpath(joined) if url.path else source
    if path not in paths:
        return f"git tracks no {path}"
    if url.fragment and path in pages and unquote(url.fragment) not in pages[path].anchors:
        return f"{path} has no such heading"
    return None


def main() -> int:
    listed = subprocess.run(["git", "ls-files", "-z"], check=True, stdout=subprocess.PIPE, text=True).stdout.split("\0")
    texts = {path: Path(path).read_text("utf-8", "replace") for path in listed if Path(path).is_file()}
    paths = set(texts) | {str(folder) for path in texts for folder in PurePosixPath(path).parents}
    pages = {path: read_page(path, text) for path, text in texts.items() if path.endswith(".md")}

    problems: set[tuple[str, int, str]] = set()
    for path, text in texts.items():
        if path.startswith(OLD_RELEASES):
            continue
        for link in [*pages.get(path, Page()).links, *named_pages(text)]:
            if reason := why_broken(path, link, paths, pages):
                problems.add((path, link.line, f"broken link {link.target}: {reason}"))
    for path, line, problem in sorted(problems):
        print(f"{path}:{line}: {problem}")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
