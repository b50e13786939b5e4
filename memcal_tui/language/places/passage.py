"""One message, read for where its words stand: as a place, a person, a time or a place left."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from enum import IntEnum
from functools import cache, cached_property
from itertools import accumulate

from memcal_tui.language import lexicon
from memcal_tui.language.addresses import find_addresses
from memcal_tui.language.negation import is_denied
from memcal_tui.language.places.terms import is_label, is_venue, listed, split_terms
from memcal_tui.language.times.mentions import find_mentions
from memcal_tui.language.words import common_words, sentences, stop_words
from memcal_tui.precomputed import fixed_pattern
from memcal_tui.text import folded

Span = tuple[int, int]
_CLAUSE_BREAK = fixed_pattern(r"[,;:!?()\n–—]| - |[^\x00-\u25ff]")
_CUE_CHARS = 40
_CUE_TERMS = 5
_SENTENCE_CHARS = 200


class Marking(IntEnum):
    NONE = 0
    LIKELY = 1
    """By its form alone: "Blue Door", or a name beside the time."""
    CLEAR = 2
    """An address, or after "at", or before "instead"."""


class Passage:
    """A run of terms is given by the indexes of its first and last."""

    def __init__(self, text: str) -> None:
        self.plain, self.terms = split_terms(text)
        ends = accumulate(len(folded(sentence)) for sentence in sentences(text))
        self._sentence_starts = [0, *ends, len(self.plain) + 1]

    def gap(self, index: int) -> str:
        """What stands between this term and the one before it."""
        return self.plain[self.terms[index - 1].end if index else 0 : self.terms[index].begin]

    def run_at(self, begin: int, end: int) -> tuple[int, int] | None:
        """The terms that begin in this span of the folded text."""
        first, after = (bisect_left(self.terms, at, key=lambda t: t.begin) for at in (begin, end))
        return (first, after - 1) if after > first else None

    def sentence_of(self, index: int) -> int:
        """The stop in "Hauptstr. 5" ends no sentence."""
        at = self._addresses[index][0] if self.in_address(index) else self.terms[index].begin
        return bisect_right(self._sentence_starts, at) - 1

    def opens_clause(self, index: int) -> bool:
        if index == 0 or index >= len(self.terms):
            return True
        return self._opens_sentence(index) or bool(_CLAUSE_BREAK.search(self.gap(index)))

    def is_name(self, index: int) -> bool:
        """Written with a capital that the start of a sentence does not explain."""
        term = self.terms[index]
        return term.capital and not self._opens_sentence(index) and term.word not in stop_words()

    def sentence_has(self, cues: str, index: int) -> bool:
        return bool(lexicon.pattern(f"place.{cues}").search("".join(self._around(index))))

    def follows(self, cues: str, index: int) -> bool:
        begin = self.terms[index].begin
        return bool(_ending_with(cues).search(self.plain, max(begin - _CUE_CHARS, 0), begin))

    def precedes(self, cues: str, index: int) -> bool:
        return not self.opens_clause(index + 1) and bool(
            lexicon.pattern(f"place.{cues}").match(self.plain, self.terms[index + 1].begin)
        )

    def in_address(self, index: int) -> bool:
        return index in self._addresses

    def in_time(self, index: int) -> bool:
        return index in self._times

    def is_near_a_time(self, index: int) -> bool:
        nearby = range(max(index - 3, 0), min(index + 4, len(self.terms)))
        return any(
            self.in_time(i) and self.sentence_of(i) == self.sentence_of(index) for i in nearby
        )

    def is_time(self, first: int, last: int) -> bool:
        """The run is a time or cuts into one. "Ruby Tuesday" and "at 9 Birch Road" do neither."""
        times = [self._times.get(index) for index in range(first, last + 1)]
        if all(times) or any(":" in term.word for term in self.terms[first : last + 1]):
            return True
        return any(time and time[1] > self.terms[last].end + 1 for time in times)

    def is_person(self, first: int, last: int) -> bool:
        begin, end = self._whole_name(first, last)
        if self.terms[last].possessive or self._has_kind(begin, end):
            return False
        if self.precedes("after", end) and not self.follows("before_person", begin):
            return False
        if self.follows("before_person", begin) and not self._takes_over(begin):
            return not self.follows("before", begin) or self.terms[begin - 1].word == "at"
        if begin and self.terms[begin - 1].word == "add":
            return True
        handle = self.gap(begin).endswith("@") and self.opens_clause(begin)
        return handle or (self.precedes("after_person", end) and not self.follows("before", begin))

    def marking(self, first: int, last: int) -> Marking:
        """How clearly the run is used as a place."""
        run = self.terms[first : last + 1]
        words = {term.word for term in run}
        everyday = all(word in common_words() and not is_label(word) for word in words)
        everyday = everyday and not words <= listed("venues")
        if everyday and not self._is_titled(first, last):
            return Marking.NONE
        if self.is_person(first, last) or self._is_beside_the_point(first, last):
            return Marking.NONE
        if first == last and is_label(run[0].word):
            in_room = first > 0 and self.terms[first - 1].word in listed("rooms") | {"in"}
            return Marking.CLEAR if in_room else Marking.NONE
        if not self.in_address(last) and (self.in_time(first) or self.in_time(last)):
            is_named = self._is_titled(first, last) or self._has_kind(first, last)
            return Marking.CLEAR if is_named and self.is_led_to(first) else Marking.NONE
        begin, end = self._whole_name(first, last)
        is_whole = (begin, end) == (first, last)
        if self.in_address(last) or self.is_led_to(first):
            return Marking.CLEAR
        if words <= listed("online") and self.sentence_has("moving", first):
            return Marking.CLEAR
        if self.precedes("after", end) and (run[-1].capital or self._opens_phrase(begin)):
            return Marking.CLEAR
        named = any(map(self.is_name, range(first, last + 1))) or run[0].possessive
        labelled = last > first and (run[0].word.isdigit() or is_label(run[-1].word))
        if (named or labelled) and self._has_kind(begin, end):
            return Marking.CLEAR if is_whole and labelled else Marking.LIKELY
        likely = (
            self._stands_alone(first, last)
            or (self._has_kind(first, last) and self._changes_hands(first, last))
            or (is_whole and self._is_titled(first, last) and self._ends_a_phrase(first, last))
            or (is_whole and named and (labelled or self._is_beside_a_time(first, last)))
            or (run[0].capital and self.sentence_has("there", first))
            or (named and self.sentence_has("journey", first) and self._starts_a_leg(end))
        )
        return Marking.LIKELY if likely else Marking.NONE

    def is_led_to(self, first: int) -> bool:
        """ "At", "moved to" or the like leads to it, perhaps over "the big"."""
        index, article = first, False
        while index > max(first - _CUE_TERMS, 0):
            if "@" in self.gap(index) or self.follows("before", index) or self._takes_over(index):
                return True
            named = self.terms[first].capital or is_venue(self.terms[first].word)
            if self.follows("before_name", index):
                return named or article
            if self.follows("before_if_moving", index):
                named = named or (article and self.follows("left_to", index))
                return (named and self.sentence_has("moving", index)) or self._is_goal(index)
            if self.opens_clause(index) or self.in_time(index - 1):
                return False
            word = self.terms[index - 1].word
            article = word in listed("articles")
            described = index > 1 and self.terms[index - 2].word in listed("articles")
            described = described and (named or self.terms[first].word not in common_words())
            if not (article or self.is_name(index - 1) or (described and word not in stop_words())):
                return False
            index -= 1
        return "@" in self.gap(index)

    def is_left(self, first: int, last: int) -> bool:
        """It is denied, closed, or the place moved from."""
        begin, end = self._whole_name(first, last)
        if self._is_left_after(end) or self._is_left_before(begin):
            return True
        return is_denied(self.plain, self.terms[first].begin, self.terms[last].end)

    def _is_left_before(self, first: int) -> bool:
        for index in range(first, max(first - _CUE_TERMS, 0), -1):
            if self.follows("left_to", index):
                return self.follows("left_before", index - 1) and not self.is_name(index - 2)
            # In "seed swap at the hall" nothing is swapped for the hall.
            is_object = self.terms[index].word not in listed("joiners")
            if self.follows("left_before", index) or (
                is_object and self.follows("replacing", index)
            ):
                return True
            if self.follows("left_from", index):
                before, after = self._around(index)
                moved = lexicon.pattern("place.changing").search(before)
                onward = lexicon.pattern("place.left_to").search(after)
                return bool(moved or (onward and not self.sentence_has("journey", index)))
            word = self.terms[index - 1].word
            skippable = word in listed("articles", "joiners") or word in ("old", "usual")
            if self.opens_clause(index) or not (skippable or self.is_name(index - 1)):
                break
        return False

    def _is_left_after(self, last: int) -> bool:
        for index in range(last, min(last + _CUE_TERMS, len(self.terms) - 1)):
            if self.precedes("left_after", index):
                return True
            if self.opens_clause(index + 1):
                break
            word = self.terms[index + 1].word
            qualifies = word in listed("joiners") - {"and"} or self.is_name(index + 1)
            if not (word in listed("linking") or qualifies or is_venue(word)):
                break
        return False

    def _changes_hands(self, first: int, last: int) -> bool:
        """ "We may have the hall", "the library will give us a room"."""
        first -= first > 0 and self.terms[first - 1].word in listed("articles")
        return self.follows("lent", first) or self.precedes("lends", last)

    def _takes_over(self, index: int) -> bool:
        """As Y does in "replace X with Y"."""
        before = self._around(index)[0]
        replacing = lexicon.pattern("place.replacing").search(before)
        return bool(replacing) and before.endswith((" with ", " for "))

    def _is_goal(self, index: int) -> bool:
        """Right after "moved to" or "change it to", even a word in lower case is a place."""
        nearby = self.plain[self.terms[max(index - 4, 0)].begin : self.terms[index].begin]
        return self.follows("left_to", index) and bool(
            lexicon.pattern("place.changing").search(nearby)
        )

    def _has_kind(self, first: int, last: int) -> bool:
        return any(
            is_venue(self.terms[index].word)
            or self.in_address(index)
            or (index > first and self.terms[index].word in listed("streets"))
            for index in range(first, last + 1)
        )

    def _is_titled(self, first: int, last: int) -> bool:
        """Two words or more with capitals, as in "Blue Door" but not "Hi Monica"."""
        ends = self.terms[first], self.terms[last]
        plain = listed("not_names", "before_person") | stop_words()
        opens = self._opens_sentence(first) and ends[0].word in common_words()
        return last > first and not opens and all(t.capital and t.word not in plain for t in ends)

    def _ends_a_phrase(self, first: int, last: int) -> bool:
        """False of a subject or an object: "Sarah Jones will come", "my Birthday Bash"."""
        if self.follows("speakers", first):
            return False
        if self.opens_clause(last + 1) or self.in_time(last + 1):
            return True
        return self.terms[last + 1].word in listed("joiners") | {"for", "so", "now"}

    def _is_beside_the_point(self, first: int, last: int) -> bool:
        """Where someone is or parks, or where the plan would be if it rained."""
        begin = self._whole_name(first, last)[0]
        if begin and self.terms[begin - 1].word in listed("articles"):
            begin -= 1
        supposed = lexicon.pattern("place.supposing").match(self._around(first)[0].lstrip())
        return bool(supposed) or self.follows("elsewhere", begin)

    def _starts_a_leg(self, last: int) -> bool:
        """As Leeds does in "Leeds (LDS) to York"."""
        return any(term.word in listed("left_to") for term in self.terms[last + 1 : last + 3])

    def _is_beside_a_time(self, first: int, last: int) -> bool:
        before = first > 0 and self.in_time(first - 1) and not self._opens_sentence(first)
        return before or (not self.opens_clause(last + 1) and self.in_time(last + 1))

    def _opens_phrase(self, first: int) -> bool:
        return self.opens_clause(first) or self.terms[first - 1].word in common_words()

    def _stands_alone(self, first: int, last: int) -> bool:
        """It is the whole message, or a clause next to the time: "7 pm, the tin lantern"."""
        short = first == last and not self.terms[first].capital
        if first and self.terms[first - 1].word in listed("articles"):
            first -= 1
        if not (self.opens_clause(first) or self.in_time(first - 1)):
            return False
        timed = self.is_near_a_time(first) or self.is_near_a_time(last)
        has_kind = last > first and self._has_kind(last, last)
        if not self.opens_clause(last + 1):
            after = self.terms[last + 1].word
            if self.in_time(last + 1):
                return has_kind or after[0].isdigit() or after == "at"
            if (has_kind or (not short and self.in_time(first - 1))) and after in stop_words():
                return True
            goes_on = after in ("at", "in", "on") or after in listed("rooms") or after[0].isdigit()
            return timed and goes_on and (has_kind or not short or self._is_before_a_clock(last))
        whole = first == 0 and last == len(self.terms) - 1
        return whole or timed or has_kind or (self.gap(first).endswith("(") and not short)

    def _is_before_a_clock(self, last: int) -> bool:
        following = self.terms[last + 1 : last + 3]
        return following[0].word == "at" and following[-1].word[0].isdigit()

    def _whole_name(self, first: int, last: int) -> tuple[int, int]:
        """Widened over the capitals, numbers and street words that belong to the same name."""
        low, high = max(first - _CUE_TERMS, 0), last + _CUE_TERMS
        while first > low and not self.opens_clause(first) and self._extends_name(first - 1):
            first -= 1
        while last < high and not self.opens_clause(last + 1) and self._extends_name(last + 1):
            last += 1
        return first, last

    def _extends_name(self, index: int) -> bool:
        word = self.terms[index].word
        named = self.is_name(index) or word in listed("rooms") or word[0].isdigit()
        return self.in_address(index) or (named and not self.in_time(index))

    def _opens_sentence(self, index: int) -> bool:
        return index == 0 or self.sentence_of(index) != self.sentence_of(index - 1)

    def _around(self, index: int) -> tuple[str, str]:
        """The term's sentence, before it and from it on."""
        at, sentence = self.terms[index].begin, self.sentence_of(index)
        bounds = self._sentence_starts
        begin = max(bounds[sentence], at - _SENTENCE_CHARS)
        return self.plain[begin:at], self.plain[
            at : min(bounds[sentence + 1], at + _SENTENCE_CHARS)
        ]

    def _by_term(self, spans: Iterable[Span]) -> dict[int, Span]:
        runs = ((span, self.run_at(*span)) for span in spans)
        return {index: span for span, run in runs if run for index in range(run[0], run[1] + 1)}

    @cached_property
    def _addresses(self) -> dict[int, Span]:
        return self._by_term(find_addresses(self.plain))

    @cached_property
    def _times(self) -> dict[int, Span]:
        return self._by_term((mention.begin, mention.end) for mention in find_mentions(self.plain))


@cache
def _ending_with(cues: str) -> re.Pattern[str]:
    return fixed_pattern(rf"{lexicon.alternatives(f'place.{cues}')}[ \t:'\"“]*\n?\Z")
