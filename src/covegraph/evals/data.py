"""Questions with something to score against: gold answers, a reference, or labels."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from covegraph.errors import InputError, suggest
from covegraph.evals.report import Scoring
from covegraph.evals.spans import read_spans
from covegraph.results import Source, Span
from covegraph.rows import field, from_cell, read_records, refuse_sheet_error, text_field
from covegraph.runs.columns import LABELS, ColumnFinder, Columns
from covegraph.runs.contexts import read_contexts
from covegraph.text.lists import list_items
from covegraph.text.terminal import printable_line

SAMPLES = Path(__file__).with_name("samples")
ENTITY = ("entity", "topic", "title")
TRUTH = {
    **dict.fromkeys(["true", "accurate", "supported", "s"], True),
    **dict.fromkeys(["false", "inaccurate", "minor_inaccurate", "major_inaccurate"], False),
    **dict.fromkeys(["unsupported", "ns"], False),
    **dict.fromkeys(["unknown", "ir"], None),
}
BIOGRAPHY = "Tell me a bio of {}."
_WHOLE_AS_FLOAT = re.compile(r"\d{3,}\.0")  # as pandas writes a year. "2.0" may be a version
# With a decimal comma, or as a spreadsheet shortens a long number.
_DOUBTFUL_NUMBER = re.compile(r"[^\w,]*\d[\d.\s]*,\d\d?(?![\d.])[^,;|\n]*|\d(?:[.,]\d+)?E\+\d\d")


@dataclass(frozen=True)
class Example:
    id: str
    place: str  # file and line
    query: str
    draft: str | None = None
    gold: tuple[str, ...] = ()
    entity: str | None = None
    reference: str | None = None
    rarity: str | None = None
    text: str | None = None  # what `labels` and `spans` are about
    labels: tuple[tuple[str, bool], ...] = ()  # (sentence or claim, whether it is true)
    contexts: tuple[Source, ...] = ()  # the row's own evidence
    spans: tuple[Span, ...] | None = None  # the wrong parts of `text`; None if not labelled so


def read_examples(
    source: str,
    references: Path | None = None,
    offset: int = 0,
    limit: int | None = None,
    columns: Mapping[str, str] | None = None,
) -> list[Example]:
    """Read a file, or `sample:NAME`. `references` gives the rows without one their reference."""
    path, finder = _locate(source), ColumnFinder(columns)
    headers = (*finder.headers, "entity", "topic", "spans")
    rows = [
        (line, _from_publisher(fields, f"{path}:{line}"))
        for line, fields in read_records(path, headers, _warn)
    ]
    for _, fields in rows:
        finder.see(fields)
    found = finder.columns(path, scored=True)
    examples = [_example(fields, found, path, line) for line, fields in rows]
    if offset >= len(examples):
        raise InputError(f"{source} has only {len(examples)} rows. Give a lower --offset.")
    examples = examples[offset:][:limit]
    texts = _read_references(references) if references else {}
    return [replace(e, reference=e.reference or texts.get(e.entity)) for e in examples]


def choose_scoring(examples: list[Example], scoring: Scoring | None = None) -> Scoring:
    """The scoring that the data calls for, or the given one, once every row is fit for it."""
    scoring = scoring or _infer(examples)
    for example in examples:
        if scoring in ("list", "qa") and not example.gold:
            missing = "no gold answers. Put them under 'answers'"
        elif scoring == "facts" and not example.reference:
            missing = "no reference. Put one under 'reference' or give --references"
        elif scoring == "labels" and not example.text:
            missing = "no labelled text. Put it under 'text', with its labels under 'claims'"
        elif scoring == "spans" and example.spans is None:
            missing = "no span labels. Put them under 'spans', with [] for a clean answer"
        else:
            continue
        raise InputError(f"{example.place}: this row has {missing}, or delete the row.")
    return scoring


def _infer(examples: list[Example]) -> Scoring:
    if any(example.spans is not None for example in examples):
        return "spans"
    if any(example.labels for example in examples):
        return "labels"
    if not any(e.gold for e in examples) and any(e.reference or e.entity for e in examples):
        return "facts"
    # A request for "some" has no complete answer, so recall would mean nothing.
    open_ended = sum(bool(re.search(r"\b(some|a few)\b", e.query, re.I)) for e in examples)
    return "list" if open_ended * 2 > len(examples) else "qa"


def _warn(note: str) -> None:
    logging.getLogger("covegraph").warning(printable_line(note))


def _locate(source: str) -> Path:
    if not source.startswith("sample:"):
        return Path(source)
    name, samples = source.removeprefix("sample:"), {p.stem: p for p in SAMPLES.glob("*.jsonl")}
    if name not in samples:
        raise InputError(f"There is no sample called '{name}'. {suggest(name, samples)}")
    return samples[name]


def _example(fields: dict[str, Any], columns: Columns, path: Path, line: int) -> Example:
    place, row = f"{path}:{line}", columns.read(fields)
    entity = text_field(fields, ENTITY, place)
    query = text_field(row, ["question"], place) or (entity and BIOGRAPHY.format(entity))
    answer = text_field(row, ["answer"], place)
    labelled = field(fields, LABELS) is not None or row["spans"] is not None
    text = answer if labelled else text_field(fields, ["text"], place)
    if not query and not text:
        raise InputError(
            f"{place}: this row has no question. Put one under 'question', or delete the row."
        )
    return Example(
        id=str(field(fields, ["id"], line)).strip(),
        place=place,
        query=query or "",
        draft=text_field(fields, ["draft"], place) if labelled else answer,
        gold=_gold(field(row, ["gold"], []), place),
        entity=entity,
        reference=text_field(fields, ["reference"], place),
        rarity=text_field(fields, ["rarity"], place),
        text=text,
        labels=_labels(field(fields, ["claims"], []), place),
        contexts=tuple(read_contexts(row["contexts"], place)),
        spans=_spans(row, place),
    )


def _spans(row: dict[str, Any], place: str) -> tuple[Span, ...] | None:
    if row["spans"] is None:
        return None
    if row["answer"] is None:
        raise InputError(f"{place}: this row has spans and no text. Put it under 'text'.")
    return read_spans(row["spans"], str(row["answer"]), place)


def _gold(value: Any, place: str) -> tuple[str, ...]:
    refuse_sheet_error(value, "gold answer", place)
    if isinstance(value, str | float):
        value = _cell(str(value).strip(), place)
    answers = value if isinstance(value, list) else [value]
    if not all(isinstance(answer, str | int | float) for answer in answers):
        raise InputError(f'{place}: the answers are not all text. Write them as ["A", "B"].')
    return tuple(filter(None, (str(answer).strip() for answer in answers)))


def _cell(cell: str, place: str) -> Any:
    """The answers in one cell of a table."""
    if cell.startswith("["):
        if isinstance(answers := from_cell(cell), list):
            return answers
        raise InputError(f'{place}: cannot read the list of answers. Write it as ["A", "B"].')
    if _WHOLE_AS_FLOAT.fullmatch(cell):
        return [cell.removesuffix(".0")]
    if _DOUBTFUL_NUMBER.fullmatch(cell):
        raise InputError(
            f"{place}: the gold answer {cell} can be read in more than one way. "
            f'Write it as a list, such as ["{cell}"], with each answer as it should be matched.'
        )
    for separator in "|\n;":
        if separator in cell:
            return cell.split(separator)
    return list_items(cell) if "," in cell else [cell]


def _labels(claims: Any, place: str) -> tuple[tuple[str, bool], ...]:
    try:
        pairs = [(claim["text"].strip(), str(claim["label"]).strip().lower()) for claim in claims]
    except (TypeError, KeyError, AttributeError):
        raise InputError(
            f"{place}: cannot read 'claims'. In a JSON or JSON Lines file, "
            'write them as [{"text": "...", "label": "true"}].'
        ) from None
    for _, label in pairs:
        if label not in TRUTH:
            raise InputError(f"{place}: unknown label '{label}'. {suggest(label, TRUTH)}")
    return tuple((text, true) for text, label in pairs if (true := TRUTH[label]) is not None)


def _from_publisher(fields: dict[str, Any], place: str) -> dict[str, Any]:
    """A row of QUEST, MultiSpanQA or FActScore in our field names. Others pass unchanged."""
    try:
        if {"query", "docs", "original_query"} <= fields.keys():
            return {**fields, "query": f"Name some {fields['query']}"}
        if isinstance(fields.get("question"), list) and "context" in fields:
            spans = _tagged_spans(fields["context"], fields["label"])
            asked = {name: value for name, value in fields.items() if name != "context"}
            return {**asked, "question": " ".join(fields["question"]), "answers": spans}
        if {"topic", "output", "cat"} <= fields.keys():
            sentences = fields.get("annotations") or []
            return {
                "entity": fields["topic"],
                "rarity": fields["cat"][0],
                "text": fields["output"],
                "claims": [f for each in sentences for f in each["human-atomic-facts"] or []],
            }
    except (TypeError, LookupError, ValueError) as error:
        raise InputError(
            f"{place}: this row lacks part of its publisher's format ({error!r}). "
            "Use a labelled split, as published."
        ) from None
    return fields


def _tagged_spans(tokens: list[str], tags: list[str]) -> list[str]:
    spans: list[list[str]] = []
    for token, tag, before in zip(tokens, tags, ["O", *tags[:-1]], strict=True):
        if tag == "I" and before != "O":
            spans[-1].append(token)
        elif tag != "O":
            spans.append([token])
    return [" ".join(span) for span in spans]


def _read_references(path: Path) -> dict[str | None, str | None]:
    references: dict[str | None, str | None] = {}
    for line, fields in read_records(path, ENTITY, _warn):
        entity = text_field(fields, ENTITY, f"{path}:{line}")
        text = text_field(fields, ["reference", "text"], f"{path}:{line}")
        if not entity or not text:
            raise InputError(f"{path}:{line}: give each row an 'entity' and a 'reference'.")
        references[entity] = "\n\n".join(filter(None, [references.get(entity), text]))
    return references
