"""Publishing to a real Radicale from `memcal serve`: delay, idle cost and kills."""

import argparse
import random
import statistics
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from memcal_tui.api.owner import owner_actions, publishing
from memcal_tui.memory.events.event_write import Write, write
from tests.support.caldav import caldav_server
from tests.support.life import ZONE, Life
from tests.support.servers import eventually
from tests.support.wire import memcal, serving


def cpu_seconds(pid: int) -> float:
    """Linux only."""
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=100)
    parser.add_argument("--moves", type=int, default=10)
    parser.add_argument("--kills", type=int, default=10)
    options, chance = parser.parse_args(), random.Random(1)
    now = datetime.now(ZoneInfo(ZONE)).replace(microsecond=0)
    evening = (now + timedelta(days=1)).replace(hour=20, minute=0, second=0)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, caldav_server() as account:
        life = Life(folder, (now - timedelta(hours=1)).isoformat())
        home = life.home
        sign_in = f'kind = "caldav"\nurl = "{account.url}"\nuser = "me"\n'
        sign_in += f'password_command = "echo {account.password}"\n'
        life.configure(f"[publish]\n{sign_in}[sources.cal]\n{sign_in}")
        poker = life.plan(start=evening.isoformat(), at=(now - timedelta(days=1)).isoformat())
        for day in range(2, options.plans + 1):
            values = {"title": f"Plan {day}", "start": (evening + timedelta(days=day)).isoformat()}
            write(home, Write(writer="owner", values=values))

        def published() -> dict[str, int]:
            paths = account.folder.glob("data/*/me/memcal/*.ics")
            return {path.name: path.stat().st_mtime_ns for path in paths}

        with serving(folder) as engine:
            began = time.monotonic()
            eventually(lambda: len(published()) == options.plans, 600)
            print(f"first publishing of {options.plans} plans: {time.monotonic() - began:.1f} s")
            (entry,), delays = account.folder.glob("data/*/me/memcal/*-E1.ics"), []
            for move in range(1, options.moves + 1):
                time.sleep(1 + chance.random())
                life.clock.advance(60)
                start = evening + timedelta(minutes=move)
                said = life.say(f"Moving poker to {start:%A %I:%M %p}")
                change = life.correct(poker, said, start=start.isoformat())["change"]
                owner_actions.confirm(home, int(change[1:]))
                began, text = time.monotonic(), f"{start:%Y%m%dT%H%M}"
                eventually(lambda text=text: text in entry.read_text())
                delays.append(time.monotonic() - began)
            median = statistics.median(delays)
            print(f"confirmed to published: median {median:.2f} s, most {max(delays):.2f} s")
            time.sleep(5)
            before = cpu_seconds(engine.pid)
            time.sleep(20)
            print(f"idle: {(cpu_seconds(engine.pid) - before) / 20:.2%} of a core")

        for kill in range(options.kills):
            for event in range(2, options.plans + 1):
                status = "cancelled" if (event + kill) % 5 == 0 else "confirmed"
                values = {"location": f"Room {kill}", "status": status}
                write(home, Write(writer="owner", event=event, values=values))
            held = published()
            with serving(folder) as engine:
                eventually(lambda held=held: changed(published, held))
                time.sleep(chance.random())
                engine.kill()
        report = publishing.publish(home)
        texts = [path.read_text() for path in account.folder.glob("data/*/me/memcal/*.ics")]
        stale = sum("Room" in text and f"Room {options.kills - 1}" not in text for text in texts)
        mistaken = home.db.value("SELECT count(*) FROM changes WHERE reason LIKE '%published%'")
        memcal(folder, "ingest", "cal", check=True)
        echoes = len(life.call("search", source="cal")["messages"])
        print(
            f"after {options.kills} kills: {len(texts)} entries for {report.entries} plans, "
            f"{stale} stale, {mistaken} taken for the owner's edits, {echoes} echoes"
        )


def changed(published, held) -> bool:
    try:
        return published() != held
    except FileNotFoundError:
        return True


if __name__ == "__main__":
    main()
