"""Masks keys, passwords and card numbers in a conversation's text before it is stored."""

import re
from itertools import pairwise

from memcal_tui.precomputed import fixed_pattern

MASK = "[masked]"

_NAME = (
    r"(?:pass(?:word|wd|phrase|code|wort)|pwd|secret|token|credentials?|mot de passe|contraseña"
    r"|(?:api|access|private|secret|auth|licen[cs]e|recovery)[ _-]?key|account ?key|_key|_pass"
    r"|\bpin|\bpw|\bpsk|(?:wi-?fi|wlan|wpa2?|wep)[ _-]?(?:key|code|pass|schlüssel)"
    r"|kennwort|wachtwoord|\bsenha|\bпароль)"
)
_WIFI = r"\b(?:wi-?fi|wlan|wpa[23]?)"
_MIXED = r"(?P<secret>(?=[^\s&]{0,60}\d)(?=[^\s&]{0,60}[a-z]{3})(?!\d+\w\w\b|http)[^\s&]{8,200})"
"""Letters with digits: enough beside a label that is also an everyday word."""
_VALUE = r"""(?P<secret>"[^"\n]{1,200}"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|\S+)"""
_NOT_A_VALUE = (
    r"(?!(?:a|an|the|in|on|at|to|not|no|my|your|now|still|also|too|wrong|incorrect"
    r"|(?:right|correct)(?! (?!but|and|now|here|there|for|so|again|this|though)[a-z]+ [a-z])"
    r"|expired|invalid|valid|missing|required|needed|stored|saved|set|being|that|what|out)\b(?![\w-]))"
)
_NOT_A_WIFI_KEY = (
    r"(?!(?:yes|no|none|free|included|available|down|up|on|off|ok|okay|slow|fast|broken|fixed|good"
    r"|bad|great|poor|spotty|working|works|ask|tb[acd]|n/a|ja|nein|oui|non|sí|gratis|kostenlos"
    r"|gratuit|today|tomorrow|tonight|[a-z]{3,6}day|\d+(?:[:./-]\d+)*(?:[ap]m|[gm]hz|[gm]bps)?)"
    r"(?<!\d{8})\b(?![\w-]))"
)
_ARGUMENT = r"""(?P<secret>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s`-][^\s`]*)"""
# Programs that take a secret after a short option, which means something else to others.
_OPTIONS = {
    r"(?:redis|valkey|keydb)-(?:cli|benchmark)": "-a|--pass",
    r"mongo(?:sh|dump|restore|import|export)?|(?:docker|podman|az|oc|helm registry) login": "-p",
    r"sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|unzip|zip": "-P",
    r"ldap(?:search|add|modify|delete|whoami)|security add-\w+-password": "-w",
    r"ssh-keygen": "-N|-P",
}
_PROGRAMS = "|".join(_OPTIONS)
_WHOLE = fixed_pattern(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z)"
    r"|(?<![\w-])(?:(?:sk|pk|rk)[-_](?=[\w-]*[\dA-Z])[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}"
    r"|glpat-[\w-]{16,}|x(?:ox[a-z]|app)-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}"
    r"|ya29\.[\w.-]{20,}|(?:hf|npm|syt|gsk)_\w{20,}|pypi-[\w-]{30,}|\d{8,10}:[\w-]{35}"
    r"|SG\.[\w-]{16,}\.[\w-]{16,}|(?:whsec|shpat|dop_v1|lin_api|ntn)_\w{20,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    re.DOTALL,
)
# Kept as text, so that only a turn with a label pays for compiling them.
_AFTER_A_LABEL = (
    r"://[^\s:/@]{0,100}:(?P<secret>[^\s/]{1,200})(?=@)",
    r"\b(?:bearer|authorization: *basic) +(?P<secret>[\w.~+/=-]{12,})",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)",
    r"\b(?:set-)?cookie: *(?P<secret>[\w.-]{1,100}=[^\n]+)",
    r"\bcurl\b[^\n]{0,300}? (?:-u|--user) *[^\s:]{1,100}:(?P<secret>\S+)",
    r"\b(?:sshpass -p *|(?:mysql|mariadb)\w*[^\n]{0,300}? (?-i:-p))(?P<secret>\S+)",
    *(
        rf"\b(?:{program})\b[^\n]{{0,300}}? (?-i:{option}) +{_ARGUMENT}"
        for program, option in _OPTIONS.items()
    ),
    r"\b(?:requirepass|masterauth|identified by) +" + _ARGUMENT,
    r"\bREDISCLI_AUTH=(?P<secret>\S+)",
    r"\b(?:cv[cv]2?|security code)(?: is|:)? *(?P<secret>\d{3,4})\b",
    r"\bWIFI:(?:[A-Z]:[^;\n]{0,100};){0,4}P:(?P<secret>(?:\\.|[^;\n]){1,100})",
    rf"{_WIFI}(?: is| ist)?(?:[ :=]+[^\n/]{{1,40}} /|[ :=–—-])[ \t]*{_NOT_A_WIFI_KEY}{_MIXED}",
    rf"{_WIFI}\**[ \t]*[:=]\**[ \t]+(?:[^\n/]{{1,40}} / +)?(?![^\n]{{0,60}}{_NAME}\b[ :=])"
    rf"{_NOT_A_WIFI_KEY}{_NOT_A_VALUE}(?![^\n.,;]{{0,60}} (?:at|on|in|is|to|by|until) ){_VALUE}",
    rf"<\w{{0,20}}{_NAME}>(?P<secret>[^<\n]+)",
    rf"(?<!\S){_MIXED} (?:is|as) (?:my|the|our) (?:\w+ ){{0,2}}{_NAME}",
    rf"(?:{_NAME}|\b(?:pass|key|login))(?: is| lautet| \S{{1,40}} /)?"
    rf"[ \n*:=>→–—-]{{1,8}}{_MIXED}",
    # An app password is four groups of four letters.
    rf"{_NAME}(?: is|:| =)? +(?P<secret>[a-z]{{4}}(?: [a-z]{{4}}){{3}})\b",
    rf"""{_NAME}s?(?:[_\d-]\w{{0,20}})?["'*]{{0,2}}[ \t]{{0,8}}[:=]\**\s{{0,8}}{_VALUE}""",
    rf"{_NAME}(?: (?:for|to|of|on)(?: \S{{1,40}}){{1,6}}?)?"
    rf"(?: is| was| ist| est| es):?\s{{1,8}}(?:now )?{_NOT_A_VALUE}{_VALUE}",
    rf"{_NAME}['’]s +{_NOT_A_VALUE}{_VALUE}",
    rf"--[\w-]{{0,20}}{_NAME} +{_VALUE}",
    rf"{_NAME}(?: to)? +(?P<secret>(?=\S{{0,40}}\d)(?!\d+(?::\d\d|[ap]m))\S{{4,}})",
)
_LABEL = fixed_pattern(
    rf"{_NAME}|{_WIFI}|{_PROGRAMS}|://|bearer|basic|phrase|pass|key|login|cookie|curl|mysql|mariadb"
    r"|auth|identified|mnemonic|seed|words|cv[cv]|security code",
    re.IGNORECASE,
)
_OWNER = r"(?: (?:for|to|of|on|für|pour|de|para)(?: [^\s:]{1,40}){1,6}?)?"
_PHRASE = (
    r"(?:pass[ -]?phrase|(?:seed|recovery|secret|backup|mnemonic) (?:phrase|words)|mnemonic"
    rf"|wallet seed|phrase secrète){_OWNER}"
    r"(?:(?:['’]s| is| was| are| ist| lautet| est| es)(?: now)?\b:?|\**\s?[:=]\**| [–—-]| to(?= ))"
    r"\s{1,8}+(?!(?:wrong|not|in|on|stored|saved|too|still|\[masked)\b)"
    r"""(?P<secret>"[^"\n]{1,400}"|“[^”\n]{1,400}”|(?:[^\n.!?]|[.!?](?=\S)|(?<=\d)\.){1,400})"""
)
_FURTHER_WORDS = (
    r"(?:pass(?:word|wort)|kennwort|wachtwoord|mot de passe|contraseña|senha|пароль|\bpw"
    rf"|{_WIFI})[^\n.]{{0,60}}?(?P<secret>\[masked\](?: [^\W_][\w'’-]{{0,30}}+){{1,12}})"
)
_NEXT_CLAUSE = fixed_pattern(
    r"[,;] | [–—(-]| (?:and|but|so|then|also|if|please|btw|thanks|und|aber|et|mais|y|pero)\b",
    re.IGNORECASE,
)
_SENTENCE = fixed_pattern(
    r"\d[:.]\d\d|\d ?[ap]m\b|\b(?:i|it|me|we|you|is|ist|please|today|tomorrow|tonight|now|again)\b"
    r"|\b(?:at|on|to|for|by|until|am|um|à|le|el) (?:the |next )?"
    r"(?:\d|\w+(?:day|tag)\b|(?-i:[A-Z]))",
    re.IGNORECASE,
)
"""Tells what the owner goes on to say from further words of a secret."""
_PREPOSITION = fixed_pattern(
    r"\b(?:at|on|in|to|for|by|until|from|with|für|pour|para) ", re.IGNORECASE
)
_DIGIT_GROUPS = fixed_pattern(
    r"(?<![\w+/#=.-])(?:\d{13,19}|\d{4}(?P<gap>[ \xa0.-])(?:\d{6}(?P=gap)\d{4,5}"
    r"|\d{4}(?P=gap)\d{4}(?P=gap)\d{3,4}))(?![\w@]|-\d)"
)
_ISSUER = fixed_pattern(r"(?:4|5|2[2-7]|35|6)\d{15,18}|3[47]\d{13}|3[068]\d{12}")
_NUMBER_LABEL = fixed_pattern(
    r"\b(?:(?P<card>card|visa|mastercard|amex|maestro|cc|(?:kredit)?karte\w*|carte|tarjeta|cartão)"
    r"|booking|order|ref(?:erence)?|confirmation|reservation|ticket|tracking|parcel|meeting|id"
    r"|tel|phone|call|buchung\w*|réservation|reserva|pedido|commande)\b",
    re.IGNORECASE,
)
_BASE64_KEY = fixed_pattern(r"(?<![\w/.:+=-])[A-Za-z0-9+][A-Za-z0-9/+]{39}(?![\w/+=-]|\.\w)")
"""As AWS writes its secret keys. A path can be as long, but changes case less often."""
_LONG_RUN = fixed_pattern(r"[A-Za-z0-9+_=-]{32,}")
_KIND_CHANGES = fixed_pattern(r"[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][A-Za-z]")
_UUID = fixed_pattern(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def masked(text: str) -> str:
    text = _WHOLE.sub(MASK, text)
    text = _DIGIT_GROUPS.sub(_if_card, text)
    if _LABEL.search(text):
        text = re.sub(_PHRASE, _whole_phrase, text, flags=re.IGNORECASE)
        for pattern in _AFTER_A_LABEL:
            text = re.sub(pattern, _keeping_the_label, text, flags=re.IGNORECASE)
        text = re.sub(_FURTHER_WORDS, _with_further_words, text, flags=re.IGNORECASE)
    return _LONG_RUN.sub(_if_random, _BASE64_KEY.sub(_if_random, text))


def _keeping_the_label(found: re.Match[str]) -> str:
    """A full stop after the secret stays too, so that the sentence still ends there."""
    ending = found["secret"][-1] if found["secret"][-1] in ".,;" else ""
    before, after = found.start("secret") - found.start(), found.end("secret") - found.start()
    return found[0][:before] + MASK + ending + found[0][after:]


def _whole_phrase(found: re.Match[str]) -> str:
    """To the end of its sentence, unless a later clause reads as a sentence of its own."""
    phrase, rest = found["secret"], ""
    breaks = [] if phrase[0] in '"“' else [m.start() for m in _NEXT_CLAUSE.finditer(phrase)]
    for start, end in pairwise([*breaks, len(phrase)]):
        if _SENTENCE.search(phrase, start, end):
            rest = phrase[start:]
            break
    return found.string[found.start() : found.start("secret")] + MASK + rest


def _with_further_words(found: re.Match[str]) -> str:
    """A password may be several words, up to the end of its clause."""
    words = found["secret"]
    end = clause.start() if (clause := _NEXT_CLAUSE.search(words)) else len(words)
    for ending in (_SENTENCE, _PREPOSITION):
        if more := ending.search(words, 0, end):
            end = len(words[: more.start()].rstrip())
    return found.string[found.start() : found.start("secret")] + MASK + words[end:]


def _if_card(found: re.Match[str]) -> str:
    """By the nearest label before it, or else by its issuer and check digit."""
    digits = [int(digit) for digit in found[0] if digit.isdecimal()]
    labels = [*_NUMBER_LABEL.finditer(found.string, max(found.start() - 32, 0), found.start())]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    is_valid = (sum(digits[::-2]) + sum(doubled)) % 10 == 0
    is_card = is_valid and bool(_ISSUER.fullmatch("".join(map(str, digits))))
    if labels:
        # A label from another clause does not unmask a number that is written like a card's.
        is_own = not re.search(
            r"[,.;] | (?:with|using|on|to) ", found.string[labels[-1].end() : found.start()]
        )
        is_card = bool(labels[-1]["card"]) or (is_card and not is_own)
    return MASK if is_card else found[0]


def _if_random(found: re.Match[str]) -> str:
    run = _UUID.sub("", found[0])
    changes = len(_KIND_CHANGES.findall(run))
    return MASK if changes * 6 > len(found[0]) and any(map(str.isdigit, run)) else found[0]
