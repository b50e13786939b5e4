"""The first format."""

from pathlib import Path

from alembic import op

from memcal_tui.store.driver import sqlite3

revision = "1"
down_revision = None


def upgrade() -> None:
    # One statement at a time: `executescript` would commit the migration's transaction.
    statement = ""
    for line in Path(__file__).with_suffix(".sql").read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            op.get_bind().exec_driver_sql(statement)
            statement = ""
