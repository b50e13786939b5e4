"""Finds or makes the thread of each message, and joins threads that turn out to be one."""

from collections.abc import Mapping, Sequence

import msgspec

from memcal_tui.archive import message_writes, messages, thread_rows
from memcal_tui.archive.ingest import thread_keys
from memcal_tui.archive.privacy import hiding, thread_names
from memcal_tui.archive.privacy.fingerprints import sealed
from memcal_tui.flags import backlog, definition, links, touches, watched_files
from memcal_tui.sources.records import Message
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.store.visibility import MUTED, PURGED
from memcal_tui.text import one_line


class Thread(msgspec.Struct):
    id: int
    name: str
    rule: str | None
    platform_muted: bool = False
    last_borne: str = ""
    """The name on its newest message, hidden or not."""
    is_new: bool = False

    @property
    def muted(self) -> bool:
        return self.rule == "mute" or (self.rule is None and self.platform_muted)


class Threads:
    """The threads of one batch, inside its transaction."""

    def __init__(
        self,
        db: Database,
        now: float,
        source: int,
        delivered: Sequence[Message],
        copied_from: Mapping[str, int],
    ) -> None:
        """`copied_from` gives the ruled thread that a new key turned out to be."""
        self._db, self._now, self._source = db, now, source
        self._by_key: dict[str, Thread] = {}
        self._has_rules = bool(db.value("SELECT 1 FROM threads WHERE rule IS NOT NULL"))
        for key, thread_id in copied_from.items():
            self._adopt(key, thread_id)
        firsts: dict[tuple[str, tuple[str, ...]], Message] = {}
        for message in delivered:
            firsts.setdefault((message.thread, message.thread_aliases), message)
        self._load(list({key for thread, aliases in firsts for key in (thread, *aliases)}))
        for (key, aliases), first in firsts.items():
            if aliases or key not in self._by_key:
                self._place(first.thread_name, (key, *aliases), first.thread_rule or None)
        self.ids = {self._by_key[key].id for key, _ in firsts}

    def __getitem__(self, key: str) -> Thread:
        return self._by_key[key]

    def key_of(self, thread: int) -> str:
        key = thread_keys.of_thread(self._db, thread)[0]
        if key not in self._by_key:
            self._load([key])
        return key

    def take_name(self, thread: Thread, message_id: int, name: str, *, renames: bool) -> None:
        """Record the name on an arriving message, so that a later mute or purge can undo it."""
        if name != thread.last_borne:
            thread.last_borne = name
            thread_names.note_change(self._db, thread.id, message_id, name)
        if renames and name and name != thread.name:
            thread.name = name
            thread_names.rename(self._db, thread.id, name)

    def set_platform_mutes(self, muted: dict[str, bool]) -> None:
        if unknown := [key for key in muted if key not in self._by_key]:
            self._load(unknown)
        for key, value in muted.items():
            if value and key not in self._by_key:
                self._place("", (key,), None)
        muted_ids = {self._by_key[key].id for key, value in muted.items() if value}
        for thread in filter(None, map(self._by_key.get, muted)):
            if thread.platform_muted != (thread.id in muted_ids):
                thread.platform_muted = thread.id in muted_ids
                self._db.run(
                    "UPDATE threads SET platform_muted = ? WHERE id = ?",
                    [thread.platform_muted, thread.id],
                )
                hiding.reapply(self._db, self._now, thread.id)

    def _load(self, keys: list[str]) -> None:
        loaded = {thread.id: thread for thread in self._by_key.values()}
        thread_ids = thread_keys.thread_ids(self._db, self._source, keys)
        for thread_id, name, rule, platform_muted, borne in self._db.rows(
            f"""SELECT id, name, rule, platform_muted, coalesce((SELECT name FROM thread_names
                WHERE thread_id = t.id ORDER BY message_id DESC LIMIT 1), name)
            FROM threads t WHERE id IN {json_list()}""",
            [to_json([found for found in thread_ids.values() if found not in loaded])],
        ):
            loaded[thread_id] = Thread(thread_id, name, rule, bool(platform_muted), borne)
        self._by_key.update({key: loaded[thread_id] for key, thread_id in thread_ids.items()})

    def _adopt(self, key: str, original_id: int) -> None:
        """In its own source a copy is the same thread. In another it takes over the rule."""
        original = thread_rows.by_ids(self._db, [original_id])[original_id]
        if original.source_id == self._source:
            self._add_keys({key}, Thread(original_id, original.name, original.rule))
        else:
            self._place(original.name, (key,), original.rule)

    def _place(self, name: str, keys: tuple[str, ...], rule_if_new: str | None) -> None:
        known = {self._by_key[key].id: self._by_key[key] for key in keys if key in self._by_key}
        if known:
            thread = known.pop(min(known))
        else:
            thread = self._create(one_line(name or keys[0]), keys, rule_if_new)
        for other in known.values():
            self._join(other, thread)
        if fresh := {key for key in keys if key not in self._by_key}:
            self._by_key.update(dict.fromkeys(fresh, thread))
            self._add_keys(fresh, thread)

    def _add_keys(self, keys: set[str], thread: Thread) -> None:
        stored = map(sealed, keys) if thread.rule == "exclude" else keys
        thread_keys.add(self._db, self._source, dict.fromkeys(stored, thread.id))

    def _create(self, name: str, keys: tuple[str, ...], rule: str | None) -> Thread:
        shown = name
        # The owner's rule follows a conversation that also comes in through another source.
        if self._has_rules and (same := thread_keys.in_any_source(self._db, keys, name)):
            rule = hiding.strictest([rule, *(other.rule for other in same)])
            shown = next((other.name for other in same if other.rule == "exclude"), name)
        added = self._db.run(
            "INSERT INTO threads (source_id, name, rule) VALUES (?, ?, ?)",
            [self._source, shown, rule],
        )
        return Thread(added.lastrowid or 0, shown, rule, last_borne=shown, is_new=True)

    def _join(self, other: Thread, kept: Thread) -> None:
        db, pair = self._db, {"kept": kept.id, "other": other.id}
        backlog.drop_thread(db, other.id)
        moved = message_writes.move_thread(db, other.id, kept.id)
        db.run("UPDATE thread_keys SET thread_id = :kept WHERE thread_id = :other", pair)
        db.run("DELETE FROM thread_names WHERE thread_id = :other", pair)
        db.run(
            """UPDATE threads SET joined_into = :kept, name = '', rule = NULL, platform_muted = 0
            WHERE id = :other""",
            pair,
        )
        links.move(db, other.id, kept.id)
        watched_files.move(db, other.id, kept.id)
        self._by_key.update({key: kept for key, was in self._by_key.items() if was is other})
        # A platform's mute becomes the owner's: the platform's word on one half must not lift it.
        rules = (thread.rule or ("mute" if thread.muted else None) for thread in (kept, other))
        kept.rule = hiding.strictest(rules)
        if kept.rule:
            thread_rows.set_rule(db, kept.id, kept.rule)
        if kept.rule or any(
            messages.threads_holding(db, [kept.id], how) for how in (MUTED, PURGED)
        ):
            hiding.reapply(db, self._now, kept.id)
        definition.refresh(db, self._now, moved)
        for item_id in sorted(links.linked_items(db, [kept.id])):
            definition.refresh_item(db, self._now, item_id)
        touches.touch_linked(db, [kept.id])
