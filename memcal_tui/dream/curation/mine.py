"""Mine: the failures of one signature become one caution."""

from memcal_tui.dream.curation.curator import Curator
from memcal_tui.memory.notes import records
from memcal_tui.text import one_line

_LESSONS = {
    "stale_answer": "an answer gave a plan's old details. Open memcal_activity for a flagged event "
    "before answering about it",
    "false_update": "a reply claimed an update that was not written. Report one only when the "
    "outcome is applied",
    "refused_write": "a write was refused. Quote an outside message or the owner word for word",
    "rejected_write": "the owner rejected a correction. Read the whole thread before correcting",
    "source_failure": "this source could not be checked, so plans from it may be out of date",
    "failed_prefetch": "a turn got no brief. Call memcal_brief whenever a turn comes without one",
    "unforeseen_change": "a plan changed with no flag. Check the unreviewed messages before "
    "calling a plan certain",
}
_UNMINED = "i.failed AND NOT EXISTS (SELECT 1 FROM note_evidence WHERE incident_id = i.id)"


def mine(curator: Curator) -> None:
    signatures = f"SELECT DISTINCT kind, subject FROM incidents i WHERE {_UNMINED} ORDER BY 1, 2"
    curator.each(curator.db.rows(signatures), _mine)


def _mine(curator: Curator, signature: tuple[str, ...]) -> None:
    db, (kind, subject), key = curator.db, signature, ":".join(signature)
    failures = db.rows(
        f"SELECT id, at FROM incidents i WHERE kind = ? AND subject = ? AND {_UNMINED} ORDER BY id",
        signature,
    )
    if not failures:
        return
    note, status = db.row(
        """SELECT id, status FROM notes WHERE key = ? AND kind != 'fact' AND NOT restricted
        AND merged_into IS NULL ORDER BY status != 'active', id""",
        [key],
    ) or (None, None)
    evidence = [f"I{incident}" for incident, _ in reversed(failures)]
    with curator.changing("mine", kind, (), evidence) as change:
        if note is None:
            said = one_line(subject), kind.replace("_", " "), _LESSONS[kind]
            note = records.create(change, "caution", key, said)
        elif status in ("superseded", "withdrawn"):
            # Only later failures raise it again, so the count starts afresh.
            change.set("notes", note, "kind", "caution")
            change.set("notes", note, "answered", failures[0][0] - 1)
        change.set("notes", note, "state", "active")
        for incident, at in failures:
            records.support(change, note, "cited", at, incident=incident)
