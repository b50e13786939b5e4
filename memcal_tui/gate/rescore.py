"""Finds the messages to score again when an event is made or changed after they arrived."""

from collections.abc import Iterable

from memcal_tui.clock import DAY
from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.profiles import ItemProfile
from memcal_tui.home import Home
from memcal_tui.store.database import Database, json_list, to_json

_WHOLE_BACKLOG = 1000
"""A backlog up to this size is read again whole. Of a larger one, so many of the newest are."""
_HITS_AN_EVENT = 500
_SEARCH_WORDS = 12
_TURNS, _TURN_SECONDS = 50, 2 * DAY
_FIRST_LOOK_EVENTS = 8


def queue(db: Database, messages: Iterable[int], touched: int = 0) -> None:
    db.run(
        """INSERT INTO unscored (message_id, touched) SELECT value, ?2 FROM json_each(?1) WHERE 1
        ON CONFLICT DO UPDATE SET touched = max(touched, ?2)""",
        [to_json(list(messages)), touched],
    )


def notice_events(home: Home, first_look: int, *, every: bool = False) -> list[int]:
    """Note which events differ from when they were last seen, and queue their likeliest messages.

    With `every`, time alone may have opened or closed some.
    """
    db = home.db
    seen = db.value("SELECT touched FROM gate_state")
    written = db.column("SELECT id FROM items WHERE touched > ?", [seen])
    if not (written or every) or (first_look and len(written) > _FIRST_LOOK_EVENTS):
        return []
    catalogue = home.kept(Catalogue)
    touched = catalogue.catch_up(home)
    if every:
        written = list({*catalogue.profiles, *db.column("SELECT item_id FROM gate_items")})
    else:
        written = db.column("SELECT id FROM items WHERE touched > ?", [seen])
    known: dict[int, int] = dict(
        db.rows(
            f"SELECT item_id, digest FROM gate_items WHERE item_id IN {json_list()}",
            [to_json(written)],
        )
    )
    present = {event: made for event in written if (made := catalogue.profiles.get(event))}
    changed = [made for event, made in present.items() if made.digest != known.get(event)]
    likely: list[int] = []
    for made in changed if first_look else ():
        likely += _nominated(db, [made.event], first_look // 2)
        likely += _hits(db, made, first_look // 2, whole_words=True)
    with db.writing():
        queue(db, likely, touched)
        gone = [event for event in known if event not in present]
        queue(db, _nominated(db, gone, first_look or -1), touched)
        # Time alone changes no flag, but a thread's rung follows only the coming events.
        db.run(
            f"INSERT OR IGNORE INTO unrouted SELECT thread_id FROM flag_counts "
            f"WHERE item_id IN {json_list()}",
            [to_json(gone)],
        )
        db.run(f"DELETE FROM gate_items WHERE item_id IN {json_list()}", [to_json(gone)])
        db.run_many(
            "INSERT OR REPLACE INTO gate_items (item_id, digest, searched) VALUES (?, ?, 0)",
            [(made.event, made.digest) for made in changed],
        )
        db.run("UPDATE gate_state SET touched = ?", [touched])
    return likely[:first_look]


def backlog_size(db: Database) -> int:
    return int(db.value("SELECT coalesce(sum(messages), 0) FROM open_threads"))


def search_backlog(home: Home) -> None:
    """Queue all that the noted events could match."""
    db = home.db
    waiting = db.rows("SELECT item_id, digest FROM gate_items WHERE searched = 0")
    if not waiting:
        return
    catalogue = home.kept(Catalogue)
    touched = catalogue.catch_up(home)
    whole = backlog_size(db) <= _WHOLE_BACKLOG + _HITS_AN_EVENT * len(waiting)
    found = db.column(
        "SELECT message_id FROM backlog ORDER BY 1 DESC LIMIT ?", [-1 if whole else _WHOLE_BACKLOG]
    )
    found += db.column(
        f"""SELECT id FROM (SELECT id, arrived_at FROM messages WHERE role = 'user'
            ORDER BY id DESC LIMIT {_TURNS}) WHERE arrived_at > ?""",
        [home.clock.now() - _TURN_SECONDS],
    )
    for event, _ in () if whole else waiting:
        if made := catalogue.profiles.get(event):
            found += _hits(db, made, _HITS_AN_EVENT, whole_words=False)
    for start in range(0, len(found), 10_000):
        with db.writing():
            queue(db, found[start : start + 10_000], touched)
    with db.writing():
        queue(db, _nominated(db, [event for event, _ in waiting], -1), touched)
        db.run_many("UPDATE gate_items SET searched = 1 WHERE item_id = ? AND digest = ?", waiting)


def _nominated(db: Database, events: list[int], limit: int) -> list[int]:
    return db.column(
        f"SELECT message_id FROM nominations WHERE item_id IN {json_list()} ORDER BY 1 DESC LIMIT ?",
        [to_json(events), limit],
    )


def _hits(db: Database, made: ItemProfile, limit: int, *, whole_words: bool) -> list[int]:
    """The newest unreviewed messages with its most telling words, or from its people."""
    own = [(term, clue) for term, clue in made.terms.items() if clue.kind != "topic"]
    clues = sorted(own, key=lambda item: -item[1].weight)[:_SEARCH_WORDS]
    phrases = [f'"{clue.word}"' if whole_words else f'"{term}"*' for term, clue in clues]
    phrases += [f'sender:"{key}"' for key in made.people if key.replace(" ", "").isalnum()]
    oldest = db.value("SELECT min(message_id) FROM backlog")
    if not (phrases and oldest):
        return []
    return db.column(
        """SELECT message_id FROM (SELECT rowid AS found FROM message_words
            WHERE message_words MATCH ? AND rowid >= ? ORDER BY rowid DESC LIMIT ?)
        CROSS JOIN backlog ON message_id = found LIMIT ?""",
        [" OR ".join(phrases[: 2 * _SEARCH_WORDS]), oldest, 20 * limit, limit],
    )
