"""Dream, as the interfaces call it. Reading is light; the review is loaded when it is run."""

import os
import shutil
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

import msgspec

from memcal_tui import config, secrets
from memcal_tui.api.failures import describe
from memcal_tui.api.owner.dream_times import next_dream
from memcal_tui.archive import thread_rows
from memcal_tui.dream import records
from memcal_tui.dream.dream_config import Model, chosen_model
from memcal_tui.dream.llm import api_keys
from memcal_tui.dream.llm.providers import PROVIDERS
from memcal_tui.dream.records import KEPT_DAYS, Call, Texts
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.locks import locked
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change_history import LogEntry
from memcal_tui.store import dream_status
from memcal_tui.store.dream_status import Run

if TYPE_CHECKING:
    from memcal_tui.dream.records import PlannedCall
    from memcal_tui.dream.review.shortfall import Shortfall

__all__ = ["KEPT_DAYS", "Call", "Model", "Run", "Texts", "next_dream"]

_ANY_MODEL = Model("anthropic", "none")
_LOCK_WAITS = 5
_LOCK_WAIT_SECONDS = 0.05


def dream(
    home: Home,
    progress: Callable[[str, float | None], None] = lambda step, share: None,
    stop: threading.Event | None = None,
    *,
    cause: str = "owner",
    again: bool = False,
) -> Run:
    """Tonight's pass, now. Blocks. A model's failure is in the run's `error`, not raised.

    `again` also sends the messages that an earlier dream read and left open.
    """
    from memcal_tui.dream.nightly import NightlyRun
    from memcal_tui.dream.review.unread import forget_reads

    stop = stop or threading.Event()
    # `is_dreaming` holds the lock for an instant.
    for _ in range(_LOCK_WAITS):
        with locked(home.lock_path("dream"), wait=False) as held:
            if held:
                if again:
                    with home.db.writing():
                        forget_reads(home.db)
                night = NightlyRun(home, progress, stop, lambda error: describe(error, home.path))
                return night.run(cause)
        stop.wait(_LOCK_WAIT_SECONDS)
    raise Refusal("A dream is already running on this home. Wait for it to end.")


def is_dreaming(home: Home) -> bool:
    return home.is_held("dream")


def preview(home: Home) -> "list[PlannedCall]":
    """The calls that a dream would make now. With no model chosen, those that one would get."""
    from memcal_tui.dream.review import review_loop

    with home.db.reading():
        return list(review_loop.preview(home, model(home) or _ANY_MODEL))


def left_out(home: Home, previewed: "list[PlannedCall]") -> "Shortfall":
    """The unread messages that the budget keeps out of those calls."""
    from memcal_tui.dream.review import shortfall

    with home.db.reading():
        return shortfall.after(home, model(home) or _ANY_MODEL, previewed)


def draft_correction(
    home: Home, thread: int, stop: threading.Event | None = None
) -> list[LogEntry]:
    """Ask the model about one thread. Blocks. Returns the proposals, or none if it saw no change.

    They wait for the owner's `memory.decisions.confirm` or `reject`. A failed call raises.
    """
    from memcal_tui.dream.review.thread_draft import draft

    if (chosen := model(home)) is None:
        raise Refusal("No model is chosen, so nothing was sent. Choose one with 'memcal model'.")
    proposals = draft(
        home, chosen, thread_rows.current_id(home.db, thread), stop or threading.Event()
    )
    return [change_history.entry(home.db, change) for change in dict.fromkeys(proposals)]


def calibration(home: Home, action: Literal["report", "calibrate", "revert"]) -> str:
    """Explains the gate's thresholds, moves one, or drops every move. Returns what to show."""
    from memcal_tui.dream.calibration import calibrate, report, revert

    if action == "revert":
        return f"Reverted the calibrated thresholds (C{revert(home)})."
    return calibrate(home) if action == "calibrate" else report(home)


def runs(home: Home, limit: int = 50) -> list[Run]:
    """Newest first, drafts among them."""
    return dream_status.runs(home.db, limit)


def find_run(home: Home, run_id: int | None) -> Run:
    """With None, the last, even if it is a draft."""
    found = dream_status.run(home.db, run_id) if run_id else next(iter(runs(home, 1)), None)
    if found is None:
        raise Refusal("No dream has run yet. Start one with 'memcal dream'.")
    return found


def last_dream(home: Home) -> Run | None:
    return dream_status.last_dream(home.db)


def changes_of(home: Home, run: Run) -> list[LogEntry]:
    return records.changes(home.db, run)


def calls_of(home: Home, run: Run) -> list[Call]:
    from memcal_tui.dream.records import call_records

    return call_records.of_run(home.db, run.id)


def texts_of(home: Home, call: Call) -> Texts:
    """Other people's text: pass it through `text.printable` before showing it."""
    from memcal_tui.dream.records import call_records

    return call_records.texts(home.db, call.id)


def model(home: Home) -> Model | None:
    return chosen_model(home.config)


def checked_model(**settings: object) -> Model:
    """From the keys of `[model]`; empty ones are left out. Nothing is saved or contacted."""
    try:
        return msgspec.convert({key: value for key, value in settings.items() if value}, Model)
    except msgspec.ValidationError as error:
        raise Refusal(f"That model cannot be used: {error}.") from error


def disclosure(chosen: Model | None) -> str:
    """What will be sent where. Show it, and get a yes, before `choose_model`."""
    if chosen is None:
        return "No model is chosen. Nothing is sent anywhere, and dream reviews no messages."
    where = f"to {chosen.host}, over the network, under its operator's terms and at your cost"
    if chosen.is_local:
        where = (
            f"to {chosen.address}, on this machine. It stays here unless that server forwards it"
        )
    elif chosen.traits.program:
        where = (
            f"through {chosen.traits.label} to {chosen.host}, on that program's login, and counts "
            "against your plan's limits. The program gets no shell and saves no conversation"
        )
    if chosen.provider == "codex":
        where += ". Codex adds your global AGENTS.md, if you have one"
    return (
        f"Each night, and when you ask for a dream or a draft, this goes to the model "
        f"{chosen.name}: the text, senders and times of unreviewed messages and of earlier ones "
        "in their threads; what you told your assistant that may concern a plan; your aliases; and "
        "your upcoming events, with their people, places and quoted evidence.\n"
        f"It is sent {where}.\n"
        "Never sent: muted threads and senders, your assistant's replies, and notes."
    )


def choose_model(home: Home, chosen: Model | None, key: str | None = None) -> None:
    """None stops all sending. A key goes to the system's keyring, never to the config."""
    if chosen and key:
        secrets.to_keyring(api_keys.account(chosen), key)
    with config.editing(home.config_path) as document:
        document.pop("model", None)
        if chosen:
            document["model"] = msgspec.to_builtins(chosen)


def key_variable_in_use(home: Home) -> str | None:
    """The environment variable that gives the chosen model its key here, if one does."""
    chosen = model(home)
    variable = chosen.traits.key_variable if chosen and not chosen.key_command else None
    return variable if variable and variable in os.environ else None


def installed_programs() -> dict[str, str]:
    """The providers that are programs on this machine, with their names. None is started."""
    return {
        provider: traits.label
        for provider, traits in PROVIDERS.items()
        if traits.program and shutil.which(traits.program)
    }


def has_key(chosen: Model) -> bool:
    """Whether it has a key or needs none. May run the key command. A missing program raises."""
    if chosen.traits.program:
        return api_keys.key_for(chosen) is None
    try:
        api_keys.key_for(chosen)
    except MemcalError:
        return False
    return True
