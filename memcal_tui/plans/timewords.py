"""Words of time in the languages that chats commonly use. Recognises them; resolves nothing."""

import re
from datetime import datetime

from memcal_tui.text import folded, is_unspaced, words


def _table(*rows: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(folded(row).split()) for row in rows)


WEEKDAYS = _table(
    "monday mondays mon montag lundi lunes lunedì segunda maandag måndag mandag poniedziałek "
    "понедельник pazartesi 月曜 周一 星期一 월요일",
    "tuesday tuesdays tue tues dienstag mardi martes martedì terça dinsdag tisdag tirsdag wtorek "
    "вторник salı 火曜 周二 星期二 화요일",
    "wednesday wednesdays wed weds mittwoch mercredi miércoles mercoledì quarta woensdag onsdag "
    "środa środę среда среду çarşamba 水曜 周三 星期三 수요일",
    "thursday thursdays thu thur thurs donnerstag jeudi jueves giovedì quinta donderdag torsdag "
    "czwartek четверг perşembe 木曜 周四 星期四 목요일",
    "friday fridays fri freitag vendredi viernes venerdì sexta vrijdag fredag piątek пятница "
    "пятницу cuma 金曜 周五 星期五 금요일",
    "saturday saturdays sat samstag sonnabend samedi sábado sabato zaterdag lördag lørdag sobota "
    "sobotę суббота субботу cumartesi 土曜 周六 星期六 토요일",
    "sunday sundays sun sonntag dimanche domingo domenica zondag söndag søndag niedziela "
    "niedzielę воскресенье pazar 日曜 周日 星期天 星期日 일요일",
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
    "twelve noon midday midnight zwölf mittag midi minuit doce mediodía mezzogiorno",
    "one eins une una",
    "two zwei deux dos due duas",
    "three drei trois tres tre",
    "four vier quatre cuatro quattro quatro",
    "five fünf cinq cinco cinque",
    "six sechs seis sei",
    "seven sieben siete sette sete",
    "eight acht huit ocho otto oito",
    "nine neun neuf nueve nove",
    "ten zehn dix diez dieci dez",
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
_CLOCK = re.compile(
    r"(?<![\d.:])(\d{1,2})(?:[:.h]([0-5]\d)(?!\d)|"
    r"([0-5]\d)?\s?(?:[ap]\.?m\b|[aph]\b|uhr|o.?clock|ish\b|[時时点點시]))"
)
_DATE = re.compile(
    r"\d{1,2}(?:st|nd|rd|th)\b|\d[/.-]\d{1,2}\b|\d\s?[日号月일월]|\b(?:all|a|one|next) day|\d days"
)
_NUMBER = re.compile(r"(?<![\d:$€£#])(\d{1,2})(?!\d|:\d)")
_HOUSE_NUMBER = re.compile(r"\b\d+[a-z]?,? (?:[A-Z][a-z]+ ){1,3}[A-Z][a-z]+")
_AT_HOUR = re.compile(r"\b(?:at|um|à|a las|alle|às|om|make it|until|till|by)\s+\d{1,2}\b(?! [A-Z])")


def mentions(text: str, vocabulary: frozenset[str]) -> bool:
    if not vocabulary.isdisjoint(words(text)):
        return True
    return is_unspaced(text) and any(is_unspaced(word) and word in text for word in vocabulary)


def speaks_of_time(text: str) -> bool:
    plain = folded(text)
    patterned = _CLOCK.search(plain) or _DATE.search(plain) or _AT_HOUR.search(text)
    return bool(patterned) or mentions(text, _TIME_WORDS)


def names_day(text: str, day: datetime, said: datetime) -> bool:
    """Whether words said at `said` could mean that day."""
    ahead = (day.date() - said.date()).days
    if mentions(text, WEEKDAYS[day.weekday()]):
        return True
    if 0 <= ahead < len(DAYS_AHEAD) and mentions(text, DAYS_AHEAD[ahead]):
        return True
    plain = folded(text)
    dated = _DATE.search(plain) or mentions(text, MONTHS[day.month - 1])
    return bool(dated) and day.day in map(int, _NUMBER.findall(_CLOCK.sub(" ", plain)))


def names_clock(text: str, local: datetime) -> bool:
    """Whether the words could mean that time of day, on a 12-hour or a 24-hour clock."""
    hours = {local.hour, local.hour % 12 or 12}
    plain = folded(_HOUSE_NUMBER.sub(lambda found: _unless_time(found[0]), text))
    for hour, minutes, run_on in _CLOCK.findall(plain):
        if int(hour) in hours and int(minutes or run_on or 0) == local.minute:
            return True
    bare = _NUMBER.findall(_CLOCK.sub(" ", plain))
    if local.minute == 0 and not hours.isdisjoint(map(int, bare)):
        return True
    return local.hour % 12 != 1 and mentions(text, _HOURS[local.hour % 12])


def _unless_time(phrase: str) -> str:
    return phrase if mentions(phrase, _TIME_WORDS) else " "
