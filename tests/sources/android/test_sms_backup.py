import tracemalloc
from contextlib import closing

import pytest

from memcal_tui.api import rpc
from memcal_tui.api.owner.importing import import_files
from memcal_tui.errors import SourceError
from memcal_tui.home import Home
from memcal_tui.sources.android import backup_xml

JO, SAM, ME = "+12125550101", "+12125550102", "+12125550199"


def backup(*messages):
    head = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\n<!--File Created By-->\n"
    return head + '<smses count="1">\n' + "\n".join(messages) + "\n</smses>"


def sms(body, address=JO, box=1, date=1798800000123, name="Jo"):
    return f'<sms protocol="0" address="{address}" date="{date}" type="{box}" subject="null" body="{body}" contact_name="{name}" />'


def mms(text, author=SAM, members=(JO, SAM), box=1, parts="", kind=132, date=1798800060000):
    return f"""<mms date="{date}" msg_box="{box}" address="{"~".join(members)}" m_type="{kind}" sub="null" m_id="null" contact_name="Sam, Jo">
    <parts><part seq="-1" ct="application/smil" text="&lt;smil/&gt;" />{parts}<part seq="0" ct="text/plain" text="{text}" /></parts>
    <addrs><addr address="{ME}" type="151" /><addr address="{author}" type="137" /></addrs></mms>"""


def test_texts_arrive_with_their_people_and_what_was_never_sent_does_not(read):
    unsent = [sms("draft", box=box) for box in (3, 4, 5, 6)] + [mms("d", box=3), mms("", kind=134)]
    photo = '<part ct="image/jpeg" name="null" cl="map.jpg" data="AAAA" />'
    texts = sms("Poker?&#10;8 &amp; on"), sms("null", box=2), mms("Here", JO, parts=photo)
    found = read("any.txt", backup(*texts, mms("Ok", date=1798800061), *unsent))
    assert [(m.sender, m.address, m.from_me, m.sent_at, m.text) for m in found] == [
        ("Jo", JO, False, 1798800000.123, "Poker?\n8 & on"),
        ("Me", "", True, 1798800000.123, "null"),
        ("Jo", JO, False, 1798800060, "[attachment: map.jpg]\nHere"),
        (SAM, SAM, False, 1798800061, "Ok"),
    ]
    assert found[0].thread == found[1].thread != found[2].thread == found[3].thread
    assert not read.set_aside


@pytest.mark.parametrize("chunk", [3, 64, 100_000])
def test_split_and_forbidden_characters_are_mended(read, monkeypatch, chunk):
    monkeypatch.setattr(backup_xml, "_CHUNK_CHARS", chunk)
    body = "&#55357;&#56832;&#xD83D;&#xde00;&#128512; &#55357;!&#0;\x0b &amp;#55357; &#34;&#60;"
    quoting = """<part ct="text/plain" text='say data="this and more' />"""
    found = read("a.xml", backup(sms(body), mms("", parts=quoting)))
    assert [m.text for m in found] == ['😀😀😀 \ufffd! &#55357; "<', 'say data="this and more']


@pytest.mark.parametrize(
    "spellings",
    [
        (JO, "(212) 555-0101", "12125550101"),
        ("+447911123456", "07911 123456", "00447911123456", "447911123456"),
        ("+4520123456", "20 12 34 56"),
        ("+79161234567", "89161234567"),
        ("+8613812345678", "13812345678"),
    ],
)
def test_a_number_is_one_thread_however_it_is_written(read, spellings):
    *same, other = read("a.xml", backup(*(sms("Hi", to) for to in (*spellings, "+13125550101"))))
    assert len({message.thread for message in same} - {other.thread}) == 1
    assert other.thread != same[0].thread


def test_a_later_backup_adds_only_what_is_new_and_a_group_is_one_thread(
    home_path, tmp_path, zipped
):
    old = [mms("poker one", members=(SAM, ME, JO)), mms("poker two", ME, box=2)]
    (tmp_path / "a.xml").write_text(backup(*old))
    later = {"sms.xml": backup(sms("new"), *old), "calls.xml": "<calls></calls>"}
    (tmp_path / "b.zip").write_bytes(zipped(later))
    with closing(Home(home_path)) as home:
        results = import_files(home, [tmp_path / name for name in ("a.xml", "a.xml", "b.zip")])
        assert [(r.error, r.tally.new, r.tally.revised) for r in results] == [
            (None, new, 0) for new in (2, 0, 1)
        ]
        first, second = rpc.call(home, "search", {"query": "poker"})["messages"]
        assert first["thread"] == second["thread"]


def test_a_bad_message_is_set_aside_and_a_cut_file_gives_what_it_has(read):
    assert len(read("a.xml", backup(sms("a", date="soon"), sms("b", box=9), sms("c")))) == 1
    assert [why.partition(":")[0] for why in read.set_aside] == ["a.xml, line 4", "a.xml, line 5"]
    with pytest.raises(SourceError, match="cut off or damaged at line 5"):
        read("a.xml", backup(sms("kept"), sms("lost"))[:-30])
    assert [message.text for message in read.batches[0].messages] == ["kept"]


def test_entities_are_never_expanded(read):
    with pytest.raises(SourceError, match="DOCTYPE"):
        read("a.xml", f'<!DOCTYPE smses [<!ENTITY a "b">]><smses>{sms("&a;")}</smses>')


def test_a_video_is_not_held_in_memory(read, tmp_path):
    video = f'<part ct="video/mp4" data="{"A" * 20_000_000}" name="clip.mp4" />'
    (tmp_path / "a.xml").write_text(backup(mms("Look", parts=video)))
    read("warm.xml", backup(sms("Loads the libraries")))
    tracemalloc.start()
    try:
        (message,) = read("a.xml")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (message.text, peak < 4_000_000) == ("[attachment: clip.mp4]\nLook", True)
