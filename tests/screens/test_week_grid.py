from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.screens.week.grid_layout import Block, GridSheet, month_lines, week_lines
from tests.support.driving import using

WIDE = (140, 40)


def busy_saturday(life):
    life.plan(end="2027-03-06T23:00:00-05:00")
    life.plan("Recital", "2027-03-06T21:00:00-05:00", "Recital", "school")
    life.plan("Trip", "2027-03-08", "Trip", "trip", end="2027-03-10")
    life.plan("Dentist", "2027-03-25T09:30:00-04:00", "Dentist", "dentist")


async def test_a_wide_week_shows_lengths_and_clashes(life):
    busy_saturday(life)
    async with using(life.home, size=WIDE) as owner:
        await owner.press("2")
        await owner.until("× 2 clash")
        lines = owner.screen.splitlines()
        first = next(n for n, line in enumerate(lines) if "×Poker" in line)
        assert "8 pm" in lines[first] and owner.line("all day").count("Trip") == 2
        column = lines[first].index("×Poker") - 1
        recital = next(line for line in lines[first:] if "×Reci" in line)
        assert "9 pm" in recital and recital[column] == "▎"
        await owner.press("j", "e")
        await owner.until("Correct")
        assert "Recital" in owner.screen


async def test_a_narrow_week_is_a_list_whose_clashes_leave_room_for_titles(life):
    busy_saturday(life)
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("2")
        await owner.until("× clash")
        assert owner.screen.count("× clash ") == 2 and "clashes with E" not in owner.screen


async def test_the_month_opens_on_the_selected_day_and_returns_to_it(life):
    busy_saturday(life)
    life.clock.advance(20 * 86400)
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("2", "v")
        await owner.until("Dentist, Thu 25 Mar")
        await owner.press("v")
        await owner.until("Wed 24 Mar to Tue 30 Mar")


async def test_the_month_shows_later_plans_and_leads_back_to_their_week(life):
    busy_saturday(life)
    async with using(life.home, size=(80, 24)) as owner:
        await owner.press("2", "v")
        await owner.until("March 2027")
        assert "Dentist" in owner.screen
        await owner.press("G", "v")
        await owner.until("Thu 25 Mar to Wed 31 Mar")
        await owner.press("v", "l")
        await owner.until("April 2027")


MINUTES = st.tuples(st.integers(0, 1439), st.integers(1, 600)).map(
    lambda pair: (pair[0], min(sum(pair), 1440))
)


@given(
    st.lists(st.tuples(st.integers(0, 6), st.none() | MINUTES), min_size=1, max_size=60),
    st.integers(96, 200),
    st.integers(14, 60),
    st.data(),
)
def test_any_plans_fill_the_width_and_the_selected_one_shows(plans, width, height, data):
    blocks = tuple(Block(n, *plan, "Plan", "", "", False) for n, plan in enumerate(plans))
    selected = data.draw(st.sampled_from(blocks)).key
    for days, lay_out in ((7, week_lines), (42, month_lines)):
        sheet = GridSheet("", [], days=("Day",) * days, blocks=blocks)
        lines = lay_out(sheet, width, height, selected)
        assert len(lines) <= height
        assert {sum(cell.width for cell in line) for line in lines} == {width}
        assert selected in {cell.block.key for line in lines for cell in line if cell.block}
