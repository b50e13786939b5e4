"""Brings a database up to the newest format, after saving a copy of it."""

import shutil
from pathlib import Path

from alembic import command
from alembic.config import Config

from memcal_tui.locks import locked
from memcal_tui.store import database, orm
from memcal_tui.store.driver import journal_mode
from memcal_tui.whole_files import new_file

SCRIPTS = Path(__file__).with_name("migrations")


def upgrade(db: database.Database) -> None:
    with locked(db.path.parent / "locks" / "migrate"):
        db.run(f"PRAGMA journal_mode = {journal_mode()}")
        found = db.value("PRAGMA user_version")
        if found >= database.FORMAT:
            return
        if found:
            backups = db.path.parent / "backups"
            backups.mkdir(mode=0o700, exist_ok=True)
            saved = backups / f"before-format-{database.FORMAT}.db"
            with db.checked_copy(backups) as copy:
                saved.unlink(missing_ok=True)
                with new_file(saved) as file:
                    shutil.copyfileobj(copy, file)
        with db.writing(), orm.engine(db).begin() as connection:
            settings = Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
            command.upgrade(settings, "head")
            db.run(f"PRAGMA user_version = {database.FORMAT}")
