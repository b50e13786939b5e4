"""Reads the filters of a search, as parameters or as words such as `from:Cara` in a query."""

import re
from datetime import datetime
from math import inf

from memcal_tui import ids
from memcal_tui.archive.full_text import Filters
from memcal_tui.clock import Clock
from memcal_tui.errors import Refusal
from memcal_tui.text import one_line

_TYPED = r'"[^"]*"|(?<!\S)(from|sender|thread|source|since|before):("[^"]*"?|\S*)'


def read_filters(
    clock: Clock,
    source: str | None = None,
    thread: str | None = None,
    sender: str | None = None,
    since: str | None = None,
    before: str | None = None,
) -> Filters:
    """An empty value is no filter."""
    first = _instant(clock, since) if since else -inf
    end = _instant(clock, before) if before else inf
    if end <= first:
        raise Refusal(
            f"Nothing lies from {since} to {before}, since the end is excluded. Give a later end."
        )
    thread_id = ids.number(thread, "T") if thread else None
    return Filters(source or None, thread_id, (sender or "").strip() or None, first, end)


def split_typed(typed: str) -> tuple[str, dict[str, str]]:
    """The query without its filters, and those by their names in `read_filters`."""
    named: dict[str, str] = {}

    def take(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        named["sender" if match[1] == "from" else match[1]] = match[2].strip('"')
        return ""

    return re.sub(_TYPED, take, typed).strip(), named


def _instant(clock: Clock, written: str) -> float:
    try:
        moment = datetime.fromisoformat(written)
        return moment.replace(tzinfo=moment.tzinfo or clock.zone).timestamp()
    except (ValueError, OverflowError) as error:
        raise Refusal(
            f"'{one_line(written, 40)}' is not a date. Write it as {clock.today()}."
        ) from error
