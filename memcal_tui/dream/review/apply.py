"""Applies a saved answer, a thread at a time. Only what the model accounted for is cleared."""

from collections.abc import Collection

from memcal_tui.archive import incidents
from memcal_tui.dream import calibration, records
from memcal_tui.dream.records import Call, ThreadPart
from memcal_tui.dream.review import answer_schema, duplicate_pass, findings, retry
from memcal_tui.dream.review.findings import Shown
from memcal_tui.errors import Refusal
from memcal_tui.flags import definition
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.items.item_drafts import Result
from memcal_tui.memory.items.reviewing import review
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import counted, one_line

_OF_AN_EVENT = (answer_schema.Correction, answer_schema.NewOccurrence, answer_schema.NotAttending)


def settle(home: Home, call: Call) -> None:
    """Each thread's changes, review and progress are one transaction, so a kill repeats none."""
    db = home.db
    answer = answer_schema.parse(records.texts(db, call.id).answer)
    shown = shown_in(db, call)
    for part in call.parts[call.parts_settled :]:
        with db.writing():
            if db.value("SELECT erased FROM dream_calls WHERE id = ?", [call.id]):
                return
            reviewed, verdicts = _settle_thread(home, call, part, answer, shown)
            note(db, call, verdicts, reviewed)
        db.give_way()


def shown_in(db: Database, call: Call, *, draft: bool = False) -> Shown:
    messages = db.column("SELECT message_id FROM dream_shown WHERE call_id = ?", [call.id])
    return Shown(set(messages), set(call.events), draft)


def note(db: Database, call: Call, verdicts: list[str], reviewed: int = 0) -> None:
    """Record that the call's next part is settled."""
    (saved,) = records.calls(db, "id = ?", [call.id])
    done = saved.parts_settled + 1
    db.run(
        """UPDATE dream_calls SET parts_settled = ?, settled = ?, reviewed = reviewed + ?,
        verdicts = ? WHERE id = ? AND NOT erased""",
        [done, done == len(call.parts), reviewed, to_json(saved.verdicts + verdicts), call.id],
    )


def said_of(
    answer: answer_schema.Answer, part: ThreadPart
) -> tuple[list[answer_schema.Finding], set[int]]:
    """The thread's findings, and which of its messages the model says that it read.

    A finding filed under another thread is this one's too, if it cites these messages.
    """
    own = [each for each in answer.threads if each.thread.strip() == f"T{part.thread}"]
    found = [
        finding
        for entry in answer.threads
        for finding in entry.findings
        if entry in own or _behind(part, finding)
    ]
    return found, _among(part, [message for entry in own for message in entry.read])


def verdict(part: ThreadPart, finding: answer_schema.Finding, result: Result | Refusal) -> str:
    what = f"T{part.thread} {str(finding.__struct_config__.tag).replace('_', ' ')}"
    if isinstance(result, Refusal):
        return f"{what}: refused. {one_line(str(result))}"
    made = [f"{letter}{n}" for letter, n in (("E", result.event), ("C", result.change)) if n]
    why = f" ({one_line(result.reason)})" if result.reason else ""
    return " ".join([f"{what}: {result.outcome}", *made]) + why


def _settle_thread(
    home: Home, call: Call, part: ThreadPart, answer: answer_schema.Answer, shown: Shown
) -> tuple[int, list[str]]:
    db = home.db
    before = db.value("SELECT coalesce(max(id), 0) FROM changes")
    found, read = said_of(answer, part)
    held, verdicts = {*part.cut, *_vanished_entries(db, part)}, []
    changed = False
    for finding in found:
        result = _applied(home, call, part, finding, shown)
        verdicts.append(verdict(part, finding, result))
        if isinstance(result, Refusal) or (
            result.outcome == "proposed" and not isinstance(finding, answer_schema.Fact)
        ):
            # If it names none of these, the change that the model saw may be in any of them.
            held.update(_behind(part, finding) or part.messages)
        else:
            held.update(_newer_than_what_stands(db, result, _behind(part, finding)))
        changed |= isinstance(result, Result) and _altered_an_event(result)
    duplicate_pass.enlist(db, before)
    visible = f"SELECT id FROM messages WHERE id IN {json_list()} AND NOT hidden"
    cleared = db.column(visible, [to_json(sorted(read - held))])
    asked = {message for other in call.parts for message in other.messages}
    _keep_open(home, before, asked.difference(cleared))
    if cleared:
        calibration.record_outcome(home, part.thread, cleared, changed)
        review(home, "dream", cleared, reason="nightly review")
        db.run(f"DELETE FROM dream_queue WHERE message_id IN {json_list()}", [to_json(cleared)])
    db.run_many(
        "INSERT OR REPLACE INTO dream_reads VALUES (?, ?)", [(each, call.reader) for each in read]
    )
    if read:
        retry.note_success(db, part.thread)
    if missed := len(part.messages) - len(read):
        verdicts.append(f"T{part.thread}: {counted(missed, 'message')} not accounted for")
    verdicts += [f"T{part.thread}: M{each} is too long to be read whole" for each in part.cut]
    return len(cleared), verdicts


def _applied(
    home: Home, call: Call, part: ThreadPart, finding: answer_schema.Finding, shown: Shown
) -> Result | Refusal:
    db, now, occasion = home.db, home.clock.now(), f"dream {call.run_id}"
    foreseen = _foreseen(db, call, part) if isinstance(finding, _OF_AN_EVENT) else None
    try:
        result = findings.apply(home, finding, shown)
    except Refusal as refusal:
        incidents.failure(db, now, "refused_write", "dream", occasion)
        return refusal
    if result.outcome == "applied":
        incidents.success(db, now, "refused_write", "dream")
    if _altered_an_event(result) and foreseen is not None:
        source = db.value(
            "SELECT s.name FROM threads t JOIN sources s ON s.id = t.source_id WHERE t.id = ?",
            [part.thread],
        )
        if result.event in foreseen:
            incidents.success(db, now, "unforeseen_change", source)
        else:
            incidents.failure(db, now, "unforeseen_change", source, occasion)
    return result


def _altered_an_event(result: Result) -> bool:
    return bool(result.event and (result.outcome == "applied" or result.applied))


def _newer_than_what_stands(db: Database, result: Result, cited: set[int]) -> list[int]:
    """A value that lost to newer evidence explains no message that is newer still."""
    if not (result.event and result.superseded):
        return []
    stamps = events.load(db, result.event).stamps.values()
    standing = [of[field] for of in stamps for field in result.superseded if field in of]
    return db.column(
        f"""SELECT id FROM messages WHERE id IN {json_list()}
        AND (min(sent_at, arrived_at), id) > (?, ?)""",
        [to_json(list(cited)), *min(((s.at, s.message) for s in standing), default=(0, 0))],
    )


def _foreseen(db: Database, call: Call, part: ThreadPart) -> set[int]:
    """Events that are flagged, were until this run reviewed them, or are linked to the thread."""
    return set(
        db.column(
            f"""SELECT item_id FROM flag_counts
            UNION SELECT item_id FROM links WHERE thread_id = ?
            UNION SELECT id FROM items WHERE id IN {json_list()}
            AND reviewed_at >= (SELECT began_at FROM dream_runs WHERE id = ?)""",
            [part.thread, to_json(call.events), call.run_id],
        )
    )


def _keep_open(home: Home, after_change: int, messages: Collection[int]) -> None:
    """A write covers what it cites. One good answer must not clear a message behind a bad one."""
    covered = home.db.column(
        f"""DELETE FROM reviews WHERE change_id > ? AND +message_id IN {json_list()}
        RETURNING message_id""",
        [after_change, to_json(list(messages))],
    )
    definition.refresh(home.db, home.clock.now(), covered)


def _vanished_entries(db: Database, part: ThreadPart) -> list[int]:
    """Nothing in the text says whether the plan is off, so only the owner can clear these."""
    return db.column(
        f"SELECT id FROM messages WHERE id IN {json_list()} AND kind = 'calendar' AND deleted",
        [to_json(part.messages)],
    )


def _behind(part: ThreadPart, finding: answer_schema.Finding) -> set[int]:
    return _among(part, [each.message for each in finding.evidence])


def _among(part: ThreadPart, public: list[str]) -> set[int]:
    named = {each.strip() for each in public}
    return {message for message in part.messages if f"M{message}" in named}
