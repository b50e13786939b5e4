"""From a server taking a message to the flag showing in a brief, with a real engine."""

import statistics
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.measure import report
from memcal_tui.api.owner import source_admin
from memcal_tui.home import Home
from tests.support.accounts import ACCOUNTS, Account
from tests.support.servers import eventually
from tests.support.wire import Client, serving


def seconds_to_flag(account: Account, home: Path) -> float:
    with closing(Home(home)) as opened:
        source_admin.add(opened, account.config())
    today = datetime.now(UTC).replace(hour=20, minute=0, second=0, microsecond=0)
    start = today + timedelta(days=2)
    said = f"Poker on {start:%A %d %B} at 8 pm UTC"
    account.deliver(said)
    with serving(home), Client(home) as client:
        (first,) = eventually(lambda: client.call("search")["messages"])
        evidence = [{"message": first["id"], "quote": said}]
        added = client.call("add", title="Poker", start=start.isoformat(), evidence=evidence)
        assert added["outcome"] == "applied", added
        taken = []
        for number in range(1, 16):
            time.sleep(0.7)
            began = time.perf_counter()
            account.deliver(f"Change {number}")
            flag = f'", {number} message'
            eventually(lambda f=flag: f in client.call("brief", query="poker")["text"])
            taken.append(time.perf_counter() - began)
    return statistics.median(taken)


def main() -> None:
    for name in ("dovecot", "pymap", "matrix", "folder"):
        with (
            tempfile.TemporaryDirectory() as folder,
            tempfile.TemporaryDirectory() as home,
            ACCOUNTS[name](Path(folder)) as account,
        ):
            report(f"server to flag: {name}", seconds_to_flag(account, Path(home)), 1, "1 s", 1)


if __name__ == "__main__":
    main()
