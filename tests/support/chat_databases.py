"""The databases of Messages and WhatsApp on a Mac, cut down from their published schemas."""

import plistlib
import sqlite3
import time
from contextlib import closing
from uuid import uuid4

APPLE_EPOCH = 978_307_200

MESSAGES_SCHEMA = """
CREATE TABLE message (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, guid TEXT UNIQUE NOT NULL,
    text TEXT, handle_id INTEGER DEFAULT 0, subject TEXT, attributedBody BLOB, date INTEGER,
    date_read INTEGER, is_from_me INTEGER DEFAULT 0, item_type INTEGER DEFAULT 0,
    associated_message_type INTEGER DEFAULT 0, date_retracted INTEGER DEFAULT 0,
    date_edited INTEGER DEFAULT 0, balloon_bundle_id TEXT, payload_data BLOB);
CREATE TABLE handle (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, service TEXT);
CREATE TABLE chat (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, guid TEXT UNIQUE NOT NULL,
    chat_identifier TEXT, display_name TEXT);
CREATE TABLE chat_handle_join (chat_id INTEGER, handle_id INTEGER, UNIQUE (chat_id, handle_id));
CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER,
    PRIMARY KEY (chat_id, message_id));
CREATE INDEX chat_message_join_idx_message_id_only ON chat_message_join (message_id);
CREATE TABLE attachment (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, transfer_name TEXT);
CREATE TABLE message_attachment_join (message_id INTEGER, attachment_id INTEGER,
    UNIQUE (message_id, attachment_id));
INSERT INTO handle VALUES (1, '+12025550142', 'iMessage');
INSERT INTO chat VALUES (1, 'iMessage;+;chat100', 'chat100', 'poker group'),
    (2, 'iMessage;-;+12025550142', '+12025550142', ''),
    (3, 'SMS;-;+12025550142', '+12025550142', '');
INSERT INTO chat_handle_join VALUES (1, 1), (2, 1), (3, 1);
"""

WHATSAPP_SCHEMA = """
CREATE TABLE ZWAMESSAGE (Z_PK INTEGER PRIMARY KEY, ZISFROMME INTEGER, ZMESSAGETYPE INTEGER,
    ZCHATSESSION INTEGER, ZGROUPMEMBER INTEGER, ZMEDIAITEM INTEGER, ZMESSAGEDATE TIMESTAMP,
    ZSTANZAID VARCHAR, ZTEXT VARCHAR, ZMESSAGEINFO INTEGER);
CREATE TABLE ZWAMESSAGEINFO (Z_PK INTEGER PRIMARY KEY, ZRECEIPTINFO BLOB);
CREATE TABLE ZWACHATSESSION (Z_PK INTEGER PRIMARY KEY, ZCONTACTJID VARCHAR, ZPARTNERNAME VARCHAR);
CREATE TABLE ZWAGROUPMEMBER (Z_PK INTEGER PRIMARY KEY, ZCONTACTNAME VARCHAR, ZMEMBERJID VARCHAR);
CREATE TABLE ZWAMEDIAITEM (Z_PK INTEGER PRIMARY KEY, ZLATITUDE FLOAT, ZLONGITUDE FLOAT,
    ZTITLE VARCHAR);
CREATE TABLE ZWAPROFILEPUSHNAME (Z_PK INTEGER PRIMARY KEY, ZJID VARCHAR, ZPUSHNAME VARCHAR);
CREATE TABLE ZWACHATPUSHCONFIG (Z_PK INTEGER PRIMARY KEY, ZMUTEDUNTIL TIMESTAMP, ZJID VARCHAR);
INSERT INTO ZWACHATSESSION VALUES (1, '1203630001@g.us', 'poker group'),
    (2, '12025550177@s.whatsapp.net', 'Kit'), (3, 'status@broadcast', NULL);
INSERT INTO ZWAGROUPMEMBER VALUES (1, NULL, '12025550142@s.whatsapp.net');
INSERT INTO ZWAPROFILEPUSHNAME VALUES (1, '12025550142@s.whatsapp.net', 'Jordan');
"""


def attributed_body(text):
    """An NSAttributedString as NSArchiver writes it."""
    data = text.encode()
    size = len(data)
    if size < 0x80:
        length = bytes([size])
    else:
        length = (
            b"\x81" + size.to_bytes(2, "little")
            if size < 0x8000
            else b"\x82" + size.to_bytes(4, "little")
        )
    return (
        b"\x04\x0bstreamtyped\x81\xe8\x03\x84\x01@\x84\x84\x84\x12NSAttributedString\x00"
        b"\x84\x84\x08NSObject\x00\x85\x92\x84\x84\x84\x08NSString\x01\x94\x84\x01+"
        + length
        + data
        + b"\x86\x84\x02iI\x01\x01\x92\x84\x84\x84\x0cNSDictionary\x00\x94\x84\x01i\x00\x86\x86"
    )


def keyed_archive(card):
    """A dictionary as NSKeyedArchiver writes it. The value under `URL` is an NSURL."""
    objects = ["$null"]

    def archived(value, key=None):
        if key == "URL":
            value = {"NS.base": plistlib.UID(0), "NS.relative": archived(value)}
        elif isinstance(value, dict):
            values = [archived(inner, name) for name, inner in value.items()]
            value = {"NS.keys": [*map(archived, value)], "NS.objects": values}
        objects.append(value)
        return plistlib.UID(len(objects) - 1)

    top = {"root": archived(card)}
    return plistlib.dumps({"$top": top, "$objects": objects}, fmt=plistlib.FMT_BINARY)


def protobuf(field, *parts):
    """A field of bytes, of under 16 KiB."""
    data = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    size = [len(data)] if len(data) < 0x80 else [len(data) & 0x7F | 0x80, len(data) >> 7]
    return bytes([field << 3 | 2, *size]) + data


class AppDatabase:
    """Stays open in WAL mode, as the running app does."""

    secret = ""

    def __init__(self, path, schema, now):
        self.path, self.now, self.settings = path, now, {"path": str(path)}
        self.db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self.db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; {schema}")

    def close(self):
        self.db.close()

    def insert(self, table, **fields):
        marks = ", ".join("?" * len(fields))
        statement = f"INSERT INTO {table} ({', '.join(fields)}) VALUES ({marks})"
        return self.db.execute(statement, [*fields.values()]).lastrowid

    def apple_time(self, at=None):
        return (self.now() if at is None else at) - APPLE_EPOCH


class MessagesDatabase(AppDatabase):
    kind = "imessage"

    def deliver(self, words, *, at=None, chat=1, **fields):
        date = int(self.apple_time(at) * 1e9)
        usual = {"guid": str(uuid4()), "attributedBody": attributed_body(words), "date": date}
        row = self.insert("message", **usual | {"handle_id": 1} | fields)
        if chat:
            self.insert("chat_message_join", chat_id=chat, message_id=row)
        return row

    def edit(self, row, text):
        self._revise(row, attributed_body(text))

    def delete(self, row):
        self._revise(row, None)

    def _revise(self, row, body):
        self.db.execute(
            "UPDATE message SET text = NULL, attributedBody = ?, date_edited = ? WHERE ROWID = ?",
            [body, int(self.apple_time() * 1e9), row],
        )


class WhatsAppDatabase(AppDatabase):
    kind = "whatsapp"

    def deliver(self, text, *, at=None, chat=1, **fields):
        usual = {
            "ZISFROMME": 0,
            "ZMESSAGETYPE": 0,
            "ZCHATSESSION": chat,
            "ZGROUPMEMBER": 1 if chat == 1 else None,
            "ZMESSAGEDATE": self.apple_time(at),
            "ZSTANZAID": uuid4().hex.upper(),
            "ZTEXT": text,
        }
        return self.insert("ZWAMESSAGE", **usual | fields)

    def edit(self, row, text):
        self.db.execute("UPDATE ZWAMESSAGE SET ZTEXT = ? WHERE Z_PK = ?", [text, row])

    def delete(self, row):
        self.db.execute(
            "UPDATE ZWAMESSAGE SET ZTEXT = NULL, ZMESSAGETYPE = 14 WHERE Z_PK = ?", [row]
        )


def messages_database(folder, now=time.time):
    return closing(MessagesDatabase(folder / "chat.db", MESSAGES_SCHEMA, now))


def whatsapp_database(folder, now=time.time):
    return closing(WhatsAppDatabase(folder / "ChatStorage.sqlite", WHATSAPP_SCHEMA, now))
