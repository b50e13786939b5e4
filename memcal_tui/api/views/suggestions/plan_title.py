"""Words a title for a new plan, from the message that puts it forward."""

import re
from collections.abc import Iterable

from memcal_tui.api.views.suggestions.word_runs import (
    READ_CHARS,
    TIME_MARK,
    WordRun,
    called,
    names_occasion,
    phrases_in,
    times_marked,
)
from memcal_tui.archive.messages import StoredMessage
from memcal_tui.language import lexicon
from memcal_tui.language.words import sentences, stop_words, words
from memcal_tui.text import folded, one_line

_TITLE_CHARS = 60
_TITLE_WORDS, _REQUEST_WORDS = 4, 7
_REPLY_MARKS = re.compile(r"(?i)^(?:(?:re|fwd?|aw|wg|tr)\s*:\s*)+")
_SUBJECT_LINE = re.compile(r"\ASubject: .*\n")
_CLAUSE_END = re.compile(rf"[,;:.!?\n{TIME_MARK}]")


def title_in(
    text: str, message: StoredMessage, others: Iterable[str], *, is_listed: bool = False
) -> str:
    """An occasion that it names, what it asks for, a mail's subject, or the words by the time.

    `others` are names that are no title: its places, and the owner's own.
    """
    text = _SUBJECT_LINE.sub("", text[:READ_CHARS])
    skipped = {word for name in (*others, message.sender) for word in words(name)}
    skipped |= lexicon.entries("suggest.called")
    runs = _runs(text, skipped)
    is_mail = "@" in message.sender + message.address
    subject = (
        "" if is_listed else _REPLY_MARKS.sub("", message.subject or is_mail * message.thread_name)
    )
    # After "to", one word alone is a verb: "to show you".
    named = [
        _to_occasion(run.words)
        for run in runs
        if names_occasion(run.words) and (run.lead not in ("to", "you") or run.words[1:])
    ]
    fuller = [phrase for phrase in named if phrase[1:]]
    name = "" if message.from_me or is_listed else called(message.contact_name or message.sender)
    request = _request(text, name)
    # "Enjoy the show" names less than the subject does.
    is_named = fuller or request or (named and not subject.split()[2:])
    if subject and (not is_named or (names_occasion(subject.split()) and ":" not in subject)):
        return one_line(subject, _TITLE_CHARS)
    best = next(iter([*fuller, *filter(None, [request]), *named]), None) or _by_the_time(
        text, skipped
    )
    title = " ".join(best) or "Plan"
    is_bare = len(best) < 2 or (best is request and name not in title)
    if is_bare and name.replace(". ", "").replace(" ", "").isalpha():
        title += f" with {name}"
    return one_line(title[0].upper() + title[1:], _TITLE_CHARS)


def _runs(text: str, skipped: set[str]) -> list[WordRun]:
    return [run for run in phrases_in(text) if not skipped.issuperset(words(" ".join(run.words)))]


def _to_occasion(phrase: list[str]) -> list[str]:
    """Without what follows the occasion: "seed swap starts"."""
    last = max(place for place, word in enumerate(phrase) if names_occasion([word]))
    return phrase[: last + 1][-_TITLE_WORDS:]


def _request(text: str, name: str) -> list[str]:
    """What the owner is asked to do: "hang the tv", of "can you help me hang the tv"."""
    marked = times_marked(text)
    plain = folded(marked)
    if len(plain) != len(marked) or not (asks := lexicon.pattern("suggest.requests").search(plain)):
        return []
    begin = asks.end() + 1
    while lead_in := lexicon.pattern("suggest.request_lead_ins").match(plain, begin):
        begin = lead_in.end() + 1
    clause = _CLAUSE_END.split(plain[begin:], maxsplit=1)[0]
    stop = lexicon.pattern("suggest.request_ends").search(clause)
    asked = marked[begin : begin + (stop.start() if stop else len(clause))].split()[:_REQUEST_WORDS]
    while asked and folded(asked[-1]) in stop_words():
        asked.pop()
    theirs = {"me": name, "us": name, "my": f"{name}'s", "our": "the"} if name else {}
    return [theirs.get(folded(word), word) for word in asked] if asked[1:] else []


def _by_the_time(text: str, skipped: set[str]) -> list[str]:
    """The first words of the sentence that has the time, or of the nearest one before it."""
    said = list(sentences(text))
    timed = next((n for n, one in enumerate(said) if TIME_MARK in times_marked(one)), 0)
    for sentence in (*said[timed::-1], *said[timed + 1 :]):
        runs = _runs(sentence, skipped)
        before = [run for run in runs if not run.after_time] or runs * (not timed)
        if before:
            return max(before, key=lambda run: min(len(run.words), 2)).words[-_TITLE_WORDS:]
    return []
