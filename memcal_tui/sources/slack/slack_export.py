"""A Slack workspace's export, zipped or unpacked: one JSON file for each conversation and day."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from memcal_tui.errors import SourceError
from memcal_tui.limits import MIB, RAW_MESSAGE_BYTES
from memcal_tui.sources.chat_messages import Found, SetAside, batched
from memcal_tui.sources.files.decoding import decode_text
from memcal_tui.sources.files.zipped import Member, check_expansion, holds, members
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
from memcal_tui.sources.slack.slack_messages import (
    Conversation,
    User,
    message_of,
    post_of,
    thread_key,
)

Listed = TypeVar("Listed", User, Conversation)

_CONVERSATION_LISTS = ("channels.json", "groups.json", "dms.json", "mpims.json")
_USER_LISTS = ("org_users.json", "users.json")
_DAY_FILE = re.compile(r"(?:^|/)([^/]+)/\d{4}-\d\d-\d\d\.json$")


def matches(path: Path, head: bytes) -> bool:
    if path.is_dir():
        return any((path / name).is_file() for name in _CONVERSATION_LISTS)
    return holds(path, head, _lists)


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    with members(path) as files:
        lists = _lists(files)
        if not lists:
            raise SourceError(f"{path.name} has no channels.json. Import Slack's export whole.")
        people = [file for file in files if file.file_name in _USER_LISTS]
        days = [(file, named[1]) for file in files if (named := _DAY_FILE.search(file.name))]
        days.sort(key=lambda day: (day[0].file_name, day[1]))
        check_expansion(path, [*lists, *people, *(file for file, _ in days)])
        users = {user.id: user for user in _listed(people, User, path)}
        folders = {
            _folder_key(name): conversation
            for conversation in _listed(lists, Conversation, path)
            for name in (conversation.id, conversation.name)
        }
        done, total = 0, sum(file.size for file, _ in days)

        def found() -> Iterator[Found]:
            nonlocal done
            for file, folder in days:
                conversation = folders.get(_folder_key(folder)) or Conversation(folder, folder)
                yield from _day(file, conversation, users, options)
                done += file.size

        yield from batched(found(), path, lambda: (done, total))


def _lists(files: list[Member]) -> list[Member]:
    return [file for file in files if file.file_name in _CONVERSATION_LISTS]


def _day(
    file: Member, conversation: Conversation, users: dict[str, User], options: ReadOptions
) -> Iterator[Found]:
    def user(user_id: str) -> User:
        return users.get(user_id) or User(user_id)

    title = conversation.title(user)
    try:
        items = _items(file)
    except ValueError as error:
        yield SetAside(thread_key(conversation.id), f"{file.name}: {error}")
        return
    for raw in items:
        post = post_of(raw, file.name)
        if isinstance(post, str):
            yield SetAside(thread_key(conversation.id), post)
        elif message := message_of(post, conversation.id, title, user, options.me):
            yield message


def _listed(files: list[Member], shape: type[Listed], path: Path) -> Iterator[Listed]:
    for file in files:
        try:
            for raw in _items(file):
                yield msgspec.convert(raw, shape)
        except ValueError as error:
            raise SourceError(
                f"Cannot read {file.name} in {path.name}: {error}. Download the export again."
            ) from error


def _items(file: Member) -> list[Any]:
    if file.size > RAW_MESSAGE_BYTES:
        raise ValueError(f"it is larger than {RAW_MESSAGE_BYTES // MIB} MiB")
    with file.open() as stream:
        try:
            # Unlike msgspec, this reads the lone surrogates that cut-off emoji leave behind.
            items = json.loads(decode_text(stream.read()))
        except RecursionError:
            items = None
    if not isinstance(items, list):
        raise ValueError("it is not a list of Slack's records")
    return items


def _folder_key(name: str) -> str:
    """Slack's zips do not say that their names are UTF-8, and macOS decomposes accents."""
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)
