"""Word tables and patterns that are kept between short processes."""

import json
import os
import re
import subprocess
import sys

import pytest

from memcal_tui import precomputed
from memcal_tui.language import lexicon
from tests.support.folders import ROOT
from tests.support.wire import MEMCAL, environment

COUNTING = """
import sys, tomllib
from memcal_tui.__main__ import main
parsed, loads = [], tomllib.loads
tomllib.loads = lambda text: parsed.append(text) or loads(text)
main()
print(len(parsed), *sys.modules)
"""


def hook(home, prompt):
    """The brief, how many word lists were parsed, and the modules loaded."""
    asked = json.dumps({"session_id": "s", "prompt": prompt})
    command = [sys.executable, "-c", COUNTING, "hook", "codex"]
    shown = subprocess.check_output(command, input=asked, env=environment(home), text=True)
    answer, last = shown.splitlines()
    assert "Memcal rendered" in answer
    parsed, *modules = last.split()
    return answer, int(parsed), modules


def recall(home, made):
    """As a new process would."""

    @precomputed.precomputed
    def table(name):
        made.append(name)
        return {name: frozenset("ab")}

    with precomputed.kept_in(str(home)):
        return table(name="words")


def test_a_second_hook_parses_no_word_list_and_loads_only_its_own_operation(tmp_path):
    assert hook(tmp_path, "Where is dinner on Friday?")[1] > 0
    _, parsed, modules = hook(tmp_path, "Where is lunch on Monday?")
    assert parsed == 0
    assert {"memcal_tui.api.assistant.writes", "_hashlib"}.isdisjoint(modules)


def test_the_file_settles_and_holds_none_of_the_owners_words(tmp_path):
    def use(word):
        def memcal(*arguments):
            return subprocess.check_output([MEMCAL, *arguments], env=environment(tmp_path))

        memcal("add", f"Dinner {word}", "--when", "fri 8pm", "--where", f"9 {word} Road")
        end = re.search(rb"Added (L\d+)", memcal("todo", f"{word} the lease"))[1].decode()
        said = f"I {word}ed the lease, so that is done."
        turn = {"session": "s", "turn": word, "text": said}
        message = json.loads(memcal("call", "prefetch", json.dumps(turn)))["message"]
        evidence = [{"message": message, "quote": said}]
        closing = {"event": end, "set": {"status": "done"}, "evidence": evidence}
        memcal("call", "correct", json.dumps(closing))
        return (tmp_path / precomputed.FILE_NAME).read_bytes()

    use("plonk")
    settled = use("zorbl")
    assert use("quarf") == settled
    assert b"zorbl" not in settled


def test_a_command_that_needs_the_parser_keeps_its_tables_too(home_path):
    subprocess.check_output([MEMCAL, "search", "the dinner"], env=environment(home_path))
    assert (home_path / precomputed.FILE_NAME).exists()


@pytest.mark.parametrize(
    "spoil", [lambda kept: b"", lambda kept: kept[:-3], lambda kept: kept.replace(b"a", b"c")]
)
def test_a_damaged_file_is_made_again(tmp_path, spoil):
    made, file = [], tmp_path / precomputed.FILE_NAME
    first = recall(tmp_path, made)
    assert (recall(tmp_path, made), len(made)) == (first, 1)
    file.write_bytes(spoil(file.read_bytes()))
    assert (recall(tmp_path, made), recall(tmp_path, made), len(made)) == (first, first, 2)
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_changed_word_list_discards_the_file(tmp_path, monkeypatch):
    (words := tmp_path / "data" / "en.toml").parent.mkdir()
    words.write_text("one")
    monkeypatch.setattr(precomputed, "INPUTS", [str(words.parent)])
    made = []
    recall(tmp_path, made)
    words.write_text("two")
    os.utime(words, (1, 1))
    recall(tmp_path, made)
    assert len(made) == 2


def test_without_a_home_nothing_is_kept_and_nothing_fails(tmp_path):
    assert recall(tmp_path / "absent", []) == {"words": frozenset("ab")}
    assert list(tmp_path.iterdir()) == []


def test_a_kept_pattern_is_the_one_that_re_compiles(tmp_path):
    source = rf"(?P<word>{lexicon.alternatives('status.cancelled')})( at (?P<hour>\d+))?"
    with precomputed.kept_in(str(tmp_path)):
        kept = precomputed.fixed_pattern(source, re.IGNORECASE)
    assert kept is not re.compile(source, re.IGNORECASE)
    assert kept == re.compile(source, re.IGNORECASE)
    found = kept.search("CANCELLED at 8")
    assert (found.groupdict(), found.lastgroup) == ({"word": "CANCELLED", "hour": "8"}, None)


def test_whatever_is_precomputed_lies_among_the_inputs():
    package = ROOT / "memcal_tui"
    users = [path for path in package.rglob("*.py") if "@precomputed" in path.read_text("utf-8")]
    assert {path.relative_to(package).parts[0] for path in users} <= set(precomputed.INPUTS)
