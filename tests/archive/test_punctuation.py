import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcal_tui.api.owner import privacy
from memcal_tui.archive import full_text, punctuation_index
from memcal_tui.home import Home
from memcal_tui.language import punctuation
from memcal_tui.sources.records import Message
from tests.store.make_home import HOMES

SIGNS = "?!:)_…¿→ aé字"


def found(life, query, **filters):
    read, page = [], {"next": None}
    while not read or page["next"]:
        page = life.call("search", query=query, cursor=page["next"], limit=3, **filters)
        read += [message["text"] for message in page["messages"]] or [None]
    return [text for text in read if text is not None]


@given(st.text(SIGNS, max_size=12), st.data())
@settings(max_examples=200)
def test_a_text_has_all_the_signs_of_any_part_of_it(text, data):
    part = text[data.draw(st.integers(0, 12)) : data.draw(st.integers(0, 12))]
    assert punctuation.signs_in(part) <= punctuation.signs_in(text)


@pytest.mark.parametrize("few_blocks", [0, 60])
@pytest.mark.parametrize(
    "filters", [{}, {"thread": "T1"}, {"source": "chat", "from": "2027-01-01"}]
)
def test_paging_finds_all_that_reading_would(life, monkeypatch, few_blocks, filters):
    for module in punctuation, punctuation_index:
        monkeypatch.setattr(module, "BLOCK", 4)
    monkeypatch.setattr(full_text, "_FEW_BLOCKS", few_blocks)
    monkeypatch.setattr(full_text, "_READ_SPAN", 10)
    endings = {3: "?!", 4: "?! :)", 7: "!?", 8: "?!?", 40: "…", 59: "?!", 60: "¿?!", 90: " ?! "}
    texts = [f"n{n}{endings.get(n, '.' * (n % 3))}" for n in range(1, 91)]
    now = life.clock.now()
    life.deliver(*(Message(text, "t", "Jo", now, text) for text in texts))
    life.deliver(Message("x", "t", "Jo", now, "elsewhere?!"), source="other")
    texts += [] if filters else ["elsewhere?!"]
    for query in "?!", "?!?", "…", "..", ".", ":) ?!", "#", "¿?":
        expected = [text for text in texts[::-1] if all(part in text for part in query.split())]
        assert found(life, query, **filters) == expected, query


def test_absent_or_rare_punctuation_does_not_read_the_archive(life):
    now = life.clock.now()
    texts = ["what?!", *["why? no!"] * 6000]
    old = (Message(str(n), "t", "Jo", now - 1e7, text) for n, text in enumerate(texts))
    life.deliver(*old, first=True)
    steps = []
    life.home.db.connection.set_progress_handler(lambda: steps.append(1), 100)
    assert (found(life, "?!"), found(life, ":)")) == (["what?!"], [])
    assert len(steps) * 100 < 3 * len(texts)


def test_the_mark_for_a_purged_quote_is_found_and_the_purged_signs_are_not(life):
    life.say("Shall we say Saturday at eight then?!", sender="Casey")
    life.say("> Shall we say Saturday at eight then?!\nYes")
    privacy.purge(life.home, [1])
    assert (found(life, "?!"), found(life, "[…]")) == ([], ["> […]\nYes"])


def test_a_home_of_the_first_format_gains_the_index():
    with tempfile.TemporaryDirectory() as folder, tarfile.open(HOMES / "format-1.tar.gz") as stored:
        stored.extractall(folder, filter="data")
        with closing(Home(next(Path(folder).rglob("*.db")).parent)) as home:
            having = home.db.column("SELECT id FROM messages WHERE instr(subject || text, ',')")
            page = full_text.search(home.db, ",", limit=100, for_owner=True)
            assert having and {message.id for message in page.messages} == set(having)
