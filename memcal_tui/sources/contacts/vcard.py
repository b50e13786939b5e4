"""vCard 2.1, 3 and 4: which exact addresses and numbers belong to one name."""

import re
from collections.abc import Iterator
from pathlib import Path

from memcal_tui.errors import SourceError
from memcal_tui.sources.files.content_lines import Component, components, load
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch, Contact
from memcal_tui.text import one_line

_SCHEME = re.compile(r"^(mailto|tel):", re.IGNORECASE)


def read(path: Path, options: ReadOptions) -> Iterator[Batch]:
    batch, position = Batch(), 0
    for position, card in enumerate(cards_in(load(path)), 1):
        if not card.ended:
            batch.set_aside.append(f"{one_line(path.name)}, card {position}: it is cut off")
        elif contact := contact_on(card):
            batch.contacts.append(contact)
    if not position:
        raise SourceError(f"{one_line(path.name)} holds no vCard. Export the contacts again.")
    yield batch


def cards_in(data: bytes | str) -> Iterator[Component]:
    return (card for _, card in components(data) if card.name == "VCARD")


def contact_on(card: Component) -> Contact | None:
    name, lines = one_line(_name(card)), card.all("EMAIL") + card.all("TEL")
    addresses = tuple(dict.fromkeys(_SCHEME.sub("", line.text) for line in lines if line.text))
    return Contact(name, addresses) if name and addresses else None


def _name(card: Component) -> str:
    family, given, middle, *_ = f"{card.text('N')};;".split(";")
    return card.text("FN") or f"{given} {middle} {family}".strip() or card.text("ORG").split(";")[0]
