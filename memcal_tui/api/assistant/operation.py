"""How an operation is declared."""

from collections.abc import Callable
from typing import Any

import msgspec

from memcal_tui.api.expiring import erase_expired
from memcal_tui.errors import Refusal
from memcal_tui.home import Home

Json = dict[str, Any]


class Parameters(msgspec.Struct, forbid_unknown_fields=True):
    pass


class BadParameters(Refusal):
    pass


class Stale(Refusal):
    """Carries the event as it is now."""

    def __init__(self, message: str, current: Json) -> None:
        super().__init__(f"{message} Current state: {msgspec.json.encode(current).decode()}")
        self.current = current


def about(description: str, **constraints: Any) -> msgspec.Meta:
    return msgspec.Meta(description=description, **constraints)


class Operation(msgspec.Struct, frozen=True):
    name: str
    description: str
    """Written for a model that must decide whether and how to call it."""
    parameters: type[Parameters]
    function: Callable[[Home, Any], Json]
    read_only: bool
    tool: bool
    """Whether assistants are offered it. Only adapters call the others."""
    erase: Callable[[Home], None]
    """Gets expired messages out of its way."""

    def __call__(self, home: Home, given: object) -> Json:
        try:
            parameters = msgspec.convert(given, self.parameters)
        except msgspec.ValidationError as error:
            fields = msgspec.structs.fields(self.parameters)
            names = ", ".join(field.encode_name + "?" * (not field.required) for field in fields)
            raise BadParameters(f"{error}. '{self.name}' takes: {names}.") from error
        self.erase(home)
        return self.function(home, parameters)


def operation(
    parameters: type[Parameters],
    *,
    read_only: bool = False,
    tool: bool = True,
    erase: Callable[[Home], None] = erase_expired,
) -> Callable[[Callable[[Home, Any], Json]], Operation]:
    def declare(function: Callable[[Home, Any], Json]) -> Operation:
        description = " ".join((function.__doc__ or "").split())
        return Operation(
            function.__name__, description, parameters, function, read_only, tool, erase
        )

    return declare
