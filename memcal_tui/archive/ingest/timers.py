"""Keeps expired messages out of the archive, and notes when the others are to go."""

from msgspec.structs import replace

from memcal_tui.archive import people, source_rows, thread_rows
from memcal_tui.archive.ingest import revisions, thread_keys
from memcal_tui.archive.privacy import exclusions, expiries, sender_rules
from memcal_tui.archive.privacy.passages import is_quoted, without_lines
from memcal_tui.sources.records import Message
from memcal_tui.store.database import Database


class Timers:
    """For one batch, inside its transaction: `admitted` before it is archived, `note` after."""

    def __init__(self, db: Database, source_id: int, now: float) -> None:
        self._db, self._source_id, self._now = db, source_id, now
        self._times: dict[str, float] = {}
        self.expired = 0

    def admitted(self, delivered: list[Message]) -> list[Message]:
        db, source_id, times = self._db, self._source_id, self._times
        for message in delivered:
            if (at := message.expires_at) is not None:
                times[message.id] = min(at, times.get(message.id, at))
        if not times and not expiries.any_gone(db, source_id):
            return delivered
        named = {key for message in delivered for key in (message.id, message.replies_to)}
        gone = expiries.gone(db, source_id, named)
        over = gone.keys() | {key for key, at in times.items() if at <= self._now}
        self._drop([m for m in delivered if m.id in over and not m.deleted], gone)
        kept = [message for message in delivered if message.id not in over]
        known = self._unquote([message for message in kept if message.replies_to in over])
        return [message for message in kept if id(message) not in known]

    def note(self) -> None:
        if self._times:
            expiries.schedule(self._db, self._source_id, self._times.items())

    def _unquote(self, replies: list[Message]) -> set[int]:
        """Drops their quotes. Returns the `id()` of those that are stored so, and no edits."""
        stored = revisions.stored_versions(self._db, self._source_id, [m.id for m in replies])
        known = {id(m) for m in replies if revisions.is_stored_redacted(m, stored.get(m.id, ()))}
        for reply in replies:
            reply.text = without_lines(reply.text, is_quoted)
        return known

    def _drop(self, expired: list[Message], gone: dict[str, float]) -> None:
        """Whatever of these was never stored is news that went unread."""
        if not expired:
            return
        db, source_id = self._db, self._source_id
        self.expired += len(expired)
        stored = revisions.stored_versions(db, source_id, [m.id for m in expired])
        source = source_rows.get(db, source_id)
        history_before = float("-inf") if source.first_done else source.history_before

        def is_news(message: Message) -> bool:
            if message.id in gone:
                return (message.edited_at or 0) > gone[message.id]
            if versions := stored.get(message.id):
                return revisions.revise(db, message, versions, self._now) is not None
            return (message.sent_at or self._now) >= history_before

        news = self._wordless_if_hidden([message for message in expired if is_news(message)])
        exclusions.open_holes(db, source_id, self._now, news, cause="expired")
        last = {m.id: m.edited_at or m.sent_at or self._now for m in expired}
        expiries.mark_unstored(db, source_id, last)

    def _wordless_if_hidden(self, news: list[Message]) -> list[Message]:
        """A muted message may warn of its own thread's items, but not of those that it names."""
        thread_ids = thread_keys.thread_ids(self._db, self._source_id, {m.thread for m in news})
        threads = thread_rows.by_ids(self._db, thread_ids.values())
        hidden = {key for key, thread_id in thread_ids.items() if threads[thread_id].hidden}
        ruled = sender_rules.in_force(self._db).keys()
        return [
            replace(message, text="")
            if message.thread in hidden
            or ruled & {people.identity(message.sender), people.identity(message.address)}
            else message
            for message in news
        ]
