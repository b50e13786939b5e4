import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.caldav import vcalendar, vevent
from tests.support.imap import mail, pymap
from tests.support.wire import environment, memcal

TOMORROW = datetime.now(UTC).replace(second=0, microsecond=0) + timedelta(days=1)
POKER = f"Poker on {TOMORROW:%d %B %Y} at {TOMORROW:%H:%M} UTC, at 14 Alder St"


def line(key, text, **more):
    sent = datetime.now(UTC).isoformat()
    return (
        json.dumps(
            {"id": key, "thread": "poker", "sender": "Jordan", "sent_at": sent, "text": text} | more
        )
        + "\n"
    )


def ok(home, *arguments, **options):
    done = memcal(home, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def flagged(home_path):
    """A home in which poker is flagged by a message full of markup and escapes."""
    chat = home_path / "chat.jsonl"
    chat.write_text(line("1", POKER))
    ok(home_path, "import", chat)
    plan = {"title": "Poker [/b]", "start": TOMORROW.isoformat(), "location": "14 Alder St"}
    ok(
        home_path,
        "call",
        "add",
        json.dumps(plan | {"evidence": [{"message": "M1", "quote": POKER}]}),
    )
    chat.write_text(
        chat.read_text() + line("2", "moved [/b] \x1b[31mred", sender="\x1b]0;x\x07[i]")
    )
    assert ok(home_path, "import", chat) == "chat.jsonl → jsonl: 1 new, 1 already archived.\n"
    return home_path


def test_the_commands_for_people_show_the_flag_and_keep_text_as_text(flagged):
    shown = {
        name: ok(flagged, *name.split())
        for name in ("brief", "week", "open E1", "open T1", "open M2", "search moved", "status")
    }
    assert "New activity" in shown["brief"]
    assert "Poker [/b]" in shown["week"] and "! 1 new" in shown["week"]
    assert "1 flagged" in shown["status"]
    assert all(
        "moved [/b] red" in shown[name]
        for name in ("open E1", "open T1", "open M2", "search moved")
    )
    assert "\x1b" not in "".join(shown.values())


def test_mute_and_purge(flagged):
    assert "2 stored messages" in ok(flagged, "mute", "T1")
    assert "T1  poker  mute" in ok(flagged, "mute")
    assert "--yes" in memcal(flagged, "purge", "T1").stderr
    assert "Erased 2 messages" in ok(flagged, "purge", "T1", "--yes")
    assert ok(flagged, "search", "moved") == "Nothing matches.\n"


@pytest.mark.parametrize("form", ["ics", "jsonl"])
def test_an_export_imports_as_the_same_thing(flagged, tmp_path, form):
    series = vevent(
        "u",
        "RRULE:FREQ=WEEKLY;COUNT=4",
        "EXDATE:20270314T010000Z",
        "RDATE:20270401T150000Z",
        "DURATION:PT2H",
    )
    moved = vevent(
        "u", "RECURRENCE-ID:20270321T000000Z", "LOCATION:Away", start="DTSTART:20270322T000000Z"
    )
    (tmp_path / "in.ics").write_text(vcalendar(series, moved))
    ok(flagged, "import", tmp_path / "in.ics")
    ok(flagged, "export", tmp_path / f"out.{form}")
    ok(tmp_path / "other", "import", tmp_path / f"out.{form}")

    def held(home):
        if form == "jsonl":
            messages = json.loads(ok(home, "call", "search"))["messages"]
            return [(m["sender"], m["sent_at"], m["text"]) for m in messages if "kind" not in m]
        events = json.loads(
            ok(home, "call", "events", '{"from": "2020-01-01", "to": "2100-01-01"}')
        )["events"]
        return [(e["title"], e["start"], e["end"], e["location"], e["status"]) for e in events]

    assert held(tmp_path / "other") == held(flagged) != []
    assert len(json.loads(ok(flagged, "export", "--format", "json"))["events"]) == 2


def test_a_source_from_adding_to_removing(home_path):
    with pymap() as server:
        server.deliver(mail("Poker on Saturday"))
        settings = [
            part for key, value in server.settings.items() for part in ("--set", f"{key}={value}")
        ]
        add = ["source", "add", "imap", "--name", "mail", *settings]
        assert "--secret-command" in memcal(home_path, *add).stderr
        assert "password" in memcal(home_path, *add, "--secret-command", "echo wrong").stderr
        assert "No sources yet" in ok(home_path, "source", "list")
        assert "Added mail" in ok(home_path, *add, "--secret-command", f"echo {server.password}")
        assert ok(home_path, "source", "test").startswith("mail: ")
        assert ok(home_path, "ingest", "all", "--due").startswith("mail: 1 new")
        assert "checked" in ok(home_path, "source", "list")
    written = (home_path / "memcal-tui.db").read_bytes()
    assert ok(home_path, "ingest", "all", "--due") == "Nothing is due.\n"
    assert (home_path / "memcal-tui.db").read_bytes() == written
    assert memcal(home_path, "ingest", "mail").returncode == 1
    assert "mail failed" in ok(home_path, "brief")
    assert "memcal source test mail" in memcal(home_path, "doctor").stdout
    ok(home_path, "source", "pause", "mail")
    assert "mail is paused" in ok(home_path, "brief")
    ok(home_path, "source", "remove", "mail")
    assert "removed" in ok(home_path, "source", "list")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["import", "missing.jsonl"], "missing.jsonl"),
        (["ingest", "nope"], "no source 'nope'"),
        (["call", "nope"], "Use one of"),
        (["call", "brief", "{"], "not JSON"),
        (["call", "event", '{"event": "E9"}'], "no event E9"),
        (["open", "poker"], "E42"),
        (["open", "lease"], "'memcal search' finds words"),
        (["open", "C17"], "'memcal log C17'"),
        (["open", "E9"], "Use an id from the brief"),
        (["open", "M9"], "Use an id from a search"),
        (["source", "add", "aol"], "gmail"),
        (["source", "add", "imap"], "--set host=... --set user=..."),
        (
            ["source", "add", "folder", "--set", "path=/", "--set", "password=x", "--no-test"],
            "must not hold",
        ),
        (["restore", "missing.zip"], "missing.zip"),
    ],
)
def test_errors_name_their_cause_without_a_traceback(home_path, arguments, says):
    done = memcal(home_path, *arguments)
    assert done.returncode != 0
    assert says in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("arguments", [["brief"], ["ingest", "all", "--due"], ["call", "brief"]])
def test_the_turn_path_loads_no_heavy_library(flagged, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "memcal_tui", *arguments]
    done = subprocess.run(
        command, env=environment(flagged), capture_output=True, text=True, check=True
    )
    loaded = {row.split("|")[-1].strip() for row in done.stderr.splitlines()}
    assert not loaded & {
        "sqlalchemy",
        "pydantic",
        "textual",
        "httpx",
        "anthropic",
        "dulwich",
        "rich",
    }


def test_shell_completion(home_path):
    completing = {
        "_MEMCAL_COMPLETE": "complete_bash",
        "COMP_WORDS": "memcal source p",
        "COMP_CWORD": "2",
    }
    assert ok(home_path, env=completing).split() == ["pause", "problems"]


def test_notes_open_and_export_but_a_restricted_one_is_not_exported(home_path):
    ok(home_path, "note", "add", "Sam", "allergy", "peanuts")
    ok(home_path, "note", "add", "Safe", "code", "4711", "--restricted")
    assert "peanuts" in ok(home_path, "open", "N1")
    assert [
        note["value"] for note in json.loads(ok(home_path, "export", "--format", "json"))["notes"]
    ] == ["peanuts"]
