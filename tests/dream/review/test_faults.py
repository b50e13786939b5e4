"""Whatever a model or its server does, nothing is cleared that should stay open."""

import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcal_tui.api.owner import dreaming, privacy
from memcal_tui.dream.llm import exchange, model_client
from tests.support.integrity import assert_whole
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY
from tests.support.model_server import Response


@pytest.fixture
def message(life, server):
    life.plan()
    server.correct(NEW_PLAN, "E1", start="2027-03-07T20:00")
    return life.say(NEW_PLAN)


def still_open(life, nights, message):
    poker = life.event("E1")
    return poker["start"] == SATURDAY and poker["new"] and message in nights.backlog()


FAILURES = {
    "HTTP 429": lambda good: Response(status=429),
    "HTTP 529": lambda good: Response(status=529),
    "HTTP 400": lambda good: Response(status=400),
    "refused the key": lambda good: Response(status=401),
    "HTTP 307": lambda good: Response(status=307, headers={"location": "/elsewhere"}),
    "long pause": lambda good: Response(status=429, headers={"retry-after": "86400"}),
    "refused to answer": lambda good: Response(good.answer, stop="refusal"),
    "cut off": lambda good: Response(good.answer, stop="max_tokens"),
    "before it had finished": lambda good: Response(good.answer, "schema_enforcement_failed"),
    "not in the form": lambda good: Response("Sure! Poker has moved."),
    "no message": lambda good: Response({"threads": []}),
    "another format": lambda good: Response(raw="<html>"),
    "Check provider": lambda good: Response(raw='{"ok": true}'),
}


@pytest.mark.parametrize("told", FAILURES)
def test_a_failed_call_changes_nothing_and_is_tried_next_time(
    life, nights, provider, message, told
):
    nights.server.interfere = lambda sent, good: FAILURES[told](good)
    assert told in nights.failing_dream().error
    assert still_open(life, nights, message)
    assert len(nights.server.requests) <= 3
    nights.server.interfere = lambda sent, good: good
    nights.dream()
    assert life.event("E1")["start"] == SUNDAY


def test_a_time_out(life, nights, provider, message):
    nights.choose(provider, timeout_seconds=0.2)
    nights.server.interfere = lambda sent, good: Response(hang=True)
    assert "in time" in nights.failing_dream().error
    assert still_open(life, nights, message)


def test_a_server_that_is_down(life, nights, provider, message, monkeypatch):
    monkeypatch.setattr(model_client, "PAUSES", (0,))
    nights.server.__exit__()
    assert "could not be reached" in nights.failing_dream().error
    assert still_open(life, nights, message)


def test_a_busy_server_is_retried(life, nights, provider, message):
    replies = iter([Response(status=429), Response(status=529)])
    nights.server.interfere = lambda sent, good: next(replies, good)
    assert nights.dream().calls == 1
    assert life.event("E1")["start"] == SUNDAY


def test_an_outage_ends_the_night_early(life, nights):
    for number in range(45):
        life.say("hello", f"thread {number}")
    nights.server.interfere = lambda sent, good: Response(status=529)
    assert nights.failing_dream().calls == 5


@pytest.mark.parametrize(
    "invention",
    [
        {"event": "E77"},
        {"event": "poker"},
        {"evidence": []},
        {"evidence": [{"message": "M999", "quote": NEW_PLAN}]},
        {"evidence": [{"message": "M2", "quote": "Poker is on Sunday now"}]},
        {"set": [{"field": "start", "value": "next Sunday"}]},
        {"set": [{"field": "location", "value": "77 Invented Avenue"}]},
    ],
)
def test_an_invention_leaves_its_message_open_and_is_paid_for_once(
    life, nights, message, invention
):
    def invent(sent, good):
        good.answer["threads"][0]["findings"][0] |= invention
        return good

    nights.server.interfere = invent
    nights.dream()
    assert still_open(life, nights, message)
    assert life.event("E1")["location"] == "14 Alder St"
    proposed = "77 Invented" in str(invention)
    assert nights.incidents("refused_write") == ([] if proposed else [("dream", 1)])
    nights.assert_next_is_idle()
    nights.server.interfere = lambda sent, good: good
    nights.dream(again=True)
    assert life.event("E1")["start"] == SUNDAY


def test_a_good_answer_does_not_clear_the_message_behind_a_bad_one(life, nights, message):
    nights.server.on(NEW_PLAN, "not_attending", event="E77")
    nights.dream()
    assert (life.event("E1")["start"], life.event("E1")["new"]) == (SUNDAY, 1)


def test_a_real_message_that_was_not_shown_is_no_evidence(life, nights, message):
    unseen = life.say(NEW_PLAN, "other")
    life.home.db.run("DELETE FROM backlog WHERE message_id = ?", [unseen[1:]])
    life.home.db.run("DELETE FROM flags WHERE message_id = ?", [unseen[1:]])

    def cite_it(sent, good):
        thread = good.answer["threads"][0]
        thread["findings"][0]["evidence"][0]["message"] = unseen
        return good

    nights.server.interfere = cite_it
    nights.dream()
    assert still_open(life, nights, message)


def test_only_the_messages_accounted_for_are_cleared(life, nights):
    life.plan()
    first, second = life.say("who is in?"), life.say("me")
    elsewhere = life.say("hello", "other")

    def skip(sent, good):
        return Response({"threads": [{"thread": "T1", "findings": [], "read": [first, elsewhere]}]})

    nights.server.interfere = skip
    assert nights.dream().calls == 1
    assert nights.backlog() == [second, elsewhere]


def test_a_message_that_arrives_during_a_dream_stays_flagged(life, nights, message):
    late = []
    nights.server.interfere = lambda sent, good: late.append(life.say("or Monday?")) or good
    nights.dream()
    assert nights.backlog() == late and len(late) == 1
    assert (life.event("E1")["start"], life.event("E1")["new"]) == (SUNDAY, 1)


def test_a_thread_muted_during_the_call_changes_nothing(life, nights, message):
    nights.server.interfere = lambda sent, good: privacy.set_rule(life.home, "T1", "mute") and good
    nights.dream()
    privacy.set_rule(life.home, "T1", "unmute")
    assert still_open(life, nights, message)


@pytest.mark.parametrize("failure", [Response(status=500), Response("no", stop="refusal")])
@pytest.mark.parametrize("budget", [200_000, 3_200])
def test_a_thread_that_always_fails_does_not_starve_the_others(life, nights, failure, budget):
    life.plan()
    poison = life.say("poison")
    for number in range(12):
        life.say("hello", f"thread {number}")
    nights.set("dream", budget_tokens=budget)
    nights.server.interfere = lambda sent, good: failure if poison in sent.asked else good
    for _ in range(1 if budget > 10_000 else 12):
        dreaming.dream(life.home)
    assert nights.backlog() == [poison]


def test_a_silently_cut_prompt_counts_for_nothing_and_is_sent_in_smaller_calls(
    life, nights, provider
):
    sent = [life.say(f"{'word ' * 300}{number}", f"thread {number}") for number in range(20)]

    def small_context(request, good):
        fits = len(request.text) // 4 < 4096
        return good if fits else Response(good.answer, input_tokens=4096)

    nights.server.interfere = small_context
    first, *rest = dreaming.calls_of(life.home, nights.dream())
    assert (first.fault, first.reviewed) == ("cut", 0)
    assert sum(call.reviewed for call in rest) == len(sent)
    assert not any(call.fault for call in rest)


def test_a_cut_off_answer_is_asked_for_in_halves(life, nights):
    for number in range(8):
        life.say(f"message {number}")
    nights.server.interfere = lambda sent, good: (
        Response("{", stop="max_tokens") if len(sent.asked) > 4 else good
    )
    nights.dream()
    assert nights.backlog() == []


def test_a_message_too_long_to_show_whole_stays_open(life, nights):
    nights.choose("openai", context_tokens=4096)
    long, short = life.say("words " * 5000), life.say("short")
    nights.dream()
    assert nights.asked() == [long, short]
    assert nights.backlog() == [long]
    assert nights.dream().calls == 0


def test_no_answer_of_the_right_shape_breaks_the_dream(life, nights, message):
    text = st.sampled_from(
        ["", "E1", "E1@2027-03-06", "E1@9999-99-99", "2027-03-07", "2027-03-07T20:00", "Poker",
         "0001-01-01T00:00", "9999-12-31T23:59-12:00", "FREQ=SECONDLY", "cancelled", "\x00\x1b[2J"]
    )  # fmt: skip
    field = st.sampled_from(["title", "start", "end", "location", "people", "status", "recurrence"])
    names = "event other title start end location recurrence subject attribute value".split()
    kinds = "new_event correction new_occurrence not_attending same_event fact".split()
    finding = st.fixed_dictionaries(
        dict.fromkeys(names, text)
        | {
            "event": st.just("E1") | text,
            "type": st.sampled_from(kinds),
            "set": st.lists(st.fixed_dictionaries({"field": field, "value": text}), max_size=2),
        }
    )
    nights.choose("openai")

    @settings(max_examples=25)
    @given(st.lists(finding, min_size=4, max_size=8))
    def check(findings):
        said = life.say(NEW_PLAN)
        evidence = [{"message": said, "quote": NEW_PLAN}]
        found = [finding | {"evidence": evidence} for finding in findings]
        answer = {"threads": [{"thread": "T1", "findings": found, "read": [said]}]}
        nights.server.interfere = lambda sent, good: Response(answer)
        assert nights.dream().state == "done"

    check()
    assert_whole(life.home)


@pytest.mark.parametrize("filed_under", ["T1", "T2", "T99"])
@pytest.mark.parametrize("event", ["E1", "E77"])
def test_a_finding_goes_with_the_messages_it_cites_wherever_it_is_filed(
    life, nights, filed_under, event
):
    life.plan()
    idle, moved = life.say("who is in?"), life.say(NEW_PLAN, "other")
    finding = {
        "type": "correction",
        "evidence": [{"message": moved, "quote": NEW_PLAN}],
        "event": event,
        "set": [{"field": "start", "value": SUNDAY}],
    }
    threads = [
        {"thread": "T1", "findings": [], "read": [idle]},
        {"thread": "T2", "findings": [], "read": [moved]},
        {"thread": filed_under, "findings": [finding], "read": []},
    ]
    nights.server.interfere = lambda sent, good: Response({"threads": threads})
    changes = nights.changes(nights.dream())
    if event == "E1":
        assert (life.event("E1")["start"], len(changes), nights.backlog()) == (SUNDAY, 1, [])
    else:
        assert moved in nights.backlog()


@pytest.mark.parametrize("status", [429, 503, 529])
def test_an_outage_does_not_send_a_flagged_thread_to_the_back(life, nights, message, status):
    for number in range(8):
        life.say("hello", f"thread {number}")
    nights.server.interfere = lambda sent, good: Response(status=status)
    nights.failing_dream()
    nights.server.requests.clear()
    nights.server.interfere = lambda sent, good: good
    nights.dream()
    assert nights.asked()[0] == message


def test_a_providers_own_count_is_never_taken_for_a_cut(monkeypatch):
    request = exchange.Request("", "", "word " * 3000, 100)
    monkeypatch.setattr(model_client.ModelClient, "key", "none")
    monkeypatch.setattr(model_client.ModelClient, "_send", lambda *_: exchange.Reply("{}", 4096))

    def fault(**more):
        model = dreaming.checked_model(provider="anthropic", name="m", **more)
        return model_client.ModelClient(model, threading.Event()).ask(request, {}).fault

    assert (fault(), fault(base_url="http://127.0.0.1:9")) == (None, "cut")
