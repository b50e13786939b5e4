"""Copies of one calendar entry, and the routes by which they reach a home."""

import os
from contextlib import closing

from memcal_tui.api.collector import Collector
from memcal_tui.api.owner.importing import import_files
from memcal_tui.memory.events.calendar import entry_copying
from tests.support.caldav import vcalendar

ORGANIZER, GUEST, OWNER = "jo@example.org", "sam@example.org", "robin@example.org"
WEEKLY = "RRULE:FREQ=WEEKLY;COUNT=3"


def copy(day, sequence=0, *lines, stamp=None, organizer=ORGANIZER, uid="u1", title="Poker"):
    """At 20:00 UTC on that day of March. Unless `stamp` gives an hour, it follows the sequence."""
    hour = sequence if stamp is None else stamp
    return "\r\n".join(
        [
            *("BEGIN:VEVENT", f"UID:{uid}", f"SUMMARY:{title}", f"SEQUENCE:{sequence}"),
            *(f"DTSTAMP:20270301T{hour:02}0000Z", f"DTSTART:202703{day:02}T200000Z"),
            *([f"ORGANIZER:mailto:{organizer}"] if organizer else []),
            f"ATTENDEE:mailto:{GUEST}",
            *lines,
            "END:VEVENT",
        ]
    )


def moved(slot, day, sequence, *lines, **more):
    return copy(day, sequence, f"RECURRENCE-ID:202703{slot:02}T200000Z", *lines, **more)


class Routes:
    def __init__(self, life):
        self.life, self._count = life, 0
        self.folder = life.home.path / "watched"
        self.folder.mkdir()
        life.configure(f'[sources.watched]\nkind = "folder"\npath = "{self.folder}"\n')

    def raw_mail(self, *events, sender=ORGANIZER, method="REQUEST", subject="Poker"):
        self._tick()
        sent = self.life.clock.local(self.life.clock.now())
        return (
            f"From: {sender}\nTo: {OWNER}\nMessage-ID: <{self._count}@x>\nSubject: {subject}\n"
            f"Date: {sent:%a, %d %b %Y %H:%M:%S %z}\n"
            f"Content-Type: text/calendar; method={method}\n\n"
            + vcalendar(f"METHOD:{method}", *events)
        )

    def mail(self, *events, **more):
        return self._import("mail.eml", self.raw_mail(*events, **more))

    def forward(self, *events):
        return self.mail(*events, sender=GUEST, subject="Fwd: Poker")

    def load(self, *events):
        return self._import("calendar.ics", vcalendar(*events))

    def drop(self, *events):
        self.write(f"copy {self._count}.ics", vcalendar(*events))

    def rewrite(self, *events):
        self.write("calendar.ics", vcalendar(*events))

    def write(self, name, text, mode="w"):
        self._tick()
        with open(self.folder / name, mode, encoding="utf-8") as file:
            file.write(text)
        os.utime(self.folder / name, (self.life.clock.now(),) * 2)
        self.collect()

    def collect(self, name="watched"):
        home = self.life.home
        with closing(Collector(home, home.config.sources[name])) as collector:
            collector.collect()

    def night(self):
        """Dream's own step, then each occurrence's day, with a minus if it is cancelled."""
        entry_copying.apply_proposals(self.life.home)
        return [
            int(event["start"][8:10]) * (-1 if event["status"] == "cancelled" else 1)
            for event in self.life.call("events")["events"]
        ]

    def flagged(self):
        return self.life.event("E1")["new"] > 0

    def proposed(self):
        open_ones = "SELECT reason FROM changes WHERE state = 'open' AND outcome = 'proposed'"
        return self.life.home.db.column(open_ones)

    def _import(self, name, text):
        self._tick()
        path = self.life.home.path / name
        path.write_text(text)
        (result,) = import_files(self.life.home, [path], me=[OWNER])
        return result.tally

    def _tick(self):
        self._count += 1
        self.life.clock.advance(60)
