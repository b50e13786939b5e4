"""A calendar entry's news is never passed off as chatter."""

import pytest

from memcal_tui.api.owner.importing import import_files
from memcal_tui.sources.records import Message
from tests.support.caldav import vcalendar, vevent


def load(life, *lines):
    path = life.home.path / "c.ics"
    path.write_text(vcalendar(vevent("u1", *lines)))
    life.clock.advance(60)
    import_files(life.home, [path], "cal")


@pytest.mark.parametrize("deleted", [True, False])
def test_a_deleted_or_reworded_entry_is_a_lead(life, deleted):
    load(life)
    if deleted:
        gone = Message(id="u1", thread="u1", sender="", sent_at=None, text="", deleted=True)
        life.deliver(gone, source="cal")
    else:
        load(life, "DESCRIPTION:Off, sorry")
    assert (life.event("E1")["new"], life.event("E1")["leads"]) == (1, 1)
    assert "may have changed" in life.brief()
