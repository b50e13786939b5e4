"""Random writes and reviews against a model that is written apart from the ledger's SQL."""

import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from memcal_tui.errors import Refusal
from memcal_tui.memory.items import decisions
from memcal_tui.memory.items.reviewing import review
from memcal_tui.sources.records import Message
from tests.support.life import SATURDAY, Life

THREADS = ("poker", "dm", "other")
ITEMS = {1: "E1", 2: "E2", 3: "L3"}
"""Two events, whose place changes, and a loose end, whose due day does."""
picks = st.integers(0, 1000)


@dataclass
class Sent:
    id: int
    key: str
    thread: str
    at: float
    place: str

    @property
    def order(self):
        return self.at, self.id

    def gives(self, item):
        return {"due": due_day(self.id)} if item == 3 else {"location": self.place}


def due_day(message_id):
    return str(date(2028, 1, 1) + timedelta(message_id))


@dataclass
class Act:
    """A write or review that stands until it is rejected or undone."""

    change: int
    event: int | None
    covers: set
    by: str
    cited: Sent | None = None
    claims: bool = True
    """False for a repeat, which only covers further messages."""
    reopened: set = field(default_factory=set)


class Lives(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.life = Life(self.folder.name)
        self.sent, self.acts, self.deliveries = [], [], []
        for event in (1, 2):
            first = self.send("poker", -5000 * event)
            made = self.life.call(
                "add", title=f"Plan {event}", start=SATURDAY, location=first.place,
                evidence=self.life.quoting(f"M{first.id}"),
            )  # fmt: skip
            self.acts.append(Act(int(made["change"][1:]), event, {first.id}, "assistant", first))
        first = self.send("poker", -7500)
        evidence = self.life.quoting(f"M{first.id}")
        made = self.life.call(
            "track", kind="todo", title="Pay", evidence=evidence, **first.gives(3)
        )
        self.acts.append(Act(int(made["change"][1:]), 3, {first.id}, "assistant", first))

    def teardown(self):
        self.life.home.close()
        self.folder.cleanup()

    def send(self, thread, offset, edits=None):
        number, now = len(self.sent) + 1, self.life.clock.now()
        place, key = f"{100 + number} Birch Road", edits.key if edits else f"k{number}"
        text = f"Saturday 8 pm, {place}. Pay by {due_day(number)}."
        delivery = (key, thread, "Jordan", now + offset, text)
        self.life.deliver(Message(*delivery))
        self.deliveries.append(delivery)
        self.sent.append(Sent(number, key, thread, now if edits else now + offset, place))
        return self.sent[-1]

    def some(self, numbers):
        return {self.sent[n % len(self.sent)].id for n in numbers}

    def standing(self, event):
        cited = (act.cited for act in self.acts if act.cited and act.event == event and act.claims)
        return max(cited, key=lambda message: message.order)

    @rule(thread=st.sampled_from(THREADS), wait=st.sampled_from([0, 60]))
    def deliver(self, thread, wait):
        self.life.clock.advance(wait)
        self.send(thread, 0)

    @rule(thread=st.sampled_from(THREADS), delay=st.sampled_from([60, 7000, 20000]))
    def deliver_late(self, thread, delay):
        self.send(thread, -delay)

    @rule(pick=picks)
    def redeliver(self, pick):
        assert self.life.deliver(Message(*self.deliveries[pick % len(self.deliveries)])).known == 1

    @rule(pick=picks)
    def edit(self, pick):
        original = self.sent[pick % len(self.sent)]
        self.send(original.thread, original.at - self.life.clock.now(), edits=original)

    @rule(event=st.sampled_from([1, 2, 3]))
    def read_and_render(self, event):
        self.life.call("activity", event=ITEMS[event], limit=2)
        self.life.brief(query="plan")

    @rule(
        numbers=st.lists(picks, min_size=1, max_size=3),
        event=st.sampled_from([1, 2, 3, None]),
        by=st.sampled_from(["assistant", "owner"]),
    )
    def review(self, numbers, event, by):
        event = event or (1 if by == "assistant" else None)
        mine = [act for act in self.acts if (act.by, act.event) == (by, event)]
        already = {message for act in mine for message in act.covers - act.reopened}
        if change := review(self.life.home, by, self.some(numbers), event):
            self.acts.append(Act(change, event, self.some(numbers) - already, by))

    @rule(pick=picks, event=st.sampled_from([1, 2, 3]), listed=st.lists(picks, max_size=2))
    def correct(self, pick, event, listed):
        cited, also = self.sent[pick % len(self.sent)], self.some(listed)
        newest = self.life.home.db.value("SELECT max(id) FROM changes")
        with suppress(Refusal):
            result = self.life.correct(
                ITEMS[event], f"M{cited.id}", reviewed=[f"M{n}" for n in also], **cited.gives(event)
            )
            assert result["outcome"] != "proposed", result
            if int(result["change"][1:]) > newest:
                claims = not any(
                    a.cited is cited and a.event == event and a.claims for a in self.acts
                )
                covers = also | {cited.id}
                if (standing := self.standing(event)).order > cited.order:
                    # A value that lost clears nothing newer than the one that stands.
                    covers = {n for n in covers if self.sent[n - 1].order <= standing.order}
                act = Act(int(result["change"][1:]), event, covers, "assistant", cited, claims)
                self.acts.append(act)

    @precondition(lambda self: len(self.acts) > 3)
    @rule(pick=picks, reject=st.booleans())
    def reject_or_undo(self, pick, reject):
        act = self.acts.pop(3 + pick % (len(self.acts) - 3))
        withdraw = decisions.reject if reject and act.cited else decisions.undo
        withdraw(self.life.home, act.change)
        for other in self.acts if act.cited else ():
            if other.by != "owner" and other.event in (act.event, None):
                other.reopened |= act.covers

    @invariant()
    def every_linked_unreviewed_message_is_flagged(self):
        brief = self.life.brief()
        for event in ITEMS:
            cited = [act.cited for act in self.acts if act.cited and act.event == event]
            reviewed = {
                m for a in self.acts if a.event in (event, None) for m in a.covers - a.reopened
            }
            expected = [
                f"M{message.id}"
                for message in self.sent
                if message.id not in reviewed
                and any(
                    first.thread == message.thread
                    and (message.at > first.at or message.id >= first.id)
                    for first in cited
                )
            ]
            page = self.life.call("activity", event=ITEMS[event], limit=200)
            backlog = self.life.call("activity", limit=200)["messages"]
            assert [message["id"] for message in page["messages"]] == expected
            assert set(expected) <= {message["id"] for message in backlog}
            assert self.life.event(ITEMS[event])["new"] == len(expected)
            assert bool(re.search(rf"(?m)^{ITEMS[event]} .*(\n  .*)*New activity", brief)) == bool(
                expected
            )

    @invariant()
    def the_newest_evidence_holds(self):
        for event in ITEMS:
            assert (
                self.life.event(ITEMS[event]).items() >= self.standing(event).gives(event).items()
            )


TestLives = Lives.TestCase
TestLives.settings = settings(
    max_examples=40, stateful_step_count=30, phases=[Phase.generate], report_multiple_bugs=False
)
