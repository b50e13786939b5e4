"""Fills in a loose end from one message, for the owner to accept. No model is asked."""

import re
from functools import cache
from zoneinfo import ZoneInfo

from memcal_tui.archive.messages import StoredMessage
from memcal_tui.language import errands, lexicon
from memcal_tui.language.stance import has_question_mark
from memcal_tui.language.times.deadlines import About, read_deadlines
from memcal_tui.language.times.mentions import find_mentions
from memcal_tui.language.times.reading import Said
from memcal_tui.language.words import sentences, stop_words, words
from memcal_tui.memory.loose_ends import LooseEndKind, Matter
from memcal_tui.text import folded, one_line, own_words

_READ_CHARS = 4000
_TITLE_CHARS = 80
_GREETING = re.compile(r"\A\s*(?i:hi|hello|hey|dear)\b[^,\n]{0,30}[,\n]\s*")


def suggested(message: StoredMessage, zone: ZoneInfo) -> Matter:
    text = _GREETING.sub("", own_words(message.text)[:_READ_CHARS])
    parts = list(sentences(text)) or [message.subject or message.thread_name]
    key = max(parts, key=_weight)
    kind = _kind(key, message.from_me or bool(message.role))
    about = {key: About.NAMES_IT}
    said = Said(text, message.sent_at)
    found = read_deadlines([said], None, zone, lambda _, part: about.get(part, About.OTHER))
    due = None if kind == "unsettled" else next(iter(found), None)
    task = _task(key)
    if task is None and len(errands.topic_of(key)) < 3:
        key = max(parts, key=lambda part: len(errands.topic_of(part)))
    title = task or key
    title = one_line(_without_deadline(title) if due else title, _TITLE_CHARS).rstrip(" .,;:!")
    if message.subject and lexicon.pattern("status.pronouns").search(folded(title)):
        # "Return it" says little without the mail's subject.
        title = one_line(f"{title} ({message.thread_name})", _TITLE_CHARS)
    who = None if message.from_me else one_line(message.sender.partition("<")[0], 60).strip('" ')
    return Matter(title[:1].upper() + title[1:] or "Follow up", kind, due=due, who=who or None)


def _weight(sentence: str) -> int:
    """How much like a request or a promise it reads."""
    has_deadline = lexicon.pattern("loose_ends.deadline").search(folded(sentence))
    cued = any(errands.says(sentence, cue) for cue in ("asks", "promises", "waits", "undecided"))
    task = _task(sentence)
    return (
        2 * bool(task)
        + bool(task and errands.starts_with_an_act(task))
        + cued
        + bool(find_mentions(folded(sentence))) * (1 + bool(has_deadline))
    )


def _kind(sentence: str, by_owner: bool) -> LooseEndKind:
    if errands.says(sentence, "waits") and by_owner:
        return "waiting"
    if errands.says(sentence, "reminds"):
        return "todo"
    if errands.says(sentence, "promises") and not errands.says(sentence, "asks"):
        return "todo" if by_owner else "waiting"
    if errands.says(sentence, "undecided") and not _task(sentence):
        return "unsettled"
    return "waiting" if by_owner and has_question_mark(sentence) else "todo"


def _task(sentence: str) -> str | None:
    """What follows "could you" or "I'll"."""
    for opener in _openers().finditer(sentence):
        rest = re.split(r"[;?!]| - |\s(?:or|because|so that|as) ", sentence[opener.end() :])[0]
        first = words(rest)[:1]
        if first and (errands.starts_with_an_act(rest) or first[0] not in stop_words()):
            return rest
    return sentence.rstrip("? \n") if errands.starts_with_an_act(sentence) else None


def _without_deadline(title: str) -> str:
    plain = folded(title)
    mentions = find_mentions(plain)
    # Folding can change a text's length, and then the offsets are of no use.
    if not mentions or len(plain) != len(title):
        return title
    found = next((one for one in mentions if _deadline_word().search(plain[: one.begin])), None)
    begin = (found or mentions[-1]).begin
    kept = title[: len(_deadline_lead().sub("", plain[:begin]))]
    return kept if len(words(kept)) > 1 else title


@cache
def _deadline_word() -> re.Pattern[str]:
    return re.compile(rf"{lexicon.alternatives('loose_ends.deadline')}(?: \w+){{0,3}} ?\Z")


@cache
def _openers() -> re.Pattern[str]:
    return re.compile(rf"(?:{lexicon.alternatives('loose_ends.openers')}[\s,]+)+", re.IGNORECASE)


@cache
def _deadline_lead() -> re.Pattern[str]:
    leads = "|".join(map(lexicon.alternatives, ("loose_ends.deadline", "loose_ends.lead_ins")))
    return re.compile(rf"(?:\s+(?:{leads}))*\s*\Z")
