"""The first format."""

from pathlib import Path

from memcal_tui.store.migrations.scripts import run_script

revision = "1"
down_revision = None


def upgrade() -> None:
    run_script(Path(__file__).with_suffix(".sql"))
