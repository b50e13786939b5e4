"""Turns a Matrix room's events into messages, each as it now stands."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from memcal_tui.sources.chat_messages import SetAside, sorted_out
from memcal_tui.sources.matrix.event_text import text_of
from memcal_tui.sources.matrix.room_timers import BRIDGE_TIMER, RETENTION, SELF_DESTRUCT, RoomTimers
from memcal_tui.sources.records import Batch, Message

_REMEMBERED_EDITS = 200
_ENCRYPTED = "m.room.encrypted"


class Room(Struct, omit_defaults=True):
    name: str = ""
    alias: str = ""
    people: dict[str, str] = {}
    """The few members that name a room which has no name."""
    encrypted: bool = False
    timers: RoomTimers = field(default_factory=RoomTimers)

    @property
    def title(self) -> str:
        return self.name or self.alias or ", ".join(self.people.values()) or "Empty room"


class _Relation(Struct):
    rel_type: str | None = None
    event_id: str | None = None


class _Content(Struct):
    relation: _Relation | None = field(name="m.relates_to", default=None)
    new_content: Any = field(name="m.new_content", default=None)
    redacts: str | None = None


class _Unsigned(Struct):
    relations: dict[str, Any] = field(name="m.relations", default_factory=dict)
    redacted_because: Any = None


class Event(Struct):
    event_id: str
    type: str
    sender: str
    origin_server_ts: int
    content: dict[str, Any] = {}
    redacts: str | None = None
    state_key: str | None = None
    unsigned: _Unsigned = field(default_factory=_Unsigned)

    @property
    def time(self) -> float:
        return self.origin_server_ts / 1000

    @property
    def links(self) -> _Content:
        return msgspec.convert(self.content, _Content)

    @property
    def is_state(self) -> bool:
        return self.state_key is not None

    @property
    def answers(self) -> str:
        """In a thread, a reply that only falls back names the newest event and means the root."""
        match self.content.get("m.relates_to"):
            case {"rel_type": "m.thread", "is_falling_back": True, "event_id": str(event_id)}:
                return event_id
            case {"m.in_reply_to": {"event_id": str(event_id)}}:
                return event_id
            case {"rel_type": "m.thread", "event_id": str(event_id)}:
                return event_id
        return ""

    @property
    def replaces(self) -> str | None:
        relation = self.links.relation
        return relation.event_id if relation and relation.rel_type == "m.replace" else None


class _Decrypted(Event):
    """A type of its own, so that no field of an event can claim it."""


class Decrypting(Protocol):
    def open(self, room: str, event: Event, past: bool) -> tuple[str, dict[str, Any]] | None: ...

    def forget(self, event_id: str) -> None: ...


class RoomReader:
    """Reads one room's part of a reply. It keeps `room` and `edits` up to date."""

    def __init__(
        self,
        room_id: str,
        room: Room,
        owner: str,
        edits: dict[str, str],
        fetch: Callable[[str, str], dict[str, Any]],
        decryptor: Decrypting | None = None,
    ) -> None:
        self._decryptor = decryptor
        self._id, self._room, self._owner, self._fetch = room_id, room, owner, fetch
        # Each recent edit's original: once an edit is redacted, nothing else tells.
        self._edits = edits
        self.names: dict[str, str] = {}

    def note_state(self, events: Iterable[Any], *, current: bool) -> None:
        """State from the past names its senders, but does not rename the room."""
        for event in events:
            match event:
                case {"type": "m.room.member", "state_key": str(user), "content": dict(content)}:
                    if isinstance(name := content.get("displayname"), str) and name.strip():
                        self.names[user] = name
                        if current and user in self._room.people:
                            self._room.people[user] = name
                case {"type": kind, "state_key": ""} if kind in (RETENTION, BRIDGE_TIMER):
                    self._room.timers.note(event)
                case {"type": kind, "state_key": "", "content": dict(content)} if current:
                    if kind == "m.room.name":
                        self._room.name = str(content.get("name") or "")
                    elif kind == "m.room.canonical_alias":
                        self._room.alias = str(content.get("alias") or "")
                    elif kind == "m.room.encryption":
                        self._room.encrypted = True
                case {"type": "m.room.encrypted"} if current:
                    self._room.encrypted = True

    def batch(self, events: list[Any], *, past: bool = False) -> Batch:
        """In the `past`, each message comes with its last edit, so edits need no reading."""
        found: dict[str, Message | SetAside] = {}
        originals: dict[str, Event | None] = {}
        is_encrypted = False
        for raw in events:
            try:
                event = msgspec.convert(raw, Event)
                is_encrypted |= event.type == _ENCRYPTED and not self._decryptor
                if message := self._read(event, originals, past):
                    found[message.id] = message
            except (ValueError, OverflowError) as error:
                name = raw.get("event_id") if isinstance(raw, dict) else None
                reason = f"{self._room.title}, event {name}: {error}"
                found[f"bad {len(found)}"] = SetAside(self._id, reason)
        batch = sorted_out(found.values())
        if is_encrypted and not past:
            batch.unreadable.append(self._id)
        return batch

    def _read(self, event: Event, originals: dict[str, Event | None], past: bool) -> Message | None:
        if event.type == "m.room.redaction" and not past:
            target = event.redacts or event.links.redacts or ""
            if self._decryptor:
                self._decryptor.forget(target)
            if (edited := self._edits.pop(target, None)) is None:
                return Message(target, self._id, "", None, "", edited_at=event.time, deleted=True)
            original = originals[edited] = self._original(edited)
            return self._message(original, None, changed_at=event.time) if original else None
        if event.type == "m.room.redaction" or (past and event.replaces and not event.is_state):
            return None
        if (opened := self._opened(event, past)) is None:
            return None
        event = opened
        if event.is_state or (edited := event.replaces) is None:
            originals[event.event_id] = event
            return self._message(event, None, past=past)
        if edited not in originals:
            originals[edited] = self._original(edited)
        original = originals[edited]
        if original is None:
            # What it edits is hidden from the owner, but its own words are not.
            return self._message(event, None)
        # Anyone can send an edit of anything. Only the author's counts.
        return self._message(original, event) if _revises(event, original) else None

    def _original(self, event_id: str) -> Event | None:
        raw = self._fetch(self._id, event_id)
        return self._opened(msgspec.convert(raw, Event), past=True) if raw else None

    def _opened(self, event: Event, past: bool) -> Event | None:
        """Decrypted where it must be. None if it cannot be yet, or says nothing to people."""
        if event.type != _ENCRYPTED or not event.content:
            return event
        relation = event.links.relation
        is_reaction = relation and relation.rel_type == "m.annotation"
        if not self._decryptor or event.is_state or is_reaction:
            return None
        if (opened := self._decryptor.open(self._id, event, past)) is None:
            return None
        kind, content = opened
        # Only the relation outside the ciphertext counts.
        content["m.relates_to"] = event.content.get("m.relates_to")
        # The server is what acts on this one, so a sender leaves it in the clear.
        content.setdefault(SELF_DESTRUCT, event.content.get(SELF_DESTRUCT))
        return _Decrypted(**msgspec.structs.asdict(replace(event, type=kind, content=content)))

    def _bundled_edit(self, event: Event, past: bool) -> Event | None:
        try:
            edit = msgspec.convert(event.unsigned.relations.get("m.replace"), Event)
            return self._opened(edit, past)
        except ValueError:
            return None

    def _message(
        self, event: Event, edit: Event | None, changed_at: float | None = None, past: bool = False
    ) -> Message | None:
        if event.unsigned.redacted_because or not event.content:
            return None
        edits = [
            revision
            for revision in (edit, self._bundled_edit(event, past))
            if revision and _revises(revision, event)
        ]
        last = max(
            edits, key=lambda revision: (revision.origin_server_ts, revision.event_id), default=None
        )
        if last:
            self._edits[last.event_id] = event.event_id
            for forgotten in list(self._edits)[:-_REMEMBERED_EDITS]:
                del self._edits[forgotten]
        content = last.links.new_content if last else event.content
        if not (text := text_of(event.type, content, is_state=event.is_state)):
            return None
        expiry = self._room.timers.expiry(event.time, event.content, past=past)
        return Message(
            event.event_id,
            self._id,
            self.names.get(event.sender, event.sender),
            event.time,
            text,
            thread_name=self._room.title,
            address=event.sender,
            from_me=event.sender == self._owner,
            bulk=content.get("msgtype") == "m.notice",
            edited_at=changed_at or (last.time if last else None),
            replies_to=event.answers,
            # State, such as the topic, never expires in Matrix.
            expires_at=None if event.is_state else expiry,
        )


def muted_rooms(account_data: Iterable[Any]) -> list[str] | None:
    """None if the push rules are not among the data. "Mentions only" is no mute."""
    for event in account_data:
        match event:
            case {"type": "m.push_rules", "content": {"global": dict(rules)}}:
                return sorted(filter(None, map(_muted_room, rules.get("override") or [])))
    return None


def _muted_room(rule: Any) -> str | None:
    match rule:
        case {
            "enabled": True,
            "actions": [] | ["dont_notify"],
            "conditions": [{"kind": "event_match", "key": "room_id", "pattern": str(room)}],
        }:
            return room
    return None


def _revises(edit: Event, event: Event) -> bool:
    return (
        (edit.sender, edit.type) == (event.sender, event.type)
        and (isinstance(edit, _Decrypted) or not isinstance(event, _Decrypted))
        and (edit.replaces == event.event_id or not isinstance(edit, _Decrypted))
        and isinstance(edit.content.get("m.new_content"), dict)
        and not (event.is_state or event.replaces)
    )
