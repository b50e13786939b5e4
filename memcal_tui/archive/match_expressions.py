"""Turns a query and a sender into FTS5 expressions. Typed text only ever enters them as words."""

import re
from collections.abc import Iterable, Iterator

from memcal_tui.archive import people, word_index
from memcal_tui.language import search_query
from memcal_tui.language.search_forms import (
    NUMBER_DIGITS,
    NUMBER_TAG,
    index_words,
    number_term,
    symbol_terms,
)
from memcal_tui.language.search_query import QueryTerm
from memcal_tui.language.words import stop_words
from memcal_tui.store.database import Database

NOTHING = '"§"'
_NAMED_WORDS = 24
"""With more words than this behind one start, FTS5's own prefix search is faster."""
_LONGEST_ENDING = 6
_COUNTRY_DIGITS = 4


def any_of(expressions: Iterable[str]) -> str:
    return f"({' OR '.join(dict.fromkeys(expressions)) or NOTHING})"


def all_of(expressions: Iterable[str]) -> str:
    return f"({' AND '.join(expressions)})"


def narrowed(first: list[str], then: list[str]) -> str:
    """All of both, or empty. The NOT makes FTS5 try `then` only where all of `first` match."""
    if first and then:
        first = [f"({all_of(first)} NOT {NOTHING})"]
    return all_of(first + then) if first or then else ""


def phrase(*words: str) -> str:
    return f'"{" ".join(words)}"'


def is_indexed(term: QueryTerm) -> bool:
    """The index knows no punctuation."""
    return bool(term.words or symbol_terms(term.typed))


def exact(db: Database, terms: list[QueryTerm]) -> str:
    return _every(terms, [any_of(_exact(db, term)) for term in terms])


def looser(db: Database, terms: list[QueryTerm]) -> str:
    """What only other forms of the words, or longer words, would find. Empty if there are none."""
    exactly = [list(_exact(db, term)) for term in terms]
    loosely = [list(_loose(db, term, alone=len(terms) == 1)) for term in terms]
    choices = []
    if any(loosely):
        pairs = list(zip(exactly, loosely, strict=True))
        groups = [any_of(a + b) for a, b in pairs] if len(terms) > 1 else [any_of(loosely[0])]
        # A term with no other form is matched exactly already, and need not be sought twice.
        choices.append(f"({_every(terms, groups)} NOT {all_of(any_of(a) for a, b in pairs if b)})")
    words = [word for term in terms for word in term.words]
    if len(words) > 1 and not any(term.quoted for term in terms):
        # "Elm Dental" writes from elmdental.example.
        for joined in word_index.known(db, ["".join(words)]):
            choices.append(f"({phrase(joined)} NOT {all_of(map(any_of, exactly))})")
    return any_of(choices) if choices else ""


def sent_by(db: Database, sender: str) -> str:
    """By whole words of a name, a contact's name or an address, or by a phone number."""
    term = QueryTerm(sender.strip(), index_words(sender), quoted=True, spaced=False)
    if not term.words:
        symbols = symbol_terms(sender)
        return all_of(map(phrase, symbols)) if symbols else NOTHING
    if term.digits:
        forms = (found.removeprefix(NUMBER_TAG)[::-1] for found in _same_numbers(db, term.digits))
        dialled = (zeros + form for form in forms for zeros in ("", "0", "00"))
        return "{sender address}: " + any_of(
            [phrase(*term.words), *map(phrase, word_index.known(db, dialled))]
        )
    if "@" in sender:
        return "{sender address}: " + phrase(*term.words)
    names = [words for part in sender.split() if (words := index_words(part))]
    cards = [f"address: ^{address}" for address in _contact_addresses(db, names)]
    return any_of(["{sender address}: " + all_of(phrase(*words) for words in names), *cards])


def _every(terms: list[QueryTerm], groups: list[str]) -> str:
    """Each term has its group. Stop words are tried only where all the others match."""
    telling, common = list[str](), list[str]()
    for term, group in zip(terms, groups, strict=True):
        (common if term.words and stop_words().issuperset(term.words) else telling).append(group)
    return narrowed(telling, common)


def _exact(db: Database, term: QueryTerm) -> Iterator[str]:
    if not term.words:
        yield all_of(map(phrase, symbol_terms(term.typed)))
        return
    if term.spaced and not term.digits:
        yield all_of(map(phrase, term.words))
    else:
        yield phrase(*term.words)
    if term.digits:
        yield from map(phrase, _same_numbers(db, term.digits))
    elif term.code:
        yield from _spacings(db, term.code)
    yield from _as_contact(db, term, whole=True)


def _loose(db: Database, term: QueryTerm, *, alone: bool) -> Iterator[str]:
    if term.quoted or not term.words:
        return
    if term.spaced:
        yield all_of(map(phrase, term.words))
    *before, last = term.words
    if flight := re.fullmatch(r"([a-z]{2,3})0*(\d{1,4})", term.code):
        for number in {flight[2].zfill(width) for width in (1, 3, 4)}:
            if flight[1] + number != term.code:
                yield from _spacings(db, flight[1] + number)
    if term.digits or (not alone and last in stop_words()):
        return

    def near(start: str) -> list[str]:
        return word_index.starting(db, start, 400, len(start) + _LONGEST_ENDING)

    forms = set(search_query.word_forms(term.typed, last, near))
    respelled = search_query.respellings(term.typed, last)
    forms.update(word_index.known(db, respelled | search_query.other_number(last)))
    for start in filter(search_query.can_start_words, (last, *sorted(respelled))):
        longer = word_index.starting(db, start, _NAMED_WORDS + 1)
        if len(longer) <= _NAMED_WORDS:
            forms.update(longer)
        else:
            # One letter more leaves out the word itself, which is most of the occurrences.
            forms = {form for form in forms if form == start or not form.startswith(start)}
            yield from (phrase(*before, more) + "*" for more in word_index.longer_starts(db, start))
    yield from (phrase(*before, form) for form in sorted(forms - {last}))
    if search_query.can_start_words(last):
        yield from _as_contact(db, term, whole=False)


def _same_numbers(db: Database, digits: str) -> list[str]:
    """The stored numbers that end in these digits, or lack only their country code."""
    cuts = range(1, min(_COUNTRY_DIGITS, len(digits) - NUMBER_DIGITS[0]) + 1)
    shorter = word_index.known(db, (number_term(digits[cut:]) for cut in cuts))
    return word_index.starting(db, number_term(digits), 200) + shorter


def _spacings(db: Database, code: str) -> Iterator[str]:
    """As one word, as two, and with a gap wherever letters and digits meet."""
    ways = [[code], re.findall(r"\d+|\D+", code)]
    # "10" is not "1 0", nor "2027" "20 27".
    if not code.isdigit() or len(code) > 4:
        ways += [[code[:cut], code[cut:]] for cut in range(2, len(code) - 1)]
    known = set(word_index.known(db, (part for way in ways for part in way)))
    return (phrase(*way) for way in ways if known.issuperset(way))


def _as_contact(db: Database, term: QueryTerm, *, whole: bool) -> Iterator[str]:
    for address in _contact_addresses(db, [term.words], whole=whole):
        yield f"address: ^{address}"
        yield f"recipients: {address}"


def _contact_addresses(db: Database, names: list[list[str]], *, whole: bool = True) -> list[str]:
    """As phrases, without those that no message can have."""
    parts = [f" {' '.join(words)}{' ' * whole}" for words in names]
    addresses = [index_words(address) for address in people.addresses_named(db, parts)]
    if not addresses:
        return []
    known = set(word_index.known(db, (word for words in addresses for word in words)))
    return [phrase(*words) for words in addresses if words and known.issuperset(words)]
