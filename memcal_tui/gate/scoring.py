"""Reads messages in their conversations, and gives each its matches and its score as a new plan."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec

from memcal_tui.archive import messages
from memcal_tui.archive.people import CONTACT_NAME
from memcal_tui.clock import HOUR
from memcal_tui.flags import touches
from memcal_tui.gate import conversation, matching, new_plans, phrasing, weights
from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.remarks import Envelope, Match, Remark, Signals
from memcal_tui.gate.spoken_turns import statements
from memcal_tui.gate.text_features import body, quoted, read
from memcal_tui.home import Home
from memcal_tui.limits import SCORED_CHARS
from memcal_tui.memory.overrides import FLOOR
from memcal_tui.store import lapse
from memcal_tui.store.database import json_list, to_json
from memcal_tui.store.visibility import visible

_REMEMBERED = 2000
_LONG_WORDS = 30
_LULL_SECONDS = 3 * HOUR
# The message before is sought in two steps, since thousands may share one source time.
_ROWS = f"""SELECT json_group_array(json_array(
        m.thread_id, m.sent_at, m.id, m.arrived_at, substr(m.text, 1, {SCORED_CHARS * 4}),
        m.subject, iif(m.subject = '', t.name, m.subject), m.sender, m.address,
        coalesce({CONTACT_NAME}, ''), m.from_me, m.bulk, m.kind = 'turn',
        EXISTS (SELECT 1 FROM messages p WHERE p.thread_id = m.thread_id
            AND (p.sent_at < m.sent_at OR p.id < m.id)
            AND p.sent_at BETWEEN m.sent_at - {_LULL_SECONDS} AND m.sent_at AND {visible("p")}),
        m.replies_to,
        coalesce(
            (SELECT max(id) FROM messages INDEXED BY messages_by_thread
                WHERE thread_id = m.thread_id AND sent_at = m.sent_at AND id < m.id),
            (SELECT id FROM messages WHERE thread_id = m.thread_id AND sent_at < m.sent_at
                ORDER BY sent_at DESC, id DESC LIMIT 1)),
        EXISTS (SELECT 1 FROM items e WHERE {lapse.current("e", "m.sent_at")}
            AND {lapse.lapsed("e", "m.arrived_at")})))
    FROM messages m CROSS JOIN threads t ON t.id = m.thread_id WHERE m.id IN {json_list()} AND"""
# A turn is scored even while muted, since nothing queues it again; flags ignore it till then.
_IS_OPEN = f"""m.kind != 'calendar' AND iif(m.kind = 'turn',
    {visible(to_owner=True)} AND m.source_id = (SELECT id FROM sources WHERE name = 'turns'),
    EXISTS (SELECT 1 FROM backlog WHERE message_id = m.id))"""
_OPEN = f"{_ROWS} {_IS_OPEN}"
_ANY_OPEN = f"SELECT 1 FROM messages m WHERE m.id IN {json_list()} AND {_IS_OPEN} LIMIT 1"
_CONTEXT = f"{_ROWS} m.kind = 'message' AND {visible()}"


class _Row(NamedTuple):
    thread_id: int
    sent_at: float
    id: int
    arrived_at: float
    text: str
    subject: str
    thread_name: str
    sender: str
    address: str
    contact: str
    from_me: bool
    bulk: bool
    is_turn: bool
    follows_talk: bool
    replies_to: int | None
    previous_id: int | None
    is_late: bool


_Reading = tuple[Remark, Signals, dict[int, Match]]
_DECODER = msgspec.json.Decoder(list[_Row], strict=False)


class Scored(msgspec.Struct, gc=False):
    envelope: Envelope
    wording: Signals
    matches: list[Match]
    """The best first."""
    plan: float
    own: dict[int, bool]
    """The items that rest on its thread."""
    delay: tuple[float, float] | None
    """When it was sent and when it arrived, if an item lapsed in between."""

    @property
    def message_id(self) -> int:
        return self.envelope.message_id

    @property
    def link(self) -> float:
        """Its best score as a possible link."""
        for match in self.matches:
            if match.item_id not in self.own:
                return match.score
        return 0


def score(
    home: Home, message_ids: list[int], catalogue: Catalogue | None = None
) -> tuple[int, list[Scored]]:
    """Those that are still open, and the last write to the items that the scores reflect."""
    if message_ids and not home.db.value(_ANY_OPEN, [to_json(message_ids)]):
        # Such as a calendar's entries. Building the catalogue for them would be wasted.
        return touches.latest(home.db), []
    catalogue = catalogue or home.kept(Catalogue)
    touched = catalogue.catch_up(home)
    batch = list(Reader(home, catalogue).candidates(message_ids))
    for scored in batch:
        if scored.matches:
            likely = [match for match in scored.matches if match.score >= FLOOR]
            likely.sort(key=lambda match: (-match.score, match.item_id))
            scored.matches = likely[: matching.MOST_ITEMS]
            for match in scored.matches:
                match.score = round(match.score, 3)
                match.is_lead = weights.is_lead(scored.wording, match)
    return touched, batch


class Reader:
    """A score depends on the messages before it, but never on which were read together."""

    def __init__(self, home: Home, catalogue: Catalogue) -> None:
        self._db, self._zone, self._catalogue = home.db, home.clock.zone, catalogue
        if len(catalogue.remarks) > _REMEMBERED:
            catalogue.remarks = {}
        self._remarks = catalogue.remarks

    def candidates(self, message_ids: list[int]) -> Iterator[Scored]:
        """Each open message with every item that was weighed for it, in no order."""
        run: list[Remark] = []
        """Messages that follow each other in one thread."""
        has_start = False
        for row in sorted(self._rows(_OPEN, message_ids)):
            if not run or row.previous_id != run[-1].envelope.message_id:
                run, has_start = [], row.previous_id is None
            remark, signals, matches = self._read(row)
            earlier: list[Remark] = []
            is_telling = bool(matches) or phrasing.could_be_planning(remark.features)
            if is_telling and not row.is_turn:
                if not has_start and len(run) < conversation.WINDOW:
                    run[:0], has_start = self._before(run[0] if run else remark), True
                earlier = run[-conversation.WINDOW :]
                while earlier and _is_stale(earlier[0], remark):
                    del earlier[0]
            if is_telling:
                self._read_in_talk(row, remark, signals, matches, earlier)
            run.append(remark)
            yield Scored(
                remark.envelope,
                signals,
                list(matches.values()),
                new_plans.plan_score(remark, earlier) if is_telling else 0,
                self._catalogue.by_thread.get(row.thread_id, {}),
                (row.sent_at, row.arrived_at) if row.is_late else None,
            )

    def read_alone(self, message_ids: list[int]) -> list[_Reading]:
        """The open ones, without the talk before them."""
        return [self._read(row) for row in self._rows(_OPEN, message_ids)]

    def about_by_itself(self, message_ids: list[int], item_id: int) -> list[int]:
        remarks = (reading[0] for reading in self.read_alone(message_ids))
        return [remark.envelope.message_id for remark in remarks if item_id in remark.about]

    def _read_in_talk(
        self,
        row: _Row,
        remark: Remark,
        signals: Signals,
        matches: dict[int, Match],
        earlier: list[Remark],
    ) -> None:
        answered = self._context([row.replies_to]) if row.replies_to else []
        if not (answered or row.is_turn) and (quote := quoted(row.text)):
            answered = [self._judged(quote, remark.envelope)[0]]
        for target in answered:
            conversation.add_reply(matches, remark, target)
            # What was said since the answered message is other talk.
            earlier = [
                before for before in earlier if before.envelope.said_at <= target.envelope.said_at
            ]
        conversation.add_talk(matches, remark, earlier)
        conversation.add_exchange(signals, matches, remark, earlier)
        if matches:
            weights.rank(weights.table().about, signals, matches)

    def _read(self, row: _Row) -> _Reading:
        said_at = min(row.sent_at, row.arrived_at)
        day = datetime.fromtimestamp(said_at, self._zone).date()
        envelope = Envelope(row.id, said_at, day, row.thread_id, *row[6:14])
        text = body(statements(row.text) if row.is_turn else row.text, row.sender)
        # Mail that came as plain lines has its subject only as the thread's name.
        if not row.is_turn and (row.subject or "\n\n" in row.text) and text.strip():
            text = f"{row.thread_name}\n{text}"
        judged = self._judged(text, envelope)
        if not row.is_turn:
            self._remarks[row.id] = judged[0]
        return judged

    def _judged(self, text: str, envelope: Envelope) -> _Reading:
        """Read alone."""
        features = read(text)
        signals = phrasing.signals(features, envelope)
        advances = features.gives_details or bool(features.cues & phrasing.SETTLING)
        invites = bool(features.times.dates) and phrasing.invites(features)
        planning = weights.planning(signals)
        chatter = (1 - planning) * min(features.words / _LONG_WORDS, 1)
        remark = Remark(envelope, features, advances, planning, chatter, invites)
        if not (matches := matching.matches(self._catalogue, features, envelope)):
            return remark, signals, matches
        signals["planning"] = planning
        weights.rank(weights.table().alone, signals, matches)
        for item_id, match in matches.items():
            if match.score >= conversation.WORTH_REMEMBERING:
                remark.about[item_id] = match.score
                remark.is_taken |= match.score >= conversation.TAKEN
            if invites and "other_day" not in match.signals and "new_day" not in match.signals:
                remark.on_its_day.add(item_id)
            if (match.words or features.gives_details) and (hint := weights.hinting(match.signals)):
                remark.hints[item_id] = hint
            if (match.words or features.times.dates) and (named := weights.naming(match.signals)):
                remark.names[item_id] = named
        return remark, signals, matches

    def _before(self, remark: Remark) -> list[Remark]:
        since = remark.envelope.said_at - conversation.WINDOW_SECONDS
        first = remark.envelope.message_id
        return self._context(messages.before(self._db, first, conversation.WINDOW, since=since))

    def _context(self, message_ids: list[int]) -> list[Remark]:
        """Reviewed messages count, and hidden ones do not."""
        if missing := [message_id for message_id in message_ids if message_id not in self._remarks]:
            for row in self._rows(_CONTEXT, missing):
                self._read(row)
        return [self._remarks[known] for known in message_ids if known in self._remarks]

    def _rows(self, query: str, message_ids: list[int]) -> list[_Row]:
        return _DECODER.decode(self._db.value(query, [to_json(message_ids)]))


def _is_stale(before: Remark, remark: Remark) -> bool:
    return remark.envelope.said_at - before.envelope.said_at > conversation.WINDOW_SECONDS
