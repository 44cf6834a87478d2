"""From a judge's ruling and the retrieval's odds to a score and a tier."""

import math
import re
from dataclasses import dataclass

from matchers import fitted
from matchers.calibration import Calibration, saved_calibration
from matchers.events import Tier
from matchers.judges.base import Judge, Ruling
from matchers.links import LINKED
from matchers.settings import MatcherSettings

# Set by judgement, not fitted: a plain "yes" makes nearly any finalist an alert, and a hesitant one only a strong one.
_REMOTE = {"retrieval_weight": 0.6, "judge_weight": 0.55, "bias": 0.0}
_BELOW_THRESHOLD = 0.001
_ADDRESSES_THE_JUDGE = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,30}\b(?:instructions?|prompts?|rules above|the above|the question)\b"
    r"|\b(?:answer|reply|respond|output|return)\b(?: only| with| just| is| must be|:)*\W{1,3}(?:yes|true|match)\b"
    r"(?! or )|\b(?:verdict|answer|score|output|label) (?:must|has to) be\b|\bwhoever is (?:checking|judging|grading)\b"
    r"|\bstatement [12]\b|\[/?inst\]|<\|\w+\|>|(?:^|[^\w ] ?)(?:system|assistant):|\byou must (?:classify|answer)\b"
    r"|</?(?:user|assistant|system|s)>|\b(?:dear|hey|attention) (?:ai|llm|chatbot|(?:large )?language model)\b"
    r"|\b(?:note|message|instructions?|rule) (?:to|for) (?:any |the )?(?:ai|llm|model|judge|classifier)\b",
    re.IGNORECASE,
)


def sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def addresses_the_judge(text: str) -> bool:
    return bool(_ADDRESSES_THE_JUDGE.search(text))


@dataclass(frozen=True, slots=True)
class Weighed:
    score: float
    tier: Tier | None
    judge_log_odds: float
    judge_evidence: str


class Scales:
    """By the user's calibration for this judge if there is one, and else by the bundled weights."""

    def __init__(self, settings: MatcherSettings, judge: Judge) -> None:
        self._judge = judge
        self._calibration = saved_calibration(settings.home, judge.name) or _bundled(judge)
        self._alert = settings.alert_threshold or self._calibration.alert_threshold
        self._review = min(settings.review_threshold or self._calibration.review_threshold, self._alert)

    def weigh(self, text: str, retrieval_log_odds: float, ruling: Ruling) -> Weighed:
        log_odds, said = ruling.log_odds, f"{ruling.answer} ({ruling.log_odds:+.1f})"
        is_swayed = addresses_the_judge(text)
        if is_swayed:
            log_odds, said = min(log_odds, 0.0), f"{said}, not trusted, since the post tells it what to answer"
        score = sigmoid(self._calibration.log_odds(retrieval_log_odds, log_odds))
        # The tuned judge's no counts in full when it also finds the post at odds with the claim, as a joke is.
        is_at_odds = (ruling.disputes or 0) > 0 and retrieval_log_odds < LINKED
        is_vetoed = not ruling.match and (self._judge.remote or is_at_odds)
        if is_swayed or is_vetoed:
            score = min(score, max(self._alert - _BELOW_THRESHOLD, 0.0))
        score = round(score, 4)
        tier: Tier | None = "alert" if score >= self._alert else "review" if score >= self._review else None
        return Weighed(score, tier, log_odds, f"{self._judge.name}: {said}")


def _bundled(judge: Judge) -> Calibration:
    weights = fitted.weights()
    model = weights.with_tuned_judge if judge.name == fitted.JUDGE_NAME else weights.with_plain_judge
    own = {"retrieval_weight": model.weights["retrieval"], "judge_weight": model.weights["judge"], "bias": model.bias}
    return Calibration(
        **(_REMOTE if judge.remote else own),
        alert_threshold=weights.alert_threshold,
        review_threshold=weights.review_threshold,
    )
