"""Finds or makes the thread of each message, and joins threads that turn out to be one."""

from collections.abc import Sequence

import msgspec

from memcal_tui.ingest import hiding
from memcal_tui.ledger import flags, links
from memcal_tui.sources.records import Message
from memcal_tui.store.database import Database, each, to_json
from memcal_tui.text import one_line


class Thread(msgspec.Struct):
    id: int
    name: str
    rule: str | None
    platform_muted: bool = False

    @property
    def muted(self) -> bool:
        return self.rule == "mute" or (self.rule is None and self.platform_muted)


class Threads:
    """The threads of one batch, inside its transaction."""

    def __init__(self, db: Database, now: float, source: int, messages: Sequence[Message]) -> None:
        self._db, self._now, self._source = db, now, source
        self._by_key: dict[str, Thread] = {}
        keys = {message.thread for message in messages}
        keys.update(alias for message in messages for alias in message.thread_aliases)
        self._load(list(keys))
        for message in messages:
            if message.thread_aliases or message.thread not in self._by_key:
                self._place(message.thread_name, (message.thread, *message.thread_aliases))

    def __getitem__(self, key: str) -> Thread:
        return self._by_key[key]

    def key_of(self, thread: int) -> str:
        key: str = self._db.value("SELECT key FROM thread_keys WHERE thread_id = ?", [thread])
        if key not in self._by_key:
            self._load([key])
        return key

    def rename(self, thread: Thread, name: str) -> None:
        if (line := one_line(name)) and line != thread.name:
            thread.name = line
            self._db.run("UPDATE threads SET name = ? WHERE id = ?", [line, thread.id])

    def set_platform_mutes(self, muted: dict[str, bool]) -> None:
        if unknown := [key for key in muted if key not in self._by_key]:
            self._load(unknown)
        for key, value in muted.items():
            if value and key not in self._by_key:
                self._place("", (key,))
            thread = self._by_key.get(key)
            if thread and thread.platform_muted != value:
                thread.platform_muted = value
                self._db.run(
                    "UPDATE threads SET platform_muted = ? WHERE id = ?", [value, thread.id]
                )
                hiding.reapply(self._db, self._now, thread.id)

    def _load(self, keys: list[str]) -> None:
        loaded = {thread.id: thread for thread in self._by_key.values()}
        for key, number, name, rule, platform_muted in self._db.rows(
            f"""SELECT k.key, t.id, t.name, t.rule, t.platform_muted
            FROM thread_keys k CROSS JOIN threads t ON t.id = k.thread_id
            WHERE k.source_id = ? AND k.key IN {each()}""",
            [self._source, to_json(keys)],
        ):
            if number not in loaded:
                loaded[number] = Thread(number, name, rule, bool(platform_muted))
            self._by_key[key] = loaded[number]

    def _place(self, name: str, keys: tuple[str, ...]) -> None:
        known = {self._by_key[key].id: self._by_key[key] for key in keys if key in self._by_key}
        thread = known.pop(min(known)) if known else self._create(one_line(name or keys[0]), keys)
        for other in known.values():
            self._join(other, thread)
        fresh = {key for key in keys if key not in self._by_key}
        self._by_key.update(dict.fromkeys(fresh, thread))
        self._db.run_many(
            "INSERT INTO thread_keys (source_id, key, thread_id) VALUES (?, ?, ?)",
            [(self._source, key, thread.id) for key in fresh],
        )

    def _create(self, name: str, keys: tuple[str, ...]) -> Thread:
        # The owner's rule follows a conversation that also comes in through another source.
        rule = self._db.value(
            f"""SELECT t.rule FROM threads t CROSS JOIN thread_keys k ON k.thread_id = t.id
            WHERE t.name = ? AND t.rule IS NOT NULL AND k.key IN {each()}""",
            [name, to_json(keys)],
        )
        added = self._db.run(
            "INSERT INTO threads (source_id, name, rule) VALUES (?, ?, ?)",
            [self._source, name, rule],
        )
        return Thread(added.lastrowid or 0, name, rule)

    def _join(self, other: Thread, kept: Thread) -> None:
        db, pair = self._db, {"kept": kept.id, "other": other.id}
        moved = db.column("SELECT id FROM messages WHERE thread_id = :other", pair)
        db.run("DELETE FROM backlog WHERE thread_id = :other", pair)
        db.run("UPDATE messages SET thread_id = :kept WHERE thread_id = :other", pair)
        db.run("UPDATE thread_keys SET thread_id = :kept WHERE thread_id = :other", pair)
        db.run("UPDATE threads SET joined_into = :kept, rule = NULL WHERE id = :other", pair)
        db.run(
            """INSERT INTO links (thread_id, event_id, since_time, since_message)
            SELECT :kept, event_id, since_time, since_message FROM links WHERE thread_id = :other
            ON CONFLICT DO UPDATE SET since_time = min(since_time, excluded.since_time),
                since_message = min(since_message, excluded.since_message)""",
            pair,
        )
        db.run("DELETE FROM links WHERE thread_id = :other", pair)
        self._by_key.update({key: kept for key, was in self._by_key.items() if was is other})
        if kept.rule or other.rule:
            kept.rule = kept.rule or other.rule
            db.run("UPDATE threads SET rule = ? WHERE id = ?", [kept.rule, kept.id])
            hiding.reapply(db, self._now, kept.id)
        flags.refresh(db, self._now, moved)
        for event in db.column("SELECT event_id FROM links WHERE thread_id = :kept", pair):
            flags.refresh_event(db, self._now, event)
            links.touch_events(db, "id = ?", [event])
