"""The `number_spellings` table: other ways to write the numbers of contacts, rules and the owner.

Stored numbers stay as they were written and spellings are only ever added, so a change of region
cannot lift a mute. Only adding them loads `phonenumbers`.
"""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache

from memcal_tui.store.database import Database, json_list, to_json

_NUMBER = r"\+?(?:[ /().-]{0,3}\d){7,20}"
"""`people.identity` leaves a number with a slash as it was written."""


def spellings(db: Database, identities: Collection[str]) -> set[str]:
    """These identities, and the other spellings of those that are phone numbers."""
    numbers = [key for key in identities if re.fullmatch(_NUMBER, key)]
    others = f"""SELECT spelling FROM number_spellings WHERE number IN {json_list("?1")}
        UNION SELECT number FROM number_spellings WHERE spelling IN {json_list("?1")}"""
    return {*identities, *(db.column(others, [to_json(numbers)]) if numbers else ())}


def add_spellings(db: Database, identities: Iterable[str], own: list[str], zone: str) -> bool:
    """For those that are numbers, and the owner's `own`. Says whether any was new."""
    numbers = {key for key in (*identities, *own) if re.fullmatch(_NUMBER, key)}
    if not numbers:
        return False
    region = _region(own, zone)
    numbers -= {*db.column("SELECT number FROM number_spellings WHERE region = ?", [region])}
    rows = [(number, region, form) for number in numbers for form in _spelled(number, region)]
    db.run_many("INSERT INTO number_spellings (number, region, spelling) VALUES (?, ?, ?)", rows)
    return bool(rows)


def _region(own: list[str], zone: str) -> str:
    """Where national numbers belong: by the owner's number, else zone, else locale. Or empty."""
    for number in own:
        if number.startswith("+"):
            import phonenumbers

            with suppress(phonenumbers.NumberParseException):
                code = phonenumbers.parse(number).country_code or 0
                return phonenumbers.region_code_for_country_code(code)
    locales = " ".join(os.environ.get(name, "") for name in ("LC_ALL", "LC_TELEPHONE", "LANG"))
    return _zone_region(zone) or "".join(re.findall(r"_([A-Z]{2})\b", locales)[:1])


@cache
def _zone_region(zone: str) -> str:
    from importlib import resources

    folder = resources.files("tzdata") / "zoneinfo"
    regions = (folder / "zone.tab").read_text("utf-8")
    # A former name, such as Asia/Calcutta, links to the one that is listed.
    links = (folder / "tzdata.zi").read_text("utf-8")
    for name in zone, *re.findall(rf"(?m)^L (\S+) {re.escape(zone)}$", links):
        if listed := re.search(rf"(?m)^(\w\w)\t\S+\t{re.escape(name)}(?!\S)", regions):
            return listed[1]
    return ""


def _spelled(written: str, region: str) -> set[str]:
    import phonenumbers

    readings = []
    for text in written, "+" + written.removeprefix("00"):
        with suppress(phonenumbers.NumberParseException):
            readings.append(phonenumbers.parse(text, region or None))
    # Digits alone are taken for a foreign number only if they make a valid one.
    likely = readings[: 2 if written.startswith("00") else bool(region or written[0] == "+")]
    whole = phonenumbers.ValidationResult.IS_POSSIBLE
    possible = [n for n in likely if phonenumbers.is_possible_number_with_reason(n) == whole]
    number = next(iter(possible or filter(phonenumbers.is_valid_number, readings)), None)
    if number is None:
        return {written}
    full = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    forms = {written, full, full[1:], f"00{full[1:]}"}
    if region in phonenumbers.SUPPORTED_REGIONS:
        forms.add(
            re.sub(r"[^\d+]", "", phonenumbers.format_out_of_country_calling_number(number, region))
        )
        if number.country_code == phonenumbers.country_code_for_region(region):
            forms.add(phonenumbers.national_significant_number(number))
    return forms
