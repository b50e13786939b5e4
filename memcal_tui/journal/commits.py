"""Turns changes into Git objects, in memory. The same log always gives the same commits."""

import stat

from dulwich.object_store import BaseObjectStore
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree
from dulwich.pack import UnpackedObject, full_unpacked_object

from memcal_tui.ids import event_id
from memcal_tui.journal import file_format
from memcal_tui.journal.repository import FILE_MODE, load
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
    def __init__(self, store: BaseObjectStore, head: ObjectID | None) -> None:
        self.head = head
        self.made: dict[ObjectID, UnpackedObject] = {}
        self._store = store
        self._root = Tree()
        self._folders: dict[tuple[bytes, ...], Tree] = {}
        if head:
            self._root = self._tree(load(store, head, Commit).tree)

    def commit(self, logged: LoggedChange, dream: RunStatus | None) -> None:
        """Makes none for a change that alters no file."""
        altered = [subject for subject, state in logged.states.items() if self._put(subject, state)]
        if not altered:
            return
        commit = Commit()
        commit.tree = self._keep(self._root)
        commit.parents = [self.head] if self.head else []
        author = AUTHORS[logged.change.writer]
        commit.author = commit.committer = f"{author} <{author.lower()}@memcal.invalid>".encode()
        commit.author_time = commit.commit_time = max(int(logged.change.at), 1)
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = _message(logged, dream, altered).encode()
        self.head = self._keep(commit)

    def _put(self, subject: str, state: str | None) -> bool:
        *names, name = file_format.path(subject).encode().split(b"/")
        trail = [self._root]
        for depth, folder in enumerate(names, 1):
            if (key := tuple(names[:depth])) not in self._folders:
                known = folder in trail[-1]
                self._folders[key] = self._tree(trail[-1][folder][1]) if known else Tree()
            trail.append(self._folders[key])
        blob = None if state is None else Blob.from_string(file_format.content(subject, state))
        if (trail[-1][name][1] if name in trail[-1] else None) == (blob.id if blob else None):
            return False
        child: ShaFile | None = blob
        for tree, entry in zip(reversed(trail), reversed([*names, name]), strict=True):
            if child is None:
                del tree[entry]
            else:
                tree[entry] = FILE_MODE if child is blob else stat.S_IFDIR, self._keep(child)
            child = tree if len(tree) else None
        return True

    def _tree(self, identity: ObjectID) -> Tree:
        return load(self._store, identity, Tree)

    def _keep(self, made: ShaFile) -> ObjectID:
        # Trees go on changing, so what is kept is their bytes.
        self.made[made.id] = full_unpacked_object(made)
        return made.id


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
    old, new = _values(former), _values(state)
    differing = {place for place, _ in old.items() ^ new.items()}
    return [
        (scope, field)
        for scope in sorted({scope for scope, _ in differing})
        for field in _FIELDS
        if (scope, field) in differing
    ]


def _values(state: str | None) -> dict[tuple[str, str], str]:
    plan = from_json(state)["plan"] if state else {}
    scopes = {SERIES: plan, **plan.get("overrides", {})}
    return {
        (scope, field): repr(value)
        for scope, fields in scopes.items()
        for field, value in fields.items()
        if field in _FIELDS and (value or scope)
    }
