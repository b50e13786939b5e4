"""Notes: facts, cautions and patterns.

`reading` is plain SQL. `write` and `manage` load the ORM, so nothing here imports them early.
"""

from typing import TYPE_CHECKING

from memcal_tui.home import Home
from memcal_tui.memory.notes.model import Remembered

if TYPE_CHECKING:
    from memcal_tui.memory.evidence.citations import Citation


def remember(
    home: Home,
    writer: str,
    subject: str,
    attribute: str,
    value: str,
    evidence: list["Citation"],
    reason: str | None = None,
    *,
    replaces: int | None = None,
    restricted: bool = False,
    corrects: bool = False,
) -> Remembered:
    """Record a fact. Only the owner may give no evidence, or restrict it.

    `replaces` names the note that this makes out of date. `corrects` is for a writer that has seen
    no notes: it stands for those of this subject and attribute that disagree.
    """
    from memcal_tui.memory.notes.write import Statement, write

    statement = Statement(
        writer, subject, attribute, value, evidence, reason, replaces, restricted, corrects
    )
    return write(home, statement)
