"""Prints dreams: a run, its calls, the list of runs and a preview."""

from memcal_tui.api.owner import dreaming
from memcal_tui.api.owner.dreaming import KEPT_DAYS, Run
from memcal_tui.api.views import dream_view
from memcal_tui.api.views.time_labels import stamp
from memcal_tui.cli.output import columns, say
from memcal_tui.cli.print_changes import print_change
from memcal_tui.home import Home
from memcal_tui.text import counted, one_line

_CHANGES_SHOWN = 40
_STATE_STYLES = {"done": "green", "failed": "red"}


def print_run(home: Home, run: Run) -> None:
    say((f"Dream {run.id}, {stamp(home.clock, run.began_at)}: ", "bold"), _state(home, run))
    changes = dreaming.changes_of(home, run)
    for entry in changes[:_CHANGES_SHOWN]:
        print_change(home, entry)
    if len(changes) > _CHANGES_SHOWN:
        say((f"And {len(changes) - _CHANGES_SHOWN:,} more: see 'memcal log --dream'.", "dim"))
    proposed = sum(entry.outcome == "proposed" for entry in changes)
    applied = sum(entry.outcome == "applied" for entry in changes)
    say(
        f"{counted(applied, 'change')}, {counted(proposed, 'proposal')}, "
        f"{counted(run.reviewed, 'message')} reviewed."
    )
    to_model = f" to {run.model}" if run.model else ""
    say(f"{counted(run.calls, 'call')}{to_model}: {dream_view.tokens(run)}.")
    for remark in run.remarks:
        say(remark)


def print_calls(home: Home, run: Run, *, exact: bool) -> None:
    if run.error:
        say((run.error, "red"))
    for place, call in enumerate(dreaming.calls_of(home, run), 1):
        held = f"{dream_view.contents(call)}; {dream_view.tokens(call)}."
        say((f"\nCall {place}: {call.state}. ", "bold"), held)
        for line in filter(None, [call.error, *call.verdicts]):
            say(f"  {line}")
        texts = dreaming.texts_of(home, call)
        if call.erased:
            say(f"  Its text was erased, by a purge or after {KEPT_DAYS} days.")
        elif exact:
            _print_sections(Instructions=texts.instructions, Agenda=texts.agenda)
            _print_sections(Threads=texts.prompt, Answer=texts.answer)
        elif call.error and texts.answer:
            say(f"  It said: {one_line(texts.answer, 300)}")


def print_runs(home: Home, limit: int) -> None:
    columns(
        (
            (str(run.id), "bold"),
            stamp(home.clock, run.began_at),
            run.cause,
            _state(home, run),
            f"{run.reviewed:,} reviewed",
            counted(run.calls, "call"),
            counted(run.input_tokens + run.output_tokens, "token"),
        )
        for run in dreaming.runs(home, limit)
    )
    due = dreaming.next_dream(home)
    when = stamp(home.clock, due) if due > home.clock.now() else "now"
    say(f"The next is due {when}, if the app or the service is running.")


def print_preview(home: Home) -> None:
    preview = dream_view.preview(home)
    for heading, text in preview.sections:
        _print_sections(**{heading: text})
    say(preview.size)
    first, *rest = preview.left_out
    say((first, "yellow" if rest else ""))
    for line in rest:
        say(line)


def _state(home: Home, run: Run) -> tuple[str, str]:
    return dream_view.state(home, run), _STATE_STYLES.get(run.state, "yellow")


def _print_sections(**sections: str) -> None:
    for heading, text in sections.items():
        say((f"── {heading}", "bold"))
        say(f"{text}\n")
