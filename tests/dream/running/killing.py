"""Run as a script: kills a dream at each step in turn, runs it again, and compares the results.

A step is a commit to the database, or a write, rename or removal in the journal.
"""

import os
import shutil
import signal
import sys
import traceback
from importlib import import_module
from pathlib import Path

from memcal_tui.api.owner import dreaming
from memcal_tui.clock import FixedClock
from memcal_tui.home import Home
from memcal_tui.store.database import Database
from tests.support.dreaming import git, sound_journal
from tests.support.life import NOON, ZONE

TABLES = "items changes claims citations reviews flags backlog notes incidents snapshots outcomes"


def die_at(step):
    left = [step]

    def passing():
        left[0] -= 1
        if left[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def audit(event, arguments):
        writes = event == "open" and isinstance(arguments[2], int) and arguments[2] & os.O_CREAT
        changes = writes or event in ("os.rename", "os.remove", "os.mkdir")
        if changes and "/journal" in str(arguments[0]):
            passing()

    def run(self, sql, parameters=()):
        if sql == "COMMIT":
            passing()
        return plain(self, sql, parameters)

    plain, Database.run = Database.run, run
    sys.addaudithook(audit)


def dream_in_a_child(path, step=None):
    """Whether it was killed."""
    if not (child := os.fork()):
        try:
            if step is not None:
                die_at(step)
            run = dreaming.dream(Home(path, FixedClock(NOON, ZONE)))
            assert run.error is None, run.error
            assert not any("journal" in remark for remark in run.remarks), run.remarks
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL), f"step {step}"
    return bool(code)


def state(path):
    home = Home(path)
    found = {
        table: sorted(home.db.rows(f"SELECT * FROM {table}"), key=str) for table in TABLES.split()
    }
    found |= {"commits": sound_journal(home), "refs": git(home, "show-ref")}
    home.close()
    return found


def main(original, scratch, stride):
    for module in ("dream.nightly", "dream.llm.anthropic_api", "journal.git_follower"):
        import_module(f"memcal_tui.{module}")
    dream_in_a_child(shutil.copytree(original, scratch / "unbroken"))
    expected, step = state(scratch / "unbroken"), 0
    while dream_in_a_child(path := shutil.copytree(original, scratch / "killed"), step):
        dream_in_a_child(path)
        found = state(path)
        different = [name for name in expected if found[name] != expected[name]]
        assert not different, f"step {step}: {different}"
        shutil.rmtree(path)
        step += stride
    print(step, len(expected["commits"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
