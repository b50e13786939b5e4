"""The wording by which a reply hedges, looks back or claims an update. English only."""

import re

HEDGE = re.compile(
    r"\b(?:(?:may|might|could) (?:well )?(?:have (?:been |since )?(?:changed|moved)|differ"
    r"|be (?:out|stale|wrong|different)|(?:not|no longer) be)|possibly changed"
    r"|(?:last|previously) (?:confirmed|known)|last i (?:heard|knew|saw|checked)|as far as i know"
    r"|out of date|outdated|unverified|unconfirmed|flagged|freshness"
    r"|(?:new|newer|unread|unreviewed) (?:activity|messages?)"
    r"|(?:can'?t|cannot|couldn'?t|could not|unable to|haven'?t|have not) (?:yet )?"
    r"(?:confirm|verif|check|read|be sure)"
    r"|not (?:sure|certain)(?! (?:about|of) (?!th|it))"
    r"|double.?check(?!ed)|(?:check|confirm|verify)(?:ing)? with|worth (?:check|confirm))"
)
ALL_CLEAR = re.compile(
    r"\b(?:no|not|nothing|without|\w+n't)(?: any| been)? (?:new\w*|un\w+|flagged)"
)
"""Takes the warning out of a hedge's words: "no new messages"."""
PAST_VALUE = re.compile(
    r"\b(?:was|used to be|originally|previously|formerly|instead of|rather than|from)\b"
    r".*?(?=[;()—\n]|[.!](?:\s|$)|\b(?:to|but|now|it'?s|it is|is)\b|$)"
)
DENIED_VALUE = re.compile(
    r"\b(?:no longer|not|isn'?t)\b.*?(?=[,;:()—\n]|[.!](?:\s|$)|\b(?:but|now|it'?s|it is)\b|$)"
    r"|\b\w+ (?:doesn'?t|didn'?t|won'?t|does not) work"
)
CALLED_OFF = re.compile(
    r"cancel|called off|\b(?:is|'s) off\b|not happening|postponed|declined|not (?:going|attending)"
)
_DONE = (
    r"(?:updated|moved|changed|rescheduled|corrected|cancell?ed|added|saved|recorded|marked|set"
    r"|fixed|removed|put|noted|switched|shifted|pushed|logged)"
)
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
OWN_RECORDS = re.compile(r"\b(?:your (?:calendar|schedule|plans|agenda)|(?:in|to) memcal)\b")
LOOKS_BACK = re.compile(r"\b(?:already|earlier|yesterday|before|this morning|last)\b")
