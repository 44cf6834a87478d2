"""Whether a post gives another number than the claim that it repeats."""

import math
import re
from dataclasses import dataclass

from matchers.words import stems

_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate([*_SMALL.split(), "eighteen", "nineteen"], 2)}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {
    "dozen": 12,
    "decades": 10,
    "hundred": 100,
    "thousand": 1e3,
    "lakh": 1e5,
    "million": 1e6,
    "crore": 1e7,
    "billion": 1e9,
}
_SCALES |= {"trillion": 1e12, "k": 1e3, "m": 1e6, "mil": 1e6, "b": 1e9, "bn": 1e9}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_NO_QUANTITY = re.compile(
    rf"\b{_MONTH} \d\d?\b|\b\d\d? {_MONTH}|\b\d+[/:]\d[\d/:]*|(?<![$€£])\b(?:19|20)\d\d\b(?=\W*$|[,.;)]| [a-z]*[^s ]\b)"
    r"|\b(?:in|since|of|by|from|until) (?:19|20)\d\d\b|\b(?:covid|sars cov)\W?\d+"
)
_QUANTITY = re.compile(
    rf"(?P<sign>[$€£₹])?(?<![\w.,])(?P<count>\d{{1,15}}(?:,\d{{2,3}}){{0,5}}(?:\.\d+)?"
    rf"|{'|'.join(_WORDS)}|(?:one|a)(?= [dhtmb]))"
    rf"(?:[- ](?P<units>one|{'|'.join(_SMALL.split()[:8])})\b)?"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)}))?s?\b(?P<share> ?%| per ?cent)?"
)
_ROUNDING = 0.05
_SMALLEST_ROUNDED = 1000


@dataclass(frozen=True, slots=True)
class _Quantity:
    value: float
    unit: str
    context: frozenset[str]
    start: int
    end: int


def numbers_differ(post: str, claim: str) -> bool:
    """The claim has a quantity that the post lacks, and the post has another in its place. Dates do not count."""
    return bool(_clashes(post, claim))


def with_numbers_of(post: str, claim: str) -> str:
    """The claim, with each quantity that differs put as the post has it."""
    for theirs, own in reversed(_clashes(post, claim).items()):
        claim = claim[: theirs.start] + post[own.start : own.end] + claim[theirs.end :]
    return claim


def _clashes(post: str, claim: str) -> dict[_Quantity, _Quantity]:
    """From the claim's quantities, in order, to the post's."""
    in_post, in_claim = _quantities(post), _quantities(claim)
    stray, is_only_one = _unmatched(in_post, in_claim), len(in_post) == len(in_claim) == 1
    return {
        theirs: own
        for theirs in _unmatched(in_claim, in_post)
        for own in reversed(stray)
        if own.unit == theirs.unit and (own.unit or own.context & theirs.context or is_only_one)
    }


def _unmatched(these: list[_Quantity], those: list[_Quantity]) -> list[_Quantity]:
    return [one for one in these if not any(_agree(one.value, two.value) for two in those)]


def _agree(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=_ROUNDING if one >= _SMALLEST_ROUNDED else 0.01)


def _quantities(text: str) -> list[_Quantity]:
    # Every character keeps its place; "İ" is the one that grows in lower case.
    text = _NO_QUANTITY.sub(lambda found: " " * len(found[0]), text.replace("İ", "I").lower())
    quantities = []
    for found in _QUANTITY.finditer(text):
        if found["count"] in ("a", "one") and not found["scale"]:
            continue
        count = float(found["count"].replace(",", "")) if found["count"][0].isdigit() else _WORDS.get(found["count"], 1)
        count += _WORDS.get(found["units"], 1) if found["units"] else 0
        before, after = stems(text[max(found.start() - 40, 0) : found.start()]), stems(text[found.end() :][:60])
        unit = "%" if found["share"] else "money" if found["sign"] or after[:1] in (["dollar"], ["euro"]) else ""
        value = count * _SCALES.get(found["scale"], 1)
        quantities.append(_Quantity(value, unit, frozenset(before[-1:] + after[:2]), *found.span()))
    return quantities
