"""Reads messages and gives each its matches and its likelihood of holding a new plan."""

from datetime import datetime

import msgspec

from memcal_tui.archive.people import CONTACT_NAME
from memcal_tui.clock import MINUTE
from memcal_tui.gate.catalogue import Catalogue
from memcal_tui.gate.cues import Cue
from memcal_tui.gate.matching import BULK, Envelope, Match, matches
from memcal_tui.gate.text_features import READ_CHARS, TextFeatures, body, read
from memcal_tui.gate.thresholds import DEFAULT
from memcal_tui.home import Home
from memcal_tui.store import lapse
from memcal_tui.store.database import from_json, json_list, to_json
from memcal_tui.store.visibility import visible

_BURST_SECONDS = 5 * MINUTE
_BURST_DISCOUNT = 0.05
_PLAN_CUES = (
    (Cue.INVITATION.value, 0.17),
    (Cue.OUTING.value, 0.14),
    (Cue.CHANGE.value, 0.14),
)
_INVITATION, _NO_PLAN = Cue.INVITATION.value, Cue.NO_PLAN.value
_DAYPART = Cue.DAYPART.value
_SOME_WEEK = (Cue.WEEKEND | Cue.NEXT_WEEK).value
# A turn is scored even while muted, since nothing queues it again; flags ignore it till then.
_MESSAGES = f"""SELECT json_group_array(json_array(
        m.id, substr(m.text, 1, {READ_CHARS * 4}), m.subject, min(m.sent_at, m.arrived_at),
        json((SELECT json_group_array(substr(p.text, 1, 300)) FROM (
            SELECT message_id FROM backlog WHERE thread_id = m.thread_id AND message_id < m.id
            ORDER BY 1 DESC LIMIT 2) earlier CROSS JOIN messages p ON p.id = earlier.message_id
            WHERE p.sender = m.sender AND p.address = m.address AND m.revises IS NULL
            AND m.sent_at - p.sent_at BETWEEN 0 AND {_BURST_SECONDS})),
        json(iif(EXISTS (SELECT 1 FROM items e WHERE {lapse.current("e", "m.sent_at")}
            AND {lapse.lapsed("e", "m.arrived_at")}), json_array(m.sent_at, m.arrived_at), NULL)),
        m.thread_id, iif(m.subject = '', t.name, m.subject), m.sender, m.address,
        coalesce({CONTACT_NAME}, ''), m.from_me, m.bulk, m.kind = 'turn'))
    FROM messages m CROSS JOIN threads t ON t.id = m.thread_id
    WHERE m.id IN {json_list()} AND m.kind != 'calendar' AND iif(m.kind = 'turn',
        {visible(to_owner=True)} AND m.source_id = (SELECT id FROM sources WHERE name = 'turns'),
        EXISTS (SELECT 1 FROM backlog WHERE message_id = m.id))"""


class Scored(msgspec.Struct):
    message_id: int
    envelope: Envelope
    matches: list[Match]
    plan: float
    linked: bool
    delay: list[float] | None
    """When it was sent and when it arrived, if an item lapsed in between."""

    @property
    def link(self) -> float:
        return self.matches[0].score if self.matches else 0


def score(
    home: Home, message_ids: list[int], catalogue: Catalogue | None = None
) -> tuple[int, list[Scored]]:
    """Those that are still open, and the last write to the items that the scores reflect."""
    catalogue = catalogue or home.kept(Catalogue)
    touched = catalogue.catch_up(home)
    batch, zone = [], home.clock.zone
    for message_id, text, subject, sent_at, earlier, delay, *known in from_json(
        home.db.value(_MESSAGES, [to_json(message_ids)])
    ):
        envelope = Envelope(datetime.fromtimestamp(sent_at, zone).date(), *known)
        # Mail that came as plain lines has its subject only as the thread's name.
        is_letter = not envelope.is_turn and (subject or "\n\n" in text)
        text = body(statements(text) if envelope.is_turn else text, envelope.sender)
        if is_letter and text.strip():
            text = f"{envelope.thread_name}\n{text}"
        linked = envelope.thread_id in catalogue.by_thread
        scored = Scored(message_id, envelope, *_judged(catalogue, text, envelope), linked, delay)
        if earlier and text:
            _read_with(scored, catalogue, body("\n".join(reversed(earlier)), envelope.sender), text)
        batch.append(scored)
    return touched, batch


def _judged(catalogue: Catalogue, text: str, envelope: Envelope) -> tuple[list[Match], float]:
    if not text.strip():
        return [], 0
    features = read(text)
    found = matches(catalogue, features, envelope) if catalogue.profiles else []
    return found, _plan_score(features, envelope)


def _read_with(scored: Scored, catalogue: Catalogue, earlier: str, text: str) -> None:
    """People spread one thought over several messages. It counts for the one that completes it."""
    joined, plan = _judged(catalogue, f"{earlier}\n{text}", scored.envelope)
    if plan <= scored.plan and (not joined or joined[0].score <= scored.link):
        return
    before, plan_before = _judged(catalogue, earlier, scored.envelope)
    if plan > plan_before:
        scored.plan = max(scored.plan, round(plan - _BURST_DISCOUNT, 3))
    if not joined:
        return
    link_before = before[0].score if before else 0
    # What stood by itself needs no completing.
    if link_before < DEFAULT and joined[0].score - _BURST_DISCOUNT > max(scored.link, link_before):
        for match in joined:
            match.score = round(max(match.score - _BURST_DISCOUNT, 0), 3)
            match.notes.append("read with the message before")
        scored.matches = joined


def _plan_score(features: TextFeatures, envelope: Envelope) -> float:
    times = features.times
    if times.weekdays or times.dates:
        day = 0.32
    else:
        day = 0.26 if times.ahead else 0.18 if features.cues & _SOME_WEEK else 0
    if not (day or times.clocks):
        return 0
    hour = 0.26 if times.clocks else 0.1 * bool(features.cues & _DAYPART)
    score = day + hour + 0.08 * features.asks + 0.05 * features.has_address
    score += sum(weight for cue, weight in _PLAN_CUES if features.cues & cue)
    if features.cues & _NO_PLAN:
        score -= 0.08 if features.cues & _INVITATION else 0.2
    return round(min(max(score, 0), 1) * (BULK if envelope.bulk else 1), 3)


def statements(turn: str) -> str:
    from memcal_tui.language.stance import asserted

    return asserted(turn[: READ_CHARS * 4])
