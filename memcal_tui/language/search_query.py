"""Reads what was typed into a search box, and knows the looser forms of its words."""

import re
from collections.abc import Callable, Iterator

import msgspec

from memcal_tui.language.search_forms import NUMBER_DIGITS, digits_of, index_words
from memcal_tui.text import one_line

SHORTEST_START = 3
_MOST_TERMS = 32
_NUMBER = r"\+?\(?\d(?:[ ()./\-\u2010-\u2015]{0,3}\d){6,}"
_CODE = r"(?:[^\W\d_]{1,3}|[A-Za-z]\d|\d[A-Za-z]) \d{1,5}"
_TERM = rf'"([^"]+)"|((?:{_NUMBER}|{_CODE}(?! \d))(?!\S))|(\S+)'
# A message names no language, so a word is read in each that uses its script.
_LANGUAGES = (
    ("\u0250", "english german french spanish italian portuguese dutch swedish danish norwegian "
        "finnish polish turkish czech"),
    ("\u0400", "greek"),
    ("\u0530", "russian"),
    ("\u0600", ""),
    ("\u0700", "arabic"),
    ("\u0900", ""),
    ("\u0980", "hindi"),
)  # fmt: skip
_GREEK_VOWELS = "αεηιουω"
"""Snowball leaves one on some forms of a word and not on others."""
_ARABIC_ARTICLES = ("ال", "وال", "بال", "فال", "كال", "لل", "و", "ب", "ل")
_HEBREW_ARTICLES = ("ה", "ו", "ב", "ל", "וה", "מה")
_CHANGING_ENDINGS = (
    ("ao", "oes"), ("ao", "aes"), ("al", "ais"), ("el", "eis"), ("ol", "ois"), ("z", "ces"),
    ("al", "aux"), ("ail", "aux"), ("f", "ves"), ("fe", "ves"),
)  # fmt: skip
"""Singular and plural in Portuguese, Spanish, French and English, which Snowball keeps apart."""
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


class QueryTerm(msgspec.Struct, frozen=True):
    typed: str
    words: list[str]
    quoted: bool
    spaced: bool
    """A number or a code such as "LH 441", whose parts may also be separate words."""

    @property
    def digits(self) -> str:
        """Empty unless it may be a phone number."""
        digits = digits_of(self.typed) if re.fullmatch(_NUMBER, self.typed) else ""
        return digits if len(digits) in NUMBER_DIGITS else ""

    @property
    def code(self) -> str:
        """Without its spacing, if it has a digit."""
        joined = "".join(self.words)
        return joined if len(joined) <= 24 and re.search(r"\d", joined) else ""


def query_terms(query: str) -> list[QueryTerm]:
    return [
        QueryTerm(typed, index_words(typed), bool(phrase), bool(spaced))
        for phrase, spaced, word in re.findall(_TERM, one_line(query, 1000))[:_MOST_TERMS]
        if (typed := phrase or spaced or word)
    ]


def can_start_words(word: str) -> bool:
    return len(word) >= (5 if word.isdigit() else SHORTEST_START)


def respellings(typed: str, word: str) -> set[str]:
    """ "Müller" and "Mueller"; in Arabic and Hebrew, the word with and without an article."""
    found = {re.sub("(?<=[aou])e(?=.)|(?<=a)a", "", word)} if len(word) > 4 else set()
    found.update(index_words(typed.lower().translate(_SPELLED_OUT))[-1:])
    if "\u0590" <= word[0] < "\u0700":
        articles = _HEBREW_ARTICLES if word[0] < "\u0600" else _ARABIC_ARTICLES
        bare = {word.removeprefix(article) for article in articles}
        bare = {form for form in bare if len(form) >= SHORTEST_START}
        found |= bare | {article + form for form in bare for article in articles}
    return found - {word}


def other_number(word: str) -> set[str]:
    """The plural or singular, where that changes the end of the stem."""
    return {
        word.removesuffix(ending) + other
        for pair in _CHANGING_ENDINGS
        for ending, other in (pair, pair[::-1])
        if word.endswith(ending) and len(word) - len(ending) >= 2
    }


def word_forms(typed: str, word: str, starting: Callable[[str], list[str]]) -> Iterator[str]:
    """The words with its stem, among those that `starting` gives for the start of a word."""
    import Stemmer

    if len(word) <= SHORTEST_START or re.search(r"\d", word):
        return
    names = next((names for below, names in _LANGUAGES if word[0] < below), "")
    known: dict[str, list[str]] = {}
    for language in sorted({*names.split()} & {*Stemmer.algorithms()}):
        stemmer = Stemmer.Stemmer(language, 0)
        # Some endings are known only with their accents.
        as_typed = index_words(stemmer.stemWord(typed.lower()))[-1:]
        for stem in {stemmer.stemWord(_for_stemmer(word)), *as_typed}:
            root = stem = stem.rstrip(_GREEK_VOWELS)
            while not word.startswith(root) or (language == "english" and root.endswith("i")):
                # English has "citi" for both "city" and "cities".
                root = root[:-1]
            # Short stems join unrelated words, and the more so the more languages are tried.
            if len(root) < SHORTEST_START + (language != "english" and word.isascii()):
                continue
            if root not in known:
                known[root] = starting(root)
            stems = stemmer.stemWords(list(map(_for_stemmer, known[root])))
            yield from (
                form
                for form, its in zip(known[root], stems, strict=True)
                if stem in (its.rstrip(_GREEK_VOWELS), form)
            )


def _for_stemmer(word: str) -> str:
    """Folding made "и" of "й", which Russian endings need."""
    return re.sub("(?<=[аеиоуыя])и$", "й", word) if word[-1] == "и" else word
