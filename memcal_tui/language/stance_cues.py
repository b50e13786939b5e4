"""The wording by which a clause shows its stance. Patterns read lower case without accents."""

import re


def _cue(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{each})" for each in alternatives))


_EDIT = (
    r"(?:mov|chang|updat|reschedul|schedul|remov|delet|renam|sav|creat|not|declin|replac|postpon"
    r"|mak(?!e sure|e it to)|tak|strik|writ|invit|us)(?:e|ing)|(?:set|add|cancel|put|mark|record"
    r"|push|shift|book|switch|drop|pencil|log|fix|correct|bump|swap|extend|block|scrap|enter|jot"
    r"|stick|slot|amend|edit|bring|pull|clear|scratch|pop|redo|nudge|relocate"
    r"|kill|nix|adjust|reset|call (?:\w+ )?off|list (?=\w+ as))(?:\w?ing)?"
    r"|remember that|remind me (?:to|that)|make sure(?=.*\b(?:down|saved|marked|updated|says)\b)"
)
_YOU = r"(?:you|u|ya)"
_ASSISTANT = (
    r"(?:(?:the|my|that|this|another|other|\w+'s) (?:\w+ )?(?:assistant|ai|bot|chatbot|model"
    r""
    r"|agent|llm|brief|briefing|summary|recap|rundown|digest|overview|tool)"
    r"|claude|chatgpt|gpt|gemini|codex|hermes|copilot|siri|alexa"
    r"|memcal|your (?:\w+ ){0,2}(?:message|answer|reply|response|summary|brief|briefing|notes?"
    r"|recap|list|memory|records?|words|version|reminder|output|rundown|info|information|claim))"
)
_SAID = (
    r"(?:said|says?|saying|told|tells?|telling|mention\w*|wrote|written|claim\w*|stat(?:ed|es)"
    r"|report\w*|suggest\w*|thinks?|thought|reckon\w*|insist\w*|list(?:ed|s)|show(?:ed|s|ing)"
    r"|gave|given|answered|replied|confirmed|assured|promised|indicated|noted|quoted|swore"
    r"|believe[sd]?|guessed|informed|reminded|described|explained|put"
    r"|(?:had|has|have|got)(?! to\b)|sent me"
    r"|made (?:it|me|out)|led me|implied|announced|moved|changed|marked|recorded|came up with"
    r"|pointed out)"
)
_SUBJECT = (
    r"(?:i|we|you|u|it|that|this|there|they|he|she|the|my|our|his|her|their|any\w*|every\w*)\b"
)
_WH = (
    r"(?:what|when|where|who|whom|whose|which|why|how|wat|wht|waht|wut|wen|whn|wher|whre|were's"
    r"|hwo)(?:'?s|'re|'d|'ll)?\b"
)
_PREDICATE = (
    r"(?:\w+(?:ed|ing|ly|day)|now|not|still|back|on|off|at|this|next|for|tonight|tomorrow|held|set"
    r"|over|also|just|down|due|new|gonna|def|a|the|my|our|that|\d\w*)"
)
"""What follows "is" in a statement. Any other word there may be a question's subject."""
_OUTSIDE = (
    r"(?:wife|husband|partner|\w*friend|buddy|mate|mom|mum|dad|mother|father|brother|sister|son"
    r"|daughter|cousin|neighbou?r|boss|manager|colleague|coworker|roommate|host|organi[sz]er|coach"
    r"|teacher|doctor|dentist|receptionist|office|clinic|school|airline|restaurant|venue|club|team"
    r"|guy|lad|other|group|e?mail|text|invite|invitation|ticket|letter|website|flyer|voicemail)s?"
)
"""Sources that are plainly not an assistant."""

LEAD_IN = re.compile(
    r"^(?:(?:hey|hi|hello|ok|okay|so|and|also|oh|um+|uh+|hm+|well|wait|sorry|btw|anyway|then|now"
    r"|but|actually|just|please|pls|plz|kindly|quick question|quick q|question|fyi|by the way"
    r"|thanks|thank you|thx|cheers|great|cool|good|nice|perfect|alright|morning|lol|ugh|ah|yo"
    r"|again|one more thing|heads up|yes|yeah|yep|yup|sure|no|nope|right|correct|exactly"
    r"|claude|hermes|gemini|codex|memcal)(?:[^\w']+|$)|[\W_]+)*"
)
AGREES = _cue(r"\b(?:yes|yeah|yep|yup|sure|ok|okay|correct|exactly|please)\b")
REPORTS = _cue(
    rf"\b{_YOU}(?:'ve|'d|'re| have| had| were| are| did)?(?: (?:\w+ly|just|also|already|earlier"
    rf"|still|once|even|keep|kept|seem to|seemed to|been))* {_SAID}\b",
    rf"\b{_ASSISTANT}(?:'s)?(?: \w+){{0,3}}? {_SAID}\b",
    rf"\b(?:according to|per|going by|based on|from|by|quoting|to quote) {_ASSISTANT}",
    rf"\bin (?!memcal){_ASSISTANT}",
    rf"\b(?:according to|per|going by|quoting|to quote|from) {_YOU}\b",
    r"\byour (?:\w+ ){0,2}(?:answer|reply|response|words|summary|claim|message|suggestion|guess)\b",
    rf"^(?:assistant|{_ASSISTANT}):",
    r"\bdu (?:hast|hattest|sagtest|meintest|schriebst)\b|\b(?:hast|meintest|sagtest) du\b.*gesagt",
    r"\blaut dir\b|\b(?:tu|vous) (?:m')?(?:as|avais|avez) (?:dit|ecrit)|\b(?:selon|d'apres) toi\b",
    r"\b(?:dijiste|decias|has dicho|segun tu|hai detto|voce (?:me )?(?:disse|falou)|je zei)\b",
    r"ты (?:сказал|говорил|писал)|你(?:刚才|之前|昨天)?(?:说|說|告诉)|(?:あなた|君)[はが].*言",
)
MENTIONS_ASSISTANT = _cue(
    rf"\b(?:{_YOU}|your|yours|ur|{_ASSISTANT}|du|dein\w*|tu|ton|toi)\b|你|あなた",
    r"\b(?:this|our|earlier|previous|last|other) (?:chat|conversation|session|answer|reply)\b",
    r"\b(?:above|the (?:answer|reply|response|output)|pasted?|pasting|copied)\b",
    # Whatever is quoted may be an assistant, unless it is a person or a known outside source.
    rf"\b(?:according to|going by|per|based on) (?:the|my|this|that|what)\b"
    rf"(?!(?: \w+)? {_OUTSIDE}\b)",
    rf"\b(?:the|my|this|that|\w+day'?s) (?:(?!{_OUTSIDE}\b|from\b)[\w']+ ){{1,3}}"
    r"(?:says?|said|show(?:s|ed)|list(?:s|ed)|reads?|claim(?:s|ed)|told|gave|thinks|mention\w+)\b",
    r"\b(?:i was (?:shown|given)|i got told|(?:was|is|'s) (?:listed|shown|showing))\b",
)
ASSISTANTS_VOICE = _cue(
    r"\b(?:would you like me to|(?:do you )?want me to|anything else i can|happy to help|as an ai"
    r"|let me know if (?:you need|you'?d like|there'?s anything)|hope (?:this|that) helps)\b"
)
"""Gives away a pasted reply, also one from an assistant that memcal never saw."""
ADDRESSES = _cue(
    rf"\b{_YOU} (?:can|could|should|may|must|need|have to|'ll|will|know|missed|get|have a)\b",
    rf"\b{_YOU}(?:'?re| are) aware\b",
    rf"\b(?:for|thank|tell|telling|told|let|letting|like|want|need|ask|see|give|gave) {_YOU}\b"
    r"(?! \w+ed\b)",
    r"\b(?:for your|(?:in|to|into|on) (?:memcal|your (?:calendar|notes|records|list)))\b",
)
"""Ways of mentioning the assistant that put no words in its mouth."""
DISMISSES = _cue(
    r"\b(?:ignore|forget|never mind|despite|contrary to|wrong|mistaken?|stale|outdated|incorrect"
    r"|out of date|mixed up)\b|^not\b"
)
POINTS_BACK = _cue(
    r"^\W*(?:(?:just |exactly |at least )?(?:as|like|according|per|going|based)|because|since)\b",
    r"\b(?:that'?s|that is|that was|this is|which is|is|was) what\b",
    r"^(?:or )?so \w+ (?:said|told|say|tell|claim)|\b(?:said|told me) (?:so|that|this)\W*$"
    r"|\b(?:those|these) (?:were|are)\b",
)
REQUESTS = _cue(
    rf"(?:can|could|would|will|won't|can't) {_YOU}(?: (?:please|pls|just|also|kindly|maybe"
    rf"|possibly|quickly|go ahead and|be able to|mind|be so kind as to|do me a favou?r and))*"
    rf" (?:{_EDIT})\b",
    rf"(?:mind|any chance {_YOU} (?:can|could)|(?:do {_YOU} think|i wonder if|(?:i was )?wondering"
    rf" if) {_YOU} (?:can|could)|do {_YOU} mind|(?:is it|would it be) possible (?:for you )?to"
    rf"|(?:can|could|may) i (?:get|ask|trouble) {_YOU} to|why don't {_YOU}"
    rf"|(?:(?:it|i)(?:'d| would) (?:be \w+|\w+ it) )?if {_YOU}(?: could|'d| would)?)"
    rf"(?: please| just)? (?:{_EDIT}|moved|changed)\b",
    r"(?:kannst|konntest|wurdest) du\b.*\b(?:verschieben|andern|eintragen|absagen|verlegen)\b",
    r"(?:peux|pourrais|pouvez)[- ](?:tu|vous) (?:\w+ )?(?:deplacer|changer|ajouter|annuler|mettre)",
    r"(?:puedes|podrias) (?:mover|cambiar|anadir|agregar|cancelar|poner)",
)
FAVOUR = _cue(rf"(?:can|could|would|will) {_YOU} (?:please |pls )?")
COMMANDS = _cue(rf"(?:let'?s |go ahead and )?(?:{_EDIT})\b(?! (?:is|was)\b)")
SUGGESTS = _cue(
    rf"(?:(?:can|could|shall) we|can i|how about|what about we) (?:\w+ )?(?:{_EDIT}|get)\b"
)
OPENS_QUESTION = _cue(
    _WH,
    r"(?:is|iz|are|was|wuz|were|does|did|has)(?:n'?t)?\b|ain'?t\b|d'?you\b",
    rf"(?:am|r|do|don'?t|have|haven'?t|had|should|shouldn'?t|shall|can|can'?t|could|would|will"
    rf"|won'?t|may|must) {_SUBJECT}",
    r"(?:will|would|should|could|can) (?!be\b|is\b)\w+ (?:\w+ )?(?:be|still|start|happen|work)\b",
    r"any(?: \w+|thing|one|body)\b",
    r"know (?:if|whether|when|where)\b|true (?:that|or false)\b",
    r"(?:wo|wann|wer|warum|ist|sind|findet|fallt|wurde|stimmt es|weisst du|est-ce|ou est|quand"
    r"|pourquoi|(?:tu sais|sais-tu)|donde|cuando|sabes|sigue|por que|a que hora|dove|quando|sai"
    r"|onde|sera que|waar|wanneer|czy|где|когда)\b",
)
ONLY_SOUNDS_LIKE_ONE = _cue(
    r"(?:what|when|where) (?:i|we|he|she|they)\b|(?:has|have|was|is) (?:to|been|now|moved|going)\b",
    r"(?:what|when|where|who):|which (?:means|is why)\b|did (?:some|a)\b",
    r"were (?:\w+ing|at|on|in|all|gonna)\b",
)
INQUIRES = _cue(
    r"^(?:tell me|show|list|check|double.?check|look|find|search|verify|confirm|see|ask"
    r"|give me|explain|summari[sz]e|read|help me|let me know|lmk|remind me(?! to\b| that\b))\b",
    rf"\b(?:(?<!\bi )know|wonder\w*|curious|sure|remember|recall|forg[eo]t|check\w*|ask\w*"
    rf"|idea|clue|see|dunno|idk|confirm\w*|out|unsure|unclear|me) (?:if|whether|{_WH})",
    r"^(?:i'm |i am |i was )?(?:just )?(?:checking|confirming|making sure|wondering|to confirm"
    r"|to check|to be sure|double.?checking)\b|\b(?:want|need|like)(?:ed)? to (?:check|know|confirm"
    r"|verify|make sure)\b",
    r"^make sure(?!.*\b(?:down|saved|marked|updated|says)\b)",
    rf"\b(?:{_WH}|(?:work|figure|find) out)(?: \w+){{0,2}} (?:is|are|was|did|do|does) (?:it|we"
    rf"|i)\b",
    r"\b(?:question is|asked me|asking(?! around)|asks)\b",
    r"\b(?:y/n|t/f|yes/no|yay or nay)\b|\bor (?:not|what|no|nah)\W*$|[吗嗎呢か까]\W*$",
)
POLITE_TAG = re.compile(rf"(?:(?:would|will|could|can|won'?t) {_YOU}(?: please)?|please)\W*")
TAG = re.compile(
    r"(?:(?:is|was|isn'?t) (?:that|this|it) (?:still |really )?(?:right|correct|true|so|the case"
    r"|accurate|current|on|the plan)|(?:is|are|was|were|do|does|did|has|have|wo|ca)(?:n'?t)?"
    r" (?:it|we|they|i|he|she|that)(?: not)?|right|correct|yes|yeah|no|eh|innit|true|really|or not"
    r"|or what|ya|yea|yep|huh|ok\?|oder|non|ne|nicht wahr|n'est-ce pas|verdad|cierto|vero"
    r"|toch|(?:am i|have i got that|did i get that) (?:right|wrong)"
    r"|(?:(?:can|could) you |please )?(?:confirm|check|verify)(?: that| this| it)?|true or false"
    r"|correct me if\b.*|yes or no|are you sure|or (?:is|was|did|has|am|are|have)\b.*)\W*"
)
RUN_ON_TAG = _cue(
    r"\b(?:right|rite|correct|yeah?|yes|no|eh|huh|innit|ne|oder|non|verdad|vero|toch"
    r"|(?:is|was|are|were|did|does|has|have)(?:n'?t)? (?:it|we|they))$"
)
MAY_ASK = _cue(
    # With no punctuation, a question can begin in the middle of a clause.
    r"(?<!thing )(?<!news )(?<!plan )(?<!problem )\b(?:is|was|did|does|has|will)(?:n'?t)? "
    r"it\b(?!')",
    r"\b(?:are|r|did|do|should|can) (?:we|i|they)\b|\bis (?:that|this) (?:right|true|correct|ok)",
    rf"\b(?:is|was) (?:the |my |our )?(?!{_PREDICATE}\b)\w+ (?:still|on|at|\w+day|cancell?ed)\b",
    rf"(?<=\w )(?<!guess )(?<!know )(?<!is )(?<!'s )(?<!thats )\b{_WH}",
    # Any word of inquiry, however it is used.
    r"\b(?:question|query|confirm|verify|clarif\w+|check(?:ing)?|wonder\w*|confus\w+|curious|unsure"
    r"|unclear|uncertain|recall|can'?t remember|(?<!before )i forget|true|accurate)\b",
    # Verb before subject, in German, Dutch and French.
    r"^(?!und|aber|also)[a-z]+(?:en|t|e) (?:wir|ich|du|ihr|es|jullie)\b",
    r"\w-(?:t-)?(?:il|elle|nous)\b",
    r"^(?!.*\b(?:is|are|it'?s|we'?re|i'?m)\b).*\bstill\b|\bthen$",
    r"^(?:directions|route|map|navigate|weather|forecast|traffic|distance|eta|parking|status of"
    r"|trains?|buses|(?:best|fastest|quickest) (?:way|route)|\w+ near)\b",
    r"\b(?:trying to (?:remember|recall|work out|figure)|under the impression|my understanding"
    r"|i (?:take it|gather|presume|understand)|confirmation (?:that|of|on))\b",
)
NOT_YET_SO = _cue(
    r"^(?:don'?t|do not|never|no need to)\b(?! (?:(?:let me )?forget|worry))",
    r"^(?:draft|compose|translate|rephrase|reword|proofread|write (?:\w+ )?(?:an?|to|me)"
    r"|say(?! hi)|offer"
    r"|propose|suggest)\b",
    r"\b(?:would|could|may(?! \d)(?<!\d may)|wouldn'?t|\w+'d)\b(?<!nobody could)"
    r"(?! (?:like|love|appreciate|you|u|not)\b)",
    r"\b(?:wants? to|wanna|hoping|tempted|debating|leaning|rumou?r|ideally|in theory|prefer\w*"
    r"|rather(?! than)|option|possib\w+|chance|tentativ\w+|pending|depend\w*)\b",
    r"\b(?:propos|suggest|discuss|float)(?:ed|es|ing)\b|\btalk\w* (?:of|about)\b|\babout \w+ing\b",
)
"""Wishes, ideas, texts to be written and things not to be done: they name a value, and no more."""
AFTERTHOUGHT = re.compile(
    r"(?:i (?:think|guess|believe|hope)|maybe|probably|(?:i'?m )?not (?:\S+ )?sure|or not|jk"
    r"|just kidding|never ?mind|nvm|scratch that)(?: (?:so|though|tho|anyway))?\W*"
)
SUPPOSES = _cue(
    r"\bif\b(?! (?:you (?:can|could|would|don'?t mind|get|have)|possible|that'?s ok))",
    r"\b(?:unless|whether|suppose|supposing|assuming|assume|imagine|pretend|hypothetical\w*"
    r"|for example|let'?s say|in case(?! you)|provided|as long as|in the event)\b",
    r"\b(?:wenn|falls|ob|s'il(?! (?:te|vous) plait)|если)\b|(?:^|\b(?:se|saber|savoir) )si \w|如果",
)
HEDGES = _cue(
    r"\b(?:maybe|perhaps|might|probably|possibly|presumably|supposedly|iirc|afaik|not sure|unsure"
    r"|pretty sure|hopefully|could be|may (?:be|have|move)|as far as i|last i (?:heard|knew)"
    r"|thinking (?:of|about)|considering|vielleicht|peut-etre|quizas?|tal vez|creo que"
    r"|ich (?:glaube|dachte)|je (?:crois|pense)|acho que|forse|prob|prolly|likely|dunno|idk)\b",
    r"(?:^|\bi(?:'d| would)? )(?:think|thought|guess(?! wh)|believe|reckon|hope|wish|doubt"
    r"|suspect|feel like|seem to|could have sworn|was told|read that)\b",
    r"^still\b|(?<!sure )\bit (?:says|said)\b|^(?:we|you) still\b|[{}]|\w\": ",
)
ALTERNATIVES = _cue(r"\w or \w")
CONTRASTS = _cue(
    r"^\W*(?:but|however|actually|no|nope|wrong|except|in fact|really|instead|correction|aber"
    r"|mais|pero)\b",
    r"\b(?:actually|in fact|wrong|incorrect|outdated|out of date|has since|though)\b",
)
HAS_VERB = _cue(
    r"\b(?:is|are|was|were|am|has|have|got|will|can'?t|won'?t|starts?|ends?|says?|said|\w{3,}ed)\b",
    r"\w'(?:s|re|m|ve|ll)\b",
)
