"""Chooses where alerts go besides the app."""

from functools import partial

from memcal_tui.api.owner import alert_settings
from memcal_tui.api.owner.alert_settings import AlertConfig
from memcal_tui.errors import Refusal
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.sheet import Prose
from memcal_tui.screens.shell import Shell

_INTRO = (
    "An alert tells of a lead on a plan within two days, a reminder or a new clash. It names the "
    "plan and quotes no message. On ntfy.sh, anyone who knows a topic's name can read it."
)


async def choose_alerts(app: Shell) -> None:
    if not app.keeps_nothing() and (
        now := await app.attempt(partial(alert_settings.current, app.home))
    ):
        await app.push_screen_wait(AlertsForm(now))


class AlertsForm(Form):
    def __init__(self, now: AlertConfig) -> None:
        fields = [
            Field("desktop", "Desktop", "yes" if now.desktop else "no", offers=("yes", "no")),
            Field("url", "ntfy topic", now.ntfy_url or "", "https://ntfy.example.org/plans"),
            Field("url_command", "Or a command", now.ntfy_url_command or "", "that prints its URL"),
            Field("token", "Token command", now.ntfy_token_command or "", "if it needs a sign-in"),
        ]
        super().__init__("Where alerts go", [Prose(_INTRO)], fields)

    async def submit(self) -> bool:
        desktop, url, url_command, token_command = map(self.typed, self.fields)
        if desktop.lower() not in ("yes", "no"):
            raise Refusal("For the desktop, give yes or no.")
        if url and url_command:
            raise Refusal("Give either the topic's URL or a command.")
        chosen = AlertConfig(
            desktop.lower() == "yes", url or None, url_command or None, token_command or None
        )
        self.remark("Sending a trial alert…")
        await self.memcal.background.read(partial(alert_settings.choose, self.home, chosen))
        outlets = ", ".join(["the app", *chosen.outlets])
        await self.memcal.carry_out(lambda: None, f"Alerts go to {outlets}.")
        return True
