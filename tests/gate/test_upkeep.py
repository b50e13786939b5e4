"""The gate finds its own work, and what it wrote follows what happens next."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcal_tui import gate
from memcal_tui.api.owner import privacy
from memcal_tui.archive import passes
from memcal_tui.archive.ingest.save import save
from memcal_tui.archive.turns import own_messages
from memcal_tui.clock import DAY
from memcal_tui.errors import MemcalError
from memcal_tui.gate import routing, work
from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.text_features import body, read
from memcal_tui.home import Home
from memcal_tui.memory.events import merging
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.items import decisions, linking
from memcal_tui.memory.items.reviewing import review
from memcal_tui.sources.records import Batch, Message
from tests.support import weeks
from tests.support.gate import FRIDAY, everything, nominated, reasons, rungs, thread_of
from tests.support.integrity import assert_whole

CHANGE = "poker is moved to Sunday at 8 pm"


def arrive(life, texts, thread="Casey"):
    """Archived, with no step after ingest yet."""
    now = life.clock.now()
    messages = [
        Message(f"{thread} {n}", thread, f"Sender{n}", now, text, thread)
        for n, text in enumerate(texts)
    ]
    save(life.home, passes.source_id(life.home, "file", "import"), Batch(messages))


def add(life, title):
    return f"E{write(life.home, Write(writer='owner', values={'title': title, 'start': FRIDAY})).item_id}"


def test_a_possible_link_shows_in_the_brief_and_the_activity_reader(life):
    event, message = life.plan(), life.say(CHANGE, "Casey", "Casey")
    assert f'Possibly related: {event} and T{thread_of(life, message)} "Casey"' in life.brief()
    assert [
        each["id"] for each in life.call("activity", event=event, link="possible")["messages"]
    ] == [message]
    assert_whole(life.home)


@pytest.mark.parametrize("briefly", [False, True])
def test_an_event_made_after_the_message_arrived_is_matched(life, briefly):
    message = life.say("the vet is moved to Monday", "Casey", "Casey")
    event = add(life, "Vet")
    gate.run(life.home, briefly=briefly)
    assert nominated(life) == {(message, event)}


def test_a_long_backlog_gets_a_short_first_look_and_then_a_search(life):
    arrive(
        life,
        ["the vets have moved it to Monday", *["nothing much"] * 3000, *["the vet is off"] * 40],
    )
    gate.run(life.home)
    add(life, "Vet")
    gate.run(life.home, briefly=True)
    assert 0 < len(nominated(life)) <= 16
    gate.run(life.home)
    assert len(nominated(life)) == 41


def test_a_turn_does_not_inherit_an_imports_queue(life):
    event = life.plan()
    arrive(life, ["nothing much"] * 500)
    turn = life.call("turn", session="s", turn=1, role="user", text="Poker is cancelled.")[
        "message"
    ]
    gate.run(life.home, briefly=True)
    assert nominated(life) == {(turn, event)}
    assert life.home.db.value("SELECT count(*) FROM unscored") == 500


def test_a_question_does_not_load_the_events_and_warming_up_does(life):
    life.plan()
    gate.run(life.home)
    fresh = Home(life.home.path, life.clock)
    own_messages.archive(fresh, "turns", "s", "1", "user", "Where is poker?")
    gate.run(fresh, briefly=True)
    assert not fresh.kept(Catalogue).profiles
    gate.warm_up(fresh)
    assert len(fresh.kept(Catalogue).profiles) == 1


def test_dismissing_covers_the_message_and_not_the_threads_future(life):
    event, message = life.plan(), life.say(CHANGE, "Casey", "Casey")
    dismissal = review(life.home, "owner", [int(message[1:])], int(event[1:]))
    life.correct(event, life.say("now at 9 Birch Road"), location="9 Birch Road")
    gate.run(life.home)
    assert (nominated(life), rungs(life)) == (set(), {})
    later = life.say("poker is cancelled", "Casey", "Casey", at="2027-03-04T15:00")
    assert nominated(life) == {(later, event)}
    life.clock.advance(DAY)
    gate.run(life.home)
    decisions.undo(life.home, dismissal)
    gate.run(life.home)
    assert nominated(life) == {(message, event), (later, event)}


def test_accepting_makes_it_strong_and_unlinking_makes_it_possible_again(life):
    event, message = life.plan(), life.say(CHANGE, "Casey", "Casey")
    linking.link(life.home, int(event[1:]), thread_of(life, message))
    gate.run(life.home)
    assert (life.event(event)["new"], life.event(event)["possible"]) == (1, 0)
    linking.unlink(life.home, int(event[1:]), thread_of(life, message))
    gate.run(life.home)
    assert nominated(life) == {(message, event)}


def test_a_merged_events_possible_links_go_to_the_survivor(life):
    kept, other = life.plan(), add(life, "Cards")
    message = life.say("cards is cancelled", "Casey", "Casey")
    merging.merge(life.home, "owner", int(kept[1:]), int(other[1:]))
    gate.run(life.home)
    assert nominated(life) == {(message, kept)}


def test_a_muted_message_counts_only_once_it_is_unmuted(life):
    event = life.plan()
    life.say("hello", "friends", "Robin")
    privacy.set_rule(life.home, "Casey", "mute")
    message = life.say(CHANGE, "friends", "Casey")
    assert (nominated(life), rungs(life)) == (set(), {"friends": "quiet"})
    privacy.set_rule(life.home, "Casey", "unmute")
    assert (nominated(life), rungs(life)) == ({(message, event)}, {"friends": "possible"})
    privacy.set_rule(life.home, "Casey", "mute")
    assert (nominated(life), rungs(life)) == (set(), {"friends": "quiet"})


@pytest.mark.parametrize("purge", [False, True])
def test_hidden_evidence_lends_no_terms(life, purge):
    life.plan("Trip", FRIDAY, "Trip on Friday at 7 pm, booking K7Q2ZP", "agency")
    message = life.say("K7Q2ZP is cancelled", "airline", "Airline")
    assert any("k7q2zp" in reason for reason in reasons(life, message))
    if purge:
        privacy.purge(life.home, privacy.messages_of(life.home.db, "Jordan"))
        gate.run(life.home)
    else:
        privacy.set_rule(life.home, "Jordan", "mute")
    assert reasons(life, message) == []


def test_history_is_scored_when_the_cut_off_moves_back(life):
    event = add(life, "Poker")
    old = Message(
        "old", "Casey", "Casey", life.clock.now() - 40 * DAY, "poker is cancelled", "Casey"
    )
    life.deliver(old, source="old", first=True)
    assert nominated(life) == set()
    passes.move_cutoff(life.home, passes.source_id(life.home, "old", "live"), 0)
    gate.run(life.home)
    assert {found for _, found in nominated(life)} == {event}


def test_a_rung_falls_when_its_message_is_reviewed_or_its_event_lapses(life):
    life.plan()
    plan = life.say("climbing on Tuesday at 6?", "friends", "Robin")
    life.say("lol", "friends", "Casey")
    life.say("poker is cancelled", "Casey", "Casey")
    review(life.home, "owner", [int(plan[1:])])
    life.clock.set("2027-03-08T19:00")
    gate.run(life.home)
    assert rungs(life) == {"friends": "quiet", "Casey": "possible"}
    life.clock.set("2027-03-08T21:00")
    gate.run(life.home)
    assert rungs(life) == {"friends": "quiet", "Casey": "quiet"}
    life.clock.set("2027-03-05T12:00")
    gate.run(life.home)
    assert rungs(life)["Casey"] == "possible"


def test_nothing_piles_up(life):
    life.plan(
        "Choir",
        "2027-01-06T19:00:00-05:00",
        "Choir every Wednesday at 7 pm from January 6",
        "singers",
        recurrence="FREQ=WEEKLY",
    )
    life.plan()
    messages = [life.say(f"{title} is cancelled", title, "Casey") for title in ("choir", "poker")]
    messages.append(
        life.call("turn", session="s", turn=1, role="user", text="Choir is cancelled.")["message"]
    )
    gate.run(life.home)
    assert len(nominated(life)) == 3
    review(life.home, "dream", [int(message[1:]) for message in messages])
    life.clock.advance(91 * DAY)
    gate.run(life.home)
    assert everything(life.home) == [[]] * 6
    assert life.home.db.value("SELECT count(*) FROM gate_items") == 1


def test_changed_thresholds_apply_to_what_is_already_there(life):
    event, message = life.plan(), life.say(CHANGE, "Casey", "Casey")
    sources = life.home.config_path.read_text()
    for table, links, rung in (
        ("possible = 1", set(), "notice"),
        ("possible = 1\nnotice = 1", set(), "quiet"),
        ("", {(message, event)}, "possible"),
    ):
        life.configure(f"{sources}[gate]\n{table}\n")
        gate.run(life.home)
        assert (nominated(life), rungs(life)) == (links, {"Casey": rung})


@pytest.mark.parametrize("table", ["possible = 7", "notice = 'high'", "posible = 0.4"])
def test_a_bad_threshold_is_named(life, table):
    life.configure(f"[gate]\n{table}\n")
    with pytest.raises(MemcalError, match=r"config.toml.*\[gate\]"):
        gate.run(life.home)


def test_a_crash_skips_nothing(life, monkeypatch):
    life.plan()
    arrive(life, [CHANGE] * 600)
    route, calls = routing.route, iter(range(9))

    def fail_second(*arguments):
        if next(calls) == 1:
            raise KeyboardInterrupt
        route(*arguments)

    monkeypatch.setattr(routing, "route", fail_second)
    with pytest.raises(KeyboardInterrupt):
        gate.run(life.home)
    assert 0 < len(nominated(life)) < 600
    gate.run(Home(life.home.path, life.clock))
    assert len(nominated(life)) == 600


def test_an_event_made_while_a_message_is_being_scored_is_not_missed(life, monkeypatch):
    arrive(life, ["the vet is cancelled"])
    score = work.score

    def overtaken(*arguments):
        stale = score(*arguments)
        monkeypatch.undo()
        add(life, "Vet")
        gate.run(life.home)
        return stale

    monkeypatch.setattr(work, "score", overtaken)
    gate.run(life.home)
    assert len(nominated(life)) == 1


def test_runs_in_several_threads_agree(life):
    life.plan()
    arrive(life, [CHANGE, "lol"] * 500)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (gate.run(life.home), life.home.release()), range(4)))
    assert len(nominated(life)) == 500
    assert_whole(life.home)


def test_with_nothing_to_do_it_writes_nothing_and_loads_no_scorer(home_path):
    home = Home(home_path)
    gate.run(home)
    home.close()
    script = f"""
import sys
from memcal_tui import gate
from memcal_tui.home import Home
home = Home({str(home_path)!r})
gate.run(home)
print(home.db.connection.total_changes, "memcal_tui.gate.work" in sys.modules)
import memcal_tui.gate.work, memcal_tui.language.stance
print("sqlmodel" in sys.modules)"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["0", "False", "False"]


def in_batches(cuts):
    with tempfile.TemporaryDirectory() as folder:
        week = weeks.Week(weeks.FOLDER / "parent.json", Path(folder))
        edges = [0, *sorted(cuts), 70]
        for first, last in pairwise(edges):
            week.deliver(week.scenario["day"][first:last])
        found = everything(week.home)
        week.home.close()
        return found


@pytest.fixture(scope="module")
def one_by_one():
    return in_batches(range(70))


@settings(max_examples=6)
@given(st.sets(st.integers(1, 69), max_size=10))
def test_batch_boundaries_do_not_matter(one_by_one, cuts):
    assert in_batches(cuts) == one_by_one


@given(st.text() | st.text("0123456789:./-, \n月日時hamp'@>", max_size=60), st.text(max_size=20))
def test_any_text_can_be_read(text, sender):
    reading = read(body(text, sender))
    assert all(0 <= month <= 12 and 1 <= day <= 31 for month, day in reading.times.dates)
    assert all(term and word for term, word in reading.terms.items())


def test_a_first_look_reads_all_of_a_short_backlog(life):
    message = life.say("the vet is moved to Monday", "Casey", "Casey")
    arrive(life, ["can you vet this contract"] * 60)
    gate.run(life.home)
    event = add(life, "Vet")
    gate.run(life.home, briefly=True)
    assert nominated(life) == {(message, event)}
