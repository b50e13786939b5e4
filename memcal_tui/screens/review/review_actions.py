"""The owner's decisions in a review. Each says whether anything was written."""

from functools import partial
from typing import TYPE_CHECKING

from memcal_tui.api.owner import decisions
from memcal_tui.language.times.mentions import speaks_of_time
from memcal_tui.text import counted, one_line, own_words

if TYPE_CHECKING:
    from memcal_tui.screens.review.review_page import Review


def _of(screen: "Review") -> str:
    event = screen.case and screen.case.event
    return f" for {one_line(event.plan.title, 30)}" if event else ""


async def confirm(screen: "Review") -> bool:
    assert screen.case
    change = screen.case.pending[0].id
    job = partial(decisions.confirm, screen.home, change)
    return await screen.memcal.decide(job, f"Confirmed C{change}{_of(screen)}.")


async def reject(screen: "Review") -> bool:
    assert screen.case
    change = screen.case.pending[0].id
    job = partial(decisions.reject, screen.home, change)
    return await screen.memcal.decide(job, f"Rejected C{change}{_of(screen)}.")


async def nothing_changed(screen: "Review") -> bool:
    return await _review(screen, screen.covered, "No change")


async def nothing_changed_anywhere(screen: "Review") -> bool:
    return await _review(screen, screen.covered, "No change", everywhere=True)


async def dismiss(screen: "Review") -> bool:
    assert screen.case and screen.message
    thread = {each.id for each in screen.case.messages if each.thread == screen.message.thread}
    return await _review(screen, [n for n in screen.covered if n in thread], "Unrelated")


async def _review(
    screen: "Review", messages: list[int], verdict: str, *, everywhere: bool = False
) -> bool:
    if not messages:
        screen.memcal.say("Move to the new messages first: only those that you have seen count.")
        return False
    job = partial(
        decisions.review, screen.home, messages, None if everywhere else screen.subject.event
    )
    scope = " for every plan" if everywhere else _of(screen)
    done = f"{verdict}: {counted(len(messages), 'message')} reviewed{scope}."
    return await screen.memcal.decide(job, done)


async def link(screen: "Review") -> bool:
    from memcal_tui.screens.dialogs.pickers import pick_plan

    assert screen.case and screen.message
    case, message = screen.case, screen.message
    event = case.event or await pick_plan(screen.memcal, "Link to which plan?", case.concerned)
    if event is None:
        return False
    job = partial(decisions.link, screen.home, event.id, message.thread)
    done = f"Linked {one_line(message.thread_name, 24)} to {one_line(event.plan.title, 24)}."
    return await screen.memcal.decide(job, done)


async def correct(screen: "Review") -> bool:
    from memcal_tui.screens.dialogs.pickers import pick_plan
    from memcal_tui.screens.dialogs.plan_form import PlanForm

    assert screen.case
    case, evidence = screen.case, screen.evidence
    covered = sorted({*screen.covered, *(each.id for each in screen.replies_seen)})
    proposal = next((each for each in case.pending[:1] if each.outcome == "proposed"), None)
    event = case.event
    if case.subject.thread:
        event = await pick_plan(screen.memcal, "Correct which plan?", case.concerned)
        if event is None:
            return False
        proposal = proposal if proposal and proposal.event == event.id else None
    form = PlanForm(screen.home.clock, event, case.subject.occurrence, evidence, covered, proposal)
    return bool(await screen.app.push_screen_wait(form))


async def make_plan(screen: "Review") -> bool:
    """It covers the replies seen, except any that names a time: that may be another plan."""
    from memcal_tui.screens.dialogs.plan_form import PlanForm

    replies = [each.id for each in screen.replies_seen if not speaks_of_time(own_words(each.text))]
    form = PlanForm(screen.home.clock, evidence=screen.evidence, reviewed=replies)
    return bool(await screen.app.push_screen_wait(form))


async def mute(screen: "Review") -> bool:
    from memcal_tui.screens.sources.mute_dialogs import mute_from

    assert screen.message
    return await mute_from(screen.memcal, screen.message)
