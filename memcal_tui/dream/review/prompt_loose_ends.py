"""Loose ends as a model sees them. An unsettled plan always comes with its messages."""

from memcal_tui.archive import messages
from memcal_tui.dream.llm.exchange import tokens
from memcal_tui.dream.review import prompt_events
from memcal_tui.dream.review.prompt_events import Json
from memcal_tui.home import Home
from memcal_tui.memory import loose_ends
from memcal_tui.memory.evidence.citations import quotes_for
from memcal_tui.memory.loose_ends import LooseEnd
from memcal_tui.text import one_line, own_words

_QUOTES, _CARRIED = 3, 8
_CHARS = 300


def agenda(home: Home, most_tokens: int) -> tuple[str, set[int], set[int]]:
    """The open ones that fit; their ids; and the messages whose words it holds."""
    found = loose_ends.still_open(home.db, home.clock.zone)
    lines: dict[int, str] = {}
    quoted: set[int] = set()
    for end in sorted(found, key=lambda end: end.plan.kind != "unsettled"):
        card, cited = full(home, end) if end.plan.kind == "unsettled" else (brief(home, end), [])
        if (size := tokens(text := prompt_events.line(card))) <= most_tokens:
            lines[end.id], most_tokens = text, most_tokens - size
            quoted.update(cited)
    head = f"\nOpen loose ends ({len(lines)} of {len(found)}):"
    return "\n".join([head, *lines.values()]) if found else "", set(lines), quoted


def brief(home: Home, end: LooseEnd) -> Json:
    matter = end.plan
    card = {
        "id": f"L{end.id}",
        "kind": matter.kind,
        "title": one_line(matter.title, 120),
        "due": matter.due and prompt_events.when(matter.due, home.clock.zone),
        "who": one_line(matter.who or "", 40),
        "event": matter.event,
        "status": matter.status != "open" and matter.status,
    }
    return {key: value for key, value in card.items() if value}


def full(home: Home, end: LooseEnd) -> tuple[Json, list[int]]:
    """With its latest evidence, oldest first. Also returns the messages quoted."""
    quotes = quotes_for(home.db, end.id)
    found = [m for m in messages.by_ids(home.db, quotes, chars=_CHARS) if m.role in (None, "user")]
    most = _CARRIED if end.plan.kind == "unsettled" else _QUOTES
    found = sorted(found, key=lambda m: (m.said_at, m.id))[-most:]
    evidence = [
        {
            "message": f"M{m.id}",
            **({"from_owner": True} if m.from_me else {"from": one_line(m.sender, 60)}),
            "sent": prompt_events.sent(m.said_at, home.clock.zone),
            # The owner cites whole messages, with no quote. A turn may hold an assistant's words.
            "quote": (quotes[m.id] or ("" if m.role else own_words(m.text)))[:_CHARS],
        }
        for m in found
    ]
    return brief(home, end) | {"evidence": evidence}, [m.id for m in found]
