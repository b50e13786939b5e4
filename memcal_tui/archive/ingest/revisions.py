"""Tells a new message from a redelivery, an edit or a deletion."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from memcal_tui.archive.ingest import calendar_order, thread_keys
from memcal_tui.archive.privacy import purge_traces
from memcal_tui.archive.privacy.fingerprints import fingerprint
from memcal_tui.flags import holes
from memcal_tui.sources.records import Entry, Message, Span, withdrawal
from memcal_tui.store.database import Database, from_json, json_list, to_json
from memcal_tui.store.visibility import PURGED, visible


class Version(msgspec.Struct, gc=False):
    """One stored form of an external id."""

    id: int
    thread_id: int
    sent_at: float
    deleted: bool
    hidden: int
    sender: str
    address: str
    from_me: bool
    kind: str
    text: str
    delivered_as: int | None = None
    """The fingerprint of the text as delivered, if it is stored redacted."""
    entry: Entry | None = None


def stored_versions(
    db: Database, source: int, external_ids: Iterable[str]
) -> dict[str, list[Version]]:
    """Each known id's versions, oldest first."""
    versions: dict[str, list[Version]] = {}
    for external_id, version in _versions(db, source, external_ids, "m.external_id = wanted.value"):
        versions.setdefault(external_id, []).append(version)
    return versions


def stored_mails(
    db: Database, source: int, mail_ids: Iterable[str]
) -> dict[str, dict[str, Version]]:
    """The mails under each known Message-ID, by their whole ids."""
    mails: dict[str, dict[str, Version]] = {}
    under_id = "m.external_id > wanted.value || '#' AND m.external_id < wanted.value || '$'"
    for external_id, version in _versions(db, source, mail_ids, under_id):
        mails.setdefault(external_id.rpartition("#")[0], {})[external_id] = version
    return mails


def _versions(
    db: Database, source: int, wanted: Iterable[str], matches: str
) -> Iterator[tuple[str, Version]]:
    for external_id, entry, *columns in db.rows(
        f"""SELECT m.external_id,
            (SELECT entry FROM calendar_entries WHERE message_id = m.id AND m.kind = 'calendar'),
            m.id, m.thread_id, m.sent_at, m.deleted, m.hidden, m.sender, m.address, m.from_me,
            m.kind, m.text, r.fingerprint
        FROM json_each(?) wanted CROSS JOIN messages m ON m.source_id = ? AND {matches}
        LEFT JOIN redactions r ON r.message_id = m.id ORDER BY m.id""",
        [to_json(sorted(set(wanted))), source],
    ):
        version = Version(*columns)
        version.entry = msgspec.json.decode(entry, type=Entry) if entry else None
        yield external_id, version


def is_stored_redacted(message: Message, versions: Sequence[Version]) -> bool:
    """Whether it redelivers a version that lost hidden words, and would pass for an edit."""
    may_be_edited_back = message.current or message.forms > len(versions)
    known = [
        version.delivered_as for version in (versions[-1:] if may_be_edited_back else versions)
    ]
    return any(known) and not message.deleted and fingerprint(message.text) in known


def threads_revised_undated(db: Database, after_message_id: int) -> list[int]:
    """The threads that have since got an edit or deletion which is dated by its arrival."""
    return db.column(
        f"""SELECT thread_id FROM messages m WHERE id > ? AND revises AND sent_at = arrived_at
        AND {visible()} AND (kind != 'calendar' OR deleted)""",
        [after_message_id],
    )


def vanished_messages(db: Database, source: int, spans: Iterable[Span]) -> list[Message]:
    """Deletions of the stored messages that a chat's export no longer holds."""
    # A group's senders share one stretch of time, which is then read once for all of them.
    stretches: dict[tuple[str, float, float], dict[str, list[Span]]] = {}
    for span in spans:
        by_sender = stretches.setdefault((span.thread, span.first, span.last), {})
        by_sender.setdefault(span.sender, []).append(span)
    return [
        Message(external_id, thread, "", None, "", deleted=True)
        for (thread, first, last), by_sender in stretches.items()
        for external_id, sender in db.rows(
            """SELECT external_id, sender FROM messages WHERE revises IS NULL
            AND thread_id = (SELECT thread_id FROM thread_keys WHERE source_id = ? AND key = ?)
            AND sent_at BETWEEN ? AND ?""",
            [source, thread, first, last],
        )
        for span in by_sender.get(sender, ())
        if external_id not in span.ids
    ]


def vanished_entries(db: Database, source: int, all_uids: list[str]) -> list[Message]:
    """Withdrawals of the stored entries that their source no longer holds."""
    held = set(map(thread_keys.spelled_out, all_uids))
    stored = db.rows(
        """SELECT external_id, deleted, max(id) FROM messages
        WHERE source_id = ? AND kind = 'calendar' GROUP BY external_id""",
        [source],
    )
    return [withdrawal(uid) for uid, deleted, _ in stored if not deleted and uid not in held]


def revise(
    db: Database, message: Message, versions: list[Version], now: float
) -> tuple[Message, float] | None:
    """The revision that this delivery makes, with its source time, or None if it makes none.

    Whatever was purged of this id is left out of the message returned.
    """
    if message.mail:
        return None
    if not message.deleted and any(version.hidden == PURGED for version in versions):
        if (found := _without_purged(db, message, versions, now)) is None:
            return None
        message, versions = found
    if message.calendar and message.entries:
        at = _entry_time(db, message, versions, now)
    else:
        at = _edit_time(message, versions, now)
    return None if at is None else (message, at)


def _edit_time(message: Message, versions: list[Version], now: float) -> float | None:
    latest = versions[-1]
    if _same(message, latest):
        return None
    seen_before = any(_same(message, version) for version in versions)
    if message.edited_at is not None:
        return None if seen_before and message.edited_at <= latest.sent_at else message.edited_at
    returns = message.current or message.calendar or message.forms > len(versions)
    return now if returns or not seen_before else None


def _entry_time(
    db: Database, message: Message, versions: list[Version], now: float
) -> float | None:
    entry, latest, stamp = message.entries[0], versions[-1], message.sent_at
    newest = _newest(versions)
    standing = latest if message.current or latest.deleted else newest
    if _same(message, standing):
        if not (standing.entry and _counts_higher(entry, standing.entry)):
            return None
        # Another route may have brought a change that this revision takes back.
        heads = calendar_order.heads(db, entry.uid).values()
        if not standing.entry.revisions or all(head.message_id == standing.id for head in heads):
            calendar_order.restamp(db, standing.id, entry)
            standing.entry = entry
            return None
    elif entry.partial and any(version.entry == entry for version in versions):
        return None
    elif not message.current and _is_older(entry, newest) and not _outcounts_all(db, entry):
        if any(_same(message, version) for version in versions):
            return None
        return now if stamp is None else stamp
    return stamp if stamp is not None and stamp > latest.sent_at else now


def _newest(versions: list[Version]) -> Version:
    """The last version that was not an older copy when it came."""
    newest = versions[0]
    for version in versions[1:]:
        if not version.deleted and not (version.entry and _is_older(version.entry, newest)):
            newest = version
    return newest


def _is_older(entry: Entry, version: Version) -> bool:
    if version.entry:
        return calendar_order.is_older(entry, version.entry)
    return entry.modified_at is not None and entry.modified_at < version.sent_at


def _outcounts_all(db: Database, entry: Entry) -> bool:
    """A purged version has no SEQUENCE left to compare, but the entry's heads do."""
    counts = [head.revision.sequence for head in calendar_order.heads(db, entry.uid).values()]
    highest = max((count for count in counts if count is not None), default=None)
    own = max((revision.sequence or 0 for revision in entry.revisions.values()), default=0)
    return highest is not None and own > highest


def _counts_higher(entry: Entry, stored: Entry) -> bool:
    if not stored.revisions:
        return bool(entry.revisions) and not calendar_order.is_older(entry, stored)
    return any(
        (revision.sequence or 0) > (calendar_order.revision_of(stored, scope).sequence or 0)
        for scope, revision in entry.revisions.items()
    )


def _same(message: Message, version: Version) -> bool:
    if message.deleted or version.deleted:
        return message.deleted == version.deleted
    if version.entry and message.entries and version.entry.plan != message.entries[0].plan:
        return False
    return message.text == version.text


def _without_purged(
    db: Database, message: Message, versions: list[Version], now: float
) -> tuple[Message, list[Version]] | None:
    """The message less its purged lines, and versions that can be compared with that.

    None for what must be taken for a redelivery.
    """
    marker = purge_traces.Marker(db)
    traces = {
        version.id: marker.trace(version.id)
        for version in versions
        if version.hidden == PURGED and not version.deleted
    }
    known = set[bytes]().union(*(trace.marks or () for trace in traces.values()))
    marks = marker.marks(message.text)
    matches = {
        version_id
        for version_id, trace in traces.items()
        if trace.marks is not None and trace.marks <= marks <= known
    }
    text = marker.without(message.text, known)
    unsure = [trace for trace in traces.values() if not trace.certain]
    if unsure and not all((message.edited_at or 0) > trace.purged_at > 0 for trace in unsure):
        # Any of it may be the purged text, so only the fact of a change is stored.
        plan = message.text.partition("\n\n")[0] + "\n\n" if message.calendar else ""
        version_mark = marker.mark(message.text).hex()[:8]
        text = f"{plan}[Changed since it was purged, so left out. Version {version_mark}.]"
    blank = next((key for key, trace in traces.items() if trace.marks is None), None)
    is_stored = matches or any(version.text == text for version in versions)
    if blank and not is_stored and not _shows_change(db, message, versions):
        marker.assume(blank, traces[blank], message.text)
        if not message.calendar:
            holes.open_in_threads(db, now, [versions[-1].thread_id], "purged")
        return None
    comparable = [
        replace(version, text=text if version.id in matches else f"{text} differs")
        if version.id in traces
        else version
        for version in versions
    ]
    return replace(message, text=text), comparable


def _shows_change(db: Database, message: Message, versions: list[Version]) -> bool:
    """Whether it is known to differ from purged versions of which no marks were kept."""
    if not (message.calendar and message.entries):
        if message.edited_at is not None:
            return message.edited_at > max(version.sent_at for version in versions)
        return message.current or message.forms > len(versions)
    entry = message.entries[0]
    event = db.row("SELECT id, plan FROM items WHERE uid = ? AND plan IS NOT NULL", [entry.uid])
    if event is None:
        return False
    said = db.rows(
        f"""SELECT field, value FROM claims WHERE item_id = ? AND scope = ''
        AND message_id IN {json_list()} ORDER BY id""",
        [event[0], to_json([version.id for version in versions])],
    )
    held = from_json(event[1]) | {field: from_json(value) for field, value in said}
    return bool(held != from_json(to_json(entry.plan)))
