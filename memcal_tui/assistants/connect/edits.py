"""Changes to other programs' files, each of which keeps all that is not memcal's."""

import io
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from memcal_tui.errors import Refusal
from memcal_tui.text import one_line

Change = Callable[[Any], None]
"""Alters a file's settings in place."""


class Edit(msgspec.Struct, frozen=True):
    path: Path
    summary: str
    rewrite: Callable[[str | None], str | None]
    """From the file's text to its new text, with None for no file."""

    def is_needed(self) -> bool:
        before, after = self._texts()
        return before != after

    def apply(self) -> None:
        """Reads the file anew, since a running host may have written it after the plan was made."""
        before, after = self._texts()
        if after == before:
            return
        real = self.path.resolve()
        if after is None and not self.path.is_symlink():
            real.unlink()
            for compiled in real.parent.glob(f"__pycache__/{real.stem}.*.pyc"):
                compiled.unlink()
                with suppress(OSError):
                    compiled.parent.rmdir()
            if real.parent != Path.home().resolve():
                with suppress(OSError):
                    real.parent.rmdir()
            return
        real.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=real.parent, prefix=f".{real.name}.")
        try:
            with open(handle, "w", encoding="utf-8") as file:
                file.write(after or "{}\n" * (self.path.suffix == ".json"))
            if before is not None:
                shutil.copymode(real, draft)
            os.replace(draft, real)
        finally:
            Path(draft).unlink(missing_ok=True)

    def _texts(self) -> tuple[str | None, str | None]:
        try:
            before = self.path.read_text("utf-8-sig") if self.path.exists() else None
            return before, self.rewrite(before)
        except (ValueError, TypeError, AttributeError) as error:
            cause = error if isinstance(error, ValueError) else "a setting has an unexpected type"
            raise Refusal(
                f"{self.path} cannot be changed safely: {one_line(str(cause))}. Fix it"
                f"{' (comments would be lost, so take them out)' * (self.path.suffix == '.json')}"
                ", or move it aside. Nothing in it was changed."
            ) from error


def of_json(path: Path, summary: str, change: Change) -> Edit:
    def write(settings: Any) -> str:
        return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"

    return _structured(path, summary, change, lambda text: json.loads(text.strip() or "{}"), write)


def of_toml(path: Path, summary: str, change: Change) -> Edit:
    import tomlkit

    return _structured(path, summary, change, tomlkit.parse, tomlkit.dumps)


def of_yaml(path: Path, summary: str, change: Change) -> Edit:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)

    def parse(text: str) -> Any:
        try:
            return yaml.load(text) or {}
        except YAMLError as error:
            # Its own message quotes the file, which holds keys.
            mark = getattr(error, "problem_mark", None)
            raise ValueError(f"{f'line {mark.line + 1}' if mark else 'it'} is not YAML") from None

    def write(settings: Any) -> str:
        text = io.StringIO()
        yaml.dump(settings, text)
        return text.getvalue()

    return _structured(path, summary, change, parse, write)


def read(form: Callable[[Path, str, Change], Edit], path: Path, keys: list[str]) -> Any:
    """A nested value of a file, or None. Refuses a file that is not understood, as an edit does."""
    found = []
    form(path, "", lambda settings: found.append(nested(settings, keys))).is_needed()
    return found[0]


def nested(settings: Any, keys: list[str]) -> Any:
    for key in keys:
        settings = (settings or {}).get(key)
    return settings


def of_text(path: Path, summary: str, text: str | None) -> Edit:
    """A file that is wholly memcal's. None removes it."""
    return Edit(path, summary, lambda _: text)


def place(settings: Any, keys: list[str], value: Any) -> None:
    """Set a nested value. None removes it, along with the tables that this leaves empty."""
    first, *rest = keys
    if value is None and first not in settings:
        return
    if rest:
        if settings.get(first) is None:
            settings[first] = {}
        had = bool(settings[first])
        place(settings[first], rest, value)
        if had and not settings[first]:
            del settings[first]
    elif value is None:
        del settings[first]
    elif settings.get(first) != value:
        settings[first] = value


def _structured(
    path: Path,
    summary: str,
    change: Change,
    parse: Callable[[str], Any],
    write: Callable[[Any], str],
) -> Edit:
    def rewrite(text: str | None) -> str | None:
        settings = parse(text or "")
        change(settings)
        if settings == parse(text or ""):
            return text
        written = write(settings)
        return None if written.strip() in ("", "{}") else written

    return Edit(path, summary, rewrite)
