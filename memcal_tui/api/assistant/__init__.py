"""Each operation, defined once. The socket, the tools and `memcal call` are derived from here."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

from memcal_tui.api.assistant.operation import Operation

_MODULES = ("reads", "news_reads", "loose_end_reads", "writes", "note_operations", "turns", "tools")


class _Operations(Mapping[str, Operation]):
    """Imports modules only until it finds the name, so a hook loads no more than its own."""

    def __getitem__(self, name: str) -> Operation:
        for module in ("turns", *_MODULES):
            if found := _declared(module).get(name):
                return found
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for module in _MODULES for name in _declared(module))

    def __len__(self) -> int:
        return sum(len(_declared(module)) for module in _MODULES)


@cache
def _declared(module: str) -> dict[str, Operation]:
    members = vars(import_module(f"{__name__}.{module}")).values()
    return {member.name: member for member in members if isinstance(member, Operation)}


OPERATIONS = _Operations()
