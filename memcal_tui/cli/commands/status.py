import typer

from memcal_tui.home import Home
from memcal_tui.text import counted


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Running")(status)


def status() -> None:
    """Show what is running, what is open and how far each source is checked."""
    from memcal_tui.api.owner import dreaming
    from memcal_tui.archive import coverage
    from memcal_tui.archive.turns import turn_log
    from memcal_tui.cli.output import columns, say
    from memcal_tui.cli.print_archive import print_sources, stamp
    from memcal_tui.engine import schedule
    from memcal_tui.engine.supervisor import STALLED, is_running, is_stalled
    from memcal_tui.flags import counts
    from memcal_tui.memory.changes import change_history

    home = Home()
    db, clock, now = home.db, home.clock, home.clock.now()
    raised = sum(flags.raised for flags in counts.by_item(db, now).values())
    messages, threads = counts.backlog_size(db)
    waiting = counted(len(change_history.awaiting_owner(db, now)), "change")
    last, coming, model = dreaming.last_dream(home), schedule.next_dream(home), dreaming.model(home)
    dreamt = f"last {stamp(clock, last.began_at)} ({last.state})" if last else "none yet"
    prefetched = turn_log.last_prefetch(db)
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
