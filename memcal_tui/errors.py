"""Errors whose message is written for the person or model that has to act on it."""


class MemcalError(Exception):
    """Names a cause and a remedy. Interfaces show the message as it is, with no traceback."""


class Refusal(MemcalError):
    """A request that was understood and turned down. Nothing was written."""


class SourceError(MemcalError):
    """A source or file could not be read."""

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class SecretRefused(SourceError):
    """A server did not take the password or token."""
