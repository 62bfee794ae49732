"""The form of a question chooses the pack that drafts its answer."""

import pytest

from covegraph.text.tasks import choose_task


@pytest.mark.parametrize(
    ("query", "task"),
    [
        ("Name some rivers in Spain", "list"),
        ("What is the capital of Canada?", "qa"),
        ("What is the GDP of Peru?", "qa"),
        ("Who is the President of Peru?", "qa"),
        ("What is entropy?", "longform"),
        ("What is the Suez Canal?", "longform"),
        ("What was the Peace of Westphalia?", "longform"),
    ],
)
def test_one_fact_gets_a_short_answer_and_a_name_gets_an_account(query, task):
    assert choose_task(query, None) == task
