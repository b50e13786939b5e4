from typing import Annotated

import typer

from memcal_tui.errors import Refusal
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Dream")(calibrate)


def calibrate(
    apply: Annotated[
        bool, typer.Option("--apply", help="Make the move now, without waiting for dream.")
    ] = False,
    revert: Annotated[
        bool, typer.Option("--revert", help="Drop every threshold that calibration has set.")
    ] = False,
) -> None:
    """Show how the gate's routings turned out, and what calibration would do and why."""
    from memcal_tui.api.owner.dreaming import calibration

    if apply and revert:
        raise Refusal("Give either --apply or --revert. Nothing was changed.")
    print(calibration(Home(), "calibrate" if apply else "revert" if revert else "report"))
