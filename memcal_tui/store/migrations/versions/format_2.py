"""The second format."""

from pathlib import Path

from memcal_tui.store.migrations.scripts import run_script

revision = "2"
down_revision = "1"


def upgrade() -> None:
    for script in sorted(Path(__file__).parent.glob("format_2*.sql")):
        run_script(script)
