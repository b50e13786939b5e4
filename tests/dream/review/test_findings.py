"""Each type of answer, and what it does."""

import pytest

from memcal_tui.api.owner import dreaming, privacy
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.memory.items import decisions
from memcal_tui.memory.notes import note_actions
from memcal_tui.plans.model import Plan
from memcal_tui.sources.records import Entry, Message
from tests.support.dreaming import sound_journal
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY, ZONE
from tests.support.model_server import Response
from tests.support.notes import tell, values


def calendar_says(life, title, start, uid="u1"):
    entry = Entry(uid=uid, plan=Plan(title, start, ZONE), modified_at=life.clock.now())
    text, now = f"{title} {start}", life.clock.now()
    message = Message(uid, uid, "Calendar", now, text, title, calendar=True, entries=(entry,))
    life.deliver(message, source="calendar")
    life.clock.advance(60)


def starts(life):
    return [(each["id"], each["start"]) for each in life.call("events")["events"]]


def test_a_time_without_an_offset_is_on_the_owners_clock_on_that_date(life, server, nights):
    life.say("Dentist on 15 March at 9:30", "clinic")
    server.on("15 March at 9:30", "new_event", title="Dentist", start="2027-03-15T09:30")
    nights.dream()
    assert starts(life) == [("E1", "2027-03-15T09:30:00-04:00")]


def test_a_change_from_an_unlinked_thread_updates_the_event(life, server, nights):
    life.plan()
    life.clock.advance(60)
    life.say("we'll do the usual on Sunday instead", "someone else", from_me=True)
    assert life.event("E1")["possible"] == 0
    server.correct("on Sunday instead", "E1", start="2027-03-07T20:00")
    nights.dream()
    assert starts(life) == [("E1", SUNDAY)]
    life.clock.advance(86400)
    life.say("make it 9 pm")
    server.correct("make it 9 pm", "E1", start="2027-03-07T21:00")
    nights.dream()
    assert nights.incidents("unforeseen_change") == [("chat", 1), ("chat", 0)]


def test_one_plan_told_in_two_threads_is_added_once(life, server, nights):
    life.say("Pottery class Saturday 8 pm", "one")
    life.say("see you at pottery, Saturday at 8 pm", "two")
    server.on("Pottery class Saturday 8 pm", "new_event", title="Pottery class", start=SATURDAY)
    server.on("pottery, Saturday at 8 pm", "new_event", title="Pottery", start=SATURDAY)
    nights.dream()
    assert (starts(life), nights.backlog()) == ([("E1", SATURDAY)], [])


def test_one_occurrence_is_declined_and_another_added(life, server, nights):
    life.plan(recurrence="FREQ=WEEKLY;COUNT=2")
    life.say("I can't make it this Saturday", from_me=True)
    life.say("Extra game on Tuesday 9 March, 8 pm")
    server.on("can't make it", "not_attending", event="E1@2027-03-06")
    server.on("Tuesday 9 March, 8 pm", "new_occurrence", event="E1", start="2027-03-09T20:00")
    nights.dream()
    assert "E1@2027-03-13" in nights.all_sent()
    assert [(each["id"], each["status"]) for each in life.call("events")["events"]] == [
        ("E1@2027-03-06", "declined"),
        ("E1@2027-03-09", "confirmed"),
        ("E1@2027-03-13", "confirmed"),
    ]


def test_a_durable_fact_becomes_a_note_and_stays_undone(life, server, nights):
    message = life.say("Jordan is allergic to walnuts")
    server.on("allergic to walnuts", "fact", subject="Jordan", attribute="allergy", value="walnuts")
    (change,) = nights.changes(nights.dream())
    assert [f"M{quote.message}" for quote in change.evidence] == [message]
    assert "walnuts" in (life.home.path / "journal/notes/0000/N1.json").read_text()
    decisions.undo(life.home, change.id)
    decisions.undo(life.home, life.home.db.value("SELECT id FROM changes WHERE kind = 'review'"))
    assert nights.changes(nights.dream(again=True)) == []
    assert nights.backlog() == []


def test_a_chats_event_and_a_calendars_merge(life, server, nights):
    life.plan()
    calendar_says(life, "Card night", "2027-03-07T01:00:00+00:00")
    calendar_says(life, "Tax office", "2027-03-20T15:00:00+00:00", uid="u2")
    server.on("Card night", "same_event", event="E2", other="E1")
    nights.dream()
    assert len(nights.asked()) == 1
    assert [event for event, _ in starts(life)] == ["E1", "E3"]
    assert life.event("E2")["id"] == "E1"
    assert sound_journal(life.home)[-1].startswith("Dreaming: Merge")
    nights.assert_next_is_idle()


def test_a_model_cannot_merge_unlike_events(life, server, nights):
    life.plan()
    calendar_says(life, "Tax office", "2027-03-20T15:00:00+00:00")
    life.say("hello")
    server.on("hello", "same_event", event="E1", other="E2")
    nights.dream()
    assert len(starts(life)) == 2


def test_with_no_model_calendar_proposals_are_applied_and_nothing_is_sent(
    life, nights, monkeypatch
):
    dreaming.choose_model(life.home, None)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "lying-around")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", nights.server.url)
    calendar_says(life, "Poker", "2027-03-07T01:00:00+00:00")
    calendar_says(life, "Poker", "2027-03-08T01:00:00+00:00")
    life.say("hello")
    assert "1 message went unreviewed" in nights.dream().remarks[-1]
    assert (starts(life), nights.server.requests) == ([("E1", SUNDAY)], [])
    assert sound_journal(life.home)[-1] == 'Dreaming: Correct E1 "Poker": start'


def test_calendar_entries_that_were_copied_cost_nothing(life, nights):
    calendar_says(life, "Poker", "2027-03-07T01:00:00+00:00")
    calendar_says(life, "Poker", "2027-03-08T01:00:00+00:00")
    assert dreaming.preview(life.home) == []
    assert nights.dream().calls == 0


def test_a_model_cannot_clear_an_entry_that_vanished(life, nights):
    calendar_says(life, "Poker", "2027-03-07T01:00:00+00:00")
    gone = Message("u1", "u1", "Calendar", None, "", "Poker", calendar=True, deleted=True)
    life.deliver(gone, source="calendar")
    assert nights.dream().calls == 1
    assert life.event("E1")["new"] == 1


def test_a_draft_is_a_proposal_and_clears_nothing(life, server, nights, provider):
    life.plan()
    message, other = life.say(NEW_PLAN), life.say("hello", "other")
    server.correct(NEW_PLAN, "E1", start="2027-03-07T20:00")
    (proposal,) = dreaming.draft_correction(life.home, 1)
    assert (proposal.outcome, nights.asked()) == ("proposed", [message])
    assert (life.event("E1")["start"], nights.backlog()) == (SATURDAY, [message, other])
    assert dreaming.last_dream(life.home) is None
    decisions.confirm(life.home, proposal.id)
    assert life.event("E1")["start"] == SUNDAY
    assert dreaming.draft_correction(life.home, 1) == []


def test_a_draft_that_cannot_be_made_says_why(life, nights):
    life.say("hello")
    nights.server.interfere = lambda sent, good: Response(status=529)
    with pytest.raises(MemcalError, match="529"):
        dreaming.draft_correction(life.home, 1)
    privacy.set_rule(life.home, "T1", "mute")
    with pytest.raises(Refusal, match="muted"):
        dreaming.draft_correction(life.home, 1)
    dreaming.choose_model(life.home, None)
    with pytest.raises(Refusal, match="No model"):
        dreaming.draft_correction(life.home, 1)


def test_two_plans_at_one_time_with_like_titles_stay_two(life, server, nights):
    for child, place in (("Nora", "Elm Dental"), ("Eli", "Oak Dental")):
        text = f"{child} has the dentist Saturday 8 pm at {place}"
        life.say(text, child)
        title = f"{child} dentist appointment"
        server.on(text, "new_event", title=title, start=SATURDAY, location=place)
    nights.dream()
    assert {each["location"] for each in life.call("events")["events"]} == {
        "Elm Dental",
        "Oak Dental",
    }


def test_a_listed_event_is_not_added_again_under_a_longer_title(life, server, nights):
    life.plan(status="tentative")
    life.say("Confirmed: poker night is Saturday 8 pm", "other")
    server.on("poker night is Saturday 8 pm", "new_event", title="Poker night", start=SATURDAY)
    nights.dream()
    assert (starts(life), nights.backlog()) == ([("E1", SATURDAY)], [])
    assert (life.event("E1")["title"], life.event("E1")["status"]) == ("Poker", "confirmed")


def test_a_proposed_fact_is_reported_and_holds_no_message_open(life, server, nights):
    life.plan()
    life.say("I eat no meat or dairy now")
    server.on("no meat or dairy", "fact", subject="Jordan", attribute="diet", value="vegan")
    assert "memcal note keep" in nights.dream().remarks[-1]
    assert (nights.backlog(), life.event("E1")["new"], values(life)) == ([], 0, [])
    note_actions.keep(life.home, 1)
    assert "memcal note keep" not in nights.dream().remarks[-1]


@pytest.mark.parametrize("forgotten", [False, True])
def test_dream_does_not_note_in_other_words_what_a_message_already_gave(
    life, server, nights, forgotten
):
    life.say("hello all", sender="Riley", from_me=True)
    tell(life, "9 Birch Road", text="We live at 9 Birch Road, Ely, and so does Sam")
    if forgotten:
        note_actions.forget(life.home, 1)
    server.on("We live", "fact", subject="Jordan Lee", attribute="home", value="9 Birch Road, Ely")
    server.on("so does Sam", "fact", subject="Sam", attribute="address", value="9 Birch Road")
    nights.dream()
    noted = [each["subject"] for each in life.call("notes")["notes"]]
    assert noted == (["Sam"] if forgotten else ["Sam", "Jordan"])
