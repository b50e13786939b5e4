import sys
from datetime import date, datetime, time
from typing import Annotated

import typer

from memcal_tui.cli.json_option import AsJson
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.text import counted

Name = Annotated[str, typer.Argument(help="The source's name.")]
Device = Annotated[
    bool | None,
    typer.Option(
        "--device/--browser",
        help="Sign in with a code or a link. A code by default where there is no browser.",
        show_default=False,
    ),
]
group = typer.Typer(
    help="Add, change, test, pause and remove the accounts that are read.", no_args_is_help=True
)


def register(app: typer.Typer) -> None:
    app.add_typer(group, name="source", rich_help_panel="Sources")


@group.command()
def add(
    provider: Annotated[str | None, typer.Argument(help="With none, lists them.")] = None,
    name: Annotated[str | None, typer.Option(help="The provider's name by default.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Such as user=me@example.org."),
    ] = None,
    secret_command: Annotated[
        str | None,
        typer.Option(help="Prints the password, token or link. Otherwise the keyring holds it."),
    ] = None,
    review_days: Annotated[
        int, typer.Option(min=0, help="Older messages are history: searchable, not reviewed.")
    ] = 30,
    test: Annotated[bool, typer.Option(help="Sign in before saving.")] = True,
    device: Device = None,
) -> None:
    """Connect an account. It asks for whatever is missing."""
    from memcal_tui.cli import source_questions

    if provider is None:
        source_questions.list_providers()
        if not sys.stdin.isatty():
            return
        provider = typer.prompt("Provider")
    source_questions.add(
        Home(),
        str(provider),
        name,
        settings or [],
        secret_command,
        review_days,
        test=test,
        device=device,
    )


@group.command()
def login(
    name: Name,
    device: Device = None,
    new_client: Annotated[
        bool, typer.Option("--new-client", help="Ask for the client id and its secret again.")
    ] = False,
) -> None:
    """Sign in again, with a browser or a device code."""
    from memcal_tui.cli import source_questions

    source_questions.log_in(Home(), name, device, new_client=new_client)


@group.command("set")
def set_settings(
    name: Name,
    settings: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="KEY= unsets one. With none, lists them."),
    ] = None,
    secret_command: Annotated[
        str | None, typer.Option(help="Prints the password, token or link. '' uses the keyring.")
    ] = None,
    secret: Annotated[
        bool, typer.Option("--secret", help="Also ask for a new secret for the keyring.")
    ] = False,
    test: Annotated[bool, typer.Option(help="Sign in before saving.")] = True,
) -> None:
    """Change a source's settings. Its messages and plans stay."""
    from memcal_tui.cli import source_questions

    if settings or secret or secret_command is not None:
        source_questions.change(
            Home(), name, settings or [], secret_command, new_secret=secret, test=test
        )
    else:
        source_questions.list_settings(Home(), name)


@group.command("list")
def list_sources(
    as_json: AsJson = False,
) -> None:
    """Show each source, and how far it has been checked."""
    from memcal_tui.api.views import json_lists
    from memcal_tui.cli.output import print_json
    from memcal_tui.cli.print_archive import print_sources

    if as_json:
        print_json(json_lists.sources(Home()))
    else:
        print_sources(Home())


@group.command()
def test(name: Annotated[str | None, typer.Argument(help="All by default.")] = None) -> None:
    """Sign in and say what would be read. Stores nothing."""
    from memcal_tui.api.failures import describe
    from memcal_tui.api.owner import source_admin

    home, failed = Home(), False
    for source in [name] if name else home.config.sources or ["any"]:
        config = source_admin.configured(home, source)
        try:
            print(f"{source}: {source_admin.check(home, config)}")
        except MemcalError as error:
            print(f"{source}: {describe(error)}", file=sys.stderr)
            failed = True
    raise typer.Exit(failed)


@group.command()
def pause(name: Name) -> None:
    """Stop collecting from a source. The brief says so."""
    from memcal_tui.api.owner import source_admin

    source_admin.pause(Home(), name, paused=True)
    print(f"Paused {name}. 'memcal source resume {name}' goes on where it stopped.")


@group.command()
def resume(name: Name) -> None:
    """Collect from a paused source again."""
    from memcal_tui.api.owner import source_admin

    source_admin.pause(Home(), name, paused=False)
    print(f"Resumed {name}.")


@group.command()
def remove(name: Name) -> None:
    """Forget a source and its secret. Its messages stay."""
    from memcal_tui.api.owner import source_admin

    source_admin.remove(Home(), name)
    print(f"Removed {name}. Its messages stay; 'memcal purge source:{name}' erases them.")


@group.command()
def secret(name: Name) -> None:
    """Put a new password, token or link in the keyring."""
    from memcal_tui.api.owner import source_admin
    from memcal_tui.cli.source_questions import ask_secret

    home = Home()
    source_admin.check_has_secret(source_admin.configured(home, name))
    source_admin.set_secret(home, name, ask_secret("Password, token or link"))
    print(f"Saved. Try it with 'memcal source test {name}'.")


@group.command()
def cutoff(
    name: Name, when: Annotated[str, typer.Argument(help="now, or a date such as 2027-01-31.")]
) -> None:
    """Move the line between history and what is to be reviewed."""
    from memcal_tui.api.owner import source_admin
    from memcal_tui.api.steps import after_ingest

    home = Home()
    try:
        instant = (
            home.clock.now()
            if when == "now"
            else datetime.combine(date.fromisoformat(when), time(), home.clock.zone).timestamp()
        )
    except ValueError:
        raise Refusal("Give the cut-off as now, or as a date such as 2027-01-31.") from None
    moved = source_admin.review_from(home, name, instant)
    after_ingest(home)
    print(f"{counted(moved, 'message')} crossed the cut-off.")


@group.command()
def problems(
    name: Name,
    reviewed: Annotated[
        bool, typer.Option("--reviewed", help="Say that you have looked into them.")
    ] = False,
) -> None:
    """List the items that were set aside as unreadable."""
    from memcal_tui.api.owner import source_admin

    home = Home()
    if reviewed:
        source_admin.set_untraced(home, name, 0)
    print("\n".join(source_admin.problems(home, name)) or "Nothing was set aside.")
