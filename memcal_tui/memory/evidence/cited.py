"""A citation that has been checked, and the two results of looking for a value in one."""

import msgspec

from memcal_tui.language.times.reading import Said
from memcal_tui.sources.records import Entry


class Cited(msgspec.Struct, frozen=True):
    """A citation that was found to be true."""

    message: int
    quote: str
    at: float
    """The evidence time: the source time, but never later than the arrival."""
    text: str
    """The words that may carry a value. Quoted history is not among them."""
    setting: str
    """Sender, subject and thread name, which can complete a place: "Beth's house"."""
    doubt: str | None = None
    """Why it cannot settle anything alone."""
    barred: str = ""
    """The owner's questions, guesses and reports that were cut out of `text`."""
    whole_text: str = ""
    """`text` before anything was cut out of it."""
    said_at: float = 0
    """The source time, from which "tomorrow" is counted."""
    thread: int = 0
    sender: str = ""
    address: str = ""
    from_me: bool = False
    """The source says that the owner sent it. The owner's calendar entries are among these."""
    kind: str = "message"
    is_turn: bool = False
    entries: tuple[Entry, ...] = ()
    """The calendar entry that it is, or the invitations that it carries."""
    untied: bool = False
    """Nothing ties it to the item for which it is cited."""
    other_item: str | None = None
    """The public id of another item. What it says of that one was cut out of `text`."""

    @property
    def from_owner(self) -> bool:
        return self.is_turn or (self.from_me and self.kind == "message")

    @property
    def said(self) -> Said:
        return Said(self.text, self.said_at)

    @property
    def order(self) -> tuple[float, int]:
        return self.at, self.message


class Carrier(msgspec.Struct, frozen=True):
    """The message that gives the value. Its time becomes the value's evidence time."""

    cited: Cited
    firm: bool = False
    """It spells the value out, so it can also renew a value that the item already has."""


class Unread(msgspec.Struct, frozen=True):
    reason: str
    """What was read in its place, so that the writer can try again."""
