"""The full-text index of `messages`, and `vocabulary`, which lists its terms.

FTS5 reads every occurrence to answer a prefix query. With the list, a search can name the words.
"""

from collections.abc import Iterable, Sequence

from memcal_tui.clock import DAY
from memcal_tui.language.search_forms import TAG, index_words
from memcal_tui.store.database import Database, Parameters, from_json, json_list, to_json

_COLUMNS = "text, subject, sender, address, recipients, tags"
_DAY_ZERO = 2_000_000
"""As in the view `indexed_messages`. Every day then has seven digits."""
_LAST_LETTER = "\U0010ffff"


def add(db: Database, condition: str, parameters: Parameters) -> None:
    db.run(
        f"""INSERT INTO message_words (rowid, {_COLUMNS})
        SELECT id, {_COLUMNS} FROM indexed_messages WHERE {condition}""",
        parameters,
    )


def remove(db: Database, condition: str, parameters: Parameters) -> None:
    """Call before the rows change."""
    db.run(
        f"""INSERT INTO message_words (message_words, rowid, {_COLUMNS})
        SELECT 'delete', id, {_COLUMNS} FROM indexed_messages WHERE {condition}""",
        parameters,
    )


def list_terms(
    db: Database, texts: Sequence[str], stored_forms: Iterable[str], times: Iterable[float] = ()
) -> None:
    """Add the terms of these texts, values of `messages.letters` and times of sending."""
    written: set[str] = set()
    # In pieces that stay in the processor's cache. Each distinct word is then folded once.
    for first in range(0, len(texts), 300):
        written.update(" ".join(texts[first : first + 300]).split())
    terms = index_words(" ".join(written))
    for forms in filter(None, stored_forms):
        terms += from_json(forms)[-1].split()
    for day in {int(at / DAY + _DAY_ZERO) for at in times}:
        terms += (f"{TAG}d{day // size}" for size in (1, 10, 100))
    db.run("INSERT OR IGNORE INTO vocabulary SELECT value FROM json_each(?)", [to_json(terms)])


def compact(db: Database) -> None:
    """Drop the old segments and listed terms, which still hold deleted words."""
    db.run("INSERT INTO message_words (message_words) VALUES ('optimize')")
    db.run("DELETE FROM vocabulary")
    db.run("INSERT INTO vocabulary SELECT term FROM message_words_terms")


def known(db: Database, terms: Iterable[str]) -> list[str]:
    return db.column(
        f"SELECT word FROM vocabulary WHERE word IN {json_list()}", [to_json([*terms])]
    )


def starting(db: Database, start: str, limit: int, longest: int = 1000) -> list[str]:
    return db.column(
        "SELECT word FROM vocabulary WHERE word >= ? AND word < ? AND length(word) <= ? LIMIT ?",
        [start, start + _LAST_LETTER, longest, limit],
    )


def longer_starts(db: Database, start: str) -> list[str]:
    """The starts of listed words that are one letter longer."""
    return db.column(
        """WITH RECURSIVE next (start) AS (
            SELECT substr(min(word), 1, ?3) FROM vocabulary WHERE word > ?1
            UNION ALL SELECT (SELECT substr(min(word), 1, ?3) FROM vocabulary
                WHERE word > start || ?2) FROM next WHERE start < ?1 || ?2)
        SELECT start FROM next WHERE start < ?1 || ?2""",
        [start, _LAST_LETTER, len(start) + 1],
    )


def thread_tag(thread_id: int) -> str:
    return f"{TAG}t{thread_id}"


def source_tag(source_id: int) -> str:
    return f"{TAG}s{source_id}"


def day_tags(db: Database, since: float, until: float) -> list[str]:
    """The fewest that cover the stored days, in UTC, from `since` to just before `until`."""
    first, end = since // DAY + _DAY_ZERO, until / DAY + _DAY_ZERO
    tags: list[str] = []
    cut = db.column(
        "SELECT word FROM vocabulary WHERE word BETWEEN ? AND ? AND length(word) = 7",
        [f"{TAG}d", f"{TAG}e"],
    )
    for size in 100, 10, 1:
        days = {tag: int(tag[2:]) * size for tag in cut}
        tags += (tag for tag, day in days.items() if first <= day and day + size - 1 < end)
        edges = [tag for tag, day in days.items() if day < end and first < day + size]
        cut = known(db, (f"{tag}{n}" for tag in edges if tag not in tags for n in range(10)))
    return tags
