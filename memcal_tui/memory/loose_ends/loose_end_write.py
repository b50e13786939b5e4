"""The steps of a write that are particular to loose ends."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.flags import links
from memcal_tui.home import Home
from memcal_tui.ids import event_id
from memcal_tui.language import errands
from memcal_tui.language.times.deadlines import as_due
from memcal_tui.language.words import words
from memcal_tui.memory import events, kinds, loose_ends
from memcal_tui.memory.events.field_checks import checked_moment
from memcal_tui.memory.evidence import naming
from memcal_tui.memory.evidence.asides import near_quotes
from memcal_tui.memory.evidence.citations import items_citing
from memcal_tui.memory.evidence.cited import Cited
from memcal_tui.memory.items.item_checks import checked_line
from memcal_tui.memory.items.item_drafts import Draft, ItemWrite, Result
from memcal_tui.memory.items.item_write import FieldReader, Writing
from memcal_tui.memory.loose_ends import LooseEnd, LooseEndKind, LooseEndStatus, Matter
from memcal_tui.memory.loose_ends.loose_end_kind import LOOSE_ENDS
from memcal_tui.memory.loose_ends.matter_support import MatterCase, as_reminder
from memcal_tui.plans.model import Fields

_CHOICES = {"kind": get_args(LooseEndKind), "status": get_args(LooseEndStatus)}


def write_loose_end(home: Home, request: ItemWrite, item_id: int | None = None) -> Result:
    """With no `item_id`, it opens one."""
    return _LooseEndWriting(home, request, item_id).run()


class _LooseEndWriting(Writing[Matter]):
    kind = LOOSE_ENDS
    essential = ("title", "kind", "status")

    def checked_values(self) -> Fields:
        given, allowed = self.request.values, Matter.__struct_fields__
        if not given or not given.keys() <= set(allowed):
            raise Refusal(
                f"For a loose end, set at least one of these, and no other: {', '.join(allowed)}."
            )
        values = {field: self._checked(field, value) for field, value in given.items()}
        if self.item:
            return values
        if not {"title", "kind"} <= values.keys():
            raise Refusal("A new loose end needs a title and a kind.")
        return {field: value for field, value in values.items() if value} | {"status": "open"}

    def _checked(self, field: str, value: Any) -> str | None:
        line, zone = checked_line(field, value or ""), self.home.clock.zone
        if field in _CHOICES and line not in _CHOICES[field]:
            raise Refusal(f"A loose end's {field} is one of: {', '.join(_CHOICES[field])}.")
        if not line:
            if field == "title":
                raise Refusal("The title cannot be empty. Give one.")
            return None
        if field == "due":
            return as_due(checked_moment("due time", line), zone)
        if field == "remind_at":
            return as_reminder(checked_moment("reminder", line), zone)
        if field == "event":
            event, key = events.resolve(self.home.db, line)
            return event_id(event.id, key)
        return line

    def weigh(self, cited: list[Cited]) -> list[Cited]:
        cited = near_quotes(cited)
        if self.item is None:
            if self.values["kind"] != "todo":
                cited = [_with_own_question(message) for message in cited]
            self.item = _same_matter(self.home, self.values, cited)
            if self.item:
                self.values = {f: v for f, v in self.values.items() if f not in self.essential}
            return cited
        if self.request.writer == "owner":
            return cited
        own = self._described(self.item.id)
        linked = links.linked_items(self.home.db, [message.thread for message in cited])
        belongs_to = (self.values.get("event"), self.item.plan.event)
        others = [self._described(other) for other in linked if other != own.id]
        others = [other for other in others if other.public_id not in belongs_to]
        return [naming.without_other_items(one, own, others) for one in super().weigh(cited)]

    def _described(self, item_id: int) -> naming.Described:
        db, zone = self.home.db, self.home.clock.zone
        title = kinds.load(db, item_id).plan.title
        return naming.Described(item_id, kinds.public_id(db, item_id), title, zone, lambda _: None)

    def reader(self, draft: Draft, cited: list[Cited]) -> FieldReader:
        matter = self.item.plan if self.item else msgspec.convert(self.values, Matter)
        return MatterCase(self.home, self.item, matter, self.values, cited).read

    def dependents(self) -> Mapping[str, Sequence[str]]:
        return {"due": ("remind_at",)}


def _with_own_question(message: Cited) -> Cited:
    """The owner's "dinner next week?" to a friend settles nothing, which is just what it shows."""
    if message.is_turn or not message.barred:
        return message
    return msgspec.structs.replace(message, text=message.whole_text, barred="", doubt=None)


def _same_matter(home: Home, given: Fields, cited: list[Cited]) -> LooseEnd | None:
    """One opened on this evidence under much this title, or an open one just like it."""
    title, topic = words(given["title"]) or given["title"], errands.topic_of(given["title"])
    citing = items_citing(home.db, [message.message for message in cited])
    for end in loose_ends.by_ids(home.db, citing):
        held = errands.topic_of(end.plan.title)
        alike = topic and held and (topic <= held or held <= topic)
        if (words(end.plan.title) or end.plan.title) == title or (
            alike and errands.same_act(given["title"], end.plan.title)
        ):
            return end
    for end in loose_ends.still_open(home.db, home.clock.zone):
        matter = end.plan
        agrees = all(given.get(f) in (None, getattr(matter, f)) for f in ("kind", "due", "who"))
        if agrees and (words(matter.title) or matter.title) == title:
            return end
    return None
