"""The demo's people, messages and plans. All are invented, and counted from today."""
# ruff: noqa: E501

from datetime import UTC, datetime, time, timedelta
from typing import Any

from msgspec import Struct

from memcal_tui.clock import HOUR, MINUTE, Clock
from memcal_tui.sources.records import Message

_EVENING = """
Mom: photos from the lake are in the album
Dad: the heron is back
Mom: it is a different heron
Ben: how can you possibly tell
Mom: the attitude
Lena: who took my good casserole dish
Ben: define took
Robin: it is in his car. I have seen it
Lena: BEN
Dad: gutters are done, no thanks to anyone
Mom: he held the ladder. Frank did the gutters
Ben: Ava lost a tooth in a bagel
Lena: going rate is five dollars now apparently
Dad: I got a dime
Robin: and you still have it
Mom: goodnight all
"""
_MORNING = """
Dad: frost on the car
Ben: thank you for the report
Lena: does anyone want a bread maker, barely used
Robin: is it the one I gave you
Lena: no comment
Mom: I will take it
Ben: Ava has practiced the same four bars for an hour
Lena: ugh, Casa Verde double booked us for the birthday lunch. can we do 2 or 2:30 instead?
Dad: who has my extension cord
Ben: the later one please
Robin: not me, Dad
Lena: ok booked, lunch is moved to 2:30
Ben: lol I have the cord
Dad: of course you do
Mom: butter is on sale at Orlik's, limit four
Robin: how many did you get
Mom: eight
Ben: criminal
Lena: proud of you
Dad: freezer is now all butter
"""


class DemoMessage(Struct):
    source: str
    message: Message
    plan: dict[str, Any] | None = None
    """The plan that last night's review made of it."""


class InventedWeek:
    def __init__(self, clock: Clock) -> None:
        self.clock, self.now, self._said = clock, clock.now(), 0

    def on(self, days: int, hour: int, minute: int = 0) -> datetime:
        day = self.clock.today() + timedelta(days=days)
        return datetime.combine(day, time(hour, minute), self.clock.zone)

    def _say(
        self, hours_ago: float, thread: str, sender: str, text: str, **plan: Any
    ) -> DemoMessage:
        """A thread whose name begins with a capital is mail."""
        self._said += 1
        sent = (self.now - hours_ago * HOUR) // MINUTE * MINUTE
        message = Message(f"demo-{self._said}", thread, sender, sent, text, thread)
        message.from_me, message.bulk = sender == "Robin", sender.endswith(("Weekly", "Outfitters"))
        values = {k: v.isoformat() if isinstance(v, datetime) else v for k, v in plan.items()}
        return DemoMessage("mail" if thread[0].isupper() else "chat", message, values or None)

    def _chat(self, hours_ago: float, thread: str, transcript: str) -> list[DemoMessage]:
        """A line every few minutes."""
        lines = (line.split(": ", 1) for line in transcript.strip().splitlines())
        return [self._say(hours_ago - n / 15, thread, *line) for n, line in enumerate(lines)]

    def _entry(self, hours_ago: float, title: str, start: datetime, place: str) -> DemoMessage:
        """Its text is a calendar file."""
        sent = datetime.fromtimestamp(self.now - hours_ago * HOUR, UTC)
        span = {"DTSTART": start, "DTEND": start + timedelta(hours=1)}
        lines = [
            f"{name};TZID={self.clock.zone.key}:{at:%Y%m%dT%H%M%S}" for name, at in span.items()
        ]
        lines += [f"{name}:{sent:%Y%m%dT%H%M%SZ}" for name in ("DTSTAMP", "LAST-MODIFIED")]
        lines += [f"UID:{title}", f"SUMMARY:{title}", f"LOCATION:{place}"]
        text = "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "BEGIN:VEVENT", *lines, "END:VEVENT", "END:VCALENDAR", ""])  # fmt: skip
        return DemoMessage("calendar", Message(title, title, "Work", sent.timestamp(), text, title))

    def facts(self) -> list[tuple[str, str, str]]:
        return [
            ("Sam", "allergic to", "walnuts"),
            ("Building 4b", "door code", "4471"),
            ("Building 4b", "door code", "4417"),
            ("Elm Dental", "dentist", "Dr. Okafor"),
        ]

    def reviewed(self) -> list[DemoMessage]:
        say, on = self._say, self.on
        poker, dentist, dinner = on(1, 20), on(4, 9, 30), on(3, 19)
        climbing, books, flight = on(5, 18, 30), on(6, 19, 30), on(12, 8, 35)
        party, recital = on(2, 13), on(10, 17)
        return [
            say(140, "Your booking: BOS to LIS", "Azul Atlântico", f"You are booked on AZ 218 to Lisbon, {flight:%A %B} {flight.day} at 8:35 am, from Logan Terminal E.", title="Flight to Lisbon", start=flight, location="Logan Terminal E"),
            say(120, "climbing", "Noor", f"climbing every {climbing:%A} at 6:30 pm at Granite Works, starting {climbing:%B} {climbing.day}. Theo is in", title="Climbing", start=climbing, location="Granite Works", people=["Noor", "Theo"], recurrence="FREQ=WEEKLY"),
            say(119.6, "climbing", "Robin", "count me in"),
            say(97, "Appointment confirmed", "Elm Dental", f"Hello Robin,\n\nYour cleaning with Dr. Okafor is booked for {dentist:%A %B} {dentist.day} at 9:30 am at Elm Dental, 220 Elm St.\n\nPlease arrive ten minutes early.", title="Dentist", start=dentist, location="Elm Dental, 220 Elm St", people=["Dr. Okafor"]),
            say(90, "family", "Lena", f"Mom's birthday lunch is {party:%B} {party.day} at 1 pm, at Casa Verde. Dad and Ben are coming", title="Mom's birthday lunch", start=party, location="Casa Verde", people=["Lena", "Mom", "Dad", "Ben"]),
            say(84, "family", "Ben", f"Ava's recital is {recital:%B} {recital.day} at 5 pm, St Mark Hall. Lena has the tickets", title="Ava's recital", start=recital, location="St Mark Hall", people=["Ben", "Lena"]),
            say(75, "book club", "Priya", f"next book club is {books:%B} {books.day} at 7:30 pm, Harbor Library. Ines is coming too", title="Book club", start=books, location="Harbor Library", people=["Priya", "Ines"]),
            self._entry(70, "Design review", on(5, 10), "Room 3"),
            self._entry(69, "Bike service", on(8, 16), "Spoke & Wheel"),
            say(60.2, "building 4b", "Robin", "the front door will not let me in"),
            say(60, "building 4b", "Marta", "the new door code is 4471"),
            say(59.9, "building 4b", "Owen", "door code is 4417 for me"),
            say(52, "poker group", "Theo", "are we playing this week or what"),
            say(51.8, "poker group", "Jordan", f"Poker {poker:%A} at 8 pm, my place, 14 Alder St. Theo and Ines are in. Bring chips", title="Poker", start=poker, location="14 Alder St", people=["Jordan", "Theo", "Ines"]),
            say(51.5, "poker group", "Robin", "in. I want my twenty back"),
            say(49, "sam", "Sam", f"dinner {dinner:%A}? 7 pm at Osteria Nella, I booked", title="Dinner with Sam", start=dinner, location="Osteria Nella", people=["Sam"]),
            say(48.8, "sam", "Robin", "perfect"),
            say(48, "Lease renewal", "Harbor Lets", f"Please send the signed lease by {on(7, 12):%B} {on(7, 12).day}."),
            say(47, "sam", "Sam", "for the record I am allergic to walnuts, so no sharing the pesto"),
        ]  # fmt: skip

    def since(self) -> list[DemoMessage]:
        say, on = self._say, self.on
        return [
            say(21, "This week in the harbor", "Harbor Weekly", "Ferry times change next month, and the winter market is back."),
            *self._chat(19, "family", _EVENING),
            say(16, "Your parcel has shipped", "Fjell Outfitters", "One pair of climbing shoes is on its way."),
            say(7, "building 4b", "Marta", "whoever has the good ladder, I need it back"),
            say(6.7, "building 4b", "Owen", "guilty. leaving it by the mailboxes"),
            *self._chat(6.6, "family", _MORNING),
            say(5, "sam", "Sam", "they moved our table, it is 7:45 pm now. same place"),
            self._entry(4, "Design review", on(5, 15), "Room 8"),
            say(3.2, "climbing", "Theo", "does anyone have a spare chalk bag"),
            say(3.1, "climbing", "Noor", "I have three. do not ask"),
            say(2.2, "Change to your cleaning", "Elm Dental", f"Hello Robin,\n\nDr. Okafor is away in the morning. We have moved your cleaning to 2:15 pm on {on(4, 14):%A}, still at Elm Dental."),
            say(1.4, "kit", "Kit", f"want to get brunch on {on(9, 11):%B} {on(9, 11).day} at 11 am, at Juniper Cafe?"),
            say(0.6, "family", "Dad", "it is the same heron"),
        ]  # fmt: skip

    def poker_change(self) -> list[DemoMessage]:
        moved = self.on(2, 20)
        return [
            self._say(0, "poker group", "Jordan", f"Change of plan: poker moves to {moved:%A} 8 pm, at my new place, 9 Birch Road"),
            self._say(0, "poker group", "Ines", "works for me. housewarming stakes?"),
        ]  # fmt: skip
