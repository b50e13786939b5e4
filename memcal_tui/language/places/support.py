"""Decides whether cited messages give a place, and which of them carries it.

A place is cut into parts: "Beth's house", "88 Forest Ave". Each must stand in a message as one
phrase that is no time, no person and not being left, and at least one must be marked as a place.
What no message says may come only from the present place (the building around a new room) or from
the sender's or thread's name (whose "our office" is).
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from memcal_tui.language import lexicon
from memcal_tui.language.addresses import find_addresses
from memcal_tui.language.negation import is_denied
from memcal_tui.language.places.homes import find_homes, own_homes
from memcal_tui.language.places.parts import PlacePart, split_parts, words_of
from memcal_tui.language.places.passage import Marking, Passage
from memcal_tui.language.places.term_runs import SPARE_TERMS, find_phrase, named_places, stands_free
from memcal_tui.language.places.terms import is_label, is_venue, listed, same_word
from memcal_tui.language.status import takes_back
from memcal_tui.text import folded, is_unspaced

_MOST_TERMS = 40


class _Message(NamedTuple):
    passage: Passage
    sender: list[str]
    thread: list[str]
    signature: int
    """The first term of the signature, or the end."""


class _Found(NamedTuple):
    """Where a part stands."""

    message: int
    first: int
    last: int
    marking: Marking
    whole: bool = True


def place_carrier(
    place: str, current: str | None, texts: Sequence[str], settings: Sequence[str]
) -> int | None:
    """The index of the message that carries the place, or None if they do not give it.

    `texts` are oldest first, and `settings[i]` is "sender\\nthread name" of each.
    """
    if is_unspaced(place):
        return _unspaced_carrier(place, texts)
    parts = split_parts(place)
    if not parts or not texts or not _could_be_a_place(words_of(place)):
        return None
    messages = [_read(text, setting) for text, setting in zip(texts, settings, strict=True)]
    return _Search(place, parts, current, messages).carrier()


def _could_be_a_place(words: list[str]) -> bool:
    """False for scraps of a sentence, such as "from club" and "home from"."""
    opens = words[0] in listed("dangling") - listed("articles") and len(words) == 2
    return len(words) <= _MOST_TERMS and not opens and words[-1] not in listed("dangling")


def _read(text: str, setting: str) -> _Message:
    sender, _, thread = setting.partition("\n")
    passage, name = Passage(text), words_of(re.sub(r"\S+@\S+", "", sender))
    signs = (
        index
        for index, term in enumerate(passage.terms)
        if index and "\n" in passage.gap(index) and [term.word] == name[:1]
    )
    return _Message(passage, name, words_of(thread), next(signs, len(passage.terms)))


def _without_gloss(part: PlacePart, index: int, passage: Passage) -> Iterator[_Found]:
    """ "Little Rogue" gives "Little Rogue cafe", unless it is called something else."""
    words = [word for word in part.words if word != part.gloss]
    for first, last in find_phrase(words, passage) if part.gloss else ():
        other_kind = not passage.opens_clause(last + 1) and is_venue(passage.terms[last + 1].word)
        if stands_free(passage, first, last) and not other_kind:
            yield _Found(index, first, last, passage.marking(first, last))


class _Search:
    def __init__(
        self, place: str, parts: list[PlacePart], current: str | None, messages: list[_Message]
    ) -> None:
        self.parts, self.messages = parts, messages
        self.words = [word for part in parts for word in part.words]
        self.current = [word for part in split_parts(current or "") for word in part.words]
        self.has_address = bool(find_addresses(place))
        self.occurrences = {part: list(self._occurrences(part)) for part in parts}

    def carrier(self) -> int | None:
        found = {part: self._find(part) for part in self.parts}
        marked = [run for runs in found.values() for run in runs if run.marking]
        if self.current:
            # A firm's letterhead may place a new appointment, but moves nothing.
            marked = [run for run in marked if run.first < self.messages[run.message].signature]
        if not marked:
            return self._unspoken_home()
        if all(run.marking < Marking.CLEAR and self._has_rival(run) for run in marked):
            return None
        said = [part for part in self.parts if any(self._fits(run, found) for run in found[part])]
        if not all(part in said or self._may_be_unsaid(part, said) for part in self.parts):
            return None
        fresh = [part for part in said if not _all_among(part.words, self.current)] or said
        runs = [run for part in fresh for run in found[part] if self._fits(run, found)]
        if not runs:
            return None
        last = max(run for part in said for run in found[part] if self._fits(run, found))
        if self._is_overtaken(last, said):
            return None
        return max(run.message for run in [run for run in runs if run.marking] or runs)

    def _has_rival(self, run: _Found) -> bool:
        """Whether its message clearly names some other place."""
        passage = self.messages[run.message].passage
        if passage.sentence_has("journey", run.first):
            return False
        sentence, timed = passage.sentence_of(run.first), passage.is_near_a_time(run.first)
        return any(
            (last < run.first - SPARE_TERMS or first > run.last + SPARE_TERMS)
            and (passage.sentence_of(first) == sentence or not timed)
            and self._is_another_place(passage, first, last)
            for first, last in named_places(passage)
        )

    def _is_another_place(self, passage: Passage, first: int, last: int) -> bool:
        if passage.is_left(first, last) or passage.sentence_has("aside", first):
            return False
        ignored = listed("articles", "joiners", "streets")
        words = [term.word for term in passage.terms[first : last + 1]]
        return not _all_among([word for word in words if word not in ignored], self.words)

    def _find(self, part: PlacePart) -> list[_Found]:
        return [run for run in self.occurrences[part] if not self._is_left(run)]

    def _is_left(self, run: _Found) -> bool:
        return self.messages[run.message].passage.is_left(run.first, run.last)

    def _occurrences(self, part: PlacePart) -> Iterator[_Found]:
        for index, message in enumerate(self.messages):
            passage = message.passage
            if part.owners:
                others = [m.sender for m in self.messages if m.sender != message.sender]
                listeners = [word for name in (*others, message.thread) for word in name]
                homes = find_homes(part, passage, message.sender, listeners)
                yield from (_Found(index, first, last, Marking.CLEAR) for first, last in homes)
                if part.is_home:
                    continue
            whole = list(find_phrase(part.words, passage))
            for first, last in whole:
                if not self._is_a_name_alone(part, message, first):
                    yield _Found(index, first, last, passage.marking(first, last))
            if not whole:
                yield from self._shortened(part, index)
                yield from _without_gloss(part, index, passage)

    def _is_a_name_alone(self, part: PlacePart, message: _Message, first: int) -> bool:
        """As in a signature or a greeting."""
        named = any(_all_among(part.words, other.sender) for other in self.messages)
        is_firm = any(word in listed("venues") for word in part.words)
        if not named or (is_firm and not self.current):
            return False
        return len(self.parts) == 1 and not message.passage.follows("before", first)

    def _shortened(self, part: PlacePart, index: int) -> Iterator[_Found]:
        """ "Lab 5" for "Teaching Lab 5", or "our office" for "Fernway office"."""
        message = self.messages[index]
        passage = message.passage
        for known in (self.current, message.thread, message.sender):
            for words in _shortenings(part.words, known):
                for first, last in find_phrase(words, passage):
                    if not stands_free(passage, first, last):
                        continue
                    if known is self.current:
                        fits = self._keeps_the_rest(part, words, passage, first)
                    else:
                        firm = known is message.thread or bool(listed("venues") & set(known))
                        ours = passage.follows("speakers", first)
                        fits = any(map(is_venue, words)) and (firm or ours) and not part.owners
                        fits = fits or (
                            _all_among(part.words, known)
                            and all(is_venue(word) or word in words for word in part.words)
                            and passage.is_led_to(first)
                        )
                    if fits and (all(map(is_label, words)) or passage.marking(first, last)):
                        yield _Found(index, first, last, Marking.CLEAR, whole=False)

    def _keeps_the_rest(
        self, part: PlacePart, said: list[str], passage: Passage, first: int
    ) -> bool:
        """Whether what is said changes the present place, and does not name a wholly new one."""
        unsaid = [word for word in part.words if word not in said]
        if any(map(is_label, unsaid)) or _all_among(self.words, self.current):
            return False
        if not all(map(is_label, said)):
            shared = any(word in self.current for word in said)
            new_street = set(unsaid) & listed("streets") and not _all_among(
                [word for word in said if not is_label(word)], self.current
            )
            return not new_street and (shared or bool(set(said) & listed("rooms")))
        before = passage.terms[first - 1].word if first else ""
        if before in ("number", "no", "nr") or "#" in passage.gap(first):
            return True
        is_room = bool(set(unsaid) & listed("rooms"))
        return is_room and (before == "in" or (len(said[0]) > 2 and passage.is_led_to(first)))

    def _fits(self, run: _Found, found: dict[PlacePart, list[_Found]]) -> bool:
        """A part that nothing marks as a place needs a capital, or to stand beside another."""
        passage = self.messages[run.message].passage
        if run.marking:
            return True
        if passage.is_person(run.first, run.last):
            return False
        beside = any(
            other.marking
            and other.message == run.message
            and 0 < max(other.first - run.last, run.first - other.last) <= SPARE_TERMS + 1
            for runs in found.values()
            for other in runs
        )
        return beside or passage.is_name(run.last)

    def _may_be_unsaid(self, part: PlacePart, said: list[PlacePart]) -> bool:
        if any(self._is_left(run) for run in self.occurrences[part] if run.whole):
            return False
        said_words = {word for other in said for word in other.words}
        if part.is_home and not part.owners:
            return self.has_address
        if _all_among(part.words, self.current):
            inside = said_words & listed("rooms") or all(map(is_label, said_words))
            kept = (said_words & set(self.current)) - listed("streets", "homes")
            is_new_room = all(
                set(other.words) & listed("rooms") or _all_among(other.words, self.current)
                for other in said
            )
            if part.words[0] in listed("rooms") or any(map(is_label, part.words)):
                return is_new_room and not self._names_new_building(said)
            return bool((inside and not self._names_new_building(said)) or kept)
        named = any(
            _all_among(part.words, name) for m in self.messages for name in (m.sender, m.thread)
        )
        kinds = any(is_venue(word) or word in listed("streets") for word in part.words)
        return named and kinds and not part.owners

    def _names_new_building(self, said: list[PlacePart]) -> bool:
        """ "Room 4" and "the Dundas branch" lie within the present place; "St Mark Hall" not."""
        return any(
            not _all_among(part.words, self.current)
            and not set(part.words) & set(self.current) & listed("rooms")
            and (part.has_name or not set(part.words) & listed("rooms"))
            for part in said
        )

    def _unspoken_home(self) -> int | None:
        """A new plan "here", in a thread named after the address or the flat."""
        if self.current:
            return None
        words = [word for word in self.words if word not in listed("homes")]
        for index, (passage, _, thread, _) in enumerate(self.messages):
            indoors = any(term.word in listed("homes") for term in passage.terms)
            if not (indoors or lexicon.pattern("place.speakers_home").search(passage.plain)):
                continue
            is_home = self.has_address or len(words) < len(self.words)
            if is_home and any(map(is_label, words)) and _all_among(words, thread):
                return index
        return None

    def _is_overtaken(self, last: _Found, said: list[PlacePart]) -> bool:
        """Whether later words leave this place, or put the plan at another."""
        for part in said:
            later = (run for run in self.occurrences[part] if run.message > last.message)
            if any(run.whole and self._is_left(run) for run in later):
                return True
        for index in range(last.message, len(self.messages)):
            passage = self.messages[index].passage
            if index > last.message and self._invites_elsewhere(index, last.message):
                return True
            for first, end in named_places(passage):
                if index == last.message and (
                    passage.sentence_of(first) <= passage.sentence_of(last.last)
                    or not passage.sentence_has("changing", first)
                ):
                    continue
                if self._replaces(index, first, end):
                    return True
        return False

    def _invites_elsewhere(self, index: int, carrier: int) -> bool:
        """ "At mine" is no other place if its sender gave the address."""
        passage, sender, *_ = self.messages[index]
        return any(
            not (passage.is_left(first, last) or passage.sentence_has("aside", first))
            and (passage.sentence_has("changing", first) or sender != self.messages[carrier].sender)
            for first, last in own_homes(passage)
        )

    def _replaces(self, index: int, first: int, last: int) -> bool:
        message = self.messages[index]
        passage = message.passage
        words = [term.word for term in passage.terms[first : last + 1]]
        if first >= message.signature or not self._is_another_place(passage, first, last):
            return False
        if any(takes_back(later.passage.plain) for later in self.messages[index + 1 :]):
            return False
        if passage.sentence_has("changing", first):
            return True
        # Without a word of change, an address or a room adds to a place that has none.
        if passage.in_address(last):
            return self.has_address or any(word.isdigit() for word in self.words)
        if set(words) & listed("rooms") and any(map(is_label, words)):
            return bool(set(self.words) & listed("rooms"))
        return not any(_all_among([word], self.words) for word in words if not is_venue(word))


def _shortenings(words: Sequence[str], known: Sequence[str]) -> Iterator[list[str]]:
    """The words, less any run of them that is known already."""
    for begin, end in combinations(range(len(words) + 1), 2):
        if end - begin < len(words) and _all_among(words[begin:end], known):
            yield [*words[:begin], *words[end:]]
    for begin, end in combinations(range(1, len(words)), 2):
        if _all_among([*words[:begin], *words[end:]], known):
            yield list(words[begin:end])


def _all_among(words: Sequence[str], others: Sequence[str]) -> bool:
    return all(any(same_word(word, other) for other in others) for word in words)


def _unspaced_carrier(place: str, texts: Sequence[str]) -> int | None:
    """With no spaces to mark off words, each piece must be there letter for letter."""
    pieces = re.findall(r"\w+", folded(place))
    for index in reversed(range(len(texts))):
        plain = folded(texts[index])
        found = [re.search(rf"(?<!\d){re.escape(piece)}(?!(?<=\d)\d)", plain) for piece in pieces]
        if all(found):
            denied = any(is_denied(plain, *piece.span()) for piece in found if piece)
            return None if denied else index
    return None
