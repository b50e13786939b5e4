import typer

from memcal_tui.home import Home
from memcal_tui.text import counted


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Running")(status)


def status() -> None:
    """Show what is running, what is open and how far each source is checked."""
    from memcal_tui.cli.output import columns, say
    from memcal_tui.cli.views import print_sources, stamp
    from memcal_tui.freshness import coverage, flagged
    from memcal_tui.memory import history, turns
    from memcal_tui.service import dreaming, schedule
    from memcal_tui.service.engine import STALLED, is_running, is_stalled

    home = Home()
    db, clock, now = home.db, home.clock, home.clock.now()
    raised = sum(flags.raised for flags in flagged.by_event(db, now).values())
    messages, threads = flagged.backlog_size(db)
    waiting = counted(len(history.awaiting_owner(db, now)), "change")
    last, coming, model = dreaming.last_dream(home), schedule.next_dream(home), dreaming.model(home)
    dreamt = f"last {stamp(clock, last.began_at)} ({last.state})" if last else "none yet"
    prefetched = turns.last_prefetch(db)
    engine = "running" if is_running(home) else "not running: start 'memcal' or 'memcal serve'"
    facts = {
        "Engine": STALLED if is_stalled(home) else engine,
        "Events": f"{raised:,} flagged, {waiting} for you to confirm",
        "Unreviewed": f"{counted(messages, 'message')} in {counted(threads, 'thread')}",
        "Assistant": f"last brief {stamp(clock, prefetched)}" if prefetched else "no turn yet",
        "Dream": f"{dreamt}; next {stamp(clock, coming) if coming > now else 'is due'}",
        "Model": f"{model.name} at {model.address}" if model else "none: nothing is sent anywhere",
        "Home": str(home.path),
    }
    columns(((name, "dim"), fact) for name, fact in facts.items())
    say()
    print_sources(clock, coverage.coverage(home))
