"""Checks of the home, its sources and dream. None changes anything, and none calls a model."""

import shlex
import shutil
import stat
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import msgspec

from memcal_tui import journal, limits, secrets
from memcal_tui.api.failures import describe
from memcal_tui.api.owner import dreaming, source_admin
from memcal_tui.api.views import alerts_view
from memcal_tui.archive.coverage import Coverage, coverage
from memcal_tui.brief.dream_line import dream_lines
from memcal_tui.dream.dream_config import dream_settings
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


def check_home(home: Home) -> Findings:
    if stat.S_IMODE(home.path.stat().st_mode) & 0o077:
        fix = f"chmod 700 {shlex.quote(str(home.path))}"
        yield Finding("advice", "home", "Other users of this machine can look into it.", fix)
    if (free := shutil.disk_usage(home.path).free) < _LOW_DISK:
        yield Finding("fault", "home", f"Only {free // limits.MIB} MiB are free. Make room.")
    if in_files := secrets.notice_of_files(home.path):
        yield Finding("advice", "secrets", in_files)
    yield Finding("ok", "home", f"{home.path}, with times in {home.clock.zone.key}.")


def check_config(home: Home) -> Findings:
    dreaming.model(home)
    dream_settings(home.config)
    thresholds.owners(home)
    yield Finding("ok", "config", f"{counted(len(home.config.sources), 'source')}.")


def check_database(home: Home) -> Findings:
    if not home.db.looks_whole():
        yield Finding("fault", "database", "It is damaged.", "memcal restore FILE")
        return
    size = home.database_path.stat().st_size / limits.MIB
    mode = "WAL" if journal_mode() == "wal" else "a rollback journal, as its WAL is unsafe"
    yield Finding(
        "ok", "database", f"Whole, {size:,.0f} MiB; SQLite {sqlite3.sqlite_version} with {mode}."
    )


def check_sources(home: Home) -> Findings:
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


def check_outlets(home: Home) -> Findings:
    if trouble := alerts_view.trouble(home):
        yield Finding("fault", "publishing and alerts", trouble)


def check_dream(home: Home) -> Findings:
    model = dreaming.model(home)
    if model is None:
        yield Finding(
            "advice",
            "model",
            "None is chosen, so dream reviews nothing.",
            "memcal model set PROVIDER NAME",
        )
    elif model.traits.program and model.provider not in dreaming.installed_programs():
        missing = f"'{model.traits.program}' is not on the PATH."
        yield Finding("fault", "model", missing, "memcal model set PROVIDER NAME")
    elif dreaming.has_key(model):
        yield Finding("ok", "model", f"{model.described}. It was not called.")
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
