import re
from datetime import datetime, timedelta

import pytest

from memcal_tui.api.owner import source_admin
from memcal_tui.api.owner.importing import import_files
from memcal_tui.brief import agenda
from memcal_tui.clock import DAY
from memcal_tui.memory.items import decisions
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY


def entry(brief, item):
    return re.search(rf"^{item} .*(?:\n  .*)*", brief, re.MULTILINE)[0]


def calendar(life, tmp_path, *entries):
    """Each is a title and its further lines."""
    body = "".join(
        f"BEGIN:VEVENT\nUID:{title}\nSUMMARY:{title}\n{lines}\nEND:VEVENT\n"
        for title, lines in entries
    )
    path = tmp_path / "own.ics"
    path.write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{body}END:VCALENDAR\n")
    import_files(life.home, [path])
    return {event["title"]: event for event in life.call("events")["events"]}


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("what have I got on tomorrow?", "2027-03-05T09:00:00-05:00"),
        ("am I free on Wednesday?", "2027-03-10T09:00:00-05:00"),
        ("anything next weekend?", "2027-03-14"),
        ("plans for the weekend?", "2027-03-07T09:00:00-05:00"),
        ("was steht am Dienstag an?", "2027-03-09T09:00:00-05:00"),
        ("from Monday to Wednesday", "2027-03-09T09:00:00-05:00"),
        ("what is on 4 September?", "2027-09-04T09:00:00-04:00"),
        ("what did I do last Monday?", "2027-03-01T09:00:00-05:00"),
    ],
)
def test_a_named_day_gets_room_before_leads(life, question, start):
    for n in range(6):
        later = datetime.fromisoformat(SATURDAY) + timedelta(days=14 + n)
        life.plan("Poker", later.isoformat())
    life.say("Poker is cancelled, sorry")
    asked = life.plan("Haircut", start, "haircut", "salon", at="2027-02-27T10:00")
    assert f"{asked} Haircut" in life.brief(query=question, max_chars=420)


def test_a_flag_without_a_lead_is_short_unless_the_turn_names_its_plan(life):
    life.plan(end="2027-03-06T23:00:00-05:00")
    life.say("lol")
    assert life.brief().splitlines()[1:3] == [
        "E1 Poker — last confirmed: Sat 6 Mar, 8–11 pm, 14 Alder St. New activity (1), no lead.",
        '"No lead" means that word rules found none: catch up before giving details that matter.',
    ]
    for question in ("where is poker?", "what is on Saturday?"):
        assert entry(life.brief(query=question), "E1").endswith(
            "reviewed, no lead.\n"
            "  This plan may have changed. Open memcal_catch_up E1 before giving current details."
        )


def test_a_possible_link_marks_the_plans_own_line(life):
    life.plan()
    life.say(NEW_PLAN, "dm")
    assert entry(life.brief(), "E1").endswith("14 Alder St. It may have changed: see below.")


def test_a_named_date_of_a_series_is_spelled_out(life):
    life.plan(recurrence="FREQ=DAILY")
    assert "E1@2027-03-25: Thu 25 Mar, 8 pm" in life.brief(query="am I free on the 25th?")


@pytest.mark.parametrize("status", ["tentative", "cancelled", "declined"])
def test_only_a_confirmed_plan_is_called_confirmed(life, status):
    life.plan(status=status)
    assert f"poker — {status}: sat 6 mar" in life.brief().lower()


@pytest.mark.parametrize(
    ("end", "words"),
    [
        ("2027-03-06T20:30:00-05:00", "8–8:30 pm,"),
        ("2027-03-07T01:00:00-05:00", "8 pm–1 am,"),
        ("2027-03-07T19:00:00-05:00", "8 pm to Sun 7 Mar, 7 pm,"),
    ],
)
def test_end_times(life, end, words):
    life.plan(end=end)
    assert words in life.brief()


def test_not_watched_is_said_once_for_many(life):
    for n in range(4):
        life.plan(f"Plan {n}", f"2027-03-1{n}")
    source_admin.pause(life.home, "chat", paused=True)
    assert life.brief().count("not watched") == 1
    assert "\nE1, E2, E3, E4 are not watched: chat is paused.\n" in life.brief()
    for size in range(330, 700, 7):
        text = life.brief(max_chars=size)
        assert ("not watched" in text) == ("Plan 0" in text)


def test_only_busy_entries_clash(life, tmp_path):
    evening = "DTSTART:20270306T230000Z\nDTEND:20270307T020000Z"
    events = calendar(
        life,
        tmp_path,
        ("Dinner", evening),
        ("Recital", "DTSTART:20270307T010000Z"),
        ("After", "DTSTART:20270307T020000Z\nDTEND:20270307T030000Z"),
        ("Free", f"{evening}\nTRANSP:TRANSPARENT"),
        ("Off", f"{evening}\nSTATUS:CANCELLED"),
        ("Holiday", "DTSTART;VALUE=DATE:20270306"),
    )
    dinner, recital = events["Dinner"]["id"], events["Recital"]["id"]
    clashing = {title: event["clashes"] for title, event in events.items() if event["clashes"]}
    assert clashing == {"Dinner": [recital], "Recital": [dinner]}
    assert life.event(recital)["clashes"] == [dinner]
    assert f"6–9 pm. Clashes with {recital}." in life.brief()
    assert life.brief().count("Clashes") == 2


def test_one_date_of_a_series_clashes(life):
    life.plan(recurrence="FREQ=WEEKLY")
    life.plan("Gig", "2027-03-13T20:15:00-05:00", "gig", "band")
    assert "  E1@2027-03-13: Clashes with E2." in life.brief()
    assert life.event("E2")["clashes"] == ["E1@2027-03-13"]


def test_clashes_are_sought_again_only_when_something_moves(life, monkeypatch):
    life.plan()
    life.plan("Gig", "2027-03-06T20:15:00-05:00", "gig", "band")
    assert "Clashes with E2." in life.brief()
    searches, search = [], agenda.overlapping
    monkeypatch.setattr(agenda, "overlapping", lambda spans: searches.append(1) or search(spans))
    moved = life.say(NEW_PLAN)
    assert life.correct("E1", moved, location="9 Birch Road")["outcome"] == "applied"
    assert ("Clashes with E2." in life.brief(), len(searches)) == (True, 0)
    life.correct("E1", moved, start=SUNDAY)
    assert ("Clashes" in life.brief(), len(searches)) == (False, 1)


def test_a_move_is_marked_for_two_days_unless_it_is_undone(life):
    life.plan()
    change = life.correct("E1", life.say(NEW_PLAN), start=SUNDAY)["change"]
    assert "Sun 7 Mar, 8 pm, 14 Alder St. Moved from Sat 6 Mar, 8 pm." in life.brief()
    undone = decisions.undo(life.home, int(change[1:]))
    assert "Moved from" not in life.brief()
    decisions.undo(life.home, undone)
    life.clock.advance(2 * DAY - 1)
    assert "Moved from" in life.brief()
    life.clock.advance(2)
    assert "Moved from" not in life.brief()


def test_overdue_to_dos_do_not_crowd_out_tomorrow(life):
    message = life.say("Please send all the forms by today", "office")
    for n in range(12):
        given = {"kind": "todo", "title": f"Send form {n}", "due": "2027-03-04"}
        life.call("track", **given, evidence=life.quoting(message))
    life.plan()
    life.clock.advance(DAY)
    for query in ("", "what is on tomorrow?"):
        text = life.brief(query=query, max_chars=650)
        assert "E13 Poker" in text
        assert f"Not shown: {12 - text.count('OVERDUE')} loose ends (memcal_loose_ends)" in text
