"""The owner's review of a plan's holes, from triage or from the plan's own screen."""

from collections.abc import Collection
from functools import partial

from memcal_tui.api.owner import owner_actions
from memcal_tui.api.views.row_types import Event, LooseEnd
from memcal_tui.screens.shell import Shell
from memcal_tui.text import one_line

LABEL = "I checked it"


async def review(app: Shell, item: Event | LooseEnd, causes: Collection[str]) -> bool:
    job = partial(owner_actions.review_holes, app.home, item.id, causes)
    return await app.decide(job, f"Checked {one_line(item.plan.title, 30)} for unread news.")
