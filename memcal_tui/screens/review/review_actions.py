"""The owner's decisions in a review. Each says whether anything was written."""

from functools import partial
from typing import NamedTuple

from memcal_tui.api.owner import owner_actions
from memcal_tui.api.views.review_case import Case
from memcal_tui.api.views.row_types import Archived
from memcal_tui.language.times.mentions import speaks_of_time
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.show.message_lines import CONTEXT_CHARS
from memcal_tui.text import counted, one_line, own_words


class InView(NamedTuple):
    """What the owner had before them when they pressed the key. A decision covers no more."""

    app: Shell
    case: Case
    message: Archived | None
    """The one under the cursor."""
    picked: list[int]
    covered: list[int]
    """The open messages that have been seen."""
    seen: set[int]

    @property
    def evidence(self) -> list[Archived]:
        """What is picked or, failing that, the message under the cursor."""
        picked = [message for message in self.case.messages if message.id in self.picked]
        return picked or ([self.message] if self.message else [])

    @property
    def replies_seen(self) -> list[Archived]:
        """Citing a message links its thread, and what was read after it should not flag anew."""
        return [
            reply
            for reply in self.case.messages
            if reply.id in self.seen
            if reply.id in self.case.open or len(reply.text) <= CONTEXT_CHARS
            if any(cited.thread == reply.thread and cited.id < reply.id for cited in self.evidence)
        ]


def _of(view: InView) -> str:
    event = view.case.event
    return f" for {one_line(event.plan.title, 30)}" if event else ""


async def confirm(view: InView) -> bool:
    change = view.case.pending[0].id
    job = partial(owner_actions.confirm, view.app.home, change)
    return await view.app.decide(job, f"Confirmed C{change}{_of(view)}.")


async def reject(view: InView) -> bool:
    change = view.case.pending[0].id
    job = partial(owner_actions.reject, view.app.home, change)
    return await view.app.decide(job, f"Rejected C{change}{_of(view)}.")


async def nothing_changed(view: InView) -> bool:
    return await _review(view, view.covered, "No change")


async def nothing_changed_anywhere(view: InView) -> bool:
    return await _review(view, view.covered, "No change", everywhere=True)


async def dismiss(view: InView) -> bool:
    assert view.message
    thread = {m.id for m in view.case.messages if m.thread == view.message.thread}
    return await _review(view, [n for n in view.covered if n in thread], "Unrelated")


async def _review(
    view: InView, messages: list[int], verdict: str, *, everywhere: bool = False
) -> bool:
    if not messages:
        view.app.say("Move to the new messages first: only those that you have seen count.")
        return False
    job = partial(
        owner_actions.review,
        view.app.home,
        messages,
        None if everywhere else view.case.subject.event,
    )
    scope = " for every plan" if everywhere else _of(view)
    done = f"{verdict}: {counted(len(messages), 'message')} reviewed{scope}."
    return await view.app.decide(job, done)


async def link(view: InView) -> bool:
    from memcal_tui.screens.dialogs.pickers import pick_plan

    assert view.message
    case, message = view.case, view.message
    event = case.event or await pick_plan(view.app, "Link to which plan?", case.concerned)
    if event is None:
        return False
    job = partial(owner_actions.link, view.app.home, event.id, message.thread)
    done = f"Linked {one_line(message.thread_name, 24)} to {one_line(event.plan.title, 24)}."
    return await view.app.decide(job, done)


async def correct(view: InView) -> bool:
    from memcal_tui.screens.dialogs.pickers import pick_plan
    from memcal_tui.screens.dialogs.plan_form import PlanForm

    case, evidence = view.case, view.evidence
    covered = sorted({*view.covered, *(reply.id for reply in view.replies_seen)})
    proposal = next((entry for entry in case.pending[:1] if entry.outcome == "proposed"), None)
    event = case.event
    if case.subject.thread:
        event = await pick_plan(view.app, "Correct which plan?", case.concerned)
        if event is None:
            return False
        proposal = proposal if proposal and proposal.item_id == event.id else None
    form = PlanForm(
        view.app.home.clock, event, case.subject.occurrence, evidence, covered, proposal
    )
    return bool(await view.app.push_screen_wait(form))


async def make_plan(view: InView) -> bool:
    """It covers the replies seen, except any that names a time: that may be another plan."""
    from memcal_tui.screens.dialogs.plan_form import PlanForm

    replies = [reply.id for reply in view.replies_seen if not speaks_of_time(own_words(reply.text))]
    form = PlanForm(view.app.home.clock, evidence=view.evidence, reviewed=replies)
    return bool(await view.app.push_screen_wait(form))


async def mute(view: InView) -> bool:
    from memcal_tui.screens.sources.mute_dialogs import mute_from

    assert view.message
    return await mute_from(view.app, view.message)
