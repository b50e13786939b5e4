import json
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui import limits
from memcal_tui.errors import SourceError
from memcal_tui.sources.batches import BATCH_MESSAGES
from memcal_tui.sources.files import jsonl
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Message

OPTIONS = ReadOptions(ZoneInfo("America/New_York"), 0, frozenset({"robin"}))
ELEVEN = 1804176000.0


def line(**fields):
    usual = {"id": "m1", "thread": "poker", "sender": "Jordan", "text": "Café on Sunday?"}
    return json.dumps(usual | fields, ensure_ascii=False) + "\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("jsonl") / "chat.jsonl"

    def run(data):
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        run.batches = list(jsonl.read(path, OPTIONS))
        messages = [each for batch in run.batches for each in batch.messages]
        return messages, [each for batch in run.batches for each in batch.set_aside]

    return run


def test_every_key(read):
    extra = {"thread_name": "poker group", "address": "+15550100", "bulk": True, "other": [1]}
    [found], _ = read(line(sent_at="2027-03-04T11:00:00-05:00", edited_at=ELEVEN + 5, **extra))
    assert found == Message(
        *("m1", "poker", "Jordan", ELEVEN, "Café on Sunday?", "poker group", "+15550100"),
        bulk=True,
        edited_at=ELEVEN + 5,
    )


def test_loose_but_unambiguous_values(read):
    data = line(id=7, thread=0, thread_name=None, from_me=1, bulk="false") + line(sender="Robin")
    [loose, own, gone], bad = read(data + '{"id": "m1", "deleted": true}')
    assert (loose.id, loose.thread, loose.from_me, loose.bulk, loose.sent_at) == (
        "7",
        "0",
        True,
        False,
        None,
    )
    assert (own.from_me, gone.deleted, bad) == (True, True, [])


@pytest.mark.parametrize("time", ["2027-03-04T16:00:00Z", "2027-03-04 11:00", ELEVEN, int(ELEVEN)])
def test_times(read, time):
    assert read(line(sent_at=time))[0][0].sent_at == ELEVEN


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig") * 2,
        lambda text: (text * 2).encode("utf-16"),
        lambda text: (text * 2).encode("cp1252"),
        lambda text: f"\n{text} \n{text}\n".replace("\n", "\r\n"),
        lambda text: (text * 2).replace("\n", "\r"),
        lambda text: (text * 2).rstrip(),
    ],
)
def test_other_ways_of_saving(read, saved):
    assert read(saved(line())) == read(line() * 2)


def test_half_an_emoji_costs_only_itself(read):
    [found], _ = read(r'{"id": 1, "thread": 1, "text": "\ud83d\ude00 \\ud83d \ud83d"}')
    assert found.text == "😀 \\ud83d \ufffd"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"id": "m2", "thr\n', "truncated"),
        ("[1]\n", "object"),
        (line(id=None), "id"),
        (line(text=None), "`text` is missing"),
        (line(thread=""), "`thread` is missing"),
        (line(sent_at="03/04/2027 11:00"), "03/04/2027"),
        (line(sent_at=ELEVEN * 1000), "seconds since 1970"),
        ('{"x":' + "[" * 1_000_000 + "\n", "while deserializing"),
        (line(text="x" * 3 * limits.MIB), "longer than 1 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_set_aside_by_number(read, bad, cause, monkeypatch):
    monkeypatch.setattr(jsonl, "LINE_BYTES", limits.MIB)
    messages, [problem] = read(line() + "\n" + bad + line(id="m3"))
    assert [each.id for each in messages] == ["m1", "m3"]
    assert problem.startswith("chat.jsonl, line 3: ")
    assert cause in problem


def test_an_array_is_refused_with_the_remedy(read):
    with pytest.raises(SourceError, match="one message a line"):
        read(f"[\n{line()},{line()}]")


def test_it_streams_with_progress(read):
    read(line() * (2 * BATCH_MESSAGES + 1))
    done = [batch.progress[0] / batch.progress[1] for batch in read.batches]
    assert done == pytest.approx([0.5, 1, 1], abs=0.002)


values = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.none())
keys = st.sampled_from(["id", "thread", "sender", "sent_at", "edited_at", "text", "deleted"])


@given(
    st.lists(st.dictionaries(keys, values).map(lambda some: line(**some).encode()) | st.binary())
)
def test_every_line_arrives_or_is_set_aside(read, parts):
    data = line().encode() + b"\n".join(parts)
    messages, bad = read(data)
    lines = [each for each in data.split(b"\n") if each.removeprefix(b"\xef\xbb\xbf").strip()]
    assert len(messages) + len(bad) == len(lines)
