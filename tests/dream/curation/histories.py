"""Random histories of notes, failures and the owner's acts."""

import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from hypothesis import strategies as st

from memcal_tui.api.owner import privacy
from memcal_tui.clock import DAY
from memcal_tui.dream.curation import curate
from memcal_tui.errors import Refusal
from memcal_tui.memory.items import decisions
from memcal_tui.memory.notes import note_actions
from tests.support.life import Life
from tests.support.notes import fail, last_change, succeed, tell, typed

VALUES = ["9 Birch Road", "9 birch rd", "19 Birch Road", "9 Birch Road, Ely", "Birch Road", "3 Elm"]
_value, _subject = st.sampled_from(VALUES), st.sampled_from(["Jordan", "Jordan", "Sam"])
_tell = st.tuples(st.just("tell"), _value, _subject, st.sampled_from("xy"))
_fail = st.tuples(st.just("fail"), st.text("ab", min_size=1, max_size=3))
steps = st.one_of(
    _tell,
    _tell.map(tuple),
    _fail,
    st.tuples(st.just("typed"), _value, _subject),
    st.tuples(st.sampled_from(["succeed", "curate", "curate"])),
    st.tuples(st.just("wait"), st.sampled_from([1, 12, 100, 200])),
    st.tuples(st.just("undo"), st.integers(0, 3)),
    st.tuples(st.just("mute"), st.sampled_from(["mute", "unmute"])),
    st.tuples(
        st.sampled_from(["restrict", "unrestrict", "restore", "keep", "forget"]), st.integers(1, 4)
    ),
)
histories = st.lists(steps, min_size=8, max_size=30)


@contextmanager
def fresh_life(empty_database):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(empty_database, folder)
        life = Life(Path(folder))
        yield life
        life.home.close()


def live(life, history):
    for step in history:
        with suppress(Refusal):
            match step:
                case "tell", value, subject, thread:
                    tell(life, value, subject, thread=thread)
                case "typed", value, subject:
                    typed(life, value, subject)
                case "fail", occasions:
                    fail(life, *occasions)
                case ("succeed",):
                    succeed(life)
                case ("curate",):
                    curate(life.home)
                case "wait", days:
                    life.clock.advance(days * DAY)
                case "undo", back:
                    decisions.undo(life.home, max((last_change(life) or 0) - back, 1))
                case "mute", rule:
                    privacy.set_rule(life.home, "T1", rule)
                case act, number:
                    getattr(note_actions, act)(life.home, number)
