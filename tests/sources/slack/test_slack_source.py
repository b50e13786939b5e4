import pytest

from memcal_tui.clock import DAY, HOUR
from memcal_tui.errors import SourceError
from memcal_tui.sources.chat_messages import UNSHOWN
from memcal_tui.sources.slack import slack_source
from tests.support.slack import slack_workspace


@pytest.fixture
def slack(clock):
    with slack_workspace(clock.now) as workspace:
        yield workspace


@pytest.fixture
def follower(slack, follow, clock):
    return follow(slack, clock)


def changes(follower):
    return [(each.id.rpartition(":")[2], each.deleted or each.text) for each in follower.collect()]


def test_a_first_collection_is_paged_and_recent_first(slack, follower, clock):
    slack.page_size = 2
    slack.conversations["D1"] = {"id": "D1", "is_im": True, "user": "U2"}
    old = [slack.deliver(f"old {days}", at=clock.now() - days * DAY) for days in range(30, 36)]
    for number in range(3):
        slack.deliver(f"reply {number}", at=clock.now() - 31 * DAY + 1, thread_ts=old[-1])
    slack.deliver("hello <@U2>", channel="D1", user="U1")
    messages = follower.collect()
    assert len({message.id for message in messages}) == 10
    assert [(m.text, m.thread_name, m.sender, m.from_me) for m in messages[:1]] == [
        ("hello @Jordan Pike", "Jordan Pike", "Robin Vale", True)
    ]
    assert follower.source.check() == "2 conversations of robin in Acme"
    assert follower.texts() == []


def test_edits_and_deletions_of_messages_and_replies(slack, follower, clock):
    parent, other = slack.deliver("Saturday"), slack.deliver("other")
    reply = slack.deliver("at 8", thread_ts=parent)
    assert len({message.thread for message in follower.collect()}) == 1
    clock.advance(300)
    slack.edit(parent, "Sunday")
    slack.edit(reply, "at 9")
    assert changes(follower) == [(parent, "Sunday"), (reply, "at 9")]
    clock.advance(DAY)
    assert changes(follower) == []
    for stamp in (parent, other, reply):
        slack.delete(stamp)
    assert sorted(changes(follower)) == [(parent, True), (other, True), (reply, True)]
    assert changes(follower) == []


@pytest.mark.parametrize("days", [2, 400])
def test_a_late_reply_arrives_however_old_its_parent(slack, follower, clock, days):
    parent = slack.deliver("Poker?")
    clock.advance(60)
    slack.deliver("yes", thread_ts=parent)
    follower.collect()
    clock.advance(days * DAY)
    assert follower.texts() == []
    clock.advance(HOUR)
    slack.deliver("moved to Sunday", thread_ts=parent)
    assert follower.texts() == ["moved to Sunday"]
    assert follower.texts() == []


def test_what_cannot_be_read_is_a_named_gap(slack, follower):
    slack.conversations["C2"] = {"id": "C2", "name": "shut"}
    slack.deliver("hi")
    refusals = {"search.messages": "missing_scope", "C2": "channel_not_found"}
    slack.fault = lambda method, arguments: refusals.get(arguments.get("channel", method))
    assert follower.texts() == ["hi"]
    replies, channel = follower.all("gaps")
    assert "search:read" in replies and "#shut" in channel


def test_any_refusal_of_the_search_is_a_named_gap(slack, follower):
    slack.deliver("hi")
    slack.fault = lambda method, _: "method_deprecated" if method == "search.messages" else None
    assert follower.texts() == ["hi"]
    assert "method_deprecated" in follower.all("gaps")[0]


def test_a_bad_message_is_set_aside_once(slack, follower):
    slack.deliver(["not", "text"])
    slack.deliver("hi")
    assert follower.texts() == ["hi"] and len(follower.all("set_aside")) == 1
    assert follower.all("unreadable") == ["slack:C1"]
    assert follower.texts() == [] and not follower.all("set_aside")


def test_a_limit_met_within_a_pass_is_sat_out(slack, follower):
    slack.page_size = 1
    for text in "abc":
        slack.deliver(text)
    limits = [429]
    slack.fault = lambda method, arguments: "cursor" in arguments and limits and limits.pop()
    assert sorted(follower.texts()) == ["a", "b", "c"] and not limits


def test_a_failure_at_any_call_loses_nothing(slack, follow, clock):
    slack.page_size, slack.retry_after = 2, 120
    for days in (50, 45, 40, 3, 2, 1):
        parent = slack.deliver(f"{days}", at=clock.now() - days * DAY)
        slack.deliver(f"re {days}", at=float(parent) + 1, thread_ts=parent)
    everything = set(follow(slack, clock).texts())
    assert len(everything) == 12
    for failing in range(1, len(slack.calls) + 1):
        slack.calls.clear()
        slack.fault = lambda *call, failing=failing: len(slack.calls) == failing and 429
        follower = follow(slack, clock)
        with pytest.raises(SourceError, match="limiting requests") as raised:
            follower.collect()
        assert raised.value.retry_after == 120
        saved = {message.text for message in follower.all("messages")}
        assert saved | set(follower.texts()) == everything


def test_a_channel_joined_later_gives_its_last_month(slack, follower, clock):
    follower.collect()
    slack.conversations["C2"] = {"id": "C2", "name": "new"}
    slack.deliver("ancient", channel="C2", at=clock.now() - 90 * DAY)
    slack.deliver("recent", channel="C2", at=clock.now() - 9 * DAY)
    assert follower.texts() == ["recent"]


def test_a_missing_scope_is_named(slack, follower):
    slack.fault = lambda method, arguments: method == "conversations.history" and "missing_scope"
    with pytest.raises(SourceError, match="user scope channels:history"):
        follower.collect()


def test_a_changed_card_is_an_edit_and_a_late_preview_is_not(slack, follower):
    post = slack.posts["C1"][slack.deliver("Event:", attachments=[{"text": "Saturday"}])]
    follower.collect()
    post["attachments"].append({"from_url": "https://a.example", "text": "A page"})
    assert follower.texts() == []
    post["attachments"][0]["text"] = "Sunday"
    assert follower.texts() == ["Event:\nSunday"]


def test_polls_topics_and_unknown_posts_arrive(slack, follower):
    def section(words):
        return {"type": "section", "text": {"type": "mrkdwn", "text": words}}

    blocks = [section("Which night?"), section("Sat")]
    slack.deliver("Which night?", blocks=blocks)
    slack.deliver("hi", blocks=[{"type": "rich_text", "elements": [{"text": "hi :)"}]}])
    slack.deliver("", attachments=[{"fields": [{"title": "When", "value": "Sunday"}]}])
    slack.deliver("set the channel topic: Sundays", subtype="channel_topic")
    slack.deliver("has joined", subtype="channel_join")
    slack.deliver("", subtype="something_new")
    assert follower.texts() == [
        "Which night?\nSat",
        "hi",
        "When: Sunday",
        "set the channel topic: Sundays",
        UNSHOWN,
    ]
    blocks.append(section("Sun"))
    assert follower.texts() == ["Which night?\nSat\nSun"]


def test_late_edits_are_found_within_hours(slack, follower, clock):
    old = slack.deliver("Saturday", at=clock.now() - 20 * DAY)
    parent = slack.deliver("Poker?", at=clock.now() - 3 * DAY)
    reply = slack.deliver("at 8", at=clock.now() - 2 * DAY, thread_ts=parent)
    follower.collect()
    slack.edit(old, "Sunday")
    slack.edit(reply, "at 9")
    clock.advance(6 * HOUR)
    assert changes(follower) == [(old, "Sunday"), (reply, "at 9")]


def test_a_channel_that_was_left_is_told_once(slack, follower):
    follower.collect()
    del slack.conversations["C1"]
    for expected in (["slack:C1"], []):
        follower.collect()
        assert follower.all("unreadable") == expected


def test_a_cited_post_is_watched_however_old(slack, follow, clock):
    edited, deleted, same = (slack.deliver("Sat", at=clock.now() - d * DAY) for d in (200, 20, 21))
    cited = [f"slack:C1:{stamp}" for stamp in (edited, deleted, same)]
    follower = follow(slack, clock, relied_on=lambda: cited)
    follower.collect()
    slack.edit(edited, "Sun")
    slack.delete(deleted)
    clock.advance(6 * HOUR)
    assert changes(follower) == [(edited, "Sun"), (deleted, True)]


def test_a_search_too_long_to_finish_warns(slack, follower, monkeypatch):
    monkeypatch.setattr(slack_source, "_SEARCH_PAGES", 1)
    slack.page_size = 1
    for expected in ([], ["slack:C1"]):
        slack.deliver("hi")
        follower.collect()
        assert follower.all("unreadable") == expected
