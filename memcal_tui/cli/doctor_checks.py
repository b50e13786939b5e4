"""Runs the checks of `memcal doctor` in order, adding those of the engine and assistants."""

from collections.abc import Callable
from functools import partial

from memcal_tui.api.failures import describe
from memcal_tui.api.owner import health
from memcal_tui.api.owner.health import Finding, Findings
from memcal_tui.assistants import client, connect
from memcal_tui.engine.supervisor import is_running
from memcal_tui.home import Home


def findings(home: Home) -> Findings:
    essential = {
        "home": health.check_home,
        "config": health.check_config,
        "database": health.check_database,
    }
    others = {
        "engine": _engine,
        "sources": health.check_sources,
        "assistants": _assistants,
        "publishing and alerts": health.check_outlets,
        "dream": health.check_dream,
    }
    sound = True
    for subject, check in essential.items():
        for finding in _guarded(home, subject, check):
            sound = sound and (finding.level != "fault" or subject == "home")
            yield finding
    for subject, check in others.items() if sound else ():
        yield from _guarded(home, subject, check)


def _guarded(home: Home, subject: str, check: Callable[[Home], Findings]) -> Findings:
    try:
        yield from check(home)
    except Exception as error:
        yield Finding("fault", subject, describe(error, home.path))


def _engine(home: Home) -> Findings:
    if not is_running(home):
        says = "Not running, so nothing is collected. Open the app, or install the service."
        yield Finding("advice", "engine", says, "memcal service install")
        return
    try:
        client.Client(str(home.path), ["false"], "doctor").call("brief", {})
        yield Finding("ok", "engine", "Running, and its socket answers.")
    except client.Failure:
        yield Finding(
            "fault",
            "engine",
            "Its socket gives no brief. Quit it and start it again.",
            "memcal serve",
        )


def _assistants(home: Home) -> Findings:
    connections = connect.status(home)
    if not connections:
        yield Finding("advice", "assistants", "None is connected.", "memcal connect HOST")
    for connection in connections:
        if connection.is_older:
            yield from _guarded(home, connection.target.host, partial(_mend, connection.target))
            continue
        says = connection.problem or f"Connected {connection.target.reach}."
        yield Finding("fault" if connection.problem else "ok", connection.target.host, says)


def _mend(target: connect.Target, home: Home) -> Findings:
    """The owner agreed to this connection. It only gets the settings that it needs today."""
    plan = connect.plan(home, target)
    connect.apply(home, plan)
    says = f"An earlier release connected it {target.reach}. It is now mended:"
    changes = (f"        {edit.path}: {edit.summary}" for edit in plan.edits)
    yield Finding("advice", target.host, "\n".join([says, *changes, f"      {plan.afterwards}"]))
