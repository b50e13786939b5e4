"""Erases the saved text of dream's calls. Plain SQL, since a turn may wait for an expiry."""

from collections.abc import Collection

from memcal_tui.store.database import Database, json_list, to_json


def forget(db: Database, message_ids: Collection[int]) -> None:
    """Erase the saved inputs and answers that hold these messages. Call inside a transaction."""
    holding = f"SELECT DISTINCT call_id FROM dream_shown WHERE message_id IN {json_list()}"
    erase_calls(db, db.column(holding, [to_json(list(message_ids))]))


def erase_calls(db: Database, call_ids: list[int]) -> None:
    listed = [to_json(call_ids)]
    db.run(
        f"""UPDATE dream_calls SET (instructions, agenda, prompt, answer) = ('', '', '', ''),
        events = '[]', verdicts = '[]', erased = 1, settled = 1 WHERE id IN {json_list()}""",
        listed,
    )
    db.run(f"DELETE FROM dream_shown WHERE call_id IN {json_list()}", listed)
