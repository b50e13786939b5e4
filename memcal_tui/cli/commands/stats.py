from typing import TYPE_CHECKING, Annotated

import typer

from memcal_tui.cli.json_option import AsJson
from memcal_tui.home import Home
from memcal_tui.text import counted, one_line

if TYPE_CHECKING:
    from memcal_tui.api.views.row_types import Turn

_MEANINGS = {
    "stale": ("gave the old plan as current", "red"),
    "hedged": ("warned that the plan may have changed", "yellow"),
    "fresh": ("gave the new plan", "green"),
    "cannot tell": ("gave neither", "dim"),
    "false update": ("claimed an update, and nothing was written", "red"),
}


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel="Assistants")(stats)


def stats(
    days: Annotated[int, typer.Option(min=1, max=36500, help="How far to look back.")] = 30,
    turns: Annotated[int, typer.Option(min=0, help="Turns to list under each count.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Count stale, hedged and fresh answers and false claims of an update, with their turns."""
    from memcal_tui.api.views import status_view
    from memcal_tui.cli.output import columns, print_json, say

    home = Home()
    total, graded = status_view.graded_turns(home, days, turns)
    if as_json:
        print_json({"turns": total, "grades": {name: graded[name].count for name in _MEANINGS}})
        return
    say((f"{counted(total, 'turn')} in the last {counted(days, 'day')}.", "bold"))
    if not total:
        say("Connect an assistant with 'memcal connect'.")
        return
    say(("A reply is graded once a review shows that its plan had changed by then.\n", "dim"))
    columns(
        ((name, style), f"{graded[name].count:,}", (meaning, "dim"))
        for name, (meaning, style) in _MEANINGS.items()
    )
    for name, (_, style) in _MEANINGS.items():
        if graded[name].latest:
            say((f"\n{name.capitalize()}", f"bold {style}"))
            for turn in graded[name].latest:
                _print_turn(home, turn)
            if graded[name].count > turns:
                say((f"  {graded[name].count - turns:,} more: raise --turns.", "dim"))


def _print_turn(home: Home, turn: "Turn") -> None:
    from memcal_tui.api.views.time_labels import stamp
    from memcal_tui.cli.output import say

    facts = [stamp(home.clock, turn.at), one_line(turn.session, 24)]
    if turn.graded_event:
        shown = "was flagged" if turn.graded_event in turn.flagged else "had no flag"
        facts.append(f"E{turn.graded_event} {shown}")
    say((f"  {', '.join(facts)}", "dim"))
    if turn.text:
        say((f"    M{turn.message} owner: ", "dim"), one_line(turn.text, 160))
    say((f"    M{turn.replies[-1]} reply: ", "dim"), one_line(turn.reply, 160))
