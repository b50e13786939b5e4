"""Where every writer's draft becomes a change: applied, unchanged, superseded or proposed."""

from msgspec.structs import replace

from memcal_tui.archive.turns import own_messages
from memcal_tui.flags import reviews
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes.change_log import Change, Writer, changing
from memcal_tui.memory.events import onward
from memcal_tui.memory.events.field_wording import field_value
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items import precedence
from memcal_tui.memory.items.item_drafts import UNCARRIED, Claim, Draft, Outcome, Result
from memcal_tui.plans.model import SERIES
from memcal_tui.store.database import Database, from_json, json_list, to_json
from memcal_tui.store.tables import insert
from memcal_tui.store.tables.item_tables import CitationRow, ClaimRow, ItemRow


def commit(home: Home, draft: Draft) -> Result:
    """Call inside the transaction in which `draft.event` was read."""
    db = home.db
    precedence.refuse_if_rejected(db, draft)
    if draft.writer == "owner":
        _state_for_owner(home, draft)
    verdicts = [(claim, precedence.verdict(db, draft, claim)) for claim in draft.claims]
    won = [claim for claim, verdict in verdicts if verdict == "wins"]
    lost = [claim for claim, verdict in verdicts if verdict != "wins" and draft.alters(claim)]
    outcome: Outcome = "applied" if won else "superseded" if lost else "unchanged"
    superseded = tuple(claim.field for claim in lost)
    recorded = [pair for pair in verdicts if pair[1] not in ("nothing", "repeated")]
    cleared = _cleared(db, draft, lost)
    if draft.event and not (recorded or draft.proposal or _adds_a_review(db, draft, cleared)):
        stamps = draft.event.stamps[SERIES]
        earlier = max(
            (stamps[c.field].change for c in draft.claims if c.field in stamps), default=None
        )
        return Result(outcome, draft.event.id, earlier, superseded=superseded)

    event = draft.event.id if draft.event else _new_event(db, draft.uid)
    with changing(
        home,
        draft.writer,
        "correct" if draft.event else "add",
        item_id=event,
        target_id=draft.proposal,
        outcome=outcome,
        state="open" if won and draft.writer == "assistant" else None,
        reason=draft.reason,
        covers=to_json(cleared if draft.clears else draft.covers),
        differences=to_json([draft.difference(claim) for claim in won or lost]),
        onward=bool(draft.onward),
    ) as change:
        if draft.event and draft.onward:
            spread = onward.spread(draft.event.plan, draft.onward, won) if won else []
            recorded = [(claim, "wins") for claim in spread]
        for claim, verdict in recorded:
            _record(change, event, claim, verdict != "overruled", verdict == "reaffirms")
        _cite(change, event, draft.citations, active=True)
        change.alters(event)
        change.reviews(cleared, event)
        if draft.proposal:
            change.set("changes", draft.proposal, "state", "confirmed")
        if draft.event:
            _outdate_proposals(change, draft, won)
    return Result(outcome, event, change.id, superseded=superseded)


def propose(home: Home, draft: Draft) -> Result:
    """Keep the draft for the owner. It covers nothing, so the flag stays."""
    db, event = home.db, draft.event.id if draft.event else None
    precedence.refuse_if_rejected(db, draft)
    differences = to_json(
        [draft.difference(claim) for claim in draft.claims if draft.alters(claim)]
    )
    covers = to_json(draft.covers)
    if same := db.value(
        "SELECT id FROM changes WHERE state = 'open' AND item_id IS ? AND outcome = 'proposed' "
        "AND differences = ? AND covers = ?",
        [event, differences, covers],
    ):
        return Result("proposed", event, same, draft.reason)
    with changing(
        home,
        draft.writer,
        "correct" if event else "add",
        item_id=event,
        outcome="proposed",
        state="open",
        reason=draft.reason,
        covers=covers,
        differences=differences,
        onward=bool(draft.onward),
    ) as change:
        for claim in draft.claims:
            _record(change, event, claim, active=False, reaffirms=not draft.alters(claim))
        _cite(change, event, draft.citations, active=False)
        if draft.exact:
            change.alters(event)
    return Result("proposed", event, change.id, draft.reason)


def _new_event(db: Database, uid: str | None) -> int:
    db.run("UPDATE items SET uid = NULL WHERE uid = ?", [uid])
    return insert(db, ItemRow(uid=uid))


def _state_for_owner(home: Home, draft: Draft) -> None:
    """The owner's word holds. Where no cited message is new enough, the form is the evidence."""
    needy = [
        claim
        for claim in draft.claims
        if (draft.alters(claim) or claim.field == "end")
        and (
            claim.message == UNCARRIED
            or precedence.verdict(home.db, draft, claim) in ("older", "overruled")
        )
    ]
    if not needy:
        return
    text = "; ".join(
        f"{claim.field}: {field_value(claim.field, claim.value, home.clock)}" for claim in needy
    )
    newest = home.db.value("SELECT max(id) FROM messages")
    statement = own_messages.archive(
        home, "owner", "Typed in memcal", f"form {newest}", "user", text
    )
    stamps = draft.event.stamps.values() if draft.event else ()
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
    if not lost or draft.event is None or draft.exact:
        return draft.covers
    stamps = draft.event.stamps
    held = (stamps.get(c.scope, {}).get(c.field) or stamps[SERIES].get(c.field) for c in lost)
    standing = min(((stamp.at, stamp.message) for stamp in held if stamp), default=(0, 0))
    return db.column(
        f"""SELECT id FROM messages WHERE id IN {json_list()}
        AND (min(sent_at, arrived_at), id) <= (?, ?) ORDER BY id""",
        [to_json(draft.covers), *standing],
    )


def _adds_a_review(db: Database, draft: Draft, cleared: list[int]) -> bool:
    assert draft.event
    return bool(reviews.not_yet_reviewed(db, cleared, draft.event.id, draft.writer))


def _record(change: Change, event: int | None, claim: Claim, active: bool, reaffirms: bool) -> None:
    row = ClaimRow(
        change_id=change.id,
        item_id=event,
        scope=claim.scope,
        field=claim.field,
        value=to_json(claim.value),
        evidence_at=claim.evidence_at,
        message_id=claim.message,
        beside_start=claim.beside_start,
        reaffirms=reaffirms,
        active=active,
    )
    insert(change.db, row)


def _cite(change: Change, event: int | None, citations: list[Citation], *, active: bool) -> None:
    for citation in citations:
        row = CitationRow(
            change_id=change.id,
            item_id=event,
            message_id=citation.message,
            quote=citation.quote,
            active=active,
        )
        insert(change.db, row)


def _outdate_proposals(change: Change, draft: Draft, won: list[Claim]) -> None:
    """A proposal is moot once each of its fields has been settled by this write."""
    assert draft.event
    settled = {(claim.scope, claim.field): claim for claim in won}
    for proposal, differences, newest in change.db.rows(
        """SELECT id, differences, (SELECT max(evidence_at) FROM claims WHERE change_id = c.id)
        FROM changes c WHERE state = 'open' AND item_id = ? AND outcome = 'proposed'""",
        [draft.event.id],
    ):
        if all(
            (claim := settled.get((scope, field)))
            and (claim.value == new or claim.evidence_at >= newest)
            for scope, field, _, new in from_json(differences)
        ):
            change.set("changes", proposal, "state", "outdated")


def draft_of(db: Database, proposal: int, writer: Writer) -> Draft:
    """A stored proposal, ready for `commit` by the writer who accepts it."""
    event, proposer, covers, is_onward = db.rows(
        "SELECT item_id, writer, covers, onward FROM changes WHERE id = ?", [proposal]
    )[0]
    claims = db.rows(
        """SELECT scope, field, value, evidence_at, message_id, beside_start, reaffirms
        FROM claims WHERE change_id = ? ORDER BY id""",
        [proposal],
    )
    citations = db.rows("SELECT message_id, quote FROM citations WHERE change_id = ?", [proposal])
    return Draft(
        writer=writer,
        event=events.load(db, event) if event else None,
        claims=[
            Claim(scope, field, from_json(value), at, message, beside_start)
            for scope, field, value, at, message, beside_start, reaffirms in claims
            if not reaffirms or field == "end"
        ],
        citations=[Citation(*citation) for citation in citations],
        covers=from_json(covers),
        exact=proposer == "calendar",
        proposal=proposal,
        onward=max(claim[0] for claim in claims) if is_onward else "",
    )
