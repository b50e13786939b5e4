import sys
from typing import Annotated

import typer

from memcal_tui.errors import Refusal
from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    group = typer.Typer()
    group.callback(invoke_without_command=True)(model)
    group.command("set")(choose)
    group.command()(none)
    app.add_typer(group, name="model", rich_help_panel="Dream")


def model(context: typer.Context) -> None:
    """Show or choose the model that dream uses, and what is sent to it."""
    from memcal_tui.api.owner import dreaming
    from memcal_tui.cli.output import say

    if context.invoked_subcommand:
        return
    chosen = dreaming.model(Home())
    say(dreaming.disclosure(chosen))
    if chosen is None:
        say("")
        for provider, label in dreaming.installed_programs().items():
            say(f"{f'On {label}:':<18}memcal model set {provider}")
        say(
            "On this machine:  memcal model set openai NAME --base-url http://localhost:11434/v1"
            "\nAt Anthropic:     memcal model set anthropic claude-sonnet-5-6"
        )


def choose(
    provider: Annotated[
        str, typer.Argument(help="claude-code, codex, anthropic, or openai for any such server.")
    ],
    name: Annotated[
        str, typer.Argument(help="The model's name. Optional for claude-code and codex.")
    ] = "",
    base_url: Annotated[
        str | None, typer.Option(help="The server. Optional for anthropic.")
    ] = None,
    key_command: Annotated[str | None, typer.Option(help="A command that prints the key.")] = None,
    store_key: Annotated[
        bool, typer.Option("--store-key", help="Read a key from the terminal into the keyring.")
    ] = False,
    context_tokens: Annotated[int | None, typer.Option(help="The server's context size.")] = None,
    effort: Annotated[
        str | None, typer.Option(help="How hard it reasons, such as low, medium or high.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Choose a model, after being told what will be sent where. Sends nothing unasked."""
    from memcal_tui.api.owner import backlog_catch_up, dreaming
    from memcal_tui.cli.commands.dream import catch_up_now
    from memcal_tui.cli.output import require_yes, say
    from memcal_tui.cli.source_questions import ask_secret

    home = Home()
    chosen = dreaming.checked_model(
        provider=provider,
        name=name,
        base_url=base_url,
        key_command=key_command,
        context_tokens=context_tokens,
        effort=effort,
    )
    if store_key and chosen.traits.program:
        raise Refusal(f"{chosen.traits.label} uses its own login. Leave out --store-key.")
    say(dreaming.disclosure(chosen))
    require_yes("Use this model?", already=yes)
    if not store_key and not dreaming.has_key(chosen):
        if key_command or not sys.stdin.isatty():
            raise Refusal(
                f"There is no working key for {chosen.host}, so nothing was changed. "
                "Pass a --key-command that prints it, or --store-key."
            )
        store_key = True
    dreaming.choose_model(home, chosen, ask_secret("Key") if store_key else None)
    say("Chosen. 'memcal dream --dry-run' shows exactly what it would get.")
    if backlog := backlog_catch_up.estimate(home):
        say(backlog.offer)
        if not yes and sys.stdin.isatty() and typer.confirm("Do that now?"):
            catch_up_now(home)


def none() -> None:
    """Use no model. Nothing is sent anywhere from now on."""
    from memcal_tui.api.owner import dreaming

    dreaming.choose_model(Home(), None)
    print(dreaming.disclosure(None))
