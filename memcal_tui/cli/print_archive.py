"""Sources, events and messages as the plain commands show them."""

import textwrap

from memcal_tui.archive.coverage import Coverage
from memcal_tui.archive.pages import Archived
from memcal_tui.cli.output import Cell, columns, say
from memcal_tui.clock import Clock
from memcal_tui.flags.counts import Flags, total
from memcal_tui.plans import wording
from memcal_tui.text import counted, one_line

_STATE_STYLES = {
    "checked": "green",
    "failed": "red",
    "overdue": "yellow",
    "never checked": "yellow",
}


def stamp(clock: Clock, instant: float) -> str:
    return wording.stamp(clock.local(instant), clock.local(clock.now()))


def print_sources(clock: Clock, sources: list[Coverage]) -> None:
    if not sources:
        say("No sources yet. Add one with 'memcal source add', or try 'memcal demo'.")
    columns(
        (
            (one_line(source.name), "bold"),
            source.kind or "",
            (source.state, _STATE_STYLES.get(source.state, "dim")),
            "\n".join(_source_notes(clock, source)),
        )
        for source in sources
    )


def _source_notes(clock: Clock, source: Coverage) -> list[str]:
    facts = []
    if source.checked_through is not None:
        facts.append(f"through {stamp(clock, source.checked_through)}")
    if source.progress is not None:
        facts.append(f"{source.progress:.0%}")
    if source.written_at:
        facts.append(f"files written {stamp(clock, source.written_at)}")
    if source.set_aside:
        facts.append(f"{source.set_aside:,} set aside")
    return list(filter(None, [", ".join(facts), source.error, *source.gaps]))


def flag_cell(flags: Flags | None) -> Cell:
    if flags and flags.strong:
        return f"! {total(flags.strong):,} new", "bold yellow"
    if flags and flags.holes:
        return f"! may have changed: {flags.hole_causes[0]}", "bold yellow"
    if flags and flags.proposals:
        return "! a change is proposed", "yellow"
    if flags and flags.possible:
        return f"? {total(flags.possible):,} possibly related", "yellow"
    return (
        ("checked by the assistant, not yet confirmed", "cyan") if flags and flags.checked else ""
    )


def print_message(clock: Clock, message: Archived, text: str | None = None) -> None:
    marks = {
        "edited": message.revises and not message.deleted,
        "deleted": message.deleted,
        "muted": message.hidden,
        f"arrived {stamp(clock, message.arrived_at)}": message.arrived_at - message.sent_at > 3600,
    }
    notes = "".join(f" · {mark}" for mark, applies in marks.items() if applies)
    say(
        (f"M{message.id} ", "dim"),
        (message.sender, "bold"),
        (f" · {stamp(clock, message.sent_at)} · T{message.thread} ", "dim"),
        one_line(message.thread_name, 50),
        (f" ({message.source}){notes}", "dim"),
    )
    say(textwrap.indent(text or message.text + "…" * message.truncated, "  "))


def print_rest(omitted: int, *, exact: bool = True) -> None:
    if omitted:
        say((f"And {'' if exact else 'at least '}{counted(omitted, 'more message')}.", "dim"))
