"""The typed rows of dream's calls. Only this package's modules load the ORM."""

import msgspec

from memcal_tui.dream.llm.exchange import Request, tokens
from memcal_tui.memory.changes import change_history
from memcal_tui.store.database import Database
from memcal_tui.store.dream_status import Run

KEPT_DAYS = 30
"""For so long, a call keeps its text."""
ANSWER_SHARE = 0.15
"""The expected size of an answer, as a share of its prompt."""


class ThreadPart(msgspec.Struct, frozen=True):
    """One thread's share of a call."""

    thread: int
    messages: list[int]
    quiet: bool = False
    cut: list[int] = []
    """Too long to be shown whole, so the call cannot clear them."""


class PlannedCall(msgspec.Struct, frozen=True):
    """One call, ready to send."""

    request: Request
    parts: list[ThreadPart]
    messages: set[int]
    events: set[int]

    @property
    def cost(self) -> int:
        """With an allowance for the answer."""
        return tokens(self.request.text) + int(tokens(self.request.prompt) * ANSWER_SHARE)


class Call(msgspec.Struct, frozen=True):
    id: int
    run_id: int
    reader: str
    parts: list[ThreadPart]
    events: list[int]
    state: str
    """`sent`, `answered` or `failed`."""
    fault: str | None
    error: str | None
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    parts_settled: int
    reviewed: int
    verdicts: list[str]
    """What became of each thing that the model said."""
    erased: bool

    @property
    def is_closing(self) -> bool:
        """It holds no thread, and asks which of the night's events are duplicates."""
        return not self.parts


class Texts(msgspec.Struct, frozen=True):
    """Exactly what was sent, in order, and what came back. Empty once purged or expired."""

    instructions: str
    agenda: str
    prompt: str
    answer: str


def changes(db: Database, of: Run) -> list[change_history.LogEntry]:
    """What it changed or proposed, oldest first."""
    return change_history.select(
        db,
        """c.id > ? AND c.id <= coalesce(?, c.id) AND c.writer = 'dream' AND c.kind != 'review'
        AND c.outcome != 'unchanged' ORDER BY c.id""",
        [of.after_change, of.last_change],
    )
