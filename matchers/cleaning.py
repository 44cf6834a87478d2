"""A post's text as the matcher reads it: the paper's preprocessing, with entities decoded and hashtags split."""

import html
import re
import unicodedata
from functools import lru_cache

import regex

from matchers.words import english_frequencies

LINK = re.compile(r"(?:https?://|\bwww\.|pic\.twitter\.com/|pic\.x\.com/|\bt\.co/)[^\s<>\"“”]*", re.IGNORECASE)
_RETWEET = re.compile(r"^\W*(?:RT\b:?\s*)+|\bRT\b:?\s*(?=@)")
_MARKED = regex.compile(r"(?<![\p{Latin}\d])(?:[@#]\w+)+|@(?=\s)")
_EMOJI = regex.compile(
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]"
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\u200d\ufe0f]*"
)
# Joiners (U+200C, U+200D) stay: Persian and Indic scripts spell with them.
_INVISIBLE = regex.compile(r"[\ufe0e\ufe0f\u20e3\u200b\u200e\u200f\u2060\ufeff\xad\p{Cs}\U000e0020-\U000e007f]")
_WORD_BOUNDARY = regex.compile(
    r"[_@#]+|(?<=\p{Ll})(?<!Mc)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\d)|(?<=\d)(?=\p{L}{3})"
)
_SHORTEST_RUN = 7
_LONGEST_RUN = 60
# Almost any two or three letters are some word, so short ones must be everyday words.
_LEAST_FREQUENCY = {1: 1e-2, 2: 3e-4, 3: 1e-5}


def clean(text: str) -> str:
    """Drops links, RT, emoji and the @ and # marks. Empty when no letter is left."""
    text = html.unescape(text)
    if "/" in text or "www." in text.lower():
        text = LINK.sub(" ", text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", _EMOJI.sub(" ", text)))
    if "RT" in text:
        text = _RETWEET.sub(" ", text)
    if "@" in text or "#" in text:
        text = _MARKED.sub(lambda marked: _split_tag(marked[0]), text)
    return " ".join(text.split()) if any(map(str.isalpha, text)) else ""


@lru_cache(maxsize=50_000)
def _split_tag(tag: str) -> str:
    parts = [part for part in _WORD_BOUNDARY.split(tag) if part]
    if tag.startswith("#") and len(parts) == 1:
        return _split_run(parts[0])
    return " ".join(parts)


def _split_run(run: str) -> str:
    """Splits "stopthesteal" into its likeliest words, but not a word of its own such as "coronavirus"."""
    if not (_SHORTEST_RUN <= len(run) <= _LONGEST_RUN and run.isascii() and run.isalpha()):
        return run
    frequencies, lower = english_frequencies(), run.lower()
    if lower in frequencies:
        return run
    likeliest: dict[int, tuple[float, str]] = {0: (1.0, "")}
    for end in range(1, len(run) + 1):
        for start, (chance, phrase) in list(likeliest.items()):
            if (
                (frequency := frequencies.get(lower[start:end]))
                and frequency > _LEAST_FREQUENCY.get(end - start, 0.0)
                and chance * frequency > likeliest.get(end, (0.0,))[0]
            ):
                likeliest[end] = chance * frequency, f"{phrase} {run[start:end]}"
    return likeliest[len(run)][1].strip() if len(run) in likeliest else run
