"""Applies mutes and exclusions to what is stored. `messages.hidden` is what every reader checks."""

from collections.abc import Collection, Iterable

from memcal_tui.archive.people import identity, same_person
from memcal_tui.archive.privacy import hidden_quotes, thread_names
from memcal_tui.flags import definition, links
from memcal_tui.store.database import Database, json_list, to_json

MUTED, PURGED = 1, 2
THREAD_HIDDEN = "coalesce(t.rule != 'unmute', t.platform_muted)"
"""SQL for whether thread `t` is muted or excluded."""


def strictest(rules: Iterable[str | None]) -> str | None:
    return max(rules, key=(None, "unmute", "mute", "exclude").index, default=None)


def sender_rules(db: Database) -> dict[str, str]:
    """Each ruled identity, with the same person's other addresses, to `mute` or `exclude`."""
    return {
        key: rule
        for sender, rule in db.rows("SELECT sender, rule FROM sender_rules ORDER BY rule DESC")
        for key in same_person(db, [sender])
    }


def sent_by(db: Database, identities: set[str]) -> tuple[str, list[str]]:
    """An SQL condition, with its parameters, for messages `m` from these identities."""
    db.connection.create_function("identity", 1, identity, deterministic=True)
    if not identities:
        return "0", []
    condition = f"(m.address IN {json_list()} OR identity(m.sender) IN {json_list()})"
    return condition, [to_json(list(identities))] * 2


def reapply(db: Database, now: float, thread: int | None = None) -> None:
    """Bring one thread, or the whole archive, in line with the rules."""
    ruled = set(sender_rules(db))
    by_sender, senders = sent_by(db, ruled)
    scope = "" if thread is None else f"AND m.thread_id = {thread:d}"
    flipped = db.column(
        f"""SELECT m.id FROM messages m CROSS JOIN threads t ON t.id = m.thread_id
        WHERE m.hidden != {PURGED} {scope} AND m.hidden != ({THREAD_HIDDEN} OR {by_sender})""",
        senders,
    )
    db.run(f"UPDATE messages SET hidden = NOT hidden WHERE id IN {json_list()}", [to_json(flipped)])
    definition.refresh(db, now, flipped)
    for thread_id in _with_muted_words(db, flipped) if thread is None else [thread]:
        withhold(db, thread_id, ruled)
    # A past event that has just lost its flags must say that it is not watched.
    links.touch_events(
        db,
        f"""lapses_at >= ? OR id IN (SELECT item_id FROM flag_counts) OR id IN (SELECT item_id
        FROM links WHERE thread_id IN (SELECT thread_id FROM messages WHERE id IN {json_list()}))""",
        [now, to_json(flipped)],
    )


def withhold(db: Database, thread_id: int, ruled: Collection[str]) -> None:
    """Keep muted senders' words out of the thread's name and out of other people's replies."""
    hidden_quotes.withhold(db, thread_id, thread_names.choose(db, thread_id), ruled)


def withhold_again(db: Database, message_ids: list[int]) -> None:
    """In the threads of these messages."""
    if ruled := set(sender_rules(db)):
        for thread_id in _with_muted_words(db, message_ids):
            withhold(db, thread_id, ruled)


def _with_muted_words(db: Database, message_ids: list[int]) -> list[int]:
    """The threads in which a change of senders' rules may hide or show more than these messages."""
    return db.column(
        f"""SELECT thread_id FROM messages WHERE id IN {json_list()}
        UNION SELECT m.thread_id FROM redactions r CROSS JOIN messages m ON m.id = r.message_id
        WHERE r.text IS NOT NULL""",
        [to_json(message_ids)],
    )
