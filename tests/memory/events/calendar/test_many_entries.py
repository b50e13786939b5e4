"""Entries and proposals are written in batches, with the outcome that one at a time has."""

import pytest

from memcal_tui.gate import catalogue, work
from memcal_tui.memory.events.calendar import entry_copying
from memcal_tui.memory.items import decisions
from memcal_tui.plans import recurrence
from tests.support.integrity import assert_whole
from tests.support.invitations import WEEKLY, Routes, copy, moved
from tests.support.life import Life

TABLES = ("changes", "claims", "citations", "reviews", "snapshots", "links", "flags", "backlog")


def statements(life, work):
    run = []
    life.home.db.connection.set_trace_callback(run.append)
    work()
    life.home.db.connection.set_trace_callback(None)
    return [statement for statement in run if not statement.startswith("--")]


def plans(count, day=10, sequence=0):
    return [copy(day, sequence, uid=f"u{n}", title=f"Plan {n}") for n in range(count)]


def eventful(life):
    routes = Routes(life)
    twin = copy(10, 0, uid="twin", title="Plan 1", stamp=5)
    routes.load(*plans(6), twin, copy(12, 0, WEEKLY, uid="series"))
    routes.load(*plans(6, 11, 1), copy(13, 1, uid="twin", title="Plan 1", stamp=6))
    routes.mail(moved(12, 13, 1, uid="series"), copy(14, 2, uid="u2", title="Plan 2"))
    routes.forward(copy(15, 3, uid="u3", title="Plan 3"), copy(16, 0, uid="new"))
    entry_copying.apply_proposals(life.home)
    assert_whole(life.home)
    return {table: sorted(life.home.db.rows(f"SELECT * FROM {table}")) for table in TABLES}


def test_a_batch_writes_what_one_entry_at_a_time_does(tmp_path, monkeypatch):
    batched = eventful(Life(tmp_path / "batched"))
    monkeypatch.setattr(entry_copying, "_A_TRANSACTION_ALONE", 1)
    assert eventful(Life(tmp_path / "single")) == batched
    assert any("merge" in change for change in batched["changes"])


def test_an_entry_that_cannot_be_folded_holds_up_no_other(life, monkeypatch):
    def extent(plan):
        if plan.title == "Plan 3":
            raise OverflowError
        return recurrence.extent(plan)

    monkeypatch.setattr("memcal_tui.memory.events.event_fold.extent", extent)
    Routes(life).load(*plans(7))
    titles = [event["title"] for event in life.call("events")["events"]]
    assert titles == [f"Plan {n}" for n in (0, 1, 2, 4, 5, 6)]
    assert [m["thread_name"] for m in life.call("activity")["messages"]] == ["Plan 3"]
    assert_whole(life.home)


def test_a_proposal_that_is_refused_holds_up_no_other(life):
    routes = Routes(life)
    routes.load(*plans(5))
    routes.load(*plans(3, 11, 1)[2:])
    (applied,) = entry_copying.apply_proposals(life.home)
    decisions.undo(life.home, applied.change)
    routes.load(*plans(5, 11, 1))
    assert [result.item_id for result in entry_copying.apply_proposals(life.home)] == [1, 2, 4, 5]
    assert_whole(life.home)


def test_many_entries_share_their_transactions_and_refreshes(life):
    routes = Routes(life)
    run = statements(life, lambda: (routes.load(*plans(60)), routes.load(*plans(60, 11, 1))))
    run += statements(life, lambda: entry_copying.apply_proposals(life.home))
    assert life.home.db.value("SELECT count(*) FROM changes WHERE writer = 'dream'") == 60
    for mark in ("COMMIT", "SAVEPOINT", "SELECT m.id, b.thread_id"):
        assert 0 < sum(statement.startswith(mark) for statement in run) < 30, mark


@pytest.mark.parametrize("route", ["occurrences", "strangers"])
def test_many_updates_of_one_invitation_read_its_history_a_few_times(life, route):
    routes, days = Routes(life), range(6, 30)
    routes.mail(copy(5, 0, "RRULE:FREQ=DAILY"))
    mails = [
        routes.raw_mail(moved(day, day + 1, 1))
        if route == "occurrences"
        else routes.raw_mail(copy(day, 1), sender=f"x{day}@example.org")
        for day in days
    ]
    mbox = "".join(f"From x Thu Mar  4 12:00:00 2027\n{mail}\n" for mail in mails)
    run = statements(life, lambda: (routes.write("mail.mbox", mbox), routes.night()))
    assert life.home.db.value("SELECT count(*) FROM claims WHERE field = 'start'") > len(days)
    assert sum("FROM claims" in s and not s.startswith("SELECT id FROM changes") for s in run) < 20


def test_an_all_day_entry_downloaded_again_under_another_uid_is_one_event(life):
    routes = Routes(life)
    for stamp, uid in enumerate(("first", "second")):
        entry = copy(10, uid=uid, stamp=stamp)
        routes.load(entry.replace("DTSTART:20270310T200000Z", "DTSTART;VALUE=DATE:20270310"))
    assert len(life.call("events")["events"]) == 1


def test_a_calendar_alone_builds_no_profile_and_later_news_is_still_found(life, monkeypatch):
    built, build = [], catalogue.build_profile
    monkeypatch.setattr(catalogue, "build_profile", lambda *a: built.append(a) or build(*a))
    Routes(life).load(*plans(12), copy(6, uid="dentist", title="Orthodontist"))
    assert built == []
    life.say("The orthodontist has moved to Monday at 3 pm", "family")
    assert life.event("E13")["leads"] == 1


def test_an_update_has_no_earlier_update_scored_again(life, monkeypatch):
    routes, scored, score = Routes(life), [], work.score
    monkeypatch.setattr(work, "score", lambda home, ids: scored.extend(ids) or score(home, ids))
    for sequence in range(12):
        routes.mail(copy(6 + sequence, sequence), subject=f"Poker, update {sequence}")
    assert life.event("E1")["new"] == 11
    assert len(scored) <= 12
