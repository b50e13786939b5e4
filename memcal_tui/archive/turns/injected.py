"""Separates what the owner typed from what a host, a tool or a paste put into the same turn."""

import re

from memcal_tui.precomputed import fixed_pattern

_WHOLE_TURN = fixed_pattern(
    r"\s*(?:\[(?:IMPORTANT:|ASYNC DELEGATION|Continuing toward|CONTEXT (?:COMPACTION|SUMMARY)"
    r"|Session was just handed off|SYSTEM NOTIFICATION|System:|(?i:scheduled|cron|kanban)\b"
    r"|CRITICAL — |Background process |Delivered from |Your active task list)"
    r"|This session is being continued from a previous conversation|Stop hook feedback:"
    r"|Another language model started to solve|System: Please continue)"
)
_BACKFILL_END = fixed_pattern(
    r"^\[(?:New message|Current addressed message[^\]\n]*)\]\n", re.MULTILINE
)
_OPENING = fixed_pattern(
    # Hosts name their tags with a hyphen or an underscore: system-reminder, hook_context.
    r"<(?P<tag>[a-z]++(?:[-_][a-z]++)+|context|summary|assistant|result|output|heartbeat|channel"
    r"|system)(?:\s[^<>]{0,500})?>"
    r"|^[ \t]*+(?:(?P<fence>```|~~~)"
    r"|(?P<reply>\[Replying to)"
    r"|(?P<image>\[The user (?:sent|attached) an image[^\n\]]*:\n)"
    r"|(?P<note>\[(?:System note|Note:|The user |User (?:sent|attached)|If you need"
    r"|Triggering|Voice (?:in|ch)|Image|Request interrupted))"
    r"|(?P<rest><stdin>|--- (?:Attached Context|Context Warnings|Content from referenced files) ---"
    r"|\[(?:Content of |IMPORTANT:|ASYNC DELEGATION|Recent channel messages|Thread context"
    r"|Observed ))"
    r"|(?P<speaker>(?:\*\*)?(?:Assistant|AI|Claude|ChatGPT|Gemini|Codex|Hermes"
    r"|Tool (?:output|result))(?: said| wrote)?:|[⏺✦⎿])"
    r"|(?P<line>>|Memcal (?:rendered|freshness unavailable)|Memcal catch-up\."
    r"|[EL]\d+ [^\n]{1,80} (?:last confirmed|— (?:tentative|CANCELLED|DECLINED)):"
    r"|L\d+ (?:To do|Waiting|Unsettled)|E\d+(?:, [EL]\d+)+ are not watched"
    r'|"No lead" means|M\d+ \d\d:\d\d (?:me|")|T\d+ "[^\n]*:$'
    r"|E\d+@\d{4}-[\dT:-]+: |(?:New activity|Possibly related|Unreviewed|Not covered|Not shown"
    r"|Files last written|It is not watched): |This (?:plan|loose end) may have changed\."
    r"|The (?:owner's message|prompt) this turn|Memcal tracks the owner's plans))",
    re.MULTILINE,
)
_CLOSING = fixed_pattern(r"</([a-z_-]+)>")
_SPEECH_END = r"(?=\n\s*\n|\n(?:Me|User|You):)"
_ENDINGS = {
    # The quoted reply may hold brackets, so the last ending within its 500 characters counts.
    "reply": fixed_pattern(r'.{0,560}"\](?=\s*\n|\s*\Z)|.*?"\]', re.DOTALL),
    "image": fixed_pattern(r".*?\]\n(?=\[If you need)|.*\]$", re.DOTALL | re.MULTILINE),
    "note": fixed_pattern(r".*?\](?=\s|\Z)", re.DOTALL),
    "speaker": fixed_pattern(rf"\s*+.*?{_SPEECH_END}|\s*{_SPEECH_END}", re.DOTALL),
    "line": fixed_pattern(r"[^\n]*"),
}


def separated(text: str) -> tuple[str, str]:
    """The owner's own words, and the rest. What opens and never closes takes all that follows."""
    if _WHOLE_TURN.match(text):
        return "", text.strip()
    at = max((found.end() for found in _BACKFILL_END.finditer(text)), default=0)
    own, other = [], [text[:at]]
    last_closed = {found[1]: found.start() for found in _CLOSING.finditer(text)}
    search_from = at
    while opening := _OPENING.search(text, search_from):
        unclosed = opening["tag"] and last_closed.get(opening["tag"], -1) < opening.end()
        if unclosed and text[opening.start() - 1 : opening.start()] == " ":
            # Within a line it is a placeholder, as in "rename it to <new-name>".
            search_from = opening.end()
            continue
        end = _end_of(opening, text)
        own.append(text[at : opening.start()])
        other.append(text[opening.start() : end])
        at = search_from = end
    own.append(text[at:])
    return _joined(own, "\n\n"), _joined(other, "\n")


def _end_of(opening: re.Match[str], text: str) -> int:
    kind = opening.lastgroup or ""
    if kind in ("tag", "fence"):
        closing = f"</{opening['tag']}>" if kind == "tag" else opening["fence"]
        found = text.find(closing, opening.end())
        return len(text) if found < 0 else found + len(closing)
    ending = _ENDINGS[kind].match(text, opening.end()) if kind in _ENDINGS else None
    return ending.end() if ending else len(text)


def _joined(parts: list[str], between: str) -> str:
    return between.join(filter(None, map(str.strip, parts)))
