"""HTML as a tree, with the end tags that pages may leave out and html.parser does not supply."""

from itertools import islice
from typing import Any

from bs4 import BeautifulSoup, Tag

_BLOCKS = """address article aside blockquote center dd details dialog div dl dt fieldset figcaption figure footer form
    h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre search section summary table ul"""
_ROWS = "tr tbody tfoot"
_ENDED_BY = {
    name: frozenset(followers.split())
    for names, followers in {
        "p": f"{_BLOCKS} td th {_ROWS}",
        "li": "li",
        "dt dd": "dt dd",
        "td th": f"td th {_ROWS}",
        "tr": _ROWS,
    }.items()
    for name in names.split()
}
_ENDING = frozenset[str]().union(*_ENDED_BY.values())
_CONTAINERS = frozenset({"ul", "ol", "menu", "dl", "table", "button"})
_DEEPEST_LOOK = 20  # or a page of tags that are all left open would take quadratic time


class HtmlTree(BeautifulSoup):
    def handle_starttag(self, name: str, *arguments: Any, **options: Any) -> Tag | None:
        if name in _ENDING and self.currentTag:
            for tag in [self.currentTag, *islice(self.currentTag.parents, _DEEPEST_LOOK)]:
                if name in _ENDED_BY.get(tag.name, ()):
                    self.handle_endtag(tag.name)
                # Unlike in a browser, an item that an editor wrapped in a paragraph keeps its blocks.
                elif tag.name in _CONTAINERS or tag.has_attr("itemscope"):
                    break
        return super().handle_starttag(name, *arguments, **options)
