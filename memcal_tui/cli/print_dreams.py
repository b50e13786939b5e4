"""Dreams and changes as the plain commands show them."""

from typing import TYPE_CHECKING

from memcal_tui.api.owner import dreaming
from memcal_tui.api.owner.dreaming import Model, Run
from memcal_tui.cli.output import columns, say
from memcal_tui.cli.print_archive import stamp
from memcal_tui.dream.llm.exchange import tokens
from memcal_tui.dream.records import KEPT_DAYS
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.memory.events.change_wording import worded, zone_of
from memcal_tui.memory.notes import note_store
from memcal_tui.text import counted, one_line

if TYPE_CHECKING:
    from memcal_tui.dream.records import PlannedCall
    from memcal_tui.dream.review.shortfall import Shortfall, Unreached

_CHANGES_SHOWN = 40
_THREADS_NAMED = 3
_TIER_NAMES = ("Flagging an event", "Possibly related", "May hold a new plan", "Quiet", "Bulk mail")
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
    say(f"{counted(run.calls, 'call')}{to_model}: {_tokens(run)}.")
    for remark in run.remarks:
        say(remark)


def print_calls(home: Home, run: Run, *, exact: bool) -> None:
    if run.error:
        say((run.error, "red"))
    for number, call in enumerate(dreaming.calls_of(home, run), 1):
        messages = sum(len(part.messages) for part in call.parts)
        held = f"{counted(messages, 'message')} in {counted(len(call.parts), 'thread')}"
        held = "Comparing new events" if call.is_closing else held
        say((f"\nCall {number}: {call.state}. ", "bold"), f"{held}; {_tokens(call)}.")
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


def print_preview(model: Model | None, packs: "list[PlannedCall]") -> None:
    printed = None
    for number, pack in enumerate(packs, 1):
        if (opening := f"{pack.request.instructions}\n\n{pack.request.agenda}") != printed:
            _print_sections(**{"In every later call" if printed else "In every call": opening})
            printed = opening
        _print_sections(**{f"Call {number}": pack.request.prompt})
    parts = [part for pack in packs for part in pack.parts]
    size = (
        f"{counted(sum(len(part.messages) for part in parts), 'message')} from "
        f"{counted(len({part.thread for part in parts}), 'thread')} in "
        f"{counted(len(packs), 'call')}, about "
        f"{counted(sum(tokens(pack.request.text) for pack in packs), 'token')}"
    )
    if model:
        say(f"A dream would send {size}, to {model.name} at {model.address}. Nothing was sent.")
    else:
        say(f"No model is chosen, so a dream sends nothing. One would get {size}.")


def print_shortfall(shortfall: "Shortfall") -> None:
    budget = f"The budget of {counted(shortfall.budget, 'token')}"
    if not shortfall.threads:
        say(f"{budget} leaves nothing out.")
        return

    def amount(threads: "list[Unreached]") -> str:
        messages = sum(thread.messages for thread in threads)
        return f"{counted(messages, 'message')} in {counted(len(threads), 'thread')}"

    say((f"{budget} leaves out {amount(shortfall.threads)}:", "yellow"))
    for tier, name in enumerate(_TIER_NAMES):
        if threads := [thread for thread in shortfall.threads if thread.tier == tier]:
            named = (
                f'T{one.thread} "{one_line(one.name, 24)}"' for one in threads[:_THREADS_NAMED]
            )
            more = ", …" * (len(threads) > _THREADS_NAMED)
            say(f"  {name}: {amount(threads)} ({', '.join(named)}{more})")
    say(
        f"They would take about {counted(shortfall.tokens, 'more token')}. They stay unreviewed "
        "until later dreams reach them, or you raise budget_tokens under [dream]."
    )


def print_change(home: Home, entry: LogEntry) -> None:
    state = "awaiting you" if entry.state == "open" else entry.state
    marks = ", ".join(filter(None, [entry.outcome if entry.outcome != "applied" else "", state]))
    say(
        (f"C{entry.id} ", "bold"),
        (f"{stamp(home.clock, entry.at)} ", "dim"),
        " ".join(filter(None, [f"{entry.writer}:", entry.kind, _subject(home, entry)])),
        (f" [{marks}]" if marks else "", "yellow"),
    )
    for difference, old, new in worded(home.clock, entry.differences, zone_of(home.db, entry)):
        scope = f" from {difference.scope} on" if entry.onward else f" on {difference.scope}"
        scope = scope if difference.scope else ""
        say("  ", one_line(f"{difference.field}{scope}: {f'{old} → ' * bool(difference.old)}{new}"))
    if entry.kind == "remember":
        noted = "id IN (SELECT note_id FROM note_evidence WHERE change_id = ?) AND NOT restricted"
        for note in note_store.select(home.db, noted, [entry.id]):
            say("  ", one_line(note.text))
    cited = ", ".join(dict.fromkeys(f"M{quote.message}" for quote in entry.evidence))
    if why := "; ".join(filter(None, [entry.reason, cited and f"evidence {cited}"])):
        say((f"  {one_line(why)}", "dim"))


def _subject(home: Home, entry: LogEntry) -> str:
    target = f"C{entry.target}" if entry.target and entry.kind not in ("add", "correct") else ""
    if entry.kind == "review":
        target = counted(len(entry.covers), "message") if entry.covers else "what went unread for"
    if entry.event:
        event = events.find(home.db, entry.event)
        title = one_line(event.plan.title, 50) if event else ""
        return " ".join(filter(None, [target, f"E{entry.event}", title]))
    subjects = home.db.column(
        """SELECT subject FROM snapshots WHERE change_id = ?1
        UNION SELECT 'N' || note_id FROM note_evidence WHERE change_id = ?1 LIMIT 6""",
        [entry.id],
    )
    return " ".join(filter(None, [target, *subjects]))


def _state(home: Home, run: Run) -> tuple[str, str]:
    left = run.state == "running" and run.cause != "draft" and not dreaming.is_dreaming(home)
    return "interrupted" if left else run.state, _STATE_STYLES.get(run.state, "yellow")


def _tokens(of: Run | dreaming.Call) -> str:
    cached = f" ({of.cached_tokens:,} from the cache)" if of.cached_tokens else ""
    return f"{counted(of.input_tokens, 'token')} in{cached}, {of.output_tokens:,} out"


def _print_sections(**sections: str) -> None:
    for heading, text in sections.items():
        say((f"── {heading}", "bold"))
        say(f"{text}\n")
