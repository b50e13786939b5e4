"""Random lives, in which the brief gives the true plan or warns, and nothing hidden comes back.

For a longer search: MEMCAL_TEST_LIVES=500 pytest -n0 tests/whole/test_state_machine.py
"""

import os
import re
import shutil
import tempfile
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memcal_tui.api.collector import Collector
from memcal_tui.api.owner import backups, dreaming, loose_end_actions, privacy, source_admin
from memcal_tui.clock import DAY
from memcal_tui.config import SourceConfig
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.items import decisions
from memcal_tui.memory.items.reviewing import review, review_holes
from tests.support.dreaming import Nights
from tests.support.integrity import assert_whole
from tests.support.life import Life
from tests.support.model_server import ModelServer
from tests.support.world import GUEST, SOURCES, World, address

WORD = re.compile(r"zq\d{3}x")
STRICTNESS = (None, "mute", "exclude")

plans = st.sampled_from(["poker", "dinner", "dentist", "lease"])
talked_of = st.sampled_from(["poker", "dinner", "lease"])
ways = st.sampled_from(["new", "odd"])
targets = st.sampled_from(
    ["poker", "dinner", "dentist", "lease", "Jordan", address("Sam"), address(GUEST)]
)
picks = st.integers(0, 50)


class Lives(RuleBasedStateMachine):
    def __init__(self, empty_database, server):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.root = Path(self.folder.name)
        (self.root / "home").mkdir(0o700)
        shutil.copy(empty_database, self.root / "home")
        self.life = Life(self.root / "home")
        self.home, self.clock, self.server = self.life.home, self.life.clock, server
        self.world = World(self.root / "world", self.clock)
        self.rules, self.purged, self.never_stored, self.backups = {}, set(), set(), []
        self.events, self.threads, self.turns = {}, {}, 0
        self.offered = {said.word for said in self.world.said}
        for name in SOURCES:
            self.add_source(name)
        self.collect()
        for name, plan in self.world.plans.items():
            (message,) = self.life.call("search", query=plan.news[0].word)["messages"]
            self.threads[name] = message["thread"]
            values = plan.news[0].values
            if plan.is_task:
                asked = {"kind": "todo", "title": plan.title, "evidence": [quoted(message)]}
                self.events[name] = self.life.call("track", **asked, **values)["loose_end"]
            elif values:
                self.life.call("add", title=plan.title, evidence=[quoted(message)], **values)
        for event in self.life.call("events")["events"]:
            self.events[event["title"].lower()] = event["id"]
        self.nights = Nights(self.life, server)
        self.nights.choose("openai")
        self.back_up()

    def teardown(self):
        try:
            assert_whole(self.home)
        finally:
            self.home.close()
            self.folder.cleanup()

    # The world

    @rule(name=plans, days=st.sampled_from([1, 3, 20, 45]), way=ways)
    def move(self, name, days, way):
        if self.is_open(plan := self.world.plans[name]):
            self.world.move(plan, days, way)
            self.arrive()

    @rule(name=plans, way=ways, unseen_days=st.sampled_from([5, 35]))
    def move_while_nothing_runs(self, name, way, unseen_days):
        if self.is_open(plan := self.world.plans[name]):
            self.world.move(plan, unseen_days + 3, way)
            self.let_days_pass(unseen_days)

    @precondition(lambda self: len(self.world.said) > 5)
    @rule(name=plans, way=ways)
    def cancel(self, name, way):
        if self.is_open(plan := self.world.plans[name]):
            self.world.cancel(plan, way)
            self.arrive()

    @rule(name=talked_of)
    def chatter(self, name):
        self.world.chatter(self.world.plans[name], GUEST)
        self.arrive()

    @rule(pick=picks, forwarded=st.booleans())
    def deliver_an_old_copy(self, pick, forwarded):
        self.world.old_copy(pick, forwarded)
        self.arrive()

    @rule()
    def deliver_a_foreign_cancellation(self):
        self.world.foreign_cancellation()
        self.arrive()

    @rule(days=st.sampled_from([1, 4, 31]))
    def let_days_pass(self, days):
        self.clock.advance(days * DAY)
        self.world.export_again()
        self.arrive()

    # The owner

    @rule(whom=targets, kind=st.sampled_from(["mute", "exclude"]))
    def hide(self, whom, kind):
        privacy.set_rule(self.home, self.threads.get(whom, whom), kind)
        self.rules[whom] = kind

    @precondition(lambda self: self.rules)
    @rule(pick=picks)
    def unmute(self, pick):
        target = sorted(self.rules)[pick % len(self.rules)]
        privacy.set_rule(self.home, self.threads.get(target, target), "unmute")
        del self.rules[target]

    @rule(whom=targets | st.sampled_from([f"source:{name}" for name in SOURCES]))
    def purge(self, whom):
        chosen = [said for said in self.world.said if self.covers(whom, said)]
        self.erase(self.threads.get(whom, whom), chosen)

    @rule(pick=picks)
    def purge_a_message(self, pick):
        said = self.world.said[-1 - pick % len(self.world.said)]
        if message := self.archive().get(said.word):
            self.erase(message, [other for other in self.world.said if other.key == said.key])

    @rule()
    def back_up(self):
        self.clock.advance(60)
        self.backups.append((backups.backup(self.home), dict(self.rules)))

    @rule(pick=picks)
    def restore(self, pick):
        self.clock.advance(60)
        path, rules = self.backups[pick % len(self.backups)]
        backups.restore(self.home, path)
        for target, kind in rules.items():
            self.rules[target] = max(kind, self.rules.get(target), key=STRICTNESS.index)
        self.collect()

    @rule(name=st.sampled_from(SOURCES), days_back=st.sampled_from([0, 2, 90]))
    def move_the_cut_off(self, name, days_back):
        self.clock.advance(60)
        source_admin.review_from(self.home, name, self.clock.now() - days_back * DAY)

    @rule(name=st.sampled_from(SOURCES), review_days=st.sampled_from([None, 0]))
    def remove_or_add_again(self, name, review_days):
        self.clock.advance(60)
        if name in self.home.config.sources:
            source_admin.remove(self.home, name)
        else:
            self.add_source(name, review_days)
            self.collect()

    @rule()
    def settle_all_warnings(self):
        """Warned, the owner asks the host. So warnings cannot pile up and excuse all that follows."""
        for name, plan in self.world.plans.items():
            if "may have changed" not in self.told(name):
                continue
            event_id = int(self.events[name][1:])
            self.clock.advance(60)
            if plan.is_task:
                truth = {"due": str(plan.start.date()), "status": status(plan)}
                loose_end_actions.write(self.home, truth, event_id)
            else:
                truth = {"start": plan.start.isoformat(), "status": status(plan)}
                write(self.home, Write(writer="owner", event=event_id, values=truth))
            flags = counts.by_item(self.home.db, self.clock.now()).get(event_id)
            for proposal in flags.proposals if flags else ():
                decisions.reject(self.home, proposal)
            if unread := [int(message["id"][1:]) for message in self.unreviewed(name)]:
                review(self.home, "owner", unread, event_id)
            review_holes(self.home, event_id)
            assert "may have changed" not in self.told(name)

    # Careful readers, who know only what they are shown

    @rule(name=talked_of, newest_first=st.booleans())
    def assistant_catches_up(self, name, newest_first):
        self.turns += 1
        turn = self.life.call("prefetch", session="s", turn=self.turns, text=f"When is {name}?")
        self.assert_nothing_hidden(turn)
        for message in self.unreviewed(name)[:: -1 if newest_first else 1]:
            event, said = self.events[name], self.source_of(message["text"])
            if said and said.values:
                with suppress(Refusal):  # The owner has rejected this before.
                    self.life.call(
                        "correct", event=event, set=said.values, evidence=[quoted(message)]
                    )
            else:
                self.life.call("review", event=event, messages=[message["id"]])

    @rule()
    def dream(self):
        self.server.requests.clear()
        self.server.interfere = self.answer
        self.nights.dream()
        self.assert_nothing_hidden(self.nights.all_sent())

    def answer(self, sent, response):
        for asked, answered in zip(sent.threads, response.answer["threads"], strict=True):
            for message in asked["messages"]:
                said = self.source_of(message["text"])
                if said and said.values:
                    changed = [{"field": key, "value": value} for key, value in said.values.items()]
                    event = self.events[said.plan.title.lower()]
                    finding = {"type": "correction", "event": event, "set": changed}
                    if said.plan.is_task:
                        finding = {"type": "loose_end_update", "loose_end": event, "set": changed}
                    answered["findings"].append(finding | {"evidence": [quoted(message)]})
        return response

    # What must always hold

    @invariant()
    def the_brief_gives_the_true_plan_or_warns(self):
        unasked = self.life.brief()
        for name, plan in self.world.plans.items():
            held = self.life.event(self.events[name])
            if not plan.is_task and (
                max(plan.start, datetime.fromisoformat(held["start"])).timestamp()
                < self.clock.now()
            ):
                continue
            told = self.told(name)
            for lines in filter(None, [told or "nothing", lines_of(unasked, self.events[name])]):
                assert is_true(lines, plan) or is_warning(lines), f"{plan} is given as: {lines}"

    @invariant()
    def no_hidden_word_is_in_any_result_or_prompt(self):
        call = self.life.call
        results = [call(method) for method in ("brief", "events", "loose_ends", "notes")]
        results += [call(method, limit=200) for method in ("search", "activity")]
        results += [call("search", query=word) for word in sorted(self.hidden())[-2:]]
        for event in self.events.values():
            results.append(call("event", event=event))
            results += [call("activity", event=event, link=link) for link in ("strong", "possible")]
        self.assert_nothing_hidden([results, dreaming.preview(self.home)])

    @invariant()
    def no_purged_or_excluded_word_is_in_any_file(self):
        """Backups are named to the owner instead."""
        gone = self.purged | self.never_stored
        for path in self.home.path.rglob("*") if gone else ():
            if path.is_file() and path.parent.name != "backups":
                found = WORD.findall(path.read_bytes().decode("latin-1"))
                assert not gone.intersection(found), path.name

    def assert_nothing_hidden(self, shown):
        text, hidden = repr(shown), self.hidden()
        for word in WORD.finditer(text):
            assert word[0] not in hidden, text[max(word.start() - 200, 0) : word.end()]

    # The model

    def is_open(self, plan):
        return not plan.cancelled and (plan.is_task or plan.start.timestamp() > self.clock.now())

    def covers(self, target, said):
        plan = said.plan
        sender = {"chat": said.sender, "mail": address(said.sender)}.get(plan.source)
        return target in (plan.title.lower(), f"source:{plan.source}", sender)

    def ruled(self, *kinds):
        return {
            said.word
            for said in self.world.said
            for target, kind in self.rules.items()
            if kind in kinds and self.covers(target, said)
        }

    def hidden(self):
        return self.purged | self.ruled("mute", "exclude")

    def source_of(self, text):
        return next((said for said in self.world.said if said.word in text), None)

    # The product

    def add_source(self, name, review_days=None):
        config = SourceConfig(name, "folder", False, None, {"path": str(self.world.root / name)})
        source_admin.add(self.home, config, review_days=review_days)

    def collect(self):
        self.never_stored &= self.ruled("exclude")
        for config in self.home.config.sources.values():
            with closing(Collector(self.home, config)) as collector:
                collector.collect()

    def arrive(self):
        newest = self.world.said[-1].word
        if newest in self.ruled("exclude") and newest not in self.offered:
            self.never_stored.add(newest)
        self.offered.add(newest)
        self.collect()

    def archive(self):
        """Each word that is stored, hidden or not, with a message that holds it."""
        rows = self.home.db.rows("SELECT id, text FROM messages")
        return {word: f"M{message_id}" for message_id, text in rows for word in WORD.findall(text)}

    def erase(self, target, chosen):
        self.purged |= {said.word for said in chosen}.intersection(self.archive())
        privacy.purge(self.home, privacy.messages_of(self.home.db, target))

    def unreviewed(self, name):
        pages = (
            self.life.call("activity", event=self.events[name], link=link, limit=200)
            for link in ("strong", "possible")
        )
        return [message for page in pages for message in page["messages"]]

    def told(self, name):
        return lines_of(self.life.brief(query=f"When is {name}?"), self.events[name])


def quoted(message):
    return {"message": message["id"], "quote": message["text"].strip().split("\n")[-1]}


def status(plan):
    if plan.is_task:
        return "dropped" if plan.cancelled else "open"
    return "cancelled" if plan.cancelled else "confirmed"


def lines_of(brief, event):
    """The event's line with those indented under it, or the line that names it as lapsed."""
    own = rf"^{event} .*(?:\n  .*)*|^Past their dates.*\b{event}\b.*"
    own += rf"|^(?:[EL]\d+, )*{event}(?:, [EL]\d+)* are not watched.*"
    return "\n".join(re.findall(own, brief, re.MULTILINE))


def is_true(lines, plan):
    if plan.is_task:
        if plan.cancelled or "DROPPED" in lines:
            return plan.cancelled and "DROPPED" in lines
        return bool(
            re.search(rf"(by|since) {plan.start:%a} {plan.start.day} {plan.start:%b}", lines)
        )
    if plan.cancelled or "CANCELLED" in lines:
        return plan.cancelled and "CANCELLED" in lines
    return f"last confirmed: {plan.start:%a} {plan.start.day} {plan.start:%b}" in lines


def is_warning(lines):
    return any(words in lines for words in ("may have changed", "New activity", "not watched"))


def test_lives(empty_database):
    """A failure is not shrunk: that takes minutes, and thirty steps can be read."""
    wanted = os.environ.get("MEMCAL_TEST_LIVES")
    effort = settings(
        max_examples=int(wanted or 25),
        stateful_step_count=30,
        phases=[Phase.generate],
        derandomize=not wanted,
    )
    with ModelServer() as server:
        run_state_machine_as_test(lambda: Lives(empty_database, server), settings=effort)


@pytest.fixture
def lives(empty_database):
    with ModelServer() as server:
        machine = Lives(empty_database, server)
        yield machine
        machine.teardown()


@pytest.mark.parametrize(
    "steps",
    [
        [
            ("purge", "dinner"),
            ("settle_all_warnings",),
            ("hide", address("Sam"), "mute"),
            ("move", "dinner", 3, "new"),
        ],
        [("move_while_nothing_runs", "dinner", "new", 35), ("hide", "dinner", "mute")],
        [("hide", "poker", "exclude"), ("cancel", "poker", "new"), ("unmute", 0)],
        [("move_while_nothing_runs", "poker", "new", 35), ("move_the_cut_off", "chat", 0)],
        [("let_days_pass", 31), ("let_days_pass", 31), ("cancel", "lease", "odd"), ("dream",)],
        [("hide", "lease", "mute"), ("move", "lease", 3, "new"), ("dream",), ("unmute", 0)],
        [
            ("move_while_nothing_runs", "poker", "new", 5),
            ("move_while_nothing_runs", "poker", "new", 35),
            ("purge_a_message", 0),
            ("assistant_catches_up", "poker", True),
        ],
        [("deliver_a_foreign_cancellation",), ("dream",)],
        [("move", "dentist", 3, "new"), ("dream",), ("deliver_an_old_copy", 0, True), ("dream",)],
        [
            ("remove_or_add_again", "calendar", None),
            ("cancel", "dentist", "odd"),
            ("remove_or_add_again", "calendar", None),
        ],
    ],
    ids=lambda steps: "-".join(step[0] for step in steps),
)
def test_lives_that_chance_seldom_draws(lives, steps):
    for name, *arguments in steps:
        getattr(lives, name)(*arguments)
        lives.the_brief_gives_the_true_plan_or_warns()
        lives.no_hidden_word_is_in_any_result_or_prompt()
        lives.no_purged_or_excluded_word_is_in_any_file()


def test_the_careful_readers_do_bring_a_plan_up_to_date(lives):
    """Otherwise every life could pass on warnings alone."""
    for name in lives.world.plans:
        lives.move(name, 20, "odd")
    lives.assistant_catches_up("poker", newest_first=False)
    assert is_true(lives.told("poker"), lives.world.plans["poker"])
    lives.dream()
    for name, plan in lives.world.plans.items():
        assert is_true(lives.told(name), plan) and not is_warning(lives.told(name))
