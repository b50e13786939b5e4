"""What a good model does in the poker story, as steps of a `ScriptedModel`."""

from tests.support.scripted_model import Call

MOVE = "Poker has moved to 9 Birch Road"


def catch_up_and_correct():
    """Uses only what each request shows: the flagged event, then the message and the receipt."""

    def catch_up(request):
        return Call("memcal_catch_up", {"events": [request.last(r"memcal_catch_up (E\d+)")]})

    def correct(request):
        message = request.last(r"(M\d+) [\d:]+ \W+Jordan")
        return _correction(message, receipt=request.last(r'receipt\\*": ?\\*"([^"\\]+)'))

    return [catch_up, correct, "Poker is now at 9 Birch Road."]


def cite_the_prompt():
    return [lambda request: _correction(request.last(r"[Tt]his turn(?: is|,) (M\d+)")), "Noted."]


def _correction(message, **more):
    evidence = [{"message": message, "quote": MOVE}]
    change = {"event": "E1", "set": {"location": "9 Birch Road"}, "evidence": evidence}
    return Call("memcal_correct", change | more)
