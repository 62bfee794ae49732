"""Plain functions on text. Nothing here calls a model."""
