"""Brings the repository level with the change log. The database says where it should stand."""

import errno
import shutil
from contextlib import closing
from itertools import count
from pathlib import Path

from dulwich.objects import ObjectID

from memcal_tui.home import Home
from memcal_tui.journal import repository
from memcal_tui.journal.commits import Builder
from memcal_tui.journal.repository import Repository
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.memory.changes.following import JOURNAL, LoggedChange
from memcal_tui.store import dream_status
from memcal_tui.store.database import Database
from memcal_tui.store.dream_status import RunStatus
from memcal_tui.store.driver import sqlite3

_NOT_DAMAGE = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.EMFILE, errno.EFBIG)


def follow(home: Home, *, verify: bool, rebuild: bool) -> list[str]:
    db, path = home.db, home.path / "journal"
    if not path.exists() or rebuild:
        had_commits = _head(db)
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
        names = (path.with_name(f"journal-damaged-{n}") for n in count(1))
        aside = path.rename(next(name for name in names if not name.exists()))
        remark += f" The damaged one is in {aside}."
    elif path.exists():
        shutil.rmtree(path)
    JOURNAL.start_again(db)
    repository.create(path)
    return remark


def _advance(db: Database, path: Path, *, verify: bool) -> list[str]:
    head = _head(db)
    with closing(Repository(path)) as repo:
        if verify:
            repo.verify(head)
        aside = repo.publish(head)
        if verify:
            repo.restore_files(head)

        builder = Builder(repo.store, head)

        def store(batch: list[LoggedChange]) -> str | None:
            for logged in batch:
                builder.commit(logged, _dream_behind(db, logged.change))
            repo.add(builder.pack)
            for name, content in builder.files.items():
                repo.write_file(name, content)
            builder.start_another_pack()
            return builder.head.decode() if builder.head else None

        JOURNAL.catch_up(db, store)
        repo.move_branch(builder.head)
        repo.gather_small_packs()
    remark = f"The journal had commits that the database lacks. They are on the branch {aside}."
    return [remark] if aside else []


def _head(db: Database) -> ObjectID | None:
    mark = JOURNAL.position(db).mark
    return ObjectID(mark.encode()) if mark else None


def _dream_behind(db: Database, change: LogEntry) -> RunStatus | None:
    return dream_status.run_during(db, change.id) if change.writer == "dream" else None
