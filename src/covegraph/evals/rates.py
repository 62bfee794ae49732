"""Rates from counts. Each takes NumPy numbers or arrays, and gives NaN for 0 of 0."""

from typing import Any

import numpy as np


def f1(precision: Any, recall: Any) -> Any:
    """0 where nothing was found."""
    return np.nan_to_num(2 * precision * recall / (precision + recall))


def flagging(caught: Any, flagged: Any, faulty: Any, answers: Any) -> dict[str, Any]:
    """How well whole answers are flagged. A faulty one is a positive."""
    recall, false_alarms = caught / faulty, (flagged - caught) / (answers - faulty)
    return {
        "precision": caught / flagged,
        "recall": recall,
        "balanced_accuracy": (recall + 1 - false_alarms) / 2,
    }
