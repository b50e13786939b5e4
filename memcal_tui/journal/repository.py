"""The repository on disk. Its objects are written first, then its files, and last its branch."""

import re
import shutil
import stat
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

from dulwich.diff_tree import tree_changes
from dulwich.index import Index, index_entry_from_stat
from dulwich.object_store import BaseObjectStore, iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID, ShaFile
from dulwich.pack import UnpackedObject, full_unpacked_object
from dulwich.refs import HEADREF, Ref
from dulwich.repo import Repo

FILE_MODE = stat.S_IFREG | 0o644
_MAIN = Ref(b"refs/heads/main")
_A_HEAD = re.compile(rb"ref: refs/.+|[0-9a-f]{40}")
_SMALL_PACK_BYTES, _SMALL_PACKS = 300_000, 16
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
        self.store = self._repo.object_store

    def close(self) -> None:
        self._repo.close()

    def add(self, objects: dict[ObjectID, UnpackedObject]) -> None:
        """As one pack: loose, each object would take a block of the disk."""
        self.store.add_pack_data(len(objects), iter(objects.values()))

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
        self._check_out(current, head)
        if head:
            refs[_MAIN] = head
        else:
            del refs[_MAIN]
        return aside

    def verify(self, head: ObjectID | None) -> None:
        """Raises if HEAD or a pack is damaged, or a recent commit or a present blob is missing."""
        if not _A_HEAD.fullmatch(self._repo.refs.read_ref(HEADREF) or b""):
            raise KeyError(HEADREF)
        for pack in self.store.packs:
            pack.index.check()
            pack.data.check()
        for _ in islice(self._ancestry(head), _VERIFIED_COMMITS):
            pass
        for entry in iter_tree_contents(self.store, self._tree_of(head)):
            if entry.sha not in self.store:
                raise KeyError(entry.sha)

    def restore_files(self, head: ObjectID | None) -> None:
        """Write again those that were edited or deleted, or that the index has lost."""
        index = Index(self._repo.index_path())
        for entry in iter_tree_contents(self.store, self._tree_of(head)):
            assert entry.path and entry.sha
            file = self.path / entry.path.decode()
            intact = file.exists() and Blob.from_string(file.read_bytes()).id == entry.sha
            if not (intact and entry.path in index):
                self._write(index, entry.path, entry.sha)
        index.write()

    def gather_small_packs(self) -> None:
        """Every catch-up leaves one, and each must be opened to find any object."""
        packs = (self.path / ".git" / "objects" / "pack").glob("pack-*.pack")
        sizes = {path.stem.removeprefix("pack-").encode(): path.stat().st_size for path in packs}
        small = [p for p in self.store.packs if sizes.get(p.name(), 2**63) < _SMALL_PACK_BYTES]
        if len(small) <= _SMALL_PACKS:
            return
        objects = {obj.id: full_unpacked_object(obj) for p in small for obj in p.iterobjects()}
        gathered = self.store.add_pack_data(len(objects), iter(objects.values()))
        assert gathered
        for name in {pack.name() for pack in small} - {gathered.name()}:
            # The index first: Git passes over a pack that has none.
            for ending in ("idx", "pack"):
                Path(self.store.pack_dir, f"pack-{name.decode()}.{ending}").unlink()

    def _ancestry(self, head: ObjectID | None) -> Iterator[Commit]:
        while head:
            commit = load(self.store, head, Commit)
            yield commit
            head = commit.parents[0] if commit.parents else None

    def _tree_of(self, commit: ObjectID | None) -> ObjectID | None:
        return load(self.store, commit, Commit).tree if commit else None

    def _check_out(self, current: ObjectID | None, head: ObjectID | None) -> None:
        index = Index(self._repo.index_path())
        for change in tree_changes(self.store, self._tree_of(current), self._tree_of(head)):
            entry = change.new or change.old
            assert entry and entry.path and entry.sha
            if change.new:
                self._write(index, entry.path, entry.sha)
            else:
                (self.path / entry.path.decode()).unlink(missing_ok=True)
                if entry.path in index:
                    del index[entry.path]
        index.write()

    def _write(self, index: Index, name: bytes, blob: ObjectID) -> None:
        file = self.path / name.decode()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(load(self.store, blob, Blob).data)
        index[name] = index_entry_from_stat(file.stat(), blob, FILE_MODE)
