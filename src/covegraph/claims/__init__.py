"""What the built-in node kinds and parsers share: a claim's record, and the work on it."""
