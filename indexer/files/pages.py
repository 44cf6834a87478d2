"""The structured data in saved web pages: JSON-LD scripts and microdata."""

import re
from collections.abc import Iterator
from typing import Any

from indexer.errors import InputError
from indexer.files.json_text import KEEP_ALIVE, json_records
from indexer.files.records import Json, Numbered

MAX_PAGE_CHARS = 10_000_000
MAX_PAGE_TAGS = 200_000

# html.parser takes quadratic time over markup that is left open at the end.
_CLOSERS = "\"'>]]>-->"
_SCRIPT_LINE = re.compile(r"\s*+<script([^>]*+)>(\{(?:[^<]++|<(?!/script))*+)</script>\s*+")
_WRAPPING = re.compile(r"^\s*+(//|/\*)?\s*+(<!\[CDATA\[|<!--)( ?\*/)?|(//|/\*)? ?(\]\]>|-->)( ?\*/)?\s*+$")
_VALUE_ATTRIBUTES = ("content", "href", "src", "datetime", "value")


def page_records(lines: Iterator[str]) -> Iterator[Numbered]:
    """Lines that are one whole script, as in a dump of any size, are read at once; the rest is one page."""
    from indexer.files.html_tree import HtmlTree

    page: list[str] = []
    size = tags = 0
    for number, line in enumerate(lines, 1):
        if (script := _SCRIPT_LINE.fullmatch(line)) and "ld+json" in script[1]:
            yield from _script_records(script[2], number)
            line = "\n"
        size, tags = size + len(line), tags + line.count("<")
        if size > MAX_PAGE_CHARS or tags > MAX_PAGE_TAGS:
            raise InputError(f"a page may have up to {MAX_PAGE_CHARS:,} characters and {MAX_PAGE_TAGS:,} tags")
        page.append(line)
    soup = HtmlTree("<html>" + "".join(page) + _CLOSERS, "html.parser")
    for tag in soup.select('script[type*="ld+json" i]'):
        yield from _script_records(_WRAPPING.sub("", tag.get_text()), tag.sourceline or 1)
    for tag in soup.select('[itemscope][itemtype*="ClaimReview"]'):
        yield tag.sourceline or 1, _microdata(tag)


def _script_records(script: str, first_line: int) -> Iterator[Numbered]:
    for line, value in json_records(iter([script]), strict=False):
        if value is not KEEP_ALIVE:
            yield first_line + line - 1, value


def _microdata(scope: Any) -> Json:
    """An item in the shape that JSON-LD would give it."""
    item: Json = {"@type": scope.get("itemtype", "")}
    tags = scope.find_all(recursive=False)[::-1]
    while tags:
        tag = tags.pop()
        nested = tag.has_attr("itemscope")
        for name in tag.get("itemprop", "").split():
            given = next((tag[attribute] for attribute in _VALUE_ATTRIBUTES if tag.has_attr(attribute)), None)
            item.setdefault(name, []).append(_microdata(tag) if nested else given or " ".join(tag.get_text().split()))
        if not nested:
            tags += tag.find_all(recursive=False)[::-1]
    return item
