"""The CPU time of each command, on a usual home and on one ten times as full."""

import re
import subprocess
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import partial

from benchmarks.corpus import Corpus
from benchmarks.measure import cpu
from benchmarks.two_sizes import Timings, compare
from memcal_tui.home import Home
from tests.support.wire import MEMCAL, environment

COMMANDS = """--version; --help; brief; week; week --days 60; changes; todo; open E1; open T1;
open M1; search dinner; search the --sender {person}; status; doctor; stats; me; mute; model;
alerts; source list; source problems jsonl; note list; note search diet; note show N1; log; log E1;
dream list; dream --dry-run; calibrate; export; export --format json; call events;
add Tea{n} --when {day} --where Elm; confirm {change}; undo {change};
todo Pack{n} --due fri; done {end}; remind E2 {n}1 minutes before; note add Sam pet{n} cat;
review {message}; mute {thread}; unmute {thread}; publish --file {folder}/plans.ics"""
"""In this order, so that each write has what it needs."""
WHOLE_ARCHIVE = "export --format jsonl; backup; purge {thread} --yes; dream"
_ROUNDS = 2


def commands(home: Home, corpus: Corpus) -> Timings:
    taken: Timings = defaultdict(list)
    known = {"folder": str(home.path.parent), "person": corpus.people[0].split()[0], "thread": "T3"}
    open_ids = home.db.column("SELECT message_id FROM backlog ORDER BY 1 DESC LIMIT ?", [_ROUNDS])

    def run(line: str) -> None:
        command = [MEMCAL, *line.format(**known).split()]
        done = subprocess.run(command, env=environment(home.path), capture_output=True, text=True)
        # Doctor finds that no assistant is connected.
        assert done.stdout and (not done.returncode or line == "doctor"), (line, done.stderr)
        if added := re.search(r"Added (\w+)\. 'memcal undo (C\d+)'", done.stdout):
            known["end"], known["change"] = added.groups()

    for number, message_id in enumerate(open_ids):
        day = datetime.now(UTC).date() + timedelta(number + 2)
        known |= {"n": str(number + 1), "day": str(day), "message": f"M{message_id}"}
        for line in map(str.strip, (COMMANDS + f"; {WHOLE_ARCHIVE}" * number).split(";")):
            taken[line].append(cpu(partial(run, line)))
    return taken


if __name__ == "__main__":
    compare(__doc__, commands, "events|week|export|backup|dream|publish|purge|doctor|todo$")
