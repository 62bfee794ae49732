"""Scoring graphs on labelled questions: `cove eval` and `cove calibrate`."""
