"""What the words must give, and what they must not."""

import pytest

from memcal_tui.memory.items import decisions
from tests.support.loose_end_cases import CLOSINGS, DEADLINES, QUOTE
from tests.support.tracking import FRIDAY, MONDAY, listed, mine, track


def test_closings(life):
    misread = []
    for place, (title, sender, text, given) in enumerate(CLOSINGS):
        kind, thread = "waiting" if title == QUOTE else "todo", f"chat {place}"
        opened = track(life, f"{title}, please", title, kind, thread=thread, who="Robin")
        said = life.say(text, thread, sender, from_me=sender == "Me")
        for status in sorted(("done", "dropped"), key=lambda status: status == given):
            outcome = life.correct(opened["loose_end"], said, status=status)["outcome"]
            if (outcome == "applied") != (status == given):
                misread.append((text, status, outcome))
        decisions.undo(life.home, int(opened["change"][1:]))
    assert not misread, "\n".join(map(str, misread))


def test_deadlines(life):
    misread = []
    for text, right, wrong in DEADLINES:
        evidence = life.quoting(life.say(text))
        for place, due in enumerate([*right, *wrong]):
            offset = "-05:00" if "T" in due else ""
            values = {"title": f"Send the form {evidence[0]['message']}x{place}", "kind": "todo"}
            result = life.call("track", evidence=evidence, due=f"2027-{due}{offset}", **values)
            if (result["outcome"] == "applied") != (due in right):
                misread.append((text, due, result.get("reason")))
    assert not misread, "\n".join(map(str, misread))


@pytest.mark.parametrize(
    ("text", "values", "outcome"),
    [
        ("You can have three more days for the lease", {"due": MONDAY}, "applied"),
        ("Let's push the lease back a week", {"due": "2027-03-12"}, "applied"),
        ("Poker is on Monday now", {"due": MONDAY}, "proposed"),
        ("No rush on the lease any more", {"due": None}, "applied"),
        ("Thanks", {"due": None}, "proposed"),
        ("Give the lease to Priya instead", {"who": "Priya"}, "applied"),
        ("Give the lease to Priya instead", {"who": "Sam"}, "proposed"),
        ("Send the deposit with the lease", {"title": "Send the lease and deposit"}, "applied"),
        ("Thanks", {"title": "Send the deposit"}, "proposed"),
        ("Thanks", {"kind": "waiting"}, "proposed"),
        ("Bring the lease to poker", {"event": "E1"}, "applied"),
        ("Thanks", {"remind_at": "2027-03-05T08:00-05:00"}, "proposed"),
    ],
)
def test_other_corrections(life, text, values, outcome):
    life.plan(thread="flat")
    track(life, due=FRIDAY)
    evidence = life.quoting(life.say(text, "flat", "Robin"))
    assert life.call("correct", event="L2", set=values, evidence=evidence)["outcome"] == outcome


def test_a_denial_opens_nothing_and_a_complaint_opens_it_again(life):
    assert track(life, "You don't need to send the lease")["outcome"] == "proposed"
    track(life)
    life.correct("L1", mine(life, "Sent"), status="done")
    assert life.correct("L1", mine(life, "Nice day"), status="open")["outcome"] == "proposed"
    life.correct("L1", life.say("The lease never arrived", "flat", "Robin"), status="open")
    assert "L1" in listed(life)
