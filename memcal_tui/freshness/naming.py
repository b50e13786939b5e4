"""Finds the events that a turn names, by id or by words of their titles."""

import re

from memcal_tui.memory import events
from memcal_tui.store.database import Database, from_json, to_json
from memcal_tui.text import is_unspaced, words

MOST_NAMED = 5
_QUERY_CHARS = 2000
_A_WORD = 12
COMMON_WORDS = frozenset(
    """a about after all am an and any are as at be before but by can could day did do does for
    from get go going had has have he her him his how i if in into is it its just me my new next no
    not now of off ok on one or our out over please s she so still t that the their them then there
    they this time to today tomorrow up us was we week were what when where which who why will with
    would yes you your der die das und mit le la les et de du el los y con en""".split()
)


def named_events(db: Database, now: float, query: str) -> list[int]:
    """The best match first. Of equal ones, what is to come goes before what is past."""
    query = query[:_QUERY_CHARS]
    by_id = [events.surviving(db, int(n))[0] for n in re.findall(r"\bE([0-9]{1,15})\b", query)[:10]]
    terms = set(words(query)) - COMMON_WORDS
    for run in [term for term in terms if is_unspaced(term)]:
        terms.update(run[at : at + size] for size in (2, 3, 4) for at in range(min(len(run), 60)))
    if not terms:
        return by_id
    matches = db.value(
        f"""SELECT json_group_array(json_array(
            json((SELECT json_group_array(event_id) FROM (SELECT event_id FROM title_words
                WHERE word = term.value AND lapses_at >= :now ORDER BY lapses_at LIMIT {_A_WORD}))),
            json((SELECT json_group_array(event_id) FROM (SELECT event_id FROM title_words
                WHERE word = term.value AND lapses_at < :now ORDER BY lapses_at DESC LIMIT 1)))))
        FROM json_each(:terms) term
        WHERE EXISTS (SELECT 1 FROM title_words WHERE word = term.value)""",
        {"now": now, "terms": to_json(sorted(terms))},
    )
    scores: dict[int, float] = {}
    for coming, past in from_json(matches):
        for number in coming or past:
            scores[number] = scores.get(number, 0) + (1 / len(coming) if coming else 1 / _A_WORD)
    by_title = sorted(scores, key=lambda number: -scores[number])[:MOST_NAMED]
    return list(dict.fromkeys(by_id + by_title))
