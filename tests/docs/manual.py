"""The README, the manual and the other Markdown pages, parsed."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/*.md", "[!.]*/README.md")
    for path in sorted(ROOT.glob(pattern))
]


@dataclass(frozen=True)
class Block:
    language: str
    text: str

    @property
    def file_name(self):
        """A block that opens with a name in a comment is that file's content."""
        named = re.match(r"# (\w+\.\w+)\n", self.text)
        return named and named[1]

    @property
    def lines(self):
        return re.sub(r" *\\\n *", " ", self.text).splitlines()


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text("utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    found = (token for token in _tokens(page) if token.type in ("fence", "code_block"))
    return [Block(token.info, token.content) for token in found]


def code(page):
    """Each piece of code in the text, and each line of a shell block."""
    spans = [each.content for each in _inline(page) if each.type == "code_inline"]
    shell = [line for block in blocks(page) if block.language == "sh" for line in block.lines]
    return spans + shell


def links(page):
    found = [each.attrs.get("href") or each.attrs.get("src") for each in _inline(page)]
    pictures = re.findall(r'<img src="([^"]+)', (ROOT / page).read_text("utf-8"))
    return [link for link in found + pictures if link and "://" not in link]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = _tokens(page)
    titles = (tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
