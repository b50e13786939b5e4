from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.errors import SourceError
from memcal_tui.sources.contacts import vcard
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Contact

APPLE = """BEGIN:VCARD
VERSION:3.0
N:Quill;Mara;;;
FN:Mara Quill\\, DDS
item1.EMAIL;type=INTERNET;type=pref:Mara@example.org
item1.X-ABLabel:_$!<Other>!$_
TEL;type=CELL;type=VOICE:+1 (555) 010-0199
PHOTO;ENCODING=b;TYPE=JPEG:/9j/4AAQ
 SkZJRg==
END:VCARD
"""
ANDROID = """BEGIN:VCARD
VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4D=C3=BC=6C=
=6C=65=72;=5A=6F=C3=AB;;;
TEL;CELL:0151 5550100
END:VCARD
"""
VERSION_4 = """BEGIN:VCARD
VERSION:4.0
ORG:Elm Dental;Front desk
TEL;VALUE=uri;TYPE="voice,work":tel:+1-555-010-0100
END:VCARD
"""
NO_ADDRESS = "BEGIN:VCARD\nFN:Sam\nEND:VCARD\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("vcard") / "contacts.vcf"

    def run(text, encoding="utf-8"):
        path.write_text(text, encoding, newline="\r\n")
        [batch] = vcard.read(path, ReadOptions(ZoneInfo("UTC"), 0))
        return batch

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_cards_as_phones_export_them(read, encoding):
    assert read(APPLE + ANDROID + NO_ADDRESS + VERSION_4, encoding).contacts == [
        Contact("Mara Quill, DDS", ("Mara@example.org", "+1 (555) 010-0199")),
        Contact("Zoë Müller", ("0151 5550100",)),
        Contact("Elm Dental", ("+1-555-010-0100",)),
    ]


def test_a_card_that_is_cut_off_lends_nothing_to_the_next(read):
    batch = read(APPLE.replace("END:VCARD\n", "") + VERSION_4)
    assert batch.contacts == [Contact("Elm Dental", ("+1-555-010-0100",))]
    assert batch.set_aside == ["contacts.vcf, card 1: it is cut off"]


def test_a_file_without_cards_is_refused(read):
    with pytest.raises(SourceError, match="no vCard"):
        read("Name,Phone\n")


@given(st.lists(st.sampled_from((APPLE + ANDROID).splitlines()) | st.text()))
def test_damage_further_on_spares_an_earlier_card(read, lines):
    assert read(VERSION_4 + "\n" + "\n".join(lines)).contacts[0].name == "Elm Dental"
