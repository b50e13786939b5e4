"""Assembles a brief and trims it to size. Rendering clears nothing."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from memcal_tui.archive import coverage
from memcal_tui.brief import item_lines, standing_lines
from memcal_tui.brief.agenda import Agenda, AgendaEntry
from memcal_tui.brief.dream_line import dream_lines
from memcal_tui.brief.note_lines import note_lines
from memcal_tui.brief.standing_lines import FULL, SHORT, SHORTEST
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts
from memcal_tui.flags.counts import Flags
from memcal_tui.home import Home
from memcal_tui.memory.items.named_items import items_named_in
from memcal_tui.text import counted

DEFAULT_CHARS = 4000
_POSSIBLE_LINES = 8
_NOTICE_THREADS = 5
_LAPSED_SHOWN = 3
_ROOM_FOR_FULL_FORMS = 500
_UNFLAGGED = Flags()


class Brief(msgspec.Struct, frozen=True):
    text: str
    rendered_at: float
    checked_through: float | None
    unreviewed: int
    shown: dict[int, bool]
    """Each item in the text, and whether it was flagged."""


def render(home: Home, query: str = "", max_chars: int = DEFAULT_CHARS, turn: str = "") -> Brief:
    """`turn` is a line about the turn that this brief is for."""
    db, clock, now = home.db, home.clock, home.clock.now()
    with db.reading():
        sources = coverage.coverage(home)
        named = items_named_in(db, now, query)
        lapsed = counts.lapsed(db, now, _LAPSED_SHOWN)
        flags = counts.of_current(db, now, [*named, *lapsed.with_hole_or_proposal])
        messages, threads = counts.backlog_size(db)
        notice = counts.on_notice(db, _NOTICE_THREADS) if messages else []
        through = coverage.checked_through(sources)
        urgent, first, rest, count = _by_priority(home, flags, named, lapsed.count)
        dream = dream_lines(home, now)
        omissions = _size(standing_lines.omitted_line(urgent, count - urgent))
        for form in (FULL, SHORT, SHORTEST):
            head = [standing_lines.header(clock, now, through)]
            head += standing_lines.coverage_lines(clock, now, sources, form) + dream
            tail = [standing_lines.backlog_line(messages, threads, notice, form)]
            tail += [turn] if turn else []
            fixed = _size(head + tail) + omissions
            # The full forms give way once they would crowd out the events.
            crowding = form == FULL and fixed > max(max_chars // 2, _ROOM_FOR_FULL_FORMS)
            if fixed <= max_chars and not crowding:
                break
        items, notes = _Fitting(home, flags, sources, max_chars - fixed), []
        if items.fit(first):
            items.sum_up(lapsed)
            notes = note_lines(db, clock, query, items.room)
            items.room -= _size(notes)
            items.fit(rest)

    shown = items.shown
    urgent_left = urgent - sum(shown.values()) - items.summed_up
    omitted = standing_lines.omitted_line(
        urgent_left, count - len(shown) - items.summed_up - urgent_left
    )
    text = "\n".join([*head, *items.blocks, *items.related, *omitted, *notes, *tail])
    if len(text) > max_chars:
        raise Refusal(
            f"The lines that a brief always keeps take {len(text)} characters. "
            "Raise max_chars to that or more."
        )
    return Brief(text, now, through, messages, shown)


def _by_priority(
    home: Home, flags: dict[int, Flags], named: list[int], lapsed: int
) -> tuple[int, list[AgendaEntry], Iterator[AgendaEntry], int]:
    """How many are flagged; the flagged and named events; the others; and how many in all."""
    now = home.clock.now()
    raised = [item_id for item_id, of_item in flags.items() if of_item.raised]
    in_window, wanted = home.kept(Agenda).listings(home, {*raised, *named})

    def rank(listing: AgendaEntry) -> tuple[object, ...]:
        of_item = flags.get(listing.item.id, _UNFLAGGED)
        asked = listing.item.id in named
        over = listing.item.has_lapsed(now) and not asked
        return over, not of_item.raised, not asked, not of_item.strong, listing.seen.order

    first = sorted(wanted.values(), key=rank)
    rest = (listing for listing in in_window if listing.item.id not in wanted)
    urgent = [wanted[item_id] for item_id in raised if item_id in wanted]
    unlisted = lapsed - sum(listing.item.has_lapsed(now) for listing in urgent)
    count = len(in_window) + sum(not listing.seen.in_window for listing in first)
    return len(urgent) + unlisted, first, rest, count + unlisted


class _Fitting:
    """The items that fit. An item and its flags fit together or not at all."""

    def __init__(
        self, home: Home, flags: dict[int, Flags], sources: list[coverage.Coverage], room: int
    ) -> None:
        self._home, self._flags, self.room = home, flags, room
        self._sources = {source.name: source for source in sources}
        self.blocks: list[str] = []
        self.related: list[str] = []
        self.shown: dict[int, bool] = {}
        self.summed_up = 0

    def fit(self, listings: Iterable[AgendaEntry]) -> bool:
        """Adds them in order, and says whether there was room for all."""
        for listing in listings:
            item_id = listing.item.id
            of_item = self._flags.get(item_id, _UNFLAGGED)
            block = listing.lines
            if of_item.possible and not (of_item.strong or of_item.holes or of_item.proposals):
                block += "\n  It may have changed: see below."
            block += item_lines.flag_lines(self._home, listing, of_item, self._sources)
            possible = []
            if of_item.possible and len(self.related) < _POSSIBLE_LINES:
                possible = [item_lines.possible_line(listing.public_id, of_item.possible)]
            elif of_item.possible:
                messages = counted(counts.total(of_item.possible), "message")
                block += f"\n  Possibly related: {messages}."
            self.room -= _size([block, *possible])
            if self.room < 0:
                return False
            self.blocks.append(block)
            self.related += possible
            self.shown[item_id] = of_item.raised
        return True

    def sum_up(self, lapsed: counts.Lapsed) -> None:
        """Past events take one line, however many are still flagged."""
        now = self._home.clock.now()
        others = [item_id for item_id in lapsed.latest if item_id not in self.shown][:_LAPSED_SHOWN]
        if not others:
            return
        listings = self._home.kept(Agenda).listings(self._home, [*others, *self.shown])[1]
        count = lapsed.count - sum(
            raised and listings[item_id].item.has_lapsed(now)
            for item_id, raised in self.shown.items()
        )
        line = item_lines.lapsed_line([listings[item_id] for item_id in others], count)
        if _size([line]) <= self.room:
            self.room -= _size([line])
            self.related.append(line)
            self.summed_up = count


def _size(lines: Sequence[str]) -> int:
    return sum(map(len, lines)) + len(lines)
