"""The tables `alerts` and `alert_deliveries`. They hold ids: words are chosen at delivery."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from memcal_tui.store.database import Database, json_list, to_json

AlertKind = Literal["lead", "reminder", "clash"]
_BATCH = f"WHERE outlet = ? AND alert_id IN {json_list()}"


class Alert(NamedTuple):
    kind: AlertKind
    item_id: int
    cause: str
    """With the kind and item, what makes it this alert and no other."""
    occurrence: str = ""
    other_id: int | None = None


class Delivery(NamedTuple):
    alert_id: int
    attempt: str | None
    raised_at: float
    alert: Alert


def is_known(db: Database, alert: Alert) -> bool:
    known = "SELECT 1 FROM alerts WHERE kind = ? AND item_id = ? AND cause = ?"
    return bool(db.value(known, alert[:3]))


def last_lead(db: Database, item_id: int) -> tuple[int, float]:
    """The newest message that has been told of, and when."""
    last = """SELECT CAST(cause AS INTEGER), raised_at FROM alerts
        WHERE item_id = ? AND kind = 'lead' ORDER BY id DESC LIMIT 1"""
    message_id, raised_at = db.row(last, [item_id]) or (0, 0.0)
    return message_id, raised_at


def add(db: Database, now: float, alerts: Sequence[Alert], outlets: Sequence[str]) -> None:
    """Those that are new wait for each outlet. Nothing is written if none is."""
    if new := [alert for alert in alerts if not is_known(db, alert)]:
        insert = """INSERT OR IGNORE INTO alerts (kind, item_id, cause, occurrence, other_id,
            raised_at) VALUES (?, ?, ?, ?, ?, ?) RETURNING id"""
        with db.writing():
            alert_ids = [row[0] for alert in new for row in db.rows(insert, [*alert, now])]
            db.run_many(
                "INSERT INTO alert_deliveries (outlet, alert_id) VALUES (?, ?)",
                [(outlet, alert_id) for outlet in outlets for alert_id in alert_ids],
            )


def any_waiting(db: Database, outlet: str) -> bool:
    return bool(db.value("SELECT 1 FROM alert_deliveries WHERE outlet = ? LIMIT 1", [outlet]))


def waiting(db: Database, outlet: str) -> list[Delivery]:
    rows = db.rows(
        """SELECT a.id, d.attempt, a.raised_at, a.kind, a.item_id, a.cause, a.occurrence, a.other_id
        FROM alert_deliveries d CROSS JOIN alerts a ON a.id = d.alert_id
        WHERE d.outlet = ? ORDER BY d.alert_id""",
        [outlet],
    )
    return [Delivery(row[0], row[1], row[2], Alert(*row[3:])) for row in rows]


def set_attempt(db: Database, outlet: str, batch: Sequence[Delivery], attempt: str | None) -> None:
    with db.writing():
        db.run(f"UPDATE alert_deliveries SET attempt = ? {_BATCH}", [attempt, outlet, _ids(batch)])


def finish(db: Database, outlet: str, batch: Sequence[Delivery]) -> None:
    with db.writing():
        db.run(f"DELETE FROM alert_deliveries {_BATCH}", [outlet, _ids(batch)])


def _ids(batch: Sequence[Delivery]) -> str:
    return to_json([delivery.alert_id for delivery in batch])
