"""Applies a saved answer, a thread at a time. Only what the model accounted for is cleared."""

from memcal_tui.archive import incidents, messages, thread_rows
from memcal_tui.dream import calibration
from memcal_tui.dream.records import Call, ThreadPart, call_records
from memcal_tui.dream.review import (
    answer_schema,
    duplicate_pass,
    findings,
    reread_queue,
    retry,
    unread,
)
from memcal_tui.dream.review.findings import Shown
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts, links, reviews
from memcal_tui.home import Home
from memcal_tui.memory import events, kinds
from memcal_tui.memory.changes import recent_changes
from memcal_tui.memory.items.item_drafts import Result
from memcal_tui.memory.items.reviewing import review
from memcal_tui.store import dream_status
from memcal_tui.store.database import Database, json_list, to_json
from memcal_tui.text import counted, one_line

_OF_AN_EVENT = (answer_schema.Correction, answer_schema.NewOccurrence, answer_schema.NotAttending)


def settle(home: Home, call: Call) -> None:
    """Each thread's changes, review and progress are one transaction, so a kill repeats none."""
    db = home.db
    answer = answer_schema.parse(call_records.texts(db, call.id).answer)
    shown = shown_in(db, call)
    for part in call.parts[call.parts_settled :]:
        with db.writing():
            if call_records.is_erased(db, call.id):
                return
            reviewed, verdicts = _settle_thread(home, call, part, answer, shown)
            call_records.mark_part_settled(db, call.id, verdicts, reviewed)
        db.give_way()


def shown_in(db: Database, call: Call, *, draft: bool = False) -> Shown:
    return Shown(call_records.shown_messages(db, call.id), set(call.events), draft)


def said_of(
    answer: answer_schema.Answer, part: ThreadPart
) -> tuple[list[answer_schema.Finding], set[int]]:
    """The thread's findings, and which of its messages the model says that it read.

    A finding filed under another thread is this one's too, if it cites these messages.
    """
    own = [entry for entry in answer.threads if entry.thread.strip() == f"T{part.thread}"]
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
    kind = "L" if isinstance(finding, answer_schema.OfLooseEnd) else "E"
    made = [f"{letter}{n}" for letter, n in ((kind, result.item_id), ("C", result.change)) if n]
    why = f" ({one_line(result.reason)})" if result.reason else ""
    return " ".join([f"{what}: {result.outcome}", *made]) + why


def _settle_thread(
    home: Home, call: Call, part: ThreadPart, answer: answer_schema.Answer, shown: Shown
) -> tuple[int, list[str]]:
    db = home.db
    before = recent_changes.last_change_id(db)
    found, read = said_of(answer, part)
    held, verdicts = {*part.cut, *unread.vanished_entries(db, part.messages)}, []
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
        # The gate does not look for new loose ends, so finding one says nothing of its rungs.
        if not isinstance(finding, answer_schema.NewLooseEnd | answer_schema.Unsettled):
            changed |= isinstance(result, Result) and _altered_an_event(result)
    duplicate_pass.enlist(db, before)
    cleared = messages.visible_ids(db, read - held)
    asked = {message for other in call.parts for message in other.messages}
    # A write covers what it cites. One good answer must not clear a message behind a bad one.
    reviews.take_back(db, home.clock.now(), before, asked.difference(cleared))
    if cleared:
        calibration.record_outcome(home, part.thread, cleared, changed)
        review(home, "dream", cleared, reason="nightly review")
        reread_queue.remove(db, cleared)
    unread.mark_read(db, read, call.reader)
    if read:
        retry.note_success(db, part.thread)
    if missed := len(part.messages) - len(read):
        verdicts.append(f"T{part.thread}: {counted(missed, 'message')} not accounted for")
    verdicts += [f"T{part.thread}: M{cut} is too long to be read whole" for cut in part.cut]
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
        source = thread_rows.by_ids(db, [part.thread])[part.thread].source
        if result.item_id in foreseen:
            incidents.success(db, now, "unforeseen_change", source)
        else:
            incidents.failure(db, now, "unforeseen_change", source, occasion)
    return result


def _altered_an_event(result: Result) -> bool:
    return bool(result.item_id and (result.outcome == "applied" or result.applied))


def _newer_than_what_stands(db: Database, result: Result, cited: set[int]) -> list[int]:
    """A value that lost to newer evidence explains no message that is newer still."""
    if not (result.item_id and result.superseded):
        return []
    stamps = kinds.load(db, result.item_id).stamps.values()
    standing = [of[field] for of in stamps for field in result.superseded if field in of]
    oldest = min(((stamp.at, stamp.message) for stamp in standing), default=(0, 0))
    found = messages.by_ids(db, cited, hidden_too=True, chars=0)
    return [message.id for message in found if (message.said_at, message.id) > oldest]


def _foreseen(db: Database, call: Call, part: ThreadPart) -> set[int]:
    """Events that are flagged, were until this run reviewed them, or are linked to the thread."""
    since = [to_json(call.events), dream_status.run(db, call.run_id).began_at]
    reviewed = events.select(db, f"id IN {json_list()} AND reviewed_at >= ?", since)
    linked = links.linked_items(db, [part.thread])
    return counts.flagged_items(db, checked_too=True) | linked | {event.id for event in reviewed}


def _behind(part: ThreadPart, finding: answer_schema.Finding) -> set[int]:
    return _among(part, [quote.message for quote in finding.evidence])


def _among(part: ThreadPart, public: list[str]) -> set[int]:
    named = {name.strip() for name in public}
    return {message for message in part.messages if f"M{message}" in named}
