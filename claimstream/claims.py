"""Which fact-checks are about one claim, and how far a claim has spread.

No model is loaded, so the rules lean towards keeping claims apart: a wrong merge would hide one claim behind another.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Self

import Stemmer

from indexer.factcheck import FactCheck, Verdict
from matchers.events import MatchEvent, Stance
from matchers.post import Post

_SHARE_WHEN_CONTAINED = 0.8  # of the longer wording, when it only adds words to the other
_SHARE_WHEN_MATCHED_TOGETHER = 0.5  # of the shorter wording, when one post matched both
_FEWEST_SHARED_WORDS = 3
_FEWEST_SHARED_BESIDES_NAMES = 2
_LONGEST_REORDERED = 40  # words; longer claims must keep their order

_LABEL = re.compile(r"^\W*(?:(?:fact[ -]?check|claim|false|misleading)\s*:\s*)?(?:says\s+)?", re.IGNORECASE)
_SITE_NAME = re.compile(r"^\w+ [-|] | \| [^|]{1,30}$")
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\s\d!-/:-@\[-`{-~\u2010-\u2027]+|%")
_NEGATION = re.compile(r"\b(?:not|no|nope|never|cannot|can't|won't|\w+n't)\b", re.IGNORECASE)
_SYNONYMS = {
    "covid": re.compile(r"\b(?:covid(?:[ -]?19)?|(?:new |novel )?coronavirus)\b", re.IGNORECASE),
    "photo": re.compile(r"\b(?:photograph|picture|image)s?\b", re.IGNORECASE),
    "video": re.compile(r"\b(?:video clip|clip|footage)\b", re.IGNORECASE),
    "%": re.compile(r"\bper ?cent\b", re.IGNORECASE),
    "USA": re.compile(r"\b(?:U\.S\.(?:A\.)?|US\b|United States\b)"),
    "say": re.compile(r"\b(?:said|stated)\b", re.IGNORECASE),
}
_FILLER = re.compile(
    r"an?|the|this|that|these|is|are|was|were|be|been|being|has|have|had|do|does|did|can|could|will|would|to|of|in|on"
    r"|at|by|and|s|its?|his|her|their|really|actually|viral|recently|now",
    re.IGNORECASE,
)
# Stems that say little about which claim a headline is on.
_HEADLINE_TALK = frozenset(
    """fact check factcheck fals fake hoax mislead claim share show post photo video old unrel news social media say
    yes true truth as for with from dure about there it what who whi here""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class _Wording:
    """A claim's text without what publishers vary freely: case, punctuation, word endings and filler."""

    order: tuple[str, ...]
    words: frozenset[str]
    names: frozenset[str]
    title_case: bool
    numbers: frozenset[str]
    negated: bool
    passive: bool

    @classmethod
    def of(cls, text: str) -> Self:
        text = _LABEL.sub("", unicodedata.normalize("NFKC", text).replace("’", "'"))
        text, negations = _NEGATION.subn(" ", text)
        for word, spellings in _SYNONYMS.items():
            text = spellings.sub(f" {word} ", text)
        written = [word.replace(",", "") for word in _WORD.findall(text) if not _FILLER.fullmatch(word)]
        stems = Stemmer.Stemmer("english", 0).stemWords([word.casefold() for word in written])
        capitalised = [stem for stem, word in zip(stems, written, strict=True) if word[0].isupper()]
        return cls(
            order=tuple(dict.fromkeys(stems)),
            words=frozenset(stems),
            names=frozenset(capitalised),
            title_case=len(capitalised) > 0.8 * len(stems),
            numbers=frozenset(stem for stem in stems if stem[0].isdigit()),
            negated=negations % 2 == 1,  # two cancel out, as in "No, the tower did not burn"
            passive=" by " in text.casefold(),
        )

    def overlap(self, other: Self) -> float:
        """The share of words in common; 0 if a name, a number, a negation or who does what to whom differs."""
        shared = self.words & other.words
        if not shared or (self.numbers, self.negated) != (other.numbers, other.negated):
            return 0
        if not (self.names | other.names) <= shared or self.swaps_roles(other):
            return 0
        return len(shared) / len(self.words | other.words)

    def has_particulars(self, words: frozenset[str]) -> bool:
        """Whether a person, place or number is among them. A first word's capital counts only if it stands alone."""
        names = set() if self.title_case else set(self.names)
        if len(words) > 1:
            names.discard(self.order[0])
        return bool(words & (self.numbers | names))

    def swaps_roles(self, other: Self) -> bool:
        places = [other.order.index(word) for word in self.order if word in other.words]
        if places == sorted(places):
            return False
        if len(places) > _LONGEST_REORDERED:
            return True
        return self.passive == other.passive and any(a > b > c for a, b, c in combinations(places, 3))


@dataclass(frozen=True, slots=True)
class _Claim:
    key: str
    publisher: str | None
    verdict: Verdict
    wording: _Wording
    is_headline: bool

    def is_same_in(self, post: _Wording, other: Self, surely_matched: bool) -> bool:
        """Given that the post matched both. Headlines deny and reorder freely, so for them neither counts."""
        ours, theirs = self.wording.words - _HEADLINE_TALK, other.wording.words - _HEADLINE_TALK
        only_ours, only_theirs = ours - theirs, theirs - ours
        needed = max(_FEWEST_SHARED_WORDS, _SHARE_WHEN_MATCHED_TOGETHER * min(len(ours), len(theirs)))
        if len(ours & theirs) < needed or (self.publisher and self.publisher == other.publisher):
            return False
        names = (self.wording.names & other.wording.names) - (post.words - post.names)
        if len((ours & theirs) - names) < _FEWEST_SHARED_BESIDES_NAMES:
            return False
        if only_ours and only_theirs and not surely_matched:  # a near miss is often a neighbouring claim
            return False
        if only_ours & post.words and only_theirs & post.words:  # the post makes two claims
            return False
        if self.wording.has_particulars(only_ours) and other.wording.has_particulars(only_theirs):
            return False
        if "true" in (verdicts := {self.verdict, other.verdict}) and "false" in verdicts:
            return False
        if self.is_headline or other.is_headline:
            return True
        return self.wording.negated == other.wording.negated and not self.wording.swaps_roles(other.wording)


class Claims:
    """Sorts fact-checks into claims as their events arrive. A fact-check stays with the claim that it was first given.

    A claim's key is the id of its first fact-check. To carry on after a restart, `restore` the earlier answers.
    """

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}
        self._by_word: defaultdict[tuple[frozenset[str], str], list[_Claim]] = defaultdict(list)
        self._by_key: dict[str, _Claim] = {}

    def key(self, event: MatchEvent, claims_of_post: Iterable[str]) -> str:
        """The key of the claim that the event's fact-check is about, given those that its post has matched so far."""
        if event.factcheck.id not in self._keys:
            new = _claim_of(event.factcheck)
            known = self._worded_alike(new) or self._matched_together(new, event, claims_of_post)
            self.restore(event.factcheck, (known or new).key)
        return self._keys[event.factcheck.id]

    def restore(self, factcheck: FactCheck, key: str) -> None:
        self._keys[factcheck.id] = key
        if key not in self._by_key:
            claim = self._by_key[key] = _claim_of(factcheck, key)
            for word in claim.wording.words:
                self._by_word[claim.wording.numbers, word].append(claim)

    def _worded_alike(self, new: _Claim) -> _Claim | None:
        wording = new.wording
        # A claim that lacks at most n of these words has one of any n + 1 of them: look under the rarest.
        may_lack = round(len(wording.words) * (1 - _SHARE_WHEN_CONTAINED))
        holders = sorted((self._by_word.get((wording.numbers, word), []) for word in wording.order), key=len)
        for claims in holders[: may_lack + 1]:
            for known in claims:
                if known.wording.words <= wording.words or wording.words <= known.wording.words:
                    needed = 1 if known.publisher == new.publisher else _SHARE_WHEN_CONTAINED
                    if wording.overlap(known.wording) >= needed:
                        return known
        return None

    def _matched_together(self, new: _Claim, event: MatchEvent, keys: Iterable[str]) -> _Claim | None:
        if not (known := [self._by_key[key] for key in keys if key in self._by_key]):
            return None
        said = _Wording.of(f"{event.post.text} {event.post.quoted_text or ''}")
        return next((claim for claim in known if new.is_same_in(said, claim, event.tier == "alert")), None)


def _claim_of(factcheck: FactCheck, key: str | None = None) -> _Claim:
    text, is_headline = claim_text(factcheck), not states_claim(factcheck)
    wording = _Wording.of(_SITE_NAME.sub("", text) if is_headline else text)
    return _Claim(key or factcheck.id, factcheck.publisher, factcheck.verdict, wording, is_headline)


def states_claim(factcheck: FactCheck) -> bool:
    """Without a claim there is only the headline, which often says the opposite."""
    return bool((factcheck.claim or "").strip())


def agreeing_stance(factcheck: FactCheck) -> Stance:
    """That of a post in line with the fact-check. An unrated one counts as a debunk: nearly all are."""
    return "repeats" if factcheck.verdict == "true" else "disputes"


def claim_text(factcheck: FactCheck) -> str:
    """The claim that was checked or, where the publisher gives none, the headline."""
    return (factcheck.claim or "").strip() or (factcheck.title or "").strip()


def author_key(post: Post) -> str:
    """The same for all posts of one author. A post without an author stands for itself."""
    return "@" + post.author.removeprefix("@").casefold() if post.author else "#" + post.id


@dataclass
class Reach:
    """A claim's reach: the followers of its distinct authors, an author with an unknown number counting 1."""

    followers: dict[str, int | None] = field(default_factory=dict)

    def add(self, author: str, followers: int | None) -> None:
        """`author` is an `author_key`. Of several counts for one author, the highest stands."""
        known = [count for count in (self.followers.get(author), followers) if count is not None]
        self.followers[author] = max(known, default=None)

    def share(self, author: str) -> int:
        followers = self.followers[author]
        return 1 if followers is None else followers

    @property
    def total(self) -> int:
        return sum(map(self.share, self.followers))
