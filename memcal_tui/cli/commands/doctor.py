import typer

from memcal_tui.home import Home

_MARKS = {"ok": ("ok", "green"), "advice": ("note", "yellow"), "fault": ("FAULT", "bold red")}


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Running")(doctor)


def doctor() -> None:
    """Check everything, mend older connections, and say what to type. Exits 1 on a fault."""
    from memcal_tui.cli.doctor_checks import findings
    from memcal_tui.cli.output import say

    faults = 0
    for finding in findings(Home()):
        mark, style = _MARKS[finding.level]
        say((f"{mark:<6}", style), (f"{finding.subject}: ", "bold"), finding.says)
        if finding.command:
            say((f"      $ {finding.command}", "cyan"))
        faults += finding.level == "fault"
    raise typer.Exit(bool(faults))
