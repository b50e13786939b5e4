"""The closing pass joins the night's duplicates, and nothing else."""

import sys
import threading

import pytest

from memcal_tui.api.owner import dreaming, privacy
from memcal_tui.dream.review import duplicate_pass, merge_guard
from memcal_tui.errors import MemcalError
from memcal_tui.memory.items import decisions
from tests.support.dreaming import sound_journal
from tests.support.life import SATURDAY
from tests.support.model_server import Response

POKER = "Poker Saturday at 8 pm", {"title": "Poker", "start": SATURDAY}
CARDS = "Card night Saturday at 8 pm", {"title": "Card night", "start": SATURDAY}


def told(nights, *plans):
    """Each in a thread of its own, a minute after the last."""
    for text, values in plans:
        nights.life.clock.advance(60)
        nights.life.say(text, f"thread {len(nights.backlog())} {text[:5]}")
        nights.server.on(text, "new_event", **values)


def listed(life):
    return life.call("events")["events"]


def closing_calls(server):
    return [sent for sent in server.requests if not sent.asked]


@pytest.fixture
def eager(server):
    """A model that takes any two events for one."""
    server.same = lambda first, second: True


def test_forty_plans_each_told_in_two_threads_give_forty_events(life, server, nights):
    for wording in ("Workshop{} class", "Session for group{}"):
        for number in range(40):
            day, hour, title = 8 + number // 2, (2, 7)[number % 2], wording.format(number)
            start = f"2027-03-{day:02}T{hour + 12}:00"
            told(
                nights,
                (f"{title} is on {day} March at {hour} pm", {"title": title, "start": start}),
            )
    server.same = lambda first, second: first["start"] == second["start"]
    nights.choose("anthropic", parallel=4)
    run = nights.dream()
    assert (len(listed(life)), len(closing_calls(server)), nights.backlog()) == (40, 1, [])
    assert sum(change.kind == "merge" for change in nights.changes(run)) == 40
    assert not any(event["new"] for event in listed(life))
    nights.assert_next_is_idle()


def test_the_joined_event_is_flagged_by_both_threads(life, nights, eager, provider):
    told(nights, POKER, CARDS)
    nights.dream()
    assert sound_journal(life.home)[-1] == "Dreaming: Merge E2 into E1"
    life.say("hm", "thread 0 Poker"), life.say("hm", "thread 1 Card ")
    assert [event["new"] for event in listed(life)] == [2]


def test_the_model_decides(life, server, nights):
    told(nights, POKER, CARDS)
    nights.dream()
    assert (len(listed(life)), len(closing_calls(server))) == (2, 1)
    nights.assert_next_is_idle()


def test_a_plan_that_moved_in_the_other_thread_ends_where_it_moved(life, nights, eager):
    moved = {"title": "Poker", "start": "2027-03-07T20:00"}
    told(nights, POKER, ("Poker has moved to Sunday at 8 pm", moved))
    nights.dream()
    assert [event["start"] for event in listed(life)] == ["2027-03-07T20:00:00-05:00"]


def test_a_vaguer_telling_erases_neither_the_hour_nor_the_zone(life, nights, eager):
    exact = {"title": "Dinner", "start": "2027-03-06T19:30", "zone": "Europe/London"}
    vague = {"title": "Dinner with Sam", "start": "2027-03-06"}
    told(nights, ("Dinner in London, Saturday 7:30 pm", exact), ("Sam's dinner is Saturday", vague))
    nights.dream()
    (dinner,) = listed(life)
    assert (dinner["title"], dinner["zone"]) == ("Dinner", "Europe/London")
    assert dinner["start"] in ("2027-03-06T14:30:00-05:00", "2027-03-06T19:30:00+00:00")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Poker on Sunday at 8 pm", {"title": "Poker", "start": "2027-03-07T20:00"}),
        ("Poker Saturday at 2 pm", {"title": "Poker", "start": "2027-03-06T14:00"}),
        ("Recital Saturday at 8:30 pm", {"title": "Recital", "start": "2027-03-06T20:30"}),
        ("Bake sale on Saturday", {"title": "Bake sale", "start": "2027-03-06"}),
        ("Cards Saturday 8 pm, 9 Birch Road", CARDS[1] | {"location": "9 Birch Road"}),
        ("Cards Saturday 8 pm, 2 Alder St", CARDS[1] | {"location": "2 Alder St"}),
    ],
)
def test_distinct_plans_stay_apart_whatever_the_model_says(life, nights, eager, text, values):
    told(nights, (f"{POKER[0]}, 14 Alder St", POKER[1] | {"location": "14 Alder St"}))
    told(nights, (text, values))
    assert (nights.dream().calls, len(listed(life))) == (1, 2)


def test_two_plans_that_one_message_lists_stay_apart(life, server, nights, eager):
    life.say("Saturday at 8 pm: Nora has swimming and Eli has judo")
    for title in ("swimming", "judo"):
        server.on("Saturday at 8 pm", "new_event", title=title, start=SATURDAY)
    nights.dream()
    assert len(listed(life)) == 2


def test_a_third_event_does_not_bridge_two_distinct_ones(life, nights, eager):
    told(
        nights,
        (f"{POKER[0]}, 14 Alder St", POKER[1] | {"location": "14 Alder St"}),
        (
            "Bridge Saturday 8 pm, Elm Hall",
            {"title": "Bridge", "start": SATURDAY, "location": "Elm Hall"},
        ),
        CARDS,
    )
    nights.dream()
    assert {event["location"] for event in listed(life)} == {"14 Alder St", "Elm Hall"}


def test_what_the_owner_parted_stays_apart_even_by_way_of_another(life, nights, eager):
    told(nights, POKER, CARDS)
    decisions.undo(life.home, nights.changes(nights.dream())[-1].id)
    assert nights.dream().calls == 0
    told(nights, ("Games Saturday at 8 pm", {"title": "Games", "start": SATURDAY}))
    nights.dream()
    assert [event["id"] for event in listed(life)] == ["E1", "E2"]


@pytest.mark.parametrize("failure", [Response(status=529), Response({"threads": []})])
def test_a_failed_pass_fails_the_dream_and_is_made_by_the_next(
    life, server, nights, eager, failure
):
    told(nights, POKER, CARDS)
    server.interfere = lambda sent, good: good if sent.asked else failure
    assert (nights.failing_dream().calls, len(listed(life))) == (2, 2)
    server.interfere = lambda sent, good: good
    assert len(dreaming.preview(life.home)) == 1
    assert (nights.dream().calls, len(listed(life))) == (1, 1)


def test_a_dream_stopped_in_the_pass_pays_for_one_answer(life, server, nights, eager, monkeypatch):
    told(nights, POKER, CARDS)
    stop = threading.Event()
    server.interfere = lambda sent, good: good if sent.asked else stop.set() or Response(hang=True)
    with pytest.raises(MemcalError, match="stopped"):
        dreaming.dream(life.home, stop=stop)
    server.interfere = lambda sent, good: good
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr("memcal_tui.dream.review.duplicate_pass.settle", lambda *_: sys.exit())
        dreaming.dream(life.home)
    assert (nights.dream().calls, len(server.requests), len(listed(life))) == (2, 3, 1)


def test_a_review_that_fills_its_budget_leaves_room_for_the_pass(life, nights, eager):
    told(nights, POKER, CARDS)
    for number in range(60):
        life.say("we talked about the garden again " * 30, f"chat {number}")
    nights.set("dream", budget_tokens=16_000)
    run = nights.dream()
    assert nights.backlog() and len(listed(life)) == 1
    assert run.input_tokens + run.output_tokens <= 16_000


def test_a_purge_erases_what_the_pass_quoted(life, nights):
    told(nights, (f"QUOKKA {POKER[0]}", POKER[1]), CARDS)
    nights.dream()
    privacy.purge(life.home, [1])
    assert not any(b"QUOKKA" in f.read_bytes() for f in life.home.path.glob("memcal-tui.db*"))


def test_a_pass_that_is_too_large_is_made_in_halves(life, server, nights, eager):
    for hour in (1, 3, 5, 7):
        for title in (f"Lesson{hour}", f"Class{hour}"):
            start = f"2027-03-06T{hour + 12}:00"
            told(nights, (f"{title} Saturday at {hour} pm", {"title": title, "start": start}))
    server.interfere = lambda sent, good: (
        good if sent.asked or len(sent.threads) <= 2 else Response("{", stop="max_tokens")
    )
    assert (nights.dream().calls, len(listed(life))) == (4, 4)


def test_a_new_event_is_compared_only_with_series_that_fall_near_it(life, monkeypatch):
    for day in range(5, 12):
        start = f"2027-03-{day:02}T20:00:00-05:00"
        life.plan("Poker", start, thread=f"t{day}", recurrence="FREQ=WEEKLY")
    new = life.plan("Poker", "2027-04-03T20:00:00-04:00", thread="new")
    life.home.db.run("INSERT INTO dream_new_events VALUES (?)", [int(new[1:])])
    compared, guard = [], merge_guard.may_be_one
    monkeypatch.setattr(merge_guard, "may_be_one", lambda *a: compared.append(a) or guard(*a))
    (group,) = duplicate_pass.groups(life.home)
    assert [event.id for event in group] == [2, 8]
    assert len(compared) <= 3
