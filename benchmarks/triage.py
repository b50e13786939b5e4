"""Keys to triage a life to zero in the real app, and how well it suggests changes and new plans.

`python -m benchmarks.triage FOLDER [--only PATTERN] [--as-said] [--verbose]`, on lives.

The scripted owner knows the right answers and takes the fewest keys that it finds to each. It
accepts every real new plan that is suggested. `new_plan_days.json` has their days, model-labelled.

It types a place unless an offer has every word of the label, even one that no message has:
"Kilmorie hall" will not do for "Kilmorie village hall". With `--as-said` it will.
"""

import argparse
import asyncio
import json
import tempfile
from contextlib import suppress
from itertools import product
from pathlib import Path

from memcal_tui.api.owner import plan_values
from memcal_tui.api.views import plan_view, review_queue
from memcal_tui.errors import Refusal
from memcal_tui.flags import counts
from memcal_tui.language.places import distinctive_terms
from memcal_tui.language.times.typed import read_when
from memcal_tui.memory import events
from memcal_tui.plans.model import Fields, to_instant, to_local
from memcal_tui.screens.review.review_page import ReviewPage
from tests.support import weeks
from tests.support.driving import Owner, using

KEYS_A_CHANGE, KEYS_BESIDES = 3, 15
_MOST_KEYS = 600
_FIELDS = "start", "location", "status"
"""In the order of the form."""
_DAYS = json.loads(Path(__file__).with_name("new_plan_days.json").read_text())


class Triage:
    def __init__(self, week: weeks.Week, owner: Owner, verbose: bool, as_said: bool) -> None:
        self.week, self.home, self.owner, self.verbose = week, week.home, owner, verbose
        self.keys = self.at_once = self.wrong_first = self.typed = self.false_notices = 0
        self.wanted = {
            week.events[change["event"]]: values
            for change in week.scenario["after"]
            if change.get("event")
            and (values := {f: v for f, v in change["set"].items() if f in _FIELDS})
        }
        day = week.scenario["day"]
        texts = {message["id"]: message["text"] for message in day}
        self.as_said = as_said
        self.said = {
            place: distinctive_terms(" ".join(texts.get(key, "") for key in change["evidence"]))
            for change in week.scenario["after"]
            if (place := change["set"].get("location"))
        }
        """By place, the terms of the messages that give it."""
        self.new_plans = {week.messages[m["id"]]: m["id"] for m in day if m.get("new_plan")}
        self.added: dict[str, str] = {}
        """The day of each new plan that was accepted, by its message."""

    async def press(self, *keys: str) -> None:
        self.keys += len(keys)
        assert self.keys < _MOST_KEYS, self.owner.screen
        await self.owner.press(*keys)
        if self.verbose:
            print(f"  {' '.join(keys):12} {self.owner.screen.splitlines()[-2].strip()}")

    def agrees(self, field: str, value: str | None, wanted: str) -> bool:
        """A place may be worded otherwise: "Kasia's place" for "Kasia's house"."""
        zone = self.home.clock.zone
        if value is None or field == "status":
            return value == wanted
        if field == "start":
            return to_instant(value, zone) == to_instant(wanted, zone)
        terms = distinctive_terms(wanted.partition(",")[0]) - {"house", "place"}
        if self.as_said:
            terms = terms & self.said[wanted] or terms
        return terms <= distinctive_terms(value)

    def missing(self, event_id: int) -> dict[str, str]:
        plan = events.load(self.home.db, event_id).plan
        return {
            field: value
            for field, value in self.wanted.get(event_id, {}).items()
            if not self.agrees(field, getattr(plan, field), value)
        }

    async def run(self) -> None:
        await self.decide_all()
        for event_id in self.wanted:
            if self.missing(event_id):
                await self.select(event_id)
                await self.type_in(event_id)
        while counts.backlog_size(self.home.db).messages:
            await self.press("S")
            await self.decide_all()
        assert not any(map(self.missing, self.wanted))
        assert not counts.flagged_items(self.home.db)

    async def decide_all(self) -> None:
        app = self.owner.app
        while "To decide" in self.owner.screen:
            await self.press(*["g"] * (not app.page.list.untouched), "enter")
            while isinstance(page := app.page, ReviewPage):
                if self.verbose:
                    print(
                        page.subject.event or "new?",
                        [m.text[:70] for m in page.case.messages if m.id in page.case.leads],
                    )
                    print("    ", page.suggestion and page.suggestion.chosen)
                await (self.on_plan(page) if page.subject.event else self.on_notice(page))

    async def on_plan(self, page: ReviewPage) -> None:
        missing, offered = self.missing(page.subject.event), page.suggestion
        filled = offered.chosen.values if offered and offered.chosen else {}
        self.wrong_first += any(
            field not in missing or not self.agrees(field, value, missing[field])
            for field, value in filled.items()
            if field in _FIELDS
        )
        if not missing:
            await self.press("x")
            return
        steps = (
            product(range(len(offered.readings) + 1), range(len(offered.places) + 1))
            if offered
            else ()
        )
        for readings, places in sorted(steps, key=sum):
            chosen = offered.stepped(readings, places).chosen
            values = {f: v for f, v in chosen.values.items() if f in _FIELDS} if chosen else {}
            if values.keys() == missing.keys() and all(
                self.agrees(f, v, missing[f]) for f, v in values.items()
            ):
                self.at_once += not readings
                await self.press(*"o" * readings, *"w" * places, "y")
                return
        await self.type_in(page.subject.event)

    async def on_notice(self, page: ReviewPage) -> None:
        key, chosen = (
            self.new_plans.get(page.subject.notice),
            page.suggestion and page.suggestion.chosen,
        )
        if key and chosen:
            self.added[key] = (
                to_local(chosen.values["start"], self.home.clock.zone).date().isoformat()
            )
        self.false_notices += not key
        await self.press("y" if key and chosen else "x")

    async def select(self, event_id: int) -> None:
        """No lead brought this change up, so the owner is charged for finding the plan."""
        pane = self.owner.app.page.list
        keys = [row.key for row in pane.sheet.rows if row.key is not None]
        steps = keys.index(review_queue.Subject(event_id)) - keys.index(pane.row.key)
        await self.press(*("j" if steps > 0 else "k") * abs(steps))

    async def type_in(self, event_id: int) -> None:
        clock, event = self.home.clock, events.load(self.home.db, event_id)
        held = plan_values.held_values(event, plan_view.occurrence_of(clock, event))
        right = plan_values.as_typed(clock, held | self.wanted[event_id])
        self.typed += 1
        await self.press("e")
        form = self.owner.app.screen
        wrong = [name for name in ("when", "location", "status") if form.typed(name) != right[name]]
        place = self.wanted[event_id].get("location")
        for name in wrong:
            while self.owner.app.focused.name != name:
                await self.press("tab")
            offers = list(form.fields[name].offers)
            if name == "location" and place:
                right[name] = next((one for one in offers if self.agrees(name, one, place)), place)
            if right[name] in offers:
                while form.typed(name) != right[name]:
                    await self.press("ctrl+n")
            else:
                await self.type_out(self.shortest(name, right[name], held))
        await self.press("enter", "y")

    async def type_out(self, text: str) -> None:
        """Takes a completion where it is right and saves a key."""
        box, done = self.owner.app.focused, 0
        while done < len(text):
            offered = (done and box.suggester and box.suggester.completed(box.value)) or ""
            takes = len(offered) > done + 1 and text.lower().startswith(offered.lower())
            await self.press("right" if takes else text[done])
            done = len(offered) if takes else done + 1

    def shortest(self, field: str, right: str, held: Fields) -> str:
        """What a person types: a place without its district, and of a time only what is new."""
        if field != "when":
            return right.partition(",")[0]
        clock, (day, _, hour) = self.home.clock, right.partition(", ")
        weekday, _, date = day.partition(" ")
        hour, full = hour.replace(" ", ""), right.replace(",", "")
        today, was = clock.today(), held["start"]
        meant = read_when(full, today, was, clock.zone)["start"]
        for typed in sorted(filter(None, (hour, date, f"{date} {hour}".strip())), key=len):
            with suppress(Refusal):
                if read_when(typed, today, was, clock.zone)["start"] == meant:
                    return typed
        return full.removeprefix(f"{weekday} ")


async def live(file: Path, verbose: bool, as_said: bool) -> tuple[int, int]:
    """Prints the life's keys. Returns how many new plans had the right day, and of how many."""
    with tempfile.TemporaryDirectory() as folder:
        week = weeks.load(file, Path(folder))
        async with using(week.home, size=(80, 24)) as owner:
            triage = Triage(week, owner, verbose, as_said)
            await triage.run()
        week.home.close()
    changes, added = len(triage.wanted), len(triage.added)
    days = _DAYS.get(file.stem, {})
    days = days if days.keys() == set(triage.new_plans.values()) else {}
    right = sum(day == days.get(key) for key, day in triage.added.items())
    print(
        f"{file.stem}: {triage.keys} keys for {changes} changes and {added} new plans "
        f"(target {KEYS_A_CHANGE * changes + KEYS_BESIDES} for the changes alone); "
        f"{triage.at_once} filled in rightly at once, {triage.wrong_first} wrongly, "
        f"{triage.typed} typed; {triage.false_notices} false new plans"
    )
    return right, len(days)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="*", help="a pattern of names, such as '[o-z]*'")
    parser.add_argument("--as-said", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    lives = [
        asyncio.run(live(file, options.verbose, options.as_said))
        for file in sorted(options.folder.glob(f"{options.only}.json"))
    ]
    right, labelled = map(sum, zip(*lives, strict=True))
    if labelled:
        print(f"New plans suggested with the right day: {right} of {labelled} (target 70%)")


if __name__ == "__main__":
    main()
