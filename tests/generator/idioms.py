"""Loops in the forms that one transformation waits for, which chance would seldom write."""

from __future__ import annotations

from generator import statements
from generator import values as v
from generator.cooperation import BARRIER
from generator.expressions import Expressions
from generator.scope import Draft, Group, Lines, Scope, braced
from generator.values import Value


def row_walk(draft: Draft, scope: Scope, me: Value) -> Lines:
    """Each work-item reads along a row of its own, which becomes loads and a transpose."""
    length = draft.randint(70, 100)
    pitch = length + draft.choice([0, 0, 3, 28])
    rows = draft.buffer_argument("const uint", "rows", (me.high + 1) * pitch)
    count, total = draft.scalar_argument(length), v.stored(draft.name("r"), v.UINT)
    step = f"{total} = {total} * 3 + {rows}[{me} * {pitch} + i];"
    lines = [f"uint {total} = 0;", f"for (int i = 0; i < {count}; i++) {step}"]
    return [*lines, *statements.absorb(draft, scope, total)]


def tile_walk(draft: Draft, scope: Scope, group: Group) -> Lines:
    """A loop with a barrier moves each work-item's index on, as in a tiled matrix product."""
    trips, stride = draft.randint(2, 5), draft.choice([1, 16, group.size.high])
    source = draft.buffer_argument("const uint", "walked", group.size.high + trips * stride)
    head = f"for (int t = 0, p = {group.index}; t < {trips}; t++, p += {stride})"
    body = statements.absorb(draft, scope, v.stored(f"{source}[p]", v.UINT))
    return ["#pragma nounroll", *braced(head, [*body, BARRIER])]


def own_chunk(draft: Draft, scope: Scope, me: Value) -> Lines:
    """The bounds differ between work-items, but the trip count does not."""
    length = draft.randint(0, 9)
    chunks = draft.buffer_argument("const uint", "chunks", (me.high + 1) * length + 1)
    count = draft.scalar_argument(length) if draft.chance(0.5) else v.literal(length)
    head = f"for (int e = {me} * {count}; e < ({me} + 1) * {count}; e++)"
    body = statements.absorb(draft, scope, v.stored(f"{chunks}[e]", v.UINT))
    return ["#pragma nounroll", *braced(head, body)]


def recurrence(draft: Draft, scope: Scope, me: Value) -> Lines:
    """Each work-item reads back what it has just written to a row of its own."""
    length = draft.choice([1, 5, 19, 32])
    rows = draft.buffer_argument("uint", "rows", (me.high + 1) * length)
    count = draft.scalar_argument(length)
    head = f"for (int e = (int){me} * {count} + 1; e < ((int){me} + 1) * {count}; e++)"
    value = v.cast(Expressions(draft, scope).any(0), v.UINT)
    return braced(head, [f"{rows}[e] += {rows}[e - 1] * 3 + {value};"])


def last_axis_walk(draft: Draft, scope: Scope, local: list[int]) -> Lines:
    """Neighbours in the last local dimension read neighbouring elements, as in generated code."""
    pitch, count = local[-1] + draft.choice([0, 0, 5]), draft.scalar_argument(draft.randint(1, 5))
    planes = draft.buffer_argument("const uint", "planes", local[0] * 40 * pitch)
    index = f"(get_local_id(0) * 40 + e) * {pitch} + get_local_id({len(local) - 1})"
    body = statements.absorb(draft, scope, v.stored(f"{planes}[{index}]", v.UINT))
    return ["#pragma nounroll", *braced(f"for (int e = 0; e < {count}; e++)", body)]


def clamped_neighbour(draft: Draft, scope: Scope, width: int) -> Lines:
    """The clamp may change only the indices of work-items that do not use them, as in a stencil."""
    id, shift = "(int)get_local_id(0)", draft.choice([-2, -1, 1, 3])
    row = draft.buffer_argument("const uint", "row", width + 3)
    first, last = draft.scalar_argument(1), draft.scalar_argument(max(width - 2, 1))
    margin = draft.scalar_argument(draft.randint(0, 4))
    neighbour = v.stored(f"{row}[min(max({id} + {shift}, {first}), {last})]", v.UINT)
    inside = f"if ({id} >= {margin} && {id} < {width} - {margin})"
    return braced(inside, statements.absorb(draft, scope, neighbour))


def diagonal_walk(draft: Draft, scope: Scope, group: Group, width: int) -> Lines:
    """Neighbours access members of a local array that lie a stride apart, forwards or backwards."""
    stride, id = draft.choice([7, 15, 16, 17, 32]), "(int)get_local_id(0)"
    band, size = draft.name("band"), (width + 2) * stride + draft.randint(0, 3)
    row = draft.choice([id, f"({width - 1} - {id})"])
    forms = [f"{row} * {stride} + e", f"({row} + 1) * {stride + 1} - {row} + e - 1"]
    forms += [f"{row} * {stride} + {stride} - e", f"({row} + 2) * {stride} - e - 1"]
    lines = [f"local uint {band}[{size}];"]
    fill = f"for (int e = {group.index}; e < {size}; e += {group.size}) {band}[e] = e * 7;"
    reads = " + 3 * ".join(f"{band}[{form}]" for form in forms)
    body = statements.absorb(draft, scope, v.stored(f"({reads})", v.UINT))
    write = f"if ({group.index} == {id} && {id} <= e + {width // 2}) {band}[{forms[0]}] += {id};"
    head = f"for (int e = 0; e < {draft.scalar_argument(draft.randint(1, stride))}; e++)"
    loop = braced(head, [*body, BARRIER, write, BARRIER])
    return [*lines, fill, BARRIER, "#pragma nounroll", *loop]


def sparse_rows(draft: Draft, me: Value) -> Lines:
    """Each work-item sums some rows of any length, as a sparse product that is written for CPUs."""
    count = draft.scalar_argument(draft.randint(1, 5))
    lengths = draft.buffer_argument("const uint", "lengths", me.high + 6)
    columns = draft.buffer_argument("const uint", "columns", me.high + 200)
    terms = draft.buffer_argument("const uchar", "terms", 64)
    sums = draft.buffer_argument("float", "sums", (me.high + 1) * 5)
    step = f"total += {terms}[{columns}[i] % 64] * (float)(i & 3);"
    body = [f"const int first = {me} + e * 9, end = first + {lengths}[{me} + e] % 90;"]
    body += ["float total = e;", f"for (int i = first; i < end; i++) {step}"]
    body += [f"{sums}[{me} * 5 + e] = total;"]
    return ["uint sum = 1;", *braced(f"for (int e = 0; e < {count}; e++)", body)]


def shrinking_rows(draft: Draft, me: Value, width: int) -> Lines:
    """Ever fewer work-items of each row have anything to do, as in a tree reduction."""
    own = f"{draft.buffer_argument('uint', 'tree', me.high + 1)}[{me}]"
    body = [f"if ((int)get_local_id(0) < e) {own} = {own} * 3 + e;", BARRIER]
    head = f"for (int e = {draft.scalar_argument(draft.randint(1, width + 2))}; e > 0; e /= 2)"
    return [BARRIER, "#pragma nounroll", *braced(head, body)]


def transposed_read(draft: Draft, scope: Scope, x: Value, y: Value) -> Lines:
    """Rows of a tile share a short vector for each lane."""
    pitch = y.high + draft.choice([1, 4, 30])
    columns = draft.buffer_argument("const uint", "columns", (x.high + 1) * pitch)
    return statements.absorb(draft, scope, v.stored(f"{columns}[{x} * {pitch} + {y}]", v.UINT))


def rounded_range(draft: Draft, scope: Scope, count: Value) -> Lines:
    """The loop in which SYCL wraps a kernel whose range it has rounded."""
    total = draft.scalar_argument(draft.randint(count.high // 2, 3 * count.high))
    id = Value("id", v.ULONG, 0, total.high - 1)
    own = v.stored(f"{draft.buffer_argument('uint', 'all', total.high)}[id]", v.UINT)
    body = statements.update(draft, own, Expressions(draft, scope.nested(False, [id])).any(2))
    body += ["id += get_global_size(0);", f"if (id >= {total}) id = first, done = 1;"]
    head = f"for (ulong first = get_global_id(0), id = first, done = id >= {total}; !done;)"
    return braced(head, ["uint sum = 1;", *body])


def strided_sum(draft: Draft, scope: Scope, me: Value, count: Value, group: Group | None) -> Lines:
    """A grid-stride loop whose rounds carry sums, which a group may then exchange."""
    total = draft.scalar_argument(draft.randint(20 * count.high, 24 * count.high))
    counter = Value(draft.name("i"), me.type, 0, total.high - 1)
    terms = draft.buffer_argument("const uint", "terms", total.high)
    lines = ["uint sum = 1;", *statements.variable(draft, scope, False)]
    other, inner = scope.variables[-1], scope.nested(False, [counter])
    body = [f"sum = sum * 3 + {terms}[{counter}];"]
    body += statements.update(draft, other, Expressions(draft, inner).any(1))
    head = f"{counter.type.name} {counter} = {me}; {counter} < {total}; {counter} += {count}"
    lines += [*braced(f"for ({head})", body), f"sum ^= {v.cast(v.unsigned(other), v.UINT)};"]
    if group:
        lines += [f"local uint tile[{group.size.high}];", f"tile[{group.index}] = sum;", BARRIER]
        lines.append(f"sum += tile[{group.size} - 1 - {group.index}] * 5;")
    return [*lines, f"{draft.buffer_argument('uint', 'result', count.high)}[{me}] = sum;"]


def stream(draft: Draft, scope: Scope, me: Value, count: Value) -> Lines:
    """A kernel that is one grid-stride loop and carries only its counter runs in rounds."""
    total = draft.scalar_argument(draft.randint(20 * count.high, 24 * count.high))
    counter = Value(draft.name("i"), me.type, 0, total.high - 1)
    type = draft.choice([v.UINT, v.UINT, v.FLOAT, v.USHORT])
    own = v.stored(f"{draft.buffer_argument(type.name, 'all', total.high)}[{counter}]", type)
    value = Expressions(draft, scope.nested(False, [counter])).any(1)
    head = f"{counter.type.name} {counter} = {me}; {counter} < {total}; {counter} += {count}"
    return braced(f"for ({head})", ["uint sum = 1;", *statements.update(draft, own, value)])
