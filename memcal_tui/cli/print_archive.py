"""Prints sources and messages."""

import textwrap

from memcal_tui.api.views import message_view, source_view
from memcal_tui.api.views.message_view import Archived, MessagePage
from memcal_tui.api.views.source_view import SourceView
from memcal_tui.api.views.time_labels import stamp
from memcal_tui.cli.output import columns, say
from memcal_tui.clock import Clock
from memcal_tui.home import Home
from memcal_tui.text import counted, one_line

_STYLES = {"good": "green", "bad": "red", "warn": "yellow"}


def print_sources(home: Home) -> None:
    sources = source_view.sources(home)
    if not sources:
        say("No sources yet. Add one with 'memcal source add', or try 'memcal demo'.")
    columns(
        (
            (one_line(source.coverage.name), "bold"),
            source.coverage.kind or "",
            (source.coverage.state, _STYLES.get(source.tone, "dim")),
            "\n".join(filter(None, [_reach(home.clock, source), *source.troubles])),
        )
        for source in sources
    )


def _reach(clock: Clock, view: SourceView) -> str:
    source, facts = view.coverage, []
    if source.checked_through is not None:
        facts.append(f"through {stamp(clock, source.checked_through)}")
    if source.progress is not None:
        facts.append(f"{source.progress:.0%}")
    if source.written_at:
        facts.append(f"files written {stamp(clock, source.written_at)}")
    return ", ".join(facts)


def print_heading(clock: Clock, message: Archived) -> None:
    marks = "".join(f" · {mark}" for mark in message_view.marks(clock, message))
    say(
        (f"M{message.id} ", "dim"),
        (message_view.sender(message), "bold"),
        (f" · {stamp(clock, message.sent_at)} · T{message.thread} ", "dim"),
        one_line(message.thread_name, 50),
        (f" ({message.source}){marks}", "dim"),
    )


def print_message(clock: Clock, message: Archived) -> None:
    print_heading(clock, message)
    say(textwrap.indent(message.text + "…" * message.truncated, "  "))


def print_page(clock: Clock, page: MessagePage) -> None:
    for message in page.messages:
        print_message(clock, message)
    print_omitted(page)


def print_omitted(page: MessagePage) -> None:
    if page.omitted:
        rest = counted(page.omitted, "more message")
        say((f"And {'' if page.omitted_is_exact else 'at least '}{rest}.", "dim"))
