"""From a server taking a message to the flag showing in a brief, with a real engine."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from benchmarks.measure import report
from memcal_tui.api.owner import source_admin
from memcal_tui.home import Home
from tests.support.accounts import ACCOUNTS, Account
from tests.support.element import element
from tests.support.matrix import PASSWORD, matrix_account, synapse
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


@contextmanager
def encrypted_room(folder: Path) -> Iterator[Account]:
    """Element's SDK sends. The first message is read through the owner's key backup."""
    with synapse(folder) as url, matrix_account(url) as account, element(url) as sdk:
        owner, friend, sent = account.owner, account.friend, count()
        (folder / "recovery").write_text(sdk("start", owner, owner.token, owner.device))
        sdk("start", friend, friend.token, friend.device)
        encryption = {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}
        room = account.new_room(name="family", initial_state=[encryption])

        def deliver(text: str) -> None:
            sdk("send", friend, room, {"msgtype": "m.text", "body": text})
            if not next(sent):
                sdk("backUp", owner, 1)

        settings = {"url": url, "user": owner.id, "recovery_key_command": f"cat {folder}/recovery"}
        yield Account("matrix", settings, PASSWORD, deliver)


def main() -> None:
    accounts = {name: ACCOUNTS[name] for name in ("dovecot", "pymap", "matrix", "folder")}
    for name, start in (accounts | {"encrypted matrix": encrypted_room}).items():
        with (
            tempfile.TemporaryDirectory() as folder,
            tempfile.TemporaryDirectory() as home,
            start(Path(folder)) as account,
        ):
            report(f"server to flag: {name}", seconds_to_flag(account, Path(home)), 1, "1 s", 1)


if __name__ == "__main__":
    main()
