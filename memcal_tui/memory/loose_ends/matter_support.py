"""Reads a loose end's values in the messages that are cited for it."""

from collections.abc import Sequence
from datetime import datetime, time
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from memcal_tui.archive import messages
from memcal_tui.flags import links
from memcal_tui.home import Home
from memcal_tui.language import errands, lexicon
from memcal_tui.language.errands import Report
from memcal_tui.language.literal import find_literal
from memcal_tui.language.status import takes_back
from memcal_tui.language.times.deadlines import About, read_deadlines
from memcal_tui.language.times.reading import Said
from memcal_tui.language.words import sentences, stems, words
from memcal_tui.memory import events
from memcal_tui.memory.changes import change_history
from memcal_tui.memory.events.support.event_naming import described
from memcal_tui.memory.evidence import naming
from memcal_tui.memory.evidence.cited import Carrier, Cited, Unread
from memcal_tui.memory.evidence.persons import is_person, name_parts
from memcal_tui.memory.loose_ends import LooseEnd, Matter
from memcal_tui.memory.loose_ends.loose_end_kind import moment_words
from memcal_tui.plans.model import is_all_day, to_local, to_moment
from memcal_tui.text import folded, squeezed

REMINDER_HOUR = time(9)
"""For a reminder that is given only a day."""
_READINGS_NAMED = 3
_REPLY_WORDS = 20
"""A longer message must name the loose end: its "done" may be about anything."""
_KIND_CUES: dict[str, tuple[Any, ...]] = {
    "todo": ("asks", "promises"),
    "waiting": ("waits", "promises"),
    "unsettled": ("undecided",),
}


class MatterCase:
    """One write's evidence, oldest first. `matter` is the loose end as it stands, or as given."""

    def __init__(
        self,
        home: Home,
        end: LooseEnd | None,
        matter: Matter,
        given: dict[str, Any],
        cited: Sequence[Cited],
    ) -> None:
        self.db, self.clock = home.db, home.clock
        self.end, self.matter, self.given = end, matter, given
        self.cited = [message for message in cited if not message.doubt]
        self.doubts = [message.doubt for message in cited if message.doubt]
        self.terms = errands.topic_of(f"{matter.title} {matter.who or ''}") or frozenset(
            stems(matter.title)
        )

    def read(self, field: str, value: Any) -> Carrier | Unread:
        if not self.cited:
            return Unread(next(iter(self.doubts), "no message is cited"))
        if self.end is None and field in ("title", "kind", "status"):
            return self._opening()
        found: Carrier | Unread = getattr(self, f"_read_{field}")(value)
        # Whoever could set the person or the kind could then close it.
        guarded = self.end and field in ("status", "who", "kind")
        if guarded and isinstance(found, Carrier) and not self._has_a_say(found.cited):
            return Unread(f"M{found.cited.message} is from nobody whom this loose end concerns")
        return Unread(self.doubts[0]) if isinstance(found, Unread) and self.doubts else found

    def _opening(self) -> Carrier | Unread:
        """A new one's title and kind are free, unless the words say that it is over."""
        last = self.cited[-1]
        over = [report for report in self._reports(last) if not report.denied]
        ends = any(
            report.topic and (report.outcome == "dropped" or self._closes_it(report, last))
            for report in over
        )
        pending = any(errands.says(last.text, cue) for cue in ("promises", "waits"))
        if ends and not pending and not self._asks_for_it(last):
            return Unread(f"M{last.message} says that this is done or not needed")
        return Carrier(self.cited[0])

    def _asks_for_it(self, message: Cited) -> bool:
        return any(
            errands.says(sentence, "asks") or errands.starts_with_an_act(sentence)
            for sentence in sentences(message.text)
            if not any(one.outcome == "dropped" for one in errands.reports(sentence, ""))
        )

    def _read_title(self, title: str) -> Carrier | Unread:
        new = errands.topic_of(title) - errands.topic_of(self.matter.title)
        wanted = [word for word in words(title) if not new or stems(word)[0] in new]
        for message in reversed(self.cited):
            if all(find_literal(word, [message.text]) for word in wanted):
                return Carrier(message)
        return Unread("the cited messages do not give it this title")

    def _read_kind(self, kind: str) -> Carrier | Unread:
        for message in reversed(self.cited):
            if any(errands.says(message.text, cue) for cue in _KIND_CUES[kind]):
                return Carrier(message)
        return Unread(f"the cited messages do not make it '{kind}'")

    def _read_who(self, who: str | None) -> Carrier | Unread:
        for message in reversed(self.cited if who else []):
            assert who
            sent_it = not message.from_owner and is_person(who, message)
            in_setting = set(name_parts(who)) <= set(words(message.setting))
            if sent_it or in_setting or find_literal(who, [message.text]):
                return Carrier(message)
        return Unread("the cited messages do not name this person")

    def _read_event(self, public_id: str | None) -> Carrier | Unread:
        if public_id:
            event = events.resolve(self.db, public_id)[0]
            linked = links.linked_threads(self.db, event.id)
            spoken_of = described(event, self.clock.zone)
            for message in reversed(self.cited):
                if message.thread in linked or naming.speaks_of(message.said, spoken_of):
                    return Carrier(message)
        return Unread("nothing in the cited messages ties it to this event")

    def _read_due(self, due: str | None) -> Carrier | Unread:
        if due is None:
            return self._lifted("no_deadline", "due time")
        said, zone = [message.said for message in self.cited], self.clock.zone
        held = self.matter.due if self.end else None
        found = read_deadlines(said, held, zone, self._about)
        if due not in found and held:
            found = read_deadlines(said, None, zone, self._about) | found
        return self._moment("due time", due, found)

    def _read_remind_at(self, remind_at: str | None) -> Carrier | Unread:
        if remind_at is None:
            return self._lifted("no_reminder", "reminder")
        zone, found = self.clock.zone, {}
        for index, message in enumerate(self.cited):
            for sentence in sentences(message.text):
                if not errands.says(sentence, "reminds"):
                    continue
                said = Said(sentence, message.said_at)
                for anchor in (None, self.given.get("due") or self.matter.due):
                    for moment in read_deadlines([said], anchor, zone, lambda *_: About.NAMES_IT):
                        found[as_reminder(moment, zone)] = index
        return self._moment("reminder", remind_at, found)

    def _about(self, index: int, sentence: str) -> About:
        if self.terms & errands.topic_of(sentence):
            return About.NAMES_IT
        quote, plain = self.cited[index].quote, squeezed(sentence)
        quoted = quote in plain or plain in quote or _overlaps(plain, quote)
        return About.QUOTED if quoted else About.OTHER

    def _moment(self, what: str, moment: str, found: dict[str, int]) -> Carrier | Unread:
        if moment in found:
            return Carrier(self.cited[found[moment]], firm=True)
        if not found:
            return Unread(f"no {what} can be read in the cited messages")
        zone, year = self.clock.zone, self.clock.today().year
        read = (moment_words(other, zone, year) for other in list(found)[:_READINGS_NAMED])
        return Unread(f"the cited messages give the {what} as {' or '.join(read)}")

    def _lifted(self, cue: str, what: str) -> Carrier | Unread:
        for message in reversed(self.cited):
            if lexicon.pattern(f"loose_ends.{cue}").search(folded(message.text)):
                return Carrier(message)
        return Unread(f"the cited messages do not take its {what} away")

    def _read_status(self, status: str) -> Carrier | Unread:
        """The newest message that says how it stands decides."""
        if status == "done" and self.matter.kind == "unsettled" and self.given.get("event"):
            return self._read_event(self.given["event"])
        for message in reversed(self.cited):
            if said := self._status_in(message):
                if said == status:
                    return Carrier(message)
                return Unread(f"M{message.message} says that it is {said}")
        return Unread(
            f"the cited messages do not say that it is {status}, "
            "in the words of the owner or of the person whom it concerns"
        )

    def _status_in(self, message: Cited) -> str | None:
        if not self._has_a_say(message):
            return None
        for report in reversed(self._reports(message)):
            if report.outcome == "dropped":
                return "open" if report.denied else "dropped"
            if report.denied:
                return "open"
            if self._closes_it(report, message):
                return "done"
        named = self.terms & errands.topic_of(message.text)
        revives = takes_back(message.text) or (named and self._asks_for_it(message))
        return "open" if revives and self.matter.status != "open" else None

    def _reports(self, message: Cited) -> list[Report]:
        """Those about this one: they name it, or name nothing in a message about nothing else."""
        terms, found = self._names, list(errands.reports(message.text, self.matter.title))
        who = frozenset(stems(f"{self.matter.who or ''} {message.setting.partition(chr(10))[0]}"))
        thing = ((terms - who) or terms) | errands.money_terms(self.matter.title)
        named = bool(thing & errands.topic_of(f"{message.text}\n{message.setting}"))
        # "Sent the photos. All done!" is about the photos.
        other_topic = any(report.topic - who and not report.topic & thing for report in found)
        is_reply = len(words(message.text)) <= _REPLY_WORDS
        implied = named or (is_reply and not (other_topic or message.other_item))
        return [
            report
            for report in found
            if report.topic & thing or (implied and report.topic <= who | terms)
        ]

    def _closes_it(self, report: Report, message: Cited) -> bool:
        """Someone else's "done" or "sent" is about their own task, unless it is the one awaited."""
        of_self = _speaks_of_self(report)
        if self.matter.kind == "waiting":
            # What the owner sent, or the other side received, is only the request.
            only_asked = ("did", "delivers") if message.from_owner else ("received",)
            return not (of_self and report.outcome in only_asked)
        if self.matter.kind == "unsettled":
            return True
        if not message.from_owner:
            money = errands.money_terms(self.matter.title)
            is_payment = not (money and report.topic) or bool(money & report.topic)
            return report.outcome == "received" and is_payment
        if report.outcome == "received":
            return bool(lexicon.pattern("loose_ends.buy").match(folded(self.matter.title)))
        if lexicon.pattern("status.other_person").search(report.before):
            return of_self
        return of_self or errands.topic_of(report.before) <= self._names

    def _has_a_say(self, message: Cited) -> bool:
        """The owner; the person concerned; and, except of a to-do, anyone in its first threads."""
        if message.from_owner or (self.matter.who and is_person(self.matter.who, message)):
            return True
        if any(
            (origin.address or origin.sender) == (message.address or message.sender)
            for origin in self._origins
        ):
            return True
        beside = [origin for origin in self._origins if origin.thread_id == message.thread]
        return any(origin.from_me or self.matter.kind != "todo" for origin in beside)

    @cached_property
    def _names(self) -> frozenset[str]:
        return self.terms.union([f"l{self.end.id}"] if self.end else [])

    @cached_property
    def _origins(self) -> list[messages.StoredMessage]:
        """The messages that opened it or that the owner tied to it. Other citations lend no say."""
        if self.end is None:
            return []
        history = change_history.of_item(self.db, self.end.id)
        vouched = (entry for entry in history if entry.kind == "add" or entry.writer == "owner")
        cited = {quote.message for entry in vouched for quote in entry.evidence}
        return messages.by_ids(self.db, sorted(cited), hidden_too=True, chars=0)


def as_reminder(moment: str, zone: ZoneInfo) -> str:
    if not is_all_day(moment):
        return moment
    return to_moment(datetime.combine(to_local(moment, zone).date(), REMINDER_HOUR, zone))


def _speaks_of_self(report: Report) -> bool:
    subject = lexicon.pattern("status.first_person").search(report.before)
    return bool(subject) or not report.before.strip()


def _overlaps(sentence: str, quote: str) -> bool:
    """The quote begins or ends inside the sentence."""
    return any(len(part) > 12 and part.strip() in sentence for part in sentences(quote))
