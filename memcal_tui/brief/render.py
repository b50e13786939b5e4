"""Assembles a brief and trims it to size. Rendering clears nothing."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from memcal_tui.archive import coverage
from memcal_tui.brief import event_lines, standing_lines
from memcal_tui.brief.agenda import Agenda, Listing
from memcal_tui.brief.dream_line import dream_lines
from memcal_tui.brief.note_lines import note_lines
from memcal_tui.brief.standing_lines import FULL, SHORT, SHORTEST
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts
from memcal_tui.flags.counts import Flags
from memcal_tui.home import Home
from memcal_tui.memory.items.named_items import named_events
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
    """Each event in the text, and whether it was flagged."""


def render(home: Home, query: str = "", max_chars: int = DEFAULT_CHARS, turn: str = "") -> Brief:
    """`turn` is a line about the turn that this brief is for."""
    db, clock, now = home.db, home.clock, home.clock.now()
    with db.reading():
        sources = coverage.coverage(home)
        named = named_events(db, now, query)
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
        events, notes = _Events(home, flags, sources, max_chars - fixed), []
        if events.fit(first):
            events.sum_up(lapsed)
            notes = note_lines(db, clock, query, events.room)
            events.room -= _size(notes)
            events.fit(rest)

    shown = events.shown
    urgent_left = urgent - sum(shown.values()) - events.summed_up
    omitted = standing_lines.omitted_line(
        urgent_left, count - len(shown) - events.summed_up - urgent_left
    )
    text = "\n".join([*head, *events.blocks, *events.related, *omitted, *notes, *tail])
    if len(text) > max_chars:
        raise Refusal(
            f"The lines that a brief always keeps take {len(text)} characters. "
            "Raise max_chars to that or more."
        )
    return Brief(text, now, through, messages, shown)


def _by_priority(
    home: Home, flags: dict[int, Flags], named: list[int], lapsed: int
) -> tuple[int, list[Listing], Iterator[Listing], int]:
    """How many are flagged; the flagged and named events; the others; and how many in all."""
    now = home.clock.now()
    raised = [number for number, of_event in flags.items() if of_event.raised]
    in_window, wanted = home.kept(Agenda).listings(home, {*raised, *named})

    def rank(listing: Listing) -> tuple[object, ...]:
        of_event = flags.get(listing.event.id, _UNFLAGGED)
        asked = listing.event.id in named
        over = listing.event.lapses_at < now and not asked
        return over, not of_event.raised, not asked, not of_event.strong, listing.order

    first = sorted(wanted.values(), key=rank)
    rest = (listing for listing in in_window if listing.event.id not in wanted)
    urgent = [wanted[number] for number in raised if number in wanted]
    unlisted = lapsed - sum(listing.event.lapses_at < now for listing in urgent)
    count = len(in_window) + sum(not listing.in_window for listing in first)
    return len(urgent) + unlisted, first, rest, count + unlisted


class _Events:
    """The events that fit. An event and its flags fit together or not at all."""

    def __init__(
        self, home: Home, flags: dict[int, Flags], sources: list[coverage.Coverage], room: int
    ) -> None:
        self._home, self._flags, self.room = home, flags, room
        self._sources = {source.name: source for source in sources}
        self.blocks: list[str] = []
        self.related: list[str] = []
        self.shown: dict[int, bool] = {}
        self.summed_up = 0

    def fit(self, listings: Iterable[Listing]) -> bool:
        """Adds them in order, and says whether there was room for all."""
        zone, year = self._home.clock.zone, self._home.clock.today().year
        for listing in listings:
            number = listing.event.id
            of_event = self._flags.get(number, _UNFLAGGED)
            block = event_lines.plan_lines(listing, zone, year)
            if of_event.possible and not (of_event.strong or of_event.holes or of_event.proposals):
                block += "\n  It may have changed: see below."
            block += event_lines.flag_lines(self._home, listing, of_event, self._sources)
            possible = []
            if of_event.possible and len(self.related) < _POSSIBLE_LINES:
                possible = [event_lines.possible_line(number, of_event.possible)]
            elif of_event.possible:
                messages = counted(counts.total(of_event.possible), "message")
                block += f"\n  Possibly related: {messages}."
            self.room -= _size([block, *possible])
            if self.room < 0:
                return False
            self.blocks.append(block)
            self.related += possible
            self.shown[number] = of_event.raised
        return True

    def sum_up(self, lapsed: counts.Lapsed) -> None:
        """Past events take one line, however many are still flagged."""
        now = self._home.clock.now()
        others = [number for number in lapsed.latest if number not in self.shown][:_LAPSED_SHOWN]
        if not others:
            return
        listings = self._home.kept(Agenda).listings(self._home, [*others, *self.shown])[1]
        count = lapsed.count - sum(
            raised and listings[number].event.lapses_at < now
            for number, raised in self.shown.items()
        )
        line = event_lines.lapsed_line([listings[number] for number in others], count)
        if _size([line]) <= self.room:
            self.room -= _size([line])
            self.related.append(line)
            self.summed_up = count


def _size(lines: Sequence[str]) -> int:
    return sum(map(len, lines)) + len(lines)
