import typer

from memcal_tui.home import Home


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True)
    for command in (install, remove, status):
        group.command()(command)
    about = "Keep collecting and dreaming with the app closed, through systemd or launchd."
    app.add_typer(group, name="service", help=about, rich_help_panel="Running")


def install() -> None:
    """Start the engine now, and at every login."""
    from memcal_tui.api.owner import dreaming
    from memcal_tui.engine import autostart

    home = Home()
    variable = dreaming.key_variable_in_use(home)
    made = autostart.install(home)
    print(f"Installed {made.file}. {made.manager} starts the engine now and at every login.")
    if variable:
        print(f"The service does not get {variable}. See 'memcal model set --store-key'.")


def remove() -> None:
    """Stop the service and delete its file. The home stays."""
    from memcal_tui.engine import autostart

    print("Removed the service." if autostart.remove(Home()) else "No service is installed.")


def status() -> None:
    """Say whether it is installed and running."""
    from memcal_tui.engine import autostart
    from memcal_tui.engine.supervisor import STALLED, is_running, is_stalled

    home = Home()
    found = autostart.status(home)
    if not found.installed:
        print("No service is installed. Add it with 'memcal service install'.")
    elif found.running:
        print(f"Installed and running ({found.file}).")
    else:
        print(f"Installed but not running ({found.file}). 'memcal service install' restarts it.")
    if is_stalled(home):
        print(f"The engine is {STALLED}.")
    else:
        print(f"{'An' if is_running(home) else 'No'} engine is serving this home.")
