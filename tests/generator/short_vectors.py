"""Short vectors in memory, used in the ways for which the compiler rearranges their members."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from generator import statements
from generator import values as v
from generator.cooperation import BARRIER
from generator.expressions import Expressions
from generator.scope import Draft, Group, Lines, Scope, braced
from generator.values import Value

SOURCE_SIZE = 2048
FORMS = ["{0} + {1}", "{0} * {2} + {1}", "{0} ^ ({1} >> 3)", "{0} < {1} ? {1} - {0} : {0}"]


class Filter:
    """Accumulates elements of a new input in one variable, with every member treated alike."""

    def __init__(self, draft: Draft, type: str, me: Value) -> None:
        self._draft, self._type, self._me = draft, type, me
        self._element, width = statements.VECTORS[type]
        source_type = draft.choice([type, type, f"uchar{width}", f"uint{width}"])
        self._source = draft.buffer_argument(f"const {source_type}", "from", SOURCE_SIZE)
        self._total = draft.name("g")

    def into(self, scope: Scope, target: str) -> Lines:
        lines = [f"{self._type} {self._total} = {self._load(scope)};"]
        steps: dict[Callable[[Scope], Lines], float] = {
            self._update: 3,
            self._guarded: 2,
            self._loop: 3,
            self._use_member: 1,
        }
        for _ in range(self._draft.randint(1, 3)):
            lines += self._draft.site(partial(self._draft.weighted(steps), scope), lambda _: [])
        result = self._total
        if self._draft.chance(0.4):
            members = [f"{result}.{member}" for member in statements.members(self._type)]
            result = f"({self._type})({self._element.name})({' ^ '.join(members)})"
        return [*lines, f"{target} = {result};"]

    def _load(self, scope: Scope, shift: Value | int = 0) -> str:
        index = v.binary(self._me, "+", shift)
        if self._draft.chance(0.3):
            index = Expressions(self._draft, scope).index(SOURCE_SIZE, 1)
        return f"__builtin_convertvector({self._source}[{index}], {self._type})"

    def _update(self, scope: Scope, shift: Value | int = 1) -> Lines:
        factor = v.cast(Expressions(self._draft, scope, self._draft.chance(0.6)).any(0), v.UINT)
        value = self._draft.choice(FORMS).format(
            self._total, self._load(scope, shift), v.cast(factor, self._element)
        )
        return [f"{self._total} = {value};"]

    def _guarded(self, scope: Scope) -> Lines:
        condition = Expressions(self._draft, scope, self._draft.chance(0.4)).condition(0)
        return [f"if ({condition}) {self._update(scope)[0]}"]

    def _loop(self, scope: Scope) -> Lines:
        count = Expressions(self._draft, scope, self._draft.chance(0.7)).index(24, 0)
        counter = Value(self._draft.name("i"), v.INT, 0, 23, uniform=count.uniform)
        (body,) = self._update(scope.nested(False, [counter]), counter)
        return [f"for (int {counter} = 0; {counter} < {count}; {counter}++) {body}"]

    def _use_member(self, scope: Scope) -> Lines:
        member = self._draft.choice(list(statements.members(self._type)))
        value = v.stored(f"{self._total}.{member}", self._element)
        return statements.absorb(self._draft, scope, value)


def stage(draft: Draft, scope: Scope, group: Group) -> Lines:
    """Copies vectors to local memory once, and reads their members many times."""
    type, size = draft.choice(list(statements.VECTORS)), group.size.high + 24
    source = draft.buffer_argument(f"const {type}", "from", size)
    fill = f"for (int e = {group.index}; e < {size}; e += {group.size}) staged[e] = {source}[e];"
    places = [f"{group.index} + i", f"{group.index} / 2 + i + j", f"{group.index} % 8 + 8 * j"]
    places += [f"{size - 1} - {group.index} - j", f"({group.index} + 3) - 1", "i"]
    is_dense = draft.chance(0.5)  # Then it pays to lay the members out in planes.
    if is_dense:
        places = [f"{group.index} + i", f"{group.index} + i + j"]
    reads = []
    for _ in range(draft.randint(1, 4)):
        element = draft.choice(["staged[{}]", "(staged + 5)[{} - 5]", "(&staged[{} + 1])[-1]"])
        member = draft.choice(list(statements.members(type)))
        reads.append(f"sum = sum * 3 + {element.format(draft.choice(places))}.{member};")
    count = Expressions(draft, scope, draft.chance(0.7)).index(16, 0)
    loops = f"for (int i = 0; i < {count}; i++) for (int j = 0; j < 3; j++)"
    if is_dense:
        loops = '_Pragma("nounroll") for (int i = 0; i < 9; i++) '
        loops += '_Pragma("nounroll") for (int j = 0; j < 3; j++)'
    return [f"local {type} staged[{size}];", fill, BARRIER, *braced(loops, reads)]
