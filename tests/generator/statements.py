"""Random statements that neither branch nor synchronise."""

from __future__ import annotations

from dataclasses import replace

from generator import values as v
from generator.expressions import ANY_TYPE, Expressions
from generator.scope import Aggregate, Array, Draft, Lines, Scope
from generator.values import Value

RECORD_FIELDS = {"tag": v.UCHAR, "sign": v.CHAR, "level": v.SHORT, "key": v.UINT, "mass": v.FLOAT}
VECTORS = {
    f"{type.name}{width}": (type, width)
    for type, width in [(v.UINT, 2), (v.UINT, 4), (v.UCHAR, 4), (v.USHORT, 8), (v.ULONG, 2)]
}


def members(aggregate: str) -> dict[str, v.Type]:
    if aggregate == "Record":
        return RECORD_FIELDS
    type, width = VECTORS[aggregate]
    return {f"s{place}": type for place in range(width)}


def expose(draft: Draft, scope: Scope, whole: Aggregate, shared: bool = False) -> None:
    """Offers the aggregates, and two of their members as arrays."""
    scope.aggregates.append(whole)
    for name, type in draft.sample(list(members(whole.type).items()), 2):
        scope.arrays.append(
            Array(f"{whole.pattern}.{name}", type, whole.size, whole.writable, shared)
        )


def update(draft: Draft, target: Value, value: Value) -> Lines:
    """Mostly keeps something of the old value, so that little of a kernel is dead."""
    if draft.chance(0.8):
        sign = draft.choice("++-" if target.type.is_float else "++-^^")
        old = v.binary(target, "*", 33) if draft.chance(0.2) else target
        value = v.binary(old, sign, v.storable(value, target.type))
    return [f"{target} = {v.storable(value, target.type)};"]


def absorb(draft: Draft, scope: Scope, value: Value) -> Lines:
    return update(
        draft, draft.choice([each for each in scope.variables if not each.uniform]), value
    )


def assignment(draft: Draft, scope: Scope) -> Lines:
    target = draft.choice([each for each in scope.variables if scope.converged or not each.uniform])
    return update(draft, target, Expressions(draft, scope, target.uniform).any())


def store(draft: Draft, scope: Scope) -> Lines:
    arrays = [array for array in scope.arrays if array.writable]
    if not arrays:
        return assignment(draft, scope)
    expressions = Expressions(draft, scope)
    return update(draft, expressions.element(draft.choice(arrays), 1), expressions.any())


def variable(draft: Draft, scope: Scope, uniform: bool | None = None) -> Lines:
    uniform = scope.converged and draft.chance(0.3) if uniform is None else uniform
    type, name = draft.weighted(ANY_TYPE), draft.name("u" if uniform else "v")
    first = v.storable(Expressions(draft, scope, uniform).any(1), type)
    scope.variables.append(v.stored(name, type, uniform))
    return [f"{type.name} {name} = {first};"]


def bind(scope: Scope, name: str, value: Value) -> Lines:
    scope.constants.append(value.named(name))
    return [f"const {value.type.name} {name} = {value};"]


def constant(draft: Draft, scope: Scope) -> Lines:
    expressions = Expressions(draft, scope, draft.chance(0.2), draft.chance(0.7))
    return bind(scope, draft.name("c"), expressions.any())


def private_array(draft: Draft, scope: Scope) -> Lines:
    name, size = draft.name("a"), draft.choice([2, 3, 4, 5, 8, 13, 16, 40])
    counter = Value("e", v.INT, 0, size - 1, uniform=True)
    filling = Expressions(draft, scope.nested(True, [counter]))
    fill = f"for (int e = 0; e < {size}; e++)"
    if draft.chance(0.25):
        type = draft.choice([each.type for each in scope.aggregates] or ["uint4"])
        first = aggregate_value(draft, scope.nested(True, [counter]), type)
        expose(draft, scope, Aggregate(name + "[{}]", type, size, writable=True))
        return [f"{type} {name}[{size}]; {fill} {name}[e] = {first};"]
    element = draft.weighted(ANY_TYPE)
    first = v.storable(filling.any(1), element).text
    scope.arrays.append(Array(name + "[{}]", element, size, True, pointer=f"{element.name} *"))
    if element == v.UINT and draft.chance(0.5):
        scope.arrays.append(Array(f"((uchar *){name})[{{}}]", v.UCHAR, 4 * size, True))
    return [f"{element.name} {name}[{size}]; {fill} {name}[e] = {first};"]


def pointer_into(draft: Draft, scope: Scope, array: Array, name: str) -> tuple[str, Array]:
    """An address within the array, and what a pointer `name` to there can reach."""
    size = draft.randint(1, array.size)
    start = Expressions(draft, scope).index(array.size - size + 1, 1)
    view = replace(array, pattern=name + "[{}]", size=size, shared=False)
    return f"&{array.at(start)}", view


def pointer(draft: Draft, scope: Scope) -> Lines:
    arrays = [array for array in scope.arrays if array.pointer]
    if not arrays:
        return constant(draft, scope)
    name, array = draft.name("p"), draft.choice(arrays)
    address, view = pointer_into(draft, scope, array, name)
    if draft.chance(0.5):
        twin = draft.choice([each for each in arrays if each.pointer == array.pointer])
        other, other_view = pointer_into(draft, scope, twin, name)
        address = f"{Expressions(draft, scope).condition()} ? {address} : {other}"
        view = replace(view, size=min(view.size, other_view.size))
    scope.arrays.append(view)
    return [f"{array.pointer}{name} = {address};"]


def aggregate_value(draft: Draft, scope: Scope, type: str, depth: int = 1) -> str:
    expressions = Expressions(draft, scope)
    if type in VECTORS and depth > 0 and draft.chance(0.6):
        a, b = (aggregate_value(draft, scope, type, depth - 1) for _ in range(2))
        width = VECTORS[type][1]
        swizzle = "".join(str(draft.randrange(width)) for _ in range(width))
        forms = ["({0} + {1})", "({0} * {1})", "({0} ^ ({1} >> 3))", "({0}.s{2} - {1})"]
        forms += ["({0} < {1} ? {0}.s{2} : {1})", "({3} ? {0} : {1})"]
        return draft.choice(forms).format(a, b, swizzle, expressions.condition(0))
    sources = [each for each in scope.aggregates if each.type == type]
    if sources and draft.chance(0.8):
        source = draft.choice(sources)
        return source.pattern.format(expressions.index(source.size, 1))
    if type == "Record":
        fields = (v.storable(expressions.any(0), each).text for each in RECORD_FIELDS.values())
        return f"((Record){{{', '.join(fields)}}})"
    element, width = VECTORS[type]
    rows = [a for a in scope.arrays if a.pointer and a.type == element and a.size >= width]
    if rows and draft.chance(0.6):
        row = draft.choice(rows)
        return f"vload{width}({expressions.index(row.size // width, 1)}, &{row.pattern.format(0)})"
    count = draft.choice([1, width]) if width <= 4 else 1
    components = (v.cast(expressions.any(0), element).text for _ in range(count))
    return f"(({type})({', '.join(components)}))"


def aggregate(draft: Draft, scope: Scope) -> Lines:
    targets = [each for each in scope.aggregates if each.writable]
    if targets and draft.chance(0.7):
        target = draft.choice(targets)
        place = target.pattern.format(Expressions(draft, scope).index(target.size, 1))
        return [f"{place} = {aggregate_value(draft, scope, target.type)};"]
    type = draft.choice([each.type for each in scope.aggregates] + [draft.choice(list(VECTORS))])
    name, first = draft.name("g"), aggregate_value(draft, scope, type)
    scope.aggregates.append(Aggregate(name, type, 1, writable=True))
    for member, member_type in draft.sample(list(members(type).items()), 2):
        scope.variables.append(v.stored(f"{name}.{member}", member_type))
    return [f"{type} {name} = {first};"]


def atomic(draft: Draft, scope: Scope) -> Lines:
    if not scope.atomics:
        return store(draft, scope)
    function, array = draft.choice(scope.atomics)
    expressions = Expressions(draft, scope)
    place, operand = expressions.element(array, 1), v.cast(expressions.any(1), array.type)
    if function == "add" and draft.chance(0.3):
        return [f"atomic_{draft.choice(['inc', 'dec'])}(&{place});"]
    if function == "add" and draft.chance(0.2):
        swap = f"atomic_cmpxchg(&{place}, guess, guess + {operand})"
        return [f"for (uint guess = 0, seen; (seen = {swap}) != guess;) guess = seen;"]
    return [f"atomic_{function}(&{place}, {operand});"]


def dot_product(draft: Draft, scope: Scope) -> Lines:
    """The inner loop of a matrix product or a filter."""
    rows = [array for array in scope.arrays if array.type == v.FLOAT and array.shared]
    if not rows:
        return assignment(draft, scope)
    name, count = draft.name("dot"), draft.scalar_argument(draft.randint(0, 16))
    count = count if draft.chance(0.6) else v.literal(count.high)
    counter = Value(draft.name("i"), v.INT, 0, max(count.high - 1, 0), uniform=True)
    factors = []
    for _ in range(2):
        row, base = draft.choice(rows), v.integral(Expressions(draft, scope, tame=True).any(0))
        stride = draft.choice([count, v.literal(1), v.literal(17)])
        major, minor = draft.sample([base, counter], 2)
        index = v.binary(v.binary(major, "*", stride), "+", minor)
        if index.low < 0 or index.high >= row.size:
            index = v.clamp(index, 0, row.size - 1)
        factors.append(row.at(index))
    # Doubles keep the sum of sixteen full products exact; inputs are small enough for floats.
    type = v.FLOAT if all(each.text.startswith("in") for each in factors) else v.DOUBLE
    loop = f"for (int {counter} = 0; {counter} < {count}; {counter}++)"
    total = Value(name, type, type.low, type.high)
    return [
        f"{type.name} {name} = 0; {loop} {name} += {factors[0]} * {factors[1]};",
        *absorb(draft, scope, v.integral(total)),
    ]


def block_of_sums(draft: Draft, scope: Scope) -> Lines:
    """More sums than there are registers, as in a register-blocked matrix product."""
    name, type = draft.name("sum"), draft.choice([v.UINT, v.UINT, v.ULONG])
    count = (v.literal if scope.in_helper else draft.scalar_argument)(draft.randint(0, 20))
    counter = Value(draft.name("i"), v.INT, 0, max(count.high - 1, 0), uniform=True)
    inner = Expressions(draft, scope.nested(True, [counter]), tame=True)
    rows, columns = (
        [v.cast(inner.any(1), type) for _ in range(draft.randint(4, 6))] for _ in range(2)
    )
    terms = [f"({row} + {counter}) * {column}" for row in rows for column in columns]
    sums = [f"{name}_{place}" for place in range(len(terms))]
    steps = [
        f"{each} = {draft.choice(sums) if draft.chance(0.1) else each} * 3 + {term};"
        for each, term in zip(sums, terms, strict=True)
    ]
    firsts = ", ".join(f"{each} = {place}" for place, each in enumerate(sums))
    loop = f"for (int {counter} = 0; {counter} < {count}; {counter}++)"
    total = Value(f"({' ^ '.join(sums)})", type, type.low, type.high)
    return [f"{type.name} {firsts}; {loop} {{ {' '.join(steps)} }}", *absorb(draft, scope, total)]
