"""Where every writer's draft becomes a change: applied, unchanged, superseded or proposed."""

from msgspec.structs import astuple, replace

from memcal_tui.archive import messages
from memcal_tui.archive.turns import own_messages
from memcal_tui.flags import reviews
from memcal_tui.home import Home
from memcal_tui.memory import kinds
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.changes.change import Change, Writer
from memcal_tui.memory.changes.change_log import ChangeBatch, changing
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items import claims, precedence
from memcal_tui.memory.items.claims import UNCARRIED, Claim
from memcal_tui.memory.items.item_drafts import Draft, Outcome, Result
from memcal_tui.plans.model import SERIES
from memcal_tui.store.database import Database, from_json, to_json


def commit(home: Home, draft: Draft, batch: ChangeBatch | None = None) -> Result:
    """Call inside the transaction in which `draft.item` was read."""
    db = home.db
    precedence.refuse_if_rejected(db, draft)
    if draft.writer == "owner":
        _state_for_owner(home, draft)
    verdicts = precedence.verdicts(db, draft)
    won = [claim for claim, verdict in verdicts if verdict == "wins"]
    lost = [claim for claim, verdict in verdicts if verdict != "wins" and draft.alters(claim)]
    outcome: Outcome = "applied" if won else "superseded" if lost else "unchanged"
    superseded = tuple(claim.field for claim in lost)
    recorded = [pair for pair in verdicts if pair[1] not in ("nothing", "repeated")]
    cleared = _cleared(db, draft, lost)
    if draft.item and not (recorded or draft.proposal or _adds_a_review(db, draft, cleared)):
        stamps = draft.item.stamps[SERIES]
        earlier = max(
            (stamps[c.field].change for c in draft.claims if c.field in stamps), default=None
        )
        return Result(outcome, draft.item.id, earlier, superseded=superseded)

    item_id = draft.item.id if draft.item else _new_item(db, draft)
    told = _owners_turns(db, draft, won)
    with changing(
        home,
        draft.writer,
        "correct" if draft.item else "add",
        batch,
        item_id=item_id,
        target_id=draft.proposal,
        outcome=outcome,
        state="open" if won and draft.writer == "assistant" and not told else None,
        reason=draft.reason,
        covers=to_json(cleared if draft.clears else draft.covers),
        differences=to_json([draft.difference(claim) for claim in won or lost]),
        onward=int(bool(draft.onward)),
    ) as change:
        if draft.item and draft.onward:
            spread = draft.kind.spread(draft.item.plan, draft.onward, won) if won else []
            recorded = [(claim, "wins") for claim in spread]
        for claim, verdict in recorded:
            _record(change, item_id, claim, verdict != "overruled", verdict == "reaffirms")
        change.cite(item_id, map(astuple, draft.citations), active=True)
        change.touches("items", item_id)
        change.reviews([message_id for message_id in cleared if message_id not in told], item_id)
        if settled := told.intersection(cleared):
            reviews.record(db, change.now, change.id, sorted(settled), item_id, "owner")
        if draft.proposal:
            change.set("changes", draft.proposal, "state", "confirmed")
        if draft.item:
            _outdate_proposals(change, draft, won)
    return Result(outcome, item_id, change.id, superseded=superseded)


def propose(home: Home, draft: Draft, batch: ChangeBatch | None = None) -> Result:
    """Keep the draft for the owner. It covers nothing, so the flag stays."""
    db, item_id = home.db, draft.item.id if draft.item else None
    precedence.refuse_if_rejected(db, draft)
    differences = to_json(
        [draft.difference(claim) for claim in draft.claims if draft.alters(claim)]
    )
    covers = to_json(draft.covers)
    if same := db.value(
        "SELECT id FROM changes c WHERE state = 'open' AND item_id IS ? AND outcome = 'proposed' "
        f"AND differences = ? AND covers = ? AND {claims.KIND_OF_CHANGE} = ?",
        [item_id, differences, covers, draft.kind.stored.name],
    ):
        return Result("proposed", item_id, same, draft.reason)
    with changing(
        home,
        draft.writer,
        "correct" if item_id else "add",
        batch,
        item_id=item_id,
        outcome="proposed",
        state="open",
        reason=draft.reason,
        covers=covers,
        differences=differences,
        onward=int(bool(draft.onward)),
    ) as change:
        for claim in draft.claims:
            _record(change, item_id, claim, active=False, reaffirms=not draft.alters(claim))
        if item_id is None:
            of_kind = claims.of_kind(draft.kind.stored.name)
            _record(change, None, of_kind, active=False, reaffirms=True)
        change.cite(item_id, map(astuple, draft.citations), active=False)
        if item_id and draft.exact:
            change.touches("items", item_id)
    return Result("proposed", item_id, change.id, draft.reason)


def _owners_turns(db: Database, draft: Draft, won: list[Claim]) -> set[int]:
    """The turns that give every new value, if turns do: the owner has no need to confirm those."""
    if draft.writer != "assistant":
        return set()
    carriers = {claim.message for claim in won}
    turns = {row.id for row in messages.by_ids(db, carriers, chars=0) if row.role == "user"}
    return turns if turns == carriers else set()


def _new_item(db: Database, draft: Draft) -> int:
    db.run("UPDATE items SET uid = NULL WHERE uid = ?", [draft.uid])
    return db.insert("items", kind=draft.kind.stored.name, uid=draft.uid)


def _state_for_owner(home: Home, draft: Draft) -> None:
    """The owner's word holds. Where no cited message is new enough, the form is the evidence."""
    needy = [
        claim
        for claim, verdict in precedence.verdicts(home.db, draft)
        if (draft.alters(claim) or claim.field in draft.kind.anchors)
        and (claim.message == UNCARRIED or verdict in ("older", "overruled"))
    ]
    if not needy:
        return
    text = "; ".join(
        f"{claim.field}: {draft.kind.value_words(claim.field, claim.value, home.clock)}"
        for claim in needy
    )
    newest = messages.newest_id(home.db)
    statement = own_messages.archive(
        home, "owner", "Typed in memcal", f"form {newest}", "user", text
    )
    stamps = draft.item.stamps.values() if draft.item else ()
    at = max([home.clock.now(), *(stamp.at for scope in stamps for stamp in scope.values())])
    draft.claims = [
        replace(claim, evidence_at=at, message=statement) if claim in needy else claim
        for claim in draft.claims
    ]
    draft.citations = [*draft.citations, Citation(statement, text)]


def _cleared(db: Database, draft: Draft, lost: list[Claim]) -> list[int]:
    """A value that lost to newer evidence explains nothing that came after that evidence."""
    if not draft.clears:
        return []
    if not lost or draft.item is None or draft.exact:
        return draft.covers
    stamps = draft.item.stamps
    held = (stamps.get(c.scope, {}).get(c.field) or stamps[SERIES].get(c.field) for c in lost)
    standing = min(((stamp.at, stamp.message) for stamp in held if stamp), default=(0, 0))
    covered = messages.by_ids(db, sorted(draft.covers), hidden_too=True, chars=0)
    return [m.id for m in covered if (min(m.sent_at, m.arrived_at), m.id) <= standing]


def _adds_a_review(db: Database, draft: Draft, cleared: list[int]) -> bool:
    assert draft.item
    return bool(reviews.not_yet_reviewed(db, cleared, draft.item.id, draft.writer))


def _record(
    change: Change, item_id: int | None, claim: Claim, active: bool, reaffirms: bool
) -> None:
    change.claims.append(claims.row(change.id, item_id, claim, active, reaffirms))


def _outdate_proposals(change: Change, draft: Draft, won: list[Claim]) -> None:
    """A proposal is moot once each of its fields has been settled by this write."""
    assert draft.item
    settled = {(claim.scope, claim.field): claim for claim in won}
    for proposal, differences, newest in change.db.rows(
        """SELECT id, differences, (SELECT max(evidence_at) FROM claims WHERE change_id = c.id)
        FROM changes c WHERE state = 'open' AND item_id = ? AND outcome = 'proposed'""",
        [draft.item.id],
    ):
        if all(
            (claim := settled.get((scope, field)))
            and (claim.value == new or claim.evidence_at >= newest)
            for scope, field, _, new in from_json(differences)
        ):
            change.set("changes", proposal, "state", "outdated")


def draft_of(db: Database, proposal: int, writer: Writer) -> Draft:
    """A stored proposal, ready for `commit` by the writer who accepts it."""
    entry = change_history.entry(db, proposal)
    kind, held = kinds.named(entry.item_kind), claims.of_change(db, proposal)
    return Draft(
        writer=writer,
        kind=kind,
        item=kind.stored.load(db, entry.item_id) if entry.item_id else None,
        claims=[one.claim for one in held if not one.reaffirms or one.claim.field in kind.anchors],
        citations=[Citation(quote.message, quote.text) for quote in entry.evidence],
        covers=entry.covers,
        exact=entry.writer == "calendar",
        proposal=proposal,
        onward=max(one.claim.scope for one in held) if entry.onward else "",
    )
