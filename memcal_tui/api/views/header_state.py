"""What the header shows."""

from msgspec import Struct

from memcal_tui.archive.turns import turn_log
from memcal_tui.home import Home


class HeaderState(Struct, frozen=True):
    trouble: str
    """What is wrong with publishing or alerting."""
    prefetched_at: float | None
    last_dream_at: float | None
    dream_failed: bool
    is_dreaming: bool
    next_dream_at: float


def read_header(home: Home) -> HeaderState:
    from memcal_tui.api.owner import dreaming
    from memcal_tui.api.views import alerts_view

    with home.db.reading():
        last = dreaming.last_dream(home)
        return HeaderState(
            alerts_view.trouble(home),
            turn_log.last_prefetch(home.db),
            last.began_at if last else None,
            bool(last and last.state == "failed"),
            bool(last and last.state == "running" and dreaming.is_dreaming(home)),
            dreaming.next_dream(home),
        )


def take_alert(home: Home) -> str | None:
    """What the app has not shown yet, as one line."""
    from memcal_tui.api.views import alerts_view

    notice = alerts_view.take(home)
    return f"{notice.title}: {notice.text}" if notice else None
