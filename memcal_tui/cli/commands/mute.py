from typing import Annotated

import typer

from memcal_tui.cli.json_option import AsJson
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.text import counted, one_line

_HELP = "A thread such as T9, or a sender's address, number or exact name."
Target = Annotated[str, typer.Argument(help=_HELP)]


def register(app: typer.Typer) -> None:
    for command in (mute, unmute, exclude, purge):
        app.command(rich_help_panel="Sources")(command)


def mute(
    target: Annotated[str | None, typer.Argument(help=_HELP)] = None, as_json: AsJson = False
) -> None:
    """Keep a thread or sender from flags, assistants and models. With none, list the rules."""
    from memcal_tui.api.owner import privacy
    from memcal_tui.cli.output import columns, print_json

    home = Home()
    if target is not None:
        print(f"Muted {_applied(target, privacy.set_rule(home, target, 'mute'))}")
    elif as_json:
        fields = ("target", "label", "rule")
        listed = [{name: getattr(rule, name) for name in fields} for rule in privacy.rules(home.db)]
        print_json({"rules": listed})
    elif rules := privacy.rules(home.db):
        columns(
            (rule.target, rule.label * (rule.label != rule.target), rule.rule) for rule in rules
        )
    else:
        print("Nothing is muted or excluded.")


def unmute(target: Target) -> None:
    """Lift a mute or an exclusion."""
    from memcal_tui.api.owner import privacy

    print(f"Unmuted {_applied(target, privacy.set_rule(Home(), target, 'unmute'))}")


def exclude(target: Target) -> None:
    """Store nothing more from a thread or sender, and hide what is stored."""
    from memcal_tui.api.owner import privacy

    stored = privacy.set_rule(Home(), target, "exclude")
    print(f"Excluded {_applied(target, stored)}" + " 'memcal purge' erases those." * bool(stored))


def purge(
    target: Annotated[
        str, typer.Argument(help="A message, thread or sender, or source:NAME for a whole source.")
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Erase messages from the archive, the index, quotes and saved dream inputs, for good."""
    from memcal_tui.api.owner import privacy
    from memcal_tui.cli.output import require_yes

    home = Home()
    messages = privacy.messages_of(home.db, target)
    if messages:
        require_yes(
            f"Erase {counted(len(messages), 'message')}? This cannot be undone.", already=yes
        )
        done = f"Erased {counted(len(messages), 'message')}."
    elif privacy.purge_is_unfinished(home):
        done = "Finished a purge that was interrupted."
    else:
        raise Refusal(f"Nothing is stored for '{one_line(target)}'. Find ids with 'memcal search'.")
    backups = privacy.purge(home, messages)
    print(done, "Events, loose ends and notes made from the messages remain.")
    if backups:
        print("These backups still hold the text:", *backups, sep="\n  ")


def _applied(target: str, stored: int) -> str:
    return f"{one_line(target)}: {counted(stored, 'stored message')}."
