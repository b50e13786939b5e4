import subprocess
import sys

import pytest

from memcal_tui.alerts import delivery, desktop, raising
from memcal_tui.alerts.notices import Notice
from memcal_tui.alerts.ntfy import NtfyTopic, split_url
from memcal_tui.api.owner import loose_end_actions, owner_actions, privacy
from memcal_tui.api.owner.reminders import reminder_words, set_reminder
from memcal_tui.api.views.alerts_view import take, trouble
from memcal_tui.clock import HOUR
from memcal_tui.engine.outlets import Outlets
from memcal_tui.errors import MemcalError
from memcal_tui.memory.events.event_write import Write, write
from tests.support.desktop_bus import notification_service, private_bus
from tests.support.invitations import Routes, copy
from tests.support.life import NEW_PLAN, SUNDAY, engine_on
from tests.support.ntfy import ntfy_server
from tests.support.servers import eventually, free_port
from tests.support.wire import memcal

POKER = "Poker, Sat 6 Mar, 8 pm"
LEAD = ("A plan may have changed", POKER)


@pytest.fixture(scope="module")
def ntfy():
    with ntfy_server() as server:
        yield server


@pytest.fixture
def friday(life):
    """Poker is tomorrow."""
    life.plan()
    life.clock.set("2027-03-05T12:00")
    return life


def correct(life, event=1, **values):
    write(life.home, Write(writer="owner", event=event, values=values))


def configure(life, settings):
    life.configure(
        f"{life.home.config_path.read_text().split('[alerts]')[0]}[alerts]\n{settings}\n"
    )


def test_a_lead_is_told_once_when_its_plan_is_within_two_days(life):
    life.plan()
    life.say(NEW_PLAN)
    assert take(life.home) is None
    life.clock.set("2027-03-04T20:01")
    assert [take(life.home), take(life.home)] == [LEAD, None]
    life.say("Or poker on Monday at 7 pm instead?")
    assert take(life.home) is None
    life.clock.advance(HOUR)
    assert [take(life.home), take(life.home)] == [LEAD, None]


def test_a_calendar_entry_that_moves_is_told(life):
    routes = Routes(life)
    routes.load(copy(6))
    life.clock.set("2027-03-05T12:00")
    routes.load(copy(7, 1))
    assert take(life.home).title == LEAD[0]


def test_chatter_and_a_lead_that_undo_brings_back_are_no_news(friday):
    friday.say("haha nice")
    assert take(friday.home) is None
    lead = int(friday.say(NEW_PLAN)[1:])
    assert take(friday.home) == LEAD
    owner_actions.undo(friday.home, owner_actions.review(friday.home, [lead], 1))
    friday.clock.advance(2 * HOUR)
    assert take(friday.home) is None


@pytest.mark.parametrize("how", ["reviewed", "muted"])
def test_what_is_settled_while_it_waits_is_not_told(friday, how):
    lead = int(friday.say(NEW_PLAN)[1:])
    raising.raise_due(friday.home)
    if how == "muted":
        privacy.set_rule(friday.home, "T1", "mute")
    else:
        owner_actions.review(friday.home, [lead], 1)
    assert take(friday.home) is None


def test_a_reminder_follows_its_event_and_comes_once_after_sleep(friday):
    assert set_reminder(friday.home, 1, "90 min before").words == "90 minutes before"
    correct(friday, start=SUNDAY)
    friday.clock.set("2027-03-07T18:29")
    assert take(friday.home) is None
    assert raising.raise_due(friday.home) == friday.at("2027-03-07T18:30")
    friday.clock.set("2027-03-07T23:00")
    assert [take(friday.home), take(friday.home)] == [("Reminder", "Poker, Sun 7 Mar, 8 pm"), None]


def test_a_series_reminds_each_time_until_it_is_cancelled(life):
    life.plan(recurrence="FREQ=WEEKLY")
    set_reminder(life.home, 1, "a day before")
    for day in (5, 12):
        life.clock.set(f"2027-03-{day:02}T20:00")
        assert take(life.home).text == f"Poker, Sat {day + 1} Mar, 8 pm"
    correct(life, status="cancelled")
    life.clock.set("2027-03-19T20:00")
    assert take(life.home) is None


def test_a_reminder_of_a_muted_plan_has_none_of_its_words(friday):
    set_reminder(friday.home, 1, "sat 9am")
    privacy.set_rule(friday.home, "T1", "mute")
    friday.clock.set("2027-03-06T09:00")
    assert take(friday.home) == ("Reminder", "E1")


def test_a_loose_end_reminds_unless_it_is_done(life):
    for title in ("Send the form", "Pay"):
        values = {"title": title, "kind": "todo", "due": "2027-03-06"}
        item_id = loose_end_actions.write(life.home, values).item_id
        assert set_reminder(life.home, item_id, "the day before").words == "Fri 5 Mar, 9 am"
    loose_end_actions.set_status(life.home, item_id, "done")
    life.clock.set("2027-03-20T09:00")
    assert [take(life.home), take(life.home)] == [
        ("Reminder", "Send the form, due Sat 6 Mar"),
        None,
    ]


@pytest.mark.parametrize(
    ("start", "typed", "words"),
    [
        (SUNDAY, "2h", "2 hours before"),
        (SUNDAY, "Half an hour before", "30 minutes before"),
        (SUNDAY, "two hours before", "2 hours before"),
        (SUNDAY, "tomorrow", "Fri 5 Mar, 9 am"),
        (SUNDAY, "in 20 minutes", "Thu 4 Mar, 12:20 pm"),
        (SUNDAY, "30m", "30 minutes before"),
        (SUNDAY, "off", ""),
        ("2027-03-07", "1 day before", "1 day before, 9 am"),
    ],
)
def test_what_may_be_typed(life, start, typed, words):
    life.plan(start=start)
    set_reminder(life.home, 1, "sat 7am")
    done = set_reminder(life.home, 1, typed)
    assert done.words == words
    done.undo()
    assert reminder_words(life.home, 1) == "Sat 6 Mar, 7 am"


@pytest.mark.parametrize("typed", ["whenever", "today 8am", "99 weeks before", "1 hour later"])
def test_what_may_not(friday, typed):
    with pytest.raises(MemcalError):
        set_reminder(friday.home, 1, typed)


def test_the_command_takes_only_the_right_kind_of_id(today):
    assert "1 hour before" in memcal(today.home.path, "remind", "e1", "1", "hour").stdout
    assert "no loose end L1" in memcal(today.home.path, "remind", "L1", "off").stderr


def test_a_clash_is_told_once_even_between_series(life):
    life.plan(recurrence="FREQ=WEEKLY")
    life.plan("Choir", SUNDAY, "Choir", "choir", recurrence="FREQ=WEEKLY")
    assert take(life.home) is None
    correct(life, 2, start="2027-03-06T20:15:00-05:00")
    assert take(life.home) == ("A new clash", "Choir, Sat 6 Mar, 8:15 pm, clashes with Poker")
    correct(life, 2, location="The hall")
    life.clock.set("2027-03-10T12:00")
    assert take(life.home) is None


def test_the_engine_sends_to_ntfy_once_it_can(friday, ntfy):
    configure(friday, f'ntfy_url = "http://127.0.0.1:{free_port()}/engine"')
    friday.say(NEW_PLAN)
    with engine_on(friday.home):
        assert "ntfy is failing" in eventually(lambda: trouble(friday.home))
        configure(friday, f'ntfy_url = "{ntfy.url}/engine"')
        eventually(lambda: not trouble(friday.home))
    assert ntfy.messages("engine") == [LEAD]
    assert take(friday.home) == LEAD


@pytest.mark.parametrize("was_sent", [False, True])
def test_a_kill_while_sending_to_ntfy(friday, ntfy, monkeypatch, was_sent):
    configure(friday, f'ntfy_url_command = "echo {ntfy.url}/kill{was_sent}"')
    correct(friday, title="Pöker ♠")
    set_reminder(friday.home, 1, "2 days before")
    raising.raise_due(friday.home)
    send = NtfyTopic.send

    def dying(*arguments):
        if was_sent:
            send(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(NtfyTopic, "send", dying)
        delivery.deliver(friday.home, "ntfy")
    for _ in range(2):
        delivery.deliver(friday.home, "ntfy")
    assert ntfy.messages(f"kill{was_sent}") == [("Reminder", "Pöker ♠, Sat 6 Mar, 8 pm")]


@pytest.mark.parametrize(
    "url", ["ntfy.example.org", "http://ntfy.example.org/a", "https://a:b@example.org/a"]
)
def test_an_ntfy_url_needs_tls_a_topic_and_no_password(url):
    with pytest.raises(MemcalError):
        split_url(url)


@pytest.mark.skipif(sys.platform != "linux", reason="D-Bus")
def test_the_desktop_gets_it_once_it_is_there(friday, monkeypatch):
    configure(friday, "desktop = true")
    correct(friday, title="<b>Poker</b>")
    set_reminder(friday.home, 1, "2 days before")
    raising.raise_due(friday.home)
    with private_bus() as address:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        with pytest.raises(MemcalError, match="No desktop"):
            delivery.deliver(friday.home, "desktop")
        with notification_service(address) as shown:
            for _ in range(2):
                delivery.deliver(friday.home, "desktop")
    assert shown == [("Reminder", "&lt;b&gt;Poker&lt;/b&gt;, Sat 6 Mar, 8 pm")]


def test_on_macos_the_words_are_arguments_and_not_script(monkeypatch):
    commands = []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(subprocess, "run", lambda command, **_: commands.append(command))
        desktop.show(Notice("Reminder", '-e "quoted"'))
    assert commands[0][-3:] == ["--", "Reminder", '-e "quoted"']
    assert "quoted" not in " ".join(commands[0][:-1])


def test_with_nothing_due_no_work_starts(friday):
    configure(friday, '[publish]\nkind = "file"\npath = "memcal.ics"')
    set_reminder(friday.home, 1, "1h")
    outlets = Outlets()

    def workers_after_a_tick():
        friday.clock.advance(1)
        outlets.tick(friday.home)
        workers = [duty.worker for duty in outlets.duties.values() if duty.worker]
        for worker in workers:
            worker.join()
        return workers

    settled = [workers_after_a_tick() for _ in range(3)][-1]
    assert (friday.home.path / "memcal.ics").exists()
    assert [workers_after_a_tick() for _ in range(60)][-1] == settled
