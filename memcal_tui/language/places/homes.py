"""Finds someone's place in a message, however it is put: "at Kasia's", "ours", "Beth hosts"."""

from collections.abc import Iterator, Sequence

from memcal_tui.language import lexicon
from memcal_tui.language.places.parts import PlacePart
from memcal_tui.language.places.passage import Passage
from memcal_tui.language.places.terms import is_venue, listed, same_word
from memcal_tui.language.words import common_words, stop_words

_LOOK_BACK_TERMS = 12


def find_homes(
    part: PlacePart, passage: Passage, sender: Sequence[str], listeners: Sequence[str]
) -> Iterator[tuple[int, int]]:
    """Runs that stand for a part with owners. `listeners` are those whom "your" may mean."""
    terms = passage.terms
    speaks = _is_named(part, sender)
    addressed = _is_named(part, [*listeners, *(term.word for term in terms)]) and not speaks
    for index, term in enumerate(terms):
        kind_end = _kind_after(part, passage, index)
        if kind_end is not None and (
            (speaks and term.word in listed("speakers"))
            or (speaks and term.word in listed("articles") and _is_shared(part, term.word))
            or (addressed and term.word in listed("listeners"))
            or (term.word in listed("others") and _was_just_named(part, passage, index))
        ):
            yield index, kind_end
        if any(same_word(owner, term.word) for owner in part.owners[-1:]):
            yield from _by_name(part, passage, index)
        elif speaks and part.is_home and _is_own_home(passage, index, sender):
            yield index, index
    if not part.is_home:
        return
    for cues in ("speakers_home", "listeners_home", "others_home"):
        for first, last in _phrases(cues, passage):
            if cues == "others_home":
                meant = _was_just_named(part, passage, first) and _ends_phrase(passage, last)
            else:
                meant = speaks if cues == "speakers_home" else addressed
            if meant and (last > first or _means_a_home(passage, first)):
                yield first, last


def own_homes(passage: Passage) -> Iterator[tuple[int, int]]:
    """Where the sender plainly offers their own home: "at mine", "my place instead"."""
    yield from ((first, last) for first, last in _phrases("speakers_home", passage) if last > first)
    for index, term in enumerate(passage.terms[1:], 1):
        is_own = term.word in listed("homes") and passage.follows("speakers", index)
        if is_own and (passage.is_led_to(index) or passage.precedes("after", index)):
            yield index - 1, index


def _is_own_home(passage: Passage, index: int, sender: Sequence[str]) -> bool:
    """ "Ours, Sunday at 4", or "chez" with the sender's surname."""
    word = passage.terms[index].word
    if word in listed("speakers_own"):
        alone = passage.opens_clause(index) and passage.opens_clause(index + 1)
        return alone and passage.is_near_a_time(index)
    return word in sender and passage.follows("home_of", index)


def _phrases(cues: str, passage: Passage) -> Iterator[tuple[int, int]]:
    for found in lexicon.pattern(f"place.{cues}").finditer(passage.plain):
        if run := passage.run_at(*found.span()):
            yield run


def _by_name(part: PlacePart, passage: Passage, index: int) -> Iterator[tuple[int, int]]:
    term, first = passage.terms[index], index
    for owner in reversed(part.owners[:-1]):
        before = range(max(first - 2, 0), first)
        found = [at for at in before if same_word(owner, passage.terms[at].word)]
        if not found and owner not in listed("relatives"):
            return
        first = found[0] if found else first
    possessive = term.possessive or term.word == f"{part.owners[-1]}s"
    if (kind_end := _kind_after(part, passage, index)) is not None:
        yield first, kind_end
    elif not part.is_home:
        return
    elif possessive and _ends_phrase(passage, index):
        if passage.marking(first, index) or passage.is_left(first, index):
            yield first, index
    elif passage.follows("home_of", first) or passage.precedes("hosts", index):
        yield first, index
    elif passage.follows("owned_by", first) and passage.terms[first - 2].word in listed("homes"):
        yield first - 2, index
    elif not part.kind and passage.follows("before", first) and _ends_phrase(passage, index):
        yield first, index


def _is_named(part: PlacePart, names: Sequence[str]) -> bool:
    """Mom's "our house" is "Mom and Dad's"."""
    missing = [owner for owner in part.owners if not any(same_word(owner, n) for n in names)]
    return len(missing) < len(part.owners) and set(missing) <= listed("relatives")


def _is_shared(part: PlacePart, article: str) -> bool:
    """A teacher's "the studio" is her own, but anyone's "the house" may not be."""
    return not part.is_home and article not in listed("listeners", "others")


def _was_just_named(part: PlacePart, passage: Passage, index: int) -> bool:
    """Whether the owner is the last person named before this "his" or "her"."""
    for at in reversed(range(max(index - _LOOK_BACK_TERMS, 0), index)):
        if _is_named(part, [passage.terms[at].word]):
            return True
        if passage.is_name(at) and not passage.in_time(at):
            return False
    return False


def _kind_after(part: PlacePart, passage: Passage, index: int) -> int | None:
    """The end of "house" or "party room", if it follows this term, perhaps after "new"."""
    for begin in (index + 1, index + 2):
        if passage.opens_clause(begin):
            return None
        said = [term.word for term in passage.terms[begin : begin + max(len(part.kind), 1)]]
        if part.is_home and said[0] in listed("homes"):
            return begin
        if part.kind and len(said) == len(part.kind) and all(map(same_word, said, part.kind)):
            return begin + len(said) - 1
        if said[0] != "new":
            return None
    return None


def _ends_phrase(passage: Passage, index: int) -> bool:
    """True of "at Kasia's now", but not of "at Kasia's office" or "Kasia's birthday"."""
    if passage.opens_clause(index + 1) or passage.in_time(index + 1):
        return True
    word = passage.terms[index + 1].word
    if is_venue(word):
        return False
    if passage.precedes("after", index) or passage.precedes("left_after", index):
        return True
    return word in stop_words() or (passage.is_name(index + 1) and word not in common_words())


def _means_a_home(passage: Passage, index: int) -> bool:
    """ "Watch it here" and "5pm here" do; "Lena here" and "here is the link" do not."""
    return not passage.opens_clause(index) and (
        passage.in_time(index - 1) or passage.terms[index - 1].word in common_words()
    )
