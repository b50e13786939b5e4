"""Decides whether a claim may replace the value that an item holds."""

from collections import defaultdict
from typing import Any, Literal

from memcal_tui.language.places import distinctive_terms
from memcal_tui.memory.items import item_store
from memcal_tui.memory.items.claims import KIND_OF_CHANGE, Claim, of_change
from memcal_tui.memory.items.item_drafts import AlreadyRejected, Draft
from memcal_tui.memory.items.item_store import Stamp
from memcal_tui.plans.model import SERIES
from memcal_tui.store.database import Database, Row, from_json, json_list, to_json

Verdict = Literal["wins", "reaffirms", "older", "overruled", "repeated", "nothing"]
"""An `older` claim stays active, and holds if the newer is withdrawn. An `overruled` one never."""


def verdicts(db: Database, draft: Draft) -> list[tuple[Claim, Verdict]]:
    if draft.item is None:
        return [(claim, "wins") for claim in draft.claims]
    made = _made_before(db, draft.item.id, draft.claims) if draft.writer != "owner" else set()
    return [(claim, _verdict(db, draft, claim, made)) for claim in draft.claims]


def _verdict(db: Database, draft: Draft, claim: Claim, made: set[Row]) -> Verdict:
    assert draft.item
    own = draft.item.stamps.get(claim.scope, {}).get(claim.field)
    held = own or draft.item.stamps[SERIES].get(claim.field)
    newer = held is None or (claim.evidence_at, claim.message) >= (held.at, held.message)
    if not draft.alters(claim) and not _stays_behind(draft, claim):
        renews = claim.firm and newer and held and held.message != claim.message
        # Renewing one occurrence would detach it from later changes to the series.
        return "reaffirms" if renews and own else "nothing"
    if made and (claim.scope, claim.field, to_json(claim.value), claim.message) in made:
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


def _made_before(db: Database, item_id: int, claims: list[Claim]) -> set[Row]:
    """The scope, field, value and message of what was written from these claims' messages."""
    return set(
        db.rows(
            f"""SELECT k.scope, k.field, k.value, k.message_id
            FROM claims k CROSS JOIN changes c ON c.id = k.change_id
            WHERE k.item_id = ? AND k.message_id IN {json_list()} AND c.outcome != 'proposed'
            AND coalesce(c.state, '') NOT IN ('undone', 'rejected')""",
            [item_id, to_json(list({claim.message for claim in claims if claim.message}))],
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
    turned_down = db.rows(
        f"""SELECT c.id, c.covers FROM changes c WHERE {concerning} AND (c.state = 'rejected'
        OR (c.state = 'undone' AND (c.writer != 'owner' OR :writer = 'dream')))""",
        {"subject": subject, "kind": draft.kind.stored.name, "writer": draft.writer},
    )
    blocked = {}
    for change_id, covers in turned_down:
        covered, rejected = set(from_json(covers)), defaultdict(list)
        for held in of_change(db, change_id):
            if not held.reaffirms:
                rejected[held.claim.field].append(held.claim)
        for claim in claims:
            if claim.message in covered and any(
                _much_the_same(draft, claim, old.value)
                for old in rejected[claim.field]
                if old.scope == claim.scope or SERIES in (old.scope, claim.scope)
            ):
                blocked[claim.field] = change_id
    if blocked:
        raise AlreadyRejected(list(blocked), max(blocked.values()))


def _much_the_same(draft: Draft, claim: Claim, rejected: Any) -> bool:
    """Two writers seldom spell a place or a title alike."""
    if claim.field not in draft.kind.free_text or not (claim.value and rejected):
        return bool(claim.value == rejected)
    known = distinctive_terms(draft.current(claim.scope, claim.field) or "")
    new, old = (distinctive_terms(value) - known for value in (claim.value, rejected))
    return claim.value == rejected or bool(new and old and (new <= old or old <= new))
