"""What the copies of a known entry say that is new. They are gathered, then written at once."""

from typing import Any

from msgspec.structs import replace

from memcal_tui.archive.ingest.calendar_order import is_older, revision_of, scopes_of
from memcal_tui.flags import links
from memcal_tui.home import Home
from memcal_tui.memory import events
from memcal_tui.memory.changes.change_log import ChangeBatch, changing
from memcal_tui.memory.events import Event
from memcal_tui.memory.events.calendar import entry_copies
from memcal_tui.memory.events.calendar.attendance import Attendance
from memcal_tui.memory.events.calendar.entry_copies import TRUSTED as TRUSTED
from memcal_tui.memory.events.calendar.entry_copies import Copy
from memcal_tui.memory.events.calendar.entry_standing import EntryStanding
from memcal_tui.memory.events.event_fold import INHERIT
from memcal_tui.memory.events.event_kind import EVENTS
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.evidence.cited_entries import DOUBTS, Doubt
from memcal_tui.memory.items.claims import Claim
from memcal_tui.memory.items.commit import commit, draft_of, propose
from memcal_tui.memory.items.item_drafts import Draft
from memcal_tui.memory.items.linking import link_from
from memcal_tui.plans.model import FIELDS, SERIES, Plan
from memcal_tui.plans.recurrence import is_series, occurrence

Place = tuple[str, str]
"""Scope and field."""
Values = dict[Place, Any]

_LEAVES_OUT = "the new invitation does not mention this changed occurrence"
_QUOTE_CHARS = 300


class News:
    """`key` is the occurrence that the entry became, if it was merged into a series."""

    def __init__(self, home: Home, standing: EntryStanding, event: Event, key: str) -> None:
        self._home, self._db = home, home.db
        self._standing, self._event, self._key = standing, event, key
        self._linked = set(links.linked_threads(self._db, event.id))
        self._to_link: list[int] = []
        self._agreed, self._pending = _Gathered(), _Gathered()
        self._pending_changed = False
        self._trusted = list(entry_copies.open_proposals(self._db, event.id))
        for proposal in self._trusted:
            self._pending.add(draft_of(self._db, proposal, "calendar"))
        self._doubted: dict[tuple[int | str, str], Draft] = {}
        """The last from each mail address or calendar thread, for each reason."""
        self._calendars: set[int] = set()
        self._attendance = Attendance(entry_copies.replies(self._db, standing.uid))

    def take(self, copy: Copy, previous: Copy | None) -> None:
        copy = self._attendance.without_absent(copy)
        previous = previous and self._attendance.without_absent(previous)
        if not copy.by_mail:
            self._calendars.add(copy.thread_id)
            self._doubted.pop((copy.thread_id, DOUBTS["older"]), None)
        if self._standing.is_vouched(copy):
            self._take_vouched(copy, previous)
        elif self._standing.is_outdated(copy):
            # Its mail stays in the backlog, for whatever else it says.
            entry_copies.mark_doubted(self._db, copy, "older")
        else:
            changed = self._changed(copy, previous)
            self._take_doubted(passed_on(copy), changed, "foreign")

    def take_notice(self, copy: Copy, previous: Copy | None) -> None:
        """A mail that answers an invitation, cancels a booking by its reference, or names it."""
        if copy.entry.reply:
            if previous and not self._key:
                self._take_reply(copy, previous)
        elif copy.entry.booking and copy.entry.booking.says == "cancelled":
            self.take(copy, previous)
        elif previous is None or copy.at > previous.at:
            self._flag(copy)

    def write(self, batch: ChangeBatch) -> None:
        home, event = self._home, self._event
        outdated = self._withdrawn() + (self._trusted if self._pending_changed else [])
        if self._to_link or outdated:
            linking = changing(home, "calendar", "link", batch, item_id=event.id, reason=TRUSTED)
            with linking as change:
                for message_id in self._to_link:
                    link_from(change, event.id, message_id)
                for proposal in outdated:
                    change.set("changes", proposal, "state", "outdated")
        if self._agreed.covers:
            commit(home, self._agreed.draft(event, cite_all=True), batch)
        pending = self._pending.draft(event, cite_all=False)
        if self._pending_changed and self._has_news(pending):
            pending.reason = TRUSTED
            propose(home, pending, batch)
        for draft in self._doubted.values():
            propose(home, draft, batch)

    def _take_reply(self, copy: Copy, invitation: Copy) -> None:
        """A guest's mail stays flagged, for whatever else it says."""
        event = self._event
        if values := self._attendance.changes(copy, invitation, event.plan):
            draft = draft_from(event, copy, values)
            # One field holds all the guests, who answer in any order.
            held = (
                event.stamps.get(scope, {}).get("people") for scope, f in values if f == "people"
            )
            at = max([copy.at, *(stamp.at for stamp in held if stamp)])
            draft.claims = [replace(claim, evidence_at=at) for claim in draft.claims]
            if not (copy.entry.reply and copy.entry.reply.is_owner):
                draft.covers = []
            commit(self._home, draft)
            self._event = events.load(self._db, event.id)

    def _take_vouched(self, copy: Copy, previous: Copy | None) -> None:
        standing, entry = self._standing, copy.entry
        changed = self._changed(copy, previous)
        touched = {scope for scope, _ in changed}
        orders = {scope: standing.order(copy, scope) for scope in {*scopes_of(entry), *touched}}
        if entry.partial and SERIES in touched:
            orders[SERIES] = orders[min(entry.plan.overrides)]
        newest = {scope for scope, order in orders.items() if order in ("newer", "same")}
        unclear = {scope for scope, order in orders.items() if order == "unclear"}
        # These carry a series' lower count, and say only what changed since its last form.
        edited = unclear if not entry.partial and orders[SERIES] == "newer" else set()
        same_calendar = previous and not copy.by_mail and previous.thread_id == copy.thread_id
        own = previous if same_calendar else None
        if own and _is_own_edit(copy, own):
            edited = unclear
        if (own and _went_back(copy, own)) or (not standing.heads and self._is_late(copy, changed)):
            newest, edited, unclear = newest if standing.heads else set(), set(), set(orders)
        doubted = {place: changed[place] for place in changed if place[0] in unclear}
        doubted = {place: doubted[place] for place in doubted if place[0] not in newest | edited}
        if not newest and not edited:
            self._take_doubted(copy, doubted, "older")
            return

        values = {place: value for place, value in changed.items() if place[0] in newest | edited}
        values = self._restated(copy, newest) | values
        if entry.partial:
            self._drop_pending(newest)
        elif copy.by_mail:
            self._keep_answer(values)
        draft = self._draft(copy, values)
        if SERIES in newest and not entry.partial:
            self._take_left_out(copy, draft, touched)
        standing.accept(copy, sorted(newest - {SERIES} if entry.partial else newest))
        is_disputed = self._propose_doubted(copy, doubted, DOUBTS["older"])
        meets_pending = any((c.scope, c.field) in self._pending.claims for c in draft.claims)
        if self._has_news(draft) or meets_pending or (entry.partial and self._pending_changed):
            self._pending.add(draft)
            self._pending_changed = True
            self._flag(copy)
        elif entry.booking and previous and copy.at > previous.at:
            # Its words may say what its markup does not.
            self._flag(copy)
        elif not is_disputed and not self._says_more(copy, previous, changed):
            self._agreed.add(draft)
            self._linked.add(copy.thread_id)

    def _take_doubted(self, copy: Copy, values: Values, doubt: Doubt) -> None:
        if copy.by_mail:
            self._keep_answer(values)
        is_disputed = self._propose_doubted(copy, values, DOUBTS[doubt])
        entry_copies.mark_doubted(self._db, copy, doubt)
        in_conversation = copy.by_mail and copy.thread_id in self._linked
        if not is_disputed and not in_conversation:
            self._agreed.add(self._draft(copy, {}))
            self._linked.add(copy.thread_id)

    def _propose_doubted(self, copy: Copy, values: Values, reason: str) -> bool:
        draft = self._draft(copy, values)
        if not any(map(draft.alters, draft.claims)):
            # It may still deny a change that has not been applied yet.
            if denies := any(
                (held := self._pending.claims.get((claim.scope, claim.field)))
                and held.value != claim.value
                for claim in draft.claims
            ):
                self._flag(copy)
            return denies
        draft.reason = reason
        self._doubted[copy.address if copy.by_mail else copy.thread_id, reason] = draft
        self._flag(copy)
        return True

    def _take_left_out(self, copy: Copy, draft: Draft, touched: set[str]) -> None:
        """Occurrences that other copies changed, and that this later series does not have."""
        standing, mentioned = self._standing, touched.union(scopes_of(copy.entry))
        left_out = {
            scope
            for scope, head in standing.heads.items()
            if scope not in mentioned
            if (revision_of(copy.entry, SERIES).sequence or 0) > (head.revision.sequence or 0)
        }
        places = [place for place in self._places_from_copies(copy) if place[0] in left_out]
        values: Values = dict.fromkeys(places, INHERIT)
        if not copy.by_mail:
            draft.claims += self._draft(copy, values).claims
        elif values:
            # By the standard they are gone, but Google and Outlook mail a series without them.
            doubted = self._draft(copy, values)
            doubted.reason = _LEAVES_OUT
            self._doubted[copy.address, _LEAVES_OUT] = doubted
            self._flag(copy)

    def _changed(self, copy: Copy, previous: Copy | None) -> Values:
        if copy.entry.is_notice:
            return {(SERIES, "status"): "cancelled"}
        if copy.entry.partial:
            return _of_occurrences(copy.entry.plan, self._event.plan)
        after = all_values(copy.entry.plan)
        before = all_values(previous.entry.plan) if previous else {}
        if copy.by_mail and previous and not previous.by_mail:
            # A calendar has all the exceptions, and a mailed series need not.
            mentioned = set(scopes_of(copy.entry))
            before = {place: value for place, value in before.items() if place[0] in mentioned}
        changed = {
            place: after.get(place, INHERIT)
            for place in before | after
            if before.get(place, INHERIT) != after.get(place, INHERIT)
        }
        # An end that stayed put while its start moved is news too.
        ends = [(scope, "end") for scope, field in changed if field == "start"]
        return changed | {place: after[place] for place in ends if place in after}

    def _restated(self, copy: Copy, scopes: set[str]) -> Values:
        """A copy that outranks the others replaces their values, though its own did not change."""
        outranked = {scope for scope in scopes if self._standing.outranks(copy, scope)}
        if copy.entry.partial or copy.entry.is_notice or self._key or not outranked:
            return {}
        says = all_values(copy.entry.plan)
        places = [place for place in self._places_from_copies(copy) if place[0] in outranked]
        for other in self._standing.copies_of(outranked):
            if other.thread_id != copy.thread_id:
                said = all_values(other.entry.plan)
                scopes = outranked.intersection(scopes_of(other.entry))
                differing = (place for place in says if says[place] != said.get(place, INHERIT))
                places += (place for place in differing if place[0] in scopes)
        return {place: says.get(place, INHERIT) for place in places}

    def _places_from_copies(self, copy: Copy) -> list[Place]:
        """Those whose value, held or proposed, came from a copy that this one did not follow."""
        held = {
            (scope, field): stamp.message
            for scope, stamps in self._event.stamps.items()
            for field, stamp in stamps.items()
        } | {place: claim.message for place, claim in self._pending.claims.items()}
        elsewhere = entry_copies.not_followed_by(self._db, copy, set(held.values()))
        return [place for place, message_id in held.items() if message_id in elsewhere]

    def _keep_answer(self, values: Values) -> None:
        """An invitation reads as unanswered for ever, even once the calendar has the answer."""

        def standing(field: str) -> Any:
            pending = self._pending.claims.get((self._key, field))
            return pending.value if pending else getattr(self._event.plan, field)

        moves = values.get((SERIES, "start"), standing("start")) != standing("start")
        unanswered = values.get((SERIES, "status")) == "tentative"
        if unanswered and not moves and standing("status") != "cancelled":
            del values[SERIES, "status"]

    def _drop_pending(self, scopes: set[str]) -> None:
        """An occurrence is mailed whole, so what was proposed of it before is moot."""
        for place in [place for place in self._pending.claims if place[0] in scopes - {SERIES}]:
            del self._pending.claims[place]
            self._pending_changed = True

    def _says_more(self, copy: Copy, previous: Copy | None, changed: Values) -> bool:
        """Its plan is as before, but not its words. Its thread flags it."""
        if changed or previous is None or copy.thread_id not in self._linked:
            return False
        return copy.by_mail or copy.text != previous.text

    def _flag(self, copy: Copy) -> None:
        if copy.thread_id not in self._linked:
            self._linked.add(copy.thread_id)
            self._to_link.append(copy.message_id)

    def _withdrawn(self) -> list[int]:
        """The doubted proposals of calendars that have changed again since."""
        return entry_copies.doubted_proposals(self._db, self._event.id, self._calendars)

    def _is_late(self, copy: Copy, values: Values) -> bool:
        draft = self._draft(copy, values)
        return any(draft.alters(claim) and self._is_behind(claim) for claim in draft.claims)

    def _has_news(self, draft: Draft) -> bool:
        return any(draft.alters(claim) and not self._is_behind(claim) for claim in draft.claims)

    def _is_behind(self, claim: Claim) -> bool:
        held = self._event.stamps.get(claim.scope, {}).get(claim.field)
        return held is not None and claim.evidence_at < held.at

    def _draft(self, copy: Copy, values: Values) -> Draft:
        draft = draft_from(self._event, copy, values)
        draft.claims = [
            replace(
                claim,
                scope=self._key or claim.scope,
                evidence_at=self._standing.evidence_time(copy, claim.scope),
            )
            for claim in draft.claims
            if not (self._key and claim.scope)
        ]
        return draft


class _Gathered:
    """Drafts laid over each other."""

    def __init__(self) -> None:
        self.claims: dict[Place, Claim] = {}
        self.covers: set[int] = set()
        self._citations: dict[int, Citation] = {}

    def add(self, draft: Draft) -> None:
        self.claims |= {(claim.scope, claim.field): claim for claim in draft.claims}
        self.covers.update(draft.covers)
        self._citations |= {citation.message: citation for citation in draft.citations}

    def draft(self, event: Event, *, cite_all: bool) -> Draft:
        carriers = {claim.message for claim in self.claims.values()}
        return Draft(
            writer="calendar",
            kind=EVENTS,
            item=event,
            claims=list(self.claims.values()),
            citations=[c for c in self._citations.values() if cite_all or c.message in carriers],
            covers=sorted(self.covers),
            exact=True,
        )


def all_values(plan: Plan) -> Values:
    values = {(SERIES, field): getattr(plan, field) for field in FIELDS}
    for key, fields in plan.overrides.items():
        values |= {(key, field): value for field, value in fields.items()}
    return values


def passed_on(copy: Copy) -> Copy:
    """Forwarding an entry makes it no newer."""
    return replace(copy, at=min(copy.at, copy.entry.modified_at or copy.at))


def draft_from(event: Event | None, copy: Copy, values: Values) -> Draft:
    plan = copy.entry.plan

    def claim(scope: str, field: str) -> Claim:
        start = plan.overrides.get(scope, {}).get("start") if scope else plan.start
        beside_start = start if field == "end" else None
        return Claim(scope, field, values[scope, field], copy.at, copy.message_id, beside_start)

    return Draft(
        writer="calendar",
        kind=EVENTS,
        item=event,
        claims=[claim(*place) for place in values],
        citations=[Citation(copy.message_id, copy.text[:_QUOTE_CHARS])],
        covers=[copy.message_id],
        exact=True,
        uid=copy.entry.uid,
    )


def _is_own_edit(copy: Copy, previous: Copy) -> bool:
    """The owner changed a calendar's entry that has not caught up with the organizer's count."""
    return revision_of(copy.entry, SERIES).sequence == revision_of(previous.entry, SERIES).sequence


def _went_back(copy: Copy, previous: Copy) -> bool:
    """A watched calendar now holds an older form. An old file keeps its stamp as its time."""
    return copy.at != copy.entry.modified_at and is_older(copy.entry, previous.entry)


def _of_occurrences(partial: Plan, held: Plan) -> Values:
    values: Values = {}
    for key in partial.overrides:
        new, old = occurrence(partial, key), occurrence(held, key)
        scope = key if is_series(held) or not old else SERIES
        for field in ("title", "start", "end", "location", "status"):
            value = getattr(new, field, None)
            if value and value != getattr(old, field, None):
                values[scope, field] = value
    return values
