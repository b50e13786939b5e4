"""One short read of what flags some items: leads, then the talk around them, then the rest."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, zip_longest

import msgspec

from memcal_tui import limits
from memcal_tui.archive import activity, id_tokens, messages
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.brief import catch_up_lines
from memcal_tui.brief.agenda import Agenda
from memcal_tui.brief.fitting import size
from memcal_tui.brief.transcript import READ_CHARS, Transcript
from memcal_tui.clock import HOUR
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts, flagging_messages
from memcal_tui.home import Home
from memcal_tui.memory.items import receipts

DEFAULT_CHARS = 6000
LEAST_CHARS = 600
_CURSOR = "K"
_END = 2**62
_LEADS = 40
"""Put first, over all pages. Further leads come in their turn, still marked."""
_SHORT_THREAD = 3
_NEAR, _AROUND = 3, 6
_SAME_TALK = 12 * HOUR
_LEAD_CHARS, _TALK_CHARS, _CONTEXT_CHARS = 500, 300, 160
_SHORTEST_LINE = 25
_FETCHED_AT_ONCE = 32
_COUNTED_EXACTLY = 4000


class CatchUp(msgspec.Struct, frozen=True):
    text: str
    leads: list[int]
    shown: list[int]
    """The unreviewed messages that it gives whole: those of the receipt."""
    cut: list[int]
    omitted: int
    omitted_is_exact: bool
    next: str | None
    receipt: str | None


class _Position(msgspec.Struct):
    """Earlier pages gave the flagged messages from `low` to `high`, and those in `given`."""

    low: int
    high: int
    given: set[int]

    def passed(self, message_id: int) -> bool:
        return self.low <= message_id <= self.high


def catch_up(
    home: Home, item_ids: Collection[int], max_chars: int = DEFAULT_CHARS, cursor: str | None = None
) -> CatchUp:
    """With no `item_ids`, for all that are flagged. Reading clears nothing."""
    db, max_chars = home.db, min(max_chars, limits.PAGE_CHARS)
    if max_chars < LEAST_CHARS:
        raise Refusal(f"A catch-up needs room. Raise max_chars to {LEAST_CHARS} or more.")
    with db.reading():
        newest = messages.newest_id(db)
        position = _Position(newest + 1, newest, set())
        if cursor:
            position, item_ids = _resumed(home, cursor)
        flags = _flags_of(home, item_ids)
        listings = home.kept(Agenda).listings(home, flags)[1]
        ordered = sorted(listings.values(), key=lambda listing: listing.seen.order)
        head = catch_up_lines.opening(ordered, flags, max_chars)
        threads = _busiest_counts(flags.values())
        if item_ids and threads:
            sharing = counts.flagged_items(db, thread_id=max(threads, key=threads.__getitem__))
            others = home.kept(Agenda).listings(home, sharing.difference(flags))[1]
            head += catch_up_lines.also_flagged([other.public_id for other in others.values()])
        page = _Page(
            home,
            {listing.item.id: listing.public_id for listing in ordered},
            position,
            max_chars - size(head) - catch_up_lines.CLOSING_CHARS,
        )
        page.fill([thread for thread, count in threads.items() if count <= _SHORT_THREAD])
        given = page.transcript.ids & page.unreviewed
        cut = sorted(page.transcript.cut.intersection(given))
        shown = sorted(set(given).difference(cut))
        position.given = {m for m in (*position.given, *given) if not position.passed(m)}
        omitted, exact = page.left_out(flags.values(), first=not cursor)
        if omitted and not given:
            raise Refusal(f"No message fits in {max_chars:,} characters. Raise max_chars.")
        more = omitted and id_tokens.pack(
            db, _CURSOR, [position.high], [position.low], position.given, item_ids
        )
        tail = catch_up_lines.closing(len(shown), len(cut), omitted, exact=exact)
        return CatchUp(
            text="\n".join([*head, *page.transcript.lines(), tail]),
            leads=[m for m in sorted(given) if any(page.flagging.get(m, {}).values())],
            shown=shown,
            cut=cut,
            omitted=omitted,
            omitted_is_exact=exact,
            next=more or None,
            receipt=receipts.issue(db, shown, listings) if shown else None,
        )


def _flags_of(home: Home, item_ids: Collection[int]) -> dict[int, counts.Flags]:
    db, now = home.db, home.clock.now()
    if not item_ids:
        return {item_id: one for item_id, one in counts.by_item(db, now).items() if one.raised}
    return {
        item_id: counts.by_item(db, now, item_id).get(item_id, counts.Flags())
        for item_id in item_ids
    }


def _resumed(home: Home, cursor: str) -> tuple[_Position, list[int]]:
    match id_tokens.unpack(home.db, _CURSOR, cursor):
        case [[high], [low], given, item_ids]:
            return _Position(low, high, set(given)), item_ids
    raise Refusal("That cursor is not from 'catch_up'. Pass its 'next' exactly, or leave it out.")


def _busiest_counts(of_items: Iterable[counts.Flags]) -> dict[int, int]:
    """By thread, the most messages with which it flags any one item."""
    found: dict[int, int] = {}
    for flags in of_items:
        own: dict[int, int] = {}
        for thread in (*flags.strong, *flags.possible):
            own[thread.thread] = own.get(thread.thread, 0) + thread.messages
        found |= {thread: max(count, found.get(thread, 0)) for thread, count in own.items()}
    return found


class _Page:
    """Chooses the messages of one page."""

    def __init__(self, home: Home, items: dict[int, str], position: _Position, room: int) -> None:
        """`items` has the public id of each item, the soonest first."""
        self._db, self._items, self._position, self._room = home.db, items, position, room
        self._messages: dict[int, StoredMessage] = {}
        self._talk: dict[int, list[int]] = {}
        self.transcript = Transcript(home, room)
        self.flagging: dict[int, dict[int, bool]] = {}
        self.unreviewed: set[int] = set()

    def fill(self, short_threads: list[int]) -> None:
        """Each item's best lead goes before any item's second."""
        db = self._db
        best = flagging_messages.best_leads(db, self._items, _LEADS)
        ranked = list(dict.fromkeys(filter(None, chain(*zip_longest(*best)))))[:_LEADS]
        leads = list(self._place(ranked, min(_LEAD_CHARS, self._room // 2)))
        self._add_talk(leads, 0, _NEAR)
        self._complete(leads)
        alone = flagging_messages.unreviewed_in(db, short_threads[:_LEADS])
        self._complete(list(self._place(alone[:_LEADS], _TALK_CHARS, flagged_only=True)))
        self._add_talk(leads, _NEAR, 2 * _AROUND)
        self._complete([self._messages[m] for m in sorted(self.transcript.cut & self.unreviewed)])
        self._add_rest()

    def left_out(self, flags: Collection[counts.Flags], *, first: bool) -> tuple[int, bool]:
        """How many flagged messages no page has given, and whether that is exact or a minimum."""
        many = sum(counts.total([*one.strong, *one.possible]) for one in flags) > _COUNTED_EXACTLY
        given = self.flagging.keys() & self.transcript.ids
        least = sum(_busiest_counts(flags).values()) - len(given)
        if first and many and least > 0:
            return least, len(flags) == 1
        position = self._position
        return sum(
            flagging_messages.count(self._db, self._items, *span, position.given)
            for span in ((0, position.low), (position.high, _END))
        ), True

    def _add_talk(self, leads: list[StoredMessage], nearest: int, farthest: int) -> None:
        """Every lead's nearest message, then every lead's second nearest, and so on."""
        if self.transcript.room < _SHORTEST_LINE:
            return
        spoken = [lead for lead in leads if lead.kind == "message"]
        for lead in spoken:
            if lead.id not in self._talk:
                self._talk[lead.id] = activity.around(self._db, lead, _AROUND)
        lead_of: dict[int, StoredMessage] = {}
        for distance in range(nearest, farthest):
            for lead in spoken:
                for message_id in self._talk[lead.id][distance : distance + 1]:
                    lead_of.setdefault(message_id, lead)
        for message in self._fetched(lead_of):
            if message.id in self.unreviewed:
                self._add(message, _TALK_CHARS)
            elif not nearest and abs(message.sent_at - lead_of[message.id].sent_at) < _SAME_TALK:
                self.transcript.add(message, ["context"], _CONTEXT_CHARS)

    def _add_rest(self) -> None:
        """The newest first, up to the first that does not fit, so that the next page goes on."""
        position, most = self._position, self._room // _SHORTEST_LINE + len(self._position.given)
        arrived = flagging_messages.newest(self._db, self._items, position.high, _END, most)
        older = flagging_messages.newest(self._db, self._items, 0, position.low, most)
        for message in self._fetched([*arrived, *older]):
            if not self._add(message, READ_CHARS):
                # A later page would have room for it whole.
                waits = self.transcript.ids and len(message.text) < self._room // 2
                if waits or not self._add(message, min(_TALK_CHARS, self._room // 4)):
                    return
            position.low = min(position.low, message.id)

    def _place(
        self, message_ids: list[int], most: int, *, flagged_only: bool = False
    ) -> Iterator[StoredMessage]:
        for message in self._fetched(message_ids):
            if (message.id in self.flagging or not flagged_only) and self._add(message, most):
                yield message

    def _complete(self, placed: list[StoredMessage]) -> None:
        for message in placed:
            if message.id in self.transcript.cut:
                self._add(message, READ_CHARS)

    def _add(self, message: StoredMessage, most: int) -> bool:
        of_items = self.flagging.get(message.id, {})
        led = [self._items[item_id] for item_id, is_lead in of_items.items() if is_lead]
        more = f" and {len(led) - 3} more" if len(led) > 3 else ""
        marks = [f"lead {' '.join(led[:3])}{more}"] if led else []
        return self.transcript.add(message, marks, most)

    def _fetched(self, message_ids: Iterable[int]) -> Iterator[StoredMessage]:
        """Those that no page has given yet, read a few at a time until the room is used up."""
        position, wanted = self._position, list(message_ids)
        for first in range(0, len(wanted), _FETCHED_AT_ONCE):
            if self.transcript.room < _SHORTEST_LINE:
                return
            batch = [
                message_id
                for message_id in wanted[first : first + _FETCHED_AT_ONCE]
                if message_id not in position.given and message_id not in self.transcript.ids
                if not position.passed(message_id)
            ]
            found = messages.by_ids(self._db, batch, chars=READ_CHARS) if batch else []
            if found:
                self._messages |= {message.id: message for message in found}
                self.flagging |= flagging_messages.items_flagged(self._db, batch, self._items)
                self.unreviewed.update(self.flagging, flagging_messages.in_backlog(self._db, batch))
            yield from found
