"""Work on many messages at once takes a few statements, and reads no text that it need not."""

from collections import Counter

import pytest

from memcal_tui.api.owner import privacy, source_admin
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive.ingest import duplicates
from memcal_tui.clock import DAY
from memcal_tui.flags import backlog
from memcal_tui.memory.items import reviewing
from memcal_tui.sources.records import Message, Span
from memcal_tui.store.database import Database

MANY = 3000


@pytest.fixture
def statements(monkeypatch):
    """How many times each kind of statement was run, counting each row of `run_many`."""
    counted = Counter()

    def counting(name):
        original = getattr(Database, name)

        def method(db, sql, parameters=()):
            parameters = list(parameters) if name == "run_many" else parameters
            counted[sql] += len(parameters) if name == "run_many" else 1
            return original(db, sql, parameters)

        monkeypatch.setattr(Database, name, method)

    for name in "run", "run_many", "rows", "row", "column":
        counting(name)
    return counted


def strong_flags(life):
    return life.home.db.value("SELECT count(*) FROM flags WHERE link = 'strong'")


def flood(life):
    life.plan()
    first = life.clock.now() - MANY
    life.deliver(
        *(Message(f"f{n}", "poker group", "Ida", first + n, f"not ok {n}") for n in range(MANY))
    )
    assert strong_flags(life) == MANY


def test_muting_unmuting_and_reviewing_run_no_statement_for_each_message(life, statements):
    flood(life)
    statements.clear()
    privacy.set_rule(life.home, "T1", "mute")
    assert strong_flags(life) == backlog.size(life.home.db) == 0
    privacy.set_rule(life.home, "T1", "unmute")
    assert strong_flags(life) == backlog.size(life.home.db) == MANY
    reviewing.review(life.home, "owner", backlog.in_thread(life.home.db, 1))
    assert strong_flags(life) == backlog.size(life.home.db) == 0
    assert max(statements.values()) < MANY / 3


def test_muting_reads_no_text_in_search_of_copies_that_no_other_thread_can_hold(life, monkeypatch):
    flood(life)
    life.deliver(Message("x", "poker group", "Ida", life.clock.now() - 1, "else"), source="other")
    read = []
    monkeypatch.setattr(duplicates, "fingerprint", lambda text: read.append(text) or hash(text))
    assert duplicates.of_thread(life.home.db, 1) == []
    assert set(read) == {"else", f"not ok {MANY - 1}"}


def test_interleaved_threads_are_scored_without_seeking_their_talk_in_every_slice(life, statements):
    life.plan()
    first = life.clock.now() - 40 * DAY
    old = (Message(f"o{n}", f"chat {n % 60}", "Ida", first + n, "not ok") for n in range(MANY))
    assert life.deliver(*old, source="old", first=True).history == MANY
    statements.clear()
    source_admin.review_from(life.home, "old", first - 1)
    after_ingest(life.home)
    assert backlog.size(life.home.db) == MANY
    assert not life.home.db.value("SELECT count(*) FROM unscored")
    assert max(statements.values()) <= 2 * 60


def test_a_groups_deletions_are_sought_once_and_not_for_each_member(life, statements):
    now = life.clock.now()
    sent = [Message(f"m{n}", "group", f"Member {n % 50}", now - n, "hi") for n in range(200)]
    life.deliver(*sent)
    statements.clear()
    kept = frozenset(message.id for message in sent) - {"m7", "m49"}
    spans = [Span("group", f"Member {n}", now - 200, now, kept) for n in range(49)]
    assert life.deliver(spans=spans).revised == 1
    assert life.home.db.column("SELECT external_id FROM messages WHERE deleted") == ["m7"]
    assert max(statements.values()) < 25
