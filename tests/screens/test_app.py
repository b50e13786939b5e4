"""What holds on every screen: the engine, alerts, keys, themes, help and the palette."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from textual.command import CommandPalette
from textual.events import Key

from memcal_tui.errors import MemcalError
from memcal_tui.home import Home
from memcal_tui.screens.shortcuts import SHORTCUTS
from tests.support.driving import app_on, using
from tests.support.life import engine_on
from tests.support.wire import answers, memcal

TOMORROW = "2027-03-05T20:00:00-05:00"


def tomorrow(life):
    return life.plan("Choir", TOMORROW, "Choir on Friday at 8 pm", "singers")


async def test_a_second_app_shows_the_same_state_and_takes_over(life):
    life.plan()
    second = Home(life.home.path, life.clock)
    first = engine_on(life.home)
    first.__enter__()
    async with using(second, live=True) as owner:
        await owner.until("collecting elsewhere")
        life.say("who has my ladder")
        await owner.until("1 new")
        first.__exit__(None, None, None)
        await owner.until("● collecting")
        assert answers(life.home.path)


@pytest.mark.parametrize("alerts", [True, False])
async def test_a_lead_within_two_days_rings_once(life, alerts, monkeypatch):
    life.configure("" if alerts else "[app]\ntoast = false\nbell = false\n")
    life.plan()
    tomorrow(life)
    async with using(life.home) as owner:
        rung = []
        monkeypatch.setattr(owner.app, "bell", lambda: rung.append(1))
        for thread in ("poker group", "singers", "singers"):
            life.say("Choir and poker are moved to 9 pm", thread)
            await owner.notice()
        toasts = [each.message for each in owner.app._notifications]
    assert (toasts, len(rung)) == (
        (["A plan may have changed: Choir, Fri 5 Mar, 8 pm"], 1) if alerts else ([], 0)
    )


async def test_keys_can_be_remapped_and_are_shown_as_they_are(life):
    life.configure('[app.keys]\nunchanged = "w"\ndown = "ctrl+e"\n')
    poker = life.plan()
    life.say("who has my ladder")
    async with using(life.home) as owner:
        await owner.press("enter", "x")
        assert "w No change" in owner.screen and life.event(poker)["new"] == 1
        await owner.press("w")
    assert life.event(poker)["new"] == 0


@pytest.mark.parametrize(
    ("table", "cause"),
    [('[app]\ntheme = "pink"', "dark, light"), ('[app.keys]\nfly = "f"', "'fly' is not an action")],
)
def test_a_bad_setting_is_named_before_the_app_opens(life, table, cause):
    life.configure(table)
    with pytest.raises(MemcalError, match=cause):
        app_on(life.home)


async def test_a_config_damaged_meanwhile_is_named_and_the_screen_stays(life):
    life.plan()
    async with using(life.home) as owner:
        good = life.home.config_path.read_text()
        life.configure("[broken")
        await owner.notice()
        assert "cannot be used" in owner.screen and "Poker" in owner.screen
        await owner.press("7")
        assert "Not loaded" in owner.screen and "cannot be used" in owner.screen
        life.configure(good)
        await owner.notice()
        assert "cannot be used" not in owner.screen and "Not loaded" not in owner.screen


async def test_help_lists_the_keys_of_the_screen(life):
    life.plan()
    life.say("who has my ladder")
    async with using(life.home, size=(100, 60)) as owner:
        await owner.press("enter", "question_mark")
        assert re.search(r"x +Say that", owner.screen) and "Confirm the change" not in owner.screen


async def test_the_palette_runs_actions_and_saves_the_theme(life):
    poker = life.plan()
    life.say("who has my ladder")
    async with using(life.home) as owner:
        await owner.press("enter", "colon", *"change nothing", "enter")
        assert life.event(poker)["new"] == 0
        for theme in ("terminal", "light"):
            await owner.press("ctrl+p", *f"the {theme} theme", "enter")
            assert owner.app.theme == theme and "Poker" in owner.screen
    assert app_on(life.home).theme == "light"


async def test_enter_right_behind_the_typing_runs_the_typed_command(life):
    life.plan()
    async with using(life.home) as owner:
        await owner.press("colon")
        for key in "light":
            owner.app.post_message(Key(key, key))
        owner.app.post_message(Key("enter", None))
        await owner.until(lambda: not CommandPalette.is_open(owner.app))
        assert owner.app.theme == "light"


async def test_the_palette_lists_only_what_works_and_closes_on_the_owners_key(life):
    life.plan()
    life.configure('[app.keys]\nback = "f2"\n')
    async with using(life.home, size=(100, 60)) as owner:
        await owner.press("colon")
        assert "Choose a model" in owner.screen and "Go back" not in owner.screen
        await owner.press("f2")
        assert not CommandPalette.is_open(owner.app)


async def test_the_mouse_selects_opens_and_presses(life):
    poker = life.plan()
    tomorrow(life)
    life.say("who has my ladder")
    async with using(life.home) as owner:
        await owner.click("Choir")
        assert "Choir" in owner.line("▌")
        await owner.click("Poker", times=2)
        await owner.click("No change")
        assert life.event(poker)["new"] == 0
        await owner.click("Week")
        assert "Today" in owner.screen


async def test_long_lists_are_paged_and_vim_keys_move(life):
    for number in range(130):
        life.say("hello", f"thread {number:03}")
    async with using(life.home) as owner:
        pane = owner.app.page.panes["threads"]
        assert len(pane.sheet.rows) < 130
        await owner.press("tab", "G", "G", "G")
        assert "thread 000" in owner.line("▌")
        await owner.press("g", "j", "j", "k")
        assert "thread 128" in owner.line("▌")


async def test_copy_goes_through_the_terminal(life, monkeypatch):
    life.plan()
    async with using(life.home) as owner:
        written = []
        monkeypatch.setattr(owner.app._driver, "write", written.append)
        await owner.press("c")
        assert owner.app.clipboard == "E1 Poker, Sat 6 Mar, 8 pm, 14 Alder St"
        assert any(text.startswith("\x1b]52;") for text in written)


async def test_without_colour_every_state_has_its_word(life, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    life.plan()
    life.say("who has my ladder")
    async with using(life.home) as owner:
        assert re.search(r"▌○ .*Poker.*1 new", owner.screen) and "✓ checked" in owner.screen


async def test_a_tiny_window_crashes_nothing(life):
    life.plan()
    life.say("Sunday instead")
    async with using(life.home, size=(12, 5)) as owner:
        await owner.press(*"23", "escape", *"45671", "enter", "e", "ctrl+n", "enter")
        await owner.pilot.resize_terminal(140, 40)
        await owner.until("→ Sun 7 Mar")


def test_with_no_terminal_it_says_what_to_use(home_path):
    for arguments in ([], ["demo"]):
        done = memcal(home_path, *arguments)
        assert done.returncode and "needs a terminal" in done.stderr


def test_the_first_screen_loads_no_orm_engine_or_model_client():
    code = "import sys, memcal_tui.screens.app, memcal_tui.screens.triage.triage_page; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"sqlmodel", "anthropic", "httpx", "typer", "memcal_tui.engine.supervisor"}
    assert heavy.isdisjoint(loaded.stdout.split())


def test_the_manual_names_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "app.md").read_text()
    assert [name for name in SHORTCUTS if f"`{name}`" not in manual] == []


async def test_a_flag_that_arrives_above_the_cursor_comes_into_view(life):
    for day in range(10, 25):
        life.plan(f"Run {day}", f"2027-03-{day}", f"Run on March {day}", f"runners {day}")
    async with using(life.home, size=(80, 24)) as owner:
        life.clock.advance(60)
        life.say("it is off", "runners 24")
        await owner.notice()
        assert "Run 24" in owner.line("1 lead") and "Run 10" in owner.line("▌")


async def test_a_crash_prints_one_line_and_no_local_variable(life, monkeypatch, capsys):
    def fail(self):
        password = "".join(["hunter", "2"])
        raise ValueError(password)

    monkeypatch.setattr("memcal_tui.screens.page.Page.action_copy", fail)
    with pytest.raises(ValueError):
        async with using(life.home) as owner:
            await owner.pilot.press("c")
    printed = "".join(capsys.readouterr())
    assert "Unexpected ValueError" in printed and "hunter2" not in printed
