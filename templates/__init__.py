"""The built-in task packs, one folder each."""
