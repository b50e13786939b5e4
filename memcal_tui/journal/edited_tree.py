"""A Git tree that is edited in its stored form, so that a commit sorts and encodes no listing."""

import stat
from bisect import bisect_left

from dulwich.object_store import BaseObjectStore
from dulwich.objects import Blob, RawObjectID, Tree, hex_to_sha, sha_to_hex

from memcal_tui.journal.git_index import FILE_MODE
from memcal_tui.journal.packs import NewPack, object_id, splice
from memcal_tui.journal.repository import load


class EditedTree:
    """Object ids are raw, not hexadecimal."""

    def __init__(self, store: BaseObjectStore, identity: bytes | None) -> None:
        tree = load(store, sha_to_hex(RawObjectID(identity)), Tree) if identity else Tree()
        self._store, self._listing = store, tree.as_raw_string()
        self.id = object_id(Tree, self._listing)
        self._ids: dict[bytes, bytes] = {
            name + b"/" * stat.S_ISDIR(mode): hex_to_sha(hexadecimal)
            for name, mode, hexadecimal in tree.iteritems()
        }
        """By key. That is the name, with a slash if it is a folder's: Git sorts them so."""
        self._keys = list(self._ids)
        self._opened: dict[bytes, EditedTree] = {}
        self._last_used = b""

    def close_unused(self) -> None:
        """Forget all but the folders of the last file, once their trees are stored."""
        self._opened = {key: inner for key, inner in self._opened.items() if key == self._last_used}
        for inner in self._opened.values():
            inner.close_unused()

    def put(self, pack: NewPack, path: bytes, content: bytes | None) -> bool:
        """Write the file or, with None, delete it. Says whether that altered anything."""
        name, slash, rest = path.partition(b"/")
        key = name + slash
        if slash:
            self._last_used = key
            if not (inner := self._opened.get(key)):
                inner = self._opened[key] = EditedTree(self._store, self._ids.get(key))
            if not inner.put(pack, rest, content):
                return False
            identity = inner.id if inner._keys else None
        else:
            identity = None if content is None else pack.add(Blob, content)
            if identity == self._ids.get(key):
                return False
        self._set(pack, key, identity)
        return True

    def _set(self, pack: NewPack, key: bytes, identity: bytes | None) -> None:
        place = bisect_left(self._keys, key)
        start = end = len(self._listing)
        if place < len(self._keys):
            there = self._keys[place]
            start = end = self._listing.rindex(_entry(there, self._ids[there]))
        if key in self._ids:
            end += len(_entry(key, self._ids.pop(key)))
            del self._keys[place]
        if identity:
            self._ids[key] = identity
            self._keys.insert(place, key)
        self._listing, delta = splice(
            self._listing, start, end, _entry(key, identity) if identity else b""
        )
        self.id = pack.add(Tree, self._listing, self.id, delta)


def _entry(key: bytes, identity: bytes) -> bytes:
    if key.endswith(b"/"):
        return b"%o %b\0%b" % (stat.S_IFDIR, key[:-1], identity)
    return b"%o %b\0%b" % (FILE_MODE, key, identity)
