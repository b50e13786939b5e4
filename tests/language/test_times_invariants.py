"""What holds for any text, and for the word lists."""

import re
import runpy
from datetime import date, datetime, timedelta
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.errors import Refusal
from memcal_tui.language import lexicon
from memcal_tui.language.times import vocabulary
from memcal_tui.language.times.mentions import Day, TimeOfDay, find_mentions, speaks_of_time
from memcal_tui.language.times.reading import Held, named_days, read_ends, read_starts
from memcal_tui.language.times.repeats import rule_carrier, speaks_of_onward
from memcal_tui.language.times.time_offers import offered_times
from memcal_tui.language.times.tokens import READ_CHARS
from memcal_tui.language.times.typed import read_when
from memcal_tui.language.times.zone_names import named_zones
from memcal_tui.plans.model import to_moment
from memcal_tui.text import folded
from tests.support.times import SATURDAY, ZONE, messages, moment, table

ROOT = Path(__file__).parents[2]
PLAN = Held(moment(SATURDAY), moment("03-06T23:00"), [moment("03-05")])
WORDS = sorted({key for code in vocabulary.GRAMMARS for key in vocabulary.vocabulary(code).tags})
PIECES = st.one_of(
    st.sampled_from(WORDS),
    st.sampled_from(
        "at to from pm march sunday next week hour later every until not the th".split()
    ),
    st.sampled_from([*"-,.?:/|\n", "7:30", "3/7", "29.2.", "9999-12-31", "0001-01-01", "٣", "²"]),
    st.integers(0, 2500).map(str),
    st.integers(0, 32).map(str),
)
TEXTS = st.lists(PIECES, max_size=12).map(" ".join) | st.text(max_size=30)


def test_the_names_of_days_and_months_are_those_of_cldr():
    script = runpy.run_path(str(ROOT / "scripts" / "cldr_names.py"))
    assert script["TARGET"].read_text("utf-8") == script["document"]()


def test_every_list_is_used_by_the_grammar():
    code = "".join(
        path.read_text("utf-8") for path in Path(vocabulary.__file__).parent.glob("*.py")
    )
    used = set(re.findall(r"\w+", code))
    lists = {
        name for language in vocabulary.languages() for name in lexicon.names("time", language)
    }
    assert {name.removesuffix("_label") for name in lists} <= used


@given(TEXTS, st.sampled_from([PLAN, Held("2027-03-06"), None]))
def test_any_text_is_read_without_error(text, held):
    said = messages(text)
    for reading in read_starts(said, held, ZONE):
        assert (reading.day_from, reading.clock_from) != (None, None)
    for reading in read_ends(said, held, PLAN.start, ZONE):
        assert reading.moment > PLAN.start
    assert all(first <= last for first, last in named_days(said[0], None, ZONE))
    assert all(0 <= one.begin < one.end <= len(folded(text)) for one in find_mentions(text))
    rule_carrier("FREQ=WEEKLY;COUNT=3", said, PLAN.start, None, ZONE)
    speaks_of_onward(text)
    named_zones(text)
    today = date(2027, 3, 4)
    for offer in offered_times(text, today, held and held.start, ZONE):
        assert read_when(offer, today, None, ZONE)["start"] >= today.isoformat()
    try:
        read_when(text, today, held and held.start, ZONE)
    except Refusal as refusal:
        assert str(refusal)


@given(
    st.integers(0, 300 * 96),
    st.sampled_from(["%A %-d %B at %-I:%M %p", "%b %-d, %Y %H:%M", "%-I:%M%p on %a %-m/%-d"]),
)
def test_a_time_spelled_out_is_the_only_reading_and_none_when_denied(quarters, form):
    start = datetime(2027, 3, 15, tzinfo=ZONE) + timedelta(minutes=15 * quarters)
    spelled = start.strftime(form)
    read = [one.moment for one in read_starts(messages(f"moved to {spelled}"), PLAN, ZONE)]
    assert read == [to_moment(start)] or ("%H" in form and to_moment(start) in read)
    for denial in (f"not moving to {spelled}", f"{spelled} doesn't work", f"RSVP by {spelled}"):
        assert read_starts(messages(denial), PLAN, ZONE) == []


def test_the_work_on_a_huge_text_is_bounded():
    text = "Friday or Sunday at 7 or 8? " * 40_000
    assert find_mentions(text)[-1].end <= READ_CHARS
    assert len(read_starts(messages(" | ".join([text] * 3)), PLAN, ZONE)) <= 24


def test_a_chain_of_weekdays_does_not_nest():
    assert len(find_mentions("next mon after " * 1300)) > 100


def test_mentions_are_found_and_not_resolved():
    text = "Not Sunday; 12 März at 7:30pm"
    found = [(folded(text)[one.begin : one.end], one.value) for one in find_mentions(text)]
    assert found == [
        ("sunday", Day(weekday=6)),
        ("12 marz", Day(day=12, month=3)),
        ("7:30pm", TimeOfDay(19, 30, exact=True)),
    ]


@table("""
    a bit later => yes
    sometime in April => yes
    Sonntagabend => yes
    来週 => yes
    الاثنين => yes
    good morning =>
    you may bring 2 =>
""")
def test_speaking_of_time(text, meant):
    assert speaks_of_time(text) is bool(meant)
