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
    cards = (card for _, card in components(load(path)) if card.name == "VCARD")
    batch, position = Batch(), 0
    for position, card in enumerate(cards, 1):
        name = one_line(_name(card))
        lines = card.all("EMAIL") + card.all("TEL")
        addresses = tuple(dict.fromkeys(_SCHEME.sub("", line.text) for line in lines if line.text))
        if not card.ended:
            batch.set_aside.append(f"{one_line(path.name)}, card {position}: it is cut off")
        elif name and addresses:
            batch.contacts.append(Contact(name, addresses))
    if not position:
        raise SourceError(f"{one_line(path.name)} holds no vCard. Export the contacts again.")
    yield batch


def _name(card: Component) -> str:
    family, given, middle, *_ = f"{card.text('N')};;".split(";")
    return card.text("FN") or f"{given} {middle} {family}".strip() or card.text("ORG").split(";")[0]
