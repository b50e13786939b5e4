"""The checks that every write makes of its values and evidence, for items and notes alike."""

from collections.abc import Iterable

from memcal_tui import limits
from memcal_tui.errors import Refusal
from memcal_tui.memory.evidence import citations
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.store.database import Database
from memcal_tui.text import one_line


def checked_line(field: str, text: str, longest: int = limits.FIELD_CHARS) -> str:
    if len(text) > longest:
        raise Refusal(f"The {field} is over {longest:,} characters. Shorten it.")
    return one_line(text, longest)


def checked_evidence(db: Database, evidence: list[Citation], writer: str) -> list[Cited]:
    """Only the owner may give none: the typed word is then the evidence."""
    return [] if writer == "owner" and not evidence else citations.check(db, evidence, writer)


def joined_doubts(reasons: Iterable[str | None]) -> str:
    return "; ".join(dict.fromkeys(filter(None, reasons)))
