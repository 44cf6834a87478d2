"""Settings of the Matcher."""

from pydantic import Field

from indexer.settings import IndexSettings
from matchers.judges.settings import JudgeSettings


class MatcherSettings(IndexSettings, JudgeSettings):
    top_k: int = Field(5, ge=1, le=100, description="Fact-checks retrieved for each post.")
    alert_threshold: float | None = Field(None, gt=0, le=1, description="Lowest score of an alert. Unset: calibrated.")
    review_threshold: float | None = Field(None, gt=0, le=1, description="Lowest score of an event. Unset: calibrated.")
    screen: bool = Field(True, description="Drop hopeless posts before they are embedded.")
    rerank: bool = Field(True, description="Let `search` reorder close candidates with three more models.")
    cache_size: int = Field(100_000, ge=0, description="Distinct texts whose results are remembered for their copies.")
