"""Words too common to tie a message to an event. Language by language, without their accents."""

from memcal_tui.text import words

_LISTS = (
    """a about above actually add after again against ago ah all almost along already also always
    am amazing an and another any anybody anyone anything anyway are arent around arrive arrives as
    ask asked at attached available away awesome back bad be because been before being below best
    better between big bit booked booking both bring bringing brilliant btw but buy by came can
    cannot cant check cheers com come comes coming confirm confirmation confirmed cool could couldnt
    course customer date day days dear details did didnt do does doesnt doing done dont down dr due
    during each early else email end enough etc even event ever every everybody everyone everything
    example far few find fine first for forward free from full fun fwd get gets getting give go goes
    going gone gonna good got great guys had haha half happy has have havent having he hello help
    her here hers hes hey hi him his hope how however http https i id if ill im in info into is isnt
    it its ive just keep kind know last late least leave left less let lets like link little ll lol
    long look looking looks lot lots love lovely made make makes making many may maybe me mean meet
    message might mine more most mr mrs ms much must my myself name need needs net never new next
    nice no nobody none nope not note nothing now number of off oh ok okay old omg on once one ones
    only onto open or order org other others our ours out over own part people per perfect person
    place plan plans please pleased pls plus pm pretty probably put quick quite re ready really
    regards reminder reply right said same say says scheduled second see seen send sent service set
    shall she shes should since sincerely so some somebody someone something soon sounds start
    starts starting still stuff such super sure take taking team tell than thank thanks that thats
    the their them then there theres these they theyre thing things think this those though thought
    three through til till time times to together told too took total totally try trying two under
    until up us use used ve very via wait want wants warmly was wasnt way we welcome well went were
    weve what whats when where whether which while who whole why will wish wishes with within
    without wont work works would wow www xx yay yeah year years yep yes yesterday yet you youll
    your youre yours youve""",
    """ab aber alle alles als also auch auf aus bei beim bin bis bitte bringen da dabei danke dank
    dann das dass dein deine dem den denn der des dich die dies diese dieser dir doch dort du ein
    eine einem einen einer erst es etwas euch frau freundlichen für ganz geehrte geehrter geht gern
    gerne gibt gleich grüße grüßen gut guten hab habe haben hallo hast hat herr hier ich ihm ihn
    ihnen ihr ihre ihrem ihren ihrer im immer ins ist ja jemand jetzt kann kannst kein keine klar
    komme kommen kommt können liebe lieben lieber machen mal man mehr mein meine meinen mich mir
    mit muss nach nächste nächsten nein nicht nichts noch nur ob oder ohne passt schon sehr sein
    sich sie sind tag termin über um und uns unser unsere unserer viel viele vielen vom von vor war
    weil wenn wer werden wie wieder wir wird wo zu zum zur""",
    """ai alors après au aussi aux avant avec avez avoir avons bien bon bonjour bonne ça ce cela ces
    cest cet cette chez comme cordialement dans de déjà des donc du elle elles en encore est et été
    être faire fait faut il ils jai je la le les leur lui ma madame mais merci mes moi mon monsieur
    ne non nos notre nous ont ou oui par parfait pas peu peut peux plus pour prochain prochaine
    quand que quel qui quoi rendez sa salut sans se sera ses si son sont suis sur ta te tes toi ton
    tous tout toute très trop tu un une va vais vos votre vous""",
    """ahora al algo alguien aquí así bien buenas bueno buenos cita como con cuando del desde días
    donde dos el ella en es esa ese eso esta estamos están estar este esto estoy estimada estimado
    genial gracias ha hace hacer han hasta hay hola jaja jajaja las le lo los mas mi mis mucho muy
    nada ni nos nosotros nuestra nuestro os otra otro para perfecto pero poco por porque próxima
    próximo puede puedes puedo pues quien saludo saludos ser sin sobre solo su sus también tenemos
    tengo tiene tienes toda todo todos tus una uno unos usted vale vamos ver voy ya yo""",
    """abbiamo agli ai alla alle allora anche ancora bene buongiorno che chi ci ciao col cosa così
    dai dal dalla degli dei della delle di dopo dove ed fare gentile già gli grazie ho io lei mia
    mio molto nel nella noi per perché però più poi prossima prossimo qua quando quello questa
    questo qui saluti sei sempre siamo sono sua sul sulla suo ti tra tua tuo tutti tutto vi voi""",
    """agora ainda ao aos aqui até bem boa bom com das depois dia ela ele eles em então essa esse
    estou eu fazer foi gente isso já lá mais meu minha muito na não nas nem num numa obrigada
    obrigado oi olá onde pela pelo pode pra quem seu sim só sua tá também tem tenho tudo uma vai
    você vocês vou""",
    """aan als ben bedankt beste bij daar dag dan dat deze dit een eens even gaan gaat geen goed
    graag groet groeten heb hebben heeft het hij hoe hoi iemand ik jij jullie kan komt leuk maar
    mij mijn moet naar niet nog nu om ons onze ook op over toch tot uit uw van veel voor volgende
    wat weer wel wij wil zal ze zijn zo""",
    """alla att av bara blir bra det du där efter eller ett fra från för han har hej hon hvad här
    ikke inte jag jeg kl kommer med men mig min när och og också på ska skal som så tack tak till
    var vad vi vil är""",
    """ale bardzo będzie być co czy dla dobry dzień dzięki go jak jest jestem jeszcze już mam mamy
    może nie od oraz pan pani po pozdrawiam przez się są tak tam też tylko wszystko za że""",
    """а без будет бы был была быть вам вас во вот все всем вы да давай для до его ее если есть еще
    же за здравствуйте из или их как когда кто ли меня мне можно мы на надо нам нас не нет но ну он
    она они от очень по пока привет при про спасибо так там тебе тебя то тоже только тут ты уже
    что это""",
    "ama ben bir biz bu çok daha değil gibi için ile merhaba mı sen siz şu tamam var ve yok",
    "我们 你们 可以 没有 什么 一下 一起 这个 那个 谢谢 时间 大家",
    "予定 予約 確認 連絡 時間 니다 습니 세요 합니",
)
COMMON = frozenset(word for listed in _LISTS for word in words(listed))
