import subprocess
import sys
import threading

from memcal_tui import journal
from memcal_tui.api.owner import dreaming
from memcal_tui.brief.dream_line import dream_lines
from memcal_tui.engine import schedule
from tests.support.dreaming import sound_journal
from tests.support.life import NEW_PLAN, SUNDAY, engine_on
from tests.support.model_server import Response
from tests.support.servers import eventually


def dreams_by(life, moment, *, collected=True):
    """How many have run once the engine has ticked a few times at that moment."""
    life.clock.set(moment)
    if collected:
        life.deliver()
    for _ in range(5):
        schedule.tick(life.home, threading.Event())
        if worker := life.home.kept(schedule.Schedule).worker:
            worker.join()
    return len(dreaming.runs(life.home))


def test_once_a_night_and_not_at_once_on_a_new_home(life):
    assert dreams_by(life, "2027-03-04T12:00", collected=False) == 0
    assert dreams_by(life, "2027-03-04T12:01") == 0
    assert dreaming.next_dream(life.home) == life.at("2027-03-05T03:00")
    assert dreams_by(life, "2027-03-05T02:59") == 0
    assert dreams_by(life, "2027-03-05T03:00") == 1
    assert dreams_by(life, "2027-03-05T23:00") == 1
    assert dreams_by(life, "2027-03-06T03:01") == 2


def test_after_sleep_once_and_after_the_sources(life):
    life.deliver()
    assert dreams_by(life, "2027-03-09T08:00", collected=False) == 0
    assert dreams_by(life, "2027-03-09T08:01") == 1
    assert dreams_by(life, "2027-03-09T09:30") == 1


def test_a_time_that_daylight_saving_skips_or_repeats(life, nights):
    life.deliver()
    nights.set("dream", at="02:30")
    assert dreams_by(life, "2027-03-13T02:30") == 1
    assert dreams_by(life, "2027-03-14T03:30") == 2
    nights.set("dream", at="01:30")
    assert dreams_by(life, "2027-11-07T01:30-04:00") == 3
    assert dreams_by(life, "2027-11-07T01:45-05:00") == 3


def test_a_clock_that_was_ahead_does_not_stop_later_dreams(life):
    life.deliver()
    assert dreams_by(life, "2031-01-01T12:00") == 1
    assert dreams_by(life, "2027-03-05T03:00") == 2
    assert dreams_by(life, "2027-03-05T04:00") == 2


def test_an_outage_is_tried_again_twice_and_named_in_the_brief(life, nights):
    life.say("hello")
    nights.server.interfere = lambda sent, good: Response(status=529)
    hours = ["03:00", "03:30", "04:00", "05:00", "06:00"]
    assert [dreams_by(life, f"2027-03-05T{hour}") for hour in hours] == [1, 1, 2, 3, 3]
    assert "The last dream (05:00) failed" in life.brief()
    nights.server.interfere = lambda sent, good: good
    nights.dream()
    assert "dream" not in life.brief().lower()


def test_an_overdue_dream_is_named(life, nights):
    life.deliver()
    now = life.clock.now()
    assert dream_lines(life.home, now) == []
    assert dream_lines(life.home, now + 2 * 86400) == ["Dream is overdue: none has run yet."]
    nights.dream()
    assert dream_lines(life.home, now + 86400) == []
    assert dream_lines(life.home, now + 2 * 86400) == [
        "Dream is overdue: the last was Thu 4 Mar 12:00."
    ]


def test_the_engine_commits_by_day_and_dreams_by_night(life, server, nights):
    life.plan()
    life.say(NEW_PLAN)
    server.correct(NEW_PLAN, "E1", start="2027-03-07T20:00")
    with engine_on(life.home):
        eventually(lambda: journal.behind(life.home.db) is None)
        assert dreaming.last_dream(life.home) is None
        life.clock.set("2027-03-05T03:00")
        eventually(lambda: (run := dreaming.last_dream(life.home)) and run.state == "done", 120)
    assert life.event("E1")["start"] == SUNDAY and len(sound_journal(life.home)) == 2


def test_an_idle_tick_and_the_list_of_runs_load_nothing_heavy(home_path):
    script = f"""
import sys, threading
from memcal_tui.home import Home
from memcal_tui.api.owner import dreaming
from memcal_tui.engine import schedule
home = Home({str(home_path)!r})
schedule.tick(home, threading.Event()), dreaming.runs(home)
print([name for name in ("dulwich", "anthropic", "sqlmodel", "httpx") if name in sys.modules])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_the_owners_dream_is_not_followed_by_a_scheduled_one(life):
    life.deliver()
    started = []

    def tick_meanwhile(step, share):
        schedule.tick(life.home, threading.Event())
        started.append(life.home.kept(schedule.Schedule).worker)

    dreaming.dream(life.home, tick_meanwhile)
    assert set(started) == {None}


def test_the_engine_loads_the_write_path_before_a_turn_needs_it():
    script = """
import sys
from memcal_tui.engine import supervisor
supervisor._load_what_turns_need()
print("memcal_tui.memory.events.event_write" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"
