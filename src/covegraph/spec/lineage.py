"""What a value derives from, as far as can be told before a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Lineage:
    """A list has the lineage of its items.

    `path` leads from the draft to this value, and is empty if none does. A record also has a
    lineage for each known field, and `path` then speaks for the other fields.
    """

    path: tuple[str, ...] = ()
    fields: Mapping[str, "Lineage"] = field(default_factory=dict)

    @property
    def leak(self) -> tuple[str, ...]:
        """A path from the draft to any part of this value."""
        return self.path or next((part.leak for part in self.fields.values() if part.leak), ())

    def of(self, name: str) -> "Lineage":
        return self.fields.get(name, Lineage(self.path))

    def all_fields(self) -> list[str]:
        return [
            *self.fields,
            *(name for part in self.fields.values() for name in part.all_fields()),
        ]

    def plus(self, fields: Mapping[str, "Lineage"]) -> "Lineage":
        return Lineage(self.path, {**self.fields, **fields})

    def either(self, other: "Lineage") -> "Lineage":
        """The lineage of a value that may be this one or the other."""
        names = {**self.fields, **other.fields}
        return Lineage(
            self.path or other.path, {name: self.of(name).either(other.of(name)) for name in names}
        )


def derived(name: str, sources: Iterable[Lineage]) -> Lineage:
    """The lineage of a value made from all of `sources`."""
    leak = next((source.leak for source in sources if source.leak), ())
    return Lineage(leak if not leak or name in leak else (*leak, name))
