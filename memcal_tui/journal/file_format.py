"""Where a snapshot goes in the journal, and how it reads there."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from memcal_tui.plans.model import SERIES, to_iso
from memcal_tui.store.database import from_json
from memcal_tui.text import printable

_FOLDERS = {"E": "events", "L": "loose_ends", "N": "notes"}
"""By the letter of the id. Any other kind of item goes in `items`, as its snapshot reads."""
_ID = re.compile(r"[A-Z]\d+")
_A_FOLDER = 100
"""Each commit stores its folder's listing again, so folders stay small."""


def path(subject: str) -> str:
    if not _ID.fullmatch(subject):
        return f"{subject}.toml"
    first = int(subject[1:]) // _A_FOLDER * _A_FOLDER
    return f"{_FOLDERS.get(subject[0], 'items')}/{first:04}/{subject}.json"


def content(subject: str, state: str) -> bytes:
    if not _ID.fullmatch(subject):
        return state.encode()
    shown = from_json(state)
    if readable := {"E": _event, "L": _loose_end}.get(subject[0]):
        shown = readable(shown)
    return printable(msgspec.json.format(msgspec.json.encode(shown)).decode() + "\n").encode()


def _event(state: dict[str, Any]) -> dict[str, Any]:
    """Times are on the event's own clock, so that the file is the same wherever it is written."""
    plan = state["plan"]
    zone = ZoneInfo(plan["zone"])

    def described(scope: str, fields: dict[str, Any]) -> dict[str, Any]:
        values = {
            field: to_iso(value, zone) if value and field in ("start", "end") else value
            for field, value in fields.items()
            if value or scope
        }
        return _with_evidence(values, state["evidence"].get(scope, {}))

    overrides = {key: described(key, fields) for key, fields in plan.pop("overrides").items()}
    return described(SERIES, plan) | ({"occurrences": overrides} if overrides else {})


def _loose_end(state: dict[str, Any]) -> dict[str, Any]:
    values = {field: value for field, value in state["plan"].items() if value}
    return _with_evidence(values, state["evidence"][SERIES])


def _with_evidence(values: dict[str, Any], stamps: dict[str, Any]) -> dict[str, Any]:
    evidence = {
        field: _stamp(at, message)
        for field, (at, message, _) in sorted(stamps.items())
        if field in values
    }
    return values | {"evidence": evidence}


@lru_cache(maxsize=16)
def _stamp(at: float, message_id: int) -> str:
    """Most of an item's fields have the same one."""
    source = f"M{message_id}" if message_id else "no message"
    return f"{source}, {datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC"
