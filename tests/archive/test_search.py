import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.archive.full_text import COUNTED_MATCHES
from memcal_tui.errors import Refusal
from memcal_tui.sources.records import Message


def found(life, query=None, **more):
    return [each["text"] for each in life.call("search", query=query, **more)["messages"]]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("Jordan's", "at Jordan's place"),
        ("cafe", "Café Müller"),
        ('"birch road"', "9 Birch Road"),
        ("NOT near(", "not near here"),
        ("金曜", "来週の金曜日に"),
        ("🎉", "party 🎉"),
    ],
)
def test_queries_are_literal_text(life, query, text):
    life.say(text, sender="Ada")
    life.say("road to the birch", sender="Ada")
    assert found(life, query) == [text]


@given(query=st.text())
def test_no_query_is_a_syntax_error(life, query):
    assert found(life, query) == []


@pytest.mark.parametrize("query", [None, "word"])
def test_paging_gives_each_message_once(life, query):
    life.deliver(*(Message(str(n), "t", "Ada", None, f"word {n}") for n in range(45)))
    read, cursor = [], None
    for omitted in (25, 5, 0):
        page = life.call("search", query=query, cursor=cursor)
        read += [each["external_id"] for each in page["messages"]]
        cursor = page["next"]
        assert page["omitted"] == omitted
    assert cursor is None
    assert read == [str(n) for n in range(45)][:: -1 if query else 1]


def test_a_huge_count_is_given_as_a_lower_bound(life):
    life.deliver(*(Message(str(n), "t", "Ada", None, "word") for n in range(COUNTED_MATCHES + 50)))
    assert life.call("search", query="word")["omitted_is_lower_bound"]


def test_a_source_narrows_it(life):
    life.say("one word", source="a")
    life.say("two word", source="b")
    assert found(life, source="b") == found(life, "word", source="b") == ["two word"]
    with pytest.raises(Refusal, match="The sources are: a, b"):
        found(life, source="c")


def test_an_assistant_does_not_find_its_own_words_by_accident(life):
    life.call("turn", session="s", turn="1", role="assistant", text="Poker is at Alder St")
    assert found(life, "poker") == found(life) == []
    assert life.call("search", source="turns")["messages"][0]["role"] == "assistant"
