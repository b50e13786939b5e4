"""A dream's run and its calls in words."""

from memcal_tui.api.owner import dreaming
from memcal_tui.api.owner.dreaming import Call, Run
from memcal_tui.home import Home
from memcal_tui.text import counted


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
