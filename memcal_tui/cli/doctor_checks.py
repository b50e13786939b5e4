"""The checks of `memcal doctor`. None changes anything, and none calls a model."""

import shlex
import shutil
import stat
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import msgspec

from memcal_tui import journal, limits
from memcal_tui.api.failures import describe
from memcal_tui.api.owner import dreaming, source_admin
from memcal_tui.archive.coverage import Coverage, coverage
from memcal_tui.assistants import client, connect
from memcal_tui.brief.dream_line import dream_lines
from memcal_tui.dream.dream_config import dream_settings
from memcal_tui.engine.supervisor import is_running
from memcal_tui.gate import thresholds
from memcal_tui.home import Home
from memcal_tui.store.driver import journal_mode, sqlite3
from memcal_tui.text import counted

_LOW_DISK = 200 * limits.MIB


class Finding(msgspec.Struct, frozen=True):
    level: Literal["ok", "advice", "fault"]
    subject: str
    says: str
    command: str = ""


Findings = Iterator[Finding]


def findings(home: Home) -> Findings:
    essential = {"home": _home, "config": _config, "database": _database}
    others = {"engine": _engine, "sources": _sources, "assistants": _assistants, "dream": _dream}
    sound = True
    for subject, check in essential.items():
        for finding in _guarded(home, subject, check):
            sound = sound and (finding.level != "fault" or subject == "home")
            yield finding
    for subject, check in others.items() if sound else ():
        yield from _guarded(home, subject, check)


def _guarded(home: Home, subject: str, check: Callable[[Home], Findings]) -> Findings:
    try:
        yield from check(home)
    except Exception as error:
        yield Finding("fault", subject, describe(error, home.path))


def _home(home: Home) -> Findings:
    if stat.S_IMODE(home.path.stat().st_mode) & 0o077:
        fix = f"chmod 700 {shlex.quote(str(home.path))}"
        yield Finding("advice", "home", "Other users of this machine can look into it.", fix)
    if (free := shutil.disk_usage(home.path).free) < _LOW_DISK:
        yield Finding("fault", "home", f"Only {free // limits.MIB} MiB are free. Make room.")
    yield Finding("ok", "home", f"{home.path}, with times in {home.clock.zone.key}.")


def _config(home: Home) -> Findings:
    dreaming.model(home)
    dream_settings(home.config)
    thresholds.owners(home)
    yield Finding("ok", "config", f"{counted(len(home.config.sources), 'source')}.")


def _database(home: Home) -> Findings:
    if home.db.value("PRAGMA quick_check(1)") != "ok":
        yield Finding("fault", "database", "It is damaged.", "memcal restore FILE")
        return
    size = home.database_path.stat().st_size / limits.MIB
    mode = "WAL" if journal_mode() == "wal" else "a rollback journal, as its WAL is unsafe"
    yield Finding(
        "ok", "database", f"Whole, {size:,.0f} MiB; SQLite {sqlite3.sqlite_version} with {mode}."
    )


def _engine(home: Home) -> Findings:
    if not is_running(home):
        says = "Not running, so nothing is collected. Open the app, or install the service."
        yield Finding("advice", "engine", says, "memcal service install")
        return
    try:
        client.Client(str(home.path), ["false"], "doctor").call("brief", {})
        yield Finding("ok", "engine", "Running, and its socket answers.")
    except client.Failure:
        yield Finding(
            "fault",
            "engine",
            "Its socket gives no brief. Quit it and start it again.",
            "memcal serve",
        )


def _sources(home: Home) -> Findings:
    def check(source: Coverage) -> Finding:
        name = shlex.quote(source.name)
        if source.state == "paused":
            return Finding("advice", source.name, "Paused.", f"memcal source resume {name}")
        try:
            says = source_admin.check(home, home.config.sources[source.name])
        except Exception as error:
            return Finding("fault", source.name, describe(error), f"memcal source test {name}")
        finally:
            home.release()
        if source.state in ("failed", "overdue", "never checked"):
            says = f"It can be reached, but its state is: {source.state}. {source.error or ''}"
            return Finding("advice", source.name, says.strip(), f"memcal ingest {name}")
        if source.gaps:
            return Finding("advice", source.name, f"Partly unreadable: {'; '.join(source.gaps)}")
        if source.set_aside:
            says = f"{counted(source.set_aside, 'item')} could not be read."
            return Finding("advice", source.name, says, f"memcal source problems {name}")
        return Finding("ok", source.name, says)

    configured = [source for source in coverage(home) if source.kind]
    if not configured:
        yield Finding("advice", "sources", "None yet.", "memcal source add")
    with ThreadPoolExecutor(8) as pool:
        yield from pool.map(check, configured)


def _assistants(home: Home) -> Findings:
    connections = connect.status(home)
    if not connections:
        yield Finding("advice", "assistants", "None is connected.", "memcal connect HOST")
    for each in connections:
        says = each.problem or f"Connected {each.target.reach}."
        yield Finding("fault" if each.problem else "ok", each.target.host, says)


def _dream(home: Home) -> Findings:
    model = dreaming.model(home)
    if model is None:
        yield Finding(
            "advice",
            "model",
            "None is chosen, so dream reviews nothing.",
            "memcal model set PROVIDER NAME",
        )
    elif dreaming.has_key(model):
        yield Finding("ok", "model", f"{model.name} at {model.address}. It was not called.")
    else:
        yield Finding(
            "fault", "model", f"There is no key for {model.name}.", "memcal model set PROVIDER NAME"
        )
    last = dreaming.last_dream(home)
    for line in dream_lines(home, home.clock.now()):
        yield Finding(
            "fault", "dream", f"{line} {last.error or '' if last else ''}".strip(), "memcal dream"
        )
    if journal.behind(home.db):
        yield Finding("advice", "journal", "It is behind the change log.", "memcal log")
