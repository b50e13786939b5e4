"""JSON-RPC 2.0 over the table of operations."""

import msgspec

from memcal_tui.api.assistant import OPERATIONS
from memcal_tui.api.assistant.operation import BadParameters, Json, Stale
from memcal_tui.api.failures import describe
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.text import one_line

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, BAD_PARAMETERS = -32700, -32600, -32601, -32602
REFUSED, FAILED = -32000, -32603


class NoMethod(Refusal):
    pass


def call(home: Home, method: str, parameters: object) -> Json:
    if method not in OPERATIONS:
        raise NoMethod(
            f"There is no method '{one_line(method, 40)}'. Use one of: {', '.join(OPERATIONS)}."
        )
    return OPERATIONS[method](home, {} if parameters is None else parameters)


def answer(home: Home, line: bytes) -> bytes:
    """The reply to one line; empty for a notification."""
    try:
        request = decode(line)
    except (ValueError, RecursionError) as problem:
        return error_line(PARSE_ERROR, f"That is not JSON ({problem}). Send one object a line.")
    reply: object
    if isinstance(request, list) and request:
        reply = list(filter(None, (_answer(home, one) for one in request)))
    else:
        reply = _answer(home, request)
    return msgspec.json.encode(reply) + b"\n" if reply else b""


def decode(text: bytes) -> object:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        # JavaScript hosts cut strings between the halves of an emoji, which only `json` accepts.
        import json

        return msgspec.json.decode(
            json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
        )


def error_line(code: int, message: str) -> bytes:
    return msgspec.json.encode(_error(None, code, message)) + b"\n"


def _answer(home: Home, request: object) -> Json | None:
    if not isinstance(request, dict) or not isinstance(request.get("method"), str):
        example = '{"jsonrpc": "2.0", "id": 1, "method": "brief", "params": {}}'
        request_id = request.get("id") if isinstance(request, dict) else None
        return _error(
            request_id, INVALID_REQUEST, f"That is not a request. Send one like {example}."
        )
    request_id = request.get("id")
    try:
        result = call(home, request["method"], request.get("params"))
        reply = {"jsonrpc": "2.0", "id": request_id, "result": result}
    except Exception as error:
        codes: dict[type, int] = {NoMethod: NO_METHOD, BadParameters: BAD_PARAMETERS}
        code = codes.get(type(error), REFUSED if isinstance(error, Refusal) else FAILED)
        reply = _error(request_id, code, describe(error, home.path))
        if isinstance(error, Stale):
            reply["error"]["data"] = error.current
    return reply if "id" in request else None


def _error(request_id: object, code: int, message: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
