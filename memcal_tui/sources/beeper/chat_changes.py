"""What has changed in one chat. No request lists changes, so recent messages are compared."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

import msgspec
from msgspec import Struct

from memcal_tui.clock import DAY, Clock
from memcal_tui.sources.batches import BATCH_MESSAGES
from memcal_tui.sources.beeper.beeper_api import BeeperApi, BeeperChat, Refused
from memcal_tui.sources.beeper.beeper_messages import Posted, deletion, record
from memcal_tui.sources.records import Batch

WATCHED_SECONDS = 7 * DAY


class _Timer(Struct, array_like=True):
    """It may have held for what was sent after `since` and before `until`."""

    seconds: float
    since: float
    until: float | None = None


class ChatPlace(Struct, omit_defaults=True):
    cut: float
    """What was sent before this is read, if at all, as history."""
    older: str | None = None
    """Where its history goes on. Empty is the newest page, and None is done."""
    checked: float | None = None
    latest: tuple[float | None, str] = (None, "")
    seen: dict[str, tuple[float, int]] = {}
    """Each recent or cited message's time and digest."""
    timers: list[_Timer] = []
    barred_until: float = 0
    """What is older had outlived the timer that the chat came with, or was never under it."""

    def note_timer(self, seconds: float | None, now: float) -> None:
        """Beeper tells only the present one. What came since the last look gets old and new."""
        running = next((timer for timer in self.timers if timer.until is None), None)
        if running and running.seconds == seconds:
            return
        if running:
            running.until = now
        if seconds and seconds > 0:
            self.timers.append(_Timer(seconds, since=self.latest[0] or 0))
            if self.checked is None:
                self.barred_until = now - seconds

    def expiry(self, sent_at: float) -> float | None:
        held = (t.seconds for t in self.timers if t.since < sent_at <= (t.until or sent_at))
        return min((sent_at + seconds for seconds in held), default=None)


class ChatReader:
    """The place moves only after the batches that it accounts for have been given."""

    def __init__(self, api: BeeperApi, chat: BeeperChat, place: ChatPlace, clock: Clock) -> None:
        self._api, self._chat, self._place, self._clock = api, chat, place, clock
        self._damaged = Batch()

    def recent(self, now: float, cited: Sequence[str]) -> Iterator[Batch]:
        chat, place = self._chat, self._place
        place.note_timer(chat.message_expiry_seconds, now)
        floor = self._floor()
        found = self._listed_after(floor)
        missing = {key for key, (at, _) in place.seen.items() if at > floor}.union(cited)
        # An expired message is erased here anyway, and a chat that has only those is truly empty.
        missing -= {key for key, (at, _) in place.seen.items() if (place.expiry(at) or inf) <= now}
        gone = []
        for message_id in sorted(missing - found.keys()):
            if (raw := self._api.message(chat.id, message_id)) is None:
                gone.append(message_id)
            else:
                found |= {posted.id: posted for posted in self._parsed([raw])}
        if gone and not next(self._api.messages(chat.id)).items:
            # A chat that Beeper is loading afresh is empty for a while.
            raise Refused(404)
        forms = {key: (posted.sent_at, posted.digest) for key, posted in found.items()}
        yield from self._batches([found[key] for key in found if forms[key] != place.seen.get(key)])
        if gone:
            yield Batch([deletion(chat.id, message_id) for message_id in gone])
        watched = now - WATCHED_SECONDS
        place.seen = {key: form for key, form in forms.items() if form[0] > watched or key in cited}
        place.checked, place.latest = now, chat.latest

    def history(self) -> Iterator[Batch]:
        """The next stretch, going back."""
        place, held, older = self._place, list[Posted](), None
        try:
            for page in self._api.messages(self._chat.id, place.older or ""):
                held += (
                    one
                    for one in self._parsed(page.items)
                    if place.barred_until < one.sent_at <= place.cut
                )
                if page.has_more and len(held) >= BATCH_MESSAGES:
                    older = page.oldest_cursor
                    break
        except Refused as refusal:
            if refusal.status == 400:
                # The cursor is no longer known.
                place.older = ""
            raise
        yield from self._batches(held)
        place.older = older

    def _floor(self) -> float:
        place = self._place
        if place.checked is None:
            return max(place.cut, place.barred_until)
        floor, was_active = place.checked - WATCHED_SECONDS, place.latest[0]
        if place.latest != self._chat.latest:
            # A network that was signed out delivers its messages late, with their own times.
            floor = min(floor, place.cut if was_active is None else was_active)
        return max(floor, place.barred_until)

    def _listed_after(self, floor: float) -> dict[str, Posted]:
        found: dict[str, Posted] = {}
        active_at = self._chat.latest[0]
        if active_at is None or active_at > floor:
            for page in self._api.messages(self._chat.id):
                listed = self._parsed(page.items)
                found |= {posted.id: posted for posted in listed if posted.sent_at > floor}
                if any(posted.sent_at <= floor for posted in listed):
                    break
        return found

    def _parsed(self, items: list[Any]) -> list[Posted]:
        parsed = []
        for raw in items:
            try:
                parsed.append(msgspec.convert(raw, Posted))
            except msgspec.ValidationError as error:
                message_id = raw.get("id") if isinstance(raw, dict) else None
                self._damaged.set_aside.append(f"{self._chat.id}, message {message_id}: {error}")
                self._damaged.unreadable.append(self._chat.id)
        return parsed

    def _batches(self, changed: list[Posted]) -> Iterator[Batch]:
        if self._damaged.set_aside:
            yield self._damaged
            self._damaged = Batch()
        if not changed:
            return
        # Asked after the messages, so that none sent under a new timer goes without it.
        chat = self._api.chat(self._chat.id)
        self._place.note_timer(chat.message_expiry_seconds, self._clock.now())
        people = {person.id: person for person in chat.participants.items}
        changed.sort(key=lambda posted: posted.sent_at)
        for at in range(0, len(changed), BATCH_MESSAGES):
            records = (
                record(one, chat, people, self._place.expiry(one.sent_at))
                for one in changed[at : at + BATCH_MESSAGES]
            )
            yield Batch([message for message in records if message])
