"""The week, history, search, brief, notes and sources."""

import pytest

from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.remembering import remember
from memcal_tui.screens.page import PAGE_ROWS
from tests.support.driving import using
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY


async def test_the_week_moves_and_edits_a_plan(life):
    poker = life.plan()
    life.plan("Opera", "2027-03-13T19:00:00-05:00", "Opera on March 13 at 7 pm", "tickets")
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("2")
        assert "Sat 6 Mar" in owner.line("Poker") and "Opera" not in owner.screen
        await owner.press("l")
        assert "Opera" in owner.line("▌")
        await owner.press("t", "e", *"sun", "enter", "y")
        assert "Sun 7 Mar" in owner.line("Poker")
    assert life.event(poker)["start"] == SUNDAY


async def test_history_quotes_the_evidence_and_undoes_any_change(life):
    poker = life.plan()
    life.correct(poker, life.say(NEW_PLAN), start=SUNDAY)
    async with using(life.home) as owner:
        await owner.press("i")
        assert f"“{NEW_PLAN}”" in owner.screen and "dream added" in owner.screen
        await owner.press("U")
        assert life.event(poker)["start"] == SATURDAY
        await owner.press("u")
    assert life.event(poker)["start"] == SUNDAY


async def test_history_merges_links_and_unlinks(life):
    poker = life.plan()
    twin = life.plan("Cards", SUNDAY, "Cards on Sunday at 8 pm", "cards")
    life.say("hello", "neighbours")
    async with using(life.home) as owner:
        await owner.press("i", "a", *"neigh", "enter")
        assert life.event(poker)["new"] == 1
        await owner.press("shift+tab", "G", "d")
        assert life.event(poker)["new"] == 0
        await owner.press("m", *"cards", "enter", "enter")
        assert life.event(twin)["id"] == twin
        await owner.press("y")
    assert life.event(twin)["id"] == poker


async def test_search_finds_as_you_type_and_opens_the_thread(life):
    life.plan()
    life.say("it is Jordan's birthday", "friends")
    async with using(life.home) as owner:
        await owner.press("3", *"jordan's birthday")
        assert "1 found" in owner.screen
        await owner.press("enter", "enter")
        assert "Messages: friends" in owner.screen
        await owner.press("escape", "slash")
        await owner.type("zebra")
        assert "No message has" in owner.screen


async def test_the_brief_is_the_assistants_and_turns_show_their_grades(life):
    poker = life.plan()
    moved = life.say(NEW_PLAN)
    life.call("prefetch", session="s", turn="1", text="Where is poker?")
    stale = "Poker is on Saturday at 8 pm, at 14 Alder St."
    life.call("turn", session="s", turn="1", role="assistant", text=stale)
    life.correct(poker, moved, start=SUNDAY, location="9 Birch Road")
    async with using(life.home, size=(140, 40)) as owner:
        assert "assistant briefed 12 pm" in owner.screen
        await owner.press("4", "c")
        assert owner.app.clipboard == life.brief()
        await owner.press("j")
        assert "stale" in owner.line("▌") and "New activity" in owner.screen


async def test_an_assistant_is_connected_only_after_a_yes(life, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    settings = tmp_path / "claude" / "settings.json"
    async with using(life.home) as owner:
        await owner.press("j", "j", "j", "enter", "enter", "j", "enter")
        assert "Connect Claude Code?" in owner.screen and not settings.exists()
        await owner.press("y")
        await owner.until("Claude Code is connected")
        assert "UserPromptSubmit" in settings.read_text()
        await owner.press("escape", "4", "tab", "d", "y")
        assert "None yet" in owner.screen
    assert not settings.exists() or "UserPromptSubmit" not in settings.read_text()


async def test_a_contradiction_is_side_by_side_and_can_be_settled(life):
    from memcal_tui.dream.curation import curate
    from memcal_tui.memory.evidence.citations import Citation

    for place in ("9 Birch Road", "19 Birch Road"):
        cited = Citation(int(life.say(f"Jordan lives at {place}")[1:]), place)
        remember(life.home, "dream", "Jordan", "address", place, [cited])
    curate(life.home)
    async with using(life.home) as owner:
        await owner.press("5")
        assert "9 Birch Road" in owner.line("≠  19 Birch Road")
        await owner.press("y")
        assert "Contradictions" not in owner.screen
    assert [note.value for note in note_store.search(life.home.db).notes] == ["9 Birch Road"]


async def test_a_proposed_note_is_announced_and_decided(life):
    from memcal_tui.memory.evidence.citations import Citation

    cited = Citation(int(life.say("Sam has moved house", sender="Sam")[1:]), "Sam has moved house")
    assert remember(life.home, "dream", "Sam", "address", "7 Oak St", [cited]).outcome == "proposed"
    for number in range(PAGE_ROWS + 1):
        remember(life.home, "owner", f"Locker {number}", "colour", "red", [])

    def statuses():
        return [
            note.status for note in note_store.search(life.home.db, "oak", for_owner=True).notes
        ]

    async with using(life.home, size=(80, 24)) as owner:
        assert "5 shows 1 proposed note" in owner.screen
        await owner.press("5")
        assert "7 Oak St" in owner.line("▌") and "y Confirm  n Reject" in owner.screen
        assert "Sam has moved house" in owner.screen and "not applied: the cited" in owner.screen
        await owner.press("n")
        assert statuses() == []
        await owner.press("u", "g", "y")
        assert statuses() == ["active"]


async def test_a_restricted_note_is_shared_only_after_a_yes(life):
    def shared():
        return [note.value for note in note_store.search(life.home.db).notes]

    async with using(life.home) as owner:
        await owner.press("5", "plus")
        for text in ("Safe", "code", "2468", "yes"):
            await owner.type(text)
            await owner.press("tab")
        await owner.press("enter", "p")
        assert shared() == []
        await owner.press("y")
        assert shared() == ["2468"]
        await owner.press("p", "escape")
        assert shared() == [] and "Restricted: yours alone" in owner.screen
        await owner.press("d")
        assert "No notes yet" in owner.screen


async def test_a_source_is_paused_cut_off_and_removed(life):
    life.say("old news", at="2027-03-02T10:00")
    async with using(life.home) as owner:
        await owner.press("7", "p")
        assert life.home.config.sources["chat"].paused and "paused" in owner.line("▌")
        await owner.press("u", "b", "j", "j", "enter")
        assert not life.home.config.sources["chat"].paused
        assert life.call("brief")["unreviewed"] == 0
        await owner.press("d", "enter")
        assert life.home.config.sources
        await owner.press("y")
    assert not life.home.config.sources


async def test_a_sender_is_muted_and_the_mute_lifted(life):
    life.say("sale!", sender="Shop")
    async with using(life.home) as owner:
        await owner.press("7", "M", *"Shop", "enter")
        assert "muted" in owner.line("shop  ") and life.call("brief")["unreviewed"] == 0
        await owner.press("tab", "d")
    assert life.call("brief")["unreviewed"] == 1


async def test_a_failure_a_gap_and_progress_are_pictured(life):
    from memcal_tui.archive import passes
    from memcal_tui.archive.ingest.save import save
    from memcal_tui.sources.records import Batch

    life.say("hello")
    life.say("hello", source="mail")
    life.clock.advance(3 * 3600)
    passes.failed(life.home, 1, "The server refused the password.", None)
    save(life.home, 2, Batch(progress=(1, 4)))
    async with using(life.home) as owner:
        assert "refused the password" in owner.line("✗ failed")
        assert "25%" in owner.line("catching up")
        await owner.press("7")
        assert owner.line("Checked").rstrip("│ ").endswith("·····")


@pytest.mark.parametrize(
    ("tab", "words"),
    [
        ("1", "a adds mail"),
        ("2", "+ adds a plan"),
        ("3", "Type to search"),
        ("4", "a connects"),
        ("5", "+ writes one"),
        ("6", "r runs one now"),
        ("7", "M mutes"),
    ],
)
async def test_an_empty_screen_names_the_next_key(life, tab, words):
    async with using(life.home) as owner:
        await owner.press(tab)
        assert words in owner.screen
