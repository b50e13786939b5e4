"""The evidence boundary: whose words count, and which of the owner's."""

from typing import TYPE_CHECKING

from memcal_tui.errors import Refusal
from memcal_tui.store.database import Database

if TYPE_CHECKING:
    from memcal_tui.memory.evidence import Cited


def judged(db: Database, cited: "Cited", writer: str) -> "Cited":
    role = db.value("SELECT role FROM messages WHERE id = ?", [cited.message])
    if role not in (None, "user"):
        raise Refusal(
            f"M{cited.message} is {role} text, which is never evidence. "
            "Cite an outside message or the owner's own statement."
        )
    return cited


def with_answers(db: Database, cited: list["Cited"]) -> list["Cited"]:
    return cited
