"""A dream's run and its calls in words."""

from typing import TYPE_CHECKING

from msgspec import Struct

from memcal_tui.api.owner import dreaming
from memcal_tui.api.owner.dreaming import Call, Run
from memcal_tui.home import Home
from memcal_tui.text import counted, one_line

if TYPE_CHECKING:
    from memcal_tui.dream.review.shortfall import Shortfall, Unreached

_THREADS_NAMED = 3
_TIER_NAMES = ("Flagging an event", "Possibly related", "May hold a new plan", "Quiet", "Bulk mail")


class DreamPreview(Struct, frozen=True):
    sections: list[tuple[str, str]]
    """The exact text that would be sent, under headings."""
    size: str
    left_out: list[str]
    """Lines on what the budget keeps out."""


def state(home: Home, run: Run) -> str:
    """As it is stored, except that a run whose process has died is `interrupted`."""
    died = run.state == "running" and run.cause != "draft" and not dreaming.is_dreaming(home)
    return "interrupted" if died else run.state


def tokens(of: Run | Call) -> str:
    cached = f" ({of.cached_tokens:,} from the cache)" if of.cached_tokens else ""
    return f"{counted(of.input_tokens, 'token')} in{cached}, {of.output_tokens:,} out"


def contents(call: Call) -> str:
    """`12 messages in 3 threads`."""
    if call.is_closing:
        return "Comparing new events"
    messages = sum(len(part.messages) for part in call.parts)
    return f"{counted(messages, 'message')} in {counted(len(call.parts), 'thread')}"


def calibration_report(home: Home) -> str:
    """The thresholds, and what calibration would do. It writes nothing."""
    from memcal_tui.dream.calibration import assess, explanation

    return explanation.report(assess(home))


def preview(home: Home) -> DreamPreview:
    """What a dream would send now. Nothing is sent."""
    from memcal_tui.dream.llm import exchange

    calls, model = dreaming.preview(home), dreaming.model(home)
    sections, shared = [], None
    for place, call in enumerate(calls, 1):
        if (opening := f"{call.request.instructions}\n\n{call.request.agenda}") != shared:
            sections.append(("In every later call" if shared else "In every call", opening))
            shared = opening
        sections.append((f"Call {place}", call.request.prompt))
    parts = [part for call in calls for part in call.parts]
    size = (
        f"{counted(sum(len(part.messages) for part in parts), 'message')} from "
        f"{counted(len({part.thread for part in parts}), 'thread')} in "
        f"{counted(len(calls), 'call')}, about "
        f"{counted(sum(exchange.tokens(call.request.text) for call in calls), 'token')}"
    )
    if model:
        size = f"A dream would send {size}, to {model.described}. Nothing was sent."
    else:
        size = f"No model is chosen, so a dream sends nothing. One would get {size}."
    return DreamPreview(sections, size, _left_out(dreaming.left_out(home, calls)))


def _left_out(shortfall: "Shortfall") -> list[str]:
    budget = f"The budget of {counted(shortfall.budget, 'token')}"
    if not shortfall.threads:
        return [f"{budget} leaves nothing out."]

    def amount(threads: "list[Unreached]") -> str:
        messages = sum(thread.messages for thread in threads)
        return f"{counted(messages, 'message')} in {counted(len(threads), 'thread')}"

    lines = [f"{budget} leaves out {amount(shortfall.threads)}:"]
    for tier, name in enumerate(_TIER_NAMES):
        if threads := [thread for thread in shortfall.threads if thread.tier == tier]:
            named = (
                f'T{one.thread} "{one_line(one.name, 24)}"' for one in threads[:_THREADS_NAMED]
            )
            more = ", …" * (len(threads) > _THREADS_NAMED)
            lines.append(f"  {name}: {amount(threads)} ({', '.join(named)}{more})")
    return [
        *lines,
        f"They would take about {counted(shortfall.tokens, 'more token')}. They stay unreviewed "
        "until later dreams reach them, or you raise budget_tokens under [dream].",
    ]
