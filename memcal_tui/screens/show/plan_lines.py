"""A plan: its flag, its line in a list, and its facts."""

from collections.abc import Callable

from memcal_tui.api.views import plan_view
from memcal_tui.api.views.plan_view import FlagKind, FlagView
from memcal_tui.api.views.row_types import Event, Flags
from memcal_tui.home import Home
from memcal_tui.plans.model import Occurrence
from memcal_tui.screens.sheet import Line, facts
from memcal_tui.screens.styled_text import Words, bad, bold, dim, info, struck, warn

_FLAGS: dict[FlagKind, tuple[Words, Callable[[Words], Words]]] = {
    "lead": (bold(warn("●")), lambda label: bold(warn(label))),
    "new": (warn("○"), dim),
    "pending": (info("◆"), info),
    "unread": (bold(warn("!")), warn),
    "possible": (warn("?"), warn),
    "checked": (info("◇"), info),
    "calm": (" ", lambda label: label),
}


def marked(flag: FlagView) -> tuple[Words, Words]:
    """Its symbol and its label."""
    mark, style = _FLAGS[flag.kind]
    return mark, style(flag.label)


def titled(one: Occurrence) -> Words:
    if one.status in ("cancelled", "declined"):
        return struck(one.title), dim(f" {one.status}")
    return one.title if one.status == "confirmed" else (one.title, dim(" tentative"))


def plan_facts(
    home: Home, event: Event, one: Occurrence, flags: Flags | None, *, without: tuple[str, ...] = ()
) -> list[Line]:
    known = plan_view.facts(home, event, one)
    for label in without:
        known.pop(label, None)
    blind = known.pop("Not watched", None)
    status = None if one.status == "confirmed" else warn(one.status)
    shown: dict[str, Words | None] = {**known, "When": bold(known["When"]), "Status": status}
    for label, style in (("Moved", info), ("Clashes", bad), ("Calendar", warn)):
        if label in known:
            shown[label] = style(known[label])
    shown["◇"] = info(plan_view.CHECKED) if flags and flags.checked else None
    shown["!"] = warn(f"not watched: {blind}") if blind else None
    return facts(shown.items())
