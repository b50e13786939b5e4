"""Searches the archive. Every word of a query is literal text; "quotes" make a phrase."""

import re

from memcal_tui.archive import pages, source_rows
from memcal_tui.archive.pages import MessagePage
from memcal_tui.errors import Refusal
from memcal_tui.language.words import words
from memcal_tui.store.database import Database, from_json
from memcal_tui.store.visibility import visible
from memcal_tui.text import one_line, spaced_letters

COUNTED_MATCHES = 2000
"""Counting every match of a common word would cost in proportion to the archive."""
_MOST_TERMS = 32
_MUTED_OR_NOT_SAID_BY_PEOPLE = "(m.hidden != 0 OR m.role != 'user')"

Values = dict[str, object]


def search(
    db: Database,
    query: str = "",
    source: str | None = None,
    cursor: str | None = None,
    limit: int = 20,
    *,
    for_owner: bool = False,
) -> MessagePage:
    """Matches, newest first; with no query, everything in order of arrival.

    An assistant's own earlier words are left out unless their source is asked for.
    """
    if cursor and not re.fullmatch(r"[0-9]{1,15}:[0-9]{1,15}", cursor):
        raise Refusal("That cursor is not from 'search'. Pass a page's 'next', or leave it out.")
    last, remaining = map(int, cursor.split(":")) if cursor else (None, None)
    values: Values = {"last": last, "limit": limit}
    in_source = "1"
    if source is not None:
        values["source"], in_source = _source(db, source), "m.source_id = :source"
    left_out = _MUTED_OR_NOT_SAID_BY_PEOPLE
    if for_owner or source:
        # The first condition stays, because an index is made for exactly it.
        left_out += f" AND NOT ({visible(to_owner=for_owner)})"
    allowed = f"+{in_source} AND NOT coalesce({left_out}, 0)"
    with db.reading():
        if query.strip():
            return _matching(db, query, allowed, values, limit)
        if remaining is None:
            count = f"SELECT count(*) FROM messages m WHERE {in_source}"
            remaining = db.value(count, values) - db.value(f"{count} AND {left_out}", values)
        message_ids = db.column(
            f"""SELECT id FROM messages m WHERE id > coalesce(:last, 0) AND {allowed}
            ORDER BY id LIMIT :limit + 1""",
            values,
        )
        page = MessagePage(pages.within_size(pages.fetch(db, message_ids[:limit])))
    if len(message_ids) > len(page.messages):
        page.omitted = max(remaining - len(page.messages), 1)
        page.next = f"{page.messages[-1].id}:{page.omitted}"
    return page


def _matching(db: Database, query: str, allowed: str, values: Values, limit: int) -> MessagePage:
    terms = [
        phrase or word for phrase, word in re.findall(r'"([^"]+)"|(\S+)', one_line(query, 1000))
    ]
    indexed = [spaced_letters(term) or term for term in terms if words(term)][:_MOST_TERMS]
    # The index knows no emoji or punctuation.
    scanned = [] if indexed else terms
    for place, term in enumerate(scanned[:_MOST_TERMS]):
        values[f"term{place}"] = term
        allowed += f" AND (instr(m.text, :term{place}) OR instr(m.subject, :term{place}))"
    key, tables = "m.id", "messages m WHERE"
    if indexed:
        values["match"] = " ".join('"' + term.replace('"', '""') + '"' for term in indexed)
        key = "w.rowid"
        tables = """message_words w CROSS JOIN messages m ON m.id = w.rowid
            WHERE message_words MATCH :match AND"""
    older = f"{key} < :last AND" if values["last"] else ""
    message_ids = from_json(
        db.value(
            f"""SELECT json_group_array(id) FROM (SELECT m.id FROM {tables} {older} {allowed}
            ORDER BY {key} DESC LIMIT :limit + {COUNTED_MATCHES} + 1)""",
            values,
        )
    )
    page = MessagePage(pages.within_size(pages.fetch(db, message_ids[:limit])))
    page.omitted = len(message_ids) - len(page.messages)
    page.omitted_is_exact = len(message_ids) <= limit + COUNTED_MATCHES
    page.next = f"{page.messages[-1].id}:0" if page.omitted else None
    return page


def _source(db: Database, name: str) -> int:
    known = source_rows.ids_by_name(db)
    if name not in known:
        raise Refusal(
            f"Nothing is archived from a source '{one_line(name, 40)}'. "
            f"The sources are: {', '.join(known) or 'none yet'}."
        )
    return known[name]
