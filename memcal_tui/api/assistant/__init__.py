"""Each operation, defined once. The socket, the tools and `memcal call` are derived from here."""

from memcal_tui.api.assistant import (
    loose_end_reads,
    news_reads,
    note_operations,
    reads,
    tools,
    turns,
    writes,
)
from memcal_tui.api.assistant.operation import declared_in

OPERATIONS = declared_in(reads, news_reads, loose_end_reads, writes, note_operations, turns, tools)
