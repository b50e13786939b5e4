"""A calendar's first sync against a bare multiget, and a watched folder's time to flag."""

import argparse
import json
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from caldav.davclient import DAVClient

from benchmarks.corpus import PLANS, Corpus, build
from benchmarks.measure import median, report, report_amount
from memcal_tui.api.assistant import OPERATIONS
from memcal_tui.api.collector import Collector, open_source
from memcal_tui.engine.supervisor import Engine
from memcal_tui.home import Home
from tests.support.caldav import CalendarAccount, caldav_server, vcalendar, vevent
from tests.support.servers import eventually

_RULES = ("FREQ=WEEKLY", "FREQ=WEEKLY;COUNT=12", "FREQ=MONTHLY;INTERVAL=2", "FREQ=YEARLY")
_RUNS = 3


def entries(count: int, seed: int) -> Iterator[str]:
    """Two years back and one ahead. A tenth repeat, and a third have guests."""
    corpus = Corpus(seed, count)
    pick, now = corpus.random, datetime.fromtimestamp(corpus.now, UTC)
    for number in range(count):
        start = now + timedelta(days=pick.randint(-730, 365))
        at = f";TZID=Europe/Berlin:{start:%Y%m%d}T{pick.randint(8, 20):02}0000"
        lines = ["DURATION:PT1H", f"LOCATION:{number} Elm Road", f"DESCRIPTION:{corpus.sentence()}"]
        if pick.random() < 0.1:
            lines += [f"RRULE:{pick.choice(_RULES)}", f"EXDATE{at}"][: pick.randint(1, 2)]
        for guest in pick.sample(corpus.people, 3) if pick.random() < 1 / 3 else ():
            lines.append(f"ATTENDEE;CN={guest}:mailto:{guest.replace(' ', '.')}@example.org")
        title = f"{pick.choice(PLANS)} {pick.choice(corpus.words)}"
        yield vevent(f"{number}@example.org", *lines, title=title, start=f"DTSTART{at}")


def _bare_multiget(account: CalendarAccount, count: int) -> None:
    with DAVClient(account.url, username=account.user, password=account.password) as client:
        calendar = client.calendar(url=f"{account.url}{account.user}/home/")
        listed = calendar.get_objects_by_sync_token(disable_fallback=True)
        assert len(calendar.multiget([entry.url for entry in listed])) == count


def _collector(path: Path, account: CalendarAccount) -> Collector:
    home = Home(path)
    table = {"kind": "caldav", "password_command": f"echo {account.password}", **account.settings}
    lines = "".join(f"{key} = {value!r}\n" for key, value in table.items())
    home.config_path.write_text(f"[sources.calendar]\n{lines}", "utf-8")
    home.db.value("SELECT 1")
    return Collector(home, home.config.sources["calendar"])


def syncing(count: int, seed: int) -> None:
    with caldav_server() as account, tempfile.TemporaryDirectory() as folder:
        account.fill(vcalendar(*entries(count, seed)))
        _bare_multiget(account, count)  # The server indexes its files on first use.
        bare = median(lambda: _bare_multiget(account, count), _RUNS)
        collectors = [_collector(Path(folder, str(run)), account) for run in range(_RUNS)]
        source = open_source(collectors[0].home, collectors[0].config)
        parsed = median(lambda: list(source.collect({})), _RUNS)
        report(f"{count:,} entries fetched and parsed", parsed, bare, "a bare multiget", None)
        fresh = iter(collectors)
        first = median(lambda: next(fresh).collect(), _RUNS)
        assert collectors[0].home.db.value("SELECT count(*) FROM items") == count
        report(f"First sync of {count:,} entries, to events", first, bare, "a bare multiget", 3)
        unchanged = median(collectors[0].collect, _RUNS)
        report("An unchanged calendar", unchanged, bare, "a bare multiget", None)


def watching(seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home, corpus = build(Path(folder), 10_000, seed, flagged=0)
        engine = Engine(home)
        running = threading.Thread(target=engine.run)
        running.start()

        def flagged() -> int:
            return sum(
                event["new"] for event in OPERATIONS["events"](home, {"flagged": True})["events"]
            )

        delays = []
        try:
            for number in range(9):
                time.sleep(1 + corpus.random.random())
                before, began = flagged(), time.perf_counter()
                with open(home.path / "exports" / "chat.jsonl", "a") as file:
                    print(json.dumps(corpus.message(time.time(), f"plans {number}")), file=file)
                eventually(lambda: flagged() > before)  # noqa: B023
                delays.append(time.perf_counter() - began)
            time.sleep(1)
            began = time.process_time()
            time.sleep(5)
            idle = (time.process_time() - began) / 5
        finally:
            engine.stop()
            running.join()
    report_amount("From a watched file to its flag, median", statistics.median(delays), "s", 1)
    report_amount("An idle engine watching a folder", idle * 100, "% of a core")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    arguments, _ = parser.parse_known_args()
    syncing(arguments.entries, arguments.seed)
    watching(arguments.seed)


if __name__ == "__main__":
    main()
