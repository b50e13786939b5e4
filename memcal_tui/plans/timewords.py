"""Words of time in the languages that chats commonly use. Recognises them; resolves nothing."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache

from memcal_tui.text import folded, is_unspaced, words


def _table(*rows: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(folded(row).split()) for row in rows)


WEEKDAYS = _table(
    "monday mondays mon montag lundi lunes lunedì segunda maandag måndag mandag poniedziałek "
    "понедельник pazartesi 月曜 周一 星期一 월요일 "
    "الاثنين الإثنين δευτέρα понеділок maanantai maanantaina सोमवार",
    "tuesday tuesdays tue tues dienstag mardi martes martedì terça dinsdag tisdag tirsdag wtorek "
    "вторник salı 火曜 周二 星期二 화요일 "
    "الثلاثاء τρίτη вівторок tiistai tiistaina मंगलवार",
    "wednesday wednesdays wed weds mittwoch mercredi miércoles mercoledì quarta woensdag onsdag "
    "środa środę среда среду çarşamba 水曜 周三 星期三 수요일 "
    "الأربعاء τετάρτη середа середу keskiviikko keskiviikkona बुधवार",
    "thursday thursdays thu thur thurs donnerstag jeudi jueves giovedì quinta donderdag torsdag "
    "czwartek четверг perşembe 木曜 周四 星期四 목요일 "
    "الخميس πέμπτη четвер torstai torstaina गुरुवार",
    "friday fridays fri freitag vendredi viernes venerdì sexta vrijdag fredag piątek пятница "
    "пятницу cuma 金曜 周五 星期五 금요일 "
    "الجمعة παρασκευή ятниця ятницю perjantai perjantaina शुक्रवार",
    "saturday saturdays sat samstag sonnabend samedi sábado sabato zaterdag lördag lørdag sobota "
    "sobotę суббота субботу cumartesi 土曜 周六 星期六 토요일 "
    "السبت σάββατο субота суботу lauantai lauantaina शनिवार",
    "sunday sundays sun sonntag dimanche domingo domenica zondag söndag søndag niedziela "
    "niedzielę воскресенье pazar 日曜 周日 星期天 星期日 일요일 "
    "الأحد κυριακή неділя неділю sunnuntai sunnuntaina रविवार",
)
MONTHS = _table(
    "january jan januar janvier enero gennaio janeiro januari stycznia января",
    "february feb februar février febrero febbraio fevereiro februari lutego февраля",
    "march mar märz mars marzo março maart marca марта",
    "april apr avril abril aprile kwietnia апреля",
    "may mai mayo maggio maio mei maj maja мая",
    "june jun juni juin junio giugno junho czerwca июня",
    "july jul juli juillet julio luglio julho lipca июля",
    "august aug août agosto augustus augusti sierpnia августа",
    "september sep sept septembre septiembre settembre setembro września сентября",
    "october oct oktober octobre octubre ottobre outubro października октября",
    "november nov novembre noviembre novembro listopada ноября",
    "december dec dezember décembre diciembre dicembre dezembro grudnia декабря",
)
DAYS_AHEAD = _table(
    "today tonight tonite heute aujourd hoy oggi stasera hoje vandaag vanavond idag dziś dzisiaj "
    "сегодня bugün 今日 今夜 今天 今晚 오늘",
    "tomorrow tmrw tmr tmw tomorow morgen demain mañana domani amanhã imorgon jutro завтра "
    "yarın 明日 明天 내일",
    "übermorgen dopodomani overmorgen pojutrze послезавтра 明後日 后天 모레",
)
_HOURS = _table(
    "twelve noon midday midnight zwölf mittag midi minuit doce mediodía mezzogiorno twaalf",
    "one eins une una",
    "two zwei twee deux dos due duas",
    "three drei drie trois tres tre",
    "four vier quatre cuatro quattro quatro",
    "five fünf vijf cinq cinco cinque",
    "six sechs zes seis sei",
    "seven sieben zeven siete sette sete",
    "eight acht huit ocho otto oito",
    "nine neun negen neuf nueve nove",
    "ten zehn tien dix diez dieci dez",
    "eleven elf onze once undici",
)
(_OTHER,) = _table(
    "morning mornings afternoon evening night noon midday midnight weekend weekday week weeks "
    "weekly fortnight fortnightly biweekly month months monthly daily yearly annual annually hour "
    "hours hr hrs minute minutes min mins later earlier sooner oclock breakfast lunchtime "
    "dinnertime christmas easter thanksgiving uhr stunde stunden minuten später früher woche "
    "wochenende abend abends vormittag nachmittag heure heures semaine soir matin midi hora horas "
    "semana tarde noche noite manhã ora ore settimana sera mattina uur godzinę godzina tydzień "
    "час часа часов неделю вечером утром 来週 午前 午後 下周 上午 下午 晚上 다음주 오전 오후 저녁"
)
_AMBIGUOUS = {"may", "mar", "mai", "ore", "sera", "mayo"}
_TIME_WORDS = frozenset().union(*WEEKDAYS, *MONTHS, *DAYS_AHEAD, _OTHER) - _AMBIGUOUS
_LONG_WEEKDAYS = {name for day in WEEKDAYS for name in day if len(name) > 5}
_SHIFTS = frozenset("week weeks weekend days after before woche semaine semana".split())
_GREETING = re.compile(
    r"\b(?:good|gute[nr]?|goede|buen[oa]s|boa)\s*(?:morning|afternoon|evening|night|morgen|abend|"
    r"noches?|noite|tardes?)\b"
    r"|^\W*(?:morning|evening|night)\b(?=\W*$|[!,]| (?:all|every|folks|guys))"
)
_CLOCK = re.compile(
    r"(?<![\d.:$€£])(?P<hour>\d{1,2})(?:(?P<mark>[:.h]?)(?P<minute>[0-5]\d))?(?!\d)\s?"
    r"(?P<unit>[ap]\.?m\b|[aph]\b|uhr|o.?clock|ish\b|[時时点點시])?"
)
_DATE = re.compile(
    r"\d(?:st|nd|rd|th)\b|\d[/.-](?:[012]?\d|3[01])\b|\d\s?[日号月일월]"
    r"|\b(?:am|le|el|den) \d{1,2}\b"
    r"|\b(?:all|a|one|next|the) day\b|\d days"
)
_NUMBER = re.compile(r"(?<![\d:$€£#])(\d{1,2})(?!\d|:\d)")
_HOUSE_NUMBER = re.compile(r"\b\d+[a-z]?,? (?:[A-Z][a-z]+ ){1,3}[A-Z][a-z]+")
_AT_HOUR = re.compile(
    r"\b(?:at|um|à|a las|alle|às|om|make it|until|till|by)\s+\d{1,2}(?:\.\d\d)?\b(?! [A-Z])"
)
_HAN_HOUR = re.compile(r"(十[一二]?|[一二两三四五六七八九])(?=[時时点點])")
_HAN_NUMBERS = {"两": 2} | dict(
    zip([*"一二三四五六七八九十", "十一", "十二"], range(1, 13), strict=True)
)


def mentions(text: str, vocabulary: frozenset[str]) -> bool:
    plain = _plain(text)
    if not vocabulary.isdisjoint(words(plain)):
        return True
    # Inside a word too: "Sonntagabend", and scripts that have no spaces.
    return any(name in plain for name in _found_inside_words(vocabulary))


def speaks_of_time(text: str) -> bool:
    plain = _plain(text)
    clock = any(map(_is_clearly_a_time, _CLOCK.finditer(plain)))
    return bool(clock or _DATE.search(plain) or _AT_HOUR.search(text)) or mentions(
        text, _TIME_WORDS
    )


def names_day(text: str, day: datetime, said: datetime) -> bool:
    """Whether words said at `said` could mean that day."""
    ahead = (day.date() - said.date()).days
    if mentions(text, WEEKDAYS[day.weekday()]):
        return True
    if 0 <= ahead < len(DAYS_AHEAD) and mentions(text, DAYS_AHEAD[ahead]):
        return True
    plain = _plain(text)
    dated = _DATE.search(plain) or mentions(text, MONTHS[day.month - 1])
    untimed = _CLOCK.sub(lambda found: " " if _is_clearly_a_time(found) else found[0], plain)
    return bool(dated) and day.day in map(int, _NUMBER.findall(untimed))


def names_clock(text: str, local: datetime) -> bool:
    """Whether the words could mean that time of day, on a 12-hour or a 24-hour clock."""
    plain = _plain(_HOUSE_NUMBER.sub(lambda found: _unless_time(found[0]), text))
    if any(_means(found, local) and not _flips(found, local) for found in _CLOCK.finditer(plain)):
        return True
    half_to = "halb" in plain and local.minute == 30
    hour = (local.hour + half_to) % 12
    # "One", "une" and "una" are far more often articles.
    return hour != 1 and mentions(text, _HOURS[hour])


def rules_out(text: str, local: datetime) -> bool:
    """Whether the words plainly mean another half of the day, or another weekday in any zone."""
    if any(
        _means(found, local) and _flips(found, local) for found in _CLOCK.finditer(_plain(text))
    ):
        return True
    named = {number for number, names in enumerate(WEEKDAYS) if mentions(text, names)}
    utc = local.astimezone(UTC)
    somewhere = {(utc + timedelta(hours=offset)).weekday() for offset in (-12, 0, 14)}
    leaves_that_day = mentions(text, _SHIFTS) or _DATE.search(_plain(text))
    return bool(named) and named.isdisjoint(somewhere) and not leaves_that_day


def _plain(text: str) -> str:
    plain = _GREETING.sub(" ", folded(text))
    return _HAN_HOUR.sub(lambda found: str(_HAN_NUMBERS[found[1]]), plain)


@cache
def _found_inside_words(vocabulary: frozenset[str]) -> list[str]:
    return [name for name in vocabulary if is_unspaced(name) or name in _LONG_WEEKDAYS]


def _is_clearly_a_time(found: re.Match[str]) -> bool:
    """Unlike "12.50", "830" or "9", which count only where they are the time in question."""
    return bool(found["unit"]) or found["mark"] in (":", "h")


def _means(found: re.Match[str], local: datetime) -> bool:
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    return hour in (local.hour, local.hour % 12 or 12) and minute == local.minute


def _flips(found: re.Match[str], local: datetime) -> bool:
    return (found["unit"] or "").replace(".", "") == ("pm" if local.hour < 12 else "am")


def _unless_time(phrase: str) -> str:
    return phrase if mentions(phrase, _TIME_WORDS) else " "
