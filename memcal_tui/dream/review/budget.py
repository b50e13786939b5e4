"""Decides what the next calls hold: by urgency, within the budget, small threads together."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import msgspec

from memcal_tui.dream.llm.exchange import Request, tokens
from memcal_tui.dream.records import ANSWER_SHARE, PlannedCall, ThreadPart
from memcal_tui.dream.review import prompt_context, prompt_events, prompt_loose_ends, retry, unread
from memcal_tui.dream.review.instructions import INSTRUCTIONS
from memcal_tui.dream.review.prompt import ThreadPrompt, sheet
from memcal_tui.dream.review.retry import MOST_THREADS, Limit
from memcal_tui.dream.review.unread import Tier, Waiting
from memcal_tui.home import Home

_THREAD_TOKENS = 12_000
"""A model attends less to each message of a longer prompt, and a failure costs more."""
_EARLIER_TOKENS = 12_000
"""A call's room for earlier messages, on top of that: the model need not account for them."""
_AGENDA_TOKENS, _ANSWER_TOKENS = 6_000, 16_000
_LEAST_ROOM = 150
_SAMPLE_THREADS, _SAMPLE_MESSAGES, _SAMPLE_SHARE = 4, 10, 0.25
_MISFITS = 20
_EARLIER_SHARE = 0.25
"""Of the budget, divided among the waiting threads."""


def answer_tokens(context: int) -> int:
    return min(_ANSWER_TOKENS, context // 4)


class PromptFrame:
    """What calls made at one moment share, and the room that it leaves for threads."""

    def __init__(
        self, home: Home, context: int, earlier_room: int = prompt_context.MOST_TOKENS
    ) -> None:
        self.home, self.earlier_room = home, earlier_room
        agenda_room = min(_AGENDA_TOKENS, context // 6)
        ends, end_ids, self.quoted = prompt_loose_ends.agenda(home, agenda_room // 3)
        upcoming, event_ids = prompt_events.agenda(home, agenda_room - tokens(ends))
        self.agenda, self.events = upcoming + ends, event_ids | end_ids
        self.answer_tokens = answer_tokens(context)
        self.prefix = tokens(INSTRUCTIONS + self.agenda)
        self.widest = max(context - self.answer_tokens - self.prefix, 2 * _LEAST_ROOM)
        self.room = min(self.widest, _THREAD_TOKENS)

    def sheet(self, part: ThreadPart, room: int | None = None) -> ThreadPrompt | None:
        return sheet(
            self.home, part, self.widest if room is None else room, self.widest, self.earlier_room
        )

    def pack(self, sheets: Sequence[ThreadPrompt]) -> PlannedCall:
        lines: list[str] = []
        seen: set[int] = set()
        for one in sheets:
            beside = [
                prompt_events.without_repeats(
                    card, in_agenda=event in self.events, in_call=event in seen
                )
                for event, card in zip(one.events, one.shown["events"], strict=True)
            ]
            seen.update(e for e, card in zip(one.events, beside, strict=True) if "evidence" in card)
            lines.append(prompt_events.line(one.shown | {"events": beside}))
        prompt = "\n".join(lines)
        return PlannedCall(
            Request(INSTRUCTIONS, self.agenda, prompt, self.answer_tokens),
            [sheet.part for sheet in sheets],
            self.quoted.union(*(sheet.messages for sheet in sheets)),
            self.events.union(*(sheet.events for sheet in sheets)),
        )


class RunState(msgspec.Struct, kw_only=True):
    """Where a run stands."""

    run_id: int
    reader: str
    context: int
    through: int
    """The last message that had arrived when it began."""
    budget: int
    """What is left of it."""
    sent: list[ThreadPart] = []
    spent_on: set[int] = set()
    """Messages that it will not send again."""
    unqueued: list[int] = []
    """For a preview, which writes nothing: what a dream would have queued by now."""


class CallPlanner:
    """Plans one wave. A thread appears once in it, so its next part sees what this one changed."""

    def __init__(self, home: Home, state: RunState) -> None:
        self.home, self.state = home, state
        self.budget = state.budget
        self.limits = retry.limits(home.db, state.run_id)
        turns = Counter(part.thread for part in state.sent)
        self.waiting = sorted(
            unread.waiting(home, state.unqueued),
            key=lambda one: (self._limit(one).last, one.tier, turns[one.thread]),
        )
        self.used: set[int] = set()

    @cached_property
    def frame(self) -> PromptFrame:
        share = int(self.state.budget * _EARLIER_SHARE) // max(len(self.waiting), 1)
        earlier_room = min(max(share, prompt_context.LEAST_TOKENS), prompt_context.MOST_TOKENS)
        return PromptFrame(self.home, self.state.context, earlier_room)

    def wave(self, most_calls: int) -> list[PlannedCall]:
        packs: list[PlannedCall] = []
        while len(packs) < most_calls and (sheets := self._fill()):
            packs.append(self.frame.pack(sheets))
            self.budget -= packs[-1].cost
        return packs

    def _fill(self) -> list[ThreadPrompt]:
        if next(self._parts(self.waiting), None) is None:
            return []
        affordable = int((self.budget - self.frame.prefix) / (1 + ANSWER_SHARE))
        room = min(self.frame.room, affordable)
        if room < _LEAST_ROOM:
            return []
        sample = self._sample(int(room * _SAMPLE_SHARE))
        spare = min(_EARLIER_TOKENS, min(self.frame.widest, affordable) - room)
        room -= sum(sheet.tokens for sheet in sample)
        sheets: list[ThreadPrompt] = []
        left, most, misfits = room, MOST_THREADS, 0
        for one, part in self._parts(self.waiting):
            limit = min(most, self._limit(one).most_threads)
            if len(sheets) >= limit or misfits > _MISFITS:
                break
            if (made := self.frame.sheet(part, room)) is None:
                continue
            apart = min(made.earlier_tokens, spare)
            if made.tokens > (left + apart if sheets else affordable):
                if sheets:
                    break
                misfits += 1
                continue
            sheets.append(made)
            self.used.add(one.thread)
            left, spare, most = left - made.tokens + apart, spare - apart, limit
            if len(made.part.messages) < len(part.messages) and self._is_tight():
                # What is left of the budget belongs to the rest of this thread.
                self.waiting = [other for other in self.waiting if other.tier <= one.tier]
                break
        if sheets and (left < 0 or most < MOST_THREADS):
            self.used -= {sheet.part.thread for sheet in sample}
            return sheets
        return sheets + sample

    def _is_tight(self) -> bool:
        return self.budget < 8 * (self.frame.prefix + self.frame.room)

    def _sample(self, room: int) -> list[ThreadPrompt]:
        """A few quiet threads ride in an early call, so that every rung has outcomes."""
        if self.used or any(part.quiet for part in self.state.sent):
            return []
        day = self.home.clock.today()
        quiet = [one for one in self.waiting if one.tier == Tier.QUIET]
        quiet.sort(key=lambda one: zlib.crc32(f"{one.thread} {day}".encode()))
        sample: list[ThreadPrompt] = []
        untroubled = [one for one in quiet if one.thread not in self.limits][:_MISFITS]
        for one, part in self._parts(untroubled):
            made = len(part.messages) <= _SAMPLE_MESSAGES and self.frame.sheet(part)
            if made and made.tokens <= room and len(sample) < _SAMPLE_THREADS:
                sample.append(made)
                self.used.add(one.thread)
                room -= made.tokens
        return sample

    def _parts(self, waiting: list[Waiting]) -> Iterator[tuple[Waiting, ThreadPart]]:
        db, state = self.home.db, self.state
        for one in waiting:
            if one.thread in self.used:
                continue
            found = unread.open_messages(db, one, state.reader, state.through)
            found = [pair for pair in found if pair[0] not in state.spent_on]
            if messages := unread.worth_sending(found, self._limit(one).most_messages):
                yield one, ThreadPart(one.thread, messages, one.tier == Tier.QUIET)
            else:
                self.used.add(one.thread)

    def _limit(self, one: Waiting) -> Limit:
        return self.limits.get(one.thread, Limit())
