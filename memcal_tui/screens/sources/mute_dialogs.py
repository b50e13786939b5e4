"""Mutes and exclusions."""

from collections.abc import Callable
from functools import partial

from memcal_tui.api.owner import privacy
from memcal_tui.api.owner.privacy import Rule, Ruled
from memcal_tui.api.views.row_types import Archived
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.dialogs.pickers import choose
from memcal_tui.screens.sheet import Cells, Column, Prose, Row, Sheet
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.styled_text import Key, dim, warn
from memcal_tui.text import one_line

_MUTED = "Stored and searchable by you, but it never flags or reaches an assistant or model."
_EXCLUDED = "Not stored from now on. 'memcal purge' erases what is there already."
MEANING = f"Muted: {_MUTED}\n\nExcluded: {_EXCLUDED}"
_DONE = {"mute": "Muted", "exclude": "Excluded"}


def rules_sheet(home: Home, limit: int) -> Sheet:
    ruled = privacy.rules(home.db)
    rows = []
    for entry in ruled[:limit]:
        kind = "sender" if entry.label == entry.target else f"thread {entry.target}"
        rule = _DONE.get(entry.rule, entry.rule).lower()
        cells = Cells((entry.label, dim(kind), warn(rule) if entry.rule == "exclude" else rule))
        rows.append(Row((cells,), entry.target, entry, entry.label))
    empty = ("Nothing is muted. ", Key("add_rule"), " mutes or excludes a sender or a thread.")
    columns = Column(1), Column(), Column()
    return Sheet("Muted and excluded", rows, "", columns, empty, len(ruled) > limit)


def _setting(home: Home, target: str, rule: Rule) -> Callable[[], object]:
    return partial(privacy.set_rule, home, target, rule)


async def mute_from(app: Shell, message: Archived) -> bool:
    targets = {"thread": (f"T{message.thread}", message.thread_name)}
    if not message.from_me and (message.address or message.sender):
        targets["sender"] = message.address or message.sender, message.sender or message.address
    rules: dict[Rule, str] = {"mute": _MUTED, "exclude": _EXCLUDED}
    choices = [
        ((target, name, rule), f"{rule.title()} the {kind}: {one_line(name, 40)}", meaning)
        for rule, meaning in rules.items()
        for kind, (target, name) in targets.items()
    ]
    if not (chosen := await choose(app, "Mute or exclude", choices)):
        return False
    target, name, rule = chosen
    done = f"{_DONE[rule]} {one_line(name, 40)}."
    job, undo = _setting(app.home, target, rule), _setting(app.home, target, "unmute")
    return await app.decide(job, done, undo)


async def lift(app: Shell, ruled: Ruled) -> None:
    undo = _setting(app.home, ruled.target, "exclude" if ruled.rule == "exclude" else "mute")
    done = f"Lifted the rule on {one_line(ruled.label, 40)}."
    await app.decide(_setting(app.home, ruled.target, "unmute"), done, undo)


class RuleForm(Form):
    def __init__(self) -> None:
        fields = [
            Field(
                "target", "Who", example="an address, number, exact name, or a thread such as T9"
            ),
            Field("rule", "Rule", "mute", offers=list(_DONE)),
        ]
        super().__init__("Mute or exclude", [Prose(dim(MEANING.replace("\n\n", "\n")))], fields)

    async def submit(self) -> bool:
        target, typed = self.typed("target"), self.typed("rule").lower()
        if typed not in _DONE:
            raise Refusal("The rule is 'mute' or 'exclude'.")
        job = _setting(self.home, target, "mute" if typed == "mute" else "exclude")
        undo = _setting(self.home, target, "unmute")
        await self.memcal.carry_out(job, f"{_DONE[typed]} {one_line(target, 40)}.", undo)
        return True
