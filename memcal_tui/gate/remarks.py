"""A message as the gate has read it, and how it bears on one item."""

from datetime import date

import msgspec

from memcal_tui.gate.text_features import TextFeatures

Signals = dict[str, float]
"""Rows of the table of weights, each with its strength: from 0 to 1, but for `plan_words`."""


class Envelope(msgspec.Struct, frozen=True, gc=False):
    """All that is known of a message beside its words."""

    message_id: int
    said_at: float
    day: date
    thread_id: int
    thread_name: str
    sender: str
    address: str
    contact: str
    from_me: bool
    bulk: bool
    is_turn: bool
    follows_talk: bool
    """Someone wrote in its thread shortly before."""


class Match(msgspec.Struct, gc=False):
    item_id: int
    signals: Signals = {}
    words: list[tuple[str, str]] = []
    """The message's words behind the signals, each after its signal's name."""
    score: float = 0
    """How likely the message is about the item."""
    share: float = 0
    """The same, divided among the items that fit about as well."""
    is_lead: bool = False


class Remark(msgspec.Struct, gc=False):
    """What later messages need to know of this one. It depends on no other message."""

    envelope: Envelope
    features: TextFeatures
    advances: bool
    """It offers or settles something."""
    planning: float
    """How likely it is about some plan, by its wording alone."""
    chatter: float
    """How far it is long, and about none."""
    invites: bool
    """It proposes something for a given date."""
    is_taken: bool = False
    """It is plainly about some item, and so carries on no talk of another."""
    about: dict[int, float] = {}
    """By item: its score when read alone, if that is worth remembering."""
    hints: dict[int, float] = {}
    """By item: how far any of its words or days point there, however idle the remark."""
    on_its_day: set[int] = set()
    """The items whose day or date it gives."""
    names: dict[int, float] = {}
    """By item: how much of its title, place or date it gives."""
