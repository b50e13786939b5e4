"""Tells a mail's own words from the history that it quotes, which gets a leading `>`."""

import re

_FORWARD_MARKER = re.compile(
    r"[-\s]*(?:(?:begin )?forwarded message(?: from .*)?|weitergeleitete nachricht"
    r"|anfang der weitergeleiteten nachricht|message transféré|début du message (?:transféré"
    r"|réexpédié)|(?:inicio del )?mensaje reenviado|(?:inizio )?messaggio inoltrato"
    r"|(?:begin )?doorgestuurd bericht|mensagem encaminhada|vidarebefordrat meddelande"
    r"|пересылаемое сообщение|転送メッセージ|转发的?邮件|전달된 메시지)[-\s:]*",
    re.IGNORECASE,
)
_ORIGINAL_MARKER = re.compile(
    r"-{2,} ?(?:original(?: message|-nachricht|nachricht)?|reply message|ursprüngliche nachricht"
    r"|message d['’]origine|message original|mensaje original|messaggio originale"
    r"|oorspronkelijk bericht|mensagem original|ursprungligt meddelande|oryginalna wiadomość"
    r"|исходное сообщение|原始邮件|元のメッセージ|원본 메시지|원본 메일) ?-{2,}",
    re.IGNORECASE,
)
_RULE = re.compile(r"[_-]{8,}")
_FIELD = re.compile(
    r"\*?(?:(?P<author>from|von|de|da|van|från|fra|od|от|lähettäjä|gönderen|kimden|feladó|από|від|dari"
    r"|发件人|寄件者|差出人|보낸 ?사람)"
    r"|(?P<sent>sent|gesendet|envoyé|enviad[oa](?: el| em)?|inviato|verzonden|skickat|sendt"
    r"|wysłano|wysłane|odesláno|odoslané|gönderildi|gönderilme|elküldve|στάλθηκε|надіслано"
    r"|dikirim|отправлено|lähetetty|发送时间|送信日時|보낸 ?날짜)"
    r"|(?P<subject>subject|betreff|objet|asunto|oggetto|onderwerp|assunto|ämne|emne|temat|тема"
    r"|aihe|předmět|predmet|konu|tárgy|θέμα|perihal|主题|主旨|件名|제목)"
    r"|(?P<other>to|cc|bcc|date|reply-to|importance|an|datum|à|pour|para|fecha|a|data|aan|till|til"
    r"|komu|kime|címzett|προς|kepada|vastaanottaja"
    r"|do|кому|дата|копия|收件人|抄送|日期|宛先|받는 ?사람|참조))\s?[:：]",
    re.IGNORECASE,
)
_WROTE = re.compile(
    r"\b(?:wrote|writes|quoting|schrieb|zitat von|a écrit|escribió|ha scritto|schreef|escreveu"
    r"|skrev|kirjoitti|napisał|pisze|napsal|írta|yazdı|έγραψε|написал|пишет)"
    r"|写道|寫道|작성|のメール|書きました",
    re.IGNORECASE,
)
_DATE_FIRST = re.compile(r"(?:On|At|Am|Le|El|Il|Op|Em|Den|På|W dniu|Dne) .*\d|\d{4}[-/年년]")
_STAMP = re.compile(r"\d[:.]\d\d|\w@\w")
_ADDRESS_LAST = re.compile(r"@[\w.-]+ ?>? ?[:：]$")
_ATTRIBUTION_CHARS = 300
_BLOCK_LINES = 20


def mark_history(text: str, *, replies: bool, forwards: bool) -> str:
    """What a mail forwards is its own text, though that may quote history in turn."""
    if not (replies or forwards or ">" in text or "--" in text):
        return text
    lines = text.split("\n")
    index = 0
    while index < len(lines):
        line = lines[index].strip()
        if len(line) > _ATTRIBUTION_CHARS or not (":" in line or "--" in line or "：" in line):
            index += 1
        elif _FORWARD_MARKER.fullmatch(line.lstrip(">") if forwards else line):
            _unquote_forward(lines, index)
            index = _block_end(lines, _next_text(lines, index + 1))
            replies, forwards = True, False
        elif line[0] == ">":
            forwards = forwards and not _is_attribution(line)
            index += 1
        elif span := _introduction(lines, index, replies or forwards):
            start, index = span
            if forwards and not _is_attribution(line):
                replies, forwards = True, False
                continue
            following = _next_text(lines, index)
            # Without marks of its own, history runs to the end.
            if following == len(lines) or not _is_quoted(lines[following]):
                index = len(lines)
            lines[start:index] = [_quoted(line) for line in lines[start:index]]
        else:
            index += 1
    return "\n".join(lines)


def quote_all(text: str) -> str:
    return "\n".join(map(_quoted, text.split("\n")))


def _introduction(lines: list[str], index: int, expected: bool) -> tuple[int, int] | None:
    """The lines around this one that introduce an earlier mail, if they do."""
    line = lines[index].strip()
    if _ORIGINAL_MARKER.match(line):
        return index, _block_end(lines, _next_text(lines, index + 1))
    if expected and (field := _FIELD.match(line)) and field.lastgroup == "author":
        end = _block_end(lines, index)
        named = {
            found.lastgroup for row in lines[index:end] if (found := _FIELD.match(row.strip()))
        }
        # A journey has From, To and Date too.
        if len(named) >= 3:
            above = index - 1 if index and lines[index - 1].strip() else index - 2
            return (above if above >= 0 and _RULE.fullmatch(lines[above].strip()) else index), end
    if line[-1] not in ":：" and not line.endswith("wrote ----"):
        return None
    start = index
    if not _DATE_FIRST.match(line):
        for above in range(index - 1, max(index - 3, -1), -1):
            if not lines[above].strip() or lines[above].rstrip().endswith((".", "!", "?")):
                break
            if _DATE_FIRST.match(lines[above].strip()) and _wraps(lines[above], line):
                start = above
                break
    whole = " ".join(row.strip() for row in lines[start : index + 1])
    following = _next_text(lines, index + 1)
    if not _is_attribution(whole):
        return None
    if following < len(lines) and _is_quoted(lines[following]):
        return start, index + 1
    stamped = _DATE_FIRST.match(whole.lstrip("- ")) and _STAMP.search(whole)
    return (start, index + 1) if expected and stamped else None


def _wraps(first: str, last: str) -> bool:
    """Whether `first` is the start of a wrapped attribution, and not the answer's last line."""
    return len(first) + len(last) > 65 and re.search(r"\d{4}|\d/\d+/\d", first) is not None


def _is_attribution(line: str) -> bool:
    return bool(_WROTE.search(line) or _ADDRESS_LAST.search(line))


def _block_end(lines: list[str], start: int) -> int:
    """Where a block of From, Sent, To and Subject lines ends. Long fields wrap."""
    end = start
    for index in range(start, min(start + _BLOCK_LINES, len(lines))):
        line = lines[index].strip()
        field = _FIELD.match(line)
        if field and not (field.lastgroup == "author" and end > start + 3):
            end = index + 1
        elif line and (index == start or not lines[index - 1].strip()):
            break
    return end


def _unquote_forward(lines: list[str], marker: int) -> None:
    """Apple's programs put what they forward in a quote, with or without the marker."""
    index = marker if _is_quoted(lines[marker]) else _next_text(lines, marker + 1)
    while index < len(lines) and (_is_quoted(lines[index]) or not lines[index].strip()):
        lines[index] = lines[index].lstrip()[1:].removeprefix(" ")
        index += 1


def _next_text(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index].strip():
        index += 1
    return index


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def _quoted(line: str) -> str:
    return f">{line}" if line[:1] in (">", "") else f"> {line}"
