"""A damaged file is imported or refused with a reason, and what it leaves can be shown."""

import json

import pytest

from memcal_tui.api.owner.importing import import_files
from memcal_tui.sources.files.detect import read_file
from memcal_tui.sources.read_options import ReadOptions
from tests.support import samples
from tests.support.folders import DATA
from tests.support.fuzzing import show_all
from tests.support.pdfs import pdf


def stored(*patterns):
    found = (path for pattern in patterns for path in sorted((DATA / "files").glob(pattern)))
    return [path.read_bytes() for path in found]


FILES = {
    "sms.xml": [samples.SMS],
    "sms.zip": [samples.zipped("sms.xml", samples.SMS)],
    "a.vcf": [samples.CARDS],
    "a.eml": stored("*.eml"),
    "a.mbox": stored("*.mbox"),
    "a.ics": stored("*.ics"),
    "a.jsonl": stored("*.jsonl"),
    "chat.txt": stored("*.txt"),
    "result.json": stored("chat-telegram-entities.json"),
    "slack.zip": stored("*.zip"),
}
PAGES = [samples.MICRODATA, samples.json_ld(samples.RESERVATIONS)]


@pytest.fixture
def importer(life, tmp_path):
    life.plan()

    def of(name, wrap=lambda content: content, *, archive=True):
        def take_in(content):
            path = tmp_path / name
            path.write_bytes(wrap(content))
            if not archive:
                return list(read_file(path, ReadOptions(life.clock.zone, life.clock.now())))
            with show_all(life):
                (result,) = import_files(life.home, [path])
            # The mail reader's last resort, for a fault of its own.
            assert "too damaged" not in f"{result.tally.problems} {result.error}", result
            return None

        return take_in

    return of


@pytest.mark.parametrize("name", FILES)
def test_a_file(fuzzer, importer, name):
    for _ in fuzzer.rounds(12):
        fuzzer.check(importer(name), fuzzer.damaged(fuzzer.chance.choice(FILES[name])))
    for _ in fuzzer.rounds(4):
        fuzzer.check_growth(importer(name, archive=False), fuzzer.chance.choice(FILES[name]))


@pytest.mark.parametrize("name", ["a.jsonl", "result.json"])
def test_json_of_another_shape(fuzzer, importer, name):
    sample = samples.LINE if name == "a.jsonl" else json.loads(FILES[name][0])
    for _ in fuzzer.rounds(12):
        fuzzer.check(importer(name), fuzzer.json_bytes(sample))


def test_booking_markup(fuzzer, importer):
    for number in fuzzer.rounds(20):
        given = fuzzer.chance.choice(samples.RESERVATIONS)
        given = given | {"reservationNumber": f"K7Q{number // 3}ZP"}
        page = samples.json_ld(fuzzer.json_bytes(given).decode(errors="replace"))
        fuzzer.check(importer("a.eml", samples.mail_of), page)
    for _ in fuzzer.rounds(6):
        page = fuzzer.chance.choice(PAGES)
        fuzzer.check(importer("a.eml", samples.mail_of), fuzzer.damaged(page))
        fuzzer.check_growth(importer("a.eml", samples.mail_of, archive=False), page)


def test_a_wallet_pass(fuzzer, importer):
    take_in = importer("a.eml", lambda file: samples.mail_of("Your pass", pkpass=file))
    for _ in fuzzer.rounds(10):
        given = fuzzer.chance.choice(samples.PASSES)
        fuzzer.check(take_in, samples.zipped("pass.json", fuzzer.json_bytes(given)))
        fuzzer.check(take_in, fuzzer.damaged(samples.zipped("pass.json", json.dumps(given))))


def test_a_pdf(fuzzer, importer):
    take_in = importer("a.eml", lambda file: samples.mail_of("The letter", pdf=file))
    for _ in fuzzer.rounds(10):
        fuzzer.check(take_in, fuzzer.damaged(pdf("Poker on 7 March", "at 8 pm")))
