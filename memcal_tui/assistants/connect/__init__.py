"""Connects a host: plan, show, apply, then try it. The app and `memcal doctor` call these too."""

from contextlib import suppress
from pathlib import Path

import msgspec

from memcal_tui.assistants.connect import (
    coding_setup,
    hermes_setup,
    openclaw_setup,
    plugin,
    project,
)
from memcal_tui.assistants.connect.edits import Edit
from memcal_tui.assistants.connect.target import CHAT_HOSTS, HOSTS, Target, settings_folder
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.text import one_line

__all__ = [
    "CHAT_HOSTS",
    "HOSTS",
    "HostStatus",
    "SetupPlan",
    "Target",
    "apply",
    "plan",
    "status",
    "target",
    "try_out",
]

_RECORD_NAME = "connections.json"
_REVISION = 2
"""Raised when a release changes what it installs, so that `memcal doctor` mends older settings."""
_PLUGINS = {"hermes": hermes_setup, "openclaw": openclaw_setup}
_READS = (
    "{host} and the model behind it will get your plans on every turn, {where}. Through its tools "
    "it can read all your archived mail, chats, calendars and notes, except what is muted or "
    "restricted, and it can add and correct plans, without asking you. Your prompts and its "
    "replies are archived in {home}, with keys and passwords masked."
)


class SetupPlan(msgspec.Struct, frozen=True):
    target: Target
    connecting: bool
    edits: list[Edit]
    """Only those that would change something."""
    reads: str
    """What the assistant will be able to read and do."""
    afterwards: str
    """What is left for the owner to do in the host."""


class HostStatus(msgspec.Struct, frozen=True):
    target: Target
    problem: str | None
    """With its remedy."""
    is_older: bool = False
    """An earlier release connected it, and it is still in use."""


def target(
    home: Home,
    host: str,
    *,
    everywhere: bool = False,
    folder: Path | None = None,
    owners: list[str] | None = None,
) -> Target:
    """For a coding assistant, the project around `folder` (the working folder) or everywhere."""
    if host not in HOSTS:
        raise Refusal(f"There is no host '{one_line(host, 40)}'. Use one of: {', '.join(HOSTS)}.")
    if owners and host not in CHAT_HOSTS:
        raise Refusal("--owner is for the chat platforms of Hermes and OpenClaw. Leave it out.")
    root = None if everywhere or host in CHAT_HOSTS else project.root(folder or Path.cwd())
    if root and host == "claude-code":
        # It keeps one set of private settings for a repository and all of its worktrees.
        root = project.main_checkout(root)
    found = Target(host, settings_folder(host), str(root) if root else None)
    if owners is None:
        owners = next((known.owners for known in _recorded(home) if known.same_place(found)), [])
    return msgspec.structs.replace(found, owners=plugin.checked_owners(owners), revision=_REVISION)


def plan(home: Home, chosen: Target, *, connecting: bool = True) -> SetupPlan:
    """Changes nothing. Refuses if a file that it would change cannot be understood."""
    adapter = _PLUGINS.get(chosen.host, coding_setup)
    edits = [edit for edit in adapter.edits(home, chosen, connecting) if edit.is_needed()]
    reads = _READS.format(host=HOSTS[chosen.host], where=chosen.reach, home=home.path)
    return SetupPlan(chosen, connecting, edits, reads, adapter.afterwards(chosen))


def apply(home: Home, planned: SetupPlan) -> None:
    with locked(home.lock_path("connections")):
        for edit in planned.edits:
            edit.apply()
        others = [known for known in _recorded(home) if not known.same_place(planned.target)]
        current = msgspec.structs.replace(planned.target, revision=_REVISION)
        kept = [*others, current] if planned.connecting else others
        record = msgspec.json.encode(kept).decode()
        Edit(home.path / _RECORD_NAME, "", lambda _: record).apply()


def try_out(home: Home, chosen: Target) -> list[str]:
    """Runs what was installed as the host would, archiving nothing. Says what worked, or raises."""
    from memcal_tui.assistants.connect import trial

    if chosen.host in CHAT_HOSTS:
        return trial.of_hermes(chosen) if chosen.host == "hermes" else trial.of_openclaw(chosen)
    return trial.of_coding(home, chosen)


def status(home: Home) -> list[HostStatus]:
    """Each connection made from this home, and whether the host's settings still hold it."""
    found = []
    for known in _recorded(home):
        problem, is_older = None, False
        try:
            if known.project and not Path(known.project).is_dir():
                continue
            if edits := plan(home, known).edits:
                problem = f"{edits[0].path} is missing or out of date. Run {known.how_to_connect}."
                adapter = _PLUGINS.get(known.host, coding_setup)
                if is_older := known.revision < _REVISION and adapter.is_installed(home, known):
                    problem = "An earlier release connected it. Run 'memcal doctor' to mend it."
        except (MemcalError, OSError) as error:
            problem = str(error)
        found.append(HostStatus(known, problem, is_older))
    return found


def _recorded(home: Home) -> list[Target]:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((home.path / _RECORD_NAME).read_bytes(), type=list[Target])
    return []
