"""Decides whether a claim may replace the value that an item holds."""

from typing import Any, Literal

from memcal_tui.language.places import distinctive_terms
from memcal_tui.memory.items import item_store
from memcal_tui.memory.items.claims import KIND_OF_CHANGE, Claim
from memcal_tui.memory.items.item_drafts import AlreadyRejected, Draft
from memcal_tui.memory.items.item_store import Stamp
from memcal_tui.plans.model import SERIES
from memcal_tui.store.database import Database, from_json, json_list, to_json

Verdict = Literal["wins", "reaffirms", "older", "overruled", "repeated", "nothing"]
"""An `older` claim stays active, and holds if the newer is withdrawn. An `overruled` one never."""


def verdict(db: Database, draft: Draft, claim: Claim) -> Verdict:
    if draft.item is None:
        return "wins"
    own = draft.item.stamps.get(claim.scope, {}).get(claim.field)
    held = own or draft.item.stamps[SERIES].get(claim.field)
    newer = held is None or (claim.evidence_at, claim.message) >= (held.at, held.message)
    if not draft.alters(claim) and not _stays_behind(draft, claim):
        renews = claim.firm and newer and held and held.message != claim.message
        # Renewing one occurrence would detach it from later changes to the series.
        return "reaffirms" if renews and own else "nothing"
    if draft.writer != "owner" and claim.message and _made_before(db, draft.item.id, claim):
        return "repeated"
    if not newer:
        return "older" if own else "overruled"
    if draft.writer != "owner" and held and _owner_had_seen(db, held, claim.message):
        return "overruled"
    return "wins"


def _stays_behind(draft: Draft, claim: Claim) -> bool:
    """A value that stays while its anchor moves: an end, say, while the start is put later."""
    anchor = draft.kind.anchors.get(claim.field)
    if anchor is None or claim.value is None:
        return False
    return claim.beside_start not in (None, draft.current(claim.scope, anchor))


def _made_before(db: Database, item_id: int, claim: Claim) -> bool:
    return bool(
        db.value(
            """SELECT 1 FROM claims k CROSS JOIN changes c ON c.id = k.change_id
            WHERE k.item_id = ? AND k.scope = ? AND k.field = ? AND k.value = ?
            AND k.message_id = ? AND c.outcome != 'proposed'
            AND coalesce(c.state, '') NOT IN ('undone', 'rejected')""",
            [item_id, claim.scope, claim.field, to_json(claim.value), claim.message],
        )
    )


def _owner_had_seen(db: Database, held: Stamp, message_id: int) -> bool:
    """The owner's reading of a message stands against another writer's reading of it."""
    return bool(
        db.value(
            """SELECT 1 FROM changes c WHERE id = ? AND (writer = 'owner' OR state = 'confirmed')
            AND ? IN (SELECT value FROM json_each(c.covers))""",
            [held.change, message_id],
        )
    )


def refuse_if_rejected(db: Database, draft: Draft) -> None:
    """What the owner rejected or undid does not come back on the same evidence."""
    if draft.writer not in ("assistant", "dream"):
        return
    if draft.item:
        members = to_json(list(item_store.family(db, draft.item.id)))
        concerning, subject = f"c.item_id IN {json_list(':subject')}", members
        claims = [claim for claim in draft.claims if draft.alters(claim)]
    else:
        cited = f"SELECT change_id FROM citations WHERE message_id IN {json_list(':subject')}"
        concerning = f"c.kind = 'add' AND {KIND_OF_CHANGE} = :kind AND c.id IN ({cited})"
        subject = to_json(draft.covers)
        claims = [claim for claim in draft.claims if claim.field == draft.kind.key_field]
    blocked = {}
    for claim in claims:
        for change, value in db.rows(
            f"""SELECT c.id, k.value FROM changes c CROSS JOIN claims k ON k.change_id = c.id
            WHERE {concerning} AND k.field = :field AND NOT k.reaffirms
            AND (k.scope = :scope OR '' IN (k.scope, :scope))
            AND (c.state = 'rejected'
                 OR (c.state = 'undone' AND (c.writer != 'owner' OR :writer = 'dream')))
            AND :message IN (SELECT value FROM json_each(c.covers))""",
            {
                "subject": subject,
                "kind": draft.kind.stored.name,
                "scope": claim.scope,
                "field": claim.field,
                "message": claim.message,
                "writer": draft.writer,
            },
        ):
            if _much_the_same(draft, claim, from_json(value)):
                blocked[claim.field] = change
    if blocked:
        raise AlreadyRejected(list(blocked), max(blocked.values()))


def _much_the_same(draft: Draft, claim: Claim, rejected: Any) -> bool:
    """Two writers seldom spell a place or a title alike."""
    if claim.field not in draft.kind.free_text or not (claim.value and rejected):
        return bool(claim.value == rejected)
    known = distinctive_terms(draft.current(claim.scope, claim.field) or "")
    new, old = (distinctive_terms(value) - known for value in (claim.value, rejected))
    return claim.value == rejected or bool(new and old and (new <= old or old <= new))
