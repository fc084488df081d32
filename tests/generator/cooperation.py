"""Random statements that all work-items of a group run together."""

from __future__ import annotations

from dataclasses import replace

from generator import values as v
from generator.expressions import Expressions
from generator.scope import Draft, Lines, Maker, Scope, braced
from generator.statements import absorb, assignment, update
from generator.values import Value

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
LANE = "get_sub_group_local_id()"
SUB_GROUP_SIZES = [4, 8, 16, 32, 64, None, None]


def barrier(draft: Draft, scope: Scope) -> Lines:
    return [BARRIER]


def collective(draft: Draft, scope: Scope) -> Lines:
    assert scope.group
    expressions = Expressions(draft, scope)
    type = draft.weighted({v.UINT: 4, v.INT: 2, v.ULONG: 1, v.LONG: 1, v.FLOAT: 2, v.DOUBLE: 0.5})
    kind = draft.choice(["reduce", "reduce", "scan_inclusive", "scan_exclusive", "other"])
    combiner = draft.choice(["add", "add", "min", "max"])
    if kind == "scan_exclusive" and type.is_float:
        combiner = "add"  # The other identities are infinite.
    operand = expressions.any()
    operand = v.cast(operand if type.wraps or combiner != "add" else v.cast(operand, v.CHAR), type)

    call = f"work_group_{kind}_{combiner}({operand})"
    if kind == "other" and draft.chance(0.5):
        test = draft.choice(["any", "all"])
        call, type = f"(work_group_{test}({expressions.condition()}) != 0)", v.INT
    elif kind == "other":
        ids = [f"({draft.randrange(40)} % get_local_size({dimension}))" for dimension in range(3)]
        call = f"work_group_broadcast({operand}, {', '.join(ids)})"
    result = Value(draft.name("w"), type, type.low, type.high, not kind.startswith("scan"))
    lines = [f"const {type.name} {result} = {call};"]
    targets = [each for each in scope.variables if result.uniform or not each.uniform]
    return lines + update(draft, draft.choice(targets), v.integral(result))


def with_sub_group_size(source: str, seed: int) -> str:
    """Most kernels that use sub-groups ask for a size."""
    size = SUB_GROUP_SIZES[seed % len(SUB_GROUP_SIZES)]
    if size is None or "sub_group" not in source:
        return source
    attribute = f"__attribute__((intel_reqd_sub_group_size({size})))"
    return source.replace("kernel void k(", f"{attribute}\nkernel void k(")


def sub_group(draft: Draft, scope: Scope) -> Lines:
    """Uses whose outcome is the same for any size of sub-group. The oracle's is one."""
    assert scope.group
    expressions = Expressions(draft, scope)
    value, test, index = (
        v.cast(expressions.any(), v.UINT),
        expressions.condition(),
        scope.group.index,
    )
    if scope.atomics and draft.chance(0.5):
        function, array = draft.choice(scope.atomics)
        place = Expressions(draft, scope, uniform=True).element(array, 1)
        forms = [("{f}_reduce_{op}({value})", "0")]
        forms += [("{f}_scan_inclusive_{op}({value})", "get_sub_group_size() - 1")]
        if function == "add":
            forms += [("{f}_ballot_bit_count({f}_ballot({test}))", "0")]
        if function in ("add", "min", "max"):
            form, leader = draft.choice(forms)
            total = form.format(f="sub_group", op=function, value=value, test=test)
            finish = f"if ({LANE} == {leader}) atomic_{function}(&{place}, total);"
            return braced("", [f"const uint total = {total};", finish])
        total = f"sub_group_non_uniform_reduce_{function}({value})"
        finish = f"if (sub_group_elect()) atomic_{function}(&{place}, total);"
        return braced(f"if {test}", [f"const uint total = {total};", finish])

    other = f"({value} % get_sub_group_size())"
    form = draft.choice(
        [
            f"sub_group_scan_inclusive_add({value}) - sub_group_scan_exclusive_add({value})",
            f"sub_group_broadcast((uint){index}, 0u) + {LANE}",
            f"sub_group_shuffle((uint){index}, {other}) - {other} + {LANE}",
            f"intel_sub_group_shuffle((uint){index}, {other}) - {other} + {LANE}",
            f"sub_group_inverse_ballot(sub_group_ballot({test}))",
            f"sub_group_reduce_max({value}) >= {value} && sub_group_any({test}) | !{test}",
        ]
    )
    result = v.stored(draft.name("s"), v.UINT)
    return [f"const uint {result} = {form};", *absorb(draft, scope, result)]


def _combined(draft: Draft, a: Value, b: Value) -> Value:
    both = v.extreme("max", a, b) if draft.chance(0.3) else v.binary(a, "+", b)
    return v.storable(both, a.type)


def tree(draft: Draft, scope: Scope) -> Lines:
    """A reduction or a scan in shared memory, in the forms that GPU programmers write."""
    assert scope.group
    if not scope.tile:
        return assignment(draft, scope)
    tile, index, size = scope.tile, scope.group.index, scope.group.size
    own = tile.at(index)

    def neighbour(sign: str) -> Value:
        return tile.at(index.named(f"{index} {sign} step"))

    form = draft.choice(["halving", "halving", "interleaved", "scan"])
    if form == "scan":
        head = f"for (int step = 1; step < {size}; step <<= 1)"
        held = replace(own, text="held")
        body = [
            f"const {tile.type.name} held = {index} >= step ? {neighbour('-')} : 0;",
            BARRIER,
            f"{own} = {_combined(draft, own, held)};",
        ]
    elif form == "halving":
        head = f"for (int step = {size} / 2; step > 0; step >>= 1)"
        body = [f"if ({index} < step) {own} = {_combined(draft, own, neighbour('+'))};"]
    else:
        head = f"for (int step = 1; step < {size}; step *= 2)"
        test = f"{index} % (2 * step) == 0 && {index} + step < {size}"
        body = [f"if ({test}) {own} = {_combined(draft, own, neighbour('+'))};"]
    read = tile.at(draft.choice([index, v.literal(0)]))
    return [BARRIER, *braced(head, [*body, BARRIER]), *absorb(draft, scope, read)]


def announce(draft: Draft, scope: Scope) -> Lines:
    """One work-item leaves a value for all."""
    assert scope.group
    if not scope.tile:
        return assignment(draft, scope)
    place = Expressions(draft, scope, uniform=True, tame=True).index(scope.tile.size, 0)
    name, group = draft.name("c"), scope.group
    cell = scope.tile.at(place.named(name))
    speaker = draft.choice(["0", f"{group.size} - 1"])
    write = update(draft, cell, Expressions(draft, scope).any())
    lines = [
        f"const int {name} = {place};",
        BARRIER,
        *braced(f"if ({group.index} == {speaker})", write),
    ]
    return [*lines, BARRIER, *update(draft, draft.choice(scope.variables), cell)]


MAKERS: dict[Maker, float] = {barrier: 3, collective: 3, sub_group: 1.5, tree: 2, announce: 1.5}
