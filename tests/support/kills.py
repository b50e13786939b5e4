"""Runs work in a fork of this warm process, and kills it at a chosen step.

A step is an SQL statement, a change to a file or a call on a socket.
"""

import gc
import itertools
import marshal
import os
import signal
import socket
import sys
import tempfile
import traceback
import warnings
from collections import defaultdict

from memcal_tui.cli.run import run
from memcal_tui.home import Home
from memcal_tui.store.database import Database

_FILE_EVENTS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.chmod"}
_LASTING = {"COMMIT", "VACUUM", "checkpoint", "os.rename", "os.link", "fsync", "send", "sendall"}
_LONGEST_FUSE_SECONDS = 0.003
_KILLED = (-signal.SIGKILL, -signal.SIGALRM)


def command(*arguments):
    """`memcal` with these arguments, as work."""

    def work():
        try:
            run([*map(str, arguments)])
        except SystemExit as ending:
            assert not ending.code, ending.code

    return work


def finish(work):
    """Runs it to its end, which must be a success."""
    code, output = _forked(work)
    assert code == 0, output


def finish_here(work):
    """In this process, so that later forks start with its modules and patterns loaded."""
    work()
    Home.on_opening = None
    # This closes the connections that a command leaves open.
    gc.collect()


def steps_of(work):
    """Runs it to its end. Returns the kind of each step that it took."""
    steps = []
    with tempfile.TemporaryFile() as record:

        def traced():
            _watch(steps.append)
            work()
            marshal.dump(list(steps), record)
            record.flush()

        finish(traced)
        record.seek(0)
        return marshal.load(record)


def kill(work, steps, chance):
    """Says whether it was killed, since a run can take fewer steps than the one that was traced.

    A kill first chooses a kind of step, or a stretch between two lasting changes, so that one long
    transaction does not take them all. Half strike before their step, and half
    during it, as within SQLite's writes.
    """
    by_kind, by_stage, stage = defaultdict(list), defaultdict(list), 0
    for position, kind in enumerate(steps):
        by_kind[kind].append(position)
        by_stage[stage].append(position)
        stage += kind in _LASTING
    groups = chance.choice([by_kind, by_stage, by_stage])
    last = chance.choice(chance.choice(list(groups.values())))
    fuse = chance.choice([0, _LONGEST_FUSE_SECONDS * 100 ** -chance.random()])
    positions = itertools.count()

    def on_step(_kind):
        position = next(positions)
        if position == last and fuse:
            # Unhandled, this ends a process as SIGKILL does, and only it can be set on a timer.
            signal.setitimer(signal.ITIMER_REAL, fuse)
        elif position >= last:
            os.kill(os.getpid(), signal.SIGKILL)

    def doomed():
        _watch(on_step)
        work()

    code, output = _forked(doomed)
    assert code in (0, *_KILLED), output
    return code != 0


def _forked(work):
    """No database that it uses may be open here: SQLite's locks do not survive a fork."""
    with tempfile.TemporaryFile("w+") as output, warnings.catch_warnings():
        # The only other threads are those of stand-in servers, which a child never touches.
        warnings.simplefilter("ignore", DeprecationWarning)
        if (child := os.fork()) == 0:
            _live_as_child(work, output)
        try:
            status = os.waitpid(child, 0)[1]
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        output.seek(0)
        return os.waitstatus_to_exitcode(status), output.read()


def _live_as_child(work, output):
    code = 1
    try:
        gc.freeze()
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        # Looking up the system's proxy crashes a forked process on macOS.
        os.environ["no_proxy"] = "*"
        sys.stdout = sys.stderr = output
        work()
        code = 0
    except BaseException:
        traceback.print_exc()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        output.flush()
        os._exit(code)


def _watch(on_step):
    def on_event(event, arguments):
        if event in _FILE_EVENTS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            on_step(event)

    def on_statement(sql):
        # What an index or a trigger runs by itself is inside its statement's step.
        if not sql.startswith("--") and (kind := sql.split(None, 1)[0]) != "SELECT":
            on_step("checkpoint" if "wal_checkpoint" in sql[:30] else kind)

    def before(name, function):
        return lambda *arguments: (on_step(name), function(*arguments))[1]

    def opened(db, path, open_database=Database.__init__):
        open_database(db, path)
        db.connection.set_trace_callback(on_statement)

    Database.__init__ = opened
    os.fsync = before("fsync", os.fsync)
    for name in ("send", "sendall", "recv"):
        setattr(socket.socket, name, before(name, getattr(socket.socket, name)))
    sys.addaudithook(on_event)
