"""How people say that a plan has changed, or propose one.

Entries are parted by commas, and compared without case, accents or apostrophes. A final `*`
stands for any ending.
"""

import re
from collections.abc import Iterator
from enum import IntFlag, auto

from memcal_tui.text import folded, is_unspaced


class Cue(IntFlag):
    CHANGE = auto()
    """Says outright that something is moved or off."""
    REGRET = auto()
    CONTRAST = auto()
    """Sets one arrangement against another."""
    OBSTACLE = auto()
    ARRANGEMENT = auto()
    """Speaks of where or how something is held."""
    NEGATION = auto()
    INVITATION = auto()
    OUTING = auto()
    """A kind of occasion."""
    NO_PLAN = auto()
    """The past, a deadline or a delivery: dated, yet nothing to attend."""
    WEEKEND = auto()
    NEXT_WEEK = auto()
    PERIOD = auto()
    """Any other loose stretch of time."""
    DAYPART = auto()


_ENTRIES = {
    Cue.CHANGE: """cancel*, postpon*, resched*, rearrang*, rebook*, relocat*, moved, moving to,
    is moving, are moving, were moving, move it, move our, move the, move to, we move, to move,
    we push, to push, to switch, to shift, to change, pushed, pushing, push it, push our, push the,
    push back, bumped, brought forward, bring forward, swapped, swap, switched, switching, shifted,
    changed, change of, changes to, schedule change, time change, new time, new date, new venue,
    new address, new location, instead, rather than, no longer, called off, calling off,
    calling it off, call it off, is off, its off, thats off, not happening, isnt happening,
    not going ahead, scrapped, rain check, raincheck, cant make, cannot make, wont make, cant come,
    cannot come, cant do, cant host, wont be able, not coming, not going to make, drop out,
    dropping out, pull out, pulling out, count me out, count us out, im out, were out, have to skip,
    have to miss, have to bail, without me, without us, make it, make that, withdrawn, delayed,
    double booked, fell through, deferred, let us down, fallen through, been canned, axed, shelved,
    on hold, put back, put off, no go, a miss, sit this one out, have to pass, bailing,
    wont be there, cant be there, change of plan, umdisponiert, umgeplant, abgeblasen, wird nichts,
    wird nix, fällt flach, ins wasser, absag*, abgesagt, verschieb*, verschob*, verleg*, vorverleg*,
    entfall*, entfällt, ausfall*, fällt aus, storn*, umgebucht, geändert, änderung*, terminänderung,
    statt, stattdessen, sondern, schaffe es nicht, kann nicht, klappt nicht, annul*, reporté*,
    reporter, décal*, déplac*, avancé, avancée, changement, modifié*, au lieu, plutôt, peux pas,
    pourrai pas, pourra pas, sans moi, sans nous, tombe à leau, anulad*, aplaz*, pospon*, pospuest*,
    reprogram*, traslad*, suspend*, adelant*, retras*, cambi*, en vez, en lugar, no puedo,
    no podemos, no podré, no voy, se pasa, pasa al, pasamos, movido, sin mí, rimand*, rinvia*,
    spost*, anticipat*, posticip*, disdett*, invece, anziché, non posso, non riesco, adiad*, adiar,
    remarc*, desmarc*, reagend*, mudou, mudança, mudamos, alterad*, alteração, antecip*,
    transferid*, em vez, ao invés, não posso, não vou, passou para, afgelast, afzeg*, afgezegd,
    geannuleerd, verplaats*, verzet*, uitgesteld, gewijzigd, in plaats, niet door, inställ*,
    flyttad*, flyttar, flyttas, flyttet, istället, avbok*, aflyst, avlyst, utsatt, i stedet, odwoł*,
    przełoż*, przenies*, przenos*, przesun*, zamiast, zmiana, nie mogę, nie dam rady, отмен*,
    перенос*, перенес*, вместо, не смогу, измен*, iptal, ertele*, yerine, değişti, 中止, 延期, 変更,
    キャンセル, 行けな, 取消, 推迟, 改到, 改成, 改期, 改为, 提前, 去不了, 취소, 연기, 변경""",
    Cue.REGRET: """sorry, apolog*, unfortunately, afraid, sadly, regret*, bad news, gutted,
    heads up, hate to, leider, tut mir, entschuldig*, désolé*, malheureusement, navré*,
    mauvaise nouvelle, lo siento, perdón, perdona*, disculp*, lament*, malas noticias, purtroppo,
    scusa*, dispiace, desculp*, infelizmente, helaas, tyvärr, desværre, dessverre, niestety,
    przepraszam, извин*, прости*, сожалению, maalesef, ごめん, すみません, 申し訳, 抱歉, 不好意思,
    죄송, 미안""",
    Cue.CONTRAST: """still, usual, after all, as before, as planned, now at, now on, now in, is now,
    are now, earlier, later, update*, change, changing, move, moving, different, another time,
    another day, original*, turns out, stays, unchanged, remains, not at, week after, day after,
    week later, next day, now its, its now, bleibt, unverändert, jetzt bei, jetzt im, jetzt um,
    inchangé*, doch, wie gehabt, gleiche*, selbe*, später, früher, erst, finalement, même heure,
    même endroit, même jour, plus tôt, plus tard, comme prévu, al final, misma hora, mismo sitio,
    mismo día, más tarde, sino, alla fine, stessa ora, stesso posto, più tardi, afinal, mesma hora,
    mesmo horário, mais tarde, mais cedo, zelfde, toch, eerder, samma, jednak, позже, раньше,
    やっぱり, 代わり, 还是, 대신""",
    Cue.OBSTACLE: """sick, flu, fever, covid, unwell, hospital, funeral, closed, closure, shut,
    flooded, broke, broken, strike, away, out of town, stuck, clash*, conflict, unavailable, skip*,
    miss it, ill with, is ill, injur*, surgery, emergency, burst, leak*, renovat*, repairs,
    overbooked, sold out, called away, running behind, running late, held up, can only, could only,
    kann nur, kann erst, peux que, solo puedo, krank*, erkrankt, geschlossen, gesperrt, kaputt,
    verhindert, streik*, malade, grippe, fermé*, grève, empêch*, enferm*, gripe, fiebre, cerrad*,
    huelga, malat*, febbre, chius*, sciopero, doente, febre, fechad*, greve, ziek, gesloten, sjuk,
    stängt, chory, chora, zamknięt*, заболел*, закрыт*, 風邪, 休み, 生病""",
    Cue.ARRANGEMENT: """same time, same place, same day, same date, same start, same night,
    same spot, same address, venue, refund*, money back, remotely, on zoom, over zoom, video call,
    at mine, at ours, at yours, my place, our place, her place, his place, at my house,
    at our house, hosting, to host, be held, take place, taking place, well do it, doing it at,
    having it at, well meet, meet at, meet me, meet us, bei mir, bei uns, findet, uhrzeit,
    treffpunkt, treffen uns, erstatt*, chez moi, chez nous, visio, aura lieu, on fera, rembours*,
    mi casa, nuestra casa, lo hacemos, reembols*, casa mia, rimbors*, minha casa, bij mij,
    bij ons""",
    Cue.NEGATION: """no, not, nobody, cant, couldnt, havent, hasnt, doesnt, we dont, impossible,
    imposible, impossibile, unmöglich, niemand, nadie, cannot, wont, isnt, arent, nicht, kein,
    keine, keinen, pas, non, não, niet, geen, inte, ikke, nie, не, нет""",
    Cue.INVITATION: """want to, wanna, do you want, fancy, shall we, shall i, lets, how about,
    what about, are you free, you free, be free, you around, up for, down for, join, come to,
    come over, come round, come and, come by, have us, want us, us over, you over,
    come along, come for, can you, could you, would you, could we, can we,
    would like, whos in, who can, anyone, invit*, rsvp, welcome, save the date, see you,
    booked, confirmed, scheduled, reserved, tickets, suit, suits, work for you, works for you,
    lust, wollen wir, sollen wir, wer mag, wer kommt, kommst du, kommt ihr, hast du zeit, einlad*,
    eingeladen, passt, bestätig*, ça te dit, ça vous dit, dispo*, on se, tu viens, partant*,
    propos*, confirm*, quedamos, apetece, te apuntas, os apuntáis, te vienes, venís, vamos, quieres,
    te va, ti va, vi va, andiamo, ci vediamo, vieni, conferm*, bora, topa, queres, convid*, convite,
    zin om, zullen we, kom je, uitnodig*, ska vi, vill du, skal vi, zaprasz*, chcesz, idziemy,
    давай*, пойдем, приход*, приглаша*, ませんか, ましょう, しない, 行かない, どう,
    一起, 要不要, 有空, 갈래, 어때, 같이""",
    Cue.OUTING: """dinner, lunch, brunch, breakfast, supper, coffee, drinks, drink, beers, pint,
    party, bbq, barbecue, picnic, meeting, meet, meetup, call, interview, appointment, lesson,
    class, session, rehearsal, practice, concert, gig, movie, film, cinema, show, game, match,
    hike, walk, trip, visit, viewing, wedding, birthday, playdate, sleepover, reservation,
    abendessen, essen, kaffee, treffen, termin, feier*, kino, probe, geburtstag*, dîner, déjeuner,
    apéro, verre, réunion, rendez vous, rdv, soirée, fête, ciné*, anniversaire, cena, cenar, comida,
    comer, café, cañas, cita, fiesta, cumple*, pranzo, aperitivo, riunione, appuntamento, festa,
    jantar, almoço, reunião, consulta, churrasco, eten, borrel, afspraak, feest*, middag, fika,
    möte, spotkanie, obiad, kolacj*, wizyt*, ужин*, обед*, встреч*, ランチ, 飲み,
    ご飯, 会議, 吃饭, 聚餐, 开会, 점심, 약속""",
    Cue.NO_PLAN: """yesterday, last night, last week, last weekend, last monday, last tuesday,
    last wednesday, last thursday, last friday, last saturday, last sunday, ago, due, deadline,
    expire*, delivery, delivered, parcel, package, shipped, invoice, payment, statement,
    receipt*, gestern,
    letzte*, fällig, paket*, lieferung, rechnung, colis, livraison, facture, dernier, ayer, anoche,
    paquete, pedido, factura, ieri, pacco, fattura, ontem, encomenda, fatura, gisteren, pakket,
    igår, wczoraj, paczk*, вчера, 昨日, 昨天, 配達, 快递, 어제""",
    Cue.WEEKEND: """weekend*, week end, wknd, wochenende, finde, fin de semana, fine settimana,
    fim de semana, helgen, выходны*, 週末, 周末, 주말""",
    Cue.NEXT_WEEK: """next week, next weeks, next wk, nächste woche, kommende woche,
    semaine prochaine, próxima semana, semana que viene, semana que vem, prossima settimana,
    settimana prossima, volgende week, nästa vecka, przyszłym tygodniu, следующей неделе, 来週,
    下周, 다음주""",
    Cue.PERIOD: """this week, this month, this time, that day, that night, that morning,
    that evening, that weekend, that week, diese woche, diesen monat, cette semaine, ce mois,
    esta semana, este mes, questa settimana, questo mese, deze week, этой неделе, 今週, 这周,
    이번주""",
    Cue.DAYPART: """morning, afternoon, arvo, evening, night, tonight, lunchtime, after work,
    after school, vormittag*, nachmittag*, abend, abends, mittag, matin, après midi, soir, tarde,
    noche, mattina, pomeriggio, sera, manhã, noite, ochtend, avond, kväll, rano, wieczor*, утром,
    вечером, 午前, 午後, 夜, 上午, 下午, 晚上, 오전, 오후, 저녁""",
}


def _entries() -> Iterator[tuple[str, int]]:
    for cue, listed in _ENTRIES.items():
        for entry in folded(listed).split(","):
            yield " ".join(entry.split()), cue.value


WORDS: dict[str, int] = {}
STARTS: dict[str, int] = {}
PHRASES: dict[str, list[tuple[str, int]]] = {}
"""By their first word, each with a space at both ends."""
UNSPACED: dict[str, int] = {}
for _entry, _cue in _entries():
    if " " in _entry:
        PHRASES.setdefault(_entry.split()[0], []).append((f" {_entry} ", _cue))
    else:
        _table = UNSPACED if is_unspaced(_entry) else STARTS if _entry[-1] == "*" else WORDS
        _table[_entry.rstrip("*")] = _table.get(_entry.rstrip("*"), 0) | _cue

NOW = frozenset(("now", "jetzt", "nun", "maintenant", "ahora", "adesso", "agora"))
"""Beside a day, these set it against an earlier one: "we're on Saturday now"."""
LOOKALIKES = re.compile(r" (?:im|were) out of (?!town)| make it up ")
"""They contain a phrase, and mean something else."""
ADDRESS = re.compile(
    r"(?<![\d:.$€£/-])\b\d{1,4}[a-z]?,? (?:[A-Z][a-z]{2,}|rue|avenue|boulevard)"
    r"|(?i:str\.?|stra(?:ß|ss)e|weg|platz|allee|straat|laan|gatan|vej) \d"
    r"|\b(?i:calle|avenida|plaza|via|piazza|rua|ul\.) \D{3,30}\d"
)
