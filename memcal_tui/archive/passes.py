"""A source's row: when its passes began, how they ended, and when the next is due."""

import zlib
from math import inf

from memcal_tui.archive import incidents, message_writes, messages, source_rows, tallies
from memcal_tui.clock import DAY, HOUR
from memcal_tui.config import SourceConfig, collect_interval
from memcal_tui.errors import Refusal
from memcal_tui.flags import definition, flagged, holes, unwatched, watched_files
from memcal_tui.home import Home
from memcal_tui.store.database import Database
from memcal_tui.text import one_line

HISTORY_DAYS = 30
FIRST_RETRY_SECONDS = 10
OWN_SOURCES = ("turns", "owner")
_HOW_TO_READ = (
    "security",
    "auth",
    "oauth",
    "client_id",
    "tenant",
    "scope",
    "certificate",
    "fingerprint",
    "me",
    "date_order",
    "recovery_key_command",
    "key_export_command",
)
"""Settings that can change while the cursor stays good."""


def source_id(home: Home, name: str, origin: str) -> int:
    """The source of that name, made on first use."""
    if (origin == "own") != (name in OWN_SOURCES):
        raise Refusal(f"The source name '{name}' is reserved. Choose another.")
    if not name or name != one_line(name, 64):
        raise Refusal("A source's name is one line of at most 64 characters. Choose another.")
    db, now = home.db, home.clock.now()
    found = source_rows.named(db, name)
    if found and found.origin in (origin, "live"):
        return found.id
    with db.writing():
        if found:
            unwatched.mark_source(db, now, found.id, "import")
        return int(
            db.rows(
                """INSERT INTO sources (name, origin, first_began_at, history_before, first_done)
                VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET origin = excluded.origin,
                    first_done = first_done AND origin = excluded.origin,
                    history_before = iif(first_done, max(history_before, excluded.history_before),
                        history_before),
                    written_at = NULL RETURNING id""",
                [name, origin, now, now - HISTORY_DAYS * DAY, origin == "own"],
            )[0][0]
        )


def account_of(config: SourceConfig) -> str:
    """A digest of the settings that say what is read.

    Where no user is set, the secret alone says whose account it is.
    """
    scope = {key: value for key, value in config.settings.items() if key not in _HOW_TO_READ}
    command = config.secret_command if secret_names_account(config) else None
    return f"{zlib.crc32(repr((config.kind, sorted(scope.items()), command)).encode()):08x}"


def secret_names_account(config: SourceConfig) -> bool:
    return "user" not in config.settings


def begin(home: Home, config: SourceConfig) -> int:
    """The source's id, for a pass. A cursor is kept only for the account that it came from."""
    source, account = source_id(home, config.name, "live"), account_of(config)
    known = source_rows.get(home.db, source).account
    if known != account:
        with home.db.writing():
            if known is not None:
                start_over(home, config.name)
            home.db.run("UPDATE sources SET account = ? WHERE id = ?", [account, source])
    return source


def start_over(home: Home, name: str) -> None:
    """Forget a live source's place, and doubt its threads until it has brought them again."""
    db, now = home.db, home.clock.now()
    with db.writing():
        live = """SELECT id, coalesce(checked_through, first_began_at) FROM sources
            WHERE name = ? AND origin = 'live'"""
        for source, since in db.rows(live, [name]):
            unwatched.mark_source(db, now, source, "earlier setup", since)
            watched_files.forget(db, source)
            # An empty account matches none, so a pass still running cannot leave its cursor behind.
            db.run(
                """UPDATE sources SET cursor = '{}', account = '', checked_through = NULL,
                    error = NULL, due_at = 0, failures = 0, progress = NULL, gaps = '[]',
                    written_at = NULL, first_done = 0,
                    history_before = iif(first_done, max(history_before, ?), history_before)
                WHERE id = ?""",
                [min(since, now - HISTORY_DAYS * DAY), source],
            )


def due(home: Home) -> list[str]:
    """The configured sources that want a pass now. An attempt in the future is a clock set back."""
    now = home.clock.now()
    waiting: dict[str, str | None] = dict(
        home.db.rows(
            "SELECT name, account FROM sources WHERE due_at > :now AND attempted_at <= :now",
            {"now": now},
        )
    )
    return [
        name
        for name, source in home.config.sources.items()
        if not source.paused and waiting.get(name, "") not in (None, account_of(source))
    ]


def make_due(home: Home, name: str | None = None) -> None:
    """Ask the engine, in whichever process it runs, for a pass over one source or all."""
    with home.db.writing():
        home.db.run("UPDATE sources SET due_at = 0 WHERE name = coalesce(?, name)", [name])


def succeeded(home: Home, source: int, began: float) -> None:
    with home.db.writing():
        home.db.run(
            """UPDATE sources SET checked_through = :began, attempted_at = :began, due_at = :due,
                failures = 0, error = NULL, progress = NULL, first_done = 1 WHERE id = :id""",
            {"began": began, "due": began + collect_interval(), "id": source},
        )
        unwatched.pass_completed(home.db, home.clock.now(), source)
        watched_files.open_stale(home.db, home.clock.now(), source)
        tallies.note_pass(home.db, source, began, home.clock.now())
        incidents.success(home.db, began, "source_failure", source_rows.get(home.db, source).name)


def failed(home: Home, source: int, error: str, retry_after: float | None) -> None:
    now = home.clock.now()
    with home.db.writing():
        stored = source_rows.get(home.db, source)
        failures = stored.failures
        first_retry = min(FIRST_RETRY_SECONDS, collect_interval())
        wait = max(min(first_retry * 2 ** min(failures, 20), HOUR / 2), min(retry_after or 0, DAY))
        home.db.run(
            """UPDATE sources SET attempted_at = ?, due_at = ?, failures = failures + 1, error = ?
            WHERE id = ?""",
            [now, now + wait, one_line(error, 500), source],
        )
        # A day of retries is one occasion, and its first few failures tell all there is.
        if failures < 3 or failures % 48 == 0:
            today = home.clock.today().isoformat()
            incidents.failure(home.db, now, "source_failure", stored.name, today)


def move_cutoff(home: Home, source: int, before: float) -> int:
    """Make history of what was sent before this, and only that. Returns how many messages moved.

    An event that loses a flag by it gets a hole instead.
    """
    db, now = home.db, home.clock.now()
    with db.writing():
        was = source_rows.get(db, source).history_before
        crossing = "history AND sent_at >= ?" if before < was else "NOT history AND sent_at < ?"
        moved = messages.ids_where(db, f"source_id = ? AND {crossing}", [source, before])
        flags_before = _open_flags(db, moved)
        message_writes.toggle_history(db, moved)
        has_history = bool(messages.ids_where(db, "source_id = ? AND history LIMIT 1", [source]))
        db.run(
            "UPDATE sources SET history_before = ?, cut_off_at = ?, has_history = ? WHERE id = ?",
            [before, now, has_history, source],
        )
        definition.refresh(db, now, moved)
        lost = flags_before - _open_flags(db, moved)
        holes.open_for_items(db, now, {item_id for _, item_id in lost}, "cut-off", since=-inf)
    return len(moved)


def _open_flags(db: Database, message_ids: list[int]) -> set[tuple[int, int]]:
    flags = flagged.on_messages(db, message_ids)
    return {(flag.message_id, flag.item_id) for flag in flags if flag.link != "checked"}
