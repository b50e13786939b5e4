"""The values that could be read in a conversation, and the owner's choice among them."""

from msgspec import Struct
from msgspec.structs import replace

from memcal_tui.plans.model import Fields


class Around(Struct, frozen=True):
    """The messages in which a change is read."""

    leads: tuple[tuple[int, float], ...]
    """Each with its score."""
    near: frozenset[int] = frozenset()
    elsewhere: frozenset[int] = frozenset()
    """Those that wait for another decision too."""
    spent: frozenset[int] = frozenset()
    """Those that an item already rests on."""


class Suggested(Struct, frozen=True):
    values: Fields
    evidence: tuple[int, ...]
    """The messages that give them."""


class Suggestion(Struct, frozen=True):
    readings: list[Suggested]
    """Times and statuses, or whole new plans. The likeliest is first."""
    places: list[Suggested]
    reading: int | None = None
    place: int | None = None
    """Which of each is filled in."""
    occurrence: str = ""
    is_read: bool = False
    """The first reading was filled in."""
    is_moved: bool = False
    """The first place is likely to be right."""

    @property
    def chosen(self) -> Suggested | None:
        lists = (self.readings, self.reading), (self.places, self.place)
        parts = [offers[index] for offers, index in lists if index is not None]
        values = {name: value for part in parts for name, value in part.values.items()}
        evidence = sorted({message_id for part in parts for message_id in part.evidence})
        return Suggested(values, tuple(evidence)) if parts else None

    @property
    def lacks_its_place(self) -> bool:
        return self.is_moved and self.place is None

    def stepped(self, readings: int, places: int) -> "Suggestion":
        """That many further on in each list. Each goes round, and has none as one of its steps."""
        # A new plan cannot do without a reading.
        is_new = bool(self.readings) and "title" in self.readings[0].values
        ring: list[int | None] = [*range(len(self.readings))]
        if not is_new:
            # A likely place alone must be one step from a reading that is filled in.
            ring.insert(1 if self.is_moved and self.is_read else len(ring), None)
        return replace(
            self,
            reading=_step(ring, self.reading, readings),
            place=_step([*range(len(self.places)), None], self.place, places),
        )


def _step(ring: list[int | None], present: int | None, steps: int) -> int | None:
    return ring[(ring.index(present) + steps) % len(ring)]
