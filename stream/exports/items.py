"""What the formats give, and the one place where their loose values become a `Post`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from indexer.files.dates import parse_time
from indexer.files.records import Json, Problem
from matchers.post import Deletion, Post

_GROUPED = re.compile(r"(\d{1,3}(?:[,.'’\s]\d{3})+)(?:[.,]0{1,2})?")
_ABBREVIATED = re.compile(r"([\d.,]+)\s?([KMBkmb])")
_THOUSANDS_COMMA = re.compile(r",(?=\d{3})")
_EXPONENTS = {"K": 3, "M": 6, "B": 9}


@dataclass(frozen=True, slots=True)
class Notice:
    """A record that is neither a post nor a fault: a rate limit, a like, an empty page."""

    kind: str


Item = Post | Deletion | Notice
Parts = Sequence[Item | Problem | Json] | None


class Content(NamedTuple):
    """What a post says. A repost has the content of its original."""

    text: str
    links: Iterable[str | None] = ()
    quoted_text: str | None = None


def make_post(
    id: Any,
    content: Content,
    *,
    author: Any = None,
    url: Any = None,
    time: Any = None,
    reach: Any = None,
    language: Any = None,
) -> Post:
    return Post(
        id=exact_id(id),
        text=content.text,
        author=author or None,
        url=url or None,
        created_at=parse_time(time),
        reach=_count(reach),
        language=language or None,
        links=tuple(dict.fromkeys(filter(None, content.links))),
        quoted_text=content.quoted_text or None,
    )


def exact_id(value: Any) -> str:
    """A float has lost an id's last digits, and would merge posts."""
    if value is None:
        raise KeyError("id")
    if type(value) not in (str, int):
        raise TypeError(value)
    return str(value)


def _count(value: Any) -> int | None:
    """Also as tables spell it: 5,120 or 5.120 or 5120.0 or 5.12E+03 or 5.12K."""
    if isinstance(value, str):
        if short := _ABBREVIATED.fullmatch(value.strip()):  # as an exponent, since 4.1 * 10**6 falls short of 4,100,000
            value = f"{_THOUSANDS_COMMA.sub('', short[1])}E{_EXPONENTS[short[2].upper()]}"
        value = re.sub(r"\D", "", grouped[1]) if (grouped := _GROUPED.fullmatch(value)) else value.replace(",", ".")
    try:
        return int(number) if value is not None and 0 <= (number := float(value)) < 2**53 else None
    except (TypeError, ValueError, OverflowError):
        return None
