"""What a saved batch tells of things unread. Call inside its transaction."""

from memcal_tui.archive import source_rows
from memcal_tui.archive.ingest import revisions, thread_keys
from memcal_tui.flags import holes, links, unwatched, watched_files
from memcal_tui.sources.records import Message
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json


def note_unreadable(
    db: Database, source: int, now: float, keys: list[str], uids: list[str]
) -> None:
    """Thread keys are the source's own. A UID names its event, whichever source brought that."""
    thread_ids = list(thread_keys.thread_ids(db, source, keys).values())
    event_ids = db.column(
        f"""SELECT item_id FROM links WHERE thread_id IN {json_list("?1")}
        UNION SELECT coalesce(merged_into, id) FROM items WHERE uid IN {json_list("?2")}""",
        [to_json(thread_ids), to_json(uids)],
    )
    holes.open_for_items(db, now, event_ids, "unreadable", _checked_through(db, source))


def note_untraced(db: Database, source: int, now: float, count: int) -> None:
    """Unreadable items of no known thread could bear on any event that rests on the source."""
    if links.any_in_source(db, source, _checked_through(db, source) or now):
        db.run("UPDATE sources SET untraced = untraced + ? WHERE id = ?", [count, source])


def note_files(db: Database, source: int, now: float, written_at: dict[str, float | None]) -> None:
    """A thread with several keys takes its newest file."""
    thread_ids = thread_keys.thread_ids(db, source, written_at)
    oldest_first = sorted(thread_ids, key=lambda key: written_at[key] or 0)
    watched_files.note_written(db, now, {thread_ids[key]: written_at[key] for key in oldest_first})


def note_maildir_threads(db: Database, source: int, brought: list[tuple[str, str]]) -> None:
    keyed = {(name, thread_keys.spelled_out(key)) for name, key in brought}
    thread_ids = thread_keys.thread_ids(db, source, {key for _, key in keyed})
    watched_files.note_in_maildirs(
        db, {(thread_ids[key], name) for name, key in keyed if key in thread_ids}
    )


def note_brought(db: Database, source: int, now: float, messages: list[Message]) -> None:
    """For a live source's own deliveries."""
    if not unwatched.any_in(db, source):
        return
    present = [message for message in messages if not message.deleted]
    thread_ids = thread_keys.thread_ids(db, source, {message.thread for message in present})
    whole = {thread_ids.get(message.thread, 0) for message in present if message.calendar}
    unwatched.brought(db, now, set(thread_ids.values()), whole)


def note_undated_revisions(db: Database, source: int, now: float, after_message_id: int) -> None:
    """An edit or deletion without a time is dated by its arrival.

    That is too late to flag an event which lapsed since the last pass, yet it may be older.
    """
    since = _checked_through(db, source)
    if since is None:
        return
    linked = links.linked_items(db, revisions.threads_revised_undated(db, after_message_id))
    event_ids = db.column(
        f"""SELECT id FROM items e WHERE id IN {json_list(":linked")}
        AND {lapse.current("e", ":since")} AND {lapse.lapsed()}""",
        {"linked": to_json(list(linked)), "since": since, "now": now},
    )
    holes.open_for_items(db, now, event_ids, "undated", since)


def _checked_through(db: Database, source: int) -> float | None:
    return source_rows.get(db, source).checked_through
