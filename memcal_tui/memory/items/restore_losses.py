"""Finds what restoring a backup loses of the items. Loads the ORM."""

from sqlmodel import select

from memcal_tui.archive import messages
from memcal_tui.flags import holes
from memcal_tui.store import orm
from memcal_tui.store.database import Database
from memcal_tui.store.tables.flag_tables import FlagRow
from memcal_tui.store.tables.item_tables import ChangeRow, ItemRow


def with_lost_news(current: Database, backup: Database) -> set[int]:
    """The items with changes, flagging messages or holes that the backup does not have."""
    with orm.session(backup) as session:
        kept_changes = set(session.exec(select(ChangeRow.id)))
    with orm.session(current) as session:
        changes = select(ChangeRow.id, ChangeRow.item_id).where(
            ChangeRow.kind != "review", ChangeRow.outcome != "unchanged"
        )
        item_ids = {
            item_id
            for change_id, item_id in session.exec(changes)
            if item_id and change_id not in kept_changes
        }
        flags = session.exec(select(FlagRow.message_id, FlagRow.item_id)).all()
    flagging = (message_id for message_id, _ in flags)
    kept = {message.id for message in messages.by_ids(backup, flagging, hidden_too=True, chars=0)}
    item_ids.update(item_id for message_id, item_id in flags if message_id not in kept)
    item_ids.update(hole.item_id for hole in holes.active(current))
    now, then = plans(current), plans(backup)
    warned = {hole.item_id for hole in holes.active(backup)} & now.keys() & then.keys()
    return item_ids - {item_id for item_id in warned if now[item_id] == then[item_id]}


def count_lost(current: Database, backup: Database) -> int:
    then = plans(backup)
    return sum(bool(plan) and not then.get(item_id) for item_id, plan in plans(current).items())


def plans(db: Database) -> dict[int, str | None]:
    """Every item's plan as it is stored. A merged or withdrawn item has none."""
    with orm.session(db) as session:
        rows = session.exec(select(ItemRow.id, ItemRow.plan))
        return {item_id: plan for item_id, plan in rows if item_id}
