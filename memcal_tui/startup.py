"""What a short process does to start sooner."""

import sys


def import_msgspec_alone() -> None:
    """It loads typing_extensions if it can, which doubles its cost and adds nothing we use."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import msgspec  # noqa: F401
        finally:
            del sys.modules["typing_extensions"]
