"""Turns changes into Git objects, in memory. The same log always gives the same commits."""

from dulwich.object_store import BaseObjectStore
from dulwich.objects import Commit, ObjectID, hex_to_sha

from memcal_tui.ids import event_id
from memcal_tui.journal import file_format
from memcal_tui.journal.edited_tree import EditedTree
from memcal_tui.journal.packs import NewPack
from memcal_tui.journal.repository import load
from memcal_tui.memory.changes.following import LoggedChange
from memcal_tui.memory.loose_ends import Matter
from memcal_tui.plans.model import FIELDS, SERIES
from memcal_tui.store.database import from_json
from memcal_tui.store.dream_status import RunStatus
from memcal_tui.text import inert

AUTHORS = {"dream": "Dreaming", "owner": "Owner", "assistant": "Assistant", "calendar": "Calendar"}
_NAMED = 6
_ITEMS = ("E", "L")
_FIELDS = tuple(dict.fromkeys((*FIELDS, *Matter.__struct_fields__)))


class Builder:
    """Makes commits on top of a stored head."""

    def __init__(self, store: BaseObjectStore, head: ObjectID | None) -> None:
        self.head, self.pack = head, NewPack()
        self.files: dict[bytes, bytes | None] = {}
        """By path, what the commits leave in each file that they alter. None if they delete it."""
        self._root = EditedTree(store, hex_to_sha(load(store, head, Commit).tree) if head else None)

    def start_another_pack(self) -> None:
        """Once this one is stored."""
        self.pack, self.files = NewPack(), {}
        self._root.close_unused()

    def commit(self, logged: LoggedChange, dream: RunStatus | None) -> None:
        """Makes none for a change that alters no file."""
        altered = [subject for subject, state in logged.states.items() if self._put(subject, state)]
        if not altered:
            return
        name, at = AUTHORS[logged.change.writer], max(int(logged.change.at), 1)
        author = f"{name} <{name.lower()}@memcal.invalid> {at} +0000"
        parent = f"parent {self.head.decode()}\n" if self.head else ""
        header = f"tree {self._root.id.hex()}\n{parent}author {author}\ncommitter {author}\n"
        commit = f"{header}\n{_message(logged, dream, altered)}"
        self.head = ObjectID(self.pack.add(Commit, commit.encode()).hex().encode())

    def _put(self, subject: str, state: str | None) -> bool:
        path = file_format.path(subject).encode()
        content = None if state is None else file_format.content(subject, state)
        if altered := self._root.put(self.pack, path, content):
            self.files[path] = content
        return altered


def _message(logged: LoggedChange, dream: RunStatus | None, altered: list[str]) -> str:
    change = logged.change
    changed = [
        (event_id(int(subject[1:]), key) if key else subject, key, field)
        for subject in altered
        if subject.startswith(_ITEMS)
        for key, field in _changed_fields(logged.former[subject], logged.states[subject])
    ]
    if change.onward and change.differences and change.item_id:
        # Its snapshot also pins the earlier dates, which it leaves as they were.
        first = change.differences[0].scope
        onward = f"{event_id(change.item_id, first)} onward"
        changed = [(onward, first, field) for _, key, field in changed if not key or key >= first]
    fields = ", ".join(dict.fromkeys(field for _, _, field in changed))
    what = ", ".join(altered[:_NAMED]) + " and others" * (len(altered) > _NAMED)
    if len(altered) == 1 and what.startswith(_ITEMS) and (state := logged.states[what]):
        scopes = {public for public, _, _ in changed}
        what = scopes.pop() if len(scopes) == 1 else what
        what += f' "{inert(from_json(state)["plan"]["title"], 40)}"'
    if change.kind == "merge":
        what = f"{change.differences[0].old} into {change.differences[0].new}"
    evidence = sorted({quote.message for quote in change.evidence})
    # Curation, calibration and carrying out a calendar's proposal ask no model.
    asked = change.kind in ("add", "correct", "merge", "remember") and not change.target
    asked = asked and bool(evidence or change.kind != "correct")
    trailers = {
        "Change": f"C{change.id}",
        "Concerns": change.target and f"C{change.target}",
        "Dream": dream and dream.id,
        "Model": asked and dream and dream.model and inert(dream.model, 100),
        "Occurrence": ", ".join(dict.fromkeys(public for public, key, _ in changed if key)),
        "Fields": fields,
        "Rule": change.reason and inert(change.reason, 200),
        "Evidence": ", ".join(f"M{message}" for message in evidence),
    }
    subject = f"{change.kind.capitalize()} {what}"
    if change.kind == "correct" and fields:
        subject += f": {fields}"
    return f"{subject}\n\n" + "".join(f"{key}: {text}\n" for key, text in trailers.items() if text)


def _changed_fields(former: str | None, state: str | None) -> list[tuple[str, str]]:
    """Each scope and field that differs. A write can alter more than it sets, such as the end."""
    if state is None:
        return []
    old, new = _scopes(former), _scopes(state)
    return [
        (scope, field)
        for scope in sorted(old.keys() | new.keys())
        for before, after in [(old.get(scope, {}), new.get(scope, {}))]
        for field in _FIELDS
        if before.get(field, ...) != after.get(field, ...)
    ]


def _scopes(state: str | None) -> dict[str, dict[str, object]]:
    """An occurrence can be given an empty value, but a series' empty value is no value."""
    plan = from_json(state)["plan"] if state else {}
    series = {field: value for field, value in plan.items() if value}
    return {SERIES: series, **plan.get("overrides", {})}
