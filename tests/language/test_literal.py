import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.language.literal import find_literal


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("9 Birch Road, Springfield", "We're at 9 birch rd.\nSpringfield"),
        ("9b Birch Road", "it's 9B Birch Road"),
        ("March 4", "born on the 4th of March"),
        ("555-0142", "ring (555) 0142"),
        ("+1 555 010 0142", "ring +15550100142"),
        ("sam@example.org", "Write to Sam@example.org."),
        ("two cats", "I have 2 cats"),
        ("Peanuts", "a peanut allergy"),
        ("tea and coffee", "I drink coffee. Also tea."),
        ("doesn't eat meat", "I don't eat meat"),
        ("fish, no meat", "No meat for me, but fish is fine"),
        ("no longer smokes", "I stopped smoking"),
        ("size 9 shoes", "my shoe size is 9"),
        ("9 Birch Road", "not 14 Alder St but 9 Birch Road"),
        ("Москва", "я живу в Москве"),
        ("A+", "blood type A+"),
        ("$1,200", "rent is $1,200 a month"),
        ("🙂", "feeling 🙂"),
        ("The Who", "I love The Who"),
    ],
)
def test_a_value_is_read(value, text):
    assert find_literal(value, [text]) == [0]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("8 Birch Road", "8 pm at 9 Birch Road"),
        ("9 Birch Street", "9 Birch Road"),
        ("9b Birch Road", "9 Birch Road"),
        ("9 Birch Road, Springfield", "9 Birch Road"),
        ("Joan Lee", "Joan Smith and Jon Lee"),
        ("Dr Robert", "I see Dr Roberts"),
        ("Maria", "ask Mario"),
        ("555-0142", "ring 555-01420"),
        ("sam@example.org", "sam@example.com or bo@example.org"),
        ("sam@example.org", "write to not.sam@example.org"),
        ("A+", "blood type A-"),
        ("Gate A", "Gate B"),
        ("$900", "€900"),
        ("1.50", "150"),
        ("prefers a window seat", "I hate the window seat"),
        ("severe peanut allergy", "mild peanut allergy"),
        ("vegetarian", "I'm not really a strict vegetarian"),
        ("vegetarian", "I used to be vegetarian"),
        ("vegetarisch", "ich esse nicht vegetarisch"),
        ("not vegetarian", "I'm vegetarian, not vegan"),
        ("fish, no meat", "meat, no fish"),
        ("吃肉", "我不吃肉"),
        ("green tea", "The door is green. Have some tea."),
    ],
)
def test_a_value_is_not_read(value, text):
    assert find_literal(value, [text]) == []


def test_parts_in_several_texts_date_from_the_one_that_completes_them():
    texts = ["9 Birch Road", "in Springfield", "ok, Springfield"]
    assert find_literal("9 Birch Road, Springfield", texts) == [1]


@given(st.integers(0, 9999), st.integers(0, 9999), st.text(max_size=40))
def test_only_the_number_that_is_said_is_read(said, wanted, before):
    found = find_literal(f"{wanted} Birch Road", [f"{before}.\n\nWe are at {said} Birch Road"])
    assert bool(found) == (said == wanted)
