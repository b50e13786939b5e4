"""Which messages a writer may name."""

from collections.abc import Collection

from memcal_tui.errors import Refusal
from memcal_tui.store.database import Database, json_list, to_json


def unknown(number: int) -> Refusal:
    return Refusal(
        f"There is no message M{number}. Use an id that 'activity' or 'search' returned."
    )


def require_known(db: Database, messages: Collection[int], writer: str) -> None:
    """A muted message does not exist for anyone but the owner."""
    missing = db.value(
        f"""SELECT value FROM {json_list()} WHERE NOT EXISTS (
            SELECT 1 FROM messages WHERE id = value AND (NOT hidden OR ?))""",
        [to_json(list(messages)), writer == "owner"],
    )
    if missing is not None:
        raise unknown(missing)
