"""Searches the archive. Every word of a query is literal text; "quotes" make a phrase."""

import re
from collections.abc import Iterator
from math import inf

import msgspec

from memcal_tui.archive import match_expressions as expressions
from memcal_tui.archive import (
    messages,
    pages,
    people,
    punctuation_index,
    source_rows,
    thread_rows,
    word_index,
)
from memcal_tui.archive.pages import MessagePage
from memcal_tui.errors import Refusal
from memcal_tui.language.search_query import QueryTerm, query_terms
from memcal_tui.store.database import Database, from_json
from memcal_tui.store.visibility import visible
from memcal_tui.text import one_line

COUNTED_MATCHES = 2000
"""Counting every match of a common word would cost in proportion to the archive."""
COUNTED_SPAN = 100_000
"""Several words or filters may seldom meet, so they are counted among this many more messages."""
_READ_SPAN = 15_000
"""The same for punctuation, which is found by reading the messages."""
_FEW_BLOCKS = 60
_BRIDGED_BLOCKS = 3
_MUTED_OR_NOT_SAID_BY_PEOPLE = "(m.hidden != 0 OR m.role != 'user')"
_EXACT, _LOOSER = 0, 1
_FAR = 1e12


class Filters(msgspec.Struct, frozen=True):
    source: str | None = None
    thread_id: int | None = None
    sender: str | None = None
    since: float = -inf
    until: float = inf
    """Excluded."""


def search(
    db: Database,
    query: str = "",
    filters: Filters = Filters(),  # noqa: B008
    cursor: str | None = None,
    limit: int = 20,
    *,
    for_owner: bool = False,
) -> MessagePage:
    """Exact matches, newest first, then looser ones; with no query, all in order of arrival.

    An assistant's own earlier words are left out unless their source or thread is asked for.
    """
    if cursor and not re.fullmatch(r"[0-9]{1,15}:[0-9]{1,15}", cursor):
        raise Refusal("That cursor is not from 'search'. Pass a page's 'next', or leave it out.")
    last, first_tier = map(int, cursor.split(":")) if cursor else (0, _EXACT)
    terms = query_terms(query)
    found: list[int] = []
    exact_count, complete = 0, True
    with db.reading():
        scope = _Scope(db, terms, filters, for_owner=for_owner)
        for tier, match in scope.tiers(first_tier if terms else _EXACT):
            start = last if tier == first_tier or not terms else 0
            more, complete = scope.find(match, start, max(limit + 1 - len(found), 0))
            found += more
            if tier == _EXACT:
                exact_count = len(found)
            if not complete:
                break
        page = MessagePage(pages.within_size(pages.fetch(db, found[:limit])))
        shown = len(page.messages)
        page.omitted, page.omitted_is_exact = len(found) - shown, complete
        place = _LOOSER if shown > exact_count else _EXACT
        if not terms and not page.omitted_is_exact and filters == Filters(filters.source):
            # Here the cursor carries the count, which is known without reading every message.
            place = page.omitted = max((first_tier or scope.size()) - shown, page.omitted)
            page.omitted_is_exact = True
    page.next = f"{page.messages[-1].id}:{place}" if page.omitted else None
    return page


class _Scope:
    """The filters, as terms for the index and as conditions on what it finds."""

    def __init__(
        self, db: Database, terms: list[QueryTerm], filters: Filters, *, for_owner: bool
    ) -> None:
        self.db, self.newest_first = db, bool(terms)
        self.indexed = list(filter(expressions.is_indexed, terms))
        self.required: list[str] = []
        self.broad: list[str] = []
        """Required too, but often true of most messages."""
        self.conditions: list[str] = []
        self.values: dict[str, object] = {}
        self.stretches: list[tuple[int, int]] | None = None
        """The only ranges of ids that can hold the punctuation that is sought."""
        self.in_source = "1"
        self.left_out = _MUTED_OR_NOT_SAID_BY_PEOPLE
        if for_owner or filters.source or filters.thread_id:
            # The first condition stays, because the indexes are made for exactly it.
            self.left_out += f" AND NOT ({visible(to_owner=for_owner)})"
        if filters.source is not None:
            source_id = _source_id(db, filters.source)
            self.in_source = f"m.source_id = {source_id:d}"
            self.broad.append(expressions.phrase(word_index.source_tag(source_id)))
        if filters.thread_id is not None:
            thread_id = thread_rows.current_id(db, filters.thread_id)
            thread = thread_rows.by_ids(db, [thread_id])[thread_id]
            if filters.source == thread.source:
                self.broad.clear()
            tag = expressions.phrase(word_index.thread_tag(thread_id))
            self.required.append(expressions.NOTHING if thread.hidden and not for_owner else tag)
        if filters.sender:
            self._from_sender(one_line(filters.sender))
        if (filters.since, filters.until) != (-inf, inf):
            since, until = max(filters.since, -_FAR), min(filters.until, _FAR)
            tags = word_index.day_tags(db, since, until)
            self.broad.append(expressions.any_of(map(expressions.phrase, tags)))
            self.values |= {"since": since, "until": until}
            self.conditions.append("m.sent_at >= :since AND m.sent_at < :until")
        parts = len(self.required + self.broad) + sum(len(term.words) for term in self.indexed)
        self.counted_span = COUNTED_SPAN if parts > 1 else None
        if terms and not self.indexed:
            self._with_punctuation([term.typed for term in terms])

    def _with_punctuation(self, typed: list[str]) -> None:
        for place, signs in enumerate(typed):
            self.values[f"term{place}"] = signs
            self.conditions.append(f"instr(m.subject || ' ' || m.text, :term{place})")
        blocks = punctuation_index.blocks_holding(self.db, typed)
        if blocks is not None and len(blocks) <= _FEW_BLOCKS:
            # Reading these is quicker than going through all of a source or of some months.
            self.broad, self.counted_span = [], None
            self.conditions.append(self.in_source)
        else:
            self.counted_span = _READ_SPAN
        # The word index starts afresh for each stretch. Several filters narrow more by themselves.
        filters = len(self.required + self.broad)
        if blocks is not None and (filters < 2 or not blocks):
            self.stretches = punctuation_index.stretches(blocks, _BRIDGED_BLOCKS * filters)

    def _from_sender(self, sender: str) -> None:
        if address := re.search(r"[^\s<]+@[^\s>]+\.[^\s>]+", sender):
            sender = self.values["address"] = people.identity(address[0])
            self.conditions.append("m.address = :address")
        self.required.append(expressions.sent_by(self.db, sender))

    def tiers(self, first: int) -> Iterator[tuple[int, str]]:
        """The expressions of the exact and the looser matches, each made only when it is needed."""
        if first == _EXACT:
            yield _EXACT, expressions.exact(self.db, self.indexed) if self.indexed else ""
        if self.indexed and (looser := expressions.looser(self.db, self.indexed)):
            yield _LOOSER, looser

    def find(self, match: str, last: int, needed: int) -> tuple[list[int], bool]:
        """The first `needed` matches after message `last`, then those that are cheap to count.

        Also says whether that is all of them.
        """
        end = messages.newest_id(self.db) + 1
        start, stop = (last or end, 0) if self.newest_first else (last, end)
        found: list[int] = []
        reach = stop
        if (span := self.counted_span) and abs(start - stop) > span:
            found = self._ids(match, start, stop, needed)
            if len(found) < needed:
                return found, True
            start, needed = found[-1] if found else start, 0
            reach = min(max(stop, start - span), start + span)
        rest = self._ids(match, start, reach, needed + COUNTED_MATCHES)
        return found + rest, len(rest) < needed + COUNTED_MATCHES and reach == stop

    def _ids(self, match: str, start: int, stop: int, limit: int) -> list[int]:
        if self.stretches is None:
            return self._between(match, start, stop, limit)
        found: list[int] = []
        for first, end in reversed(self.stretches):
            if len(found) < limit and first < start and stop < end:
                below, above = min(start, end), max(stop, first - 1)
                found += self._between(match, below, above, limit - len(found))
        return found

    def _between(self, match: str, start: int, stop: int, limit: int) -> list[int]:
        key, table, matches = "w.id", "messages w", "1"
        if match := expressions.narrowed([*filter(None, [match]), *self.required], self.broad):
            key, table, matches = "w.rowid", "message_words w", "message_words MATCH :match"
        joined = f"CROSS JOIN messages m ON m.id = {key}" if self.conditions else ""
        low, high = (stop, start) if self.newest_first else (start, stop)
        values = {"match": match, "low": low, "high": high, "limit": limit}
        found: list[int] = from_json(
            self.db.value(
                f"""SELECT json_group_array(id) FROM (SELECT {key} AS id FROM {table} {joined}
                WHERE {" AND ".join([matches, *self.conditions])} AND NOT EXISTS (
                    SELECT 1 FROM messages m INDEXED BY unlisted_by_id
                    WHERE m.id = {key} AND {self.left_out})
                AND {key} > :low AND {key} < :high
                ORDER BY 1 {"DESC" * self.newest_first} LIMIT :limit)""",
                self.values | values,
            )
        )
        return found

    def size(self) -> int:
        """How many messages there are to list in the source, or in all."""
        return int(
            self.db.value(
                f"""SELECT total(messages) - (SELECT count(*) FROM messages m
                    WHERE {self.in_source} AND {self.left_out})
                FROM source_sizes m WHERE {self.in_source}"""
            )
        )


def _source_id(db: Database, name: str) -> int:
    known = source_rows.ids_by_name(db)
    if name not in known:
        raise Refusal(
            f"Nothing is archived from a source '{one_line(name, 40)}'. "
            f"The sources are: {', '.join(known) or 'none yet'}."
        )
    return known[name]
