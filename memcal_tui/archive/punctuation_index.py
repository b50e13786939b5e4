"""Which blocks of messages hold each sign, and each pair of ASCII signs.

The word index knows no punctuation. With this, a search for `?!` reads only the likely blocks.
"""

from collections.abc import Iterable

from memcal_tui.language.punctuation import BLOCK, signs_by_block, signs_in
from memcal_tui.store.database import Database, json_list, to_json


def add(db: Database, messages: Iterable[tuple[int, str, str]]) -> None:
    """Nothing is ever taken out: a block that is listed in vain is only read in vain."""
    db.insert_rows("INSERT OR IGNORE INTO punctuation", "(?, ?)", signs_by_block(messages))


def blocks_holding(db: Database, typed: Iterable[str]) -> list[int] | None:
    """Those that may hold all of these. None if the index cannot tell."""
    if not (wanted := signs_in(" ".join(typed))):
        return None
    return db.column(
        f"""SELECT block FROM punctuation WHERE signs IN {json_list()}
        GROUP BY block HAVING count(*) = ? ORDER BY block""",
        [to_json(wanted), len(wanted)],
    )


def stretches(blocks: list[int], gap: int) -> list[tuple[int, int]]:
    """The first id, and the id after the last, of each run of blocks with at most such gaps."""
    found: list[tuple[int, int]] = []
    for block in blocks:
        goes_on = found and found[-1][1] >= (block - gap) * BLOCK
        found.append((found.pop()[0] if goes_on else block * BLOCK, (block + 1) * BLOCK))
    return found
