"""What the generator may use at one point in a kernel, and where its choices come from."""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from generator.case import Argument
from generator.values import INT, Type, Value, literal, stored

T = TypeVar("T")
Lines = list[str]


class Draft(random.Random):
    """One kernel in the making.

    Every statement and expression is a numbered site. A pruned site is still generated, and then
    left out or replaced by a constant, so the rest of the kernel stays as it was and stays valid.
    """

    def __init__(self, seed: int, pruned: Collection[int]) -> None:
        super().__init__(seed)
        self.arguments: list[Argument] = []
        self.helpers: Lines = []
        self.statements_left = 0
        self.sites: dict[int, range] = {}
        """The sites that can be pruned, each with those inside it."""
        self._pruned = pruned
        self._site_count = 0
        self._name_count = 0

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, options: Mapping[T, float]) -> T:
        return self.choices(list(options), list(options.values()))[0]

    def name(self, stem: str) -> str:
        self._name_count += 1
        return f"{stem}{self._name_count}"

    def scalar_argument(self, number: int, stem: str = "n") -> Value:
        name = self.name(stem)
        self.arguments.append(Argument(f"int {name}", value=number))
        return literal(number, INT).named(name)

    def buffer_argument(self, type: str, stem: str, count: int, zeroed: bool = False) -> str:
        name = self.name(stem)
        self.arguments.append(Argument(f"global {type} *{name}", count=count, zeroed=zeroed))
        return name

    def site(self, make: Callable[[], T], prune: Callable[[T], T]) -> T:
        number = self._site_count
        self._site_count += 1
        made = make()
        simpler = prune(made)
        if simpler != made:
            self.sites[number] = range(number, self._site_count)
        return simpler if number in self._pruned else made


@dataclass(frozen=True)
class Array:
    """Memory in which any element below `size` may be used without a race."""

    pattern: str
    """An element, with {} for its index."""
    type: Type
    size: int
    writable: bool = False
    shared: bool = False
    """All work-items of a group see the same contents."""
    pointer: str = ""
    """If the elements are adjacent, the type of a pointer to one."""

    def at(self, index: Value) -> Value:
        return stored(self.pattern.format(index), self.type, self.shared and index.uniform)


@dataclass(frozen=True)
class Aggregate:
    """Vectors or structs that may be loaded whole, and also stored if writable."""

    pattern: str
    type: str
    size: int
    writable: bool = False


@dataclass(frozen=True)
class Exit:
    """A jump out of the current statement."""

    text: str
    together: bool
    """All work-items of a group must take it, or none."""


@dataclass(frozen=True)
class Group:
    """How work-items find their place in a group."""

    index: Value
    size: Value


@dataclass
class Scope:
    constants: list[Value] = field(default_factory=list)
    variables: list[Value] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    aggregates: list[Aggregate] = field(default_factory=list)
    atomics: list[tuple[str, Array]] = field(default_factory=list)
    """Each array is changed by one commutative function, and never read."""
    exits: list[Exit] = field(default_factory=list)
    idioms: list[Maker] = field(default_factory=list)
    """Statements on memory that the kernel has set aside for them."""
    tile: Array | None = None
    """Memory that a group shares. It is written only between two barriers."""
    group: Group | None = None
    """Set where barriers and collectives are allowed."""
    converged: bool = True
    """All work-items of a group arrive together."""
    in_helper: bool = False
    depth: int = 0

    def nested(self, converged: bool, constants: Sequence[Value] = ()) -> Scope:
        """The scope of an inner block; `constants` replace those of the same name."""
        converged = converged and self.converged
        names = {value.text for value in constants}
        return replace(
            self,
            constants=[each for each in self.constants if each.text not in names] + [*constants],
            variables=list(self.variables),
            arrays=list(self.arrays),
            aggregates=list(self.aggregates),
            exits=[exit for exit in self.exits if converged or not exit.together],
            group=self.group if converged else None,
            converged=converged,
            depth=self.depth + 1,
        )

    def offer_exit(self, text: str) -> None:
        """Adds a jump to the end of the statement that this scope is the body of."""
        self.exits = [exit for exit in self.exits if exit.text != text]
        self.exits.append(Exit(text, self.converged))

    def name_count(self) -> int:
        return len([*self.constants, *self.variables, *self.arrays, *self.aggregates])


Maker = Callable[[Draft, Scope], Lines]


def braced(head: str, body: Lines, tail: str = "") -> Lines:
    return [f"{head} {{".lstrip(), *("  " + line for line in body), f"}} {tail}".rstrip()]
