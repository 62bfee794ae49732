"""Find proper names in English text, and tell whether two name the same thing."""

import re

from rapidfuzz.fuzz import ratio

from covegraph.text.dates import Agreement
from covegraph.text.nations import COUNTRY_OF
from covegraph.text.words import (
    ARTICLES,
    JOINED_NAMES,
    PARTICLES,
    SMALL_WORDS,
    Span,
    fold,
    vocabulary,
)

# Words that a capital letter at the start of a sentence does not make into a name.
ORDINARY = (SMALL_WORDS - PARTICLES) | vocabulary(
    """about according additionally after afterwards again all along also although among another
    answer any around as because before behind being below besides between beyond born both built
    but currently despite during each early eventually every few finally following formerly
    furthermore given having he hello her here hers hi his how however i if indeed initially inside
    instead into is it its just known last lastly later like likely many maybe meanwhile more
    moreover most much my near neither nevertheless next no none nor not notably note now of often
    ok okay once only or originally other others our outside over overall people perhaps please
    possibly previously probably recently several she similarly since so some sometimes soon sorry
    still subsequently such sure thanks that their then there therefore these they this those
    though through throughout thus today together ultimately under unknown unlike until upon
    usually very was we well were what when where whether which while who whose why within without
    written yes yet you your"""
)
# Words that make a name into the name of something else: New York, vice president.
QUALIFIERS = vocabulary(
    """new old north south east west northern southern eastern western central upper lower great
    greater little san santa sao saint st los las fort port cape equatorial vice deputy non anti"""
)
_IMPERSONAL = QUALIFIERS | vocabulary(
    """of and in for united national international royal republic kingdom empire state states union
    city county island islands lake sea bay gulf river mount valley desert park street square bridge
    tower palace castle hall house church cathedral museum university college school institute
    academy company party league club army war battle revolution prize award cup games times
    american british french german dutch latin roman red black white blue green golden real
    africa america asia arabia korea kong lanka rico rica aires ocean canal airport station"""
)
_TITLES = vocabulary(
    """the a an sir dame dr mr mrs ms prof professor president king queen emperor pope general
    senator captain lord mount mt river"""
)
_SUFFIXES = vocabulary("inc ltd llc corp corporation company co fc river ocean")
_GENERATIONS = vocabulary("jr sr")
_NUMERALS = {
    numeral: str(number)
    for number, numeral in enumerate(
        re.split(" ", "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii"), 1
    )
}
_ALIASES = {"usa": "united states", "united states of america": "united states"}
_SPELLINGS = {"st": "saint", "centre": "center"}

_WORD = re.compile(
    r"(?:[A-Z]\.){2,}|(?:[A-Z]|Dr|Mrs?|Ms|Prof|St|Mt|Jr|Sr|Inc|Ltd)\.(?= |$)"
    r"|\w[\w\u0300-\u036f]*(?:(?:[-&]|['’](?!s\b))\w[\w\u0300-\u036f]*)*(?:\+\+|#)?"
)
_LINK = re.compile(rf"\s(?:(?:{'|'.join(sorted(PARTICLES))}|&)\s(?:(?:the|la|der|den)\s)?)?|['’]s ")
_SEVERAL = re.compile(r", (?!Jr|Sr)")  # Italy is not the surname of "Florence, Italy"
_PARTICIPLE = re.compile(r"[A-Z][a-z]{2,}(?:ed|ing) (?:in|by|at|on|as|to|from|for|with|the|an?) ")


def name_spans(text: str) -> list[Span]:
    """Runs of capitalised words, with the particles and numbers that belong to them."""
    joined = {i for match in JOINED_NAMES.finditer(text) for i in range(*match.span())}
    spans: list[Span] = []
    for word in _WORD.finditer(text):
        start, end = word.span()
        capital = _is_capitalised(word[0])
        if not capital and not (word[0].isdigit() and len(word[0]) < 4):
            continue
        link = text[spans[-1][1] : start] if spans else ""
        if capital:
            suffix = link == ", " and word[0] in ("Jr.", "Sr.", "Inc.", "Ltd.", "D.C.")
            continues = suffix or start - 1 in joined or bool(_LINK.fullmatch(link))
        else:
            continues = link == " " and not re.match(r"[.,]\d|%", text[end : end + 2])
        if spans and continues and "\n" not in link:
            spans[-1] = (spans[-1][0], end)
        elif capital and not _is_ordinary(text, word):
            spans.append((start, end))
    return spans


def names_in(text: str) -> list[str]:
    return [text[start:end] for start, end in name_spans(text)]


def shortens(answer: str, name: str) -> bool:
    """Whether it is the name less a surname or a realm, as Napoleon is of Napoleon Bonaparte."""
    short, full = _core(answer), _core(name)
    rest = full[len(short) :]
    if not short or full[: len(short)] != short or any(map(str.isdigit, rest)):
        return False
    return len(short) == len(rest) == 1 or rest[:1] == ["of"]


def is_impersonal(name: str) -> bool:
    """Whether its words show that it names a thing: The Hague, Mount Etna."""
    return name.startswith("The ") or not _IMPERSONAL.isdisjoint(fold(name).split())


def _is_capitalised(word: str) -> bool:
    return word[0].isupper() or bool(re.match(r"(?:[a-z]|al-|[dl]['’])[A-Z]", word))


def _is_ordinary(text: str, word: re.Match[str]) -> bool:
    if word[0].isupper() and len(word[0]) > 1:
        return False
    stem = re.sub(r"['’](?:m|d|ll|re|ve)$", "", word[0].lower())
    return stem in ORDINARY or (word.start() == 0 and bool(_PARTICIPLE.match(text)))


def compare_names(claimed: str, answer: str) -> Agreement:
    """Names differ if they have nothing in common, or only a number sets them apart."""
    ours, theirs = _core(claimed), _core(answer)
    if not ours or not theirs:
        return "unknown"
    if _GENERATIONS.issubset(ours + theirs):
        return "differ"
    ours, theirs = ([w for w in name if w not in _GENERATIONS] or name for name in (ours, theirs))
    short, long = sorted((ours, theirs), key=len)
    if (
        "".join(ours) == "".join(theirs)
        or _same_words(ours, theirs)
        or _same_words(sorted(set(ours) - {"of"}), sorted(set(theirs) - {"of"}))
        or (len(short) > 1 and long == [*short, "city"])  # but Mexico is not Mexico City
        or (_same_person(short, long) and not _SEVERAL.search(claimed))
        or _is_acronym(claimed, theirs)
        or _is_acronym(answer, ours)
    ):
        return "agree"
    if ours[:-1] == theirs[:-1] and ours[-1].isdigit() and theirs[-1].isdigit():
        return "differ"
    if (claimed.isupper() or answer.isupper()) and len(long) > 1:
        return "unknown" if long[0][0] in short[0] else "differ"  # USSR, Soviet Union
    if fold(claimed).isascii() != fold(answer).isascii():
        return "unknown"  # two scripts
    related = any(
        _related(a, b) for a in set(ours) - SMALL_WORDS for b in set(theirs) - SMALL_WORDS
    )
    return "unknown" if related else "differ"


def _core(name: str) -> list[str]:
    """The words that identify a name, without titles such as "Sir" or endings such as "Inc"."""
    name = re.sub(r"\b([A-Z])\.(?=(?:[A-Z]\.){0,4} [A-Z][a-z])", r"\1 ", name)
    name_or_country = COUNTRY_OF.get(fold(name), fold(name))
    words = [_SPELLINGS.get(word, word) for word in name_or_country.split()]
    while len(words) > 1 and words[0] in _TITLES and words[1] != "of":
        if words[0] == "a" and re.match(r"A  ", name):
            break  # an initial
        del words[0]
    if len(words) > 1 and words[-1] in _SUFFIXES:
        del words[-1]
    if len(words) > 1:
        words[-1] = _NUMERALS.get(words[-1], words[-1])
    return _ALIASES.get(" ".join(words), " ".join(words)).split()


def same_word(one: str, other: str) -> bool:
    """Whether two folded words match, allowing for plurals and for ways to transliterate."""
    if one == other:
        return True
    short, long = sorted((one, other), key=len)
    if len(short) < 3 or not (short + long).isalpha():
        return False
    if long in (short + "s", short + "es") or long == short.removesuffix("y") + "ies":
        return True
    if len(short) > 4 and _sound(short) == _sound(long):
        return True
    return len(short) > 7 and (one[0], one[-1]) == (other[0], other[-1]) and ratio(one, other) >= 90


def _sound(word: str) -> str:
    for spelling, sound in (("y", "i"), ("ks", "x"), ("ph", "f"), ("w", "v"), ("our", "or")):
        word = word.replace(spelling, sound)
    return re.sub(r"(.)\1", r"\1", word)


def _same_words(ours: list[str], theirs: list[str]) -> bool:
    return len(ours) == len(theirs) and all(map(same_word, ours, theirs))


def _same_person(short: list[str], long: list[str]) -> bool:
    """A surname alone, initials for given names, or middle names left out."""
    if _IMPERSONAL.intersection(long[:-1]) or long[-1].isdigit() or len(long) > 6:
        return False
    if not same_word(short[-1], long[-1]):
        return False
    given = [word for word in short[:-1] if word not in PARTICLES]
    full = [word for word in long[:-1] if word not in PARTICLES]
    if not given:
        return long[-1] not in _IMPERSONAL and short[-1][-1] == long[-1][-1]  # Adam, John Adams
    return len(given) <= len(full) and all(map(_same_given, given, full))


def _same_given(one: str, other: str) -> bool:
    return one == other[0] or other == one[0] or same_word(one, other)


def _is_acronym(name: str, words: list[str]) -> bool:
    letters = "".join(word for word in name.split() if word.lower() not in ARTICLES - {"a"})
    initials = ("".join(w[0] for w in words if w not in skip) for skip in (SMALL_WORDS, ARTICLES))
    return len(words) > 1 and letters.isupper() and fold(letters).replace(" ", "") in initials


def _related(one: str, other: str) -> bool:
    # Close enough to be a translation or an adjective: Munich and München, France and French.
    return one[:3] == other[:3] or ratio(one, other) >= 65
