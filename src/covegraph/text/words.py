"""Fold text for comparison, and the small English vocabularies that the readers share."""

import re
import threading
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import Stemmer

Span = tuple[int, int]

_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"&": " and "}
)
_ACCENT = re.compile(r"[\u0300-\u036f]")
_APOSTROPHE = re.compile(r"['’ʼ]s\b|['’ʼ]")
_DOTTED = re.compile(r"\b(?:[a-z]\.){2,}(?:[a-z]\b)?")
_SYMBOL = re.compile(r"(\b[a-z](?:\+\+|#))|[\W_]")  # C++ and C# are not C


def fold(text: str) -> str:
    """Lower-case words with one space between them, and no accents or punctuation."""
    text = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LETTERS)
    text = _APOSTROPHE.sub("", unicodedata.normalize("NFC", text))
    text = _DOTTED.sub(lambda letters: letters[0].replace(".", "") + " ", text)
    return " ".join(_SYMBOL.sub(_keep_or_blank, text).split())


def _keep_or_blank(symbol: re.Match[str]) -> str:
    # The vowel signs of Indic scripts are letters in all but their Unicode category.
    return symbol[0] if symbol[1] or unicodedata.category(symbol[0]).startswith("M") else " "


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


def blank(text: str, spans: list[Span], filler: str = "|") -> str:
    """`text` with those spans overwritten, so that offsets into it still hold."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)


ARTICLES = vocabulary("a an the")
PARTICLES = vocabulary("of de del della der den di da do dos du van von la le bin ibn al el y upon")
SMALL_WORDS = ARTICLES | PARTICLES | vocabulary("and at by for from in on to with")

# Names that hold "and" or a comma, where nothing in the spelling says that they are one thing.
JOINED_NAMES = re.compile(
    r"\b(?:Antigua and Barbuda|Bosnia and Herzegovina|Trinidad and Tobago|Kitts and Nevis"
    r"|Vincent and the Grenadines|Tom[eé] and Pr[ií]ncipe|Turks and Caicos|Wallis and Futuna"
    r"|Pierre and Miquelon|Serbia and Montenegro|Newfoundland and Labrador|Jammu and Kashmir"
    r"|Great Britain and Northern Ireland|Pride and Prejudice|Sense and Sensibility"
    r"|War and Peace|Crime and Punishment|Romeo and Juliet|Antony and Cleopatra|Mice and Men"
    r"|Beauty and the Beast|Man and the Sea|Tom and Jerry|Simon and Garfunkel|rock and roll"
    r"|rhythm and blues|track and field|fish and chips|Earth, Wind (?:&|and) Fire)\b",
    re.IGNORECASE,
)


# Words that a statement may add or leave out, and still say what its sentence says.
FILLERS = ARTICLES | vocabulary(
    """of and at for in on to with is are was were be been being has have had having do does did as
    but so also however then that which who whom whose what when where how why there here he she it
    they him his her its their them we our you your this these those while although though
    additionally moreover furthermore therefore thus overall instead er sie il elle ella 他 她 它"""
)
NEGATIONS = vocabulary("no not never none neither nor without")
_LETTER = r"(?:(?![\u3040-\u9fff])[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])"
_WORD = re.compile(
    rf"[\u3040-\u9fff]|\d+(?:[.,]\d+)*|{_LETTER}+(?:['’](?:t|s|ve|ll|re|d|m)\b|\+\+|#)?"
)
_STEMMER, _stemming = Stemmer.Stemmer("english"), threading.Lock()


class Word(NamedTuple):
    stem: str
    start: int
    end: int


def words(text: str) -> list[Word]:
    """The words that carry meaning. In Chinese and Japanese, each character counts as one."""
    found = (Word(_stem(match[0]), *match.span()) for match in _WORD.finditer(text))
    return [word for word in found if word.stem]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if word[0].isdigit():
        return re.sub(r",(?=\d{3}(?!\d))", "", word)
    if word.lower().endswith(("n't", "n’t")) or word.lower() == "cannot":
        return "not"
    folded = fold(re.sub(r"['’](?:ve|ll|re|d|m)$", "", word))
    with _stemming:
        return "" if folded in FILLERS else str(_STEMMER.stemWord(folded))


def stems(text: str) -> list[str]:
    return [word.stem for word in words(text)]


def one_line(text: str) -> str:
    return " ".join(text.split())


def size(text: str) -> int:
    """In words. Chinese and Japanese have no spaces; a word is about two characters."""
    return len(text.split()) + len(re.findall(r"[\u3040-\u9fff]", text)) // 2


def stretch_without(text: str, other: str) -> str:
    """The text from the first of its words that the other lacks, to the last."""
    lacking = [word for word in words(text) if word.stem not in _stem_set(other)]
    return text[lacking[0].start : lacking[-1].end] if lacking else ""


def mentions(text: str, value: str) -> bool:
    """Whether all of the value's words are in the text."""
    return overlap(value, text) == 1


def overlap(text: str, source: str) -> float:
    """The share of the text's stems that the source holds."""
    wanted = _stem_set(text)
    return len(wanted & _stem_set(source)) / len(wanted) if wanted else 0.0


@lru_cache(maxsize=32)  # each item of a list is weighed against the whole list
def _stem_set(text: str) -> frozenset[str]:
    return frozenset(stems(text))
