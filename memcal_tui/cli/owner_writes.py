"""The owner's everyday writes. They start without the parser, the ORM or Git."""

from memcal_tui import ids
from memcal_tui.api.owner import loose_end_actions, owner_actions
from memcal_tui.api.views import change_view
from memcal_tui.cli.output import say
from memcal_tui.cli.print_changes import conclude
from memcal_tui.errors import Refusal
from memcal_tui.home import Home


def add(
    home: Home, title: str, when: str, where: str | None = None, zone: str | None = None
) -> None:
    from memcal_tui.api.owner.typed_plans import add_plan

    event_id, change_id, is_past = add_plan(home, title, when, where, zone)
    if change_id:
        is_new = change_view.load(home, change_id).kind == "add"
        done = f"Added E{event_id}." if is_new else f"Updated E{event_id}, the same plan."
        conclude(home, change_id, done, change_id)
    else:
        say(f"E{event_id} is that plan already.")
    if is_past:
        say(("That is in the past, so the brief will soon leave it out.", "yellow"))


def confirm(home: Home, change: str) -> None:
    change_id = ids.number(change, "C")
    conclude(home, owner_actions.confirm(home, change_id), f"Confirmed C{change_id}.", change_id)


def todo(
    home: Home,
    title: str,
    due: str | None = None,
    remind: str | None = None,
    who: str | None = None,
    waiting: bool = False,
) -> None:
    due_at = loose_end_actions.typed_time(home.clock, due)
    values = {
        "title": title,
        "kind": "waiting" if waiting else "todo",
        "due": due_at,
        "remind_at": loose_end_actions.typed_time(home.clock, remind, due_at),
        "who": who,
    }
    item_id, change_id = loose_end_actions.write(home, values)
    if change_id:
        is_new = change_view.load(home, change_id).kind == "add"
        conclude(home, change_id, f"{'Added' if is_new else 'Updated'} L{item_id}.", change_id)
    else:
        say(f"L{item_id} is that already.")


def close(
    home: Home, public_ids: list[str], status: loose_end_actions.LooseEndStatus = "done"
) -> None:
    """One wrong id refuses them all."""
    from memcal_tui.api.views import loose_end_view

    ends = []
    for item_id in dict.fromkeys(ids.number(public, "L") for public in public_ids):
        if (end := loose_end_view.find(home, item_id)) is None:
            raise Refusal(f"There is no loose end L{item_id}. List them with 'memcal todo'.")
        ends.append(end)
    for end in ends:
        if change_id := loose_end_actions.set_status(home, end.id, status):
            conclude(home, change_id, f"L{end.id} is {status}: {end.plan.title}.")
        else:
            say(f"L{end.id} is {status} already.")
