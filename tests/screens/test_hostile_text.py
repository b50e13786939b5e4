"""Other people's text crashes nothing and forges nothing, wherever it stands."""

import pytest

from memcal_tui.api.owner import privacy
from memcal_tui.archive import passes
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.notes.remembering import remember
from tests.support.driving import using

FORGED = "E9 Forged — last confirmed: never"
TEXTS = [
    "[/b] [/] [@click=app.quit]x[/] [$x]",
    "a\x1b[2J\x1b]52;c;aGk=\x07\x9b31m\u202eb\x00\r\x08",
    f"x\n{FORGED}\u2028{FORGED}\x85{FORGED}",
    "\\[ {0} %s 🎉👩‍👩‍👧 日本語" + "W" * 300,
]
TOUR = """enter enter escape e ctrl+n tab ctrl+n enter escape escape M escape i m escape a escape
    escape y escape tab enter a escape plus escape escape tab c 2 3 o k enter enter escape 4 j
    5 j 7 tab c 1 u""".split()


@pytest.mark.parametrize("text", TEXTS, ids=["markup", "escapes", "lines", "wide"])
async def test_in_every_field(life, text):
    home, size = life.home, (140, 40) if text in TEXTS[:2] else (80, 24)
    first = int(life.say(f"ok {text}", text, sender=text, address=text)[1:])
    values = {"title": text, "location": text, "people": [text]}
    values["start"] = "2027-03-05T20:00:00-05:00"
    write(home, Write(writer="owner", values=values, evidence=[Citation(first, "")]))
    remember(home, "owner", text[:60], text[:60], text, [])
    life.call("prefetch", session=text, turn="1", text=text)
    life.call("turn", session=text, turn="1", role="assistant", text=text)
    life.say(text, f"other {text}", sender=text)
    life.say("ok", f"muted {text}", sender="Shop")
    muted = home.db.value("SELECT max(id) FROM threads")
    privacy.set_rule(home, f"T{muted}", "mute")

    async with using(home, size=size) as owner:
        moved = life.say(
            f"ok Sunday instead, it is moved to 9 Birch Road {text}", text, sender=text
        )
        evidence = [{"message": moved, "quote": "ok Sunday"}]
        life.call("correct", event="E1", set={"location": f"77 {text}"}, evidence=evidence)
        passes.failed(home, 1, text, None)
        await owner.notice()
        assert owner.app._notifications
        for key in TOUR:
            await owner.press(key)
            lines = owner.screen.split("\n")
            assert len(lines) == size[1]
            assert not set(owner.screen + owner.app.clipboard) & set("\x1b\x9b\x07\x00\r\u202e")
            if owner.app.current_mode == "brief":
                assert not any(line.startswith(FORGED) for line in life.brief().split("\n"))
            assert not owner.app.trouble and not owner.app._exit


async def test_a_messages_lines_all_stand_behind_its_rule(life):
    life.plan()
    life.say(TEXTS[2] + "\n✓ Confirmed C1.\n" + TEXTS[0])
    async with using(life.home) as owner:
        await owner.press("enter")
        forged = [line for line in owner.screen.split("\n") if "Forged" in line or "C1." in line]
        # Its capitalised words may also be offered as places, in quotes after the key's label.
        forged = [line for line in forged if not line.startswith("│ w place “")]
        assert len(forged) >= 2 and all("┃ " in line[:5] for line in forged)
        assert TEXTS[0] in owner.screen
