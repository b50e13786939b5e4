"""How often a mail's own words are told from its history, on three projects' public fixtures.

Give checkouts of crisp-oss/email-forward-parser, crisp-oss/email-reply-parser and mailgun/talon.
"""

import argparse
import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from memcal_tui.sources.mail.message import add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import Batch
from memcal_tui.text import own_words

_TOPIC = "Integer consequat non purus"
_FORWARDED = ("Aenean quis diam urna", "Sed nec facilisis tellus", "Praesent ac ligula orci")

# Model-labelled, as that project's tests mix history with signatures, which are own words here.
_HISTORY_FROM = {
    3: "unquoted_reply",
    4: "2_1 sent_from zoho",
    5: "customer_quote_header_2 customer_quote_header_3",
    6: "msn",
    7: "8 9 10 11 12 13 14 16 17 18 22 23 24 25 26 danish_dash_separator en_multiline_2 finnish "
    "fr_multiline french_dash_separator german german_2 german_outlook italian original_message "
    "original_message_2 outlook_split_line_from portuguese russian "
    "tricky_15_original_message_variations",
    8: "ios_outlook ios_outlook_fr",
}
_ATTRIBUTIONS = {
    (1, 1): "tricky_18_inline_reply",
    (2, 2): "2",
    (3, 3): "4 custom_quote_header tricky_9_nested_quotes",
    (3, 5): "thread",
    (5, 5): "tricky_20_html_entities",
    (5, 7): "6 19",
    (6, 6): "tricky_12_no_space_after_header",
    (7, 7): "3 one_is_not_on norwegian_gmail tricky_5_mixed_languages "
    "tricky_10_special_chars_in_name tricky_14_long_quote_header",
    (7, 8): "gmail_split_line_from",
    (7, 24): "7",
    (12, 12): "bullets",
    (13, 15): "reply_header",
}
_REPLY_LABELS: dict[str, tuple[int, int | None]] = {
    **{name: (first, None) for first, names in _HISTORY_FROM.items() for name in names.split()},
    **{name: lines for lines, names in _ATTRIBUTIONS.items() for name in names.split()},
}
"""The lines, counted from 1, of a fixture's history that have no `>`. None is the file's end."""


class Case(NamedTuple):
    name: str
    is_right: bool
    read: str


def _read(raw: bytes) -> str:
    batch = Batch()
    add_mail(batch, raw, "fixture", ReadOptions(ZoneInfo("UTC"), 1.8e9))
    return batch.messages[0].text


def _as_mail(body: str, subject: str = "Re: Hello", kind: str = "plain") -> str:
    """Each names a parent, as most programs' forwards do too."""
    return _read(
        f"From: a@example.org\nTo: b@example.org\nSubject: {subject}\nIn-Reply-To: <1@x>\n"
        f"Content-Type: text/{kind}; charset=utf-8\n\n{body}".encode()
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _is_all_own(name: str, read: str, own: str) -> Case:
    kept = own_words(read.partition("\n")[2] if read.startswith("Subject: ") else read)
    return Case(name, _letters(kept) == _letters(own), read)


def forwards(checkout: Path) -> Iterator[Case]:
    for path in sorted(checkout.glob("test/fixtures/*_body*.txt")):
        body = path.read_text()
        if path.stem.endswith("variant_4"):
            read = _as_mail(body, f"Re: {_TOPIC}")
            own = own_words(read)
            yield Case(path.stem, "That's true" in own and "Unicum" not in own, read)
            continue
        named = path.with_name(f"{path.stem.partition('_body')[0]}_subject.txt")
        read = _as_mail(body, named.read_text().strip() if named.exists() else f"Fwd: {_TOPIC}")
        yield Case(path.stem, all(p in own_words(read) for p in _FORWARDED if p in body), read)
    body = (checkout / "test/fixtures/outlook_live_body.txt").read_text()
    for path in sorted(checkout.glob("test/fixtures/outlook_live_*_subject.txt")):
        read = _as_mail(body, path.read_text().strip())
        yield Case(path.stem, _FORWARDED[0] in own_words(read), read)


def replies(checkout: Path) -> Iterator[Case]:
    for path in sorted(checkout.glob("test/fixtures/*.txt")):
        lines = path.read_text().split("\n")
        read = _as_mail("\n".join(lines))
        if label := _REPLY_LABELS.get(path.stem.removeprefix("email_")):
            del lines[label[0] - 1 : label[1]]
        yield _is_all_own(path.stem, read, own_words("\n".join(lines)))


def talon(checkout: Path) -> Iterator[Case]:
    fixtures = checkout / "tests/fixtures"
    for path in sorted(fixtures.glob("standard_replies/*.eml")):
        given = path.with_name(f"{path.stem}_reply_text")
        own = given.read_text() if given.exists() else "Hello"
        yield _is_all_own(path.name, _read(path.read_bytes()), own)
    for path in sorted(fixtures.glob("html_replies/*.html")):
        read = _as_mail(path.read_text(), kind="html")
        yield _is_all_own(path.name, read, "Hi. I am fine. Thanks, Alex")
    for name, own in (("OLK_SRC_BODY_SECTION", "Reply"), ("reply-separated-by-hr", "Hi there")):
        read = _as_mail((fixtures / f"{name}.html").read_text(), kind="html")
        yield _is_all_own(name, read, own)
    for name, body, own in _inline_cases(checkout / "tests/text_quotations_test.py"):
        yield _is_all_own(name, _as_mail(body), own)


def _inline_cases(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each `eq_(own, extract_from_plain(body))` whose texts are written out."""
    for test in ast.parse(path.read_text()).body:
        if not isinstance(test, ast.FunctionDef) or test.decorator_list:
            continue
        texts: dict[str, str] = {}
        for statement in test.body:
            match statement:
                case ast.Assign([ast.Name(name)], ast.Constant(str(text))):
                    texts[name] = text
                case ast.Expr(
                    ast.Call(args=[own, ast.Call(ast.Attribute(attr="extract_from_plain"), [body])])
                ):
                    given = [
                        texts.get(node.id)
                        if isinstance(node, ast.Name)
                        else getattr(node, "value", 0)
                        for node in (body, own)
                    ]
                    if isinstance(given[0], str) and isinstance(given[1], str):
                        yield test.name, given[0], given[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    readers = {"forward_parser": forwards, "reply_parser": replies, "talon": talon}
    for name in readers:
        parser.add_argument(name, type=Path)
    parser.add_argument("--show", action="store_true", help="print what was read of each miss")
    arguments = parser.parse_args()
    for name, reader in readers.items():
        cases = list(reader(getattr(arguments, name)))
        if not cases:
            parser.error(f"no fixtures were found in the checkout given for {name}")
        wrong = [case for case in cases if not case.is_right]
        right = len(cases) - len(wrong)
        print(f"{name}: {right} of {len(cases)} right ({right / len(cases):.1%})")
        for case in wrong:
            print(f"  {case.name}" + (f"\n{case.read[:900]}\n" if arguments.show else ""))


if __name__ == "__main__":
    main()
