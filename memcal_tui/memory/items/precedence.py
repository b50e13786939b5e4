"""Decides whether a claim may replace the value that an event holds."""

from typing import Any, Literal

from memcal_tui.language.places import distinctive_terms
from memcal_tui.memory import events
from memcal_tui.memory.events import Stamp
from memcal_tui.memory.items.item_drafts import AlreadyRejected, Claim, Draft
from memcal_tui.plans.model import SERIES
from memcal_tui.store.database import Database, from_json, json_list, to_json

Verdict = Literal["wins", "reaffirms", "older", "overruled", "repeated", "nothing"]
"""An `older` claim stays active, and holds if the newer is withdrawn. An `overruled` one never."""


def verdict(db: Database, draft: Draft, claim: Claim) -> Verdict:
    if draft.event is None:
        return "wins"
    own = draft.event.stamps.get(claim.scope, {}).get(claim.field)
    held = own or draft.event.stamps[SERIES].get(claim.field)
    newer = held is None or (claim.evidence_at, claim.message) >= (held.at, held.message)
    if not draft.alters(claim) and not _pins_end(draft, claim):
        renews = claim.firm and newer and held and held.message != claim.message
        # Renewing one occurrence would detach it from later changes to the series.
        return "reaffirms" if renews and own else "nothing"
    if draft.writer != "owner" and _made_before(db, draft.event.id, claim):
        return "repeated"
    if not newer:
        return "older" if own else "overruled"
    if draft.writer != "owner" and held and _owner_had_seen(db, held, claim.message):
        return "overruled"
    return "wins"


def _pins_end(draft: Draft, claim: Claim) -> bool:
    """An end that stays where it is while the start moves."""
    moved = claim.beside_start not in (None, draft.current(claim.scope, "start"))
    return claim.field == "end" and claim.value is not None and moved


def _made_before(db: Database, event: int, claim: Claim) -> bool:
    return bool(
        db.value(
            """SELECT 1 FROM claims k CROSS JOIN changes c ON c.id = k.change_id
            WHERE k.item_id = ? AND k.scope = ? AND k.field = ? AND k.value = ?
            AND k.message_id = ? AND c.outcome != 'proposed'
            AND coalesce(c.state, '') NOT IN ('undone', 'rejected')""",
            [event, claim.scope, claim.field, to_json(claim.value), claim.message],
        )
    )


def _owner_had_seen(db: Database, held: Stamp, message: int) -> bool:
    """The owner's reading of a message stands against another writer's reading of it."""
    return bool(
        db.value(
            """SELECT 1 FROM changes c WHERE id = ? AND (writer = 'owner' OR state = 'confirmed')
            AND ? IN (SELECT value FROM json_each(c.covers))""",
            [held.change, message],
        )
    )


def refuse_if_rejected(db: Database, draft: Draft) -> None:
    """What the owner rejected or undid does not come back on the same evidence."""
    if draft.writer not in ("assistant", "dream"):
        return
    if draft.event:
        members = to_json(list(events.family(db, draft.event.id)))
        concerning, subject = f"c.item_id IN {json_list(':subject')}", members
        claims = [claim for claim in draft.claims if draft.alters(claim)]
    else:
        cited = f"SELECT change_id FROM citations WHERE message_id IN {json_list(':subject')}"
        concerning, subject = f"c.kind = 'add' AND c.id IN ({cited})", to_json(draft.covers)
        claims = [claim for claim in draft.claims if claim.field == "start"]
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
                "scope": claim.scope,
                "field": claim.field,
                "message": claim.message,
                "writer": draft.writer,
            },
        ):
            if _much_the_same(claim, from_json(value), draft.current(claim.scope, claim.field)):
                blocked[claim.field] = change
    if blocked:
        raise AlreadyRejected(list(blocked), max(blocked.values()))


def _much_the_same(claim: Claim, rejected: Any, current: Any) -> bool:
    """Two writers seldom spell a place or a title alike."""
    if claim.field not in ("location", "title") or not (claim.value and rejected):
        return bool(claim.value == rejected)
    known = distinctive_terms(current or "")
    new, old = (distinctive_terms(value) - known for value in (claim.value, rejected))
    return claim.value == rejected or bool(new and old and (new <= old or old <= new))
