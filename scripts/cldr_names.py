"""Writes language/data/cldr.json from Babel, which takes too long to load at run time."""

import json
from pathlib import Path

from babel import Locale

TARGET = Path(__file__).parents[1] / "memcal_tui" / "language" / "data" / "cldr.json"
LANGUAGES = "ar da de el en es fi fr hi it ja ko nb nl pl pt ru sv tr uk zh".split()


def names(language: str) -> dict[str, dict[str, int]]:
    """Each name to its number. Monday is 0 and January 1."""
    locale = Locale.parse(language)
    return {
        key: {
            name: number
            for context in ("format", "stand-alone")
            for number, name in sorted(table[context][width].items())
            # "3月" is read as a number and a mark.
            if not any(map(str.isdigit, name))
        }
        for key, table, width in (
            ("weekday", locale.days, "wide"),
            ("weekday_short", locale.days, "abbreviated"),
            ("month", locale.months, "wide"),
            ("month_short", locale.months, "abbreviated"),
        )
    }


def document() -> str:
    rows = (f' "{code}": {json.dumps(names(code), ensure_ascii=False)}' for code in LANGUAGES)
    return "{\n" + ",\n".join(rows) + "\n}\n"


if __name__ == "__main__":
    TARGET.write_text(document(), "utf-8")
