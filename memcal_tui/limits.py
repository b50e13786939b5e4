"""The limits that several packages share. `docs/limits.md` lists these and the others."""

KIB = 1024
MIB = 1024 * KIB

SOCKET_LINE_BYTES = 4 * MIB
MESSAGE_CHARS = 1_000_000
RAW_MESSAGE_BYTES = 64 * MIB
MIME_DEPTH = 32
BOOKINGS = 50
PDF_BYTES = 5 * MIB
PDF_FILES = 5
PDF_PAGES = 50
PDF_CHARS = 100_000
PDF_CPU_SECONDS = 5.0
PDF_MAIL_SECONDS = 15.0
PDF_MEMORY_BYTES = 512 * MIB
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
SCORED_CHARS = 1500
"""Of a message's own words, how many the gate reads."""
