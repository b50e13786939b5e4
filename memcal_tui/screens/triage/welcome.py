"""What stands in place of the plans until there are some."""

from memcal_tui.home import Home
from memcal_tui.screens.sheet import BLANK, Cells, Column, Prose, Row, Sheet, fixed
from memcal_tui.screens.styled_text import Key, bold, dim, good

_STORY = (
    "Poker is on Saturday, and your assistant knows it.",
    "The group moves it to Sunday. memcal collects the messages; no model runs.",
    "You ask where poker is. The assistant is warned that the plan may have changed, and reads "
    "the messages before it answers.",
    "Its correction appears here, with the evidence, for you to confirm or reject.",
    "At night dream reviews whatever is left, if you have chosen a model.",
)


def welcome_sheet(home: Home) -> Sheet:
    from memcal_tui.assistants import connect

    steps = [
        ("demo", False, "Try the demo", "an invented week; no account or network"),
        ("add_source", bool(home.config.sources), "Add a source", "mail, a calendar or a chat"),
        (
            "who",
            bool(home.config.owner.aliases),
            "Say who you are",
            "so that your words count as yours",
        ),
        (
            "connect",
            bool(connect.status(home)),
            "Connect an assistant",
            "so that each turn gets the brief",
        ),
        (
            "model",
            home.config.has("model"),
            "Choose a model",
            "or none: then nothing is sent anywhere",
        ),
        ("publish", home.config.has("publish"), "Reach your phone", "publish plans to a calendar"),
    ]
    rows = [fixed(Prose("memcal warns your assistant when a plan may have changed."))]
    for flow, done, name, remark in steps:
        cells = Cells((good("✓") if done else dim("○"), bold(name), dim(remark)))
        rows.append(Row((cells,), flow, flow))
    keys = (Key("open"), dim(" starts a step. No plans yet: "), Key("new"), dim(" adds one."))
    return Sheet("Welcome", [*rows, fixed(Prose(keys))], columns=(Column(), Column(), Column(1)))


def story_sheet() -> Sheet:
    steps = [fixed(Prose(text, dim(f"{n}  ")), BLANK) for n, text in enumerate(_STORY, 1)]
    return Sheet("How it works", steps)
