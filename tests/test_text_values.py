import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covegraph.text.values import compare, fact_spans, kind, mentions
from covegraph.text.words import fold


def pairs(table):
    return [tuple(line.strip().split(" | ")) for line in table.strip().splitlines()]


SAME = pairs("""
    Zurich | Zürich
    The Beatles | beatles.
    J. R. R. Tolkien | John Ronald Reuel Tolkien
    J.K. Rowling | Joanne Rowling
    John F. Kennedy | President John Kennedy
    Einstein | Albert Einstein
    van Gogh | Vincent van Gogh
    Martin Luther King, Jr. | Martin Luther King
    US | the United States
    U.S.A. | United States
    NATO | North Atlantic Treaty Organization
    Dostoevsky | Fyodor Dostoyevsky
    New York | New York City
    Mount Everest | Everest
    World War II | World War 2
    Lennon and McCartney | Paul McCartney and John Lennon
    electrons | an electron
    Danish | Denmark
    4 May 1929 | May 4, 1929
    1929-05-04 | the 4th of May, 1929
    25/12/1990 | Dec. 25, 1990
    1939-45 | from 1939 to 1945
    44 BC | 44 B.C.
    twenty-one | 21
    third | 3rd
    2.5 hours | two and a half hours
    two hundred and five | 205
    2 million | 2,000,000
    2000 | two thousand
    2.1 million | 2,140,000
    300,000 km/s | 299,792 kilometres per second
    about 100 | 104
    1,200 km | 1200 kilometres
    8,849 m | 29,032 feet
    100 °C | 212 degrees Fahrenheit
    2 hours | 120 minutes
    60 mph | 97 km/h
    71% | seventy-one percent
    $5 million | five million dollars
    10-20 km | 10 to 20 kilometres
    东京 | 东京。
""")
STATED = pairs("""
    Florence | Florence, Italy
    Florence | born in Florence
    in Florence | Florence
    Paris | Not in Lyon, but in Paris.
    Paris | Paris, not Lyon
    Warsaw | It was Warsaw; she did not stay.
    Rome | Oslo, Rome and Bern
    Curie | It was Marie Curie's idea.
    Pride and Prejudice | She wrote Pride and Prejudice in 1813.
    physics | She studied physics.
    1929 | She was born on 4 May 1929.
    1920s | 1925
    over 100 | 120
    three goals | He scored 3 goals in 1966.
    1500 | 1500 metres
""")
CONFLICTING = pairs("""
    1945 | 19450
    1945 | It ended in 1946.
    Paris | not in Paris
    Paris | She wasn't born in Paris.
    1945 | not in 1945
    France | not in Paris, France
    May 4, 1929 | 5 May 1929
    1939-1945 | 1939-1944
    44 BC | AD 44
    Florence | Raphael was born in Urbino.
    Florence | Urbino
    US | France
    Apollo 11 | Apollo 13
    Henry VIII | Henry VII
    three | 4
    100 | 101
    -5 | 5
    1 mile | 1 km
    100 °C | 100 °F
    2 million | 2 billion
    over 100 | 80
""")
OPEN = pairs("""
    York | New York
    New York | York
    York | new york
    York | He was born in New York City.
    Virginia | West Virginia
    Mexico | Mexico City
    Oslo | University of Oslo
    John Adams | Samuel Adams
    George W. Bush | George H. W. Bush
    Austria | Australia
    Niger | Nigeria
    Moscow | Москва
    Indian Ocean | India
    Paris, Texas | Paris, France
    Florence, Italy | Italy
    president | vice president
    a doctor | physician
    Paris | not in Lyon
    Paris | Paris is not the capital.
    Paris | Paris or Lyon
    Florence | Raphael was a painter.
    Florence | I don't know where Raphael was born.
    Florence | 1483
    4 May 1929 | 1929
    1941 | 1939-1945
    1925 | the 1920s
    1945 | before 1945
    5 km | 5 kg
    15 | 10 to 20
    3 | in 1903
    11 | Apollo 11
    three goals | three assists
    2,431,117 | 2 million
    Paris | ...
""")


@pytest.mark.parametrize(("one", "other"), SAME)
def test_two_spellings_of_a_value_agree_both_ways(one, other):
    assert (compare(one, other), compare(other, one)) == ("agree", "agree")


@pytest.mark.parametrize(("claimed", "answer"), STATED)
def test_an_answer_may_say_more_than_the_claim(claimed, answer):
    assert compare(claimed, answer) == "agree"


@pytest.mark.parametrize(("claimed", "answer"), CONFLICTING)
def test_values_that_conflict_differ(claimed, answer):
    assert compare(claimed, answer) == "differ"


@pytest.mark.parametrize(("claimed", "answer"), OPEN)
def test_what_code_cannot_decide_is_unknown(claimed, answer):
    assert compare(claimed, answer) == "unknown"


@pytest.mark.parametrize(
    ("text", "value", "found"),
    [
        ("Was he born in ZÜRICH?", "Zurich", True),
        ("Was it on May 4, 1929?", "4 May 1929", True),
        ("Was it on May 4, 1929?", "1929", True),
        ("Is it 1200 kilometres long?", "1,200 km", True),
        ("Did she win two prizes?", "2", True),
        ("What was Curie's field?", "Curie", True),
        ("他生于东京。", "东京", True),
        ("Is it in Yorkshire?", "York", False),
        ("It has 19450 seats.", "1945", False),
        ("It is 3.5 m long.", "5", False),
        ("It uses C++.", "C", False),
        ("Anything", "", False),
    ],
)
def test_a_mention_is_whole_words_in_any_format(text, value, found):
    assert mentions(text, value) is found


def test_folding_drops_case_accents_and_punctuation():
    assert fold(" Łódź,  the U.S. & O’Neill's Straße! ") == "lodz the us and oneill strasse"


@pytest.mark.parametrize(
    ("expected", "values"),
    [
        ("date", ["1929", "on 4 May 1929", "1939–1945", "44 BC"]),
        ("number", ["19450", "1500 metres", "about two million", "three goals"]),
        ("name", ["University of Oslo", "Apollo 11", "50 Cent", "the Beatles"]),
        ("phrase", ["lung cancer", "born in Florence", ""]),
    ],
)
def test_values_have_kinds(expected, values):
    assert [kind(value) for value in values] == [expected] * len(values)


@pytest.mark.parametrize(
    ("sentence", "facts"),
    [
        ("He joined the University of Oslo on May 4, 1929.", "University of Oslo|May 4, 1929"),
        ("However, J. R. R. Tolkien walked 1,200 km.", "J. R. R. Tolkien|1,200 km"),
        ('In 1965 they sang "Help me, Rhonda" in the U.K.', "1965|Help me, Rhonda|U.K."),
        ("The Apollo 11 crew had three men.", "Apollo 11|three"),
        ("Founded in Paris, it honours Vincent van Gogh's work.", "Paris|Vincent van Gogh"),
        ("Two ships left Trinidad and Tobago.", "Two|Trinidad and Tobago"),
        ("It is one of the best.", ""),
    ],
)
def test_facts_are_dates_numbers_titles_and_names(sentence, facts):
    assert "|".join(sentence[start:end] for start, end in fact_spans(sentence)) == facts


FRAGMENTS = [
    *' ,.-"$%İſ²٣',
    "May ",
    "4",
    "1929",
    "0",
    " km",
    "not ",
    "New ",
    "two ",
    "million",
    "A",
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=10).map("".join)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(texts, texts)
def test_any_text_can_be_read_and_compared(one, other):
    assert compare(one, other) in ("agree", "differ", "unknown")
    assert compare(one, one) == ("agree" if fold(one) else "unknown")
    assert mentions(one, one) or not fold(one)
    edges = [0, *(edge for span in fact_spans(one) for edge in span), len(one)]
    assert edges == sorted(edges)
