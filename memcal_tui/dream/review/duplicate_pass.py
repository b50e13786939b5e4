"""The closing pass. Calls that run side by side cannot see each other's new events.

Rules group each new event with those that could be the same plan, and the model decides.
An event waits in `dream_new_events` until a call about it is settled, or it needs none.
"""

from collections.abc import Collection, Container, Iterator
from zoneinfo import ZoneInfo

from memcal_tui import ids, limits
from memcal_tui.clock import DAY, HOUR
from memcal_tui.dream.llm.exchange import Request, tokens
from memcal_tui.dream.records import Call, PlannedCall, call_records
from memcal_tui.dream.review import answer_schema, merge_guard, prompt_events
from memcal_tui.dream.review.budget import answer_tokens
from memcal_tui.dream.review.instructions import CLOSING_INSTRUCTIONS
from memcal_tui.dream.review.plan_similarity import MOVED_WITHIN, title_words
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes import recent_changes
from memcal_tui.memory.events import Event, merging
from memcal_tui.memory.events.event_listing import touching
from memcal_tui.plans.model import to_instant
from memcal_tui.plans.recurrence import is_series, occurrences
from memcal_tui.store import lapse
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import one_line, printable

_CALL_TOKENS = 12_000
MOST_EVENTS = 200
"""In one call."""
_TOKENS_AN_EVENT = 150
_LEAST_SHARE, _MOST_SHARE = 0.05, 0.25


def enlist(db: Database, after_change: int) -> None:
    """Have the events that dream has added since that change compared."""
    added = recent_changes.added_since(db, after_change, "dream")
    db.run_many("INSERT OR IGNORE INTO dream_new_events VALUES (?)", [[item] for item in added])


def reserve(db: Database, budget: int) -> int:
    """The tokens that the review must leave for this pass."""
    needed = _TOKENS_AN_EVENT * db.value("SELECT count(*) FROM dream_new_events")
    return needed and int(min(max(needed, budget * _LEAST_SHARE), budget * _MOST_SHARE))


def groups(home: Home) -> list[list[Event]]:
    """Each new event with all that could be the same plan, and theirs in turn. By start."""
    db, zone = home.db, home.clock.zone
    waiting = f"id IN (SELECT item_id FROM dream_new_events) AND {lapse.current('+items', '?')}"
    new = events.select(db, f"{waiting} ORDER BY id", [home.clock.now()])
    if not new:
        return []
    first_starts = [to_instant(event.plan.start, zone) for event in new]
    near = touching(db, min(first_starts) - MOVED_WITHIN, max(first_starts) + MOVED_WITHIN)
    known = {event.id: event for event in (*near, *new) if not event.has_lapsed(home.clock.now())}
    starts = {event.id: to_instant(event.plan.start, zone) for event in known.values()}
    titles = {event.id: title_words(event.plan.title) for event in known.values()}
    singles = [starts[event.id] for event in known.values() if not is_series(event.plan)]
    days = {
        event.id: _days_of(event, min(singles, default=0), max(singles, default=0), zone)
        for event in known.values()
        if is_series(event.plan)
    }

    def is_near(event_id: int, other_id: int) -> bool:
        """What the guard needs anyway, at a hundredth of its cost."""
        if other_id in days:
            return event_id in days or starts[event_id] // DAY in days[other_id]
        apart = abs(starts[event_id] - starts[other_id])
        within = apart <= MOVED_WITHIN
        if event_id in days:
            within = starts[other_id] // DAY in days[event_id]
        return within and (apart <= DAY or bool(titles[event_id] & titles[other_id]))

    group_of = {event: frozenset([event]) for event in known}
    for event in new:
        for other in known.values():
            if (
                is_near(event.id, other.id)
                and other.id not in group_of[event.id]
                and merge_guard.may_be_one(home, event, other)
                and not merging.owner_parted(db, event.id, other.id)
            ):
                together = group_of[event.id] | group_of[other.id]
                group_of.update(dict.fromkeys(together, together))
    return [
        [known[event] for event in sorted(group, key=lambda event: (starts[event], event))]
        for group in sorted({group for group in group_of.values() if len(group) > 1}, key=min)
    ]


def _days_of(series: Event, first: float, last: float, zone: ZoneInfo) -> Container[float]:
    """The days since the epoch on which a plan could be one of its occurrences in that stretch."""
    found = occurrences(series.plan, first - 2 * DAY, last + 2 * DAY, zone)
    if len(found) >= limits.OCCURRENCES:
        return range(int(first // DAY), int(last // DAY) + 1)
    starts = [to_instant(one.start, zone) for one in found]
    return {(at + hours * HOUR) // DAY for at in starts for hours in (-25, -12, 0, 12, 25)}


def keep_waiting(db: Database, grouped: list[list[Event]]) -> None:
    """An event that is like no other needs no call."""
    kept = to_json([event.id for group in grouped for event in group])
    db.run(f"DELETE FROM dream_new_events WHERE item_id NOT IN {json_list()}", [kept])


def packs(
    home: Home, grouped: list[list[Event]], context: int, most_events: int = MOST_EVENTS
) -> Iterator[PlannedCall]:
    room = min(context - answer_tokens(context) - tokens(CLOSING_INSTRUCTIONS), _CALL_TOKENS)
    head = prompt_events.today(home)
    shown: list[list[prompt_events.Json]] = []
    quoted: set[int] = set()
    held: set[int] = set()

    def pack() -> PlannedCall:
        lines = (
            printable(to_json({"thread": f"G{index}", "events": group, "messages": []}))
            for index, group in enumerate(filter(None, shown), 1)
        )
        request = Request(CLOSING_INSTRUCTIONS, head, "\n".join(lines), answer_tokens(context))
        return PlannedCall(request, [], quoted, held)

    left = room
    for group in grouped:
        made = [(event.id, *prompt_events.full(home, event)) for event in group]
        sizes = [tokens(to_json(card)) for _, card, _ in made]
        shown.append([])
        for index, (event, card, messages) in enumerate(made):
            # A group is split only if it is too large for any call.
            coming = sizes[index : index + 1] if index else sizes
            if held and (sum(coming) > left or len(held) + len(coming) > most_events):
                yield pack()
                shown, quoted, held, left = [[]], set(), set(), room
            shown[-1].append(card)
            quoted.update(messages)
            held.add(event)
            left -= sizes[index]
    if held:
        yield pack()


def settle(home: Home, call: Call) -> None:
    """One transaction, so that a kill repeats no merge."""
    db = home.db
    with db.writing():
        if call_records.is_erased(db, call.id):
            return
        verdicts = [
            _join(home, finding, call.events)
            for group in answer_schema.parse(call_records.texts(db, call.id).answer).threads
            for finding in group.findings
            if isinstance(finding, answer_schema.SameEvent)
        ]
        db.run(
            f"DELETE FROM dream_new_events WHERE item_id IN {json_list()}", [to_json(call.events)]
        )
        call_records.mark_settled(db, call.id, verdicts)


def _join(home: Home, finding: answer_schema.SameEvent, shown: Collection[int]) -> str:
    try:
        first, second = (ids.event_and_key(public)[0] for public in (finding.event, finding.other))
        if first not in shown or second not in shown:
            raise Refusal("It names an event that was not in the prompt.")
        result = merge_guard.join(home, first, second)
    except Refusal as refusal:
        return f"same event: refused. {one_line(str(refusal))}"
    made = f" C{result.change}" if result.change else ""
    return f"E{first} and E{second} same event: {result.outcome}{made}"
