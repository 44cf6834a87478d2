"""Words as the lexical stages see them, and how common each is in English at large."""

import re
import unicodedata
from functools import cache, lru_cache

import Stemmer

STOPWORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being but by can could d did didn do
    does doesn doing don for from had has have having he her here hers him his how i if in into is isn it its just ll m
    me more most my no nor not of off on once only or other our out over own re s same she should so some such t than
    that the their them then there these they this those through to too u under until up ve very was wasn we were what
    when where which while who whom why will with would you your""".split()  # noqa: SIM905
)
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_DIGIT_GROUP = re.compile(r",(?<=\d,)(?=\d{3})")  # the comma first, which is quick to find
_ACCENTS = re.compile("[\u0300-\u036f]")


def words(text: str) -> list[str]:
    """Lower-case words and numbers without accents or stopwords."""
    text = _DIGIT_GROUP.sub("", text.lower())
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return [word for word in _WORD.findall(text) if word not in STOPWORDS]


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # a stemmer cannot be shared between threads


def stems(text: str) -> list[str]:
    return list(map(stem, words(text)))


@cache
def english_frequencies() -> dict[str, float]:
    """Each word's share of running English text, down to one in a million."""
    import wordfreq

    return wordfreq.get_frequency_dict("en", "small")
