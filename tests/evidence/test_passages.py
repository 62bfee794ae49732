"""Text and JSON as passages, and the search among them."""

import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covegraph.evidence import KeywordRetriever, chunks

FILLER = [f"Shelf {n} holds jars of plum jam and pickled beets." for n in range(80)]


def passages(text):
    return [each.page_content for each in chunks([{"source": "notes", "text": text}])]


def retriever(*texts):
    return KeywordRetriever.over(chunks({"source": "notes", "text": text} for text in texts))


def test_a_passage_has_the_headings_above_it():
    text = "# Plans\n\n## **Pro**\n\nIt costs $49.\n\nTeam\n----\nIt costs $99.\n\n# Refunds\nNone."

    found = chunks([{"source": "kb", "text": text}], lines=True)

    assert [(each.page_content, each.metadata) for each in found] == [
        ("Plans > Pro\nIt costs $49.", {"source": "kb:5", "heading": "Plans > Pro"}),
        ("Plans > Team\nIt costs $99.", {"source": "kb:9", "heading": "Plans > Team"}),
        ("Refunds\nNone.", {"source": "kb:12", "heading": "Refunds"}),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Shop\n## We open at 9\n## Tea\nHot.", ["Shop\nWe open at 9", "Shop > Tea\nHot."]),
        ("```\n# a comment\n```\n\nRun it.", ["# a comment", "Run it."]),
        ("---\ntitle: Pro\n---\nIt costs $49.", ["Pro\nIt costs $49."]),
        ("# Plans\n| Plan | Price |\n|-|-|\n| Pro | $49 |", ["Plans\nPlan: Pro, Price: $49"]),
        ("[1] is no JSON.", ["[1] is no JSON."]),
    ],
)
def test_markdown_is_read_as_it_is_laid_out(text, expected):
    assert passages(text) == expected


@given(st.lists(st.sampled_from(["# {}", "### {}", "{}.", "{}\n---", "- {}", "> # {}", ""])))
def test_no_text_is_left_out(layouts):
    lines = [layout.format(f"word{n}x") for n, layout in enumerate(layouts)]

    read = " ".join(passages("\n".join(lines)))

    assert [n for n, layout in enumerate(layouts) if layout and f"word{n}x" not in read] == []


def test_json_keeps_its_keys_and_subject_and_tells_false_from_null():
    shop = """{"name": "Finch", "OutdoorSeating": false, "live_music": null, "WiFi": true,
        "tags": ["bar", "brunch"], "price": 49.90, "hours": {"Monday": "9:0-17:0"},
        "rooms": [{"id": 7, "view": {"sea": true}}]}"""

    assert passages(shop) == [
        "name: Finch\noutdoor seating: no\nlive music: not known\nwifi: yes\n"
        "tags: bar, brunch\nprice: 49.90",
        "Finch\nhours monday: 9:0-17:0",
        "Finch\nrooms id: 7",
        "Finch > rooms > id: 7\nview sea: yes",
    ]


def test_a_long_json_value_is_cut_and_each_piece_keeps_its_key_and_subject():
    first, *further = passages(json.dumps({"title": "Larder", "body": " ".join(FILLER)}))

    assert first == "title: Larder"
    assert all(each.startswith("Larder\nbody: Shelf") for each in further)
    assert max(len(each.split()) for each in further) < 65
    assert all(any(sentence in each for each in further) for sentence in FILLER)


def test_json_nested_beyond_reason_is_read_as_text():
    assert "needle" in "".join(passages("[" * 5000 + '"needle"' + "]" * 5000))


def test_a_passage_is_as_trusted_as_its_source():
    sources = [{"source": "a", "text": "One.", "trusted": False}, {"source": "b", "text": "Two."}]

    assert [each.metadata for each in chunks(sources)] == [
        {"source": "a", "trusted": False},
        {"source": "b"},
    ]


@pytest.mark.parametrize(
    ("query", "wanted", "decoy"),
    [
        ("When did she join?", "Ada joined in May.", "Ada left in May."),
        ("退款需要几天", "我们在五天内处理退款。", "这款手机不退不换。"),
        ("京都の支店", "京都に支店があります。", "東京の都心に本店と支社があります。"),
        ("ﾌﾟﾗﾝ", "プランは月額制です。", "ランプは別売りです。"),
        ("Zurich", "We ship from Zürich.", "We ship from Bern."),
        ("1200", "It weighs 1,200 kg.", "It weighs 200 kg."),
        ('NOT "C++" OR (x* \0\ud800', "We teach C++.", "We teach C."),
    ],
)
def test_search_finds_the_passage(query, wanted, decoy):
    assert retriever(*FILLER, decoy, wanted).invoke(query)[0].page_content == wanted


def test_long_evidence_gives_eight_passages_or_none_and_short_evidence_all():
    long, short = retriever(*FILLER), retriever(*FILLER[:10])

    assert (long.reads_whole, short.reads_whole) == (False, True)
    assert [len(long.invoke(query)) for query in ("jam", "tea", "the", "")] == [8, 0, 0, 0]
    assert len(short.invoke("tea")) == 10
    assert pickle.loads(pickle.dumps(long)).invoke("shelf 7")[0].page_content == FILLER[7]


def test_chinese_is_long_by_its_characters():
    assert not retriever("我们在五天内处理退款。" * 200).reads_whole
