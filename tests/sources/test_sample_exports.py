import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.errors import SourceError
from tests.support.folders import DATA

FILES = DATA / "files"
SAMPLES = sorted(path for path in FILES.glob("chat-*") if ".expect" not in path.name)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
@given(damage=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=6))))
def test_a_damaged_sample_is_read_or_refused_in_words(path, read, damage):
    data = bytearray(path.read_bytes())
    for share, length, junk in damage:
        at = int(share * len(data))
        data[at : at + length] = junk.ljust(length) if path.suffix == ".zip" else junk
    try:
        messages = read(path.name, bytes(data))
    except SourceError as error:
        assert path.name in str(error)
    else:
        assert all(message.id and message.text for message in messages)


def test_a_zip_that_expands_too_far_is_refused_unread(read, zipped):
    chat = "13/12/2026, 10:00 - Jo: hi\n" + "a" * 20_000_000
    with pytest.raises(SourceError, match="would expand"):
        read("chat.zip", zipped({"_chat.txt": chat}))
    with pytest.raises(SourceError, match="would expand"):
        read("slack.zip", zipped({"channels.json": [], "a/2026-12-13.json": " " * 20_000_000}))
    assert not read.batches
