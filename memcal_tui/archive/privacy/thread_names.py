"""A thread takes its name only from messages that are not hidden.

A chat's name belongs to every message that bears it. A mail's subject belongs to the first mail
with it: replies only repeat it, so it is hidden when that mail is.
"""

from bisect import bisect_right

import msgspec

from memcal_tui.archive import thread_rows
from memcal_tui.archive.privacy import redactions
from memcal_tui.store.database import Database
from memcal_tui.text import one_line

WITHHELD_NAME, PURGED_NAME = "(name withheld)", "(purged)"


class BorneName(msgspec.Struct, gc=False):
    """The name under which one message came."""

    message_id: int
    hidden: int
    sent_at: float
    history: bool
    name: str
    is_subject: bool


def of_messages(db: Database, thread_id: int) -> list[BorneName]:
    """In order of arrival, without those that are purged."""
    spans = db.rows(
        "SELECT message_id, name FROM thread_names WHERE thread_id = ? ORDER BY 1", [thread_id]
    ) or db.rows("SELECT 0, name FROM threads WHERE id = ?", [thread_id])
    starts = [start for start, _ in spans]
    found = []
    for m in redactions.headings(db, thread_id):
        subject = m.subject or (m.text and one_line(m.text.partition("\n")[0]))
        name = subject or spans[max(bisect_right(starts, m.id) - 1, 0)][1]
        found.append(BorneName(m.id, m.hidden, m.sent_at, m.history, name, bool(subject)))
    return found


def subject_authors(borne: list[BorneName]) -> dict[str, BorneName]:
    """Each subject, in lower case, to the first mail with it."""
    subjects = {one.name.casefold() for one in borne if one.is_subject}
    mails = (one for one in borne if one.name.casefold() in subjects)
    newest_first = sorted(mails, key=lambda one: (one.sent_at, one.message_id), reverse=True)
    return {one.name.casefold(): one for one in newest_first}


def note_change(db: Database, thread_id: int, message_id: int, name: str) -> None:
    """From this message on, the thread's messages bear this name."""
    _keep_first_name(db, thread_id)
    db.run("INSERT OR REPLACE INTO thread_names VALUES (?, ?, ?)", [thread_id, message_id, name])


def rename(db: Database, thread_id: int, name: str) -> None:
    _keep_first_name(db, thread_id)
    db.run("UPDATE threads SET name = ? WHERE id = ?", [name, thread_id])


def choose(db: Database, thread_id: int, *, purged: bool = False) -> set[str]:
    """Name the thread after its newest message that may be seen.

    Returns the subjects, in lower case, that are muted.
    """
    borne = of_messages(db, thread_id)
    thread = thread_rows.by_ids(db, [thread_id])[thread_id]
    muted = set()
    in_doubt = purged or (not thread.hidden and any(one.hidden for one in borne))
    fallback = WITHHELD_NAME if borne else PURGED_NAME
    if not thread.hidden:
        muted = {subject for subject, author in subject_authors(borne).items() if author.hidden}
        borne = [one for one in borne if not one.hidden and one.name.casefold() not in muted]
    named = [one for one in borne if one.name]
    newest = max(
        named, key=lambda m: (not (m.history and m.is_subject), m.message_id), default=None
    )
    name = newest.name if newest else fallback if in_doubt else None
    if name and name != thread.name:
        rename(db, thread_id, name)
    return muted


def forget(db: Database, thread_id: int, purged_subjects: set[str]) -> bool:
    """After a purge, erase these subjects and the names that no message bears any more.

    Says whether there were any.
    """
    _keep_first_name(db, thread_id)
    borne = {"", *(one.name for one in of_messages(db, thread_id))}
    spans = db.rows("SELECT message_id, name FROM thread_names WHERE thread_id = ?", [thread_id])
    gone = [
        (thread_id, message_id)
        for message_id, name in spans
        if name not in borne or name.casefold() in purged_subjects
    ]
    db.run_many("UPDATE thread_names SET name = '' WHERE thread_id = ? AND message_id = ?", gone)
    choose(db, thread_id, purged=True)
    return bool(gone or purged_subjects)


def _keep_first_name(db: Database, thread_id: int) -> None:
    db.run(
        "INSERT OR IGNORE INTO thread_names SELECT id, 0, name FROM threads WHERE id = ?",
        [thread_id],
    )
