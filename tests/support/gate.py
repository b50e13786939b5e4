"""Reads what the gate has made of a life."""

import json

FRIDAY = "2027-03-05T19:00:00-05:00"


def nominated(life):
    """Each possible link that is still open, as public ids of the message and the event."""
    rows = life.home.db.rows("SELECT message_id, item_id FROM flags WHERE link = 'possible'")
    return {(f"M{message}", f"E{event}") for message, event in rows}


def reasons(life, message):
    found = life.home.db.column(
        "SELECT reasons FROM nominations WHERE message_id = ?", [message[1:]]
    )
    return [reason for listed in found for reason in json.loads(listed)]


def rungs(life):
    return dict(
        life.home.db.rows(
            "SELECT t.name, o.rung FROM open_threads o JOIN threads t ON t.id = o.thread_id"
        )
    )


def thread_of(life, message):
    return life.home.db.value("SELECT thread_id FROM messages WHERE id = ?", [message[1:]])


def everything(home):
    return [
        sorted(home.db.rows(f"SELECT * FROM {table}"))
        for table in ("nominations", "flags", "open_threads", "scores", "unscored", "unrouted")
    ]
