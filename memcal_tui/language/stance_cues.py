"""The wording by which a clause shows its stance. Patterns read folded text.

In a pattern, `<name>` stands for a phrase of `_PHRASES`, or else for the word list `stance.name`.
"""

import re
from functools import cache, cached_property

from memcal_tui.language import lexicon
from memcal_tui.precomputed import fixed_pattern, precomputed


class StanceCue:
    """Any of several patterns. Compiled at first use: a plain question needs few of them.

    `needs` is a short pattern without which none can match, to put off compiling a long one.
    """

    def __init__(self, *alternatives: str, needs: str | None = None) -> None:
        self._needs = StanceCue(needs) if needs else None
        self._source = "|".join(f"(?:{pattern})" for pattern in alternatives)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return fixed_pattern(_expanded(self._source))

    def match(self, text: str) -> re.Match[str] | None:
        return self.pattern.match(text) if self._may_match(text) else None

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self.pattern.fullmatch(text)

    def search(self, text: str, begin: int = 0) -> re.Match[str] | None:
        return self.pattern.search(text, begin) if self._may_match(text) else None

    def _may_match(self, text: str) -> bool:
        return self._needs is None or self._needs.search(text) is not None


@precomputed
def _expanded(source: str) -> str:
    return re.sub(r"<([a-z_]+)>", lambda name: _expansion(name[1]), source)


@cache
def _expansion(name: str) -> str:
    if name in _PHRASES:
        return f"(?:{_expanded(_PHRASES[name])})"
    if name == "edit_verbs":
        verbs = sorted(map(re.escape, lexicon.entries("stance.edit_verbs")))
        silent_e = "|".join(verb[:-1] for verb in verbs if verb.endswith("e"))
        others = "|".join(verb for verb in verbs if not verb.endswith("e"))
        return rf"(?:(?:{silent_e})(?:e|ing)|(?:{others})(?:\w?ing)?)"
    if name == "outside_sources":
        nouns = sorted(map(re.escape, lexicon.entries("stance.outside_sources")))
        return rf"(?:{'|'.join(nouns)})s?\b"
    return lexicon.alternatives(f"stance.{name}")


_PHRASES = {
    "edit": r"(?!(?:pull|bring) up\b|(?:update|bring) me\b|update (?:on|about)\b"
    r"|schedule (?:for|of)\b|including)<edit_verbs>\b"
    r"|find (?:me )?(?:an?|some|\d+) (?:\w+ )?(?:time|slot|minutes|hours?) (?:for|to|on)\b"
    r"|have (?:my|the|this|that|it) (?:\w+ ){0,3}(?:start|end|begin|go from) (?:at|on|\d+)"
    r"|mak(?!e sure|e it to)(?:e|ing)\b|call (?:\w+ )?off\b|list (?=\w+ as)|remember that\b"
    r"|(?:plan|place) (?:an?|it|this|that)\b|<reminder>"
    r"|make sure(?: (?:to|you) (?:<edit_verbs>\b|<reminder>)"
    r"|(?=.*\b(?:down|saved|marked|updated|says)\b))",
    # "Remind me of the address" and "remind me when it is" ask.
    "reminder": r"<reminding_verbs> (?:me|us) (?:to|that|at|on|in|by|before|after|every|each|\d\w*"
    r"|tomorrow|tonight|today|later|next|this|an? \w+ (?:before|ahead)|\w+day)\b"
    r"|(?:remind|alert|notify) (?:me|us)(?: (?:of|about|for)\b|(?= (?:my|the|our)\b))"
    r"(?! (?:[\w']+ ){0,2}<detail_words>| <question_word>| (?:<agenda_modifiers> )*<agenda_words>"
    r"| any\b|.*\b(?:is|are|again)\W*$)"
    r"|<reminding_verbs> (?:me|us) (?:when it(?:'?s| is) time\b|<notice>)"
    r"|(?:(?:tell|inform) me|let me know) (?:(?:(?:at \d\S*(?: ?[ap]m)?|tomorrow|tonight|later) )?"
    r"to (?!wh)\w|(?:at \d\S*(?: ?[ap]m)?|tomorrow|tonight) that\b|<notice>)"
    r"|(?:give|send|get) me an? (?:\w+ )?<reminder_words>",
    "notice": r"(?:\w+ ){1,3}(?:minute|min|hour|day|week)s? (?:before|ahead|prior|in advance)\b",
    "assistant": r"(?:the|my|that|this|another|other|\w+'s) (?:\w+ )?<assistant_kinds>"
    r"|<assistant_names>|your (?:\w+ ){0,2}<assistant_output>",
    "said": r"<saying_verbs>|(?:had|has|have|got)\b(?! to\b)",
    "question_word": r"<question_words>(?:'(?:s|re|d|ll)\b)?",
    "predicate": r"<predicates>|\w+(?:ed|ing|ly|day)\b|\d\w*",
    "i_want": r"(?:(?:i|we)(?:'d| would)? )?(?:just |also |really )?(?:need|want|like)",
}

LEAD_IN = StanceCue(r"^(?:(?:<lead_ins>|u[mh]+|hm+)(?:[^\w']+|$)|<assistant_names>,\W*|[\W_]+)*")
AGREES = StanceCue("<agreement>")
REPORTS = StanceCue(
    r"<you>(?:'ve|'d|'re| have| had| were| are| did)?(?: (?:\w+ly|just|also|already|earlier"
    r"|still|once|even|keep|kept|seem to|seemed to|been))* <said>",
    r"\b<assistant>(?:'s)?(?: \w+){0,3}? <said>",
    r"\b(?:according to|per|going by|based on|from|by|quoting|to quote) <assistant>",
    r"\bin (?!memcal)<assistant>",
    r"\b(?:according to|per|going by|quoting|to quote|from) <you>",
    r"\byour (?:\w+ ){0,2}(?:answer|reply|response|words|summary|claim|message|suggestion|guess)\b",
    r"^(?:assistant|<assistant>):",
    r"<you_said>|\b(?:hast|meintest|sagtest) du\b.*gesagt|(?:あなた|君)[はが].*言",
    needs=r"<you>|<your>|<assistant_kinds>|<assistant_names>|<you_said>|君",
)
MENTIONS_ASSISTANT = StanceCue(
    r"<you>|<your>|\b<assistant>",
    r"\b(?:this|our|earlier|previous|last|other) (?:chat|conversation|session|answer|reply)\b",
    r"\b(?:above|the (?:answer|reply|response|output)|pasted?|pasting|copied)\b",
    # Whatever is quoted may be an assistant, unless it is a person or a known outside source.
    r"\b(?:according to|going by|per|based on) (?:the|my|this|that|what)\b"
    r"(?!(?: \w+)? <outside_sources>)",
    r"\b(?:the|my|this|that|\w+day'?s) (?:(?!<outside_sources>|from\b)[\w']+ ){1,3}"
    r"(?:says?|said|show(?:s|ed)|list(?:s|ed)|reads?|claim(?:s|ed)|told|gave|thinks|mention\w+)\b",
    r"\b(?:i was (?:shown|given)|i got told|(?:was|is|'s) (?:listed|shown|showing))\b",
)
ASSISTANTS_VOICE = StanceCue("<assistants_voice>")
ADDRESSES = StanceCue(
    r"<you> (?:can|could|should|may|must|need|have to|'ll|will|know|missed|get|have a)\b",
    r"\b(?:you|u|ya)(?:'?re| are) aware\b",
    r"\b(?:for|thank|tell|telling|told|let|letting|like|want|need|ask|see|give|gave) <you>"
    r"(?! \w+ed\b)",
    r"\b(?:for your|(?:in|to|into|on) (?:memcal|your (?:calendar|notes|records|list)))\b",
)
"""Ways of mentioning the assistant that put no words in its mouth."""
DISMISSES = StanceCue(r"<dismissals>|^not\b")
POINTS_BACK = StanceCue(
    r"^\W*(?:(?:just |exactly |at least )?(?:as|like|according|per|going|based)|because|since)\b",
    r"\b(?:that'?s|that is|that was|this is|which is|is|was) what\b",
    r"^(?:or )?so \w+ (?:said|told|say|tell|claim)|\b(?:said|told me) (?:so|that|this)\W*$"
    r"|\b(?:those|these) (?:were|are)\b",
)
REQUESTS = StanceCue(
    r"(?:(?:can|could|would|will|won't|can't) <you>(?: <request_softeners>)*(?: help(?: me)?"
    r"(?: to)?)?|(?:mind|any chance <you> (?:can|could)|(?:do <you> think|i wonder if|(?:i was )?"
    r"wondering if) <you> (?:can|could)|do <you> mind"
    r"|(?:is it|would it be) possible (?:for you )?to"
    r"|(?:can|could|may) i (?:get|ask|trouble) <you> to|why don't <you>|<i_want> <you> to"
    r"|(?:it|i)(?:'d| would) (?:be \w+|\w+ it) if (?:<you>|we)(?: could|'d| would)?"
    r"|if <you>(?: could|'d| would)?)(?: please| just)?) (?:<edit>|(?:moved|changed)\b)",
    r"<request_openers>.*<requested_edits>",
    needs=r"<you>|\b(?:mind|possible|if)\b|<request_openers>",
)
FAVOUR = StanceCue(r"(?:can|could|would|will) <you> (?:please |pls )?")
COMMANDS = StanceCue(
    r"(?:let'?s |go ahead and |help me (?:to )?)?<edit>(?! (?:is|was)\b)",
    # After a name that addresses the assistant.
    r"(?!<subjects>|(?:don'?t|never|might|maybe)\b)\w+ (?:please )?<reminder>",
)
WANTS = StanceCue(r"(?=i\b)<i_want> to ")
"""Before a command, it is as good as one: "I'd like to cancel"."""
ASKS_FOR_REMINDER = StanceCue(
    r"(?:<i_want>|can i (?:get|have)) "
    r"(?:an? (?:\w+ )?<reminder_words>|to be (?:reminded|notified|alerted)\b)",
    # What follows is the errand, even if that is to ask something.
    r"(?:make sure (?:to|you) )?remind (?:me|us) to (?:ask|check|see|find out|confirm)\b"
    r"(?: (?:\w+ )?if\b)?",
    r"(?:make sure (?:to|you) )?(?=alert|notify|remind|tell|let|give|send|get|inform)<reminder>",
)
FINDS = StanceCue(
    r"(?:(?:can|could|would|will) <you> (?:please )?|<i_want> (?:<you> )?to )?"
    r"(?:find|locate|look (?:for|up)|search(?: for)?|pull up|bring up|open|get"
    r"|check(?= (?:my|the) calendar and)) "
    r"(?!out\b|me\b|if\b|whether\b|<question_word>)"
)
THEN_EDITS = StanceCue(
    r"(?:^|\b(?:and|then) )(?:then |please |also )*(?:(?:can|could) <you> (?:please )?)?"
    r"(?!(?:note|use|take|write|bring|pull|save)\b)<edit>"
    r"(?: (?:\w+ ){0,2}?(?:it|them|that|those|one)\b|\W*$)",
    r"\bcalendar (?:and|then) (?:then |please )*<edit>",
)
"""With `FINDS` before it, one instruction: "find the dinner and delete it"."""
SUGGESTS = StanceCue(
    r"(?:(?:can|could|shall) we|can i|how about|what about we) (?:\w+ )?(?:<edit>|get\b)",
    needs=r"^(?:can|could|shall|how about|what about) ",
)
OPENS_QUESTION = StanceCue(
    "<question_word>|<question_openers>",
    r"(?:is|iz|are|was|wuz|were|does|did|has)(?:n'?t)?\b|ain'?t\b|d'?you\b",
    r"(?:am|r|do|don'?t|have|haven'?t|had|should|shouldn'?t|shall|can|can'?t|could|would|will"
    r"|won'?t|may|must) <subjects>",
    r"(?:will|would|should|could|can) (?!be\b|is\b)\w+ (?:\w+ )?(?:be|still|start|happen|work)\b",
    r"any(?: \w+|thing|one|body)\b",
    r"know (?:if|whether|when|where)\b|true (?:that|or false)\b",
)
ONLY_SOUNDS_LIKE_ONE = StanceCue(
    r"(?:what|when|where) (?:i|we|he|she|they)\b|(?:has|have|was|is) (?:to|been|now|moved|going)\b",
    r"(?:what|when|where|who):|which (?:means|is why)\b|did (?:some|a)\b",
    r"were (?:\w+ing|at|on|in|all|gonna)\b",
)
INQUIRES = StanceCue(
    r"^(?:<lookup_verbs>|notify me (?:of|about)\b|(?:<showing_verbs>|<i_want>) "
    r"(?:<agenda_modifiers> )*(?:<agenda_words>|<detail_words>)(?! (?:is|was|to|\w+ed)\b))",
    r"^(?:open|display|view|get(?= (?:my|the) next)) (?:<agenda_modifiers> )*<agenda_item>",
    r"(?:\b(?<!\bi )know|<knowing_verbs>) (?:if\b|whether\b|<question_word>)",
    r"^(?:i'm |i am |i was )?(?:just )?(?:checking|confirming|making sure|wondering|to confirm"
    r"|to check|to be sure|double.?checking|(?:look|search)ing for|trying to find)\b",
    r"\b(?:want|need|like)(?:ed)? (?:<you> )?to (?:check(?! out| in\b)|know|confirm|verify"
    r"|make sure|tell me|show|look (?:up|for|at)|search|locate|view|hear (?:about|more)"
    r"|find (?:out|my|the|an? event)"
    r"|(?:see|get|hear) (?:<agenda_modifiers> )*(?:<agenda_words>|<detail_words>))\b",
    r"^<i_want> (?:<agenda_modifiers> |some |an? )*<detail_words> (?:about|on|of|for|regarding)\b",
    r"^make sure(?! (?:to|you) <edit_verbs>)(?!.*\b(?:down|saved|marked|updated|says)\b)",
    r"(?:<question_word>|\b(?:work|figure|find) out)(?: \w+){0,2} (?:is|are|was|did|do|does) (?:it"
    r"|we|i)\b",
    r"\b(?:question is|asked me|asking(?! around)|asks)\b",
    r"\b(?:y/n|t/f|yes/no|yay or nay)\b|\bor (?:not|what|no|nah)\W*$|[吗嗎呢か까]\W*$",
)
NAMES_A_LISTING = StanceCue(
    r"(?:<agenda_modifiers> )*(?:<agenda_words>(?:\W*$| (?:from|for|on|in|of|at|between|with|during"
    r"|after|before|today|tomorrow|tonight|this|next|coming up|scheduled|planned|set for)\b)"
    r"|(?:information|info|details?|update|more|time|location|date) (?:about|on|of|for|regarding)\b"
    r"(?! (?:\w+ ){1,4}to\b)"
    r"|(?:calendar|<agenda_item>) (?:<agenda_words>|details|list|info)\b"
    r"|(?<=next )<agenda_item>\W*$)"
    r"(?!.*(?:\b(?:now|instead|every|off)\b|: ))"
)
"""With no verb, it is typed as into a search box: "meetings from 20 to 25 june"."""
POLITE_TAG = StanceCue(r"(?:(?:would|will|could|can|won'?t) <you>(?: please)?|please)\W*")
TAG = StanceCue(
    r"(?:(?:is|was|isn'?t) (?:that|this|it) (?:still |really )?(?:right|correct|true|so|the case"
    r"|accurate|current|on|the plan)|(?:is|are|was|were|do|does|did|has|have|wo|ca)(?:n'?t)?"
    r" (?:it|we|they|i|he|she|that)(?: not)?|<tags>|<set_off_tags>|ok\?"
    r"|(?:am i|have i got that|did i get that) (?:right|wrong)"
    r"|(?:(?:can|could) you |please )?(?:confirm|check|verify)(?: that| this| it)?"
    r"|correct me if\b.*|or (?:is|was|did|has|am|are|have)\b.*)\W*"
)
RUN_ON_TAG = StanceCue(
    r"(?:<tags>|\brite|\b(?:is|was|are|were|did|does|has|have)(?:n'?t)? (?:it|we|they))$"
)
MAY_ASK = StanceCue(
    # With no punctuation, a question can begin in the middle of a clause.
    r"(?<!thing )(?<!news )(?<!plan )(?<!problem )\b(?:is|was|did|does|has|will)(?:n'?t)? "
    r"it\b(?!')",
    r"\b(?:are|r|did|do|should|can) (?:we|i|they)\b|\bis (?:that|this) (?:right|true|correct|ok)",
    r"\b(?:is|was) (?:the |my |our )?(?!<predicate>)\w+ (?:still|on|at|\w+day|cancell?ed)\b",
    r"(?<=\w )(?<!guess )(?<!know )(?<!is )(?<!'s )(?<!thats )<question_word>",
    r"<inquiry_words>|\b(?<!before )i forget\b",
    # After a name that addresses the assistant.
    r"^\w+ (?:(?:please )?(?:(?:tell|give) me|(?:show|list) (?:me|my|the|all))"
    r"|(?:is|are) there|am i)\b",
    # Verb before subject, in German, Dutch and French.
    r"^(?!und|aber|also)[a-z]+(?:en|t|e) (?:wir|ich|du|ihr|es|jullie)\b",
    r"\w-(?:t-)?(?:il|elle|nous)\b",
    r"^(?!.*\b(?:is|are|it'?s|we'?re|i'?m)\b).*\bstill\b|\bthen$",
    r"^(?:<search_openers>|(?:best|fastest|quickest) (?:way|route)\b|\w+ near\b)",
)
NOT_YET_SO = StanceCue(
    r"^(?:don'?t|do not|never|no need to)\b(?! (?:(?:let me )?forget|worry))",
    r"^(?:<composing_verbs>|(?:write (?:\w+ )?(?:an?|to|me)|say(?! hi))\b)",
    r"\b(?:would|could|may(?! \d)(?<!\d may)|wouldn'?t|\w+'d)\b(?<!nobody could)"
    r"(?! (?:like|love|appreciate|you|u|not)\b)",
    r"<wishes>|\brather\b(?! than)|\btalk\w* (?:of|about)\b",
    r"\babout (?!meeting\b)\w+ing\b",
)
"""Wishes, ideas, texts to be written and things not to be done: they name a value, and no more."""
AFTERTHOUGHT = StanceCue(
    r"(?:<afterthoughts>|(?:i'?m )?not (?:\S+ )?sure)(?: (?:so|though|tho|anyway))?\W*"
)
SUPPOSES = StanceCue(
    r"\bif\b(?! (?:you (?:can|could|would|don'?t mind|get|have)|possible|that'?s ok))",
    r"<conditions>|\bin case\b(?! you)",
    r"\bs'il\b(?! (?:te|vous) plait)|(?:^|\b(?:se|saber|savoir) )si \w",
)
HEDGES = StanceCue(
    r"<hedges>|(?:^|\bi(?:'d| would)? )(?:<believing_verbs>|guess\b(?! wh))",
    r"^still\b|(?<!sure )\bit (?:says|said)\b|^(?:we|you) still\b|[{}]|\w\": ",
)
ALTERNATIVES = StanceCue(r"\w or \w")
CONTRASTS = StanceCue(r"^\W*<contrast_openers>|<contrasts>")
HAS_VERB = StanceCue(r"<plain_verbs>|\b\w{3,}ed\b|\w'(?:s|re|m|ve|ll)\b")
