"""Seeded mutations of good input, read under a cap on time and memory.

`MEMCAL_TEST_FUZZ=50` runs fifty times the cases, and `MEMCAL_TEST_SEED` chooses others.
"""

import gc
import json
import os
import random
import re
import resource
import signal
import time
import traceback
from contextlib import closing, contextmanager, suppress
from copy import deepcopy
from pathlib import Path

import msgspec
import pytest

from memcal_tui.clock import DAY
from memcal_tui.errors import MemcalError
from memcal_tui.limits import MIB
from memcal_tui.secrets import Vault
from memcal_tui.sources.base import Context
from memcal_tui.sources.records import Batch
from memcal_tui.sources.registry import source_class
from tests.support.passes import Passes

SCALE = int(os.environ.get("MEMCAL_TEST_FUZZ", 1))
SEED = os.environ.get("MEMCAL_TEST_SEED", "")
_CPU_SECONDS = 10
_MEMORY_BYTES = 512 * MIB
_GROWN_BYTES = 30_000
_WORTH_COMPARING_SECONDS = 0.03
_LINEAR = 9
"""At most so many times the work, for four times the input."""

NUMBERS = ["0", "00", "-1", "1", "13", "29", "31", "60", "99", "0001", "9999", "1e999", "9" * 20]
NUMBERS += [str(2**31), str(2**63), "9" * 5000, "٣", "²", "1.5"]
TIMES = ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "0001-01-01", "9999-12-31"]
TIMES += ["0001-01-01T00:00:00", "9999-12-31T23:59:59Z", "2027-03-14T02:30", "2027-02-30T24:00Z"]
SIGNS = [*"\0\t\n\r \"'\\<>&;:,=/%-+.*()[]{}@#|~", "\r\n ", "\x1b[2J", "\u202e", "\u0301", "İ", "ß"]
SIGNS += ["😀", "日", "\ufeff", "\u2028", "\\ud800", "&#55357;", "=?utf-8?q?", "[" * 3000]
VALUES = [None, True, 0, -1, 0.5, 1e308, -1e308, 2**63, 10**30, float("nan"), float("inf")]
VALUES += [
    [],
    {},
    [None],
    [[]],
    {"": {}},
    "",
    " ",
    "\ud800",
    "a\0b",
    "\r\nX:y",
    "../x",
    "a" * 70_000,
]
VALUES += ["nan", "inf", "-inf", *NUMBERS[:4], *NUMBERS[-4:], *TIMES]


class OutOfTime(BaseException):
    """Not an `Exception`, which a reader may catch."""


class Fuzzer:
    """Gathers one example of each fault, so that a long run shows them all."""

    def __init__(self, name, folder):
        self.chance, self.faults, self.cases = random.Random(f"{name} {SEED}"), {}, 0
        self._folder = folder

    def rounds(self, usual):
        return range(usual * SCALE)

    def check(self, read, given):
        """It must return, or raise an error that is written for people. Returns the CPU time."""
        self.cases += 1
        began = time.process_time()
        try:
            with suppress(MemcalError), _capped():
                read(given)
        except (Exception, OutOfTime) as error:
            ours = [
                f for f in traceback.extract_tb(error.__traceback__) if "memcal_tui" in f.filename
            ]
            frames = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in ours[:-5:-1]]
            self._note(f"{type(error).__name__} at {frames[:1]}", f"{error!s:.200} {frames}", given)
            return 0
        return time.process_time() - began

    def check_growth(self, read, sample, size=_GROWN_BYTES):
        """A piece of it, many times over. Only a long run compares times, which are noisy."""
        start = self.chance.randrange(len(sample))
        end = start + self.chance.choice([1, 1, 2, 3, self.chance.randrange(4, 200)])
        piece = sample[start:end]
        if self.chance.random() < 0.3:
            piece = _like(sample, "".join(self.chance.choices(SIGNS[:-1], k=1 + start % 2)))

        def grown(length):
            return sample[:start] + piece * (length // len(piece)) + sample[start:]

        if self.check(read, grown(size)) > _WORTH_COMPARING_SECONDS and SCALE > 1:
            # Longer than the first, whose result may be cached.
            small, large = (self.check(read, grown(times * size + 200)) for times in (1, 4))
            if large > _LINEAR * max(small, _WORTH_COMPARING_SECONDS):
                where = f"{piece[:40]!r} after {sample[max(start - 30, 0) : start]!r}"
                self._note(f"Superlinear in {where}", f"{small:.2f} s, {large:.2f} s", grown(size))

    def damaged(self, sample):
        """Text or bytes, with a few edits."""
        chance = self.chance
        for _ in range(chance.choice([1, 1, 2, 3, 6])):
            start = chance.randrange(len(sample) + 1)
            end, way = start + chance.choice([0, 0, 1, 2, 8, 40]), chance.random()
            numbers = [*re.finditer(_like(sample, "[0-9]{1,4}"), sample[:20_000])]
            if way < 0.35 and numbers:
                (start, end), new = (
                    chance.choice(numbers).span(),
                    _like(sample, chance.choice(NUMBERS)),
                )
            elif way < 0.65:
                new = _like(sample, chance.choice(SIGNS))
            elif way < 0.85:
                new = sample[chance.randrange(len(sample) + 1) :][: chance.randrange(120)]
            elif way < 0.97:
                new = chance.randbytes(end - start) if isinstance(sample, bytes) else ""
            else:
                end, new = len(sample), sample[:0]
            sample = sample[:start] + new + sample[end:]
        return sample

    def reshaped(self, value):
        """A copy of JSON data, with a few members left out or replaced."""
        chance, root = self.chance, [json.loads(json.dumps(value))]
        places = [*_places(root)]
        # Times and numbers go into arithmetic, so they get more than their share.
        weights = [8 if re.match(r"\d", str(holder[key])) else 1 for holder, key in places]
        for holder, key in chance.choices(places, weights, k=chance.choice([1, 1, 2, 3])):
            if isinstance(holder, dict) and key not in holder:
                continue
            way, old = chance.random(), holder[key]
            if way < 0.1 and isinstance(holder, dict):
                del holder[key]
            elif way < 0.3 and isinstance(old, str):
                holder[key] = self.damaged(old)
            elif way < 0.4:
                holder[key] = [old, old]
            elif way < 0.75:
                kind = (int, float) if type(old) in (int, float) else type(old)
                alike = TIMES if re.match(r"\d{4}-", str(old)) else VALUES
                holder[key] = deepcopy(
                    chance.choice([v for v in alike if isinstance(v, kind)] or VALUES)
                )
            else:
                holder[key] = deepcopy(chance.choice(VALUES))
        return root[0]

    def json_bytes(self, value):
        way, whole = self.chance.random(), json.dumps(value).encode()
        if way < 0.15:
            return self.damaged(whole)
        if way < 0.2 and (objects := [*re.finditer(rb'\{(?=")', whole)]):
            at, depth = self.chance.choice(objects).end(), self.chance.choice([500, 30_000])
            return whole[:at] + b'"more": %b%b, ' % (b"[" * depth, b"]" * depth) + whole[at:]
        return json.dumps(self.reshaped(value)).encode()

    def finish(self):
        print(f"{self.cases} cases")
        if self.faults:
            pytest.fail("\n".join(map(" ".join, self.faults.items())), pytrace=False)

    def _note(self, fault, detail, given):
        if fault not in self.faults:
            path = self._folder / f"fault-{len(self.faults)}"
            path.write_bytes(given if isinstance(given, bytes) else ascii(given).encode())
            self.faults[fault] = f"{detail}, on {path}"


def _like(sample, text):
    return text.encode() if isinstance(sample, bytes) else text


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


@contextmanager
def _capped():
    def interrupt(*_):
        raise OutOfTime

    limits, sizes = resource.getrlimit(resource.RLIMIT_AS), Path("/proc/self/statm")
    handler = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
    # A collection would charge a reader for all that the tests hold.
    gc.disable()
    # Only Linux keeps to this limit.
    if sizes.exists():
        used = int(sizes.read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + _MEMORY_BYTES, limits[1]))
    try:
        yield
    finally:
        gc.enable()
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_AS, limits)


@contextmanager
def show_all(life):
    """What arrives in this block must not break the reads that would show it."""
    db = life.home.db
    last = db.value("SELECT coalesce(max(id), 0) FROM messages")
    yield
    if newest := db.column("SELECT id FROM messages WHERE id > ? ORDER BY -id LIMIT 3", [last]):
        shown = [life.call(method) for method in ("brief", "catch_up")]
        for message_id in newest:
            with suppress(MemcalError):
                shown.append(life.call("message", message=f"M{message_id}"))
        msgspec.json.encode(shown)


def two_passes(life, kind, settings, secret="", vault=None, between=lambda: None):
    """From no cursor, and into the archive."""
    context = Context(
        name="chat",
        clock=life.clock,
        secret=lambda: secret,
        history_before=life.clock.now() - 30 * DAY,
        vault=vault or Vault(),
    )
    with closing(source_class(kind)(settings, context)) as source:
        passes = Passes(source)
        for step in (between, lambda: None):
            passes.run()
            archive(life, passes.batches)
            step()


def archive(life, batches):
    with show_all(life):
        for batch in batches:
            fields = {name: getattr(batch, name) for name in Batch.__struct_fields__}
            life.deliver(*fields.pop("messages"), **fields)
