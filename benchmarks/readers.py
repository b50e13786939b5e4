"""`memcal import` of each file format, and one new mail in a watched Maildir.

The figures are CPU times. Each import is also made at a tenth of the size, to show its growth.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

from benchmarks.corpus import Corpus, write_lines
from benchmarks.imports import raw_insert
from benchmarks.mail import Correspondence
from benchmarks.measure import cpu, memcal_cpu, report, report_amount
from memcal_tui.api.collector import Collector
from memcal_tui.clock import DAY
from memcal_tui.home import Home

Writer = Callable[[Path, int, int], list[Path]]
"""Writes so many messages, from a seed, into a folder. Returns what to import."""
_CHATS = 12
_AGE = 60 * DAY
"""All is history, so that the gate has nothing to score."""


@cache
def _chat(seed: int, size: int) -> list[tuple[int, datetime, dict[str, Any]]]:
    corpus = Corpus(seed, size)
    corpus.now -= _AGE
    corpus.threads = [corpus.threads[rank % _CHATS] for rank in range(len(corpus.threads))]
    return [
        (number, datetime.fromisoformat(str(line["sent_at"])), line)
        for number, line in enumerate(corpus.archive())
    ]


def json_lines(folder: Path, seed: int, size: int) -> list[Path]:
    return [write_lines(folder / "chat.jsonl", (line for *_, line in _chat(seed, size)))]


def whatsapp(folder: Path, seed: int, size: int) -> list[Path]:
    path = folder / "WhatsApp Chat with Climbers.txt"
    lines = (
        f"{at:%d/%m/%Y, %H:%M} - {m['sender']}: {m['text']}\n" for _, at, m in _chat(seed, size)
    )
    path.write_text("".join(lines))
    return [path]


def telegram(folder: Path, seed: int, size: int) -> list[Path]:
    chats: dict[str, list[dict[str, Any]]] = {}
    for number, at, m in _chat(seed, size):
        times = {"date": f"{at:%Y-%m-%dT%H:%M:%S}", "date_unixtime": f"{at.timestamp():.0f}"}
        sender = {"from": m["sender"], "from_id": f"user{_number(m['sender'])}"}
        text = {"text": m["text"], "text_entities": [{"type": "plain", "text": m["text"]}]}
        message = {"id": number, "type": "message"} | times | sender | text
        chats.setdefault(m["thread"], []).append(message)
    listed = [
        {"name": name, "type": "private_group", "id": _number(name), "messages": messages}
        for name, messages in chats.items()
    ]
    export = {"personal_information": {"user_id": 1}, "chats": {"about": "", "list": listed}}
    (folder / "result.json").write_text(json.dumps(export, indent=1))
    return [folder / "result.json"]


def slack(folder: Path, seed: int, size: int) -> list[Path]:
    days: dict[tuple[str, str], list[dict[str, Any]]] = {}
    users = {}
    for number, at, m in _chat(seed, size):
        user = f"U{_number(m['sender'])}"
        users[user] = {"id": user, "name": m["sender"], "profile": {"real_name": m["sender"]}}
        stamp = f"{at.timestamp():.0f}.{number % 10**6:06}"
        post = {"type": "message", "user": user, "text": m["text"], "ts": stamp}
        days.setdefault((m["thread"], f"{at:%Y-%m-%d}"), []).append(post)
    channels = []
    for name, its_days in groupby(sorted(days), lambda key: key[0]):
        channels.append({"id": f"C{_number(name)}", "name": name})
        (folder / name).mkdir()
        for key in its_days:
            (folder / name / f"{key[1]}.json").write_text(json.dumps(days[key], indent=4))
    (folder / "channels.json").write_text(json.dumps(channels))
    (folder / "users.json").write_text(json.dumps(list(users.values())))
    return [folder]


def android(folder: Path, seed: int, size: int) -> list[Path]:
    lines = (
        f'<sms protocol="0" address="+1415{_number(m["sender"])}" date="{at.timestamp():.0f}000" '
        f'type="{1 + m["from_me"]}" subject="null" body={quoteattr(m["text"])} toa="null" '
        f'sc_toa="null" service_center="null" read="1" status="-1" locked="0" date_sent="0" '
        f'readable_date="{at:%b %d, %Y %I:%M:%S %p}" contact_name={quoteattr(m["sender"])} />\n'
        for _, at, m in _chat(seed, size)
    )
    (folder / "sms.xml").write_text(f'<smses count="{size}">\n{"".join(lines)}</smses>')
    return [folder / "sms.xml"]


def vcard(folder: Path, seed: int, size: int) -> list[Path]:
    words = Corpus(seed, size).words
    cards = (
        f"BEGIN:VCARD\nVERSION:3.0\nFN:{words[n % 997].title()} {words[n // 7 + 50].title()}\n"
        f"EMAIL:{words[n % 997]}{n}@example.org\nTEL:(415) {2_000_000 + n}\nEND:VCARD\n"
        for n in range(size)
    )
    (folder / "contacts.vcf").write_text("".join(cards))
    return [folder / "contacts.vcf"]


def mbox(folder: Path, seed: int, size: int) -> list[Path]:
    with (folder / "all.mbox").open("wb") as file:
        for at, raw in _mails(seed, size):
            line = f"From a@example.org {datetime.fromtimestamp(at, UTC):%a %b %d %H:%M:%S %Y}\n"
            file.write(line.encode() + raw + b"\n")
    return [folder / "all.mbox"]


def eml(folder: Path, seed: int, size: int) -> list[Path]:
    for number, (_, raw) in enumerate(_mails(seed, size)):
        (folder / f"{number:06}.eml").write_bytes(raw)
    return sorted(folder.iterdir())


def maildir(folder: Path, seed: int, size: int) -> list[Path]:
    for name in "cur", "new", "tmp":
        (folder / name).mkdir()
    for number, (at, raw) in enumerate(_mails(seed, size)):
        (folder / "cur" / f"{at:.0f}.{number}.benchmark:2,S").write_bytes(raw)
    return [folder]


def _mails(seed: int, size: int) -> Iterator[tuple[float, bytes]]:
    return Correspondence(seed).mails(size, time.time() - _AGE)


def _number(name: str) -> int:
    return 2_000_000 + int.from_bytes(name.encode()) % 7_999_993


CHATS: dict[Writer, float | None] = {
    json_lines: 4,
    whatsapp: 5,
    telegram: None,
    slack: None,
    android: None,
}
OTHERS: tuple[Writer, ...] = vcard, mbox, eml, maildir


def _imported(write: Writer, seed: int, size: int) -> float:
    with tempfile.TemporaryDirectory() as files, tempfile.TemporaryDirectory() as folder:
        paths = write(Path(files), seed, size)
        memcal_cpu(Path(folder), "brief")
        seconds = memcal_cpu(Path(folder), "import", *map(str, paths))
        with closing(Home(Path(folder))) as home:
            counted = "count(*) / 2 FROM contacts" if write is vcard else "count(*) FROM messages"
            assert home.db.value(f"SELECT {counted}") == size
        return seconds


def imports(seed: int, size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (lines,) = json_lines(Path(scratch), seed, size)
        raw = raw_insert(lines, Path(scratch, "raw.db"), time.process_time)
    for write in *CHATS, *OTHERS:
        count = size if write in CHATS else size // 20
        small, seconds = (_imported(write, seed, many) for many in (count // 10, count))
        work = f"{write.__name__}: {count:,} ({seconds / small:.1f} x a tenth as many)"
        if write in CHATS:
            report(work, seconds, raw, "raw insert", CHATS[write])
        else:
            report_amount(work, seconds / count * 1000, "ms each")


def watched_maildir(seed: int, size: int) -> None:
    with tempfile.TemporaryDirectory() as files, tempfile.TemporaryDirectory() as folder:
        (root,), home = maildir(Path(files), seed, size), Home(Path(folder))
        home.config_path.write_text(f'[sources.mail]\nkind = "folder"\npath = "{root}"\n')
        fresh = Correspondence(seed + 1).mails(50, time.time())
        delivered = size

        def deliver(into: str) -> None:
            nonlocal delivered
            delivered += 1
            (root / "tmp" / "mail").write_bytes(next(fresh)[1].replace(b"@example", b"@late"))
            (root / "tmp" / "mail").rename(root / into / f"{time.time():.0f}.{delivered}.benchmark")

        memcal_cpu(home.path, "brief")
        first = memcal_cpu(home.path, "ingest", "mail")
        deliver("new")
        seconds = memcal_cpu(home.path, "ingest", "mail")
        report(f"one new mail in a Maildir of {size:,}: a process", seconds, first, "first", 0.25)
        with closing(home), closing(Collector(home, home.config.sources["mail"])) as collector:
            collector.collect()
            collector.wait(0.01)
            for into in "new", "cur":
                taken = []
                for _ in range(7):
                    deliver(into)
                    assert collector.wait(10)
                    taken.append(cpu(collector.collect))
                work = f"  the engine's pass, delivered into {into}"
                report_amount(work, statistics.median(taken) * 1000, "ms", 10)
            assert home.db.value("SELECT count(*) FROM messages") == delivered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}.")
    imports(options.seed, options.messages)
    watched_maildir(options.seed, options.messages // 10)


if __name__ == "__main__":
    main()
