"""Dream opens and closes loose ends, carries unsettled plans, and reads what was skipped."""

import json

from memcal_tui.api.owner import dreaming, privacy
from memcal_tui.clock import DAY
from memcal_tui.memory.items import decisions, reviewing
from tests.support.dreaming import git, sound_journal
from tests.support.tracking import ASK, FRIDAY, listed, mine, track

DONE = [{"field": "status", "value": "done"}]


def test_it_opens_a_to_do_and_closes_it_on_the_owners_word(life, server, nights, provider):
    life.say(ASK, "flat", "Robin")
    server.on(ASK, "loose_end", kind="todo", title="Send the lease", due=FRIDAY, who="Robin")
    nights.dream()
    assert (listed(life)["L1"]["due"], nights.backlog()) == (FRIDAY, [])
    life.clock.advance(DAY)
    mine(life, "I mailed the lease this morning")
    server.on("mailed the lease", "loose_end_update", loose_end="L1", set=DONE)
    nights.dream()
    assert (listed(life), nights.backlog()) == ({}, [])
    held = json.loads(git(life.home, "show", "HEAD:loose_ends/0000/L1.json"))
    assert (held["status"], held["evidence"]["status"][:2]) == ("done", "M2")
    assert "L1" in sound_journal(life.home)[-1]
    nights.assert_next_is_idle()


def test_a_closing_that_the_words_do_not_give_leaves_the_flag(life, server, nights):
    track(life)
    mine(life, "I'll send the lease tonight")
    server.on("lease tonight", "loose_end_update", loose_end="L1", set=DONE)
    nights.dream()
    end = listed(life)["L1"]
    assert (end["new"], len(end["proposals"])) == (1, 1)


def test_an_undone_loose_end_does_not_come_back(life, server, nights):
    life.say(ASK, "flat", "Robin")
    server.on(ASK, "loose_end", kind="todo", title="Send the lease")
    nights.dream()
    decisions.undo(life.home, 1)
    life.say("thanks", "flat", "Robin")
    nights.dream()
    assert listed(life) == {}


def unsettled_dinner(life, server, nights):
    mine(life, "dinner at Luigi's next week?")
    server.on("dinner at Luigi's next week?", "unsettled", title="Dinner with Robin")
    nights.dream()
    assert (listed(life)["L1"]["kind"], nights.backlog()) == ("unsettled", [])
    life.clock.advance(DAY)
    server.requests.clear()


def test_an_unsettled_plan_carries_its_messages_until_it_becomes_an_event(life, server, nights):
    unsettled_dinner(life, server, nights)
    life.say("maybe, not Monday though", "flat", "Robin")
    server.on("not Monday though", "unsettled", title="", loose_end="L1")
    nights.dream()
    life.clock.advance(DAY)
    server.requests.clear()
    life.say("Dinner Tuesday at 7 pm then", "another app", "Robin")
    start = "2027-03-09T19:00"
    server.on("Tuesday at 7 pm", "new_event", title="Supper", start=start, settles="L1")
    nights.dream()
    assert "Luigi's next week" in nights.all_sent()
    assert "not Monday though" in nights.all_sent()
    end = listed(life, closed=True)["L1"]
    assert (end["status"], end["event"]) == ("done", "E2")


def test_a_muted_message_is_not_carried(life, server, nights):
    unsettled_dinner(life, server, nights)
    privacy.set_rule(life.home, "T1", "mute")
    life.say("hello", "other")
    nights.dream()
    assert "L1" in nights.all_sent()
    assert "Luigi" not in nights.all_sent()


def test_with_no_model_one_ends_as_an_event_and_another_runs_out(life):
    track(life, "Dinner Tuesday 7 pm, maybe?", "Dinner with Robin", "unsettled")
    track(life, "We should go climbing sometime", "Climbing", "unsettled")
    life.call("add", title="Dinner", start="2027-03-09T19:00-05:00", evidence=life.quoting("M1"))
    life.clock.advance(14 * DAY)
    run = dreaming.dream(life.home)
    assert "Dropped, unsettled for 14 days: L2." in run.remarks
    ends = listed(life, closed=True)
    assert (ends["L1"]["event"], ends["L2"]["status"]) == ("E3", "dropped")
    assert sound_journal(life.home)[-1].startswith("Dreaming")


def test_it_reads_what_the_owner_skipped_and_only_once(life, server, nights):
    skipped = life.say(ASK, "flat", "Robin")
    reviewing.skip(life.home, [int(skipped[1:])])
    server.on(ASK, "loose_end", kind="todo", title="Send the lease")
    nights.dream()
    assert (nights.asked(), list(listed(life))) == ([skipped], ["L1"])
    nights.assert_next_is_idle()
