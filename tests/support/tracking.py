"""Shorthand for loose ends. Today is Thursday 4 March 2027."""

ASK = "Please send the signed lease by Friday"
FRIDAY, MONDAY = "2027-03-05", "2027-03-08"


def track(life, text=ASK, title="Send the signed lease", kind="todo", sender="Robin",
          thread="flat", from_me=False, **values):  # fmt: skip
    message = life.say(text, thread, sender, from_me=from_me)
    result = life.call("track", kind=kind, title=title, evidence=life.quoting(message), **values)
    life.clock.advance(60)
    return result


def mine(life, text, thread="flat"):
    return life.say(text, thread, "Me", from_me=True)


def listed(life, **filters):
    return {end["id"]: end for end in life.call("loose_ends", **filters)["loose_ends"]}
