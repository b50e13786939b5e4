import pytest

from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal
from memcal_tui.sources.records import Message
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY


def open_ids(life, **chosen):
    return [message["id"] for message in life.call("activity", **chosen)["messages"]]


def test_rendering_and_reading_clear_nothing(life):
    event = life.plan()
    message = life.say("lol")
    for _ in range(2):
        assert "New activity" in life.brief()
        assert open_ids(life, event=event) == [message]
        life.call("prefetch", session="s", turn="1", text="where is poker?")


def test_a_link_counts_from_the_first_message_cited(life):
    before = life.say("earlier chat", at="2027-03-01T09:00")
    later = life.say("already here, but later", at="2027-03-02T09:00")
    event = life.plan()
    delayed = life.say("sent earlier, arrived after", at="2027-02-20T09:00")
    assert open_ids(life, event=event) == [later, delayed]
    assert open_ids(life) == [before, later, delayed]


def test_history_counts_by_source_time_alone(life):
    def sent(days_ago, text):
        return Message(text, "t", "Ada", life.clock.now() - days_ago * DAY, text)

    life.deliver(
        sent(50, "Poker on 6 March at 8 pm"), sent(60, "before"), sent(40, "after"), first=True
    )
    event = life.call("add", title="Poker", start=SATURDAY, evidence=life.quoting("M1"))["event"]
    assert (open_ids(life, event=event), open_ids(life)) == (["M3"], [])


def test_holes_and_later_arrivals_stay_open(life):
    event = life.plan()
    first, hole, third = (life.say(text) for text in "abc")
    life.call("review", messages=[first, third], event=event)
    meanwhile = life.say("d")
    assert open_ids(life, event=event) == open_ids(life) == [hole, meanwhile]


def test_a_message_leaves_the_backlog_when_every_event_it_flags_has_had_it(life):
    poker, dinner = life.plan(), life.plan("Dinner", SUNDAY, "Dinner Sunday 8 pm")
    life.call("review", messages=["M2"], event=poker)
    message = life.say("hmm")
    life.call("review", messages=[message], event=poker)
    assert (life.event(poker)["new"], life.event(dinner)["new"], open_ids(life)) == (
        0,
        1,
        [message],
    )
    life.call("review", messages=[message], event=dinner)
    assert open_ids(life) == []


def test_one_review_can_serve_all_events(life):
    events = life.plan(), life.plan("Dinner", SUNDAY, "Dinner Sunday 8 pm")
    assert life.call("review", messages=["M2", life.say("hmm")]) == {"reviewed": 2}
    assert [life.event(event)["new"] for event in events] == [0, 0]
    assert life.brief().count("checked by the assistant, not yet confirmed") == 2


def test_a_review_for_one_event_does_not_dismiss_an_unrelated_message(life):
    event = life.plan()
    unrelated = life.say("the boiler man comes at some point", "landlord", "Pat")
    life.call("review", messages=[unrelated], event=event)
    assert open_ids(life) == [unrelated]


def test_a_review_with_an_unknown_message_clears_nothing(life):
    event = life.plan()
    with pytest.raises(Refusal, match="no message M9"):
        life.call("review", messages=[life.say("a"), "M9"], event=event)
    assert life.event(event)["new"] == 1


def test_links_lapse_two_days_after_the_event_and_return_if_it_moves(life):
    event = life.plan()
    life.clock.set("2027-03-08T19:59")
    in_time = life.say("that was fun")
    assert life.event(event)["new"] == 1
    life.clock.set("2027-03-08T20:01")
    moved = life.say("We never played. Sunday 14th?")
    life.say("and another")
    assert (life.event(event)["new"], open_ids(life, event=event)) == (1, [in_time])
    life.correct(event, moved, start="2027-03-14T20:00:00-04:00")
    assert life.event(event)["new"] == 2


def test_citing_another_thread_links_it(life):
    event = life.plan()
    life.correct(event, life.say(NEW_PLAN, "dm"), start=SUNDAY)
    assert open_ids(life, event=event) == []
    later = life.say("one more thing", "dm")
    assert open_ids(life, event=event) == [later]


def test_pages_are_bounded_and_say_what_they_left_out(life):
    event = life.plan()
    sent = [life.say(f"{n} " + "x" * 9000) for n in range(12)]
    read, cursor = [], None
    while True:
        page = life.call("activity", event=event, cursor=cursor)
        read += [message["id"] for message in page["messages"]]
        assert page["omitted"] == len(sent) - len(read)
        assert all(message["truncated"] for message in page["messages"])
        assert [m["id"] for m in page.get("context", [])] == ([] if cursor else ["M1"])
        if not (cursor := page["next"]):
            break
    assert read == sent
    assert life.call("message", message=sent[0])["text"] == "0 " + "x" * 9000
