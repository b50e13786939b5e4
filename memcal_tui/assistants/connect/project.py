"""Finds the current project, and keeps personal settings out of its repository."""

import os
import re
from pathlib import Path

from memcal_tui.assistants.connect.edits import Edit
from memcal_tui.errors import Refusal

_MARK = "# Private to you; added by memcal connect\n"


def root(folder: Path) -> Path:
    """The repository around a folder; with none, the folder."""
    folder, user = folder.resolve(), Path.home().resolve()
    if folder == user:
        raise Refusal(
            "Settings in your home folder would apply to every project. "
            "Run this inside a project, or pass --everywhere."
        )
    around = (parent for parent in (folder, *folder.parents) if not user.is_relative_to(parent))
    return next((parent for parent in around if (parent / ".git").exists()), folder)


def main_checkout(project: Path) -> Path:
    """For a linked worktree, the checkout that it was made from."""
    if not (project / ".git").is_file():
        return project
    from dulwich.errors import NotGitRepository
    from dulwich.repo import Repo

    try:
        with Repo(str(project)) as repository:
            common = Path(repository.commondir()).resolve()
    except NotGitRepository:
        return project
    return common.parent if common.name == ".git" else project


def exclusions(project: Path, files: list[Path], connecting: bool) -> list[Edit]:
    """Has Git ignore the files in this clone alone. One that it already tracks is refused."""
    if not (project / ".git").exists():
        return []
    from dulwich.errors import NotGitRepository
    from dulwich.repo import Repo

    names = [file.relative_to(project).as_posix() for file in files]
    try:
        with Repo(str(project)) as repository:
            exclude = Path(repository.commondir(), "info", "exclude")
            index = repository.open_index()
            tracked = [name for name in names if os.fsencode(name) in index]
    except NotGitRepository:
        return []
    if connecting and tracked:
        raise Refusal(
            f"{project / tracked[0]} is tracked by Git, so others would get your settings. "
            "Untrack it, or pass --everywhere to use your own settings for all projects."
        )

    def rewrite(text: str | None) -> str | None:
        lines = text or ""
        for name in names:
            entry = f"{_MARK}/{name}\n"
            if not connecting:
                lines = lines.replace(entry, "")
            elif not re.search(rf"^/{re.escape(name)}$", lines, re.MULTILINE):
                lines += entry if lines.endswith("\n") or not lines else f"\n{entry}"
        return lines if text is not None or lines else None

    verb = "Keep" if connecting else "Stop keeping"
    return [Edit(exclude, f"{verb} {' and '.join(names)} out of Git", rewrite)]
