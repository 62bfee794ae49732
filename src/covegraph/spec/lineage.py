"""What a value derives from, as far as can be told before a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True)
class Lineage:
    """A list has the lineage of its items.

    `path` leads from the draft to this value, and is empty if none does. A record also has a
    lineage for each known field, and `path` then speaks for the other fields.
    """

    path: tuple[str, ...] = ()
    fields: Mapping[str, "Lineage"] = field(default_factory=dict)
    shape: Literal["text", "list"] | None = None  # where it is known
    broken: bool = False  # it comes from a mistake, so its fields cannot be told

    @property
    def leak(self) -> tuple[str, ...]:
        """A path from the draft to any part of this value."""
        return self.path or next(filter(None, (part.leak for part in self.fields.values())), ())

    def of(self, name: str) -> "Lineage":
        return self.fields.get(name, Lineage(self.path, broken=self.broken))

    def all_fields(self) -> list[str]:
        return [
            *self.fields,
            *(name for part in self.fields.values() for name in part.all_fields()),
        ]

    def plus(self, fields: Mapping[str, "Lineage"]) -> "Lineage":
        return replace(self, fields={**self.fields, **fields})

    def either(self, other: "Lineage") -> "Lineage":
        """The lineage of a value that may be this one or the other."""
        names = {**self.fields, **other.fields}
        return Lineage(
            self.path or other.path,
            {name: self.of(name).either(other.of(name)) for name in names},
            self.shape if self.shape == other.shape else None,
            self.broken or other.broken,
        )

    def shallow(self, depth: int = 5) -> "Lineage":
        """Without deeper fields, which a loop could otherwise go on adding for ever."""
        if depth == 0:
            return Lineage(self.leak, broken=self.broken)
        return replace(self, fields={n: part.shallow(depth - 1) for n, part in self.fields.items()})


Scope = dict[str, Lineage]
BROKEN = Lineage(broken=True)


def derived(name: str, sources: Iterable[Lineage]) -> Lineage:
    """The lineage of a value made from all of `sources`."""
    sources = list(sources)
    leak = next(filter(None, (source.leak for source in sources)), ())
    path = leak if not leak or name in leak else (*leak, name)
    return Lineage(path, broken=any(source.broken for source in sources))


def meet(one: Scope, other: Scope) -> Scope:
    """The variables of a node that either scope can lead to."""
    return one | other | {name: one[name].either(other[name]) for name in one if name in other}
