"""The poker story on a real mail server, with a model that gets it wrong before it gets it right."""

from contextlib import closing

from memcal_tui.api.collector import Collector
from tests.support import imap
from tests.support.life import SATURDAY, SUNDAY


def test_only_what_the_mails_say_is_applied(life):
    with imap.pymap() as server:
        settings = server.settings | {"kind": "imap", "password_command": f"echo {server.password}"}
        life.configure("[sources.mail]\n" + "".join(f"{k} = {v!r}\n" for k, v in settings.items()))

        def arrives(text, **headers):
            life.clock.advance(600)
            sent_at = life.clock.local(life.clock.now() - 60)
            server.deliver(imap.mail(text, sent_at=sent_at, **headers))
            with closing(Collector(life.home, life.home.config.sources["mail"])) as collector:
                collector.collect()
            return life.call("search")["messages"][-1]["id"]

        def reply(text):
            history = "On Thursday, Jordan wrote:\n> Poker Saturday at 8 pm, 14 Alder St."
            return arrives(f"{text}\n\n{history}", subject="Re: Poker", references=["first@x"])

        first = arrives("Poker Saturday at 8 pm, 14 Alder St.", message_id="first@x")
        plan = {"title": "Poker", "start": SATURDAY, "location": "14 Alder St"}
        event = life.call("add", evidence=life.quoting(first), **plan)["event"]

        day = reply("Poker is NOT cancelled, but can't do Saturday. Sunday instead?")
        place = reply("Sunday works. We can use 9 Birch Road.")
        for wrong in ({"status": "cancelled"}, {"start": "2027-03-08T20:00:00-05:00"}):
            assert life.correct(event, day, place, **wrong)["outcome"] == "proposed"
        assert "Sat 6 Mar, 8 pm, 14 Alder St" in life.brief() and "may have changed" in life.brief()

        moved = life.correct(event, day, place, start=SUNDAY, location="9 Birch Road")
        assert moved["outcome"] == "applied"
        assert "last confirmed: Sun 7 Mar, 8 pm, 9 Birch Road" in life.brief()

        assert life.correct(event, first, reply("ok"), start=SATURDAY)["outcome"] == "superseded"
        assert life.event(event)["new"] == 1
        back = reply("Scratch that, back to the original plan.")
        assert life.correct(event, first, back, **plan)["outcome"] == "applied"
        assert "last confirmed: Sat 6 Mar, 8 pm, 14 Alder St" in life.brief()
