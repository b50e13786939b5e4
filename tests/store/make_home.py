"""Stores a home of the current format: `python -m tests.store.make_home`. Run once a format."""

import json
import shutil
import tempfile

from memcal_tui.api.owner import dreaming, privacy
from memcal_tui.api.owner.importing import import_files
from memcal_tui.memory.items import decisions
from memcal_tui.memory.notes import note_store, remembering
from memcal_tui.store.database import FORMAT
from tests.support.folders import DATA
from tests.support.life import NEW_PLAN, SUNDAY, Life
from tests.support.model_server import ModelServer

HOMES = DATA / "homes"


def contents(life):
    """All that the home holds, as its interfaces give it."""
    events = life.call("events", **{"from": "2027-03-01", "to": "2027-05-01"})["events"]
    return {
        "events": [life.event(each["id"]) for each in events],
        "messages": life.call("search", limit=200)["messages"],
        "turns": life.call("search", source="turns")["messages"],
        "backlog": [each["id"] for each in life.call("activity")["messages"]],
        "notes": life.call("notes")["notes"],
        "all notes": [note.text for note in note_store.select(life.home.db, "1 ORDER BY id")],
        "rules": [[rule.target, rule.rule] for rule in privacy.rules(life.home.db)],
        "dreams": [[run.state, run.calls, run.reviewed] for run in dreaming.runs(life.home)],
    }


def live(life):
    life.plan()
    import_files(
        life.home,
        [DATA / "files" / "cal-moved-occurrence.ics", DATA / "files" / "mail-invitation.eml"],
    )
    moved = life.correct("E1", life.say(NEW_PLAN), start=SUNDAY)
    decisions.confirm(life.home, int(moved["change"][1:]))
    with ModelServer() as server:
        server.correct("9 Birch Road", "E1", location="9 Birch Road")
        life.configure(server.config("openai"))
        dreaming.dream(life.home)
    life.configure("")
    life.call("prefetch", session="s", turn="1", text="Where is poker?")
    life.call("turn", session="s", turn="1", role="assistant", text="At 9 Birch Road.")
    remembering.remember(life.home, "owner", "Sam", "allergy", "peanuts", [])
    remembering.remember(life.home, "owner", "Safe", "code", "4711", [], restricted=True)
    life.correct("E1", life.say("or somewhere else?", id="x"), location="The Ritz")
    life.say("or nowhere?", id="x")
    life.say("gossip", "muted thread")
    privacy.set_rule(life.home, "T5", "mute")
    life.configure('[sources.chat]\nkind = "folder"\npath = "~/exports"\npaused = true\n')


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        life = Life(folder)
        live(life)
        stem = HOMES / f"format-{FORMAT}"
        stem.with_suffix(".json").write_text(json.dumps(contents(life), indent=1) + "\n")
        life.home.close()
        shutil.make_archive(stem, "gztar", folder, owner="root", group="root")
