import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchers.cleaning import clean
from matchers.language import is_foreign
from matchers.passages import PASSAGE_CHARACTERS, parts_of
from matchers.post import Post


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("RT @nasa: The moon is round https://t.co/abc", "nasa: The moon is round"),
        ("Fish &amp; chips 😀👍🏽 pic.twitter.com/x1", "Fish & chips"),
        ("#StopTheSteal #stopthesteal #COVID19", "Stop The Steal stop the steal COVID 19"),
        ("#coronavirus #therapist", "coronavirus therapist"),
        ("Él no pagó 1,500 €", "Él no pagó 1,500 €"),
        ("这不是真的 не правда", "这不是真的 не правда"),
        ("write to me@example.org about ART", "write to me@example.org about ART"),
        ("see WWW.Example.org now", "see now"),
        ("https://example.org 🎉 123", ""),
    ],
)
def test_cleaning_drops_marks_and_keeps_words(text, cleaned):
    assert clean(text) == cleaned


@given(st.text(st.characters() | st.sampled_from("#@ RT&;.")))
def test_any_text_is_cleaned_into_one_line_that_can_be_encoded(text):
    cleaned = clean(text)
    assert cleaned == " ".join(cleaned.encode().decode().split())


@given(st.lists(st.text("abc", min_size=1, max_size=9).map("{}.".format) | st.text("xyz", min_size=1), max_size=400))
def test_a_long_post_is_split_without_losing_a_word(words):
    parts = parts_of(Post(id="1", text=" ".join(words)))
    assert all(len(part.text) <= PASSAGE_CHARACTERS + 50 for part in parts)
    assert {word for part in parts for word in part.text.split()} == set(words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("El agua del grifo está contaminada con combustible de avión", True),
        ("Das Leitungswasser ist mit Kerosin verseucht", True),
        ("自来水被航空燃料污染了", True),
        ("Quennell and Brannock met Wrenfield in Alderby", False),
        ("lol this is so good", False),
    ],
)
def test_other_languages_are_told_from_english(text, expected):
    assert is_foreign(text) == expected
