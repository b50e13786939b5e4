"""Searches the archive. Every word of a query is literal text; "quotes" make a phrase."""

import re
from collections.abc import Iterator
from math import inf

import msgspec

from memcal_tui.archive import match_expressions as expressions
from memcal_tui.archive import pages, people, source_rows, thread_rows, word_index
from memcal_tui.archive.pages import MessagePage
from memcal_tui.errors import Refusal
from memcal_tui.language.search_query import QueryTerm, query_terms
from memcal_tui.store.database import Database, from_json
from memcal_tui.store.visibility import visible
from memcal_tui.text import one_line

COUNTED_MATCHES = 2000
"""Counting every match of a common word would cost in proportion to the archive."""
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
    wanted = limit + COUNTED_MATCHES + 1
    found: list[int] = []
    with db.reading():
        scope = _Scope(db, filters, for_owner=for_owner)
        exact_count = wanted
        if terms:
            for tier, match in scope.tiers(terms, first_tier):
                exact_count = len(found) if tier == _LOOSER else wanted
                below = last if last and tier == first_tier else 2**62
                found += scope.ids(match, below, wanted - len(found), newest_first=True)
                if len(found) == wanted:
                    break
        else:
            found = scope.ids("", last, wanted, newest_first=False)
        page = MessagePage(pages.within_size(pages.fetch(db, found[:limit])))
        shown = len(page.messages)
        page.omitted, page.omitted_is_exact = len(found) - shown, len(found) < wanted
        place = _LOOSER if shown > exact_count else _EXACT
        if not terms and not page.omitted_is_exact and filters == Filters(filters.source):
            # Here the cursor carries the count, which is known without reading every message.
            place = page.omitted = max((first_tier or scope.size()) - shown, page.omitted)
            page.omitted_is_exact = True
    page.next = f"{page.messages[-1].id}:{place}" if page.omitted else None
    return page


class _Scope:
    """The filters, as terms for the index and as conditions on what it finds."""

    def __init__(self, db: Database, filters: Filters, *, for_owner: bool) -> None:
        self.db = db
        self.required: list[str] = []
        self.conditions: list[str] = []
        self.values: dict[str, object] = {}
        self.in_source = "1"
        self.left_out = _MUTED_OR_NOT_SAID_BY_PEOPLE
        if for_owner or filters.source or filters.thread_id:
            # The first condition stays, because the indexes are made for exactly it.
            self.left_out += f" AND NOT ({visible(to_owner=for_owner)})"
        if filters.source is not None:
            source_id = _source_id(db, filters.source)
            self.in_source = f"m.source_id = {source_id:d}"
            self.required.append(expressions.phrase(word_index.source_tag(source_id)))
        if filters.thread_id is not None:
            thread_id = thread_rows.current_id(db, filters.thread_id)
            self.required.append(expressions.phrase(word_index.thread_tag(thread_id)))
        if filters.sender:
            self._from_sender(one_line(filters.sender))
        if (filters.since, filters.until) != (-inf, inf):
            since, until = max(filters.since, -_FAR), min(filters.until, _FAR)
            tags = word_index.day_tags(db, since, until)
            self.required.append(expressions.any_of(map(expressions.phrase, tags)))
            self.values |= {"since": since, "until": until}
            self.conditions.append("m.sent_at >= :since AND m.sent_at < :until")

    def _from_sender(self, sender: str) -> None:
        if address := re.search(r"[^\s<]+@[^\s>]+\.[^\s>]+", sender):
            sender = self.values["address"] = people.identity(address[0])
            self.conditions.append("m.address = :address")
        self.required.append(expressions.sent_by(self.db, sender))

    def tiers(self, terms: list[QueryTerm], first: int) -> Iterator[tuple[int, str]]:
        """The expressions of the exact and the looser matches, each made only when it is needed."""
        if indexed := list(filter(expressions.is_indexed, terms)):
            if first == _EXACT:
                yield _EXACT, expressions.exact(self.db, indexed)
            if looser := expressions.looser(self.db, indexed):
                yield _LOOSER, looser
            return
        for place, term in enumerate(terms):
            self.values[f"term{place}"] = term.typed
            self.conditions.append(f"instr(m.subject || ' ' || m.text, :term{place})")
        yield _EXACT, ""

    def ids(self, match: str, beyond: int, limit: int, *, newest_first: bool) -> list[int]:
        key, table, matches = "w.id", "messages w", "1"
        if required := [*filter(None, [match]), *self.required]:
            key, table, matches = "w.rowid", "message_words w", "message_words MATCH :match"
        joined = f"CROSS JOIN messages m ON m.id = {key}" if self.conditions else ""
        order = "< :beyond ORDER BY 1 DESC" if newest_first else "> :beyond ORDER BY 1"
        found: list[int] = from_json(
            self.db.value(
                f"""SELECT json_group_array(id) FROM (SELECT {key} AS id FROM {table} {joined}
                WHERE {" AND ".join([matches, *self.conditions])} AND NOT EXISTS (
                    SELECT 1 FROM messages m INDEXED BY unlisted_by_id
                    WHERE m.id = {key} AND {self.left_out})
                AND {key} {order} LIMIT :limit)""",
                self.values
                | {"match": expressions.all_of(required), "beyond": beyond, "limit": limit},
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
