"""The repository on disk. Its objects are written first, then its files, and last its branch."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

from dulwich.diff_tree import tree_changes
from dulwich.object_store import BaseObjectStore, iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, hex_to_sha
from dulwich.refs import HEADREF, Ref
from dulwich.repo import Repo

from memcal_tui.journal.git_index import GitIndex
from memcal_tui.journal.packs import NewPack, object_id

_MAIN = Ref(b"refs/heads/main")
_A_HEAD = re.compile(rb"ref: refs/.+|[0-9a-f]{40}")
_SMALL_PACK_OBJECTS, _SMALL_PACKS = 1000, 16
_VERIFIED_COMMITS = 1000
_LEFT_BY_A_KILL = ("index.lock", "refs/heads/*.lock", "objects/pack/*.lock", "objects/pack/tmp*")

Kind = TypeVar("Kind", bound=ShaFile)


def load(store: BaseObjectStore, identity: ObjectID, kind: type[Kind]) -> Kind:
    found = store[identity]
    if not isinstance(found, kind):
        raise KeyError(identity)
    return found


def create(path: Path) -> None:
    """Under another name first, so that a kill never leaves half a repository."""
    draft = path.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    Repo.init(draft, default_branch=b"main").close()
    draft.rename(path)


class Repository:
    """Use with the journal's lock held."""

    def __init__(self, path: Path) -> None:
        self.path = path
        for pattern in _LEFT_BY_A_KILL:
            for left in (path / ".git").glob(pattern):
                left.unlink()
        self._repo = Repo(path)
        self._folders: set[str] = set()
        self.store = self._repo.object_store

    def close(self) -> None:
        self._repo.close()

    def add(self, pack: NewPack) -> str | None:
        """As one pack: loose, each object would take a block of the disk."""
        return pack.write(Path(self.store.pack_dir), fsync=self.store.fsync_object_files)

    def publish(self, head: ObjectID | None) -> str | None:
        """Make `main` and the files match the head. Returns a branch made for other commits."""
        refs = self._repo.refs
        current = refs.follow(_MAIN)[1]
        if current == head:
            return None
        aside = None
        if current and not any(commit.id == current for commit in self._ancestry(head)):
            aside = f"set-aside-{current[:8].decode()}"
            refs[Ref(f"refs/heads/{aside}".encode())] = current
        for change in tree_changes(self.store, self._tree_of(current), self._tree_of(head)):
            entry = change.new or change.old
            assert entry and entry.path and entry.sha
            self.write_file(entry.path, self._content(entry.sha) if change.new else None)
        self.move_branch(head)
        return aside

    def write_file(self, name: bytes, content: bytes | None) -> None:
        """None deletes it. `move_branch` saves the index."""
        path = os.path.join(self.path, name.decode())
        if content is None:
            Path(path).unlink(missing_ok=True)
            self._index.entries.pop(name, None)
            return
        if (folder := os.path.dirname(path)) not in self._folders:
            os.makedirs(folder, exist_ok=True)
            self._folders.add(folder)
        with open(path, "wb") as file:
            file.write(content)
        self._index.add(name, object_id(Blob, content), os.stat(path))

    def move_branch(self, head: ObjectID | None) -> None:
        """Once the files match the head."""
        refs = self._repo.refs
        if (current := refs.follow(_MAIN)[1]) == head:
            return
        if current and self._index.started_empty:
            self.restore_files(head)
        self._index.write()
        if head:
            refs[_MAIN] = head
        else:
            del refs[_MAIN]

    def verify(self, head: ObjectID | None) -> None:
        """Raises if HEAD or a pack is damaged, or a recent commit or a present blob is missing."""
        if not _A_HEAD.fullmatch(self._repo.refs.read_ref(HEADREF) or b""):
            raise KeyError(HEADREF)
        for pack in self.store.packs:
            pack.index.check()
            pack.data.check()
        for _ in islice(self._ancestry(head), _VERIFIED_COMMITS):
            pass
        listed = {entry.sha for entry in iter_tree_contents(self.store, self._tree_of(head))}
        # In one sweep: looking each one up would try every pack for it.
        listed.difference_update(self.store)
        if listed:
            raise KeyError(listed.pop())

    def restore_files(self, head: ObjectID | None) -> None:
        """Write again those that were edited or deleted, or that the index has lost."""
        index, restored = self._index, False
        for entry in iter_tree_contents(self.store, self._tree_of(head)):
            assert entry.path and entry.sha
            intact = self._stored_id(entry.path) == hex_to_sha(entry.sha)
            if not (intact and entry.path in index.entries):
                self.write_file(entry.path, self._content(entry.sha))
                restored = True
        if restored:
            index.write()

    def gather_small_packs(self) -> None:
        """Every catch-up leaves one, and each must be opened to find any object."""
        small = {
            Path(p.data.path).stem: p for p in self.store.packs if len(p) < _SMALL_PACK_OBJECTS
        }
        # What Git has named otherwise, or has put more than an index beside, is left to Git.
        folder = Path(self.store.pack_dir)
        files = Counter(file.stem for file in folder.glob("pack-*"))
        small = {name: pack for name, pack in small.items() if files[name] == 2}
        if len(small) <= _SMALL_PACKS:
            return
        gathered = NewPack()
        for pack in small.values():
            for stored in pack.iterobjects():
                gathered.add(type(stored), stored.as_raw_string())
        # It lists the packs that are about to go, and Git does without it.
        (folder / "multi-pack-index").unlink(missing_ok=True)
        for name in small.keys() - {self.add(gathered)}:
            # The index first: Git passes over a pack that has none.
            for ending in ("idx", "pack"):
                (folder / f"{name}.{ending}").unlink()

    def _ancestry(self, head: ObjectID | None) -> Iterator[Commit]:
        while head:
            commit = load(self.store, head, Commit)
            yield commit
            head = commit.parents[0] if commit.parents else None

    def _tree_of(self, commit: ObjectID | None) -> ObjectID | None:
        return load(self.store, commit, Commit).tree if commit else None

    def _stored_id(self, name: bytes) -> bytes | None:
        try:
            with open(os.path.join(self.path, name.decode()), "rb") as file:
                return object_id(Blob, file.read())
        except FileNotFoundError:
            return None

    def _content(self, blob: ObjectID) -> bytes:
        return load(self.store, blob, Blob).data

    @cached_property
    def _index(self) -> GitIndex:
        return GitIndex(Path(self._repo.index_path()))
