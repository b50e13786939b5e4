import tarfile
from contextlib import closing
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.api.owner import privacy
from memcal_tui.api.views import archive_search
from memcal_tui.archive import full_text
from memcal_tui.archive.ingest.save import save
from memcal_tui.errors import Refusal
from memcal_tui.language import highlights
from memcal_tui.language.search_forms import index_words
from memcal_tui.sources.records import Batch, Contact, Message
from memcal_tui.store.driver import sqlite3
from tests.store.make_home import HOMES
from tests.support.integrity import assert_whole
from tests.support.life import Life

FINDS = """
ticket|Both [tickets] are booked
appointments|Your [appointment] is confirmed
cities|in the [city]
party|two [parties]
booking|I [booked] it
reunião|duas [reuniões]
hotéis|no [hotel]
journal|les [journaux]
vez|dos [veces]
shelves|on the [shelf]
Zahnarzt|Der [Zahnarzttermin] ist morgen
Wohnungen|die [Wohnung]
Ärzte|beim [Arzt]
reuniones|la [reunión] de hoy
biglietti|il [biglietto]
billets|le [billet] de train
biljetter|en [biljett]
biletów|mam [bilety]
билеты|купил [билет]
встреча|до [встречи]
новый|в [новом] доме
елка|[Ёлка] в шесть
εισιτήρια|το [εισιτήριο]
ΟΔΟΣ|στην [οδός] Ερμού
isik|[IŞIK] Sokak
istanbul|[İSTANBUL] uçuşu
ISPARTA|[ıspartaya] gel
toplantılar|bir [toplantı] var
احمد|مع [أَحْمَد] غدا
موعد|تغير [الموعد]
المدرسه|في [مدرسة] قريبة
שלום|[שָׁלוֹם] לך
टिकट|दो [टिकटें] हैं
회의|내일 [회의]가 있어요
lodz|jadę do [Łódź]
Søren|with [Soren]
goethestraße|[GOETHESTRASSE] 4
mueller|Frau [Müller]
Müller|Frau [Mueller]
"da nang"|Hotel in [Đà Nẵng]
thor|with [Þór]
oeuvre|un chef-d'[œuvre]
dance|🥳[dance]❤️
🥳|dance[🥳]
4155550134|ring [(415) 555-0134].
+1 415 555 0134|ring [415.555.0134]
555-0134|ring [+14155550134]
0151 23456789|unter [+49 151 234 567 89]
020 7946 0018|on [+44 (0)20 7946 0018] 5 times
06 12 34 56 78|au [0612345678]
0501234567|رقم [٠٥٠ ١٢٣ ٤٥٦٧]
LH441|on [LH 441] today
lh 441|on [LH441] today
BA117|on [BA0117]
U28123|on [U2 8123]
"""


def found(life, query=None, **more):
    return [message["text"] for message in life.call("search", query=query, **more)["messages"]]


def mail(key, text, sender="Desk", address="desk@elm.example", at=None, **more):
    return Message(key, more.pop("thread", key), sender, at, text, address=address, **more)


def add_card(life, name, *addresses):
    source_id = life.home.db.value("SELECT min(id) FROM sources")
    save(life.home, source_id, Batch(contacts=[Contact(name, addresses)]))


def test_other_forms_are_found_and_marked(life):
    cases = [line.split("|") for line in FINDS.strip().splitlines()]
    plain = [text.replace("[", "").replace("]", "") for _, text in cases]
    life.deliver(*(mail(str(n), text) for n, text in enumerate(plain)))
    for (query, expected), text in zip(cases, plain, strict=True):
        assert text in found(life, query), query
        assert "{}[{}]{}".format(*highlights.marked(text, query), "?", "?") == expected
    assert_whole(life.home)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ('"ticket"', "tickets"),
        ("415 555 0134", "615 555 0134"),
        ("LH441", "LH 442, 441"),
        ("cart", "car"),
        ("काम", "कीमा"),
        ("t1", "hello"),
        ("§t1", "hello"),
    ],
)
def test_near_misses_are_not_found(life, query, text):
    life.say(text)
    assert found(life, query) == []


@given(text=st.text(st.characters(max_codepoint=0x2100, categories=["L", "N", "M", "P", "Z"])))
def test_any_text_is_found_by_each_of_its_words(life, text):
    life.say(text)
    newest = life.home.db.value("SELECT max(id) FROM messages")
    for word in index_words(life.home.db.value("SELECT text FROM messages WHERE id = ?", [newest])):
        assert full_text.search(life.home.db, f'"{word}"').messages[0].id == newest
    assert "".join(highlights.marked(text, text[:5])) == text


@pytest.mark.parametrize("limit", [1, 3, 4, 200])
@pytest.mark.parametrize("endings", [2, 60])
def test_exact_matches_come_first_across_pages(life, limit, endings):
    loose = [f"plan{'abcdef'[n % 6]}{'x' * (n // 6)} b" for n in range(endings)]
    life.deliver(*(mail(str(n), text) for n, text in enumerate(["plan b"] * 4 + loose)))
    for query in "plan", "b plan":
        read, page = [], {"next": None}
        while not read or page["next"]:
            page = life.call("search", query=query, cursor=page["next"], limit=limit)
            read += [int(message["external_id"]) for message in page["messages"]]
            assert page["omitted"] == 4 + endings - len(read)
        assert read == [3, 2, 1, 0, *range(3 + endings, 3, -1)]


def test_a_long_listing_is_counted_exactly(life, monkeypatch):
    monkeypatch.setattr(full_text, "COUNTED_MATCHES", 2)
    life.deliver(*(mail(str(n), "x", f"P{n}", "") for n in range(10)))
    privacy.set_rule(life.home, "P3", "mute")
    first = life.call("search", limit=2)
    assert (first["omitted"], life.call("search", limit=2, cursor=first["next"])["omitted"]) == (
        7,
        5,
    )


def test_people_are_found_by_address_firm_card_and_as_recipients(life):
    life.deliver(
        mail("1", "one", "Reception", "desk@elmdental.example"),
        mail("2", "two", "Robin", "r@x.org", recipients=("Łucja Lund <l@y.org>", "cd@z.org")),
        mail("3", "three", "+44 7700 900123", ""),
        mail("4", "four: Cara", "Desk", "front.desk@elmdental.example"),
    )
    add_card(life, "Cara Díaz", "0044 7700 900123", "cd@z.org")
    assert (
        found(life, "Elm Dental") == found(life, sender="elmdental")[::-1] == ["four: Cara", "one"]
    )
    assert found(life, sender="Reception <Desk@elmdental.example>") == ["one"]
    assert found(life, "lucja") == ["two"]
    assert found(life, "cara diaz") == found(life, "dia") == ["three", "two"]
    assert found(life, sender="Cara") == found(life, sender="07700 900123") == ["three"]
    (message,) = archive_search.find_messages(life.home, "two lucja from:robin", 5).messages
    assert archive_search.excerpt(life.home, message, "lucja", 9)[:2] == ["To: ", "Łucja"]


def test_dates_filter_exactly_what_they_cover(life):
    times = [-86400 * 40.5] + [1.7e9 + n * 200_000 for n in range(150)]
    life.deliver(*(mail(str(at), "word", at=at) for at in times))

    @given(
        since=st.floats(1.69e9, 1.74e9), span=st.floats(1, 4e7), query=st.sampled_from(["", "word"])
    )
    def check(since, span, query):
        for first, end in (since, since + span), (-float("inf"), since), (since, float("inf")):
            only = full_text.Filters(since=first, until=end)
            page = full_text.search(life.home.db, query, only, limit=200)
            assert sorted(m.sent_at for m in page.messages) == [
                t for t in times if first <= t < end
            ]

    check()


def test_dates_are_the_owners_and_bad_ones_are_refused(life):
    late = datetime(2026, 3, 1, 23, 30, tzinfo=life.home.clock.zone)
    life.deliver(mail("1", "late", at=late.timestamp()))
    assert found(life, **{"from": "2026-03-01", "to": "2026-03-02"}) == ["late"]
    assert found(life, to=late.astimezone(UTC).isoformat()) == found(life, to="2026-03-01") == []
    for bad in {"to": "soon"}, {"from": "2026-03-01", "to": "2026-03-01"}, {"thread": "T77"}:
        with pytest.raises(Refusal):
            found(life, **bad)


def test_the_thread_filter_follows_joins_and_shows_nothing_muted(life):
    life.deliver(mail("a", "word a", thread_aliases=("x",)), mail("b", "word b"), mail("c", "word"))
    life.deliver(mail("d", "word d", thread="b", thread_aliases=("a",)))
    assert found(life, "word", thread="T2") == ["word d", "word b", "word a"]
    assert_whole(life.home)
    privacy.set_rule(life.home, "T1", "mute")
    assert found(life, thread="T1") == []
    assert found(life, "wor", sender="desk") == ["word"]


def test_a_reply_is_tied_to_what_it_answers(life):
    life.deliver(mail("<p@x>#12", "when?"), mail("7", "now"), mail("70", "no"))
    life.deliver(*(mail(f"r{to}", "yes", replies_to=to) for to in ("<p@x>", "7", "unknown")))
    assert life.home.db.column("SELECT replies_to FROM messages WHERE id > 3") == [1, 2, None]


def test_a_purge_leaves_no_folded_word_number_or_recipient(life):
    life.deliver(
        mail("1", "Żółwik 415 555 0134", "Quirin", "q@zanzibar.org", recipients=("Xaver <x@y.z>",)),
        mail("2", "hello", recipients=("Quirin <q@zanzibar.org>", "Ada <a@y.z>")),
    )
    privacy.purge(life.home, [1])
    stored = b"".join(path.read_bytes().lower() for path in life.home.path.glob("*.db*"))
    for word in b"zolwik", b"4310555514", b"xaver", b"quirin", b"zanzibar":
        assert word not in stored
    assert found(life, "hell ada") == ["hello"]
    assert_whole(life.home)


def test_a_format_1_home_gains_the_index_and_keeps_its_mutes(tmp_path):
    with tarfile.open(HOMES / "format-1.tar.gz") as stored:
        stored.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "memcal-tui.db")) as old, old:
        old.execute(
            """INSERT INTO messages (source_id, thread_id, sent_at, arrived_at, kind, hidden,
                history, from_me, bulk, deleted, external_id, sender, address, subject, text)
            VALUES (1, 1, 1, 1, 'message', 0, 1, 0, 0, 0, 'x', '', 'c@d.org', '', 'Łódź trams')"""
        )
        old.execute("INSERT INTO contacts VALUES ('c@d.org', 'cara c@d.org', 'Cara')")
        old.execute("INSERT INTO sender_rules VALUES ('2125550134', 'mute')")
    life = Life(tmp_path)
    assert found(life, "lodz tram", sender="cara", to="1971-01-01") == ["Łódź trams"]
    life.deliver(mail("n", "secret", "(212) 555-0134", ""), mail("i", "secret", "+12125550134", ""))
    assert found(life, "secret") == []
    assert_whole(life.home)


@pytest.mark.parametrize("query", [None, "plan"])
def test_a_count_that_stops_early_loses_no_match(life, monkeypatch, query):
    monkeypatch.setattr(full_text, "COUNTED_SPAN", 4)
    senders = ["Ada" if n % 7 < 2 else "Bo" for n in range(40)]
    life.deliver(*(mail(str(n), "plan" + "s" * (n % 2), name) for n, name in enumerate(senders)))
    adas = [n for n, name in enumerate(senders) if name == "Ada"]
    read, page = [], {"next": None}
    while not read or page["next"]:
        page = life.call("search", query=query, sender="ada", cursor=page["next"], limit=2)
        read += [int(message["external_id"]) for message in page["messages"]]
        assert page["omitted"] == len(adas) - len(read) or page["omitted_is_lower_bound"]
    assert read == (sorted(adas, key=lambda n: (n % 2, -n)) if query else adas)
