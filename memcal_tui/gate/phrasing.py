"""The signals in how a message is put, whichever item it may be about."""

from functools import lru_cache

from memcal_tui.gate.cues import Cue
from memcal_tui.gate.remarks import Envelope, Signals
from memcal_tui.gate.text_features import TextFeatures, has_cue

CHANGE, NEGATION, AGREEMENT = Cue.CHANGE.value, Cue.NEGATION.value, Cue.AGREEMENT.value
LOOSE_TIME = (Cue.WEEKEND | Cue.NEXT_WEEK | Cue.PERIOD).value
OUTRIGHT = (Cue.CHANGE | Cue.ARRANGEMENT | Cue.WITHDRAWAL).value
SETTLING = OUTRIGHT | AGREEMENT
TROUBLE = (Cue.CHANGE | Cue.REGRET | Cue.OBSTACLE).value
EXCUSE = (Cue.CHANGE | Cue.WITHDRAWAL | Cue.REGRET).value
UPSET = OUTRIGHT | TROUBLE | (Cue.CONTRAST | Cue.NEGATION).value
"""Any sign that things are not as they were."""
_BEARS_ON_PLANS = UPSET | LOOSE_TIME | AGREEMENT
_OF_PLANS = _BEARS_ON_PLANS | Cue.INVITATION.value
_CHANGE_OR_EXIT, _CONTRAST = (Cue.CHANGE | Cue.WITHDRAWAL).value, Cue.CONTRAST.value
_OTHERS = Cue.OTHERS.value
_PROPOSES = (Cue.INVITATION | Cue.OUTING).value
_BY_CUE = {
    Cue.CHANGE: "change",
    Cue.WITHDRAWAL: "withdrawal",
    Cue.REGRET: "regret",
    Cue.CONTRAST: "contrast",
    Cue.OBSTACLE: "obstacle",
    Cue.ARRANGEMENT: "arrangement",
    Cue.NEGATION: "negation",
    Cue.INVITATION: "proposal",
    Cue.AGREEMENT: "agreement",
    Cue.TOGETHER: "together",
    Cue.OTHERS: "others",
    Cue.NO_PLAN: "past",
}
SHORT_WORDS, _EXPLANATION_WORDS = 20, 25
_PLAN_WORDS = 0.8
"""Log-odds from which words alone, with no cue, may be those of a plan."""


def could_be_planning(features: TextFeatures) -> bool:
    is_plain = features.cues & _OF_PLANS or features.gives_details or features.has_number
    return bool(is_plain) or features.plan_words >= _PLAN_WORDS


def is_plain_change(features: TextFeatures) -> bool:
    """Outright, so that it counts whatever its other words, and whatever came before."""
    cues, times = features.cues, features.times
    if features.words > SHORT_WORDS:
        particulars = times.weekdays, times.dates, times.clocks, features.has_address
        return bool(cues & _CHANGE_OR_EXIT) and any(particulars)
    return bool(cues & _CHANGE_OR_EXIT or (cues & _CONTRAST and (times.weekdays or times.dates)))


def invites(features: TextFeatures) -> bool:
    """It proposes an occasion or an hour, and sets it against nothing."""
    proposes = features.cues & _PROPOSES or (features.times.clocks and features.times.dates)
    return bool(proposes) and not features.cues & (OUTRIGHT | _CONTRAST)


def is_small_talk(features: TextFeatures) -> bool:
    """A lone "sorry", "still" or "Friday" is in any conversation."""
    signs = (features.cues & (UPSET | LOOSE_TIME)).bit_count()
    if features.cues & OUTRIGHT or features.times.clocks or features.has_address:
        return False
    return signs + features.gives_details < 2


def outcome(features: TextFeatures) -> float:
    """How much it reads as the end of a matter: assent, a change and details are a third each."""
    cues = features.cues
    return (bool(cues & AGREEMENT) + bool(cues & UPSET) + features.gives_details) / 3


def signals(features: TextFeatures, envelope: Envelope) -> Signals:
    cues = features.cues
    found = _of_cues(cues).copy()
    found["length"] = min(features.words / _EXPLANATION_WORDS, 1)
    if (
        envelope.follows_talk
        and features.words > _EXPLANATION_WORDS
        and not is_plain_change(features)
    ):
        found["wordy"] = min(features.words / _EXPLANATION_WORDS - 1, 2) / 2
    if not (cues & _BEARS_ON_PLANS or features.gives_details):
        found["aside"] = 1
    if features.plan_words > 0 or not is_plain_change(features):
        found["plan_words"] = features.plan_words
    if features.gives_details:
        found["details"] = 1
    if features.has_number:
        found["number"] = 1
    if features.times.clocks:
        found["clock"] = 1
    if features.has_address:
        found["address"] = 1
    if features.asks:
        found["asks"] = 1
    # "Have to cancel" leaves its object to be understood. "Cancelled the gym" does not.
    if cues & CHANGE and not cues & _OTHERS and all(map(has_cue, features.terms.values())):
        found["bare_change"] = 1
    if envelope.bulk:
        found["bulk"] = 1
    if envelope.from_me and not envelope.is_turn:
        found["from_owner"] = 1
    if envelope.is_turn and (cues & UPSET or features.gives_details):
        found["owner_states"] = 1
    return found


@lru_cache(maxsize=4096)
def _of_cues(cues: int) -> Signals:
    return {"base": 1} | {name: 1 for cue, name in _BY_CUE.items() if cues & cue}
