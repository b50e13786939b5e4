"""Ties and naming need only a description of the item, so they hold for what is no event."""

from datetime import date

import pytest

from memcal_tui.memory.evidence import citations, naming, ties
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.evidence.naming import Described


def chore(life, title, item_id=7, due=None, **more):
    return Described(item_id, f"L{item_id}", title, life.clock.zone, lambda _: due, **more)


def cite(life, text, thread="elsewhere", sender="Kim"):
    message_id = int(life.say(text, thread, sender)[1:])
    return citations.check(life.home.db, [Citation(message_id, text)], "assistant")[0]


@pytest.mark.parametrize(
    ("text", "sender", "tied"),
    [
        ("The passport forms are done", "Kim", True),
        ("L7 is done", "Kim", True),
        ("That's done", "Sam Lee", True),
        ("That's done", "Mallory", False),
        ("E7 is done", "Mallory", False),
    ],
)
def test_its_title_its_id_and_its_people_tie_a_message_to_it(life, text, sender, tied):
    item = chore(life, "Send passport forms", people=["Sam"])
    (cited,) = ties.doubt_strangers(life.home.db, item, [cite(life, text, sender=sender)])
    assert cited.untied != tied
    assert tied or "people of L7" in cited.doubt


def test_what_is_said_of_another_item_is_cut_out(life):
    cited = cite(life, "The invoice is paid, and the passport can wait")
    kept = naming.without_other_items(cited, chore(life, "Passport"), [chore(life, "Invoice", 8)])
    assert (kept.text.strip(), kept.other_item) == ("and the passport can wait", "L8")


@pytest.mark.parametrize(("due", "spoken_of"), [(date(2027, 3, 6), True), (None, False)])
def test_only_an_item_with_a_day_is_meant_by_that_day(life, due, spoken_of):
    said = cite(life, "Saturday is too soon").said
    assert naming.speaks_of(said, chore(life, "Passport", due=due)) == spoken_of
