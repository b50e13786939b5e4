"""Messages on a Mac: iMessage, SMS and RCS, from `chat.db`."""

import sqlite3

from memcal_tui.sources.app_database import APPLE_EPOCH, AppDatabaseSource, columns
from memcal_tui.sources.chat_messages import UNSHOWN, attachment
from memcal_tui.sources.imessage.app_cards import app_text
from memcal_tui.sources.records import Message

_REACTIONS_AND_VOTES = range(1000, 4001)
_JUNK_AND_PROMOTIONS = (2, 3)
_LINK_PREVIEW = "com.apple.messages.URLBalloonProvider"
_ATTACHMENT_PLACE = "\ufffc"
_APP_PLACE = "\ufffd"
_STRING_TAG = b"\x84\x01+"
_WIDE_LENGTHS = {0x81: 2, 0x82: 4}


def _unix_time(column: str) -> str:
    """Nanoseconds since 2001, or before macOS 10.13 seconds. Zero means never."""
    scale = f"CASE WHEN {column} > 1e11 THEN 1e9 ELSE 1.0 END"
    return f"(nullif({column}, 0) / {scale} + {APPLE_EPOCH})"


class MessagesSource(AppDatabaseSource):
    app = "Messages"
    default_path = "~/Library/Messages/chat.db"
    table = "message"
    sent = _unix_time("m.date")

    def query(self, database: sqlite3.Connection) -> str:
        present = columns(database, "message")
        edited, retracted, reaction, filtered = (
            f"m.{column}" if column in present else "0"
            for column in (
                "date_edited",
                "date_retracted",
                "associated_message_type",
                "filter_action",
            )
        )
        app, payload, answered = (
            f"m.{column}" if column in present else "NULL"
            for column in ("balloon_bundle_id", "payload_data", "thread_originator_guid")
        )
        return f"""
            SELECT m.rowid AS row, m.guid AS key, {self.sent} AS sent, m.is_from_me, m.item_type,
                CAST(m.text AS TEXT) AS text, CAST(m.attributedBody AS BLOB) AS body, m.subject,
                {_unix_time(edited)} AS edited, {_unix_time(retracted)} AS retracted,
                {app} AS app, {filtered} AS filtered, {answered} AS answered,
                CAST(CASE WHEN {app} != '{_LINK_PREVIEW}' THEN {payload} END AS BLOB) AS payload,
                {reaction} AS reaction, handle.id AS handle, chat.chat_identifier AS chat,
                ifnull(nullif(chat.display_name, ''), (
                    SELECT group_concat(member.id, ', ') FROM chat_handle_join
                    JOIN handle member ON member.rowid = handle_id WHERE chat_id = chat.rowid
                )) AS title,
                (
                    SELECT group_concat(ifnull(transfer_name, ''), char(10))
                    FROM message_attachment_join JOIN attachment ON attachment.rowid = attachment_id
                    WHERE message_id = m.rowid
                ) AS files
            FROM message m
            LEFT JOIN handle ON handle.rowid = m.handle_id
            LEFT JOIN chat ON chat.rowid = (
                SELECT min(chat_id) FROM chat_message_join WHERE message_id = m.rowid
            )"""

    def message(self, row: sqlite3.Row) -> Message | None:
        # A row joins its chat a moment after it is written, and is then read as revised.
        if row["chat"] is None or row["item_type"] or row["reaction"] in _REACTIONS_AND_VOTES:
            return None
        words = attributed_text(row["body"]) if row["body"] and not row["text"] else row["text"]
        words = (words or "").replace(_ATTACHMENT_PLACE, "").replace(_APP_PLACE, "").strip()
        names = [] if row["files"] is None else row["files"].split("\n")
        files = [attachment(name) for name in names if not name.endswith("PayloadAttachment")]
        card = app_text(row["app"], row["payload"]) if row["payload"] else ""
        text = "\n".join(
            filter(None, [row["subject"], words, "" if card == words else card, *files])
        )
        # Most versions record an unsent message as an edit that leaves nothing.
        unsent = not text and bool(row["retracted"] or row["edited"])
        address = "" if row["is_from_me"] else row["handle"] or ""
        return Message(
            row["key"],
            # Not the chat's guid, which differs for the same people over SMS and iMessage.
            row["chat"],
            "Me" if row["is_from_me"] else address or "Unknown",
            row["sent"],
            text or ("" if unsent else UNSHOWN),
            thread_name=row["title"] or row["chat"],
            address=address,
            from_me=bool(row["is_from_me"]),
            edited_at=row["retracted"] or row["edited"],
            deleted=unsent,
            bulk=row["filtered"] in _JUNK_AND_PROMOTIONS and not row["is_from_me"],
            replies_to=row["answered"] or "",
        )


def attributed_text(archive: bytes) -> str:
    """The string of an NSAttributedString in Apple's typedstream: a tag, a length, then UTF-8."""
    _, found, rest = archive.partition(b"NSString")[2].partition(_STRING_TAG)
    if not found or not rest:
        raise ValueError("its text is in a form that cannot be read")
    width = _WIDE_LENGTHS.get(rest[0], 0)
    length = int.from_bytes(rest[1 : 1 + width], "little") if width else rest[0]
    text = rest[1 + width : 1 + width + length]
    if len(text) < length:
        raise ValueError("its text is cut short")
    return text.decode(errors="replace")
