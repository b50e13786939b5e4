"""Each limit, through the real command and with little memory to spare."""

import base64
import json
import resource
import subprocess
import sys
import zipfile

import pytest

from memcal_tui import limits
from memcal_tui.limits import MIB
from memcal_tui.sources.calendar.calendar_reader import MOST_ENTRIES
from tests.support.caldav import vcalendar, vevent
from tests.support.servers import eventually
from tests.support.wire import MEMCAL, Client, answers, environment, memcal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")

CAP = 250 * MIB
HEAD = b"From: a@example.org\nSubject: Poker\n"


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


@pytest.fixture
def imported(home_path, tmp_path):
    """Writes a file in pieces and imports it. Gives the exit code and all that was printed."""

    def run(name, *pieces):
        path = tmp_path / name
        with path.open("ab") as file:
            file.writelines(pieces)
        done = memcal(home_path, "import", path, preexec_fn=capped)
        path.unlink()
        assert "Traceback" not in done.stderr and "Memory" not in done.stderr
        return done.returncode, done.stdout + done.stderr

    return run


def line(number, text):
    return json.dumps({"id": number, "thread": "t", "text": text}).encode() + b"\n"


def test_the_cap_binds():
    greedy = [sys.executable, "-c", f"bytearray({CAP})"]
    assert b"MemoryError" in subprocess.run(greedy, preexec_fn=capped, capture_output=True).stderr


def test_a_socket_line_larger_than_the_cap(home_path):
    engine = subprocess.Popen([MEMCAL, "serve"], env=environment(home_path), preexec_fn=capped)
    try:
        eventually(lambda: answers(home_path), 60)
        with Client(home_path) as client:
            for _ in range(CAP // MIB + 1):
                client.socket.sendall(b"x" * MIB)
            assert "limit of 4 MiB" in client.send(b"")["error"]["message"]
            assert client.call("brief")["text"].startswith("Memcal rendered")
    finally:
        engine.terminate()
        engine.wait(30)


def test_the_parameters_of_a_call(home_path):
    huge = " " * (limits.SOCKET_LINE_BYTES + 1)
    done = memcal(home_path, "call", "brief", "-", input=huge, preexec_fn=capped)
    assert done.returncode == 1 and "over 4 MiB" in done.stderr


def test_long_messages_are_set_aside_and_the_rest_arrive(imported):
    endless = [b"x" * MIB] * (CAP // MIB + 1)
    long = line(2, "x" * (limits.MESSAGE_CHARS + 1))
    code, said = imported("a.jsonl", line(1, "hi"), long, *endless, b"\n", line(3, "hi"))
    assert code == 0 and "2 new, 2 set aside" in said
    assert "over 1,000,000 characters" in said and "longer than 16 MiB" in said


@pytest.mark.parametrize("encoding", [b"8bit", b"quoted-printable"])
def test_a_huge_mail_is_cut_and_says_so(imported, home_path, encoding):
    head = HEAD + b"Content-Type: text/html\nContent-Transfer-Encoding: %s\n\n" % encoding
    page = "<p>Sunday 😀</p>\n".encode() * (MIB // 19)
    assert imported("a.eml", head, *[page] * 70)[0] == 0
    found = json.loads(memcal(home_path, "call", "search", '{"query": "first MiB"}').stdout)
    assert len(found["messages"]) == 1


ENCLOSED = b"Content-Type: message/rfc822\n"
NESTED = b"".join(
    b"Content-Type: multipart/mixed; boundary=%d.\n\n--%d.\n" % (n, n) for n in range(20_000)
)
DEEP = {
    "parts": NESTED,
    "mails": (ENCLOSED + b"\n") * 20_000,
    "parts of an encoded mail": ENCLOSED
    + b"Content-Transfer-Encoding: base64\n\n"
    + base64.encodebytes(NESTED),
}


@pytest.mark.parametrize("what", DEEP)
def test_mime_nesting(imported, what):
    code, said = imported("a.eml", HEAD, DEEP[what])
    assert code == 1 and "nested more than 32 deep" in said


@pytest.mark.parametrize(
    ("name", "opening"),
    [("_chat.txt", b"[13/12/2026, 10:00:00] Jo: hi\n"), ("channels.json", b"["), ("a.ics", b"")],
)
def test_zip_expansion(imported, tmp_path, name, opening):
    with (
        zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open(name, "w") as member,
    ):
        member.writelines([opening, *[b" " * MIB] * 40])
    code, said = imported("a.zip")
    assert code == 1 and "would expand to 40 MiB" in said and "200 times its size" in said


def test_calendar_size(imported, tmp_path):
    with (tmp_path / "a.ics").open("wb") as file:
        file.write(b"BEGIN:VCALENDAR\r\n")
        file.truncate(2 * CAP)
    code, said = imported("a.ics")
    assert code == 1 and "at most 64 MiB" in said


def test_calendar_entries(imported):
    entries = (b"BEGIN:VEVENT\nUID:%d\nEND:VEVENT\n" % n for n in range(MOST_ENTRIES + 1))
    code, said = imported("a.ics", b"BEGIN:VCALENDAR\n", *entries)
    assert code == 1 and "more than 200,000 entries" in said


def test_a_calendar_just_below_its_limit_is_read(imported):
    people = [f"ATTENDEE;PARTSTAT=ACCEPTED:mailto:{n}@example.org" for n in range(20)]
    # With no start each is set aside, which spares the test the making of events.
    entry = vevent("%d", *people, title="😀", start="SEQUENCE:0").encode() + b"\r\n"
    count = limits.CALENDAR_BYTES // (len(entry) + 10)
    entries = (entry % number for number in range(count))
    code, said = imported(
        "a.ics",
        b"BEGIN:VCALENDAR\r\n",
        *entries,
        vcalendar(vevent("a")).encode().partition(b"\n")[2],
    )
    assert code == 0 and f"1 new, {count:,} set aside" in said


def test_recurrence_expansion(imported, home_path):
    rules = [
        "FREQ=SECONDLY",
        "FREQ=DAILY;COUNT=999999999",
        "FREQ=HOURLY;BYMINUTE=0,1,2,3,4",
        "FREQ=HOURLY",
    ]
    data = vcalendar(*(vevent(str(n), f"RRULE:{rule}") for n, rule in enumerate(rules)))
    code, said = imported("a.ics", data.encode())
    assert code == 0 and "3 set aside" in said
    for cause in ("FREQ must be one of", "COUNT must be from 1 to 20,000", "96 times a day"):
        assert cause in said
    ages = '{"from": "2027-01-01", "to": "2099-01-01"}'
    done = memcal(home_path, "call", "events", ages, preexec_fn=capped)
    assert done.returncode == 1 and "20,000 occurrences or more" in done.stderr
