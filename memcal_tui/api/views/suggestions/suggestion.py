"""The values that could be read in a conversation, and the owner's choice among them."""

from msgspec import Struct
from msgspec.structs import replace

from memcal_tui.plans.model import Fields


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

    @property
    def chosen(self) -> Suggested | None:
        lists = (self.readings, self.reading), (self.places, self.place)
        parts = [offers[index] for offers, index in lists if index is not None]
        values = {name: value for part in parts for name, value in part.values.items()}
        evidence = sorted({message_id for part in parts for message_id in part.evidence})
        return Suggested(values, tuple(evidence)) if parts else None

    def stepped(self, readings: int, places: int) -> "Suggestion":
        """That many further on in each list. After the last comes none, and then the first."""
        # A new plan cannot do without a reading.
        is_new = bool(self.readings) and "title" in self.readings[0].values
        return replace(
            self,
            reading=_step(
                [*range(len(self.readings)), *[None] * (not is_new)], self.reading, readings
            ),
            place=_step([*range(len(self.places)), None], self.place, places),
        )


def _step(ring: list[int | None], present: int | None, steps: int) -> int | None:
    return ring[(ring.index(present) + steps) % len(ring)]
