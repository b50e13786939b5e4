"""Each operation, defined once. The socket, the tools and `memcal call` are derived from here."""

from memcal_tui.api.assistant import note_operations, reads, turns, writes
from memcal_tui.api.assistant.operation import Operation

OPERATIONS: dict[str, Operation] = {
    operation.name: operation
    for module in (reads, writes, note_operations, turns)
    for operation in vars(module).values()
    if isinstance(operation, Operation)
}
