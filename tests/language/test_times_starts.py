"""The starts that messages support. All are said on Thursday 4 March 2027 unless a test says."""

from zoneinfo import ZoneInfo

from memcal_tui.language.times.reading import Held, Reading, read_starts
from tests.support.times import NOW, SATURDAY, ZONE, listed, messages, moment, table


def starts(texts, held=SATURDAY, at=NOW, earlier=(), zone=ZONE):
    plan = Held(moment(held, zone), None, [moment(one) for one in earlier]) if held else None
    return listed(read_starts(messages(texts, at), plan, zone), zone)


@table("""
    do 6 instead => 03-06T18:00
    can we do 6? => 03-06T18:00
    half 7 => 03-06T19:30
    half seven ok? => 03-06T19:30
    let's say quarter to nine => 03-06T20:45
    ten past 7 then => 03-06T19:10
    430 => 03-06T16:30
    make it 730 => 03-06T19:30
    how about seven thirty => 03-06T19:30
    7ish? => 03-06T19:00
    7.30 works better for me => 03-06T19:30
    9 works => 03-06T21:00
    9 it is => 03-06T21:00
    pushed our table to 9 => 03-06T21:00
    table is now at 8.45 => 03-06T20:45
    no make it 6 => 03-06T18:00
    moved to 19:00 => 03-06T19:00
    starts at 9 now, bring chips => 03-06T21:00
    kickoff is 7 not 8 => 03-06T19:00
    we're starting at 10 => 03-06T22:00
    make it 1am => 03-07T01:00
    midnight instead => 03-07T00:00
    noon instead => 03-06T12:00
    12 noon => 03-06T12:00
    at 9 in the morning => 03-06T09:00
    at 6, sorry I mean 7 => 03-06T19:00
    I won't get there until 9 => 03-06T21:00
    delayed until 9:15 => 03-06T21:15
    8 -> 9pm => 03-06T21:00
    can't do 8, 9? => 03-06T21:00
    8 is too early. 9:30? => 03-06T21:30
    dont be late, we start at 7 => 03-06T19:00
    See you at 7, Jordan => 03-06T19:00
    looks like 9 now => 03-06T21:00
    New time: 6:15 => 03-06T18:15
    Time: 7 => 03-06T19:00
    could we start at 7 instead of 8 => 03-06T19:00
    they only had 9:15 so I took it => 03-06T21:15
    they could only do 9 => 03-06T21:00
    is 9 ok => 03-06T21:00
    would 9 work for everyone? => 03-06T21:00
    I changed the booking to 7 => 03-06T19:00
    table for 6 at 7 => 03-06T19:00
    7 o'clock then => 03-06T19:00
    how does 7 sound => 03-06T19:00
    make it half past => 03-06T20:30
    let's say quarter to => 03-06T19:45
    7 at mine then => 03-06T19:00
    No, just later. Be at the gate for 10. I've told Dev. => 03-06T22:00
    please be there for 7 => 03-06T19:00
    it's 9 or nothing => 03-06T21:00
    come for 7 => 03-06T19:00
    they are grand with it. 9 so, same cage => 03-06T21:00
    sorted with the ref. 7 throw in. Thumbs up if you can travel => 03-06T19:00
    we are going with a 7 kick off => 03-06T19:00
""")
def test_a_new_hour_keeps_the_day(text, meant):
    assert starts(text) == meant


@table("""
    Sunday instead => 03-07T20:00
    poker is moving to sunday => 03-07T20:00
    Saturday is out. Sunday? => 03-07T20:00
    can't do saturday can we do sunday => 03-07T20:00
    Saturday doesn't work, how about Friday => 03-05T20:00
    not Saturday, Sunday => 03-07T20:00
    Sunday not Saturday => 03-07T20:00
    instead of Saturday let's meet Sunday => 03-07T20:00
    moved from Saturday to Sunday => 03-07T20:00
    Saturday's game is now on Monday => 03-08T20:00
    tomorrow, same time => 03-05T20:00
    same time next week => 03-13T20:00
    push it to next week => 03-13T20:00
    next Saturday instead => 03-13T20:00
    the monday after => 03-08T20:00
    the following Saturday => 03-13T20:00
    the Friday before => 03-05T20:00
    Tuesday next week => 03-09T20:00
    can we do next week? say Wednesday => 03-10T20:00
    a week on Friday => 03-12T20:00
    a week tomorrow => 03-12T20:00
    two weeks today => 03-18T20:00
    the 13th instead => 03-13T20:00
    moved to March 20th => 03-20T20:00
    moved to 3/20 => 03-20T20:00
    moved to 4/3 => 04-03T20:00
    Jordan called this morning, it's moved to Sunday => 03-07T20:00
    I'm away Saturday, back on Sunday so let's do Monday => 03-08T20:00
    It was Saturday, now Sunday => 03-07T20:00
    was thinking Sunday => 03-07T20:00
    all day Sunday => 03-07
    Sunday evening => 03-07T20:00
    Sunday morning =>
    postponed until Monday => 03-08T20:00
    Come round Good Friday => 03-26T20:00
    I'm good friday => 03-05T20:00
    locked in. april fools day, same time => 04-01T20:00
    Sorry I can't make Saturday - could we try Sunday => 03-07T20:00
    Sat is no good for me, sun? => 03-07T20:00
    swap Saturday for Sunday? => 03-07T20:00
    Sundays from now on => 03-07T20:00
    let's do the weekend after, Saturday => 03-13T20:00
    move it to next weekend => 03-13T20:00
    I can do Friday, Sunday or Monday => 03-05T20:00 03-07T20:00 03-08T20:00
    Moved to Sunday.⏎⏎Open Mon-Fri 9am-5pm => 03-07T20:00
    Sunday was too busy so we're keeping Saturday => 03-06T20:00
    I have work on Friday so Sunday would be better => 03-07T20:00
    Monday's a holiday so let's play on Sunday instead => 03-07T20:00
    the game has been cancelled and rescheduled for Sunday => 03-07T20:00
""")
def test_a_new_day_keeps_the_hour(text, meant):
    assert starts(text) == meant


@table("""
    Sunday at 6 => 03-07T18:00
    Friday at 7 or Sunday at 5 => 03-05T19:00 03-07T17:00
    Friday or Sunday at 7 => 03-05T19:00 03-07T19:00
    Sunday at 6 or 7 => 03-07T18:00 03-07T19:00
    Moving to Sunday. Same place. We start at 6. => 03-07T18:00
    Sunday 6-9pm => 03-07T18:00
    Sunday from 6 to 9 => 03-07T18:00
    Sunday between 6 and 7 => 03-07T18:00
    Sunday 11-1pm => 03-07T11:00
    Sunday brunch at 11 => 03-07T11:00
    Sunday at 6, done by 9 => 03-07T18:00
    Sunday at 6 until 11 => 03-07T18:00
    Sunday at 6. RSVP by Friday. => 03-07T18:00
    Sunday at 6, let me know by tomorrow noon => 03-07T18:00
    moved from 8 to 9 => 03-06T21:00
    move my 8pm to 6 => 03-06T18:00
    moved from Saturday 8pm to Sunday 6pm => 03-07T18:00
    Sunday at 6 (was Saturday at 8) => 03-07T18:00
    was 8, now 7 => 03-06T19:00
    WAS: PA 418, Sat, Mar 6, 8:00 PM⏎NOW: PA 422, Sat, Mar 6, 9:35 PM, arriving 11:20 PM => 03-06T21:35
    Old time: Saturday 8pm⏎New time: Sunday 5pm => 03-07T17:00
    The 20:00 from Leeds on Saturday 6 March will no longer run. We moved you to the 19:15. => 03-06T19:15
    Date: Sunday, March 7⏎Time: 6:00 PM => 03-07T18:00
    Your appointment on March 6 at 8:00 PM has been rescheduled to March 9 at 4:30 PM => 03-09T16:30
    Sunday 6pm⏎> Friday at 5pm => 03-07T18:00
    doors 6, show at 7 on Sunday => 03-07T19:00
    can't do Saturday at 8, Sunday at 8? => 03-07T20:00
    still Saturday but at 7 => 03-06T19:00
    Sunday at 6, not 7 => 03-07T18:00
    2027-03-09T18:30 => 03-09T18:30
    Sunday 14 March at 6pm => 03-14T18:00
    Saturday 14 March at 6pm =>
    in two hours => 03-04T13:00
    tonight at 9 => 03-04T21:00
    sunday at 6. no wait, 7 => 03-07T19:00
    I'm in court on Saturday so I'll come through on Monday 8 March at 3pm instead => 03-08T15:00
    I'll pop through on Monday at 3pm instead => 03-08T15:00
    sunday at 6, sorry, 7pm => 03-07T19:00
    sunday at 6, actually monday => 03-08T18:00
    shame, sunday was better =>
    poker moved to sundy 7pm => 03-07T19:00
    pushed back a week folks => 03-13T20:00
    pushed back a week due to snow => 03-13T20:00
    Moved to Sunday. See you Sunday at 6 => 03-07T18:00
    Sunday works. Sunday at 6 then => 03-07T18:00
    Moved to Sunday 14 March. We start on Sunday at 6 => 03-14T18:00
    Saturday at 8 has been moved to Saturday 13 March => 03-13T20:00
    I have a call tomorrow morning. could we say 3 instead? => 03-06T15:00
    tomorrow morning is hard. 3 instead? => 03-06T15:00
    they put a call in tomorrow morning. 3 instead? => 03-05T15:00
    3-5 works but 4-5 is better => 03-06T16:00
    we have the afternoon, 1300 to 1900 => 03-06T13:00
    moving it to the evening. Let's put it at 6:30 pm => 03-06T18:30
    Flight 701 isn't operating on 6 March. You are on 707, wheels up 22:20 => 03-06T22:20
    on sundya at 3 => 03-07T15:00
    move it back to 9 => 03-06T21:00
    move it back one day => 03-07T20:00
    that's not right it should be Sunday => 03-07T20:00
    can't you move it to 9? => 03-06T21:00
    I was wrong the game is at 9 => 03-06T21:00
    switch the away game to Sunday => 03-07T20:00
    move it from Saturday at 8 to Sunday from 2 to 3 => 03-07T14:00
    moved from Saturday to Sunday 2-3pm => 03-07T14:00
    move it to 11 00 am => 03-06T11:00
    change it to next month on the 5th => 04-05T20:00
    moving to May, probably the 8th => 05-08T20:00
    moving to May =>
    übernächsten Montag => 03-15T20:00
    2027-03-09T18:30:00+01:00 => 03-09T12:30
    my 6am bailed, can you come for 8 tomorrow => 03-05T20:00
    moving the year end party to Sunday => 03-07T20:00
    the party was rescheduled for Sunday => 03-07T20:00
    Sunday at Casa De La Luna, half 7 => 03-07T19:30
""")
def test_days_and_hours_pair_as_the_text_pairs_them(text, meant):
    assert starts(text) == meant


@table("""
    half an hour later => 03-06T20:30
    an hour earlier? => 03-06T19:00
    push it back a week => 03-13T20:00
    can we push back 30 mins => 03-06T20:30
    push it back 30 => 03-06T20:30
    push it an hour => 03-06T21:00
    bring it forward an hour => 03-06T19:00
    move it up by 15 minutes => 03-06T19:45
    move it forward an hour => 03-06T19:00 03-06T21:00
    delayed by an hour and a half => 03-06T21:30
    postponed for two weeks => 03-20T20:00
    postponed by a month => 04-06T20:00
    the day after => 03-07T20:00
    a day earlier => 03-05T20:00
    the week after => 03-13T20:00
    Sunday, an hour later => 03-07T21:00
    a week later at 7 => 03-13T19:00
    an hour later, so 9 => 03-06T21:00
    delay Saturday's game by 2 hours => 03-06T22:00
    the 8pm game is delayed 45 min => 03-06T20:45
    we'll start 15 minutes late => 03-06T20:15
    push ours back a week, to Saturday 13 March at 3pm => 03-13T15:00
    she and I have agreed you will begin an hour earlier than the posters say => 03-06T19:00
    yeah it got worse. bumping it a day, same gate same hour => 03-07T20:00
    they lost our slot but can give us the hour after or nothing => 03-06T21:00
""")
def test_shifts_count_from_the_plan(text, meant):
    assert starts(text) == meant


@table("""
    not Sunday =>
    can't do Friday =>
    Friday doesn't work =>
    Friday or Sunday won't work =>
    I can't do Friday or Sunday =>
    Friday at 7 is no good =>
    can't do Friday's game at 7 =>
    NOT moving to 9 =>
    we are not moving it from Saturday to Sunday =>
    don't push it back an hour =>
    no poker on Sunday =>
    Friday? No. =>
    I'm busy on Sunday =>
    Sunday I'm working, sorry =>
    anything but Friday =>
    it was at 7 last time =>
    we played last Friday =>
    it ends at 11 =>
    I have to leave by 10 =>
    I can stay until 11 =>
    please reply by Friday =>
    any time after 6 =>
    my 2pm meeting ran over =>
    I'm running 10 minutes late =>
    I'll be there in 10 minutes =>
    please arrive 15 minutes early =>
    it takes 2 hours =>
    we're at 9 Birch Road =>
    we're at 9 birch road =>
    meet at 730 Clarence =>
    934 16th St =>
    on 5th Avenue =>
    it's on the 3rd floor =>
    Zoe's 7th birthday =>
    table for 6 =>
    make it 6 people =>
    we're down to 5 =>
    we're up to 7 now =>
    there will be 6 of us =>
    it's $7.30 each =>
    buy-in is 10 =>
    tickets are 12.50 =>
    moved to room 7 =>
    moved to gate 12 =>
    call me at 555-1230 =>
    call me at 415 555 1230 =>
    call +1 (415) 555-0730 =>
    we won 3-1 =>
    for ages 7-9 =>
    I ate 1/2 of it =>
    open 24/7 =>
    she turns 7 =>
    version 2.10 is out =>
    https://example.org/2027/03/09/7pm =>
    the sun is out and I sat down =>
    may I bring 2 friends =>
    the Christmas party was fun =>
    good evening all =>
    it was hard on the first day you know =>
    moved to Saturday 8th =>
    If it rains, we'll move to Sunday =>
    Last time we moved to Sunday and nobody came =>
    Sunday is my mom's birthday =>
    I'll let you know tomorrow =>
    thanks for today! =>
    24 hours notice is needed =>
    bring some hats and sun protection =>
    it's like 400ish calories =>
    my cousin is visiting the city in 5 days =>
    he told her and she quit the next day =>
    ok =>
    have a good weekend, see you next week =>
    I'll begin an hour earlier at work =>
    shall we get drinks the hour before? =>
    be there for 10 minutes =>
    the table will be at the back for 6 =>
    there should be enough in there for 6 =>
    9 so far, more to come =>
    only 2 start, the rest are subs =>
    the fair runs through Monday =>
""")
def test_other_roles_and_other_numbers_give_no_start(text, meant):
    assert starts(text) == meant


@table("""
    still on for Saturday at 8 => 03-06T20:00
    see you Saturday => 03-06T20:00
    8 is fine => 03-06T20:00
    not moving to 9, still 8 => 03-06T20:00
    Saturday's game is at Jordan's => 03-06T20:00
""")
def test_restating_the_plan_reaffirms_it(text, meant):
    assert starts(text) == meant


@table("""
    can we move to Sunday? | sure, 6? | ok => 03-07T18:00
    6pm? | and Sunday rather than Saturday => 03-07T18:00
    Sunday at 6 | make it 7 => 03-07T19:00
    Sunday at 6 | actually Monday => 03-08T18:00
    Sunday at 6 | half an hour later? => 03-07T18:30
    an hour later? | ok an hour later => 03-06T21:00
    an hour later? | another half hour later => 03-06T21:30
    Friday at 7 or Sunday at 5? | the second one => 03-07T17:00
    Friday at 7 or Sunday at 5? | first one please => 03-05T19:00
    Sunday at 5 or Friday at 7? | the later one => 03-07T17:00
    Friday at 7 or Sunday at 5? | the latter => 03-07T17:00
    Friday at 7 or Sunday at 5? | Sunday => 03-07T17:00
    Friday at 7 or Sunday at 5? | can't do Friday => 03-07T17:00
    Friday at 7 or Sunday at 5? | not the first one => 03-07T17:00
    Friday at 7 or Sunday at 5? | 5 works => 03-07T17:00
    A) Friday 7pm B) Sunday 5pm C) Monday 6pm | hmm | ok fine, B => 03-07T17:00
    A) Saturday 8pm B) Sunday 5pm | ok fine, B => 03-07T17:00
    A: Friday 7pm⏎B: Sunday 5pm | let's go with A => 03-05T19:00
    1. Friday 7pm⏎2. Sunday 5pm | option 2 => 03-07T17:00
    1) Friday 7pm⏎2) Sunday 5pm | 2 => 03-07T17:00
    Saturday or Sunday? | the second => 03-07T20:00
    Could do Sunday 6pm (A) or Monday 7pm (B) | B => 03-08T19:00
    Friday or Sunday? | either, at 6 | Sunday then => 03-07T18:00
    Sunday? | no, can't =>
    could we do sunday? | no sorry, doesnt work =>
    Sunday? | Sunday doesn't work =>
    Sunday? | no | Monday? | yes => 03-08T20:00
    Sunday at 6? | no problem => 03-07T18:00
    Sunday at 6? | can't wait => 03-07T18:00
    Sunday morning? | 9? => 03-07T09:00
    Sunday at 6 | wouldn't miss it, I'll come down the night before => 03-07T18:00
    at 2 instead? | 2 in 4.02 is fine => 03-06T14:00
    Tuesday 16 March at 6pm | Tuesday is great => 03-16T18:00
    moves to Sunday | scratch that, back to the original plan => 03-06T20:00
    moved to Sunday at 6 | great, I'll shop tomorrow => 03-07T18:00
    moved to Sunday at 6 | ok. I work until 5 => 03-07T18:00
    moved to Sunday at 6 | cool, I'll pick you up at 5:30 => 03-07T18:00
""")
def test_later_messages_build_on_earlier_ones(text, meant):
    assert starts(text) == meant


@table("""
    lieber Sonntag um halb acht => 03-07T19:30
    Samstag geht nicht, Sonntag? => 03-07T20:00
    Freitag kann ich nicht =>
    wir haben es von Samstag auf Sonntag verschoben => 03-07T20:00
    19 Uhr statt 20 Uhr => 03-06T19:00
    eine halbe Stunde später => 03-06T20:30
    wir verschieben um eine Woche => 03-13T20:00
    Sonntagabend um 7 => 03-07T19:00
    morgen früh um 9 => 03-05T09:00
    am 12.3. um 18.30 Uhr => 03-12T18:30
    Mi, 10.03.2027, 18:30 => 03-10T18:30
    nicht Samstag, sondern Sonntag => 03-07T20:00
    Viertel vor acht => 03-06T19:45
    Guten Morgen, Tisch für 6 Personen ist reserviert =>
    plutôt dimanche à 19h30 => 03-07T19:30
    c'est reporté à demain soir 21h => 03-05T21:00
    dimanche au lieu de samedi => 03-07T20:00
    je ne peux pas vendredi =>
    une demi-heure plus tard => 03-06T20:30
    décalé d'une heure => 03-06T21:00
    mardi prochain à sept heures et demie => 03-09T19:30
    le 12 mars de 18h à 20h => 03-12T18:00
    mejor el domingo a las siete y media => 03-07T19:30
    el viernes no puedo =>
    mañana por la mañana a las 9 => 03-05T09:00
    se pasa del sábado al domingo => 03-07T20:00
    media hora más tarde => 03-06T20:30
    a las nueve menos cuarto => 03-06T20:45
    el domingo de 6 a 9 de la tarde => 03-07T18:00
    facciamo domenica alle 7 e mezza => 03-07T19:30
    spostato a domani sera alle 21 => 03-05T21:00
    venerdì non posso =>
    mezz'ora più tardi => 03-06T20:30
    domenica dalle 18 alle 20 => 03-07T18:00
    spostata dalle 20 alle 21 => 03-06T21:00
    mudou para domingo às 19h => 03-07T19:00
    sexta não dá =>
    amanhã às sete e meia da noite => 03-05T19:30
    meia hora mais tarde => 03-06T20:30
    pode ser na terça às 18h30? => 03-09T18:30
    liever zondag om half acht => 03-07T19:30
    vrijdag kan ik niet =>
    verplaatst van zaterdag naar zondag => 03-07T20:00
    een half uur later => 03-06T20:30
    morgenavond om kwart over zeven => 03-05T19:15
    日曜の午後7時半に変更 => 03-07T19:30
    3月12日 19時 => 03-12T19:00
    改到周日晚上七点 => 03-07T19:00
    일요일 오후 7시 30분 => 03-07T19:30
    в воскресенье в 19:00 => 03-07T19:00
    söndag kl 19 => 03-07T19:00
    w niedzielę o 19:00 => 03-07T19:00
    sunnuntaina klo 19 => 03-07T19:00
    pazar saat 19:00 => 03-07T19:00
    रविवार 7 बजे => 03-07T19:00
""")
def test_other_languages(text, meant):
    assert starts(text) == meant


@table("""
    Sunday at 3pm PT => 03-07T18:00
    3pm London time => 03-06T10:00
    Sunday 15:00 UTC+1 => 03-07T09:00
    3pm ET / 12pm PT => 03-06T15:00
    March 20 at 3pm (CET) => 03-20T10:00
    April 3 at 3pm Berlin time => 04-03T09:00
    push it back two weeks => 03-20T20:00
""")
def test_a_stated_zone_and_daylight_saving(text, meant):
    assert starts(text) == meant


@table("""
    party on Sunday => 03-07
    dinner at 7 => 03-04T19:00
    breakfast on Friday at 7 => 03-05T07:00
    Friday at 8 => 03-05T20:00 03-05T08:00
    your 3pm appointment on Friday is confirmed => 03-05T15:00
    Sunday dinner at mine on the 14th, 5:30 => 03-14T17:30
    trip from March 12 to the 14th => 03-12
    set a meeting on Monday from 10am to noon => 03-08T10:00
    Check-in: Friday, March 12, 2027 3:00 PM⏎Check-out: Sunday, March 14, 2027 11:00 AM => 03-12T15:00
    I want to check out the zoo on Saturday => 03-06
    Friday 12 March⏎Depart Leeds 17:15, arrive London 19:31 => 03-12T17:15
    Van on Friday 19 March. Leaving the loading bay 07:30 sharp => 03-19T07:30
    abendessen nächsten freitag, 12.3.? 20 uhr im Lavanderia => 03-12T20:00
    the concert was on 2 March =>
    they want us over Sunday, lasagne, 5. I said yes => 03-07T17:00
    coffee tomorrow after school, 4.15 in town? => 03-05T16:15
    Monday March 8, 0800, on the 4th floor => 03-08T08:00
    Tues 16th half 4 => 03-16T16:30
    Reifenwechsel Mo 15.3. 17:30 => 03-15T17:30
    bake sale on Friday, cakes are 2.50 => 03-05
    dumplings at mine sunday? come whenever after 5 => 03-07T17:00
    dîner chez moi vendredi 12, 20h ? => 03-12T20:00
    apéro le jeudi 25 à 19h30 => 03-25T19:30
    I have the dentist on Friday at 3 => 03-05T15:00
""")
def test_new_plans(text, meant):
    assert starts(text, held=None) == meant


def test_a_weekday_said_of_a_distant_plan_is_the_one_beside_it():
    assert starts("Sunday instead", held="03-27T20:00") == "03-28T20:00"
    assert starts("this Sunday instead", held="03-27T20:00") == "03-07T20:00"
    assert starts("the 12th instead", held="05-10T20:00") == "05-12T20:00"


def test_tomorrow_counts_from_the_message_in_the_plans_zone():
    assert starts("tomorrow", at="03-04T23:50") == "03-05T20:00"
    assert starts("tomorrow", at="03-04T23:50", zone=ZoneInfo("Asia/Tokyo")) == "03-06T20:00"
    assert starts("tomorrow at 7pm", at="03-04T00:20") == "03-05T19:00 03-04T19:00"


def test_am_or_pm_follows_the_plan():
    assert starts("make it 8", held="03-06T09:00") == "03-06T08:00"
    assert starts("make it 8", held="03-06T19:00") == "03-06T20:00"
    assert starts("make it 2", held="03-06T09:00") == "03-06T14:00"
    assert starts("make it 5", held="03-06T06:00") == "03-06T05:00"


def test_an_all_day_plan_stays_so_until_it_is_given_an_hour():
    assert starts("Sunday instead", held="03-06") == "03-07"
    assert starts("a week later", held="03-06") == "03-13"
    assert starts("we only start at 1.30", held="03-06") == "03-06T13:30"
    assert starts("an hour later", held="03-06") == ""


@table("""
    back to the first date => 03-05T19:00
    change it back => 03-06T20:00
    Saturday at 8 | scratch that, back to the original plan => 03-05T19:00
    back to Saturday => 03-06T20:00 03-06T18:00
    we are not going back to the original plan =>
    ok =>
""")
def test_taking_back_restores_a_former_start(text, meant):
    assert starts(text, held="03-07T18:00", earlier=["03-05T19:00", SATURDAY]) == meant


def test_a_reading_names_the_message_behind_each_part():
    said = messages("Sunday? | 6-9pm | ok")
    plan = Held(moment(SATURDAY))
    assert read_starts(said, plan, ZONE) == [
        Reading(moment("03-07T18:00"), 0, 1, moment("03-07T21:00"))
    ]
    assert read_starts(said[:1], plan, ZONE) == [Reading(moment("03-07T20:00"), 0, None)]


def test_an_eager_answer_refuses_nothing():
    assert starts("Sunday at 6pm? | wild horses wouldn't stop me") == "03-07T18:00"
