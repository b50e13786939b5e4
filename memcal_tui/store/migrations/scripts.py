"""Runs a migration's SQL file."""

from pathlib import Path

from alembic import op

from memcal_tui.store.driver import sqlite3


def run_script(path: Path) -> None:
    # One statement at a time: `executescript` would commit the migration's transaction.
    statement = ""
    for line in path.read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            op.get_bind().exec_driver_sql(statement)
            statement = ""
