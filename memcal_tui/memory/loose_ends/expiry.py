"""Drops the unsettled plans that nobody has touched for two weeks. It needs no model."""

from memcal_tui.clock import DAY
from memcal_tui.home import Home
from memcal_tui.memory import loose_ends
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.items.claims import UNCARRIED, Claim
from memcal_tui.memory.items.commit import commit
from memcal_tui.memory.items.item_drafts import Draft
from memcal_tui.memory.loose_ends import UNSETTLED_DAYS
from memcal_tui.memory.loose_ends.loose_end_kind import LOOSE_ENDS
from memcal_tui.plans.model import SERIES


def drop_untouched(home: Home) -> list[int]:
    """Returns the ids of those dropped. Each is a change that the owner can undo."""
    db, now, dropped = home.db, home.clock.now(), []
    with db.writing():
        for end in loose_ends.still_open(db, home.clock.zone):
            if end.plan.kind != "unsettled":
                continue
            (last,) = change_history.of_item(db, end.id, 1)
            if now - last.at < UNSETTLED_DAYS * DAY:
                continue
            draft = Draft(
                writer="dream",
                kind=LOOSE_ENDS,
                item=end,
                claims=[Claim(SERIES, "status", "dropped", now, UNCARRIED)],
                citations=[],
                covers=[],
                reason=f"unsettled and untouched for {UNSETTLED_DAYS} days",
            )
            commit(home, draft)
            dropped.append(end.id)
    return dropped
