"""Finds the lines with which a mail program introduces another mail: banner, fields or attribution.

They are known by their shape. Known words only stand in for a part of the shape that is missing.
"""

import re
from typing import Literal, NamedTuple

_FORWARDED = (
    "forwarded|weitergeleitet|transféré|réexpédié|reenviad|reenviat|encaminhad|inoltrat"
    "|doorgestuurd|vidarebefordra|videresend|välitet|edelleenlähet|edastatud|edasisaadet|p[rř]epos"
    "|przekazan|przesłana dalej|továbbított|proslijeđ|posredovan|redirec[țţ]ionat|[iİ]letilen"
    "|yönlendiril|пересыла|переслан|переадрес|перенаправл|препратен|προωθ|diteruskan|chuyển tiếp"
    "|転送|转发|轉寄|전달|הועבר|توجيه|ส่งต่อ"
)
_FORWARD_LINE = re.compile(
    # Gmail's banner has these dashes in every language.
    r"-{10} [^-]+ -{9}$"
    rf"|-{{2,}}[^-:]{{0,40}}(?:{_FORWARDED})[^:]{{0,120}}?-{{2,}}"
    rf"|(?:\w+ ){{0,3}}\w*(?:{_FORWARDED})\w*(?: \w+){{0,2}} ?[:：]$",
    re.IGNORECASE,
)
_ORIGINAL_BANNER = re.compile(
    r"-{2,} ?(?:original(?: message|-nachricht|nachricht)?|reply message|ursprüngliche nachricht"
    r"|message d['’]origine|message original|mensaje original|messaggio originale|antwort nachricht"
    r"|oorspronkelijk bericht|mensagem original|ursprungligt meddelande|oryginalna wiadomość"
    r"|oprindelig (?:meddelelse|besked)|исходное сообщение|原始邮件|元のメッセージ|원본 메시지"
    r"|원본 메일) ?-{2,}",
    re.IGNORECASE,
)
_LABEL = r"[^\W\d_][^\d:：<>@,.!?|]{0,24}[:：](?!//)"
_BANNER = r"-{3,} ?[^\W\d_][^-\n]{1,60}-{3,}"
_RULE = re.compile(rf"[_=-]{{4,}}|{_BANNER}")
_RUN_ON = re.compile(rf"(?<!-){_BANNER} ?{_LABEL}(?=.{{0,200}}(?:@|\d:\d\d.{{0,200}}:))")
"""Samsung and Yahoo write the banner, the fields and often the whole mail on one line."""
_ROW = re.compile(rf"[*\u200e\u200f]{{0,4}}{_LABEL}")
_FIELD = re.compile(
    r"\*?(?:(?P<author>from|von|de|da|van|från|fra|od|от|lähettäjä|gönderen|kimden|feladó|από|від"
    r"|dari|发件人|寄件者|差出人|보낸 ?사람)"
    r"|(?P<sent>sent|gesendet|envoyé(?: le)?|enviad[oa](?: el| em)?|inviato|verzonden|skickat|sendt"
    r"|wysłano|wysłane|odesláno|odoslané|gönderildi|gönderilme|elküldve|στάλθηκε|надіслано"
    r"|dikirim|отправлено|lähetetty|发送时间|送信日時|보낸 ?날짜)"
    r"|(?P<subject>subject|betreff|objet|sujet|asunto|oggetto|onderwerp|assunto|ämne|emne|temat"
    r"|тема|aihe|předmět|predmet|konu|tárgy|θέμα|perihal|主题|主旨|件名|제목)"
    r"|(?P<other>to|cc|bcc|date|reply-to|importance|an|datum|à|pour|para|fecha|a|data|aan|till|til"
    r"|komu|kime|címzett|προς|kepada|vastaanottaja"
    r"|do|кому|дата|копия|收件人|抄送|日期|宛先|받는 ?사람|참조))\s?[:：]",
    re.IGNORECASE,
)
_WROTE = re.compile(
    r"\b(?:wrote|writes|quoting|schrieb|zitat von|a écrit|escribió|ha scritto|schreef|geschreven"
    r"|geschrieben|escreveu|skrev|kirjoitti|napisał|pisze|nap[ií]?sal|írta|yazdı|έγραψε|написал"
    r"|пишет|a scris|menulis|đã viết)|写道|寫道|작성|のメール|書きました",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"(?:-{2,} ?|(?<!\w))(?:On|At|Am|Le|El|Il|Op|Em|Den|På|W dniu|Dne) (?:[^\W\d]+\.?,? ){0,2}\d"
)
_DATE = re.compile(r"(?<!\d)(?:19|20|25|٢٠)\d\d(?!\d)|\d[./-]\d\d?[./-]\d\d")
_CLOCK = re.compile(r"\d[:.h]\d\d(?![\d./])|\d ?[時时시]")
_ADDRESS = re.compile(r"[\w>]@[\w-]+\.\w")
_SET_OFF_ADDRESS = re.compile(r"[<(\[] ?[^<>()@]{1,120}@[\w.-]+ ?[>)\]<]")
_LOWER_CASE_WORD = re.compile(r"\s(?![ap]\.?m\b)[a-z]{2}")
_RUNS_INTO_MAIL = re.compile(r".{15,250}?@[\w.-]+ ?>[^:<>]{0,30}[:：](?=\s*\w)")
_SENTENCE_END = re.compile(r"[!?。]\s|[^\W\d]{6}\. [A-Z]")
_LINE_CHARS = 400
_BANNER_CHARS = 50
_BLOCK_LINES = 20
_WRAP_COLUMN = 70


class Introduction(NamedTuple):
    start: int
    end: int
    kind: Literal["forward", "banner", "fields", "attribution", "hint"]
    """A `hint` is too slight to be believed unless marked lines follow it."""


def says_forwarded(line: str) -> bool:
    return _FORWARD_LINE.match(line[:_LINE_CHARS].strip()) is not None


def glued_at(line: str) -> int:
    """Where an introduction starts or ends in the middle of a line, or 0."""
    if "---" in line and (run_on := _RUN_ON.search(line, 1)):
        return run_on.start()
    if line.endswith(":") and "@" in line[-_LINE_CHARS:] and _WROTE.search(line[-_LINE_CHARS:]):
        for opener in reversed(list(_OPENER.finditer(line, max(len(line) - _LINE_CHARS, 0)))):
            if _DATE.search(line, opener.start()):
                return opener.start()
    if (
        "@" in line
        and line[-1] != ":"
        and (head := _RUNS_INTO_MAIL.match(line))
        and "---" not in head[0]
    ):
        found = _attribution([head[0]], 0, head[0].strip())
        if found and found.kind == "attribution" and _WROTE.search(head[0]):
            return head.end()
    return 0


def introduction_at(lines: list[str], index: int, topic: str) -> Introduction | None:
    """The one that this line belongs to. `topic` is the subject of the mail that holds it."""
    line = lines[index].strip().lstrip("\ufeff")
    if _RUN_ON.match(line) or (len(line) > _LINE_CHARS and _ORIGINAL_BANNER.match(line)):
        end = max(_block_end(lines, index + 1, index + 1), index + 1)
        return Introduction(index, end, "forward" if says_forwarded(line) else "banner")
    if not line or len(line) > _LINE_CHARS:
        return None
    if line[0] == "-" or line[-1] in ":：":
        forwards = (line[0] == "-" or len(line) < _BANNER_CHARS) and says_forwarded(line)
        if forwards or _ORIGINAL_BANNER.match(line):
            following = next_text(lines, index + 1)
            end = _block_end(lines, following, index + 1)
            # "I forwarded this:" is the writer's own, unless a mail follows.
            fields = following < len(lines) and _ROW.match(lines[following].lstrip("> "))
            if line[0] == "-" or fields:
                return Introduction(index, end, "forward" if forwards else "banner")
    return (_ROW.match(line) and _fields(lines, index, topic)) or _attribution(lines, index, line)


def next_text(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index].strip():
        index += 1
    return index


def _fields(lines: list[str], index: int, topic: str) -> Introduction | None:
    """A block of From, Sent, To and Subject. A journey or a booking has rows much like them."""
    end = _block_end(lines, index, index)
    rows = [row for line in lines[index:end] if _ROW.match(row := line.strip())]
    if len(rows) < 2:
        return None
    above = index - 1 if index and lines[index - 1].strip() else index - 2
    ruled = above >= 0 and _RULE.fullmatch(lines[above].strip()) is not None
    known = [field.lastgroup if (field := _FIELD.match(row)) else None for row in rows]
    addressed = [bool(_ADDRESS.search(row)) for row in rows]
    stamped = any(_DATE.search(row) and _CLOCK.search(row) for row in rows)
    titled = bool(topic) and any(row.endswith(topic) for row in rows[1:])
    if known[0] == "author":
        believed = len(set(known) - {None}) >= 3 or (addressed[0] and (stamped or all(known)))
        believed = believed or (ruled and stamped and titled)
    elif all(known[:2]):
        believed = stamped and (any(addressed[:3]) or {"author", "subject"} <= set(known))
    else:
        signs = ruled + titled + any(addressed[:2]) + (sum(addressed) > 1)
        believed = stamped and len(rows) >= 3 and signs + (len(rows) > 3) >= 3
    if not believed:
        return None
    is_banner = ruled and lines[above].strip(" _=-") != ""
    return Introduction(above if ruled else index, end, "banner" if is_banner else "fields")


def _block_end(lines: list[str], start: int, otherwise: int) -> int:
    """Long fields wrap, and HTML can put a blank line between the known ones."""
    end, has_subject = otherwise, False
    for index in range(start, min(start + _BLOCK_LINES, len(lines))):
        line = lines[index].strip()
        field = _FIELD.match(line)
        after_gap = index > start and not lines[index - 1].strip()
        if field and field.lastgroup == "author" and end > start + 3:
            break
        if (field and not (after_gap and has_subject and end > start + 3)) or (
            _ROW.match(line) and not after_gap and not (has_subject and end < index)
        ):
            end = index + 1
            has_subject = has_subject or bool(field and field.lastgroup == "subject")
        elif line and (index == start or after_gap or line[0] == ">"):
            break
    return end


def _attribution(lines: list[str], index: int, line: str) -> Introduction | None:
    """As in: On 3 March 2027 at 9:00, Jo <jo@x.org> wrote:"""
    has_colon = line[-1] in ":："
    if not (has_colon or line.endswith((">", "--", "wrote"))):
        return None
    start = index if _DATE.search(line) else _wrapped_from(lines, index)
    whole = " ".join(row.strip() for row in lines[start : index + 1])
    wrote, address, dated, timed = (
        bool(sign.search(whole)) for sign in (_WROTE, _SET_OFF_ADDRESS, _DATE, _CLOCK)
    )
    if not (wrote or address) or _SENTENCE_END.search(whole.partition("<")[0]):
        return None
    if wrote:
        certain = dated and ("@" in whole or (timed and _names_only(whole)))
        certain = certain or (address and timed)
        certain = certain or (dated and whole.endswith(" you wrote:"))
    else:
        certain = has_colon and dated and timed
    if certain:
        return Introduction(start, index + 1, "attribution")
    opens_dated = whole[0].isdigit() or _OPENER.match(whole)
    is_short = len(whole.partition("<")[0].split()) <= (5 if wrote else 4)
    if (
        (is_short and (wrote or has_colon or dated))
        or (address and dated and has_colon)
        or (wrote and opens_dated)
    ):
        return Introduction(start, index + 1, "hint")
    return None


def _names_only(attribution: str) -> bool:
    """After the time a program puts a name, where a person would write "the venue"."""
    tail = _WROTE.sub("", _CLOCK.split(attribution)[-1])
    return _LOWER_CASE_WORD.search(tail) is None


def _wrapped_from(lines: list[str], index: int) -> int:
    """The first line of a wrapped attribution, which must not be the answer's last."""
    rest = lines[index].strip()
    for above in range(index - 1, max(index - 4, -1), -1):
        if not (first := lines[above].strip()) and rest[0] == "<":
            continue
        if not first or first[0] == ">" or first.endswith(("!", "?")):
            break
        word = rest.partition(" ")[0]
        is_full = len(first) + len(word) >= _WRAP_COLUMN and _OPENER.match(first)
        goes_on = first[-1] in ",<" or "@" in first or "@" in word or "<" in word
        if not (is_full or goes_on or _WROTE.match(rest)):
            break
        if _OPENER.match(first) or (_DATE.search(first) and _CLOCK.search(first)):
            return above
        rest = first
    return index
