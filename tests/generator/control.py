"""Random control flow. Every loop ends after a few trips."""

from __future__ import annotations

from dataclasses import replace

from generator import cooperation, statements
from generator import values as v
from generator.expressions import Expressions
from generator.scope import Aggregate, Array, Draft, Exit, Lines, Maker, Scope, braced
from generator.values import Value, binary, literal

MAX_DEPTH = 4
# Dead code, with which a function that is called four times is too large to be inlined.
PRELUDE = "#define X4(code) code code code code\nstatic int helper0(void) { return 0; }\n"
BALLAST = "if (helper0()) { X4(X4(X4(X4(local_sum = local_sum * 3 + (uint)value;)))) }"


def statement(draft: Draft, scope: Scope) -> Lines:
    draft.statements_left -= 1
    nests = scope.depth < MAX_DEPTH and draft.statements_left > 0
    makers: dict[Maker, float] = {
        statements.assignment: 6,
        statements.store: 6,
        statements.variable: 1,
        statements.constant: 1.5,
        statements.private_array: 1.2,
        statements.pointer: 0.8,
        statements.aggregate: 1.5,
        statements.atomic: 1.2,
        statements.dot_product: 0.8,
        statements.block_of_sums: 0.15,
        leave: 4 * bool(scope.exits and scope.depth),
        branch: 4 * nests,
        guard: 2 * nests,
        counted_loop: 5 * nests,
        open_loop: 1.5 * nests,
        switch: 1.2 * nests,
        tangle: 0.8 * nests,
        labelled: 0.7 * nests,
        call: 3.5 * nests,
        **dict.fromkeys(scope.idioms, 1.5 * nests),
    }
    if scope.group:
        makers |= cooperation.MAKERS | {write_tile: 5 * bool(scope.tile)}
    make, names = draft.weighted(makers), scope.name_count()
    # Later statements may use a declaration, so it is never pruned.
    return draft.site(
        lambda: make(draft, scope), lambda lines: [] if scope.name_count() == names else lines
    )


def block(draft: Draft, scope: Scope, most: int = 3) -> Lines:
    lines = statement(draft, scope)
    for _ in range(draft.randrange(most)):
        if draft.statements_left > 0:
            lines = lines + statement(draft, scope)
    return lines


def deciding(draft: Draft, scope: Scope) -> Expressions:
    """For what steers a branch: more often uniform where that leaves room for barriers."""
    return Expressions(draft, scope, uniform=draft.chance(0.6 if scope.group else 0.3))


def leave(draft: Draft, scope: Scope) -> Lines:
    exit = draft.choice(scope.exits)
    condition = Expressions(draft, scope, exit.together or draft.chance(0.2)).condition()
    last = statement(draft, scope.nested(condition.uniform)) if draft.chance(0.3) else []
    return braced(f"if {condition}", [*last, exit.text])


def branch(draft: Draft, scope: Scope) -> Lines:
    condition = deciding(draft, scope).condition()
    lines = braced(f"if {condition}", block(draft, scope.nested(condition.uniform)))
    if draft.chance(0.45):
        lines[-1:] = braced("} else", block(draft, scope.nested(condition.uniform), 2))
    return lines


def guard(draft: Draft, scope: Scope) -> Lines:
    """A bound on an id or a counter, which the indices inside may then rely on."""
    candidates = [each for each in scope.constants if each.low < each.high and each.type == v.INT]
    if not candidates:
        return branch(draft, scope)
    value = draft.choice(candidates)
    number = draft.choice([value.low + 1, value.high, draft.randint(value.low + 1, value.high)])
    bound = literal(number)
    if not scope.in_helper and draft.chance(0.5):
        bound = draft.scalar_argument(number)
    test, low, high = draft.choice(
        [
            (f"{value} < {bound}", value.low, number - 1),
            (f"{value} < {bound}", value.low, number - 1),
            (f"{value} >= {bound}", number, value.high),
            (f"{value} == {bound} - 1", number - 1, number - 1),
            (f"{value} == {literal(value.low)}", value.low, value.low),
        ]
    )
    inner = scope.nested(value.uniform, [value.within(low, high)])
    return braced(f"if ({test})", block(draft, inner))


def loop_body(draft: Draft, scope: Scope, uniform: bool, counters: list[Value]) -> Lines:
    """A loop with uniform bounds may still be one that work-items leave at different times."""
    together = uniform and scope.converged and draft.chance(0.8 if scope.group else 0.4)
    inner = scope.nested(together, [replace(each, uniform=uniform) for each in counters])
    inner.offer_exit("break;")
    inner.offer_exit("continue;")
    return block(draft, inner)


def counted_loop(draft: Draft, scope: Scope) -> Lines:
    expressions, name = deciding(draft, scope), draft.name("i")
    count = v.cast(expressions.index(draft.choice([3, 5, 10]), 1), v.INT)
    if draft.chance(0.35):
        count = literal(draft.randint(1, 9))
    type = draft.weighted({v.INT: 6, v.UINT: 2, v.ULONG: 1, v.UCHAR: 0.5})
    first, test, step, low, high = draft.weighted(
        {
            ("0", f"< {count}", "++", 0, max(count.high - 1, 0)): 6,
            (count.text, "> 0", "--", 1, max(count.high, 1)): 1,
            ("1", f"<= {count} * 4", " <<= 1", 1, max(count.high * 4, 1)): 1,
            (count.text, "< 12", " += 3", count.low, 11): 1,
        }
    )
    counters = [Value(name, type, low, high)]
    head = f"for ({type.name} {name} = {first}; {name} {test}; {name}{step})"
    if type != v.INT or draft.chance(0.7):
        return braced(head, loop_body(draft, scope, count.uniform, counters))

    # A second counter, which starts at an index and moves by a stride.
    second, indices = draft.name("j"), Expressions(draft, scope)
    start, stride = (v.cast(indices.index(size, 1), v.INT) for size in (500, 20))
    head = head.replace(";", f", {second} = {start};", 1)[:-1] + f", {second} += {stride})"
    outer = scope.nested(True, [Value(second, v.INT, 0, start.high + 10 * stride.high)])
    outer.depth = scope.depth
    return braced(head, loop_body(draft, outer, count.uniform, counters))


def open_loop(draft: Draft, scope: Scope) -> Lines:
    """A loop on a condition that its body may change, cut short by a count that outlives it."""
    condition, trips = deciding(draft, scope).condition(), draft.name("trips")
    limit = draft.randint(2, 7)
    counter = Value(trips, v.INT, 0, limit)
    body = loop_body(draft, scope, condition.uniform, [counter])
    if draft.chance(0.5):
        loop = braced(f"while ({condition} && {trips}++ < {limit})", body)
    else:
        loop = braced("do", body, f"while (++{trips} < {limit} && {condition});")
    return [f"int {trips} = 0;", *loop, *statements.absorb(draft, scope, counter.within(0, 8))]


def switch(draft: Draft, scope: Scope) -> Lines:
    selector = deciding(draft, scope).index(6, 1)
    together = selector.uniform and draft.chance(0.7)
    labels = [f"case {number}" for number in draft.sample(range(6), draft.randint(1, 3))]
    labels.insert(draft.randint(0, len(labels)), draft.choice(["default", "case 6"]))
    body = []
    for label in labels:
        inner = scope.nested(together)
        inner.offer_exit("break;")
        body += braced(f"{label}:", block(draft, inner, 1), "break;" * draft.chance(0.7))
    return braced(f"switch ({selector})", body)


def tangle(draft: Draft, scope: Scope) -> Lines:
    """Blocks that jump to each other. Entering in the middle makes their cycles irreducible."""
    uniform, fuel = draft.chance(0.5 if scope.group else 0.2), draft.name("fuel")
    expressions = Expressions(draft, scope, uniform)
    labels = [draft.name("L") for _ in range(draft.randint(2, 3))]
    lines = [f"int {fuel} = {draft.randint(2, 6)};"]
    lines.append(f"if {expressions.condition()} goto {draft.choice(labels[1:])};")
    for label in labels:
        lines += braced(f"{label}:", block(draft, scope.nested(uniform), 1))
        lines.append(f"if ({expressions.condition()} && {fuel}-- > 0) goto {draft.choice(labels)};")
    return braced("", lines)


def labelled(draft: Draft, scope: Scope) -> Lines:
    """Loops that a goto may leave from any depth."""
    label, inner = draft.name("done"), scope.nested(draft.chance(0.5))
    inner.offer_exit(f"goto {label};")
    inner.depth = scope.depth
    return [*braced("", counted_loop(draft, inner) + block(draft, inner, 1)), f"{label}:;"]


def call(draft: Draft, scope: Scope) -> Lines:
    name, together = draft.name("helper"), bool(scope.group) and draft.chance(0.4)
    expressions = Expressions(draft, scope)
    value = Expressions(draft, scope, tame=True).any(1)
    target = draft.choice(
        [each for each in scope.variables if not each.uniform and "." not in each.text]
    )
    inner = Scope(
        constants=[Value("get_global_id(0)", v.ULONG, 0, 2**33), value.named("value")],
        variables=[v.stored("local_sum", v.UINT), v.stored("(*target)", target.type)],
        exits=[Exit("return local_sum;", together)],
        group=scope.group if together else None,
        converged=together,
        in_helper=True,
        depth=scope.depth + 1,
    )
    parameters = [f"{value.type.name} value", f"{target.type.name} *target"]
    arguments = [value.text, f"&{target}"]
    if arrays := [array for array in scope.arrays if array.pointer]:
        address, view = statements.pointer_into(draft, scope, draft.choice(arrays), "data")
        pointer = draft.choice([view.pointer, view.pointer.removeprefix("global ")])
        inner.arrays.append(replace(view, pointer=pointer))
        parameters.append(f"{pointer}data")
        arguments.append(address)

    if scope.aggregates and draft.chance(0.5):
        type = draft.choice(scope.aggregates).type
        parameters.append(f"{type} whole")
        arguments.append(statements.aggregate_value(draft, scope, type))
        inner.aggregates.append(Aggregate("whole", type, 1, writable=True))
        members = statements.members(type).items()
        inner.variables += [v.stored(f"whole.{member}", each) for member, each in members][-2:]

    is_large = not together and draft.chance(0.6)
    qualifier = draft.choice(["__attribute__((noinline)) ", "", "static "][: 1 if is_large else 3])
    body = ["uint local_sum = 1;", *[BALLAST] * is_large, *block(draft, inner), "return local_sum;"]
    if is_large and PRELUDE not in draft.helpers:
        draft.helpers.insert(0, PRELUDE)
    draft.helpers += [*braced(f"{qualifier}uint {name}({', '.join(parameters)})", body), ""]
    result = draft.name("r")
    lines = [f"uint {result} = {name}({', '.join(arguments)});"]
    for _ in range(3 if is_large else draft.chance(0.3)):
        if draft.chance(0.3):
            arguments[0] = literal(value.high, value.type).text
        guard = f"if {expressions.condition(0)} " if is_large and draft.chance(0.5) else ""
        lines.append(f"{guard}{result} += {name}({', '.join(arguments)});")
    return lines + statements.absorb(
        draft, scope, binary(v.stored(result, v.UINT), "+", expressions.any(0))
    )


def write_tile(draft: Draft, scope: Scope) -> Lines:
    """Between two barriers, each work-item changes its own element, or all add to any."""
    assert scope.tile and scope.group
    tile, inner = scope.tile, scope.nested(False)
    inner.arrays.remove(tile)
    inner.exits = []
    if tile.type == v.UINT and draft.chance(0.3):
        inner.atomics = [(draft.choice(["add", "add", "max", "xor"]), tile)]
        first = statements.atomic(draft, inner)
    else:
        index = scope.group.index
        place = draft.choice([index, index, binary(literal(tile.size - 1), "-", index)])
        own = Array(tile.pattern.format(place), tile.type, 1, writable=True)
        inner.arrays.append(own)
        first = statements.update(draft, own.at(index), Expressions(draft, inner).any())
    rest = block(draft, inner, 2) if draft.chance(0.4) else []
    read = statements.absorb(draft, scope, Expressions(draft, scope).element(tile, 1))
    return [cooperation.BARRIER, *braced("", first + rest), cooperation.BARRIER, *read]
