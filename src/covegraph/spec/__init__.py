"""Graph files and task packs: load them, check them, compile them."""
