"""The manual's links lead somewhere, and the commands, options and files that it shows exist."""

import re
from importlib.util import find_spec

import pytest
import typer

from memcal_tui.cli.parser import build
from tests.support.folders import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
MEMCAL = typer.main.get_command(build([]))
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code(page):
    """Each inline span and each line of a shell block, without quoted arguments and comments."""
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
    for language, block in FENCED.findall(page.read_text("utf-8")):
        lines = block.replace("\\\n", " ").splitlines()
        if language == "sh":
            spans += lines
        elif language == "console":
            spans += [line[2:] for line in lines if line.startswith("$ ")]
    return [QUOTED.sub("QUOTED", span).partition(" #")[0] for span in spans]


def options(words):
    return re.findall(r"(?<![\w-])--?[a-z][a-z-]*", words)


def unknown_words(arguments):
    """The subcommand or options that `memcal ARGUMENTS` would refuse."""
    command = MEMCAL
    for word in arguments.split():
        if not hasattr(command, "commands") or not re.fullmatch(r"[a-z][a-z-]*", word):
            break
        if word not in command.commands:
            return [word]
        command = command.commands[word]
    known = {name for option in command.params for name in option.opts + option.secondary_opts}
    return [option for option in options(arguments) if option not in {*known, "--help"}]


def commands(command=MEMCAL):
    for child in getattr(command, "commands", {}).values():
        yield child
        yield from commands(child)


@every_page
def test_links_and_anchors_exist(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@every_page
def test_commands_and_their_options_exist(page):
    shown = [re.search(r"(?:^|uv run |\| )memcal (.+)", line) for line in code(page)]
    assert [(line[0], words) for line in shown if line and (words := unknown_words(line[1]))] == []


@every_page
def test_modules_and_their_options_exist(page):
    for line in code(page):
        if shown := re.search(r"python -m ([\w.]+)(.*)", line):
            module = find_spec(shown[1])
            assert module, line
            if module.submodule_search_locations:
                module = find_spec(f"{shown[1]}.__main__")
            source = module.loader.get_source(module.name)
            assert [name for name in options(shown[2]) if f'"{name}"' not in source] == [], line


@every_page
def test_the_files_that_a_page_names_exist(page):
    folders = "memcal_tui|tests|benchmarks|scripts|screenshots"
    named = re.findall(rf"(?<![\w/.-])(?:{folders})/[\w/.*-]*", " ".join(code(page)))
    real = [path for path in named if not re.search(r"_N\.|NAME", path)]
    assert [path for path in real if not any(ROOT.glob(path))] == []


def test_a_mistyped_command_or_option_is_noticed():
    assert unknown_words("source add imap --name mail") == []
    assert unknown_words("source new imap") == ["new"]
    assert unknown_words("dream list --exact") == ["--exact"]


def test_the_manual_shows_every_command():
    shown = " ".join(line for page in PAGES for line in code(page))
    assert [name for name in MEMCAL.commands if not re.search(rf"memcal {name}\b", shown)] == []


def test_every_page_is_linked_from_another():
    linked = {
        (page.parent / path).resolve()
        for page in PAGES
        for path in re.findall(r"\]\(([^)#:]+\.md)", prose(page))
    }
    assert [page.name for page in PAGES if page not in linked] == ["README.md"]


def test_help_explains_every_argument_and_option():
    bare = [(command.name, p.name) for command in commands() for p in command.params if not p.help]
    assert bare == []
