"""The limits that several packages share. `docs/limits.md` lists these and the others."""

KIB = 1024
MIB = 1024 * KIB

SOCKET_LINE_BYTES = 4 * MIB
MESSAGE_CHARS = 1_000_000
RAW_MESSAGE_BYTES = 64 * MIB
MIME_DEPTH = 32
BOOKINGS = 50
CALENDAR_BYTES = 64 * MIB
ZIP_EXPANDED_BYTES = 4096 * MIB
ZIP_RATIO = 200
OCCURRENCES = 20_000
FIELD_CHARS = 2_000
REVIEW_MESSAGES = 1_000
PAGE_MESSAGES = 200
PAGE_CHARS = 24_000
TURN_CHARS = 64_000
TOOL_RESULT_CHARS = 60_000
"""Under what hosts pass on whole. A result that a host cut would look complete."""
BRIEFS_KEPT = 500
