"""Loose ends as rows, and one with its evidence and history."""

from collections.abc import Callable

from memcal_tui.api.views import loose_end_view, plan_history
from memcal_tui.api.views.loose_end_view import LooseEnd, LooseEndRow
from memcal_tui.home import Home
from memcal_tui.screens.sheet import BLANK, Cells, Column, Line, Row, Sheet, facts, fixed, heading
from memcal_tui.screens.show import change_lines, plan_lines
from memcal_tui.screens.styled_text import Key, Words, bad, bold, dim, good, struck, warn

_COLUMNS = (
    Column(),
    Column(),
    Column(3),
    Column(most=16, needs=110),
    Column(right=True, needs=95),
    Column(right=True),
)
_CLOSED_SHOWN = 20
_CHANGES_SHOWN = 10


def list_sheet(home: Home, matches: Callable[..., bool], limit: int, *, filtered: bool) -> Sheet:
    found = loose_end_view.listed(home, _CLOSED_SHOWN)
    groups: dict[str, list[LooseEndRow]] = {
        name: [] for name in (*loose_end_view.KIND_WORDS.values(), "Closed")
    }
    for row in found:
        if matches(f"L{row.end.id}", row.end.plan.title, row.end.plan.who):
            groups[row.standing if row.end.plan.status == "open" else "Closed"].append(row)
    rows: list[Row] = []
    for name, members in groups.items():
        rows += [heading(name, first=not rows), *map(_row, members[:limit])] if members else []
    still_open = sum(row.end.plan.status == "open" for row in found)
    late = sum(row.overdue for row in found)
    note = dim(f"{still_open} open"), bad(f", {late} overdue") if late else ""
    none = ("Nothing to do or wait for. ", Key("add_todo"), " writes one.")
    empty = ("None matches. ", Key("back"), " clears the filter.") if filtered else none
    more = any(len(members) > limit for members in groups.values())
    return Sheet("Loose ends", rows, note, _COLUMNS, empty, more)


def _row(row: LooseEndRow) -> Row:
    matter = row.end.plan
    mark, flag = plan_lines.marked(row.flag)
    title: Words = matter.title
    when: Words = bad(f"! {row.due}") if row.overdue else row.due
    if matter.status != "open":
        mark = good("✓") if matter.status == "done" else dim("–")
        title = dim(title) if matter.status == "done" else struck(title)
        when = dim(row.standing.lower().replace(" e", " E"))
    cells = mark, dim(f"L{row.end.id}"), title, dim(matter.who or ""), flag, when
    copied = " ".join(filter(None, [f"L{row.end.id}", matter.title, row.due and f"({row.due})"]))
    return Row((Cells(cells),), row.end.id, row, copied)


def fact_lines(home: Home, end: LooseEnd) -> list[Line]:
    known = loose_end_view.facts(home, end)
    blind = known.pop("Not watched", None)
    shown: dict[str, Words | None] = {**known, "!": blind and warn(f"not watched: {blind}")}
    if "Due" in known:
        shown["Due"] = bold(known["Due"])
    return facts(shown.items())


def detail_sheet(home: Home, row: LooseEndRow | None) -> Sheet:
    if row is None:
        return Sheet("Evidence", [], empty="A loose end's evidence is shown here.")
    end = row.end
    changes = plan_history.read_history(home, end.id, _CHANGES_SHOWN).changes
    history = change_lines.change_rows(home, changes, naming=False)
    rows = [fixed(*fact_lines(home, end), BLANK), *(fixed(*entry.lines) for entry in history)]
    return Sheet(f"L{end.id} {end.plan.title}", rows, warn(row.flag.in_full))
