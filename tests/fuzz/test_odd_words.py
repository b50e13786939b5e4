"""Any text, in a message or typed, is read or refused with a reason."""

import json
from contextlib import suppress
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from memcal_tui import precomputed
from memcal_tui.api.views.suggestions.word_runs import phrases_in
from memcal_tui.errors import Refusal
from memcal_tui.gate import text_features
from memcal_tui.language import addresses, errands, facts, highlights, stance, status
from memcal_tui.language.places.place_offers import offered_places
from memcal_tui.language.places.support import place_carrier
from memcal_tui.language.times import asked_days, deadlines, vocabulary
from memcal_tui.language.times.reading import Held, Said, named_days, read_ends, read_starts
from memcal_tui.language.times.repeats import rule_carrier
from memcal_tui.language.times.time_offers import offered_times
from memcal_tui.language.times.typed import read_when
from memcal_tui.sources.mail.html import html_text
from memcal_tui.sources.mail.quotes import Framing, mark_history
from tests.support.folders import DATA
from tests.support.fuzzing import NUMBERS, SIGNS, TIMES
from tests.support.life import NEW_PLAN, SATURDAY

ZONES = [*map(ZoneInfo, ["America/New_York", "Pacific/Kiritimati", "Australia/Lord_Howe"])]
NOW = datetime.fromisoformat("2027-03-04T12:00-05:00")
LINES = (DATA / "evidence" / "cases.txt").read_text("utf-8").splitlines()
SENTENCES = [line.split("|")[0].strip() for line in LINES if "|" in line and line[0] not in "#="]
for week in sorted((DATA / "weeks").glob("**/*.json")):
    day = json.loads(week.read_bytes())["day"]
    SENTENCES += [message["text"] for message in day if message["about"]]
SENTENCES = list(filter(None, SENTENCES))
GROWN_CHARS = 4000
"""Four times this is still within what the readers look at."""
WORDS = [sorted(vocabulary.vocabulary(code).tags) for code in ("en", *vocabulary.GRAMMARS)]
QUERIES = [
    'poker "birch road"',
    "+1 (212) 555-0101",
    "jo@example.org",
    "c++ #7 $5",
    "日曜日 ポーカー",
]
QUERIES += ["AND OR NOT NEAR(a b)", "mov* ^a -b text:c {d}", "l'été İß"]
HISTORY = """Sure\n\nOn Thu, 4 Mar 2027 at 09:00, Jo <jo@example.org> wrote:\n> Poker?\n>> Yes
---------- Forwarded message ---------\nFrom: Jo <jo@example.org>\nSent: Thursday, March 4, 2027 9:00 AM
To: Sam\nSubject: Re: Poker\n\n________________\nAm 04.03.2027 um 09:00 schrieb Jo:\n-- \nJo"""


def times(text):
    zone = ZONES[len(text) % len(ZONES)]
    said = [Said(part, NOW.timestamp()) for part in text.split("|", 3)]
    for held in (Held(SATURDAY, None, ["2027-03-05"]), Held("2027-03-06"), None):
        read_starts(said, held, zone)
        read_ends(said, held, held.start if held else SATURDAY, zone)
    named_days(said[0], None, zone)
    rule_carrier("FREQ=WEEKLY;COUNT=3", said, SATURDAY, None, zone)
    offered_times(text, NOW.date(), SATURDAY, zone)
    asked_days.asked_days(text, NOW)
    asked_days.past_day(text, NOW)
    deadlines.read_deadlines(said, SATURDAY, zone, lambda *_: max(deadlines.About))


def typed_times(text):
    zone = ZONES[len(text) % len(ZONES)]
    for current in (SATURDAY, "2027-03-06", None):
        with suppress(Refusal):
            read_when(text, date(2027, 3, 4), current, zone)
        with suppress(Refusal):
            deadlines.read_typed_deadline(text, NOW.timestamp(), current, zone)


def places(text):
    addresses.find_addresses(text)
    for place in [*offered_places(text, "Jordan", "14 Alder St")[:2], "Jordan's", text[-30:]]:
        place_carrier(place, "14 Alder St", [text], ["Jordan\npoker group"])


def stances(text):
    status.stated_status(text)
    status.take_back(text)
    stance.asserted(text)
    list(errands.reports(text, "Send the lease"))
    facts.value_tokens(text)
    phrases_in(text)


def gate_features(text):
    features = text_features.read(text_features.body(text, "Jordan"))
    text_features.beside_change(features)
    text_features.objects_of_change(features)
    text_features.quoted(text)


def odd_text(fuzzer, sentences):
    chance = fuzzer.chance
    if chance.random() < 0.5:
        return fuzzer.damaged(" | ".join(chance.choices(sentences, k=chance.randint(1, 3))))
    listed = chance.choice(WORDS)
    pools = [listed, listed, NUMBERS[:13], SIGNS, TIMES, *[chance.choice(sentences).split()] * 2]
    return " ".join(chance.choice(chance.choice(pools)) for _ in range(chance.randint(1, 7)))


@pytest.mark.parametrize("read", [times, typed_times, places, stances, gate_features])
def test_a_reader_of_words(fuzzer, read):
    for _ in fuzzer.rounds(60):
        fuzzer.check(read, odd_text(fuzzer, SENTENCES))
    for _ in fuzzer.rounds(2):
        fuzzer.check_growth(read, fuzzer.chance.choice(SENTENCES), GROWN_CHARS)


def test_a_search(fuzzer, life):
    for text in (NEW_PLAN, *QUERIES):
        life.say(text)

    def search(query):
        life.call("search", query=query)
        highlights.excerpt(NEW_PLAN + query, query, 20)

    for _ in fuzzer.rounds(40):
        fuzzer.check(search, odd_text(fuzzer, QUERIES))
    for _ in fuzzer.rounds(3):
        fuzzer.check_growth(search, fuzzer.chance.choice(QUERIES))


def test_a_message_or_turn_that_is_cited(fuzzer, life):
    """Through the gate, the brief and the whole check of evidence."""
    life.plan()

    def cite(text):
        turn = life.call("prefetch", session="s", turn=str(fuzzer.cases), text=text)["message"]
        values = {"start": "2027-03-07T19:00:00-05:00", "location": "9 Birch Road"}
        values |= {"status": "cancelled", "people": ["Sam"], "title": "Cards"}
        life.correct("E1", life.say(text), **values)
        life.correct("E1", turn, **values)

    for _ in fuzzer.rounds(8):
        fuzzer.check(cite, odd_text(fuzzer, SENTENCES))
    for _ in fuzzer.rounds(1):
        fuzzer.check_growth(cite, fuzzer.chance.choice(SENTENCES), GROWN_CHARS)


def test_quoted_history(fuzzer):
    def mark(text):
        for replies in (True, False):
            mark_history(text, Framing("Poker", replies, not replies, True, lambda _: False))

    page = f'<div class="gmail_quote"><blockquote><pre>{HISTORY}</pre><br><table><td>a</table>'
    for _ in fuzzer.rounds(15):
        for read, sample in (mark, HISTORY), (lambda html: html_text(html, replies=True), page):
            fuzzer.check(read, fuzzer.damaged(sample))
            fuzzer.check_growth(read, sample)


def test_the_file_of_precomputed_tables(fuzzer, tmp_path):
    path, names = tmp_path / precomputed.FILE_NAME, ["a", "b"]

    def recall(content):
        path.write_bytes(content)
        with precomputed.kept_in(str(tmp_path)):
            table = precomputed.precomputed(lambda name: {name: [1, 2.5, "x" * 40]})
            assert [table(name) for name in names] == [{name: [1, 2.5, "x" * 40]} for name in names]

    recall(b"")
    whole = path.read_bytes()
    for _ in fuzzer.rounds(10):
        fuzzer.check(recall, fuzzer.damaged(whole))
