"""Each operation, defined once. The socket, the tools and `memcal call` are derived from here."""

from memcal_tui.service.operations import notes, reading, turns, writing
from memcal_tui.service.operations.table import Operation

OPERATIONS: dict[str, Operation] = {
    operation.name: operation
    for module in (reading, writing, notes, turns)
    for operation in vars(module).values()
    if isinstance(operation, Operation)
}
