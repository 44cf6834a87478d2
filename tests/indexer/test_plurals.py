from collections import Counter

import pytest

from claimstream.evaluation.text import comparison
from indexer.plurals import counted
from matchers.outcome import Tally


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (0, "0 hours"),
        (1, "1 hour"),
        (1.0, "1 hour"),
        (0.07, "0.07 hours"),
        (48.0, "48 hours"),
        (10**7, "10,000,000 hours"),
    ],
)
def test_only_one_is_singular(number, text):
    assert counted(number, "hour") == text


def test_summaries_of_one_are_singular():
    tally = Tally(outcomes=Counter(matched=1), entered=Counter(judge=1))
    assert str(tally).startswith("1 post read, 0 skipped, 1 pair judged, 1 post matched.")
    assert next(comparison(1, [], None, 0)) == "The runs agree on 1 event and disagree on 0."
