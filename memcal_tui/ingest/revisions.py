"""Tells a new message from a redelivery, an edit or a deletion."""

from collections.abc import Sequence

import msgspec

from memcal_tui.ingest.hiding import PURGED
from memcal_tui.sources.records import Entry, Message
from memcal_tui.store.database import Database, each, to_json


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
    entry: Entry | None = None


def stored_versions(
    db: Database, source: int, messages: Sequence[Message]
) -> dict[str, list[Version]]:
    """Each known id's versions, oldest first."""
    versions: dict[str, list[Version]] = {}
    for external_id, entry, *columns in db.rows(
        f"""SELECT m.external_id,
            (SELECT entry FROM calendar_entries WHERE message_id = m.id AND m.kind = 'calendar'),
            m.id, m.thread_id, m.sent_at, m.deleted, m.hidden, m.sender, m.address, m.from_me,
            m.kind, m.text
        FROM messages m WHERE m.source_id = ? AND m.external_id IN {each()}
        ORDER BY m.external_id, m.id""",
        [source, to_json([message.id for message in messages])],
    ):
        version = Version(*columns)
        version.entry = msgspec.json.decode(entry, type=Entry) if entry else None
        versions.setdefault(external_id, []).append(version)
    return versions


def revision_time(
    message: Message, versions: list[Version], now: float, *, may_be_old_copy: bool
) -> float | None:
    """The source time of the revision that this delivery makes, or None if it makes none."""
    latest = versions[-1]
    if latest.hidden == PURGED or _same(message, latest):
        return None
    seen_before = any(_same(message, version) for version in versions)
    if message.calendar and not message.deleted:
        stamp = message.sent_at
        stamps = [each.entry.modified_at for each in versions if each.entry]
        newest = max((each for each in stamps if each is not None), default=None)
        if stamp is not None and newest is not None and stamp < newest and may_be_old_copy:
            return None if seen_before else stamp
        return stamp if stamp is not None and stamp > latest.sent_at else now
    if seen_before and (message.edited_at is None or message.edited_at <= latest.sent_at):
        return None
    return now if message.edited_at is None else message.edited_at


def _same(message: Message, version: Version) -> bool:
    if message.deleted or version.deleted:
        return message.deleted == version.deleted
    if version.entry and message.entries and version.entry.plan != message.entries[0].plan:
        return False
    return message.text == version.text
