"""A whole random kernel with its launch: ids, memory, a random body and a checksum."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from generator import control, idioms, statements
from generator import values as v
from generator.case import Argument, Case
from generator.cooperation import BARRIER, with_sub_group_size
from generator.expressions import ANY_TYPE, Expressions
from generator.scope import Aggregate, Array, Draft, Exit, Group, Lines, Scope, braced
from generator.short_vectors import Filter, stage
from generator.values import Value, binary

INPUT_SIZE = 4096
LOCAL_SIZES: list[list[tuple[int, ...]]] = [
    [(1,), (3,), (7,), (8,), (16,), (24,), (32,), (33,), (64,), (64,), (100,), (128,), (256,)],
    [(1, 1), (1, 16), (2, 8), (4, 4), (5, 3), (8, 8), (8, 8), (16, 4), (16, 16), (17, 2), (32, 3)],
    [(1, 1, 1), (2, 2, 2), (3, 5, 2), (4, 4, 4), (8, 2, 3), (16, 2, 2), (1, 1, 9), (20, 1, 3)],
]
OFFSETS = {1: 3, 5: 3, 16: 2, 1000: 2, 2**31 - 9: 1, 2**32 - 21: 1}


@dataclass(frozen=True)
class Range:
    size: list[int]
    local: list[int]
    offset: list[int]

    def is_uniform(self, dimension: int) -> bool:
        return self.size[dimension] % self.local[dimension] == 0

    def groups(self, dimension: int) -> int:
        return -(-self.size[dimension] // self.local[dimension])


def _range(draft: Draft) -> Range:
    local = list(draft.choice(LOCAL_SIZES[draft.weighted({0: 5, 1: 4, 2: 1.5})]))
    size, ragged = list(local), draft.chance(0.25)
    for dimension, each in enumerate(local):
        room = 1100 // math.prod(size)
        size[dimension] *= draft.randint(
            1, min(room, max(3, 150 // each if not dimension else 9 // each))
        )
        size[dimension] -= draft.randrange(each) if ragged else 0
    shifted = draft.chance(0.2)
    return Range(size, local, [draft.weighted(OFFSETS) if shifted else 0 for _ in size])


def _long_row(draft: Draft) -> Range:
    local = draft.choice([16, 64, 100, 128])
    return Range([local * (draft.randint(200, 900) // local + 1)], [local], [0])


def _query(name: str, dimension: int | str, low: int, high: int, uniform: bool = False) -> Value:
    return Value(f"get_{name}({dimension})", v.ULONG, low, high, uniform)


class _Kernel:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.streams = draft.chance(0.13)
        self.range = _long_row(draft) if self.streams else _range(draft)
        self.synchronises = draft.chance(0.45)
        self.sees_groups = self.synchronises or draft.chance(0.35)
        self.scope = Scope(variables=[v.stored("sum", v.UINT)])
        self.lines: Lines = []

    def write(self) -> None:
        draft, scope = self.draft, self.scope
        for _ in range(2):
            scope.constants.append(draft.scalar_argument(draft.choice([0, 1, 2, 3, 4, 7, 8, 19])))
        group = self._local_ids() if self.sees_groups else None
        self._global_ids()
        self._inputs()
        if self.streams:
            self.lines += self._stream(group if self.synchronises else None)
            return
        result = self._outputs()
        if not self.synchronises and draft.chance(0.15):
            self.lines += self._grid_stride_loop(draft, scope, is_whole_kernel=True)
            return
        if not self.synchronises and draft.chance(0.06):
            self.lines += idioms.sparse_rows(draft, self.me)
            return
        scope.idioms += [self._grid_stride_loop, self._filter]
        self._atomics()
        self.lines.append("uint sum = 1;")
        self.lines += statements.variable(draft, scope, False) + statements.variable(draft, scope)
        local = self.range.local
        self._perhaps(0.1, lambda: idioms.row_walk(draft, scope, self.me))
        self._perhaps(0.08, lambda: idioms.own_chunk(draft, scope, self.me))
        self._perhaps(0.08, lambda: idioms.recurrence(draft, scope, self.me))
        self._perhaps(0.08, lambda: statements.block_of_sums(draft, scope))
        if len(self.ids) > 1:
            self._perhaps(0.2, lambda: idioms.transposed_read(draft, scope, *self.ids[:2]))
        if group:
            self._perhaps(0.2, lambda: idioms.clamped_neighbour(draft, scope, local[0]))
        if group and len(local) > 1:
            self._perhaps(0.4, lambda: idioms.last_axis_walk(draft, scope, local))
        if group and self.synchronises:
            scope.group = group
            if draft.chance(0.8):
                self._tile(group)
            self._perhaps(0.3, lambda: stage(draft, scope, group))
            self._perhaps(0.15, lambda: idioms.tile_walk(draft, scope, group))
            self._perhaps(0.2, lambda: idioms.diagonal_walk(draft, scope, group, local[0]))
            self._perhaps(0.15, lambda: idioms.shrinking_rows(draft, self.me, local[0]))

        ways_out = ["return;", f"{{ {result} = sum; return; }}"]
        scope.exits = [Exit(draft.choice(ways_out), self.synchronises)]
        draft.statements_left = draft.choice([2, 4, 6, 9, 12])
        while draft.statements_left > 0:
            self.lines += control.statement(draft, scope)
        if draft.chance(0.3):  # After the last barrier, each work-item may return when it likes.
            scope.group, scope.exits = None, [Exit(draft.choice(ways_out), False)]
            self.lines += control.leave(draft, scope) + control.statement(draft, scope)
        self._checksum(result)

    def _perhaps(self, probability: float, make: Callable[[], Lines]) -> None:
        if self.draft.chance(probability):
            self.lines += self.draft.site(make, lambda _: [])

    def _stream(self, group: Group | None) -> Lines:
        draft, scope = self.draft, self.scope
        if draft.chance(0.25):
            return idioms.rounded_range(draft, scope, self.count)
        if draft.chance(0.5):
            return idioms.strided_sum(draft, scope, self.me, self.count, group)
        return idioms.stream(draft, scope, self.me, self.count)

    def _bind(self, name: str, value: Value) -> Value:
        wanted = self.draft.weighted({v.INT: 6, v.UINT: 2, v.ULONG: 1})
        self.lines += statements.bind(self.scope, name, v.cast(value, wanted))
        return self.scope.constants[-1]

    def _local_ids(self) -> Group:
        shape = self.range
        for d, size in enumerate(shape.local):
            least = size if shape.is_uniform(d) else 1
            if self.draft.chance(0.5):
                self._bind(f"size{d}", _query("local_size", d, least, size, True))
            if self.draft.chance(0.6):
                self._bind(f"group{d}", _query("group_id", d, 0, shape.groups(d) - 1, True))
            self._bind("l" + "xyz"[d], _query("local_id", d, 0, size - 1))
        volume, flat = math.prod(shape.local), len(shape.local) == 1
        index = "(int)get_local_id(0)" if flat else "(int)get_local_linear_id()"
        size_text = " * ".join(f"get_local_size({d})" for d in range(len(shape.local)))
        return Group(
            Value(index, v.INT, 0, volume - 1), Value(f"(int)({size_text})", v.INT, 1, volume, True)
        )

    def _global_ids(self) -> None:
        """Sets `me`, which numbers the work-items that pass the guard from 0 to below `count`."""
        draft, shape = self.draft, self.range
        guarded = not self.synchronises and draft.chance(0.5)
        ids, extents, tests = [], [], []
        for d, (size, offset) in enumerate(zip(shape.size, shape.offset, strict=True)):
            id = _query("global_id", d, offset, offset + size - 1)
            if offset:
                self._bind("raw" + "xyz"[d], id)
                id = binary(id, "-", _query("global_offset", d, offset, offset, True))
            elif self.sees_groups and draft.chance(0.3):
                size_name = "local_size" if shape.is_uniform(d) else "enqueued_local_size"
                id = id.named(f"(get_group_id({d}) * get_{size_name}({d}) + get_local_id({d}))")
            id, extent = self._bind("xyz"[d], id), _query("global_size", d, size, size, True)
            if guarded:
                extent = draft.scalar_argument(
                    max(1, size - draft.randrange(20 >> 2 * d)), "extent"
                )
                id = self.scope.constants[-1] = id.within(0, extent.high - 1)
                self.scope.constants.insert(0, extent)
                tests.append(f"{id} >= {extent}")
            ids.append(id)
            extents.append(v.cast(extent, v.INT))
        if guarded:
            self.lines.append(f"if ({' || '.join(tests)}) return;")

        self.ids = ids
        axes = list(zip(ids, extents, strict=True))
        (me, count), *slower = axes[::-1] if draft.chance(0.3) else axes
        for id, extent in slower:
            me, count = binary(binary(id, "*", count), "+", me), binary(count, "*", extent)
        self.me, self.count = self._bind("me", me), count

    def _inputs(self) -> None:
        draft, scope = self.draft, self.scope
        for type in (draft.weighted(ANY_TYPE), v.FLOAT, v.UINT):
            name = draft.buffer_argument(f"const {type.name}", "in", INPUT_SIZE)
            pointer = f"global const {type.name} *"
            scope.arrays.append(Array(name + "[{}]", type, INPUT_SIZE, False, True, pointer))
        if draft.chance(0.3):
            whole = draft.choice(["Record", "Record", *statements.VECTORS])
            name = draft.buffer_argument(f"const {whole}", "items", INPUT_SIZE)
            statements.expose(draft, scope, Aggregate(name + "[{}]", whole, INPUT_SIZE), True)
        if draft.chance(0.2):
            size = draft.choice([3, 8, 16, 32, 50])
            numbers = ", ".join(str(draft.randrange(1000)) for _ in range(size))
            draft.helpers += [f"constant int table[] = {{{numbers}}};", ""]
            scope.arrays.append(Array("table[{}]", v.INT, size, shared=True))

    def _owned(self, type: str) -> tuple[str, int]:
        """A new buffer, as a pattern for the elements of one work-item, and how many those are."""
        draft, count, slots = self.draft, self.count, self.draft.choice([2, 2, 3, 4, 5])
        power = 1 << count.high.bit_length()
        stride = draft.scalar_argument(slots, "stride")
        index, own, size = draft.weighted(
            {
                ("me", 1, count.high): 5,
                ("me + 3", 1, count.high + 3): 1,
                (f"{count} - 1 - me", 1, count.high): 1,
                (f"me ^ {draft.choice([1, 5, 16]) % power}", 1, power): 1,
                (f"(me * 37) & {power - 1}", 1, power): 1,
                (f"me * {slots} + {{}}", slots, count.high * slots): 3,
                (f"me * {stride} + {{}}", slots, count.high * slots): 1,
                (f"{{}} * {count} + me", slots, count.high * slots): 2,
            }
        )
        return f"{draft.buffer_argument(type, 'out', size)}[{index}]", own

    def _outputs(self) -> str:
        draft, scope = self.draft, self.scope
        for _ in range(draft.randint(1, 2)):
            type = draft.weighted(ANY_TYPE)
            pattern, size = self._owned(type.name)
            scope.arrays.append(Array(pattern, type, size, writable=True))
            if draft.chance(0.1):
                first, again = draft.arguments[-1], draft.name("again")
                declaration = first.declaration.replace(first.name, again)
                draft.arguments.append(Argument(declaration, count=first.count, same_as=first.name))
                scope.arrays.append(Array(pattern.replace(first.name, again), type, size, True))
        if draft.chance(0.3):
            whole = draft.choice([each.type for each in scope.aggregates] or ["uint4", "Record"])
            pattern, size = self._owned(whole)
            statements.expose(draft, scope, Aggregate(pattern, whole, size, writable=True))
        return f"{draft.buffer_argument('uint', 'result', self.count.high)}[me]"

    def _atomics(self) -> None:
        draft = self.draft
        for function in ("add", draft.choice(["min", "max", "xor", "or", "and"])):
            size = draft.choice([1, 4, 64])
            name = draft.buffer_argument("uint", function, size)
            self.scope.atomics.append((function, Array(name + "[{}]", v.UINT, size)))
        if draft.chance(0.2):
            self.scope.idioms.append(self._ticket)

    def _ticket(self, draft: Draft, scope: Scope) -> Lines:
        """Each number is drawn once, whoever draws it."""
        counter = draft.buffer_argument("uint", "counter", 1, zeroed=True)
        drawn = draft.buffer_argument("uint", "drawn", 64)
        return [f"{{ uint t = atomic_inc({counter}); atomic_add(&{drawn}[t % 64], t * t); }}"]

    def _filter(self, draft: Draft, scope: Scope) -> Lines:
        type = draft.choice(list(statements.VECTORS))
        pattern, size = self._owned(type)
        target = pattern.format(Expressions(draft, scope).index(size, 0))
        return braced("", Filter(draft, type, self.me).into(scope, target))

    def _grid_stride_loop(self, draft: Draft, scope: Scope, is_whole_kernel: bool = False) -> Lines:
        total = draft.scalar_argument(draft.randint(1, 4 * self.count.high))
        type, counter = (
            draft.weighted(ANY_TYPE),
            Value(draft.name("i"), self.me.type, 0, total.high - 1),
        )
        own = Array(
            f"{draft.buffer_argument(type.name, 'all', total.high)}[{counter}]", type, 1, True
        )
        inner = scope.nested(False, [counter])
        inner.arrays.append(own)
        inner.offer_exit("break;")
        inner.offer_exit("continue;")
        body = ["uint sum = 1;"] if is_whole_kernel else []
        body += control.block(draft, inner, 2) if draft.chance(0.5) else []
        body += statements.update(draft, own.at(counter), Expressions(draft, inner).any())
        head = f"{counter.type.name} {counter} = me; {counter} < {total}; {counter} += {self.count}"
        return braced(f"for ({head})", body)

    def _tile(self, group: Group) -> None:
        draft, scope, shape = self.draft, self.scope, self.range
        type, dimensions = draft.weighted(ANY_TYPE), range(len(shape.size))
        size = group.size.high + draft.choice([0, 0, 0, 2, 19])
        home = draft.weighted({"variable": 5, "argument": 2, "global": 1})
        if home == "variable":
            self.lines.append(f"local {type.name} tile[{size}];")
        elif home == "argument":
            draft.arguments.append(Argument(f"local {type.name} *tile", count=size))
        else:
            groups = math.prod(map(shape.groups, dimensions))
            row = "get_group_id(2) * get_num_groups(1) + get_group_id(1)"
            number = f"({row}) * get_num_groups(0) + get_group_id(0)"
            tiles = draft.buffer_argument(type.name, "tiles", groups * size)
            self.lines.append(f"global {type.name} *tile = {tiles} + ({number}) * {size};")

        place = Value("e", v.INT, 0, size - 1)
        first = v.storable(Expressions(draft, scope.nested(False, [place])).any(), type)
        head = f"for (int e = {group.index}; e < {size}; e += {group.size})"
        if size == group.size.high and all(map(shape.is_uniform, dimensions)):
            head = f"const int e = {group.index};"
        self.lines += [f"{{ {head} tile[e] = {first}; }}", BARRIER]
        scope.tile = Array("tile[{}]", type, size, shared=True)
        scope.arrays.append(scope.tile)

    def _checksum(self, result: str) -> None:
        draft, scope = self.draft, self.scope
        private = [array for array in scope.arrays if re.match(r"a\d", array.pattern)]
        for value in scope.variables[1:] + [
            Expressions(draft, scope).element(a, 0) for a in private
        ]:
            number = v.unsigned(value)
            folded = (
                binary(number, "^", binary(number, ">>", 32)) if number.type.bits > 32 else number
            )
            line = [f"sum = sum * 31 + {v.cast(folded, v.UINT)};"]
            self.lines += draft.site(line.copy, lambda _: [])
        self.lines.append(f"{result} = sum;")


def _is_used(name: str, text: str, declarations: int = 0) -> bool:
    return len(re.findall(rf"\b{name}\b", text)) > declarations


def _without_unused(text: str) -> str:
    """Drops the variables, arrays and functions that nothing names."""
    declaration = re.compile(
        r"^ +(?:global |const )*\w+ \*?(?P<variable>\w+) = (?!.*(?:helper|_group_))[^;\n]*;\n"
        r"|^ +\w+ (?P<array>a\d+)\[.*\n"
        r"|^constant int (?P<table>table).*\n\n"
        r"|^\S*? ?uint (?P<function>helper\d+)\(.*\n(?: .*\n)*}\n\n",
        re.MULTILINE,
    )

    def drop(match: re.Match[str]) -> str:
        name = match[match.lastgroup or 0]
        return match[0] if _is_used(name, text, 1 + bool(match["array"])) else ""

    shorter = declaration.sub(drop, text)
    return text if shorter == text else _without_unused(shorter)


def generate(seed: int, pruned: Collection[int] = ()) -> tuple[Case, dict[int, range]]:
    """Returns the case and the sites that could be pruned from it."""
    draft = Draft(seed, pruned)
    kernel = _Kernel(draft)
    kernel.write()
    shape = kernel.range
    source = _without_unused(
        "\n".join([*draft.helpers, *braced("kernel void k(@)", kernel.lines), ""])
    )
    shared = {each.same_as for each in draft.arguments if each.same_as}
    arguments = [
        each for each in draft.arguments if each.name in shared or _is_used(each.name, source)
    ]
    restrict = draft.chance(0.25) and not shared
    parameters = ",\n              ".join(each.declaration for each in arguments)
    source = source.replace("@", parameters.replace("*", "*restrict ") if restrict else parameters)
    if _is_used("Record", source):
        fields = " ".join(f"{type.name} {name};" for name, type in statements.RECORD_FIELDS.items())
        source = f"typedef struct {{ {fields} }} Record;\n\n{source}"
    source = with_sub_group_size(source, seed)
    local = shape.local if kernel.sees_groups or draft.chance(0.6) else None
    return Case(f"seed-{seed}", source, shape.size, local, shape.offset, arguments), draft.sites


def generate_on_sub_groups(
    seed: int, pruned: Collection[int] = ()
) -> tuple[Case, dict[int, range]]:
    """The same kernel, made to require a size of sub-group even if it has no use for one."""
    case, sites = generate(seed, pruned)
    if "reqd_sub_group" in case.source:
        return case, sites
    head, body = case.source.split("kernel void k(")
    body = body.replace("{\n", "{\n  if (get_sub_group_size() > 64) return;\n", 1)
    source = with_sub_group_size(f"{head}kernel void k({body}", seed % 5)
    return replace(case, source=source), sites
