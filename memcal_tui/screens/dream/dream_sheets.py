"""Runs, their changes and inputs, the model and calibration as rows."""

from memcal_tui.api.owner import dreaming
from memcal_tui.api.owner.dreaming import Call, Run, Texts
from memcal_tui.api.views import dream_view, time_labels
from memcal_tui.home import Home
from memcal_tui.screens.sheet import (
    BLANK,
    Cells,
    Column,
    Ends,
    Line,
    Prose,
    Row,
    Sheet,
    facts,
    fixed,
)
from memcal_tui.screens.show import change_lines
from memcal_tui.screens.styled_text import Key, Words, bad, bold, dim, good, info, warn
from memcal_tui.text import counted

STATES: dict[str, Words] = {
    "done": good("✓ done"),
    "failed": bad("✗ failed"),
    "running": info("↻ running"),
    "interrupted": warn("! stopped"),
}
_CAUSES = {"schedule": "nightly", "owner": "by you"}
_CHANGES_SHOWN = 200
_TEXT_CHARS = 20_000


def runs_sheet(home: Home, limit: int) -> Sheet:
    runs, rows = dreaming.runs(home, limit), []
    for run in runs:
        when, cause = time_labels.stamp(home.clock, run.began_at), _CAUSES.get(run.cause, run.cause)
        cells = when, STATES[run.state], dim(cause), dim(f"{run.reviewed:,} read" * bool(run.calls))
        rows.append(Row((Cells(cells),), run.id, run))
    columns = Column(right=True), Column(), Column(1), Column(right=True, needs=44)
    empty = ("No dream yet. ", Key("dream_now"), " runs one now.")
    return Sheet("Runs", rows, "", columns, empty, len(runs) == limit)


def setup_sheet(home: Home) -> Sheet:
    model, due = dreaming.model(home), max(dreaming.next_dream(home), home.clock.now())
    rows = [
        Row((Cells(("Model", model.name if model else warn("none"))),), "model", "model"),
        Row((Cells(("Calibration", dim("of possible links"))),), "calibration", "calibration"),
        fixed(Cells((dim("Next run"), dim(time_labels.stamp(home.clock, due))))),
    ]
    return Sheet("Setup", rows, columns=(Column(), Column(1)))


def model_sheet(home: Home) -> Sheet:
    said = dreaming.disclosure(dreaming.model(home)).replace("\n", "\n\n")
    return Sheet("Model", [fixed(Prose(said), BLANK, Prose((Key("model"), dim(" chooses one."))))])


def calibration_sheet(home: Home) -> Sheet:
    report = dream_view.calibration_report(home)
    head, *rest = report.splitlines()
    return Sheet("Calibration", [Row((Prose(dim(head)), *map(Prose, rest)), copied=report)])


def run_sheet(home: Home, run: Run) -> Sheet:
    made = dreaming.changes_of(home, run)
    tokens = f"{run.input_tokens:,} in ({run.cached_tokens:,} cached), {run.output_tokens:,} out"
    read = f"{counted(run.reviewed, 'message')} in {counted(run.calls, 'call')} to {run.model}"
    about: list[tuple[str, Words | None]] = [
        ("Error", bad(run.error) if run.error else None),
        ("Read", read if run.calls else None),
        ("Tokens", tokens if run.calls else None),
    ]
    rows = [fixed(*facts(about), *(Prose(dim(remark), dim("· ")) for remark in run.remarks))]
    rows += [fixed(BLANK), *change_lines.change_rows(home, made[:_CHANGES_SHOWN])] if made else []
    if rest := made[_CHANGES_SHOWN:]:
        rows.append(fixed(BLANK, Prose(dim(f"'memcal dream show' lists {len(rest):,} more."))))
    title = f"Dream {run.id}, {time_labels.stamp(home.clock, run.began_at)}"
    return Sheet(title, rows, dim(counted(len(made), "change")))


def call_lines(call: Call, texts: Texts) -> list[Line]:
    parts = {
        "What came of it": call.error or "\n".join(call.verdicts) or "No change.",
        "Answer": texts.answer,
        "Threads sent": texts.prompt,
        "Plans sent": texts.agenda,
        "Instructions": texts.instructions,
    }
    lines: list[Line] = []
    for name, text in parts.items():
        cut = dim("… Copy it for the rest.") if text[_TEXT_CHARS:] else ""
        body = (text[:_TEXT_CHARS], cut) if text else dim("Purged." if call.erased else "None.")
        lines += [BLANK, Ends(bold(name)), Prose(body, dim("│ "), ruled=True)]
    return lines[1:]
