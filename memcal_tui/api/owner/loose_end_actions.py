"""The owner opens, changes and closes loose ends. These load the write path: keep them off the UI
loop. Each returns its change, or None if the loose end was so already.
"""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from memcal_tui.archive import messages
from memcal_tui.clock import Clock
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory import loose_ends
from memcal_tui.memory.loose_ends import LooseEndStatus as LooseEndStatus
from memcal_tui.plans.model import Fields


class Written(NamedTuple):
    item_id: int
    change_id: int | None


def from_message(home: Home, message_id: int, reviewed: Sequence[int] = ()) -> int | None:
    """Makes one of the message, with the title, kind and due time that can be read in it."""
    from memcal_tui.memory.loose_ends.from_message import suggested

    message = messages.get(home.db, message_id, hidden_too=True)
    if message is None:
        raise Refusal(f"There is no message M{message_id}. Find one with 'memcal search'.")
    if messages.get(home.db, message_id) is None:
        raise Refusal(
            f"M{message_id} is muted or purged, and a title made of it would reach assistants. "
            "Write the to-do in your own words."
        )
    values = msgspec.structs.asdict(suggested(message, home.clock.zone))
    return write(home, values, citing=[message_id], reviewed=reviewed).change_id


def set_status(
    home: Home, item_id: int, status: LooseEndStatus, citing: Sequence[int] = ()
) -> int | None:
    """`citing` are messages that show it, which are then reviewed for this loose end."""
    return write(home, {"status": status}, item_id, citing).change_id


def write(
    home: Home,
    values: Fields,
    item_id: int | None = None,
    citing: Sequence[int] = (),
    reviewed: Sequence[int] = (),
) -> Written:
    """With no `item_id`, it opens one. Times are moments, as `typed_time` gives them."""
    from memcal_tui.memory.evidence.citations import Citation
    from memcal_tui.memory.items.item_drafts import ItemWrite
    from memcal_tui.memory.loose_ends.loose_end_write import write_loose_end

    evidence = [Citation(message_id, "") for message_id in citing]
    request = ItemWrite(writer="owner", values=values, evidence=evidence, reviewed=list(reviewed))
    result = write_loose_end(home, request, item_id)
    assert result.item_id
    return Written(result.item_id, result.change if result.outcome == "applied" else None)


def make_event(home: Home, item_id: int, values: Fields) -> list[int]:
    """An unsettled plan ends as an event that rests on its messages. Returns the changes made."""
    from memcal_tui.memory.events import event_write
    from memcal_tui.memory.evidence.citations import Citation, cited_for

    with home.db.writing():
        cited = cited_for(home.db, loose_ends.load(home.db, item_id).id)
        outside = [row for row in messages.by_ids(home.db, cited, chars=0) if not row.role]
        evidence = [Citation(row.id, "") for row in outside]
        added = event_write.write(
            home, event_write.Write(writer="owner", values=values, evidence=evidence)
        )
        closed = write(home, {"status": "done", "event": f"E{added.item_id}"}, item_id)
    made = (added.change if added.outcome == "applied" else None, closed.change_id)
    return [change_id for change_id in made if change_id]


def typed_time(clock: Clock, typed: str | None, counted_from: str | None = None) -> str | None:
    """Reads `fri`, `by 5pm` or `end of the month`, and `a day before` against `counted_from`."""
    from memcal_tui.language.times.deadlines import read_typed_deadline

    if not (typed and typed.strip()):
        return None
    return read_typed_deadline(typed, clock.now(), counted_from, clock.zone)
