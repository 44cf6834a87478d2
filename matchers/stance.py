"""What a post does with the claim that it matches."""

from indexer.factcheck import FactCheck
from indexer.headlines import checked_claim
from matchers import fitted
from matchers.cleaning import clean
from matchers.events import Stance
from matchers.links import links_of, page_of
from matchers.passages import PASSAGE_CHARACTERS, Part
from matchers.post import Post
from matchers.stance_cues import asks_whether_true, cues

UNSURE = 1.2
"""Log-odds below a dispute within which the stance is unclear."""
_COMMENT_CUES = ("verdict", "scorn", "denial", "opens_with_no")


def stance(post: Post, part: Part, factcheck: FactCheck, judged: float | None) -> Stance:
    """`part` is what matched. When that is a quoted text, the stance is what the quoter makes of it."""
    matched = text_stance(part.text, factcheck, judged)
    if factcheck.url and page_of(factcheck.url) in map(page_of, links_of(post)):
        return matched if factcheck.verdict == "true" else "disputes"
    if part.source == "text":
        return matched
    comment = clean(post.text)[:PASSAGE_CHARACTERS]
    signs = cues(comment, checked_claim(factcheck), factcheck.title or "")
    if any(signs[name] for name in _COMMENT_CUES) or text_stance(comment, factcheck, None) == "disputes":
        return "disputes" if matched == "repeats" or signs["negates_claim_word"] else "unclear"
    return "unclear" if asks_whether_true(comment) else matched


def text_stance(text: str, factcheck: FactCheck, judged: float | None) -> Stance:
    """`judged` is the tuned judge's log-odds of a dispute, where there are any."""
    if asks_whether_true(text):
        return "unclear"
    signs = cues(text, checked_claim(factcheck), factcheck.title or "")
    log_odds = fitted.weights().stance_by_words(signs)
    if judged is not None:
        log_odds = fitted.weights().stance_with_judge(signs | {"words": log_odds, "judge": judged})
    return "disputes" if log_odds > 0 else "unclear" if log_odds > -UNSURE else "repeats"
