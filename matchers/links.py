"""Where a post's links lead."""

import re

from indexer.addresses import normalised
from matchers.cleaning import LINK
from matchers.post import Post

_MOBILE_EDITION = re.compile(r"^(?:m|amp)\.|/amp$")
_PAGE_NUMBER = re.compile(r"p|id|\w+_id")

LINKED = 10.0
"""The retrieval log-odds of a fact-check that the post links to: more than the embedded judge can take away."""


def links_of(post: Post) -> tuple[str, ...]:
    return (*post.links, *LINK.findall(post.text)) if "/" in post.text else post.links


def page_of(url: str) -> str:
    """The same for every way of linking to one page. Looser than an id's address, since people mangle shared links."""
    page, query = normalised(url.lower().rstrip(".,;:!?)"))
    numbers = [f"{name}={value}" for name, value in query if _PAGE_NUMBER.fullmatch(name)]
    return "/?".join([_MOBILE_EDITION.sub("", page.lower()), *numbers])
