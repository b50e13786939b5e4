"""Finds the messages to score again when an item is made or changed after they arrived."""

from memcal_tui.archive import messages
from memcal_tui.clock import DAY
from memcal_tui.flags import backlog, counts, nominations, touches
from memcal_tui.gate import progress, queues
from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.profiles import ItemProfile
from memcal_tui.gate.scoring import Reader
from memcal_tui.gate.spoken_turns import is_spoken
from memcal_tui.home import Home
from memcal_tui.language.search_forms import index_words
from memcal_tui.memory.events.calendar import entry_copies
from memcal_tui.memory.items import item_store
from memcal_tui.store.database import Database

_WHOLE_BACKLOG = 1000
"""A backlog up to this size is read again whole. Of a larger one, so many of the newest are."""
_HITS_AN_ITEM = 500
_SEARCH_WORDS = 12
_TURNS, _TURN_SECONDS = 50, 2 * DAY
_FIRST_LOOK_ITEMS = 8
_NO_DIGEST = -1


def notice_items(home: Home, first_look: int, *, every: bool = False) -> list[int]:
    """Note which items differ from when they were last seen, and queue their likeliest messages.

    With `every`, time alone may have opened or closed some.
    """
    db = home.db
    seen = progress.state(db).touched
    written = touches.since(db, seen)
    if not (written or every) or (first_look and len(written) > _FIRST_LOOK_ITEMS):
        return []
    if len(written) > _FIRST_LOOK_ITEMS and not backlog.size(db):
        _notice_unread(home, seen)
        return []
    catalogue = home.kept(Catalogue)
    touched = catalogue.catch_up(home)
    written = [*catalogue.profiles, *progress.seen_items(db)] if every else touches.since(db, seen)
    known = progress.digests(db, written)
    present = {item_id: found for item_id in written if (found := catalogue.profiles.get(item_id))}
    changed = [found for found in present.values() if found.digest != known.get(found.item_id)]
    gone = [item_id for item_id in known if item_id not in present]
    likely: list[int] = []
    for profile in changed if first_look else ():
        likely += nominations.newest_messages(db, [profile.item_id], first_look // 4)
        # Most hits share a word by chance, and are not worth reading their conversations for.
        hits = _hits(db, profile, first_look // 4, whole_words=True)
        likely += Reader(home, catalogue).about_by_itself(hits, profile.item_id) if hits else []
    with db.writing():
        again = likely + nominations.newest_messages(db, gone, first_look or -1)
        _record(db, {new.item_id: new.digest for new in changed}, gone, touched, again)
    return likely[:first_look]


def _notice_unread(home: Home, seen: int) -> None:
    """Profiles are compared to spare the backlog a second reading. With none, none are built."""
    db = home.db
    with db.writing():
        current, touched = set(item_store.current_ids(db, home.clock.now())), touches.latest(db)
        gone = [item_id for item_id in progress.seen_items(db) if item_id not in current]
        changed = dict.fromkeys(current.intersection(touches.since(db, seen)), _NO_DIGEST)
        _record(db, changed, gone, touched, nominations.newest_messages(db, gone))


def _record(
    db: Database, changed: dict[int, int], gone: list[int], touched: int, to_score: list[int]
) -> None:
    queues.to_score(db, to_score, touched)
    # Time alone changes no flag, but a thread's rung follows only the current items.
    queues.to_route(db, counts.flagging_threads(db, gone))
    progress.record_seen(db, changed, gone, touched)


def search_backlog(home: Home) -> None:
    """Queue all that the noted items could match."""
    db = home.db
    if not (waiting := progress.unsearched(db)):
        return
    whole = backlog.size(db) <= _WHOLE_BACKLOG + _HITS_AN_ITEM * len(waiting)
    catalogue = home.kept(Catalogue)
    touched = touches.latest(db) if whole else catalogue.catch_up(home)
    found = backlog.newest(db, -1 if whole else _WHOLE_BACKLOG)
    turns = messages.by_ids(db, messages.owner_turns(db, limit=_TURNS), hidden_too=True, chars=0)
    since = home.clock.now() - _TURN_SECONDS
    found += [turn.id for turn in turns if is_spoken(turn) and turn.arrived_at > since]
    for item_id in () if whole else waiting:
        if profile := catalogue.profiles.get(item_id):
            found += _hits(db, profile, _HITS_AN_ITEM, whole_words=False)
    # An entry's own copies are known to be about it. Without this, each has all the rest reread.
    own = entry_copies.bringing_only(db, waiting)
    found = [message_id for message_id in found if message_id not in own]
    for start in range(0, len(found), 10_000):
        with db.writing():
            queues.to_score(db, found[start : start + 10_000], touched)
    with db.writing():
        queues.to_score(db, set(nominations.newest_messages(db, waiting)) - own, touched)
        progress.record_searched(db, waiting)


def _hits(db: Database, profile: ItemProfile, limit: int, *, whole_words: bool) -> list[int]:
    """The newest unreviewed messages with its most telling words, or from its people."""
    own = [(term, clue) for term, clue in profile.terms.items() if clue.kind != "topic"]
    clues = sorted(own, key=lambda entry: -entry[1].weight)[:_SEARCH_WORDS]
    phrases = [_phrase(clue.word) if whole_words else f"{_phrase(term)}*" for term, clue in clues]
    phrases += [
        f"sender:{_phrase(key)}" for key in profile.people if key.replace(" ", "").isalnum()
    ]
    return backlog.search(db, " OR ".join(phrases[: 2 * _SEARCH_WORDS]), limit) if phrases else []


def _phrase(words: str) -> str:
    return f'"{" ".join(index_words(words))}"'
