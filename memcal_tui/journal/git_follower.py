"""Brings the repository level with the change log. The database says where it should stand."""

import errno
import shutil
from collections import defaultdict
from contextlib import closing
from itertools import count
from pathlib import Path

from dulwich.objects import ObjectID

from memcal_tui.dream import records
from memcal_tui.home import Home
from memcal_tui.journal import repository
from memcal_tui.journal.commits import Builder, Logged
from memcal_tui.journal.repository import Repository
from memcal_tui.memory.changes import change_history
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.driver import sqlite3

_A_PACK = 500
_NOT_DAMAGE = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.EMFILE, errno.EFBIG)


def follow(home: Home, *, verify: bool, rebuild: bool) -> list[str]:
    db, path = home.db, home.path / "journal"
    if not path.exists() or rebuild:
        had_commits = _position(db)[1]
        remark = _start_again(db, path, keep=False)
        return ([remark] if had_commits else []) + _advance(db, path, verify=False)
    try:
        return _advance(db, path, verify=verify)
    except Exception as error:
        # Damage shows as any of a dozen errors. If it was not damage, it will be raised again.
        if isinstance(error, sqlite3.Error) or getattr(error, "errno", None) in _NOT_DAMAGE:
            raise
    return [_start_again(db, path, keep=True), *_advance(db, path, verify=False)]


def _start_again(db: Database, path: Path, *, keep: bool) -> str:
    remark = "The journal was rebuilt from the change log."
    if keep:
        names = (path.with_name(f"journal-damaged-{number}") for number in count(1))
        aside = path.rename(next(name for name in names if not name.exists()))
        remark += f" The damaged one is in {aside}."
    elif path.exists():
        shutil.rmtree(path)
    with db.writing():
        db.run("UPDATE journal_position SET done = 0, head = NULL")
    repository.create(path)
    return remark


def _advance(db: Database, path: Path, *, verify: bool) -> list[str]:
    done, head = _position(db)
    with closing(Repository(path)) as repo:
        if verify:
            repo.verify(head)
        aside = repo.publish(head)
        if verify:
            repo.restore_files(head)
        builder = Builder(repo.store, head)
        while batch := _claim(db, done):
            for logged in batch:
                builder.commit(logged)
            repo.add(builder.made)
            builder.made.clear()
            done = batch[-1].change.id
            with db.writing():
                head_text = builder.head and builder.head.decode()
                db.run("UPDATE journal_position SET done = ?, head = ?", [done, head_text])
        repo.publish(builder.head)
        repo.gather_small_packs()
    remark = f"The journal had commits that the database lacks. They are on the branch {aside}."
    return [remark] if aside else []


def _position(db: Database) -> tuple[int, ObjectID | None]:
    done, head = db.row("SELECT done, head FROM journal_position") or (0, None)
    return done, ObjectID(head.encode()) if head else None


def _claim(db: Database, after: int) -> list[Logged]:
    """Read the next changes and say so in one step, so that restricting a note cannot slip by."""
    states: dict[int, dict[str, str | None]] = defaultdict(dict)
    former: dict[int, dict[str, str | None]] = defaultdict(dict)
    with db.writing():
        for change, subject, state, before in db.rows(
            f"""SELECT change_id, subject, state, (
                SELECT state FROM snapshots WHERE subject = s.subject AND change_id < s.change_id
                ORDER BY change_id DESC LIMIT 1)
            FROM snapshots s WHERE change_id IN (
                SELECT DISTINCT change_id FROM snapshots WHERE change_id > ?
                ORDER BY 1 LIMIT {_A_PACK}) ORDER BY 1, 2""",
            [after],
        ):
            states[change][subject], former[change][subject] = state, before
        if not states:
            return []
        db.run(
            """INSERT INTO journal_position (id, change_id) VALUES (1, ?1)
            ON CONFLICT DO UPDATE SET change_id = max(change_id, ?1)""",
            [max(states)],
        )
    changes = change_history.select(
        db, f"c.id IN {json_list()} ORDER BY c.id", [to_json(list(states))]
    )
    return [
        Logged(change, states[change.id], former[change.id], *records.origin(db, change))
        for change in changes
    ]
