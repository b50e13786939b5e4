"""Masks keys and passwords in a conversation's text before it is stored."""

import re

MASK = "[masked]"

_NAME = (
    r"(?:pass(?:word|wd|phrase|code|wort)|pwd|secret|token|credentials?|mot de passe|contraseña"
    r"|(?:api|access|private|secret|auth|licen[cs]e|recovery)[ _-]?key|account ?key|_key|_pass"
    r"|\bpin|\bpw)"
)
_MIXED = r"(?P<secret>(?=[^\s&]{0,60}\d)(?=[^\s&]{0,60}[a-z]{3})(?!\d+\w\w\b|http)[^\s&]{8,200})"
"""Letters with digits: enough beside a label that is also an everyday word."""
_VALUE = r"""(?P<secret>"[^"\n]{1,200}"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|\S+)"""
_NOT_A_VALUE = (
    r"(?!(?:a|an|the|in|on|at|not|no|my|your|now|still|also|too|wrong|right|correct|incorrect"
    r"|expired|invalid|valid|missing|required|needed|stored|saved|set|being|that|what|out)\b(?![\w-]))"
)
_WHOLE = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z)"
    r"|(?<![\w-])(?:(?:sk|pk|rk)[-_](?=[\w-]*[\dA-Z])[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}"
    r"|glpat-[\w-]{16,}|x(?:ox[a-z]|app)-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}"
    r"|ya29\.[\w.-]{20,}|(?:hf|npm|syt|gsk)_\w{20,}|pypi-[\w-]{30,}|\d{8,10}:[\w-]{35}"
    r"|SG\.[\w-]{16,}\.[\w-]{16,}|(?:whsec|shpat|dop_v1|lin_api|ntn)_\w{20,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    re.DOTALL,
)
_AFTER_A_LABEL = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"://[^\s:/@]{0,100}:(?P<secret>[^\s/]{1,200})(?=@)",
        r"\b(?:bearer|authorization: *basic) +(?P<secret>[\w.~+/=-]{12,})",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)",
        r"\b(?:set-)?cookie: *(?P<secret>[\w.-]{1,100}=[^\n]+)",
        r"\bcurl\b[^\n]{0,300}? (?:-u|--user) *[^\s:]{1,100}:(?P<secret>\S+)",
        r"\b(?:sshpass -p *|(?:mysql|mariadb)\w*[^\n]{0,300}? (?-i:-p))(?P<secret>\S+)",
        rf"<\w{{0,20}}{_NAME}>(?P<secret>[^<\n]+)",
        rf"(?<!\S){_MIXED} (?:is|as) (?:my|the|our) (?:\w+ ){{0,2}}{_NAME}",
        rf"(?:{_NAME}|\b(?:pass|key|login))(?: is| lautet| \S{{1,40}} /)?"
        rf"[ \n*:=>→–—-]{{1,8}}{_MIXED}",
        # An app password is four groups of four letters.
        rf"{_NAME}(?: is|:| =)? +(?P<secret>[a-z]{{4}}(?: [a-z]{{4}}){{3}})\b",
        r"(?:pass ?phrase|(?:seed|recovery) phrase)(?: is|:| =) +(?P<secret>[^\n.,;]+)",
        rf"""{_NAME}s?(?:[_\d-]\w{{0,20}})?["'*]{{0,2}}[ \t]{{0,8}}[:=]\**\s{{0,8}}{_VALUE}""",
        rf"{_NAME}(?: (?:for|to|of|on)(?: \S{{1,40}}){{1,6}}?)?"
        rf"(?: is| was| ist| est| es):?\s{{1,8}}(?:now )?{_NOT_A_VALUE}{_VALUE}",
        rf"{_NAME}['’]s +{_NOT_A_VALUE}{_VALUE}",
        rf"--[\w-]{{0,20}}{_NAME} +{_VALUE}",
        rf"{_NAME}(?: to)? +(?P<secret>(?=\S{{0,40}}\d)(?!\d+(?::\d\d|[ap]m))\S{{4,}})",
    )
]
_LABEL = re.compile(
    rf"{_NAME}|://|bearer|basic|phrase|pass|key|login|cookie|curl|mysql|mariadb", re.IGNORECASE
)
_BASE64_KEY = re.compile(r"(?<![\w/.:+=-])[A-Za-z0-9+][A-Za-z0-9/+]{39}(?![\w/+=-]|\.\w)")
"""As AWS writes its secret keys. A path can be as long, but changes case less often."""
_LONG_RUN = re.compile(r"[A-Za-z0-9+_=-]{32,}")
_KIND_CHANGES = re.compile(r"[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][A-Za-z]")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def masked(text: str) -> str:
    text = _WHOLE.sub(MASK, text)
    if _LABEL.search(text):
        for pattern in _AFTER_A_LABEL:
            text = pattern.sub(_keeping_the_label, text)
    return _LONG_RUN.sub(_if_random, _BASE64_KEY.sub(_if_random, text))


def _keeping_the_label(found: re.Match[str]) -> str:
    """A full stop after the secret stays too, so that the sentence still ends there."""
    ending = found["secret"][-1] if found["secret"][-1] in ".,;" else ""
    before, after = found.start("secret") - found.start(), found.end("secret") - found.start()
    return found[0][:before] + MASK + ending + found[0][after:]


def _if_random(found: re.Match[str]) -> str:
    run = _UUID.sub("", found[0])
    changes = len(_KIND_CHANGES.findall(run))
    return MASK if changes * 6 > len(found[0]) and any(map(str.isdigit, run)) else found[0]
