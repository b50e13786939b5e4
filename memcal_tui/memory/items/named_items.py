"""Finds what a turn names: items, by id or by words of their titles, and days."""

import re
from datetime import date, datetime

from memcal_tui.flags.counts import OPEN_ITEMS
from memcal_tui.language.words import stems
from memcal_tui.memory import kinds
from memcal_tui.memory.items import item_store
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, from_json, to_json
from memcal_tui.text import is_unspaced

MOST_NAMED = 5
_QUERY_CHARS = 2000
_DATED_CHARS = 500
_A_WORD = 12


def days_named_in(query: str, now: datetime) -> list[tuple[date, date]]:
    """Each span is its first day and the day after its last."""
    if not query.strip():
        return []
    from memcal_tui.language.times.asked_days import asked_days

    return asked_days(query[:_DATED_CHARS], now)[:MOST_NAMED]


def items_named_in(db: Database, now: float, query: str) -> list[int]:
    """The best match first. Of equal ones, what is to come goes before what is past."""
    query = query[:_QUERY_CHARS]
    letters = "".join(kind.stored.letter for kind in kinds.KINDS)
    written = re.findall(rf"\b[{letters}]([0-9]{{1,15}})\b", query)
    by_id = [item_store.surviving(db, int(digits))[0] for digits in written[:10]]
    terms = set(stems(query))
    for run in [term for term in terms if is_unspaced(term)]:
        terms.update(run[at : at + size] for size in (2, 3, 4) for at in range(min(len(run), 60)))
    if not terms:
        return by_id
    matches = db.value(
        f"""SELECT json_group_array(json_array(
            json((SELECT json_group_array(item_id) FROM (SELECT item_id FROM title_words w
                WHERE word = term.value AND {lapse.current("w")}
                ORDER BY lapses_at LIMIT {_A_WORD}))),
            json((SELECT json_group_array(item_id) FROM (SELECT item_id FROM title_words w
                WHERE word = term.value AND {lapse.lapsed("w")} ORDER BY lapses_at DESC LIMIT 1))),
            json((SELECT json_group_array(id) FROM (SELECT e.id FROM items e
                WHERE e.id IN {OPEN_ITEMS} AND {lapse.lapsed("+e")} AND EXISTS (
                    SELECT 1 FROM title_words w WHERE w.word = term.value
                    AND w.lapses_at = e.lapses_at AND w.item_id = e.id)
                ORDER BY +e.lapses_at DESC LIMIT 2)))))
        FROM json_each(:terms) term
        WHERE EXISTS (SELECT 1 FROM title_words WHERE word = term.value)""",
        {"now": now, "terms": to_json(sorted(terms))},
    )
    scores: dict[int, float] = {}
    for coming, past, still_flagged in from_json(matches):
        current = coming + still_flagged
        for item_id in current or past:
            scores[item_id] = scores.get(item_id, 0) + 1 / (len(current) or _A_WORD)
    by_title = sorted(scores, key=lambda item_id: -scores[item_id])[:MOST_NAMED]
    return list(dict.fromkeys(by_id + by_title))
