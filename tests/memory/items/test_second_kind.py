"""A small second kind of item, defined here in full, goes through all that items share."""

import json
import subprocess
import sys

import msgspec
import pytest

from memcal_tui import journal
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts
from memcal_tui.memory import events, kinds
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.evidence.cited import Carrier, Unread
from memcal_tui.memory.items import decisions, linking
from memcal_tui.memory.items.item_checks import checked_line
from memcal_tui.memory.items.item_drafts import AlreadyRejected, ItemWrite
from memcal_tui.memory.items.item_kind import ItemKind, ItemListing
from memcal_tui.memory.items.item_store import ItemReader
from memcal_tui.memory.items.item_write import Writing
from memcal_tui.memory.items.reviewing import review
from memcal_tui.memory.outside_text import bare
from memcal_tui.store import lapse
from tests.support.dreaming import git
from tests.support.integrity import assert_whole


class Errand(msgspec.Struct, frozen=True):
    title: str
    shop: str = ""
    status: str = "open"


class ErrandListing(ItemListing):
    def __init__(self, item, today, zone):
        super().__init__(item, today, zone)
        self.in_window, self.order = item.plan.status == "open", (False, lapse.NEVER, item.id)

    def lines(self):
        return f"R{self.item.id} {bare(self.item.plan.title)}, at {bare(self.item.plan.shop)}."


class ErrandKind(ItemKind):
    stored = ItemReader("errand", "R", Errand)
    listing = ErrandListing
    tool = "memcal_errand"

    def span(self, db, item_id, plan):
        return 0, lapse.NEVER if plan.status == "open" else 1


ERRANDS = ErrandKind()


class ErrandWriting(Writing):
    kind = ERRANDS

    def checked_values(self):
        return {field: checked_line(field, text) for field, text in self.request.values.items()}

    def reader(self, draft, cited):
        def read(field, value):
            giving = [one for one in cited if not one.doubt and value.lower() in one.text.lower()]
            return Carrier(giving[-1]) if giving else Unread(f"no message gives this {field}")

        return read


def write(life, writer, item_id=None, said=None, thread="flat", sender="Robin", **values):
    life.clock.advance(60)
    evidence = [Citation(int(life.say(said, thread, sender)[1:]), said)] if said else []
    request = ItemWrite(writer=writer, values=values, evidence=evidence)
    return ErrandWriting(life.home, request, item_id).run()


def shop(life):
    return ERRANDS.stored.load(life.home.db, 2).plan.shop


def new_messages(life):
    flags = counts.by_item(life.home.db, life.clock.now()).get(2)
    return counts.total(flags.strong) if flags else 0


@pytest.fixture(autouse=True)
def _an_event_and_an_errand(life, monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, ERRANDS])
    life.plan()
    added = write(
        life, "dream", said="Please buy paint at Millers", title="Buy paint", shop="Millers"
    )
    assert (added.outcome, added.item_id) == ("applied", 2)
    yield
    assert_whole(life.home)


def test_it_shares_the_ids_and_the_brief_but_is_no_event(life):
    brief = life.brief()
    assert brief.index("E1 Poker") < brief.index("R2 Buy paint, at Millers.")
    assert [event.id for event in events.select(life.home.db, "id = 1 OR id = 2")] == [1]
    assert [event["id"] for event in life.call("events")["events"]] == ["E1"]
    with pytest.raises(Refusal, match="no event E2"):
        life.event("E2")
    with pytest.raises(Refusal, match="no errand R1"):
        write(life, "owner", 1, shop="Hansens")


def test_a_message_flags_it_until_it_is_reviewed_however_late(life):
    life.clock.advance(400 * 86400)
    message = life.say("They have run out", "flat", "Robin")
    assert "R2 Buy paint, at Millers. New activity (1), no lead." in life.brief()
    assert "memcal_catch_up R2" in life.brief(query="the paint?")
    assert life.call("events", flagged=True)["events"] == []
    change_id = review(life.home, "owner", [int(message[1:])], 2)
    assert new_messages(life) == 0
    decisions.undo(life.home, change_id)
    assert new_messages(life) == 1


def test_the_gate_links_it_to_another_thread_by_its_title_alone(life):
    life.say("Did you buy the paint? It is cancelled, I found some", "hall", "Kim")
    assert counts.total(counts.by_item(life.home.db, life.clock.now())[2].possible) == 1


def test_a_correction_is_rejected_and_does_not_come_back(life):
    said = "Get the paint at Hansens instead"
    result = write(life, "assistant", 2, said, shop="Hansens")
    assert (result.outcome, shop(life), new_messages(life)) == ("applied", "Hansens", 0)
    assert "at Hansens" in life.brief()
    entry = change_history.entry(life.home.db, result.change)
    assert entry.public_item_id == "R2"
    rejection = decisions.reject(life.home, result.change)
    assert (shop(life), new_messages(life)) == ("Millers", 1)
    evidence = [Citation(entry.covers[0], said)]
    again = ItemWrite(writer="dream", values={"shop": "Hansens"}, evidence=evidence)
    with pytest.raises(AlreadyRejected):
        ErrandWriting(life.home, again, 2).run()
    decisions.undo(life.home, rejection)
    assert shop(life) == "Hansens"


def test_a_value_that_no_message_gives_is_proposed_and_can_be_confirmed(life):
    result = write(life, "assistant", 2, "Try the other place", shop="Hansens")
    assert (result.outcome, shop(life)) == ("proposed", "Millers")
    assert f'Proposed, not confirmed (C{result.change}): shop "Hansens".' in life.brief()
    confirmation = decisions.confirm(life.home, result.change)
    assert shop(life) == "Hansens"
    decisions.undo(life.home, confirmation)
    assert shop(life) == "Millers"


def test_a_stranger_can_only_propose(life):
    result = write(life, "dream", 2, "Go to Hansens", "offers", "Nobody", shop="Hansens")
    assert (result.outcome, shop(life)) == ("proposed", "Millers")
    assert "memcal_errand R2" in life.brief()


def test_a_proposed_add_keeps_its_kind(life):
    result = write(life, "dream", said="Do not forget the thing", title="Return the ladder")
    assert (result.outcome, result.item_id) == ("proposed", None)
    decisions.confirm(life.home, result.change)
    assert ERRANDS.stored.load(life.home.db, 3).plan == Errand("Return the ladder")


def test_a_closed_one_leaves_the_brief_unless_a_turn_names_it(life):
    write(life, "owner", 2, status="done")
    assert "R2" not in life.brief()
    assert "R2 Buy paint" in life.brief(query="what of R2?")
    assert "R2 Buy paint" in life.brief(query="did I get the paint?")


def test_the_owner_links_and_unlinks_its_threads(life):
    life.say("Anything else?", "family", "Sam")
    linking.link(life.home, 2, 3)
    assert new_messages(life) == 1
    linking.unlink(life.home, 2, 3)
    assert new_messages(life) == 0


def test_the_journal_holds_it_until_its_add_is_undone(life):
    journal.catch_up(life.home)
    held = json.loads(git(life.home, "show", "HEAD:items/0000/R2.json"))
    assert held["plan"] == {"title": "Buy paint", "shop": "Millers", "status": "open"}
    decisions.undo(life.home, change_history.of_item(life.home.db, 2)[0].id)
    journal.catch_up(life.home)
    assert "R2" not in git(life.home, "ls-tree", "-r", "HEAD")
    assert "R2" not in life.brief()


def test_the_kinds_load_neither_the_orm_nor_the_readers_of_evidence():
    script = "import sys, memcal_tui.brief.render; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "memcal_tui.memory.events.event_kind" in loaded
    assert not {"sqlalchemy", "memcal_tui.memory.evidence"}.intersection(loaded)
