"""An id for a review that has none, the same in every feed that carries it."""

import re
import unicodedata
from hashlib import blake2b

from indexer.addresses import normalised
from indexer.factcheck import FactCheck
from indexer.files.entities import unescape

_DERIVED_ID = re.compile("fc-[0-9a-f]{20}")


def review_id(url: str | None, publisher: str | None, claim: str) -> str:
    """From the page and the claim: one page may check several claims, and a rating or date may be corrected."""
    page, query = normalised(url) if url else (_words(publisher or ""), [])
    key = f"{page}{query or ''}\n{_words(claim)}"
    return "fc-" + blake2b(key.encode(), digest_size=10).hexdigest()


def completed(newer: FactCheck, older: FactCheck | None) -> FactCheck:
    """One review from two feeds: what the newer copy leaves out, such as the date, stays as the older gave it."""
    if older is None or not _DERIVED_ID.fullmatch(newer.id):
        return newer
    lacking = [name for name, value in newer if value is None]
    kept = [*lacking, "verdict"] if newer.rating is None and newer.verdict == "unrated" else lacking
    return newer.model_copy(update={name: getattr(older, name) for name in kept})


def _words(text: str) -> str:
    """Feeds differ in case, spacing and quotation marks. Other signs stay: "1.5%" is not "15"."""
    text = unicodedata.normalize("NFKC", unescape(text)).casefold()
    return "".join(text.translate(dict.fromkeys(map(ord, "\"'‘’“”„«»"))).split()).rstrip(".")
