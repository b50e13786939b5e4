"""Where mail goes that names its thread poorly, or was thrown away."""

import pytest

from memcal_tui.api.owner import privacy
from memcal_tui.sources.records import Message
from tests.support.mailing import mail, poker_by_mail


def junk(key, thread, text="Cancelled, sorry", *aliases):
    return Message(key, thread, "Jordan", None, text, thread_aliases=aliases, discarded=True)


def test_discarded_mail_flags_the_event_whose_thread_it_joins(life):
    life.plan()
    life.deliver(junk("b", "a", "Really"), junk("a", "poker group", "Cancelled, sorry", "a"))
    assert life.event("E1")["new"] == 2


def test_nothing_is_stored_of_other_discarded_mail(life):
    life.plan()
    life.say("hello", "gossip")
    life.deliver(junk("a", "zanzibar", "zanzibar"), junk("b", "gossip", "zanzibar", "zanzibar2"))
    life.home.close()
    assert b"zanzibar" not in life.home.database_path.read_bytes()


def test_a_known_message_that_moves_to_the_trash_changes_nothing(life):
    life.plan()
    tally = life.deliver(junk("m1", "poker group", "[trashed] Poker"))
    assert (tally.new, tally.revised, life.event("E1")["new"]) == (0, 0, 0)


@pytest.mark.parametrize("prefix", ["RE:", "AW:", "Re: RE[2]:", "回复：", "SV:", "Odp:"])
def test_a_reply_without_references_joins_the_thread_that_its_sender_wrote_in(life, prefix):
    poker_by_mail(life)
    reply = mail(life, "Kit", f"{prefix} saturday", "Can't make it")
    life.deliver(reply)
    assert life.event("E1")["new"] == 1
    life.deliver(mail(life, "Ada", "Re: saturday", "Nor I", after=[reply.thread[:-2]]))
    assert life.event("E1")["new"] == 2


def test_such_a_reply_joins_in_the_same_batch_and_from_the_trash(life):
    life.deliver(mail(life, "Ada", "Hike", "Sunday?"), mail(life, "Ada", "RE: Hike", "No"))
    assert life.home.db.value("SELECT count(*) FROM threads") == 1
    life.plan("Hike", text="Hike Saturday 8 pm", thread="hike@x")
    life.deliver(Message("a", "hike@x", "Ada", None, "Yes", "Walk", "ada@example.org"))
    thrown_away = mail(life, "Ada", "RE: Walk", "Off")
    thrown_away.discarded = True
    life.deliver(thrown_away)
    assert life.event("E1")["new"] == 2


@pytest.mark.parametrize(("sender", "subject"), [("Eve", "RE: Saturday"), ("Kit", "Saturday")])
def test_a_strangers_reply_and_a_new_mail_with_that_subject_stay_apart(life, sender, subject):
    poker_by_mail(life)
    life.deliver(mail(life, sender, subject, "Hello"))
    assert life.event("E1")["new"] == 0


def test_only_a_thread_that_a_coming_event_rests_on_is_joined_after_months(life):
    poker_by_mail(life, days_ago=100)
    life.deliver(mail(life, "Kit", "Lunch", "Noon?", days_ago=100))
    life.deliver(mail(life, "Kit", "RE: Lunch", "Hm"), mail(life, "Kit", "RE: Saturday", "Off"))
    assert life.event("E1")["new"] == 1
    assert life.home.db.value("SELECT count(*) FROM threads WHERE name = 'Lunch'") == 2


@pytest.mark.parametrize("ruled", ["a", "b"])
@pytest.mark.parametrize("how", ["mute", "exclude", "platform"])
@pytest.mark.parametrize("other", [None, "unmute", "mute"])
def test_joined_threads_keep_the_stricter_rule(life, ruled, how, other):
    life.deliver(mail(life, "Ada", "One", "one", "a"), mail(life, "Kit", "Two", "two", "b"))
    ruled_id, other_id = ("T1", "T2") if ruled == "a" else ("T2", "T1")
    if how == "platform":
        life.deliver(muted={f"{ruled}@x": True})
    else:
        privacy.set_rule(life.home, ruled_id, how)
    if other:
        privacy.set_rule(life.home, other_id, other)
    tally = life.deliver(mail(life, "Ada", "Re: One", "both", after=["a", "b"]))
    life.deliver(muted={"b@x" if ruled == "a" else "a@x": False})
    assert life.call("search")["messages"] == []
    assert tally.excluded == (how == "exclude")
    assert len(privacy.rules(life.home.db)) == 1
