"""A note as it is read, and what its write path gives back."""

from typing import Literal

import msgspec

from memcal_tui.clock import DAY
from memcal_tui.errors import Refusal

Kind = Literal["fact", "caution", "pattern"]
Status = Literal["active", "proposed", "archived", "superseded", "merged", "withdrawn"]
Weight = Literal["stated", "cited", "doubtful", "restored"]

HALF_LIFE = {"fact": 90 * DAY, "pattern": 15 * DAY, "caution": 5 * DAY}
FADED = 0.25
"""The score at which a note is archived: two half-lives after a single piece of evidence."""


class Note(msgspec.Struct, frozen=True, array_like=True):
    id: int
    kind: Kind
    subject: str
    attribute: str
    value: str
    key: str
    status: Status
    restricted: bool
    disputed: bool
    """Marked by curation. `note_store.rivals` gives the other sides."""
    stated: bool
    """The owner said it."""
    evidence_at: float
    fades_at: float | None
    records: int
    occasions: int
    """For a caution or pattern, the conversations or runs that its records come from."""
    state: Literal["active", "archived", "superseded"]
    """What was decided of it. `status` also depends on its evidence."""
    merged_into: int | None
    answered: int
    """The incident whose success disproved the failures before it."""
    terms: str
    journaled: bool
    """When it was restricted, the journal had already committed it."""

    @property
    def text(self) -> str:
        return f"{self.subject}, {self.attribute}: {self.value}"

    def has_faded(self, now: float) -> bool:
        return self.fades_at is not None and self.fades_at < now

    def score(self, now: float) -> float:
        """From 1 down to 0."""
        if self.fades_at is None:
            return 1.0
        return min(FADED * 2 ** min((self.fades_at - now) / HALF_LIFE[self.kind], 8.0), 1.0)


class NoteEvidence(msgspec.Struct, frozen=True):
    """A message, an incident, or with neither an act of the owner."""

    id: int
    note_id: int
    change_id: int
    message_id: int | None
    incident_id: int | None
    occasion: str | None
    """The incident's conversation or run."""
    at: float
    noted_at: float
    weight: Weight
    visible: bool

    @property
    def is_sound(self) -> bool:
        return self.weight in ("stated", "cited")

    @property
    def order(self) -> tuple[float, int]:
        return self.at, self.message_id or 0

    @property
    def public_id(self) -> str | None:
        if self.incident_id:
            return f"I{self.incident_id}"
        return f"M{self.message_id}" if self.message_id else None


class Remembered(msgspec.Struct, frozen=True):
    outcome: Literal["applied", "unchanged", "superseded", "proposed"]
    note: int | None
    change: int | None
    reason: str | None = None
    """Why it was not applied."""


def unknown(note_id: int) -> Refusal:
    """Also the answer, word for word, for a note that the asker may not know of."""
    return Refusal(f"There is no note N{note_id}. Use an id from the list of notes.")
