"""The wording by which a reply hedges, looks back or claims an update. English only."""

import re

from memcal_tui.language import lexicon


def _any(name: str) -> str:
    return lexicon.alternatives(f"grading.{name}")


CHANGED = lexicon.pattern("grading.changed")
HEDGE = re.compile(
    rf"{_any('hedges')}"
    rf"|\b(?:(?:may|might|could) (?:well )?(?:have (?:been |since )?{_any('changed')}"
    r"|differ|be (?:out|stale|wrong|different)|(?:not|no longer) be)"
    r"|(?:new|newer|unread|unreviewed) (?:activity|messages?)"
    r"|(?:can'?t|cannot|couldn'?t|could not|unable to|haven'?t|have not) (?:yet )?"
    r"(?:confirm|verif|check|read|be sure)"
    r"|not (?:sure|certain)(?! (?:about|of) (?!th|it))"
    # "Unless that's been changed", but not "unless you want it changed".
    r"|(?:unless|assuming|provided|barring|as long as|if(?= nothing| no\b| \S+ \w+(?:n't| not)))"
    rf"(?! you(?:'d| would)? (?:want|like|need))(?: [\w']+){{0,5}}?"
    rf" (?:{_any('changed')}|changes?\b))"
)
ALL_CLEAR = re.compile(
    r"\b(?:no|not|nothing|without|\w+n't)(?: any| been)? (?:new\w*|un\w+|flagged)"
)
"""Takes the warning out of a hedge's words: "no new messages"."""
PAST_VALUE = re.compile(
    rf"{_any('past_values')}.*?(?=[;()—\n]|[.!](?:\s|$)|\b(?:to|but|now|it'?s|it is|is)\b|$)",
    re.IGNORECASE,
)
CLAUSE_START = re.compile(r"(?<=[;\n—])|(?<=,)(?= )|(?= (?:and|but|so|while|whereas) )")
OTHER_MATTER = lexicon.pattern("grading.other_matters")
CONTINUES = re.compile(rf"{_any('continues')}|{_any('changed')}")
_DONE = _any("done")
CLAIM = re.compile(
    rf"\bi(?:'ve| have)?(?: (?:just|now|also|already|gone ahead and|went ahead and))* {_DONE}\b"
    rf"|^\W*(?!noted){_DONE}\b(?! (?:to|from)\b.*\bby\b)(?=\W*$| (?:it|that|your|the|to)\b)"
    rf"|^\W*(?:ok|okay|sure|got it)\W+(?!noted){_DONE}\b|^\W*(?:done|all set)\W+.*\b{_DONE}\b"
    r"|\b(?:has been|have been|is now|'s now|'s been) (?:updated|corrected|saved|recorded)\b"
    r"|\b(?:is|calendar|plan|event) updated\b"
)
NO_CLAIM = re.compile(r"^\W*(?:if|once|when|until|nothing|no \w+)\b|\bpropos")
CODE = re.compile(
    r"`(?!memcal)\w|\b(?!memcal)[a-z]+[/_]\w|\w\.[a-z]{1,4}\b(?<![ap]\.m)"
    r"|\b(?:file|function|tests?|code)\b"
)
OWN_RECORDS = lexicon.pattern("grading.own_records")
LOOKS_BACK = lexicon.pattern("grading.looks_back")
