from contextlib import closing

from memcal_tui.api.collector import Collector
from memcal_tui.config import SourceConfig
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.items import decisions
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.life import SATURDAY, SUNDAY


def test_a_moved_entry_flags_with_a_proposal_and_a_deleted_one_only_flags(life):
    def collected():
        life.clock.advance(60)
        collector.collect()
        waiting = change_history.awaiting_owner(life.home.db, life.clock.now())
        return life.event("E1")["start"], life.event("E1")["new"], waiting

    with caldav_server() as server:
        config = SourceConfig("cal", "caldav", False, f"echo {server.password}", server.settings)
        with closing(Collector(life.home, config)) as collector:
            server.put(vcalendar(vevent("poker")))
            assert collected() == (SATURDAY, 0, [])
            server.put(
                vcalendar(vevent("poker", start="DTSTART;TZID=America/New_York:20270307T200000"))
            )
            start, new, (proposal,) = collected()
            assert (start, new) == (SATURDAY, 1)
            decisions.confirm(life.home, proposal.id)
            assert collected() == (SUNDAY, 0, [])
            server.delete("poker")
            assert collected() == (SUNDAY, 1, [])
