"""Briefs, turns and connected assistants as rows."""

from memcal_tui.api.views import time_labels, turn_view
from memcal_tui.api.views.row_types import Turn
from memcal_tui.assistants import connect
from memcal_tui.home import Home
from memcal_tui.screens.sheet import Cells, Column, Prose, Row, Sheet, facts, fixed, heading
from memcal_tui.screens.styled_text import Key, Words, bad, bold, dim, good, joined, warn
from memcal_tui.text import counted, one_line

_GRADES: dict[str | None, tuple[Words, str]] = {
    "fresh": (good("✓ fresh"), "it gave the new plan"),
    "hedged": (warn("~ hedged"), "it warned that the plan may have changed"),
    "stale": (bad("✗ stale"), "it gave the old plan as current"),
    "cannot tell": (dim("cannot tell"), "it gave neither the old plan nor the new"),
    None: ("", "none: a reply is graded once a review shows that its plan had changed"),
}
_FALSE_UPDATE = bad("✗ false update")
_WARNINGS = ("New activity", "This plan may", "Possibly related")


def turns_sheet(home: Home, limit: int) -> Sheet:
    recent = turn_view.recent_turns(home, limit)
    rows = [Row((Cells((dim("now"), bold("The next brief"), "")),), "now")]
    for turn in recent:
        grade = _FALSE_UPDATE if turn.false_update else _GRADES[turn.grade][0]
        when = dim(time_labels.stamp(home.clock, turn.at))
        rows.append(Row((Cells((when, one_line(turn.text, 120) or "…", grade)),), turn.id, turn))
    columns = Column(right=True), Column(1), Column()
    note = "" if recent else dim("no turn yet")
    return Sheet("Turns", rows, note, columns, more=len(recent) == limit)


def assistants_sheet(home: Home) -> Sheet:
    rows = []
    for status in connect.status(home):
        state = bad(f"✗ {status.problem}") if status.problem else dim(status.target.reach)
        line = Prose((connect.HOSTS[status.target.host], " ", state))
        rows.append(Row((line,), (status.target.host, status.target.project), status))
    return Sheet("Assistants", rows, empty=("None yet. ", Key("connect"), " connects one."))


def _verbatim(text: str) -> Row:
    """Only colour and wrapping are added."""
    lines = []
    for line in text.splitlines():
        bare = line.lstrip()
        styled = warn(bare) if bare.startswith(_WARNINGS) else bare
        lines.append(Prose(styled, " " * (len(line) - len(bare))))
    return Row(tuple(lines), copied=text)


def brief_sheet(home: Home, question: str) -> Sheet:
    text = turn_view.next_brief(home, question)
    return Sheet("As an assistant gets it", [_verbatim(text)], dim(counted(len(text), "character")))


def turn_sheet(home: Home, turn: Turn) -> Sheet:
    mark, meaning = _GRADES[turn.grade]
    shown = "was flagged" if turn.graded_event in turn.flagged else "had no flag"
    about = [
        ("You", one_line(turn.text, 600)),
        ("Reply", one_line(turn.reply, 600)),
        ("Grade", joined([mark, dim(meaning), f"E{turn.graded_event} {shown}" if mark else None])),
        ("Claim", (_FALSE_UPDATE, dim(" nothing was written")) if turn.false_update else None),
    ]
    brief = _verbatim(turn.brief) if turn.brief else fixed(Prose(dim("None is on record.")))
    rows = [fixed(*facts(about)), heading("The brief that it got"), brief]
    return Sheet(
        f"Turn at {time_labels.stamp(home.clock, turn.at)}", rows, dim(one_line(turn.session, 24))
    )
