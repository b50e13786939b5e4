"""Ends, recurrence rules, zones and periods, as messages give them."""

from datetime import date

import pytest

from memcal_tui.language.times.reading import Held, named_days, read_ends
from memcal_tui.language.times.repeats import rule_carrier, speaks_of_onward
from memcal_tui.language.times.zone_names import named_zones
from tests.support.times import SATURDAY, ZONE, listed, messages, moment, table

PLAN = Held(moment(SATURDAY), moment("03-06T23:00"))
TUESDAY = moment("03-09T19:00")


@table("""
    8-10pm => 03-06T22:00
    from 8 to 10 => 03-06T22:00
    8 till 1 => 03-07T01:00
    we'll go until midnight => 03-07T00:00
    it ends at 10:30 now => 03-06T22:30
    change the end time of the game to 10 => 03-06T22:00
    extended to 11:30 => 03-06T23:30
    for two hours => 03-06T22:00
    make it a 90 minute game => 03-06T21:30
    an hour longer => 03-07T00:00
    extend it by 30 min => 03-06T23:30
    we'll finish an hour earlier => 03-06T22:00
    until 10 | actually until 9:30 => 03-06T21:30
    von 20 bis 22 Uhr => 03-06T22:00
    jusqu'à 22h30 => 03-06T22:30
    departs 8:00 PM, arrives 10:20 PM => 03-06T22:20
    Check-in: March 6, 8 PM⏎Check-out: March 8, 11 AM => 03-08T11:00
    Friday 3-5pm =>
    moved from 8 to 9 =>
    it does not end at 10 =>
    an hour later =>
    it's 20 minutes away =>
    at 8 =>
""")
def test_ends(text, meant):
    assert listed(read_ends(messages(text), PLAN, PLAN.start, ZONE)) == meant


@table("""
    12-14 March => 03-15
    March 12 to the 14th => 03-15
    next Friday to Sunday => 03-15
    for 3 days => 03-15
    for two nights => 03-15
    we're staying until the 16th => 03-17
""")
def test_an_all_day_end_is_the_day_after_the_last(text, meant):
    assert listed(read_ends(messages(text), None, "2027-03-12", ZONE)) == meant


RULES = """
    every Tuesday at 7 => FREQ=WEEKLY
    Tuesdays at 7 => FREQ=WEEKLY;BYDAY=TU
    let's make it weekly => FREQ=WEEKLY;BYDAY=TU
    every other Tuesday => FREQ=WEEKLY;INTERVAL=2;BYDAY=TU
    every 3 weeks => FREQ=WEEKLY;INTERVAL=3
    fortnightly instead of weekly => FREQ=WEEKLY;INTERVAL=2
    going from weekly to monthly => FREQ=MONTHLY
    every Tuesday and Thursday => FREQ=WEEKLY;BYDAY=TU,TH
    Mondays, Tuesdays and Fridays => FREQ=WEEKLY;BYDAY=MO,TU,FR
    every weekday => FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR
    daily, Mon-Thu => FREQ=WEEKLY;BYDAY=MO,TU,WE,TH
    every day except Sunday => FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA
    every morning => FREQ=DAILY
    the second Tuesday of every month => FREQ=MONTHLY;BYDAY=2TU
    last Friday of the month => FREQ=MONTHLY;BYDAY=-1FR
    monthly on the 9th => FREQ=MONTHLY;BYMONTHDAY=9
    every year => FREQ=YEARLY
    Tuesdays for 6 weeks => FREQ=WEEKLY;COUNT=6
    8 weekly sessions => FREQ=WEEKLY;COUNT=8
    every Tuesday until April 27 => FREQ=WEEKLY;UNTIL=20270427T235959Z
    weekly through the end of May => FREQ=WEEKLY;UNTIL=20270531
    weekly? | yes, 4 times => FREQ=WEEKLY;COUNT=4
    jeden Dienstag => FREQ=WEEKLY
    alle zwei Wochen => FREQ=WEEKLY;INTERVAL=2
    tous les mardis => FREQ=WEEKLY
    todos los martes => FREQ=WEEKLY
    ogni martedì => FREQ=WEEKLY
    toda terça => FREQ=WEEKLY
    elke dinsdag => FREQ=WEEKLY
"""
DISTINCT = [
    "FREQ=DAILY",
    "FREQ=WEEKLY;INTERVAL=4",
    "FREQ=WEEKLY;BYDAY=WE",
    "FREQ=WEEKLY;BYDAY=TU,SA",
    "FREQ=WEEKLY;COUNT=9",
    "FREQ=WEEKLY;UNTIL=20270901",
    "FREQ=MONTHLY;BYDAY=1TU",
    "FREQ=MONTHLY;BYMONTHDAY=10",
    "FREQ=WEEKLY;BYHOUR=3",
    "FREQ=HOURLY",
    "nonsense",
]


@table(RULES)
def test_a_message_carries_its_rule_and_no_other(text, meant):
    said = messages(text)
    assert rule_carrier(meant, said, TUESDAY, None, ZONE) == len(said) - 1
    others = [rule for rule in (*DISTINCT, None) if rule != meant]
    assert [
        rule for rule in others if rule_carrier(rule, said, TUESDAY, None, ZONE) is not None
    ] == []


@pytest.mark.parametrize(
    ("text", "held", "rule", "carried"),
    [
        ("Tuesday at 7", None, "FREQ=WEEKLY", False),
        ("it's not every week", None, "FREQ=WEEKLY", False),
        ("Tuesdays for 6 weeks", None, "FREQ=WEEKLY", False),
        ("every other Tuesday", None, "FREQ=WEEKLY", False),
        ("ok", "FREQ=WEEKLY", None, False),
        ("only two more weeks", "FREQ=WEEKLY", "FREQ=WEEKLY;COUNT=2", True),
        ("just a one-off", "FREQ=WEEKLY", None, True),
        ("no longer weekly", "FREQ=WEEKLY", None, True),
        ("Tuesdays instead of Mondays", "FREQ=WEEKLY;BYDAY=MO", "FREQ=WEEKLY;BYDAY=TU", True),
        ("from Mondays to Tuesdays", "FREQ=WEEKLY;BYDAY=MO", "FREQ=WEEKLY;BYDAY=MO,TU", False),
        ("from Mondays to Tuesdays", "FREQ=WEEKLY;BYDAY=MO", "FREQ=WEEKLY;BYDAY=TU", True),
        (
            "Tuesdays now",
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO",
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU",
            True,
        ),
        ("adding Thursdays", "FREQ=WEEKLY;BYDAY=TU", "FREQ=WEEKLY;BYDAY=TU,TH", True),
        ("no more Thursdays", "FREQ=WEEKLY;BYDAY=TU,TH", "FREQ=WEEKLY;BYDAY=TU", True),
        ("the last class is on April 27", "FREQ=WEEKLY", "FREQ=WEEKLY;UNTIL=20270427", True),
        ("Tuesdays until April 30", None, "FREQ=WEEKLY;UNTIL=20270427T230000Z", True),
        ("Tuesdays until April 30", None, "FREQ=WEEKLY;UNTIL=20270420T230000Z", False),
        ("every week", "FREQ=WEEKLY;INTERVAL=2;COUNT=5", "FREQ=WEEKLY", False),
        ("from now on we meet on Tuesday", "FREQ=WEEKLY;BYDAY=MO", "FREQ=WEEKLY;BYDAY=TU", True),
    ],
)
def test_a_rule_against_the_one_held(text, held, rule, carried):
    assert (rule_carrier(rule, messages(text), TUESDAY, held, ZONE) == 0) is carried


@table("""
    from April 22 on, Thursdays at 7 => yes
    from now on we meet at 7 => yes
    starting next week it's at the gym => yes
    April 22 onwards => yes
    ab dem 22. April donnerstags => yes
    à partir du 22 avril => yes
    moved from Friday on account of rain =>
    starting at 7pm on Friday =>
    Thursday at 7 =>
    not from now on, just this week =>
""")
def test_onward(text, meant):
    assert speaks_of_onward(text) is bool(meant)


@table("""
    dinner in London => Europe/London
    call at 3pm ET, then Tokyo => America/New_York Asia/Tokyo
    we land in San Francisco => America/Los_Angeles
    it's on Pacific time => America/Los_Angeles
    off to Japan => Asia/Tokyo
    Bring the turkey and the best china =>
    Central Park, La Bodega, et cetera =>
""")
def test_named_zones(text, meant):
    assert named_zones(text) == meant.split()


@table("""
    friday's off => 03-05..03-05 03-19..03-19
    not tonight => 03-04..03-04
    this weekend => 03-06..03-07
    nothing next week => 03-08..03-14
    closed in April => 04-01..04-30
    away 12-14 March => 03-12..03-14
    der morgige Termin ist abgesagt => 03-05..03-05
    you may go =>
""")
def test_named_days_whatever_their_role(text, meant):
    found = sorted(named_days(messages(text)[0], date(2027, 3, 20), ZONE))
    assert " ".join(f"{first:%m-%d}..{last:%m-%d}" for first, last in found) == meant
