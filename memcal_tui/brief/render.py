"""Assembles a brief and trims it to size. Rendering clears nothing."""

import msgspec

from memcal_tui.archive import coverage
from memcal_tui.brief import standing_lines
from memcal_tui.brief.dream_line import dream_lines
from memcal_tui.brief.fitting import LAPSED_SHOWN, Fitting, size
from memcal_tui.brief.note_lines import note_lines
from memcal_tui.brief.ranking import Ranking
from memcal_tui.brief.standing_lines import FULL, SHORT, SHORTEST
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts
from memcal_tui.home import Home
from memcal_tui.memory.items.named_items import days_named_in, items_named_in

DEFAULT_CHARS = 4000
_NOTICE_THREADS = 5
_ROOM_FOR_FULL_FORMS = 500


class Brief(msgspec.Struct, frozen=True):
    text: str
    rendered_at: float
    checked_through: float | None
    unreviewed: int
    shown: dict[int, bool]
    """Each item in the text, and whether it was flagged."""


def render(home: Home, query: str = "", max_chars: int = DEFAULT_CHARS, turn: str = "") -> Brief:
    """`turn` is a line about the turn that this brief is for."""
    db, clock = home.db, home.clock.stopped()
    now = clock.now()
    days = days_named_in(query, clock.local(now))
    with db.reading():
        sources = coverage.coverage(home)
        lapsed = counts.lapsed(db, now, LAPSED_SHOWN)
        ranking = Ranking(home, items_named_in(db, now, query), days, lapsed)
        messages, threads = counts.backlog_size(db)
        notice = counts.on_notice(db, _NOTICE_THREADS) if messages else []
        through = coverage.checked_through(sources)
        dream = dream_lines(home, now)
        omissions = size(standing_lines.omitted_line(*ranking.left_out((), 0)))
        for form in (FULL, SHORT, SHORTEST):
            head = [standing_lines.header(clock, now, through)]
            head += standing_lines.coverage_lines(clock, now, sources, form) + dream
            tail = [standing_lines.backlog_line(messages, threads, notice, form)]
            tail += [turn] if turn else []
            fixed = size(head + tail) + omissions
            # The full forms give way once they would crowd out the events.
            crowding = form == FULL and fixed > max(max_chars // 2, _ROOM_FOR_FULL_FORMS)
            if fixed <= max_chars and not crowding:
                break
        items, notes = Fitting(home, ranking, sources, max_chars - fixed), []
        if items.fit(ranking.first):
            items.sum_up(lapsed)
            notes = note_lines(db, clock, query, items.room)
            items.room -= size(notes)
            items.fit(ranking.rest())

    omitted = standing_lines.omitted_line(*ranking.left_out(items.shown, items.summed_up))
    text = "\n".join([*head, *items.lines(), *omitted, *notes, *tail])
    if len(text) > max_chars:
        raise Refusal(
            f"The lines that a brief always keeps take {len(text)} characters. "
            "Raise max_chars to that or more."
        )
    return Brief(text, now, through, messages, items.shown)
