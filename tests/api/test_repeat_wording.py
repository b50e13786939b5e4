"""Recurrence rules in words."""

from zoneinfo import ZoneInfo

import pytest

from memcal_tui.api.views.repeat_wording import REPEATS, as_typed, in_words

ZONE = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (None, ""),
        ("FREQ=WEEKLY;BYDAY=MO,WE;COUNT=4", "weekly on Mon, Wed, 4 times"),
        ("FREQ=MONTHLY;INTERVAL=3;BYDAY=-1FR", "every 3 months on the last Fri"),
        ("FREQ=MONTHLY;BYMONTHDAY=1,11,22,-2", "monthly on the 1st, 11th, 22nd, 2nd last day"),
        ("FREQ=YEARLY;BYMONTH=11;BYDAY=+4TH", "yearly on the 4th Thu in Nov"),
        ("FREQ=MONTHLY;BYDAY=SA,SU;BYSETPOS=1", "monthly on Sat, Sun (only the 1st of those)"),
        ("FREQ=DAILY;BYHOUR=9,17;BYMINUTE=0", "daily at 9:00, 17:00"),
        ("FREQ=DAILY;UNTIL=20270306", "daily, until Sat 6 Mar 2027"),
        ("FREQ=DAILY;UNTIL=20270307T045959Z", "daily, until Sat 6 Mar 2027"),
        ("FREQ=WEEKLY;BYDAY=XX", "FREQ=WEEKLY;BYDAY=XX"),
    ],
)
def test_a_rule_reads_as_english(rule, words):
    assert in_words(rule, ZONE) == words


@pytest.mark.parametrize(("word", "rule"), REPEATS.items())
def test_the_form_and_the_facts_use_the_same_word(word, rule):
    assert in_words(rule, ZONE) == as_typed(rule) == word
