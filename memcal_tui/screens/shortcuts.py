"""Every key. `[app.keys]` in config.toml remaps one by its name here."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding, BindingType
from textual.keys import format_key


class Shortcut(NamedTuple):
    keys: str
    label: str
    """Its word in the key bar. Empty keeps it out."""
    help: str
    action: str = ""
    """By default, the action of the same name."""


SHORTCUTS = {
    "help": Shortcut("question_mark,f1", "Help", "List the keys", "app.help"),
    "confirm": Shortcut("y", "Confirm", "Confirm the change"),
    "onward": Shortcut("f", "This and following", "Apply the change to this date and all after it"),
    "series": Shortcut("s", "All", "Apply the change to the whole series"),
    "settle": Shortcut("y", "This is right", "Keep this note as your own word"),
    "reject": Shortcut("n", "Reject", "Reject the change"),
    "reading": Shortcut("o", "Other", "Suggest another time or status"),
    "place": Shortcut("w", "Place", "Fill in the next place that the messages offer"),
    "open": Shortcut("enter", "Open", "Open what is selected"),
    "submit": Shortcut("enter", "Continue", "Go on with what is typed"),
    "offer": Shortcut("ctrl+n", "Take offer", "Fill the field with the next offer"),
    "edit": Shortcut("e", "Correct", "Correct the plan"),
    "unchanged": Shortcut("x", "No change", "Say that nothing shown changes the plan"),
    "other_plan": Shortcut("p", "Other plan", "Say which plan the message is about"),
    "skip_chatter": Shortcut("s", "Skip", "Skip the chatter unread, for all of its plans"),
    "skip_quiet": Shortcut("S", "Skip all", "Skip everything that needs no decision"),
    "skip_bulk": Shortcut("B", "Skip bulk", "Skip all bulk mail"),
    "unfold": Shortcut("f", "Unfold", "Show the folded messages, or fold them again"),
    "all_unchanged": Shortcut("X", "For all plans", "Say so for every plan that they flag"),
    "accept": Shortcut("a", "Link", "Accept a possible link, or link the thread to a plan"),
    "dismiss_link": Shortcut("d", "Unrelated", "Dismiss a possible link"),
    "new": Shortcut("plus,m", "New plan", "Make a plan"),
    "to_do": Shortcut("t", "To-do", "Keep the message as a to-do, or something to wait for"),
    "pick": Shortcut("space", "", "Select the message or thread, or deselect it"),
    "skip": Shortcut("full_stop", "Later", "Go to the next item without deciding"),
    "draft": Shortcut("D", "Draft", "Draft a correction with the model"),
    "mute": Shortcut("M", "", "Mute or exclude the thread or its sender"),
    "history": Shortcut("i", "History", "Show the plan's history and evidence"),
    "remind": Shortcut("r", "Remind", "Set a reminder on the plan or loose end"),
    "merge": Shortcut("m", "Merge", "Merge the plan with another"),
    "link": Shortcut("a", "Link", "Link a thread to the plan"),
    "unlink": Shortcut("d", "Unlink", "Unlink the thread"),
    "earlier": Shortcut("h,left", "Earlier", "Show the week or month before"),
    "later": Shortcut("l,right", "Later", "Show the week or month after"),
    "today": Shortcut("t", "Today", "Show the week from today"),
    "month": Shortcut("v", "Month", "Show the month, or the week again"),
    "add_source": Shortcut("a", "Add source", "Add a source", "app.add_source"),
    "check": Shortcut("r", "Check", "Check the source now"),
    "configure": Shortcut("e", "Settings", "Change the source's settings"),
    "pause": Shortcut("p", "Pause", "Pause or resume the source"),
    "cutoff": Shortcut("b", "Review from", "Choose how far back to review"),
    "secret": Shortcut("s", "", "Sign in again, or replace the source's password or token"),
    "browse": Shortcut("o", "Open link", "Open the link in a browser"),
    "paste": Shortcut("p", "Paste address", "Give the address where the browser ended"),
    "other_flow": Shortcut("d", "Use a code", "Sign in with a device code, or with a browser"),
    "add_rule": Shortcut("M", "Mute", "Mute or exclude a sender"),
    "remove": Shortcut("d", "Remove", "Remove the source, or lift the mute or exclusion"),
    "add_todo": Shortcut("plus,a", "New", "Write a to-do, or something to wait for"),
    "done": Shortcut("x,space", "Done", "Mark the loose end done, or open it again"),
    "drop": Shortcut("d", "Drop", "Drop the loose end"),
    "make_event": Shortcut("m", "Make a plan", "Turn the unsettled plan into an event"),
    "add_note": Shortcut("plus,a", "New note", "Write a note"),
    "restrict": Shortcut("p", "Restrict", "Restrict the note, or lift that"),
    "archive": Shortcut("d", "Forget", "Forget the note, or restore a faded one"),
    "dream_now": Shortcut("r", "Dream now", "Run dream now", "app.dream_now"),
    "inputs": Shortcut("i", "Inputs", "Show what the run sent, and the answers"),
    "model": Shortcut("m", "Model", "Choose a model, or none", "app.model"),
    "calibration": Shortcut("C", "Revert thresholds", "Revert the calibrated thresholds"),
    "connect": Shortcut("a", "Connect", "Connect an assistant", "app.connect"),
    "disconnect": Shortcut("d", "Disconnect", "Disconnect the assistant"),
    "who": Shortcut("W", "", "Say who you are", "app.who"),
    "publish": Shortcut("P", "", "Publish to your phone's calendar", "app.publish"),
    "alerts": Shortcut("A", "", "Choose where alerts go", "app.alerts"),
    "undo_this": Shortcut("U", "Undo this", "Undo the selected change"),
    "filter": Shortcut("slash", "Filter", "Filter the lists, or search the archive"),
    "undo": Shortcut("u,z", "Undo", "Undo your last decision", "app.undo"),
    "copy": Shortcut("c", "", "Copy what is selected"),
    "back": Shortcut("escape", "Back", "Go back"),
    "check_all": Shortcut("R", "", "Check every source now", "app.check_all"),
    "palette": Shortcut("colon,ctrl+p", "", "Open the command palette", "app.palette"),
    "quit": Shortcut("q", "Quit", "Quit", "app.quit"),
    "next_pane": Shortcut("tab", "", "Go to the next pane or field", "app.focus_next"),
    "previous_pane": Shortcut("shift+tab", "", "Go to the one before", "app.focus_previous"),
    "down": Shortcut("j,down", "", "Move down"),
    "up": Shortcut("k,up", "", "Move up"),
    "top": Shortcut("g,home", "", "Go to the top"),
    "bottom": Shortcut("G,end", "", "Go to the bottom"),
    "half_down": Shortcut("ctrl+d,pagedown", "", "Move down half a page"),
    "half_up": Shortcut("ctrl+u,pageup", "", "Move up half a page"),
}
_MOVE_FOCUS = ("next_pane", "previous_pane")
"""They act at once, or keys typed right behind them would go to the pane or field just left."""
SETUP_STEPS = ("add_source", "connect", "model", "dream_now", "who", "publish", "alerts")
"""The palette offers them on every screen."""
TABS = {
    tab: tab.title() for tab in ("triage", "week", "search", "brief", "notes", "dream", "sources")
}
TABS["loose_ends"] = "To do"
SHORTCUTS |= {
    tab: Shortcut(str(digit), "", f"Go to {TABS[tab]}", f"app.go('{tab}')")
    for digit, tab in enumerate(TABS, 1)
}


def bindings(names: str) -> list[BindingType]:
    return [
        Binding(key.keys, key.action or name, key.help, id=name, priority=name in _MOVE_FOCUS)
        for name in names.split()
        for key in [SHORTCUTS[name]]
    ]


def key_names(name: str, remapped: Mapping[str, str]) -> list[str]:
    """The keys as the owner sees them, the main one first."""
    keys = remapped.get(name, SHORTCUTS[name].keys).split(",")
    return [key if key == "enter" else format_key(key.strip()) for key in keys]
