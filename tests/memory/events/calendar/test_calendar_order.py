"""Which copy of an entry stands, and whose changes dream applies."""

import json
import tarfile
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memcal_tui.api.owner import dreaming, source_admin
from memcal_tui.api.owner.importing import import_files
from memcal_tui.memory.evidence.cited_entries import DOUBTS, cited_entries
from memcal_tui.memory.items import decisions
from tests.support.caldav import caldav_server, vcalendar
from tests.support.folders import DATA
from tests.support.invitations import GUEST, ORGANIZER, WEEKLY, Routes, copy, moved
from tests.support.life import Life
from tests.support.model_server import ModelServer

TRUSTED_ROUTES = ["mail", "load", "drop", "rewrite"]


@pytest.fixture
def by(life):
    return Routes(life)


@pytest.mark.parametrize("new", TRUSTED_ROUTES)
@pytest.mark.parametrize("old", [*TRUSTED_ROUTES, "forward"])
@pytest.mark.parametrize("seen", [True, False])
def test_an_older_copy_never_takes_the_event_back(by, new, old, seen):
    if seen:
        getattr(by, new)(copy(6))
    getattr(by, new)(copy(7, 1))
    assert by.night() == [7]
    getattr(by, old)(copy(6))
    assert by.night() == [7]
    assert by.flagged() == bool(by.proposed()) == (old == new == "rewrite")
    getattr(by, new)(copy(8, 2))
    assert (by.night(), by.flagged() and old != "rewrite", by.proposed()) == ([8], False, [])


def test_a_forward_that_was_stamped_anew_is_still_old(by):
    by.mail(copy(6))
    by.mail(copy(7, 1))
    by.forward(copy(6, stamp=9))
    assert (by.night(), by.proposed()) == ([7], [])


def test_stamps_order_copies_of_one_sequence(by):
    created = "CREATED:20270201T000000Z"
    by.mail(copy(7, 0, created, stamp=5))
    by.mail(copy(6, 0, created, stamp=2))
    assert by.night() == [7]


@example(days=[7, 6], deliveries=[(0, "mail", False), (1, "load", False)], of_occurrence=True)
@example(
    days=[7, 6, 7],
    deliveries=[(0, "load", False), (1, "mail", False), (2, "load", False)],
    of_occurrence=True,
)
@settings(max_examples=30)
@given(
    days=st.lists(st.integers(6, 8), min_size=2, max_size=4),
    deliveries=st.lists(
        st.tuples(st.integers(0, 3), st.sampled_from([*TRUSTED_ROUTES, "forward"]), st.booleans()),
        min_size=2,
        max_size=6,
    ),
    of_occurrence=st.booleans(),
)
def test_in_any_order_the_newest_trusted_copy_stands(days, deliveries, of_occurrence):
    with tempfile.TemporaryDirectory() as folder:
        by = Routes(Life(Path(folder)))
        by.mail(copy(6, 0, WEEKLY) if of_occurrence else copy(6))
        newest = 0
        for index, route, sleeps in deliveries:
            sequence = 1 + index % len(days)
            day = days[sequence - 1]
            if not of_occurrence:
                events = [copy(day, sequence)]
            elif route in ("mail", "forward"):
                events = [moved(13, day + 7, sequence)]
            else:
                events = [copy(6, 0, WEEKLY), moved(13, day + 7, sequence)]
            getattr(by, route)(*events)
            newest = newest if route == "forward" else max(newest, sequence)
            if sleeps:
                by.night()
        true_day = [6, *days][newest]
        assert by.night() == ([6, true_day + 7, 20] if of_occurrence else [true_day])
        by.life.home.close()


def test_an_occurrence_that_is_mailed_before_its_series(by):
    by.mail(moved(13, 14, 1))
    by.mail(copy(6, 0, WEEKLY))
    assert by.night() == [6, 14, 20]


@pytest.mark.parametrize("route", ["load", "drop", "mail", "forward"])
def test_an_old_series_does_not_undo_a_moved_occurrence(by, route):
    by.load(copy(6, 0, WEEKLY), moved(13, 14, 1))
    getattr(by, route)(copy(6, 0, WEEKLY))
    assert by.night() == [6, 14, 20]


@pytest.mark.parametrize("route", ["load", "rewrite"])
def test_an_exception_that_is_taken_out_again(by, route):
    getattr(by, route)(copy(6, 0, WEEKLY), moved(13, 14, 1))
    getattr(by, route)(copy(6, 0, WEEKLY, stamp=5))
    assert by.night() == [6, 13, 20]
    by.drop(copy(6, 0, WEEKLY), moved(13, 14, 1))
    assert by.night() == [6, 13, 20]


def test_a_later_series_without_a_mailed_exception_asks_the_owner(by):
    by.mail(copy(6, 0, WEEKLY))
    by.mail(moved(13, 14, 1))
    by.night()
    by.mail(copy(6, 2, WEEKLY))
    assert (by.night(), by.flagged(), len(by.proposed())) == ([6, 14, 20], True, 1)


def test_a_mailed_series_keeps_the_exceptions_that_only_the_calendar_has(by):
    by.rewrite(copy(6, 0, WEEKLY), moved(13, 14, 1))
    by.mail(copy(6, 0, WEEKLY, stamp=5, title="Poker night"))
    assert (by.night(), by.life.event("E1")["title"]) == ([6, 14, 20], "Poker night")


def test_dreams_model_cannot_apply_a_guests_cancellation_either(by):
    by.mail(copy(6))
    by.mail(copy(6, 1), sender=GUEST, method="CANCEL")
    with ModelServer() as server:
        server.correct("Status: cancelled", "E1", status="cancelled")
        by.life.configure(server.config("openai"))
        assert dreaming.dream(by.life.home).calls
    assert (by.night(), by.flagged()) == ([6], True)


def test_the_owners_edit_of_a_calendar_that_lags_is_applied_alone(by):
    by.rewrite(copy(6))
    by.mail(copy(7, 1))
    by.rewrite(copy(6, 0, "LOCATION:9 Birch Road", stamp=5))
    assert (by.night(), by.life.event("E1")["location"]) == ([7], "9 Birch Road")


def test_a_server_that_goes_back_flags_and_is_not_followed(by):
    with caldav_server() as account:
        feed = account.url.replace("//", f"//me:{account.password}@") + "me/home/"
        by.life.configure(
            f'[sources.feed]\nkind = "ics"\nurl_command = "echo {feed}"\n'
            f'[sources.dav]\nkind = "caldav"\nurl = "{account.url}"\nuser = "me"\n'
            f'password_command = "echo {account.password}"\n'
        )
        for event, day, doubts in ((copy(7, 1), 7, 0), (copy(6), 7, 2), (copy(8, 2), 8, 0)):
            account.put(vcalendar(event))
            by.life.clock.advance(60)
            for name in ("feed", "dav"):
                by.collect(name)
            assert (by.night(), len(by.proposed())) == ([day], doubts)


@pytest.mark.parametrize("first", ["mail", "rewrite"])
@pytest.mark.parametrize(
    ("event", "method"),
    [
        (copy(6, 2), "CANCEL"),
        (copy(6, 0), "CANCEL"),
        (copy(6, 99, stamp=23, organizer=GUEST), "CANCEL"),
        (copy(6, 2, organizer=""), "CANCEL"),
        (copy(9, 99, stamp=23), "REQUEST"),
        (copy(9, 2).replace("ORGANIZER:", f'ORGANIZER;SENT-BY="mailto:{GUEST}":'), "REQUEST"),
        (copy(9, 2, organizer=""), "PUBLISH"),
        (moved(6, 6, 2), "CANCEL"),
    ],
)
def test_a_guests_change_only_flags_and_proposes(by, first, event, method):
    getattr(by, first)(copy(6, 1))
    by.mail(event, sender=GUEST, method=method)
    assert (by.night(), by.flagged(), by.proposed()) == ([6], True, [DOUBTS["foreign"]])
    assert cited_entries(by.life.home.db, 2)[0][1] == DOUBTS["foreign"]
    by.mail(copy(7, 2))
    assert by.night() == [7]


def test_the_organizer_undoes_a_guests_cancellation_that_the_owner_confirmed(by):
    by.mail(copy(6))
    by.mail(copy(6, 9), sender=GUEST, method="CANCEL")
    decisions.confirm(by.life.home, by.life.home.db.value("SELECT max(id) FROM changes"))
    assert by.night() == [-6]
    by.mail(copy(6, 1, "LOCATION:9 Birch Road"))
    assert by.night() == [6]


def test_the_organizer_cancels_and_invites_again(by):
    by.mail(copy(6))
    by.mail(copy(6, 1), method="CANCEL")
    assert by.night() == [-6]
    by.mail(copy(6, 2))
    assert by.night() == [6]


def test_a_guest_who_brings_the_first_copy_gains_nothing(by):
    by.forward(copy(6, 99, stamp=1))
    by.mail(copy(6, 100, stamp=2), sender=GUEST, method="CANCEL")
    assert by.night() == [6]
    by.mail(copy(7, 1, stamp=3))
    assert by.night() == [7]


def test_the_owners_calendar_overrules_a_mail_on_who_organizes(by):
    by.mail(copy(6, 99, stamp=1, organizer=GUEST), sender=GUEST)
    by.rewrite(copy(7, 1, stamp=2))
    by.mail(copy(7, 100, stamp=3, organizer=GUEST), sender=GUEST, method="CANCEL")
    assert by.night() == [7]


@pytest.mark.parametrize(
    ("organizer", "first", "later"),
    [
        (f'ORGANIZER;SENT-BY="mailto:pa@example.org":mailto:{ORGANIZER}', ORGANIZER, "pa@example.org"),
        (f"ORGANIZER:MAILTO:{ORGANIZER.upper()}", "bookings@desk.example", "bookings@desk.example"),
        (f"ORGANIZER:mailto:{ORGANIZER}", "bookings@desk.example", ORGANIZER),
        (f"ORGANIZER:mailto:{ORGANIZER}", ORGANIZER, "calendar-notification@google.com"),
        (f"ORGANIZER;EMAIL={ORGANIZER}:mailto:2_x@imip.me.com", "noreply@email.apple.com", ORGANIZER),
        ("ORGANIZER:mailto:club@group.calendar.google.com", GUEST, GUEST),
        ("CLASS:PUBLIC", "desk@clinic.example", "desk@clinic.example"),
    ],
)  # fmt: skip
def test_those_who_mail_for_the_organizer_are_followed(by, organizer, first, later):
    by.mail(copy(6, 0, organizer, organizer=""), sender=first)
    by.mail(copy(7, 1, organizer, organizer=""), sender=later)
    assert (by.night(), by.flagged()) == ([7], False)


def test_an_entry_deleted_while_its_source_was_away_flags(by):
    by.rewrite(copy(6), copy(9, uid="u2", title="Quiz"))
    config = by.life.home.config.sources["watched"]
    source_admin.remove(by.life.home, "watched")
    (by.folder / "calendar.ics").write_text(vcalendar(copy(9, uid="u2", title="Quiz")))
    source_admin.add(by.life.home, config)
    by.collect()
    assert by.life.home.db.column("SELECT external_id FROM messages WHERE deleted") == ["u1"]
    assert by.flagged()


def test_an_old_copy_does_not_hide_a_deletion(by):
    by.rewrite(copy(7, 1), copy(9, uid="u2", title="Quiz"))
    by.drop(copy(6))
    by.rewrite(copy(9, uid="u2", title="Quiz"))
    assert by.flagged()


@pytest.mark.parametrize("route", TRUSTED_ROUTES)
def test_a_move_that_cannot_be_read_warns_its_event(by, route):
    by.rewrite(copy(6))
    assert "could not be read" not in by.life.brief()
    getattr(by, route)(
        copy(7, 1).replace("DTSTART:", "DTSTART;TZID=Mars:").replace("200000Z", "200000")
    )
    assert by.life.home.db.rows("SELECT item_id, cause FROM holes") == [(1, "unreadable")]


def test_mailed_updates_cost_no_more_each_as_they_pile_up(tmp_path):
    def steps(updates):
        by = Routes(Life(tmp_path / str(updates)))
        by.mail(copy(6))
        mails = (by.raw_mail(copy(7 + n % 9, n + 1, stamp=1)) for n in range(updates))
        path = tmp_path / "all.mbox"
        path.write_text("".join(f"From x Thu Mar  4 12:00:00 2027\n{mail}\n" for mail in mails))
        counted = []
        by.life.home.db.connection.set_progress_handler(lambda: counted.append(1), 1000)
        import_files(by.life.home, [path])
        assert (by.night(), by.flagged()) == ([7 + (updates - 1) % 9], False)
        return len(counted)

    assert steps(1000) < 12 * steps(100)


@pytest.mark.parametrize("name", ["cal-uid-changes", "cal-uid-reused"])
def test_downloads_that_change_or_reuse_uids(home_path, name):
    expected = json.loads((DATA / "files" / f"{name}.expect.json").read_text())
    life = Life(home_path, zone=expected["tz"])
    for file_name in [f"{name}.ics", *expected["then_import"]] * 2:
        import_files(life.home, [DATA / "files" / file_name])
    events = life.call("events", **{"from": "2027-03-01", "to": "2027-05-01"})["events"]
    found = [{"title": event["title"], "start": event["start"]} for event in events]
    assert found == expected["occurrences"]


def test_a_watched_calendar_with_new_uids_each_time_adds_nothing(by):
    for uid in "abc":
        by.rewrite(copy(6, uid=uid))
    assert (by.night(), by.life.home.db.value("SELECT count(*) FROM messages")) == ([6], 1)


def test_an_organizers_renaming_and_moving_is_no_reused_uid(by):
    by.load(copy(6))
    by.load(copy(7, stamp=1, title="Cards"))
    assert by.night() == [7]


@pytest.fixture
def upgraded(tmp_path):
    """Format 1, after an update by mail, a guest's cancellation, and two purges."""
    with tarfile.open(DATA / "homes" / "format-1-calendar.tar.gz") as stored:
        stored.extractall(tmp_path, filter="data")
    return Routes(Life(tmp_path, "2027-03-04T14:00"))


def test_entries_of_format_1_are_ordered_and_guarded(upgraded):
    by = upgraded
    assert by.night()[0] == 7
    by.forward(copy(6))
    by.drop(copy(6))
    by.mail(copy(7, 5, organizer=GUEST), sender=GUEST, method="CANCEL")
    assert by.night()[0] == 7
    by.mail(copy(8, 2))
    assert by.night()[0] == 8


def test_what_format_1_purged_stays_away_and_its_changes_arrive(upgraded):
    by, db = upgraded, upgraded.life.home.db
    before = db.value("SELECT count(*) FROM messages")
    line = {"id": "m1", "thread": "t", "sender": "Jo", "text": "the code is zebra"}
    by.load(copy(20, 0, "DESCRIPTION:zebra", uid="u2", title="Quiz", stamp=9))
    by.write("chat.jsonl", json.dumps(line) + "\n")
    assert db.value("SELECT count(*) FROM messages") == before
    by.load(copy(21, 1, "DESCRIPTION:zebra", uid="u2", title="Quiz", stamp=10))
    assert (by.life.event("E2")["new"], by.night()[1]) == (1, 21)
    by.write("chat.jsonl", json.dumps(line | {"text": "zebra or not"}) + "\n", "a")
    edit = {"text": "Sunday then", "edited_at": by.life.clock.now()}
    by.write("chat.jsonl", json.dumps(line | edit) + "\n", "a")
    texts = db.column("SELECT text FROM messages WHERE id > ?", [before])
    assert (len(texts), texts[-1], "zebra" in "".join(texts)) == (3, "Sunday then", False)
