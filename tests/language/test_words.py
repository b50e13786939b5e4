import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.language.words import sentences, stems, title_terms


@pytest.mark.parametrize(
    "forms", ["class classes", "party parties", "swim swimming", "Москва Москве Москвой"]
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len(set(stems(forms))) == 1


def test_a_title_is_named_by_stems_that_are_no_stop_words():
    assert title_terms("Mia's Classes at the Pool") == {"mia", "class", "pool"}


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("See Dr. Lee at 8 p.m. on Sat. at 14 Alder St. near the park.", 1),
        ("It is at 14 Alder St. We start at 8! Coming?", 3),
        ("a wrapped\nline\n\nanother", 2),
        ("Hauptstr 5, Nr. 3 ist es. Gut", 2),
        ("中止です。来週にします", 2),
    ],
)
def test_sentences(text, count):
    assert len(list(sentences(text))) == count


@given(st.text("a.St!? \n", max_size=30))
def test_sentences_lose_no_text(text):
    assert "".join(sentences(text)).strip() == text.strip()
