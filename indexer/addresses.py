"""A web address without what its writers vary freely."""

from urllib.parse import parse_qsl, unquote, urlsplit

_TRACKING = ("utm_", "fbclid", "gclid")


def normalised(url: str) -> tuple[str, list[tuple[str, str]]]:
    """The host with the path, and the sorted query. Stored fact-check ids derive from these: they must not change."""
    try:
        parts = urlsplit(url if "//" in url else f"//{url}")
    except ValueError:
        return url, []
    query = sorted(pair for pair in parse_qsl(parts.query) if not pair[0].startswith(_TRACKING))
    # Some publishers encode their paths twice.
    return parts.netloc.lower().removeprefix("www.") + unquote(unquote(parts.path)).rstrip("/"), query
