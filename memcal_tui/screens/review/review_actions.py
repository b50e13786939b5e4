"""The owner's decisions in a review. Each says whether anything was written."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from memcal_tui.api.owner import loose_end_actions, owner_actions, plan_values
from memcal_tui.api.views import leads_view, review_case, time_labels
from memcal_tui.api.views.review_case import Case
from memcal_tui.api.views.review_queue import Subject
from memcal_tui.api.views.row_types import Archived
from memcal_tui.api.views.suggestions.suggestion import Suggested, Suggestion
from memcal_tui.clock import HOUR
from memcal_tui.language.times.mentions import speaks_of_time
from memcal_tui.plans.model import own_zone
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
    suggestion: Suggestion | None

    @property
    def chosen(self) -> Suggested | None:
        return self.suggestion.chosen if self.suggestion else None

    @property
    def suggested_from(self) -> list[Archived]:
        cited = self.chosen.evidence if self.chosen else ()
        return [message for message in self.case.messages if message.id in cited]

    @property
    def evidence(self) -> list[Archived]:
        """What is picked, or else behind the suggestion, or else under the cursor."""
        picked = [message for message in self.case.messages if message.id in self.picked]
        return picked or self.suggested_from or ([self.message] if self.message else [])

    @property
    def talk(self) -> list[Archived]:
        """The messages on the page: the leads, and then the newest."""
        leads = set(self.case.leads)
        return sorted(self.case.messages, key=lambda said: (said.id not in leads, -said.id))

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
    item = view.case.item
    return f" for {one_line(item.plan.title, 30)}" if item else ""


def _settling(view: InView, *, new_plan: bool = False) -> list[Callable[[], int | None]]:
    """A lead is then settled where it came from, and a new plan's message for every plan."""
    origin, home = view.case.subject.instead_of, view.app.home
    if not (view.case.leads and (origin or new_plan)):
        return []
    return [partial(owner_actions.review, home, view.case.leads, origin.event if origin else None)]


def _keeping_plans(
    view: InView, reviewed: Sequence[int], taken: Sequence[Archived] = ()
) -> Callable[[], None]:
    """A lead that did not lead up to those `taken` may hold a new plan, which is then offered."""
    home = view.app.home
    rest = [
        lead.id
        for lead in view.case.messages
        if lead.id in view.case.leads and lead.id in reviewed
        if not any(_leads_up_to(lead, cited) for cited in taken)
    ]
    return lambda: owner_actions.keep_in_backlog(home, leads_view.plans_among(home, rest))


def _leads_up_to(message: Archived, cited: Archived) -> bool:
    return message.thread == cited.thread and 0 <= cited.sent_at - message.sent_at <= HOUR


def _replies_without_a_time(view: InView) -> list[int]:
    """One that names a time may be another plan."""
    return [reply.id for reply in view.replies_seen if not speaks_of_time(own_words(reply.text))]


async def take_suggestion(view: InView) -> bool:
    assert view.suggestion and view.chosen
    event, values, home = view.case.event, view.chosen.values, view.app.home
    covered = [reply.id for reply in view.replies_seen]
    if event:
        covered = sorted({*view.covered, *_replies_without_a_time(view)})
    else:
        sift = partial(leads_view.mere_replies, home, covered, values["start"])
        covered = await view.app.attempt(sift) or []
    write = partial(
        plan_values.write_plan,
        home,
        event,
        view.suggestion.occurrence,
        values,
        view.evidence,
        covered,
    )
    keep = _keeping_plans(view, covered if event else [], view.evidence)
    settling = _settling(view, new_plan=event is None)
    job = partial(owner_actions.together, home, write, keep, *settling)
    title = one_line(event.plan.title if event else values["title"], 30)
    start = values.get("start")
    when = start and time_labels.span(
        home.clock, start, None, own_zone(event.plan) if event else None
    )
    now = ", ".join(filter(None, [when, values.get("status"), values.get("location")]))
    if view.suggestion.lacks_its_place and "status" not in values:
        now += ". Its place is unchanged"
    return await view.app.decide(job, f"{title}: {now}." if event else f"Added {title}: {now}.")


async def close_loose_end(view: InView) -> bool:
    end, home = view.case.loose_end, view.app.home
    assert end
    cited = [message.id for message in view.evidence]
    close = partial(loose_end_actions.set_status, home, end.id, "done", cited)
    job = partial(
        owner_actions.together,
        home,
        close,
        partial(owner_actions.review, home, view.covered, end.id),
    )
    return await view.app.decide(job, f"Done: {one_line(end.plan.title, 50)}.")


async def make_loose_end(view: InView) -> bool:
    assert view.message
    home, message = view.app.home, view.message
    read = _replies_without_a_time(view._replace(picked=[message.id]))
    jobs = [partial(loose_end_actions.from_message, home, message.id, read)]
    settling = _settling(view, new_plan=True) if message.id == view.case.subject.notice else []
    job = partial(owner_actions.together, home, *jobs, *settling)
    return await view.app.decide(job, f"Kept as a to-do: {one_line(own_words(message.text), 40)}")


async def skip_chatter(view: InView) -> bool:
    return await skip(view.app, view.case.chatter)


async def skip(app: Shell, message_ids: list[int]) -> bool:
    if not message_ids:
        app.say("Nothing here can be skipped: leads and likely plans need a decision.")
        return False
    job = partial(owner_actions.skip, app.home, message_ids)
    return await app.decide(job, f"Skipped {counted(len(message_ids), 'message')}.")


async def confirm(view: InView) -> bool:
    change = view.case.pending[0].id
    job = partial(owner_actions.confirm, view.app.home, change)
    return await view.app.decide(job, f"Confirmed C{change}{_of(view)}.")


async def reject(view: InView) -> bool:
    change = view.case.pending[0].id
    job = partial(owner_actions.reject, view.app.home, change)
    return await view.app.decide(job, f"Rejected C{change}{_of(view)}.")


async def nothing_changed(view: InView) -> bool:
    return await _review(view, view.covered, "No change", checked=view.case.checked)


async def nothing_changed_anywhere(view: InView) -> bool:
    return await _review(
        view, view.covered, "No change", everywhere=True, checked=view.case.checked
    )


async def dismiss(view: InView) -> bool:
    assert view.message
    thread = {m.id for m in view.case.messages if m.thread == view.message.thread}
    return await _review(
        view, [message_id for message_id in view.covered if message_id in thread], "Unrelated"
    )


async def _review(
    view: InView,
    messages: list[int],
    verdict: str,
    *,
    everywhere: bool = False,
    checked: Sequence[int] = (),
) -> bool:
    """What the assistant has `checked` was not shown, so it counts for this plan alone."""
    if not (messages or checked):
        view.app.say("Move to the new messages first: only those that you have seen count.")
        return False
    home, event_id = view.app.home, None if everywhere else view.case.subject.event
    review = partial(owner_actions.review, home, messages, event_id)
    agree = partial(owner_actions.review, home, list(checked), view.case.subject.event)
    keep = _keeping_plans(view, messages if event_id else [])
    job = partial(owner_actions.together, home, review, agree, keep, *_settling(view))
    scope = " for every plan" if everywhere else _of(view)
    done = f"{verdict}: {counted(len(messages) + len(checked), 'message')} reviewed{scope}."
    return await view.app.decide(job, done)


async def link(view: InView) -> bool:
    from memcal_tui.screens.dialogs.pickers import pick_plan

    assert view.message
    case, message = view.case, view.message
    event = case.item or await pick_plan(view.app, "Link to which plan?", case.concerned)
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
    suggested = view.chosen.values if view.chosen and case.event else {}
    key = view.suggestion.occurrence if view.suggestion and case.event else case.subject.occurrence
    read = [*view.suggestion.readings, *view.suggestion.places] if view.suggestion else []
    offers = [offer.values for offer in read] if case.event else []
    form = PlanForm(
        view.app.home.clock,
        event,
        key,
        evidence,
        covered,
        proposal,
        suggested,
        _settling(view),
        offers,
        view.talk,
    )
    return bool(await view.app.push_screen_wait(form))


async def edit_loose_end(view: InView) -> bool:
    from memcal_tui.screens.loose_ends.loose_end_form import LooseEndForm

    citing = [message.id for message in view.evidence]
    form = LooseEndForm(view.app.home.clock, view.case.loose_end, citing=citing)
    return bool(await view.app.push_screen_wait(form))


async def make_plan(view: InView) -> bool:
    from memcal_tui.screens.dialogs.plan_form import PlanForm

    home, suggestion = view.app.home, view.suggestion
    is_own = view.case.event is None and view.message in view.evidence
    if not (suggestion and is_own):
        # Whatever is suggested here is about something else than the selected message.
        view = view._replace(suggestion=None)
        cited = [message.id for message in view.evidence]
        suggestion = await view.app.attempt(partial(leads_view.plan_in, home, cited))
    form = PlanForm(
        home.clock,
        evidence=view.evidence,
        reviewed=_replies_without_a_time(view),
        suggested=suggestion.chosen.values if suggestion and suggestion.chosen else {},
        afterwards=_settling(view, new_plan=True) if is_own else (),
        talk=view.talk,
    )
    return bool(await view.app.push_screen_wait(form))


async def other_plan(view: InView) -> Subject | None:
    """The same messages, under the plan that the owner picks."""
    from memcal_tui.screens.dialogs.pickers import pick_plan

    case, home = view.case, view.app.home
    leads = view.picked or case.leads or [message.id for message in view.evidence]
    likely = await view.app.attempt(partial(review_case.likely_plans, home, leads))
    event = await pick_plan(view.app, "Which plan is it about?", likely or (), case.subject.event)
    origin = case.subject.instead_of or case.subject
    if event is None or event.id == origin.event:
        return origin if event else None
    return Subject(event.id, leads=tuple(leads), instead_of=origin)


async def mute(view: InView) -> bool:
    from memcal_tui.screens.sources.mute_dialogs import mute_from

    assert view.message
    return await mute_from(view.app, view.message)
