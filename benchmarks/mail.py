"""Mail: collecting against a bare fetch, the time to notice news, and memory on a large mbox."""

import argparse
import base64
import binascii
import os
import random
import ssl
import statistics
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Iterator
from email.utils import formatdate
from itertools import islice
from pathlib import Path

from imapclient import IMAPClient

from benchmarks.measure import report, report_amount
from memcal_tui.clock import DAY, Clock
from memcal_tui.limits import KIB, MIB
from memcal_tui.sources.base import Context
from memcal_tui.sources.mail.imap_source import ImapSource
from tests.support.imap import USER, MailServer, dovecot

_SYLLABLES = [first + vowel for first in "bcdfghklmnprstvw" for vowel in ("a", "e", "i", "o", "é")]
_CELL = '<tr><td style="padding:12px 24px;font-family:Helvetica,Arial,sans-serif;color:#333333">'


class Correspondence:
    """A seeded mix of notes, replies that quote, HTML newsletters and attachments."""

    def __init__(self, seed: int) -> None:
        self._random = pick = random.Random(seed)
        self._words = ["".join(pick.choices(_SYLLABLES, k=pick.randint(1, 4))) for _ in range(8000)]
        weights = [1 / rank for rank in range(1, len(self._words) + 1)]
        self._prose = pick.choices(self._words, weights, k=200_000)
        self._recent: list[tuple[str, str, str]] = []

    def mails(self, count: int, until: float) -> Iterator[tuple[float, bytes]]:
        """Each with its time, spread over a year."""
        for number in range(count):
            moment = until - 365 * DAY * (1 - number / count)
            yield moment, self._mail(f"<{number}@example.org>", moment).encode()

    def _say(self, least: int, most: int) -> str:
        start = self._random.randrange(len(self._prose) - most)
        return " ".join(self._prose[start : start + self._random.randint(least, most)])

    def _mail(self, identity: str, moment: float) -> str:
        pick, date = self._random, formatdate(moment)
        name = pick.choice(self._words[:300]).replace("é", "e")
        subject, kind = self._say(2, 6).replace("é", "e"), pick.random()
        paragraphs = [self._say(8, 60) for _ in range(pick.randint(1, 4))]
        plain = "\n\n".join(map(textwrap.fill, paragraphs))
        html = "".join(f'<div dir="ltr">{paragraph}</div><br>' for paragraph in paragraphs)
        extra, references = "", identity
        if kind < 0.3:
            extra = f"List-Unsubscribe: <https://example.org/leave/{name}>\n"
            body = self._newsletter()
        else:
            if kind < 0.65 and self._recent:
                earlier, subject, quoted = pick.choice(self._recent[-50:])
                references = f"{earlier} {identity}"
                extra = f"References: {earlier}\nIn-Reply-To: {earlier.split()[-1]}\n"
                wrote = f"On {date}, {name} wrote:"
                plain += f"\n\n{wrote}\n" + textwrap.indent(quoted, "> ", lambda _: True)
                html += f'<div>{wrote}</div><blockquote class="gmail_quote">{quoted}</blockquote>'
            self._recent = [*self._recent[-50:], (references, subject, plain[:4000])]
            body = _text("plain", plain)
            if pick.random() < 0.6:
                body = _multipart("alternative", body, _text("html", html))
        if pick.random() < 0.08:
            content = base64.encodebytes(pick.randbytes(pick.randint(10, 240) * KIB)).decode()
            file = f'Content-Type: application/pdf; name="{name}.pdf"\n'
            body = _multipart(
                "mixed", body, f"{file}Content-Transfer-Encoding: base64\n\n{content}"
            )
        signature = "\n ".join(base64.encodebytes(pick.randbytes(400)).decode().split())
        return (
            f"Received: from out.example.org by mx.example.org with ESMTPS;\n {date}\n" * 3
            + f"DKIM-Signature: v=1; a=rsa-sha256; d=example.org; b={signature}\n" * 2
            + f"From: {name.title()} <{name}@example.org>\nTo: {USER}\nDate: {date}\n"
            f"Subject: {'Re: ' * (references != identity)}{subject}\nMessage-ID: {identity}\n"
            f"MIME-Version: 1.0\n{extra}{body}"
        )

    def _newsletter(self) -> str:
        items = [self._say(10, 50) for _ in range(self._random.randint(5, 25))]
        link = f"https://click.example.org/{self._random.randbytes(80).hex()}"
        rows = "".join(
            f'{_CELL}<table>{_CELL}<img src="{link}"></td></tr>{_CELL}<p>{item}</p>'
            f'<a href="{link}"><span>Read more</span></a></td></tr></table></td></tr>\n'
            for item in items
        )
        style = ".item { margin: 0; padding: 0 }\n" * 100
        html = _text("html", f"<head><style>{style}</style></head><table>{rows}</table>")
        if self._random.random() < 0.3:
            return html
        return _multipart("alternative", _text("plain", "\n\n".join(items)), html)


def _text(subtype: str, text: str) -> str:
    encoded = binascii.b2a_qp(text.encode()).decode()
    return (
        f"Content-Type: text/{subtype}; charset=utf-8\n"
        f"Content-Transfer-Encoding: quoted-printable\n\n{encoded}\n"
    )


def _multipart(subtype: str, *parts: str) -> str:
    body = "".join(f"--{subtype}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{subtype}; boundary={subtype}\n\n{body}--{subtype}--\n"


def _fill(server: MailServer, mails: Iterator[tuple[float, bytes]]) -> None:
    server.client.select_folder("INBOX")
    folder = server.root / "home/Maildir/cur"
    for number, (moment, raw) in enumerate(mails):
        path = folder / f"{int(moment)}.{number}.benchmark:2,"
        path.write_bytes(raw)
        os.utime(path, (moment, moment))


def _bare_fetch(server: MailServer) -> float:
    """CPU seconds."""
    began = time.process_time()
    trust = ssl.create_default_context(cafile=server.settings["certificate"])
    with IMAPClient("127.0.0.1", server.settings["port"], ssl_context=trust) as client:
        client.login(USER, server.password)
        client.select_folder("INBOX", readonly=True)
        uids = iter(client.search())
        while some := list(islice(uids, 200)):
            client.fetch(some, ["BODY.PEEK[]"])
    return time.process_time() - began


def _memcal(home: Path, *arguments: str) -> tuple[float, float]:
    """The command's CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "memcal_tui", *arguments]
    environment = {**os.environ, "MEMCAL_HOME": str(home)}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    unit = 1 if sys.platform == "darwin" else KIB
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def collecting(count: int, seed: int) -> None:
    clock = Clock()
    with dovecot() as server, tempfile.TemporaryDirectory() as home:
        _fill(server, Correspondence(seed).mails(count, clock.now()))
        _bare_fetch(server)  # The server indexes its folder on first use.
        bare = _bare_fetch(server)
        context = Context(
            name="mail",
            clock=clock,
            secret=lambda: server.password,
            history_before=clock.now() - 30 * DAY,
        )
        source, cursor, collected = ImapSource(server.settings, context), {}, 0
        began = time.process_time()
        for batch in source.collect(cursor):
            cursor, collected = batch.cursor or cursor, collected + len(batch.messages)
        taken = time.process_time() - began
        assert collected == count
        report(f"{count:,} mails collected and parsed, CPU", taken, bare, "a bare fetch", None)

        delays = []
        for _, raw in Correspondence(seed + 1).mails(9, clock.now()):
            source.wait(0.5)
            began = time.perf_counter()
            server.deliver(raw)
            assert source.wait(30)
            batches = list(source.collect(cursor))
            delays.append(time.perf_counter() - began)
            cursor = next(batch.cursor for batch in batches[::-1] if batch.cursor)
        source.close()
        report_amount("From the server to a parsed mail, median", statistics.median(delays), "s", 1)

        table = {"kind": "imap", "password_command": f"echo {server.password}", **server.settings}
        lines = "".join(f"{key} = {value!r}\n" for key, value in table.items())
        Path(home, "config.toml").write_text(f"[sources.mail]\n{lines}")
        taken, _ = _memcal(Path(home), "ingest", "mail")
        report(f"memcal ingest, {count:,} mails, CPU", taken, bare, "a bare fetch", 3)


def importing(megabytes: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "all.mbox")
        with path.open("wb") as file:
            for moment, raw in Correspondence(seed).mails(megabytes * 60, Clock().now()):
                file.write(f"From - {time.asctime(time.gmtime(moment))}\n".encode() + raw + b"\n")
                if file.tell() >= megabytes * MIB:
                    break
            size = file.tell() // MIB
        _, peak = _memcal(Path(folder, "home"), "import", str(path))
    report_amount(f"memcal import, peak memory on an mbox of {size:,} MiB", peak, "MB", 250)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mails", type=int, default=10_000, help="0 skips collecting")
    parser.add_argument("--mbox-mib", type=int, default=2048, help="0 skips importing")
    parser.add_argument("--seed", type=int, default=1)
    arguments, _ = parser.parse_known_args()
    if arguments.mails:
        collecting(arguments.mails, arguments.seed)
    if arguments.mbox_mib:
        importing(arguments.mbox_mib, arguments.seed)


if __name__ == "__main__":
    main()
