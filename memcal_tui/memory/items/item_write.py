"""Adds and corrects an item of any kind, for the owner, an assistant and dream alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic

from msgspec.structs import replace

from memcal_tui.home import Home
from memcal_tui.memory.evidence import ties
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.evidence.cited import Carrier, Cited, Unread
from memcal_tui.memory.evidence.known_messages import require_known
from memcal_tui.memory.evidence.naming import Described
from memcal_tui.memory.items.claims import UNCARRIED, Claim
from memcal_tui.memory.items.commit import commit, propose
from memcal_tui.memory.items.item_checks import checked_evidence, joined_doubts
from memcal_tui.memory.items.item_drafts import Draft, ItemWrite, Outdated, Result
from memcal_tui.memory.items.item_kind import ItemKind
from memcal_tui.memory.items.item_store import Item, PlanT
from memcal_tui.plans.model import SERIES, Fields

FieldReader = Callable[[str, Any], Carrier | Unread]


class Writing(ABC, Generic[PlanT]):
    """One write to an item. A kind fills in the steps that `run` takes, in this order."""

    kind: ItemKind[PlanT]
    essential: tuple[str, ...] = ("title",)
    """The fields without which a new item is only proposed."""

    def __init__(self, home: Home, request: ItemWrite, item_id: int | None = None) -> None:
        """With no `item_id`, the write adds one."""
        self.home, self.request, self.item_id = home, request, item_id
        self.item: Item[PlanT] | None = None
        self.values: Fields = {}
        self.onward = ""

    def target(self) -> Item[PlanT] | None:
        return None if self.item_id is None else self.kind.stored.load(self.home.db, self.item_id)

    @abstractmethod
    def checked_values(self) -> Fields:
        """The request's values in their stored form. Raises `Refusal` for a bad or missing one."""

    def weigh(self, cited: list[Cited]) -> list[Cited]:
        """The evidence as it counts for this item. This may still set `item` and `onward`.

        A message that nothing ties to the item is doubted, so a stranger can only propose.
        """
        item, kind, zone = self.item, self.kind, self.home.clock.zone
        if item is None or self.request.writer == "owner":
            return cited
        described = Described(
            id=item.id,
            public_id=kind.public_id(item.id),
            title=item.plan.title,
            zone=zone,
            day_at=lambda _: None,
            place=kind.place(item.plan) or "",
            people=kind.people(item.plan),
        )
        return ties.doubt_strangers(self.home.db, described, cited)

    @abstractmethod
    def reader(self, draft: Draft, cited: list[Cited]) -> FieldReader:
        """Finds which message gives a field's value. One with a `doubt` must not carry any."""

    def claim_scope(self, field: str) -> tuple[str, str | None]:
        """The scope of a field's claim, and its `beside_start`."""
        return SERIES, None

    def why_not(self, field: str, value: Any) -> str | None:
        """A better reason than the reader's for a value that it did not find."""
        return None

    def dependents(self) -> Mapping[str, Sequence[str]]:
        """For a field, those that mean nothing without it, and are held back with it."""
        return {}

    def salvaged(self, doubted: list[Claim]) -> list[Claim]:
        """The parts of doubted claims that can be applied all the same."""
        return []

    def remainder(self, rest: Draft) -> Draft:
        """What is left to propose, fitted to the item as the applied part left it."""
        return rest

    def run(self) -> Result:
        home, request = self.home, self.request
        with home.db.writing():
            self.item = self.target()
            self.values = self.checked_values()
            cited = checked_evidence(home.db, request.evidence, request.writer)
            require_known(home.db, request.reviewed, request.writer)
            cited = self.weigh(cited)
            item = self.item
            draft = Draft(
                writer=request.writer,
                kind=self.kind,
                item=item,
                claims=[],
                citations=[Citation(message.message, message.quote) for message in cited],
                covers=sorted({message.message for message in cited}.union(request.reviewed)),
                reason=request.reason,
                onward=self.onward,
            )
            doubts = self._attribute(draft, cited)
            altering = any(map(draft.alters, draft.claims))
            if item and altering and request.version not in (None, item.version):
                raise Outdated(self.kind, item)
            if altering and (doubts or request.only_propose):
                return self._propose(draft, cited, doubts)
            all_doubted = cited and all(message.doubt for message in cited)
            if item and (request.only_propose or all_doubted):
                return Result("unchanged", item.id, None)
            return commit(home, _without_strangers(draft, cited))

    def _attribute(self, draft: Draft, cited: list[Cited]) -> dict[str, str]:
        """Makes a claim of each value. Returns the fields that can only be proposed, and why."""
        read, doubts = self.reader(draft, cited), {}
        for field, value in self.values.items():
            scope, beside = self.claim_scope(field)
            claim = Claim(scope, field, value, 0, UNCARRIED, beside, firm=False)
            found = read(field, value)
            if isinstance(found, Carrier):
                given = found.cited
                claim = replace(claim, evidence_at=given.at, message=given.message, firm=found.firm)
            elif draft.writer != "owner":
                if not draft.alters(claim):
                    continue
                doubts[field] = self.why_not(field, value) or found.reason
                claim = replace(claim, evidence_at=cited[-1].at, message=cited[-1].message)
            draft.claims.append(claim)
        claimed = {claim.field for claim in draft.claims}
        return {
            dependent: reason
            for field, reason in doubts.items()
            for dependent in self.dependents().get(field, ())
            if dependent in claimed
        } | doubts

    def _propose(self, draft: Draft, cited: list[Cited], doubts: dict[str, str]) -> Result:
        """Propose the doubted fields, after applying the others where they can stand alone."""
        home, reason = self.home, joined_doubts(doubts.values()) or draft.reason
        doubted = [claim for claim in draft.claims if claim.field in doubts]
        sound = [claim for claim in draft.claims if claim.field not in doubts]
        incomplete = draft.item is None and not doubts.keys().isdisjoint(self.essential)
        if self.request.only_propose or incomplete or not any(map(draft.alters, sound)):
            return propose(home, replace(draft, reason=reason))
        applying = [*sound, *self.salvaged(doubted)]
        done = commit(
            home, replace(_without_strangers(draft, cited), claims=applying, clears=False)
        )
        assert done.item_id
        item = self.kind.stored.load(home.db, done.item_id)
        rest = self.remainder(replace(draft, item=item, claims=doubted, reason=reason))
        proposed = replace(propose(home, rest), superseded=done.superseded)
        if done.outcome != "applied":
            return proposed
        applied = (claim.field for claim in sound if draft.alters(claim))
        kept = tuple(field for field in applied if field not in done.superseded)
        return replace(proposed, applied=kept)


def _without_strangers(draft: Draft, cited: Sequence[Cited]) -> Draft:
    """A citation would link the stranger's thread, and so tie whatever they write next."""
    untied = {message.message for message in cited if message.untied}
    return replace(draft, citations=[c for c in draft.citations if c.message not in untied])
