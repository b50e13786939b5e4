"""Where mail goes that names its thread poorly, or was thrown away."""

from memcal_tui.sources.records import Message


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
