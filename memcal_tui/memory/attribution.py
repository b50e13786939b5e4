"""Makes a claim of each value in a write, dated by the message that carries it."""

from zoneinfo import ZoneInfo

from msgspec.structs import replace

from memcal_tui.memory import grounding
from memcal_tui.memory.commit import UNCARRIED
from memcal_tui.memory.drafts import Claim, Draft
from memcal_tui.memory.evidence import Cited
from memcal_tui.plans.model import SERIES, Fields
from memcal_tui.plans.recurrence import occurrence
from memcal_tui.store.database import Database
from memcal_tui.text import own_words


def attribute(
    db: Database, draft: Draft, scope: str, given: Fields, cited: list[Cited], zone: ZoneInfo
) -> list[str]:
    """Fills `draft.claims`. Returns the reasons why the write can only be proposed."""
    doubts: list[str] = []
    sound = [each for each in cited if not each.doubt]
    stamps = draft.event.stamps[SERIES].values() if draft.event else ()
    spent = {stamp.message for stamp in stamps}
    for field, value in given.items():
        current = draft.current(scope, field)
        claim = Claim(scope, field, value, 0, UNCARRIED, _beside(draft, scope, field, given), False)
        if found := grounding.carrier(field, value, current, sound, zone, spent):
            source = found.cited
            if field == "start":
                source = _other_half(db, draft, claim, source, sound, zone) or source
            claim = replace(claim, evidence_at=source.at, message=source.message, firm=found.firm)
        elif draft.writer != "owner":
            if value == current:
                continue
            # Name a doubt only if the value would have passed without it.
            whole = [replace(e, text=f"{e.text}\n{e.barred}", barred="") for e in cited if e.doubt]
            would = grounding.carrier(field, value, current, whole, zone, spent)
            reason = would.cited.doubt if would else None
            doubts.append(reason or f"the cited messages do not give this {field}")
            claim = replace(claim, evidence_at=cited[-1].at, message=cited[-1].message)
        draft.claims.append(claim)
    return list(dict.fromkeys(doubts))


def _beside(draft: Draft, scope: str, field: str, given: Fields) -> str | None:
    if field == "end":
        return str(given.get("start") or draft.current(scope, "start"))
    if field == "start" and scope and draft.event:
        usual = occurrence(replace(draft.event.plan, overrides={}), scope)
        return usual.start if usual else None
    return None


def _other_half(
    db: Database, draft: Draft, claim: Claim, carrier: Cited, cited: list[Cited], zone: ZoneInfo
) -> Cited | None:
    """After "make it 9" and then "Sunday instead", the hour is no older news than the day.

    So a start takes the time of the cited message behind the current one, if that and all else
    since were silent on the part that now changes.
    """
    held = draft.event.stamps.get(claim.scope, {}).get("start") if draft.event else None
    if not (draft.event and held) or (held.at, held.message) <= (carrier.at, carrier.message):
        return None
    changed = grounding.changed_parts(claim.value, draft.current(claim.scope, "start"), zone)
    since = db.rows(
        """SELECT k.value ->> '$', m.text, k.evidence_at, (k.evidence_at, k.message_id) > (?, ?)
        FROM claims k CROSS JOIN messages m ON m.id = k.message_id
        WHERE k.event_id = ? AND k.scope = ? AND k.field = 'start' AND k.active
        ORDER BY k.evidence_at, k.message_id""",
        [carrier.at, carrier.message, draft.event.id, claim.scope],
    )
    before = claim.beside_start
    for start, text, at, newer in since:
        moved = grounding.changed_parts(start, before, zone) if start != before else set()
        if newer and changed & (moved | grounding.named_parts(start, own_words(text), at, zone)):
            return None
        before = start
    return next((each for each in cited if each.message == held.message), None)
