"""One thread as a model sees it: its open messages, earlier context and the events beside it."""

import re
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.archive import messages, pages
from memcal_tui.archive.pages import Archived
from memcal_tui.dream.llm.exchange import tokens
from memcal_tui.dream.records import ThreadPart
from memcal_tui.dream.review import prompt_context, prompt_events, prompt_loose_ends
from memcal_tui.dream.review.prompt_events import Json
from memcal_tui.flags import flagged, links
from memcal_tui.home import Home
from memcal_tui.language import stance
from memcal_tui.memory import events, loose_ends
from memcal_tui.memory.evidence import echoes
from memcal_tui.memory.evidence.citations import items_citing
from memcal_tui.memory.items.item_store import Item
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import one_line, own_words, printable

_FULL_CARDS = 8
_QUOTED_CHARS = 600
_QUOTED_BLOCK = re.compile(r"(?:^[ \t]*>.*\n?)+", re.MULTILINE)


class ThreadPrompt(msgspec.Struct, frozen=True):
    part: ThreadPart
    shown: Json
    tokens: int
    earlier_tokens: int
    """The part of `tokens` that its earlier messages take."""
    messages: list[int]
    """Every message whose words it holds."""
    events: list[int]


def sheet(
    home: Home, part: ThreadPart, room: int, widest: int, earlier_room: int
) -> ThreadPrompt | None:
    """As many of the part's first messages as fit `room` tokens; always one, cut to `widest`."""
    db, zone = home.db, home.clock.zone
    found = [m for m in pages.fetch(db, part.messages, 6 * widest) if not m.hidden]
    if not found:
        return None
    first, message_ids = found[0], [message.id for message in found]
    beside, quoted = _cards(
        home, _concerned(db, home.clock.now(), part.thread, message_ids), room // 2
    )
    context = prompt_context.choose(
        db, first, message_ids, min(earlier_room // (4 if first.bulk else 1), room // 3)
    )
    listed = [*message_ids, *(message.id for message in context)]
    subjects = messages.subjects(db, listed)
    shown: Json = {
        "thread": f"T{part.thread}",
        "name": "said to the owner's assistant" if first.role else one_line(first.thread_name, 120),
        "events": list(beside.values()),
        "earlier": [_message(zone, m, subjects[m.id], prompt_context.text_of(m)) for m in context],
    }
    used = tokens(prompt_events.line(shown))
    kept: dict[int, Json] = {}
    cut = []
    for message in found:
        text = _text(db, message)
        size = tokens(to_json(whole := _message(zone, message, subjects[message.id], text)))
        if kept and (used + size > room or message.truncated):
            break
        if message.truncated or used + size > widest:
            head = text.encode()[: max(3 * (widest - used - 60), 300)].decode(errors="ignore")
            if message.truncated or head != text:
                whole = _message(zone, message, subjects[message.id], head) | {"cut": True}
                cut.append(message.id)
        kept[message.id], used = whole, used + size
    shown["messages"] = list(kept.values())
    return ThreadPrompt(
        ThreadPart(part.thread, list(kept), part.quiet, cut),
        shown,
        tokens(prompt_events.line(shown)),
        tokens(to_json(shown["earlier"])),
        [*kept, *quoted, *(message.id for message in context)],
        list(beside),
    )


def _text(db: Database, message: Archived) -> str:
    """Old mail quoted beneath a reply is shortened: it is never news."""
    text = printable(message.text)
    if message.role:
        return _without_assistants_words(db, message.id, text)
    if not own_words(text).strip():
        return text
    return _QUOTED_BLOCK.sub(
        lambda block: (
            block[0] if len(block[0]) <= _QUOTED_CHARS else f"{block[0][:_QUOTED_CHARS]}\n"
        ),
        text,
    )


def _without_assistants_words(db: Database, turn: int, text: str) -> str:
    """The owner may paste or report what an assistant said."""
    clauses = stance.clauses(text)
    echoes.mark(db, turn, clauses)
    return " ".join("[…]" if clause.stance == "reports" else clause.text for clause in clauses)


def _message(zone: ZoneInfo, message: Archived, subject: str, text: str) -> Json:
    marks = {
        "subject": not subject.endswith(message.thread_name) and one_line(subject, 120),
        "edits": message.revises and f"M{message.revises}",
        "deleted": message.deleted,
        "bulk": message.bulk,
        "calendar": message.kind == "calendar",
    }
    return {
        "id": f"M{message.id}",
        **({"from_owner": True} if message.from_me else {"from": one_line(message.sender, 60)}),
        "sent": prompt_events.sent(min(message.sent_at, message.arrived_at), zone),
        **{mark: value for mark, value in marks.items() if value},
        "text": text,
    }


def _concerned(db: Database, now: float, thread_id: int, message_ids: list[int]) -> list[Item[Any]]:
    """Flagged by these messages, resting on them, or linked to their thread. Soonest first."""
    raised = flagged.items_flagged_by(db, message_ids)
    resting = items_citing(db, message_ids)
    near = raised.union(resting, links.linked_items(db, [thread_id]))
    if not near:
        return []
    where = f"""id IN {json_list()} AND ({lapse.current("+items", "?")} OR id IN {json_list()})
        ORDER BY +starts_at, id"""
    return [
        *events.select(db, where, [to_json(list(near)), now, to_json(list(raised))]),
        # A closed one that rests on these messages is shown, so that it is not opened again.
        *loose_ends.select(db, where, [to_json(list(near)), now, to_json([*raised, *resting])]),
    ]


def _cards(home: Home, concerned: list[Item[Any]], room: int) -> tuple[dict[int, Json], list[int]]:
    """Every one is shown, since the review clears them all; with evidence while there is room."""
    shown: dict[int, Json] = {}
    quoted: list[int] = []
    for item in concerned:
        cards = prompt_loose_ends if isinstance(item.plan, loose_ends.Matter) else prompt_events
        if len(shown) < _FULL_CARDS and room > 0:
            shown[item.id], messages = cards.full(home, item)
            quoted += messages
        else:
            shown[item.id] = cards.brief(home, item)
        room -= tokens(to_json(shown[item.id]))
    return shown, quoted
