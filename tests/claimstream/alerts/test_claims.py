import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimstream.claims import Claims
from indexer.factcheck import FactCheck
from indexer.headlines import checked_claim
from tests.fixtures.newsroom import match


def are_one(first, second, post=None, tier="alert"):
    """Whether two publishers' checks become one claim. With `post`, that post matched both."""
    claims, keys = Claims(), []
    for name, check in (("A", first), ("B", second)):
        check = {"publisher": name} | ({"claim": check} if isinstance(check, str) else check)
        keys.append(claims.key(match("1", name, check=check, text=post or "", tier=tier), keys if post else []))
    return keys[0] == keys[1]


def headline(title):
    return {"claim": None, "title": title}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The harbour bridge collapsed.", "Fact check: THE HARBOUR BRIDGE HAS COLLAPSED"),
        ("A picture shows 5,000 ballots in a canal", "Photo shows 5000 ballots in the canal"),
        ("The lighthouse collapsed in the storm", headline("No, the lighthouse did not collapse in the storm")),
        ("Garlic cures COVID-19", headline("Clearsight - Garlic cures the new coronavirus | Health desk")),
    ],
)
def test_wordings_that_differ_only_in_form_are_one_claim(first, second):
    assert are_one(first, second) and are_one(second, first)


@pytest.mark.parametrize(
    ("first", "second", "post"),
    [
        (
            "Hot lemon water cures malaria",
            "Drinking warm lemon water is a cure for malaria",
            "Hot lemon water cures malaria, pass it on",
        ),
        (
            headline("Old video of a burning ferry shared as Port Halden harbour fire"),
            headline("Does This Video Show A Ferry Burning In Port Halden? | Rumour Watch"),
            "A ferry is burning in Port Halden right now",
        ),
    ],
)
def test_other_wordings_are_one_claim_once_a_post_raises_an_alert_for_both(first, second, post):
    assert are_one(first, second, post) and are_one(second, first, post)
    assert not are_one(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The council bought 40 electric buses", "The council bought 400 electric buses"),
        ("A ferry sank near the harbour of Alderby", "A ferry sank near the harbour of Eastwick"),
        ("Brannock took bribes from road builders", "Wrenfield took bribes from road builders"),
        ("The mayor paid her income tax", "The mayor never paid her income tax"),
        ("Police officers attacked striking nurses", "Striking nurses attacked police officers"),
        ("Governor Tobias Wrenfield resigned", "Governor Tobias Wrenfield died"),
        ("The flood closed the ring road", {"claim": "The flood closed the ring road briefly today", "rating": "True"}),
    ],
)
def test_another_number_place_sense_or_deed_is_another_claim_whatever_matched(first, second):
    assert not are_one(first, second) and not are_one(first, second, post=first)


@pytest.mark.parametrize("no", ["No,", "NO!", "No —", "Nope,", "Fact check: No,"])
@pytest.mark.parametrize("finding", ["the ferry did not sink", "the ferry can’t sink", "the tap water is safe"])
def test_a_denying_headline_joins_the_claim_that_matching_reads_in_it(no, finding):
    title = f"{no} {finding}"
    assert are_one(checked_claim(FactCheck(id="1", title=title)), headline(title))
    assert not are_one(finding, headline(title))


def test_a_post_that_makes_two_neighbouring_claims_joins_nothing():
    cancer, malaria = "Hot lemon water cures cancer", "Hot lemon water cures malaria"
    assert not are_one(cancer, malaria, "Hot lemon water cures cancer and malaria")
    assert not are_one(cancer, malaria, cancer, tier="review")


def test_one_publisher_does_not_check_a_claim_twice_in_other_words():
    again = {"claim": "Drinking warm lemon water is a cure for malaria", "publisher": "A"}
    assert not are_one("Hot lemon water cures malaria", again, "hot lemon water cures malaria")


@given(st.lists(st.text("ab No1,é", min_size=1).filter(str.strip), max_size=12), st.integers(0, 12))
def test_a_restart_changes_no_grouping(wordings, restart_at):
    events = [match("1", str(n), check={"claim": text, "publisher": str(n)}) for n, text in enumerate(wordings)]
    running, restarted, keys = Claims(), Claims(), []
    for place, event in enumerate(events):
        key = running.key(event, keys)
        if place < restart_at:
            restarted.restore(event.factcheck, key)
        assert restarted.key(event, keys) == key
        keys.append(key)
