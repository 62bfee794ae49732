"""Chooses a built-in task pack from the form of a query and its draft."""

import re
from itertools import pairwise

from covegraph.text.lists import has_code_or_table, is_list, list_items
from covegraph.text.marks import FULL_STOPS, LIST_MARKER
from covegraph.text.questions import YES_OR_NO, is_no_answer
from covegraph.text.sentences import sentence_spans
from covegraph.text.words import overlap, stems

TASKS = ("longform", "list", "qa")

_WANTS_LIST = re.compile(
    r"(please )?((name|list)\b|(who|what|which) (are|were) (some|a few|several)\b"
    r"|give me (some|a few|a list|\d+|examples)\b)",
    re.IGNORECASE,
)
_WANTS_FACT = re.compile(
    r"((in|on|at|by|from) )?(who|whom|whose|when|where|which|what"
    r"|how (many|much|old|long|far|tall))\b",
    re.IGNORECASE,
)
# "What is entropy?" and "Who was Ada Lovelace?" ask for an account, not for one fact.
_WANTS_ACCOUNT = re.compile(
    r"^(what|who)('s| is| are| was| were)( an?)?( (?!the\b)[^\s?]+){1,3}\W*$"
    r"|^what('s| is| are| was| were) the( of| (?-i:[A-Z][a-z])[^\s?]*){1,5}\W*$"  # a name
    r"|\b(you|your|i|me|my|should|why|difference|differences|mean|happens?|happened|causes?"
    r"|caused|explain|describe|best way|tips|ways|steps|ideas|facts)\b|^what (does|do) .* do\W*$",
    re.IGNORECASE,
)
_BARE_LIST = re.compile(r"[^,.\n]+(, [A-Z0-9][^,.\n]*){2,}")
_VERB = re.compile(r"\w [a-z]{2,}(s|ed) (?!(and|or|of)\b)\S")  # as in "Pro costs $49."
_RESTATED = 0.6
_PHRASE_WORDS = 5
_CHAT = re.compile(r"!|\b(I|me|my|you|your|thanks|please)\b", re.IGNORECASE)
_LABELLED_FIGURE = re.compile(r"[^:\n]{1,60}:\** .*\d")  # "Shipping: $5" names no thing of a kind
_OPENING_CHARS = 2000
_ENDING = re.compile(rf"[{FULL_STOPS}][^{FULL_STOPS}]{{0,15}}$")
_ITEM_MARKER = re.compile(rf"[ \t]*{LIST_MARKER}[ \t]+")
# A whole word, or a letter of a script with no spaces, that does not lead into a list.
_NO_ANNOUNCEMENT = re.compile(
    r"\W*+(?:(?:They|These|Those) (?!are\b|include)|(?!(?:Here|Below|They|These|Those)\b))"
    r"(?:\w+\W|[^\x00-\u2e7f])"
)


def choose_task(query: str, draft: str | None) -> str:
    """`longform` can check any text, so it is the choice whenever there is doubt."""
    query = query.strip()
    if draft and _WANTS_LIST.match(query) and _BARE_LIST.fullmatch(draft.strip()):
        return "list"  # even if its titles read like clauses
    if stays_prose(query, draft or "") or (draft and not is_list(draft)):
        return "longform"
    if _WANTS_LIST.match(query):
        return "longform" if _WANTS_ACCOUNT.search(query[8:]) else "list"
    if draft is not None:
        is_long = len(stems(draft)) > _PHRASE_WORDS
        is_restated = "," not in draft and overlap(query, draft) >= _RESTATED
        is_sentence = is_long or is_restated or _VERB.search(draft)
        if draft.rstrip().endswith(tuple(FULL_STOPS)) and is_sentence:
            return "longform"  # a sentence, whose verb `is_list` could not see
        is_chat = _CHAT.search(f"{query} {draft}") or len(query.split()) < 3
        return "longform" if is_chat and not _WANTS_FACT.match(query) else "qa"
    return "qa" if _WANTS_FACT.match(query) and not _WANTS_ACCOUNT.search(query) else "longform"


def stays_prose(query: str, opening: str) -> bool:
    """Whether a draft that opens so is `longform` whatever follows. Until then nothing streams."""
    if not query.strip() or has_code_or_table(opening):
        return True
    if opening and (is_no_answer(opening) or YES_OR_NO.match(opening)):
        return True
    if _WANTS_LIST.match(query.strip()):
        return bool(_WANTS_ACCOUNT.search(query.strip()[8:]))
    text = opening[:_OPENING_CHARS]
    for (start, end), (following, _) in pairwise(sentence_spans(text)):
        is_item = _is_item(text, start)
        if is_item and _LABELLED_FIGURE.match(text, start, end):
            return True
        if _states_something(text[start:end]):
            if is_item or (
                not _is_item(text, following) and _NO_ANNOUNCEMENT.match(text, following)
            ):
                return True
        elif is_item:
            return False
    return False


def _is_item(text: str, start: int) -> bool:
    return bool(_ITEM_MARKER.fullmatch(text[:start].rpartition("\n")[2]))


def _states_something(sentence: str) -> bool:
    """Unlike a greeting, a lead-in, or names that end in a full stop."""
    items = list_items(sentence) if _ENDING.search(sentence) else []
    is_clause = any(len(item.split()) > _PHRASE_WORDS or _VERB.search(item) for item in items)
    return is_clause or bool(items and not is_list(sentence))
