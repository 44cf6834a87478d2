"""Real phrases with other words in them, so that the screen learns words that no post or fact-check here has."""

import random
from collections.abc import Sequence
from itertools import accumulate

from matchers.words import STOPWORDS, english_frequencies

_FLATNESS = 0.3
"""Words are drawn by this power of their frequency, which gives rare ones a turn."""
_LENGTHS = (6, 20)
_SWAPPED_SHARES = (0.2, 0.9)


def scrambles(texts: Sequence[str], count: int) -> list[str]:
    chance = random.Random(0)
    frequencies = {
        word: frequency
        for word, frequency in sorted(english_frequencies().items())
        if word.isascii() and word.isalnum() and word not in STOPWORDS
    }
    vocabulary, odds = list(frequencies), list(accumulate(each**_FLATNESS for each in frequencies.values()))

    def scramble(words: list[str]) -> str:
        length, share = chance.randint(*_LENGTHS), chance.uniform(*_SWAPPED_SHARES)
        start = chance.randint(0, max(len(words) - length, 0))
        others = chance.choices(vocabulary, cum_weights=odds, k=length)
        return " ".join(
            word if word.lower() in STOPWORDS or chance.random() > share else other
            for word, other in zip(words[start : start + length], others, strict=False)
        )

    return [scramble(chance.choice(texts).split()) for _ in range(count)]
