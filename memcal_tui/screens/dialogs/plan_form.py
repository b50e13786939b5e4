"""The form that corrects or adds a plan. Nothing is written until old and new are confirmed."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from zoneinfo import ZoneInfo

from memcal_tui.api.owner import owner_actions, plan_values
from memcal_tui.api.owner.typed_plans import is_past
from memcal_tui.api.views import (
    change_view,
    message_view,
    plan_history,
    plan_view,
    repeat_wording,
    time_labels,
)
from memcal_tui.api.views.row_types import Archived, Event, LogEntry
from memcal_tui.clock import DAY, Clock
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.language.places import offered_names, offered_places
from memcal_tui.language.times.time_offers import offered_times
from memcal_tui.language.times.typed import read_when
from memcal_tui.language.times.zone_names import named_zones
from memcal_tui.plans import recurrence, wording
from memcal_tui.plans.model import SERIES, Fields, Occurrence, to_local, to_moment
from memcal_tui.screens.dialogs.dialog import Ask
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.sheet import BLANK, Ends, Line, Prose
from memcal_tui.screens.show import change_lines, message_lines
from memcal_tui.screens.styled_text import bold, dim, info, warn
from memcal_tui.screens.widgets.word_completer import WordCompleter
from memcal_tui.text import counted, one_line, own_words

_OFFERS = 5
_IN_WORDS = "location", "title", "people"


class PlanForm(Form):
    def __init__(
        self,
        clock: Clock,
        event: Event | None = None,
        occurrence: str = "",
        evidence: Sequence[Archived] = (),
        reviewed: Sequence[int] = (),
        proposal: LogEntry | None = None,
        suggested: Fields | None = None,
        afterwards: Sequence[Callable[[], int | None]] = (),
        offers: Sequence[Fields] = (),
        talk: Sequence[Archived] = (),
    ) -> None:
        """The `afterwards` jobs are done with the write, and undone with it.

        `offers` were read in the `talk` around the evidence, and come before the form's own.
        """
        self._read, self._talk = offers, talk
        self._afterwards = afterwards
        self._clock, self._event = clock, event
        self._evidence, self._reviewed = evidence, reviewed
        proposed = proposal.differences if proposal else []
        occurrence = occurrence or next((d.scope for d in proposed), "")
        self._one = plan_view.occurrence_of(clock, event, occurrence) if event else None
        begun = self._held | {d.field: d.new for d in proposed if not isinstance(d.new, dict)}
        if suggested and "start" in suggested:
            begun["end"] = plan_values.as_occurrence(self._one, suggested).end
        begun |= suggested or {}
        heading = f"Correct E{event.id} {one_line(event.plan.title, 50)}" if event else "New plan"
        super().__init__(heading, self._quoted(), self._fields(plan_values.as_typed(clock, begun)))

    @property
    def _held(self) -> Fields:
        return plan_values.held_values(self._event, self._one)

    @property
    def _zone(self) -> ZoneInfo:
        return plan_values.zone_in(self._clock, self._held)

    def _day(self, one: Occurrence) -> str:
        return time_labels.day(self._clock, one.start, self._zone.key)

    def _said(self, message: Archived | None = None) -> date:
        """The day from which "sun" and "tomorrow" count: that of the message."""
        message = message or next(reversed(self._evidence), None)
        return self._clock.local(message.sent_at).date() if message else self._clock.today()

    def _quoted(self) -> list[Line]:
        rule = warn("┃ ")
        return [
            line
            for message in self._evidence
            for line in (
                Ends(
                    (
                        rule,
                        bold(message_view.sender(message)),
                        "  ",
                        message_lines.byline(self._clock, message),
                    )
                ),
                Prose(one_line(own_words(message.text), 400), rule, ruled=True),
            )
        ]

    def _fields(self, text: dict[str, str]) -> list[Field]:
        held, zone, today = self._held, self._zone, self._clock.today()
        timed = (held | {"end": None} | read for read in self._read if "start" in read)
        when = [plan_values.as_typed(self._clock, values)["when"] for values in timed]
        where = [read["location"] for read in self._read if "location" in read]
        for message in reversed(self._evidence):
            when += offered_times(message.text, self._said(message), held.get("start"), zone, today)
            where += offered_places(message.text, message.sender, held.get("location"))
        senders = [
            message.sender for message in self._evidence if message.sender and not message.from_me
        ]
        names = [one_line(message.thread_name, 60) for message in self._evidence]
        zones = [
            name for message in self._evidence for name in named_zones(own_words(message.text))
        ]
        zones = [name for name in (*zones, self._clock.zone.key) if name != text["zone"]]
        statuses = ("cancelled", "tentative", "declined", "confirmed")
        fields = [
            Field("when", "When", text["when"], "sun 8pm, 12 mar 9-10:30, fri all day", when),
            Field("location", "Where", text["location"], offers=where),
            Field("status", "Status", text["status"], offers=statuses),
            Field("people", "With", text["people"], "names, with commas between", senders),
            Field(
                "recurrence", "Repeats", text["recurrence"], "never", list(repeat_wording.REPEATS)
            ),
            Field("zone", "Zone", text["zone"], "a city, or Europe/London", zones),
        ]
        if not held:
            # A new plan has nothing to lose, so it starts from the first offers.
            for field in fields[:2]:
                field.value = field.value or next(iter(field.offers), "")
        known = [held.get("location") or "", held.get("title") or "", text["people"], *senders]
        for message in reversed(self._evidence):
            # Mere guesses: they come last, and never fill a field unasked.
            where += offered_names(message.text, [*known, *where])
        fields.insert(3 * bool(held), Field("title", "Title", text["title"], offers=names))
        if self._one and self._one.key:
            dates = [self._day(one) for one in self._coming()]
            fields.append(Field("which", "Which", self._day(self._one), "", dates))
        completer = WordCompleter(own_words(said.text) for said in (*self._evidence, *self._talk))
        for field in fields:
            field.completer = completer if field.name in _IN_WORDS else None
            field.offers = list(dict.fromkeys(field.offers))[:_OFFERS]
        return fields

    def _coming(self) -> list[Occurrence]:
        assert self._event
        now = self._clock.now()
        return recurrence.occurrences(self._event.plan, now - DAY, now + 62 * DAY, self._clock.zone)

    def _follow_which(self) -> None:
        """Another date of the series has other values, which untouched fields take on."""
        if "which" not in self.fields or not (self._event and self._one):
            return
        clock, typed = self._clock, self.typed("which")
        if typed == self._day(self._one):
            return
        start = read_when(typed, clock.today(), None, self._zone)["start"]
        dawn = to_local(start, self._zone).replace(hour=0, minute=0).timestamp()
        found = recurrence.occurrences(self._event.plan, dawn, dawn + DAY, self._zone)
        if not found:
            raise Refusal(
                f"The series has no date on {time_labels.day(clock, start, self._zone.key)}."
            )
        self._rebase(self._event, found[-1])

    def _rebase(self, event: Event, one: Occurrence) -> None:
        before = plan_values.as_typed(self._clock, self._held)
        self._event, self._one = event, one
        with self.prevent(type(self.inputs["when"]).Changed):
            for name, text in plan_values.as_typed(self._clock, self._held).items():
                if self.typed(name) == before[name]:
                    self.inputs[name].value = text

    def _values(self) -> Fields:
        self._follow_which()
        typed = {name: self.typed(name) for name in self.fields}
        return plan_values.changed_values(self._clock, typed, self._held, self._said())

    def _compared(self, values: Fields) -> list[Line]:
        clock, held = self._clock, self._held | {"zone": self._zone.key if self._event else None}
        differences = plan_values.differences(held, values)
        new = self._event is None
        fields = change_view.fields(clock, differences, self._zone.key, new=new)
        lines = change_lines.side_by_side(fields, new=new)
        if is_past(values, clock):
            lines.insert(0, Prose(bold(warn("! That start is in the past."))))
        return lines

    def _zone_remark(self, values: Fields) -> list[Line]:
        held = self._held | values
        zone, now = plan_values.zone_in(self._clock, held), self._clock.local(self._clock.now())
        start = held.get("start") or to_moment(now)
        if not wording.differing_zone(start, self._clock.zone, zone.key):
            return []
        city = zone.key.rpartition("/")[2].replace("_", " ")
        return [Prose(info(f"Times here are read as {city} time, not yours."))]

    def understood(self) -> list[Line]:
        try:
            values = self._values()
        except Refusal as unread:
            return [Prose(warn(str(unread)))]
        compared = self._compared(values) or [Prose(dim("Type over what has changed."))]
        return [*self._zone_remark(values), *compared]

    async def submit(self) -> bool:
        values, event = self._values(), self._event
        if not event and not (values.get("title") and values.get("start")):
            raise Refusal("A new plan needs a title and a day.")
        if not values:
            raise Refusal("Nothing is different yet. Type over what has changed.")
        answer = await self.app.push_screen_wait(self._question(values))
        if answer == "reject":
            self.answer(None)
        if answer not in ("confirm", "onward", "series"):
            return False
        key = self._one.key if self._one else SERIES
        if event and self._one and answer == "series":
            key, values = SERIES, plan_values.for_every_date(event, self._one, values)
        write = partial(
            plan_values.write_plan,
            self.home,
            event,
            key,
            values,
            self._evidence,
            self._reviewed,
            onward=answer == "onward",
        )
        job = partial(owner_actions.together, self.home, write, *self._afterwards)
        title = one_line(values.get("title") or self._held["title"], 40)
        try:
            await self.memcal.carry_out(job, f"{'Corrected' if event else 'Added'} {title}.")
        except MemcalError:
            await self._catch_up()
            raise
        return True

    def _question(self, values: Fields) -> Ask:
        lines = [*self._quoted()[-2:], *[BLANK] * bool(self._evidence), *self._compared(values)]
        answers = {"confirm": "Confirm"}
        if self._one and self._one.key:
            lines += [BLANK, Prose(bold(f"Which dates? This one is {self._day(self._one)}."))]
            answers = {"onward": "This and following", "series": "All"}
            # A rule or a zone cannot differ for one date.
            if not values.keys() & {"recurrence", "zone"}:
                answers["confirm"] = "This date"
        cited = ", ".join(f"M{message.id}" for message in self._evidence) or "your word"
        covered = len({*self._reviewed, *(message.id for message in self._evidence)})
        clears = f" It marks {counted(covered, 'message')} reviewed." if covered else ""
        lines += [BLANK, Prose(dim(f"Evidence: {cited}.{clears}"))]
        return Ask(self.heading, lines, reject="Discard", edit="Edit", back="", **answers)

    async def _catch_up(self) -> None:
        """If the plan changed while the owner typed, the next try is against what it is now."""
        home, held, one = self.home, self._event, self._one
        if (
            held
            and one
            and (event := await self.memcal.attempt(lambda: plan_history.find_event(home, held.id)))
        ):
            self._rebase(event, plan_view.occurrence_of(self._clock, event, one.key))
