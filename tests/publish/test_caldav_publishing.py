"""Against a real Radicale. The phone is an HTTP client that edits what it finds there."""

import re
from itertools import count

import icalendar
import pytest

from memcal_tui.api.collector import Collector
from memcal_tui.api.owner import backups, owner_actions, privacy, publishing
from memcal_tui.api.views import alerts_view, status_view
from memcal_tui.errors import MemcalError
from memcal_tui.memory import events
from memcal_tui.memory.events.calendar.own_calendar import own_calendar_differs
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.publish.caldav_calendar import PublishedCalendar
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.life import NEW_PLAN, SUNDAY, engine_on
from tests.support.servers import eventually, free_port

_users = count()


@pytest.fixture(scope="module")
def server():
    with caldav_server() as account:
        yield account


class Phone:
    def __init__(self, life, account):
        self.life, self.home, self.account = life, life.home, account
        self.configure(account.url)

    def configure(self, url):
        """The account is a source too."""
        sign_in = f'user = "{self.account.user}"\npassword_command = "echo {self.account.password}"'
        self.life.configure(
            f'[publish]\nkind = "caldav"\nurl = "{url}"\n{sign_in}\n'
            f'[sources.cal]\nkind = "caldav"\nurl = "{self.account.url}"\n{sign_in}\n'
        )

    def publish(self, **options):
        return publishing.publish(self.home, **options)

    def collect(self):
        collector = Collector(self.home, self.home.config.sources["cal"])
        collector.collect()
        collector.close()

    def files(self, calendar="memcal"):
        found = self.account.folder.glob(f"data/*/{self.account.user}/{calendar}/*.ics")
        return {path.name: path.read_text() for path in found}

    def entries(self):
        text = self.account.http.get("memcal/")
        held = icalendar.Calendar.from_ical(text.text).walk("VEVENT") if text.is_success else []
        return sorted((str(one["SUMMARY"]), f"{one.start:%a %d %H:%M}") for one in held)

    def edit(self, *replacements):
        (name,) = self.files()
        text = self.account.http.get(f"memcal/{name}").text.replace("\r\n ", "")
        for old, new in replacements:
            text, found = re.subn(old, new, text)
            assert found, text
        self.account.http.put(f"memcal/{name}", content=text).raise_for_status()

    def delete_all(self):
        for name in self.files():
            self.account.http.delete(f"memcal/{name}").raise_for_status()

    def correct(self, event=1, occurrence="", **values):
        self.life.clock.advance(60)
        request = Write(writer="owner", event=event, occurrence=occurrence, values=values)
        return write(self.home, request).change

    def notice(self):
        return own_calendar_differs(self.home.db, events.load(self.home.db, 1), self.life.clock)


@pytest.fixture
def phone(life, server):
    return Phone(life, server.another_user(f"user{next(_users)}"))


def test_the_engine_moves_poker_and_nothing_echoes(life, phone):
    phone.account.put(vcalendar(vevent("own", title="Dinner")))
    own = phone.files("home")
    poker = life.plan(people=["Jordan"])
    with engine_on(life.home):
        eventually(lambda: phone.entries() == [("Poker", "Sat 06 20:00")])
        moved = life.correct(poker, life.say(NEW_PLAN), start=SUNDAY, location="9 Birch Road")
        owner_actions.confirm(life.home, int(moved["change"][1:]))
        eventually(lambda: phone.entries() == [("Poker", "Sun 07 20:00")])
    phone.collect()
    assert [one["title"] for one in life.call("events")["events"]] == ["Dinner", "Poker"]
    assert (life.event(poker)["new"], life.event(poker)["possible"]) == (0, 0)
    assert len(life.call("search", source="cal")["messages"]) == 1
    assert phone.files("home") == own
    (text,) = phone.files().values()
    assert "9 Birch Road" in text
    assert not re.search("ATTENDEE|ORGANIZER|Jordan|Moving", text)
    assert phone.publish() == (1, 0, 0, 0)


@pytest.mark.parametrize("how", ["undo", "cancel", "mute", "purge"])
def test_it_retracts(life, phone, how):
    life.plan()
    phone.publish()
    {
        "undo": lambda: owner_actions.undo(life.home, 1),
        "cancel": lambda: phone.correct(status="cancelled"),
        "mute": lambda: privacy.set_rule(life.home, "T1", "mute"),
        "purge": lambda: privacy.purge(life.home, [1]),
    }[how]()
    assert phone.publish().retracted == 1
    assert phone.entries() == []


@pytest.mark.parametrize("keeps_marks", [True, False])
def test_an_edit_on_the_phone_is_the_owners_correction(life, phone, keeps_marks):
    poker = life.plan()
    phone.publish()
    alarm = "BEGIN:VALARM\r\nACTION:DISPLAY\r\nDESCRIPTION:x\r\nTRIGGER:-PT5M\r\nEND:VALARM\r\n"
    phone.edit(("20270306T200000", "20270306T210000"), ("END:VEVENT", f"{alarm}END:VEVENT"))
    if not keeps_marks:
        phone.edit((r"X-MEMCAL-MARKS.*\n", ""))
    phone.correct(location="9 Birch Road")
    assert phone.publish().edits == 1
    event = life.event(poker)
    assert (event["start"], event["location"]) == ("2027-03-06T21:00:00-05:00", "9 Birch Road")
    assert [change["writer"] for change in event["changes"]].count("owner") == 2
    (text,) = phone.files().values()
    assert "9 Birch Road" in text and "TRIGGER:-PT5M" in text
    owner_actions.undo(life.home, None)
    assert phone.publish().edits == 0
    assert phone.entries() == [("Poker", "Sat 06 20:00")]


def test_an_edit_between_listing_and_writing_is_not_overwritten(life, phone, monkeypatch):
    life.plan()
    phone.publish()
    phone.correct(start=SUNDAY)
    put, edits = PublishedCalendar.put, [("SUMMARY:Poker", "SUMMARY:Cards")]

    def racing(*arguments, **options):
        if edits:
            phone.edit(edits.pop())
        return put(*arguments, **options)

    monkeypatch.setattr(PublishedCalendar, "put", racing)
    phone.publish()
    assert phone.entries() == [("Cards", "Sun 07 20:00")]


@pytest.mark.parametrize(
    ("edited_at", "stands"), [("170030", "Sun 07 20:00"), ("170130", "Sat 06 21:00")]
)
def test_where_both_sides_changed_a_field_the_newer_stands(life, phone, edited_at, stands):
    life.plan()
    phone.publish()
    phone.edit(
        ("20270306T200000", "20270306T210000"),
        ("DTSTAMP:20270304T170000", f"DTSTAMP:20270304T{edited_at}"),
    )
    phone.correct(start=SUNDAY)
    phone.publish()
    assert phone.entries() == [("Poker", stands)]


def test_an_unreadable_edit_is_named_and_holds_up_no_other_entry(life, phone):
    life.plan()
    phone.publish()
    phone.edit(("SUMMARY:Poker", "SUMMARY:Poker\r\nRRULE:FREQ=MINUTELY;COUNT=2"))
    with engine_on(life.home):
        assert "E1 is out of date" in eventually(lambda: alerts_view.trouble(life.home))
        life.plan("Choir", text="Choir", thread="choir")
        eventually(lambda: len(phone.files()) == 2)
    assert "MINUTELY" in "".join(phone.files().values())
    phone.publish(again=True)
    assert "MINUTELY" not in "".join(phone.files().values())
    assert not alerts_view.trouble(life.home)


def test_what_a_restore_has_forgotten_is_not_taken_for_the_owners_edit(life, phone, tmp_path):
    life.plan()
    phone.publish()
    backups.backup(life.home, tmp_path / "before.zip")
    phone.correct(start=SUNDAY)
    life.plan("Choir", text="Choir", thread="choir")
    phone.publish()
    backups.restore(life.home, tmp_path / "before.zip")
    assert phone.publish() == (1, 1, 1, 0)
    assert phone.entries() == [("Poker", "Sat 06 20:00")]


def test_edits_to_occurrences_of_a_series(life, phone):
    life.plan(recurrence="FREQ=WEEKLY;UNTIL=20270331")
    phone.correct(occurrence="2027-03-27", location="Attic")
    phone.publish()
    (uid,) = set(re.findall(r"UID:(.*)", *phone.files().values()))
    at = "TZID=America/New_York:202703"
    moved = vevent(
        uid, f"RECURRENCE-ID;{at}20T200000", "LOCATION:14 Alder St", start=f"DTSTART;{at}21T180000"
    )
    phone.edit(
        ("RRULE:FREQ=WEEKLY", rf"EXDATE;{at}13T200000\r\n\g<0>"),
        ("END:VCALENDAR", rf"{moved}\r\n\g<0>"),
    )
    phone.publish()
    assert [
        (e["start"][8:13], e["status"], e["location"]) for e in life.call("events")["events"]
    ] == [
        ("06T20", "confirmed", "14 Alder St"),
        ("13T20", "cancelled", "14 Alder St"),
        ("21T18", "confirmed", "14 Alder St"),
        ("27T20", "confirmed", "Attic"),
    ]
    assert phone.publish() == (1, 0, 0, 0)


def test_a_deleted_entry_stays_deleted_and_proposes_cancelling(life, phone):
    poker = life.plan()
    phone.publish()
    phone.delete_all()
    assert [phone.publish().edits, phone.publish().edits, phone.entries()] == [1, 0, []]
    assert "may have changed" in life.brief()
    phone.publish(again=True)
    assert len(phone.entries()) == 1
    owner_actions.confirm(life.home, 2)
    assert life.event(poker)["status"] == "cancelled"


@pytest.mark.parametrize("how", ["emptied", "deleted"])
def test_a_lost_calendar_is_filled_again_and_cancels_nothing(life, phone, how):
    for title in "ABC":
        life.plan(title, text=title, thread=title)
    phone.publish()
    phone.delete_all() if how == "emptied" else phone.account.delete(calendar="memcal")
    assert phone.publish() == (3, 3, 0, 0)


def test_a_correction_is_published_until_the_own_calendar_has_it(life, phone):
    phone.account.put(vcalendar(vevent("own")))
    phone.collect()
    assert (phone.publish().entries, phone.notice()) == (0, None)
    phone.correct(start=SUNDAY)
    phone.publish()
    assert phone.entries() == [("Poker", "Sun 07 20:00")]
    assert phone.notice() == "Your own calendar still has the old time: Sat 6 Mar, 8 pm."
    for day in "78":
        start = f"DTSTART;TZID=America/New_York:2027030{day}T200000"
        phone.account.put(vcalendar(vevent("own", f"SEQUENCE:{day}", start=start)))
        life.clock.advance(60)
        phone.collect()
        phone.publish()
        assert (phone.entries(), phone.notice()) == ([], None)


def test_of_an_own_series_only_the_corrected_occurrence_is_published(life, phone):
    phone.account.put(vcalendar(vevent("own", "RRULE:FREQ=WEEKLY")))
    phone.collect()
    phone.correct(occurrence="2027-03-06", status="cancelled")
    assert phone.notice() == "Your own calendar still has it on Sat 6 Mar, 8 pm."
    phone.correct(occurrence="2027-03-13", start="2027-03-12T19:00:00-05:00")
    phone.publish()
    assert phone.entries() == [("Poker", "Fri 12 19:00")]
    phone.edit(("20270312T19", "20270312T18"))
    phone.publish()
    assert life.event("E1@2027-03-13")["start"] == "2027-03-12T18:00:00-05:00"


class Killed(BaseException):
    pass


@pytest.mark.parametrize("after_the_write", [False, True])
def test_a_kill_at_every_write_doubles_nothing(life, phone, monkeypatch, after_the_write):
    real, survivals = PublishedCalendar._write, []

    def dying(*arguments):
        if survivals:
            return survivals.pop() and real(*arguments)
        if after_the_write:
            real(*arguments)
        raise Killed

    def publish_through_kills():
        for _ in range(2):
            with pytest.raises(Killed):
                phone.publish()
            survivals[:] = [] if after_the_write else [True]
        with monkeypatch.context() as spared:
            spared.setattr(PublishedCalendar, "_write", real)
            assert phone.publish().edits == 0
        survivals.clear()

    monkeypatch.setattr(PublishedCalendar, "_write", dying)
    for title in "ABC":
        life.plan(title, text=title, thread=title)
    publish_through_kills()
    phone.correct(1, status="cancelled")
    phone.correct(2, start=SUNDAY)
    with pytest.raises(Killed):
        phone.publish()
    phone.correct(1, status="confirmed")
    phone.correct(2, start="2027-03-08T20:00:00-05:00")
    phone.correct(3, title="D")
    publish_through_kills()
    assert phone.entries() == [("A", "Sat 06 20:00"), ("B", "Mon 08 20:00"), ("D", "Sat 06 20:00")]
    assert "may have changed" not in life.brief()


def test_being_offline_is_named_and_made_up_for(life, phone):
    life.plan()
    phone.configure(f"http://127.0.0.1:{free_port()}/")
    with engine_on(life.home):
        assert "could not be reached" in eventually(lambda: alerts_view.trouble(life.home))
        assert "failing since 12" in status_view.facts(life.home)["Publishing"]
        phone.configure(phone.account.url)
        eventually(lambda: phone.entries() and not alerts_view.trouble(life.home))


def test_a_url_may_name_a_new_calendar_but_not_the_owners(life, phone):
    life.plan()
    phone.account.put(vcalendar(vevent("own")))
    phone.configure(f"{phone.account.url}{phone.account.user}/home/")
    with pytest.raises(MemcalError, match="entries of your own"):
        phone.publish()
    phone.configure(f"{phone.account.url}{phone.account.user}/plans/")
    phone.publish()
    assert [len(phone.files(name)) for name in ("home", "plans", "memcal")] == [1, 1, 0]
