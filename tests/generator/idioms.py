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


def stream(draft: Draft, scope: Scope, me: Value, count: Value) -> Lines:
    """A kernel that is one grid-stride loop and carries only its counter runs in rounds."""
    total = draft.scalar_argument(draft.randint(20 * count.high, 24 * count.high))
    counter = Value(draft.name("i"), me.type, 0, total.high - 1)
    type = draft.choice([v.UINT, v.UINT, v.FLOAT, v.USHORT])
    own = v.stored(f"{draft.buffer_argument(type.name, 'all', total.high)}[{counter}]", type)
    value = Expressions(draft, scope.nested(False, [counter])).any(1)
    head = f"{counter.type.name} {counter} = {me}; {counter} < {total}; {counter} += {count}"
    return braced(f"for ({head})", ["uint sum = 1;", *statements.update(draft, own, value)])
