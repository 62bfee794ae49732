"""The built-in parsers. Importing a module registers what it defines."""

from covegraph.parsers import facts, plans, replies, structures

__all__ = ["facts", "plans", "replies", "structures"]
