"""WhatsApp's app for the Mac, from `ChatStorage.sqlite`."""

import sqlite3

from memcal_tui.sources.app_database import APPLE_EPOCH, AppDatabaseSource, columns
from memcal_tui.sources.chat_messages import UNSHOWN, attachment
from memcal_tui.sources.records import Message
from memcal_tui.sources.whatsapp.whatsapp_polls import poll_text

_NOTICES = (6, 10)
_DELETED = 14
_LOCATIONS = (5, 16)
_POLL = 46
# A picture, video, voice note, contact, document, GIF or sticker; those seen once; a video note.
_MEDIA = (1, 2, 3, 4, 8, 11, 15, 38, 39, 53, 54)
_STATUS_UPDATES = ("status@broadcast", "@status", ".status")


class WhatsAppSource(AppDatabaseSource):
    app = "WhatsApp"
    default_path = (
        "~/Library/Group Containers/group.net.whatsapp.WhatsApp.shared/ChatStorage.sqlite"
    )
    table = "ZWAMESSAGE"
    sent = f"(m.ZMESSAGEDATE + {APPLE_EPOCH})"

    def query(self, database: sqlite3.Connection) -> str:
        poll = "NULL"
        if "ZRECEIPTINFO" in columns(database, "ZWAMESSAGEINFO"):
            poll = f"""(
                SELECT CAST(ZRECEIPTINFO AS BLOB) FROM ZWAMESSAGEINFO
                WHERE m.ZMESSAGETYPE = {_POLL} AND Z_PK = m.ZMESSAGEINFO
            )"""
        return f"""
            SELECT m.rowid AS row, m.ZSTANZAID AS key, {self.sent} AS sent, m.ZISFROMME AS from_me,
                m.ZMESSAGETYPE AS kind, CAST(m.ZTEXT AS TEXT) AS text, {poll} AS poll,
                chat.ZCONTACTJID AS chat, chat.ZPARTNERNAME AS title,
                member.ZMEMBERJID AS member, member.ZCONTACTNAME AS member_name,
                (
                    SELECT ZPUSHNAME FROM ZWAPROFILEPUSHNAME WHERE ZJID = member.ZMEMBERJID
                ) AS profile_name,
                media.ZTITLE AS caption, media.ZLATITUDE AS latitude, media.ZLONGITUDE AS longitude
            FROM ZWAMESSAGE m
            LEFT JOIN ZWACHATSESSION chat ON chat.Z_PK = m.ZCHATSESSION
            LEFT JOIN ZWAGROUPMEMBER member ON member.Z_PK = m.ZGROUPMEMBER
            LEFT JOIN ZWAMEDIAITEM media ON media.Z_PK = m.ZMEDIAITEM"""

    def message(self, row: sqlite3.Row) -> Message | None:
        chat, kind = row["chat"], row["kind"]
        if not chat or chat.endswith(_STATUS_UPDATES) or kind in _NOTICES:
            return None
        text = row["text"] or ""
        if kind in _MEDIA:
            text = f"{text or row['caption'] or ''} {attachment()}"
        elif kind in _LOCATIONS:
            text = (
                f"Location: {text or row['caption'] or ''} ({row['latitude']}, {row['longitude']})"
            )
        elif kind == _POLL:
            text = poll_text(row["poll"] or b"", text)
        elif not text.strip() and kind != _DELETED:
            text = row["caption"] or UNSHOWN
        if not row["key"]:
            raise ValueError("it has no id")
        in_group = chat.endswith("@g.us")
        address = "" if row["from_me"] else _address(row["member"] or ("" if in_group else chat))
        name = row["member_name"] or row["profile_name"] or (None if in_group else row["title"])
        return Message(
            f"{chat}:{row['key']}",
            chat,
            "Me" if row["from_me"] else name or address or "Unknown",
            row["sent"],
            text.strip(),
            thread_name=row["title"] or _address(chat),
            address=address,
            from_me=bool(row["from_me"]),
            bulk=chat.endswith("@newsletter"),
            deleted=kind == _DELETED,
        )

    def muted(self, database: sqlite3.Connection) -> list[str]:
        if "ZMUTEDUNTIL" not in columns(database, "ZWACHATPUSHCONFIG"):
            return []
        rows = database.execute(
            "SELECT DISTINCT ZJID FROM ZWACHATPUSHCONFIG "
            "WHERE ZJID NOT NULL AND (ZMUTEDUNTIL > ? OR ZMUTEDUNTIL < 0) ORDER BY ZJID",
            [self.context.clock.now() - APPLE_EPOCH],
        )
        return [chat for (chat,) in rows]


def _address(jid: str) -> str:
    """A phone number where the id is one. Others, such as `123@lid`, only look like one."""
    user, _, server = jid.partition("@")
    return f"+{user}" if server == "s.whatsapp.net" else jid
