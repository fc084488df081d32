"""Small random kernels on arbitrary floats, whose results only other variants can check.

Integer arguments set strides and trip counts, so that tuned code knows them, and also enter the
arithmetic. Only the sign and payload of a NaN may differ between variants, so no kernel looks at
those.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection
from dataclasses import replace

from generator.case import Case
from generator.scope import Draft, Lines, braced

REALS = {"float": 6.0, "double": 2, "half": 1}
INTEGERS = {"int": 4.0, "uint": 3, "uchar": 3, "char": 1, "short": 1, "ushort": 1}
INTEGERS |= {"long": 1.5, "ulong": 1.5}
OPTIONS: list[dict[str, float]] = [
    {"": 4, "-cl-fast-relaxed-math": 3, "-cl-unsafe-math-optimizations": 1}
    | {"-cl-finite-math-only": 1, "-cl-no-signed-zeros": 0.5, "-cl-mad-enable": 0.5},
    {"": 6, "-cl-denorms-are-zero": 3}
    | {"-lanewise-denormals=flush_results": 0.5, "-lanewise-denormals=flush_operands": 0.5},
    {"": 9, "-lanewise-round=up": 1, "-lanewise-round=down": 1, "-lanewise-round=zero": 1},
    {"": 20, "-cl-opt-disable": 1},
]
RANGES: list[tuple[list[int], list[int]]] = [
    ([128], [64]),
    ([150], [50]),
    ([136], [17]),
    ([96], [1]),
    ([32, 6], [16, 2]),
    ([20, 8], [4, 4]),
]
ARGUMENTS = [0, 0, 0, 1, 1, 1, -1, 2, 3, 7, 255, 2**24 + 1, 2**31 - 1, -(2**31)]
ROUNDINGS = ["", "", "_rte", "_rtz", "_rtp", "_rtn"]
LITERALS = """0.0f -0.0f 1.0f -1.0f 2.0f 0.5f 0.1f 3.0f -2.5f 255.5f 300.5f 0x1p31f 0x1p32f -0x1p63f
    1e30f 0x1p-126f 0x1p-130f -0x1p-149f 0x1p-1030 0x1p-1022 INFINITY -INFINITY NAN"""
# The names of built-in functions, by their number of operands.
CHEAP = {
    1: "fabs floor ceil trunc rint round sqrt rsqrt sign logb",
    2: "fmin fmax min max step fdim maxmag minmag nextafter",
    3: "clamp fma mad mix smoothstep",
}
COSTLY = {
    1: """exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan sinpi cospi asin acos atan sinh cosh
    tanh asinh acosh atanh cbrt erf erfc tgamma lgamma""",
    2: "atan2 pow powr hypot fmod remainder",
}
APPROXIMATE = {1: "sin cos tan exp exp2 log sqrt rsqrt recip", 2: "divide powr"}


class _Kernel:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.size, self.local = draft.choice(RANGES)
        self.count = math.prod(self.size)
        self.real = draft.weighted(REALS)
        self.known = [draft.scalar_argument(draft.choice(ARGUMENTS)).text for _ in range(2)]
        self.trips = draft.scalar_argument(draft.choice([0, 1, 1, 2, 3, 5]), "trips").text
        self.small = [*self.known, self.trips]
        self.inputs: dict[str, str] = {}
        self.variables: list[str] = []
        self.width = ""
        """The suffix of the types in the current statement."""

    def write(self) -> Lines:
        lines = ["const int me = get_global_id(1) * get_global_size(0) + get_global_id(0);"]
        for known in self.known:
            self.variables.append(self.draft.name("x"))
            element = f"{self._input(self.real)}[me + ((uint)me * {known} & 7)]"
            lines.append(f"const {self.real} {self.variables[-1]} = {element};")
        makers = {self._plain: 5, self._integer_result: 3, self._loop: 3, self._vector: 1.5}
        makers |= {self._branch: 1, self._collective: 1.5, self._memory: 1}
        for _ in range(self.draft.randint(2, 4)):
            body = self.draft.site(self.draft.weighted(makers), lambda _: [])
            lines += braced("", body) if body else []
        return lines

    def _buffer(self, type: str, stem: str) -> str:
        name = self.draft.buffer_argument(type, stem, self.count + 16)
        self.draft.arguments[-1] = replace(self.draft.arguments[-1], arbitrary=True)
        return name

    def _input(self, type: str) -> str:
        if type not in self.inputs:
            self.inputs[type] = self._buffer(f"const {type}", "in")
        return self.inputs[type]

    def _store(self, type: str, value: str) -> str:
        return f"{self._buffer(type + self.width, 'out')}[me] = {value};"

    def _plain(self) -> Lines:
        return [self._store(self.real, self._float(self.real, 3))]

    def _integer_result(self) -> Lines:
        type = self.draft.weighted(INTEGERS)
        return [self._store(type, self._integer(type, 3))]

    def _vector(self) -> Lines:
        self.width = self.draft.choice(["2", "4", "4"])
        type = self.draft.weighted(INTEGERS) if self.draft.chance(0.5) else self.real
        line = self._store(type, self._number(type, 2))
        self.width = ""
        return [line]

    def _loop(self) -> Lines:
        start = self._float(self.real, 0)
        self.small.append("i")
        self.variables += ["total", f"{self._input(self.real)}[me + i]"]
        step = f"total {self.draft.choice(['+=', '*=', '-=', '='])} {self._float(self.real, 2)};"
        self.small.pop()
        self.variables.pop()
        result = self.draft.choice(["total", f"total / {self.trips}", self._float(self.real, 1)])
        self.variables.pop()
        return [
            f"{self.real} total = {start};",
            f"for (int i = 0; i < {self.trips}; i++) {step}",
            self._store(self.real, result),
        ]

    def _branch(self) -> Lines:
        first, second = self._float(self.real, 0), self._float(self.real, 1)
        return [
            f"{self.real} chosen = {first};",
            f"if ({self._condition(1)}) chosen = {second};",
            self._store(self.real, f"chosen {self._operator()} {self._float(self.real, 0)}"),
        ]

    def _collective(self) -> Lines:
        draft = self.draft
        scope = draft.choice(["work_group", "work_group", "sub_group", "sub_group_non_uniform"])
        kind = draft.choice(["reduce", "scan_inclusive", "scan_exclusive"])
        combiner = draft.choice(["add", "min", "max", *["mul"] * scope.endswith("uniform")])
        call = f"{scope}_{kind}_{combiner}({self._float(self.real, 1)})"
        return [self._store(self.real, call)]

    def _memory(self) -> Lines:
        """Tuned code forwards what was stored, and reads tables as it compiles."""
        draft, real = self.draft, self.real
        if draft.chance(0.5):
            place = f"{self._buffer(real, 'held')}[me]"
            lines = [f"{place} = {self._float(real, 1)};", self._store(real, self.variables[0])]
        else:
            place = f"table[{draft.choice(self.small)} & 3]"
            lines = [f"const {real} table[] = {{{', '.join(draft.sample(LITERALS.split(), 4))}}};"]
        return [*lines, self._store(real, f"{self._float(real, 1)} {self._operator()} {place}")]

    def _operator(self) -> str:
        return self.draft.choice("++--***//")

    def _prunable(self, type: str, make: Callable[[], str]) -> str:
        return self.draft.site(make, lambda _: self._spread(type, "1"))

    def _spread(self, type: str, scalar: str) -> str:
        return f"({type}{self.width})" * bool(self.width) + f"({type})({scalar})"

    def _number(self, type: str, depth: int) -> str:
        return self._float(type, depth) if type in REALS else self._integer(type, depth)

    def _convert(self, type: str, source: str, depth: int) -> str:
        value = self._number(source, depth)
        if not self.width and self.draft.chance(0.6):
            return f"({type})({value})"
        saturation = "_sat" * (type in INTEGERS and self.draft.chance(0.2))
        return f"convert_{type}{self.width}{saturation}{self.draft.choice(ROUNDINGS)}({value})"

    def _load(self, type: str) -> str:
        if self.width:
            return f"vload{self.width}(0, {self._input(type)} + me)"
        return f"{self._input(type)}[me + {self.draft.randrange(9)}]"

    def _float_leaf(self, type: str) -> str:
        draft = self.draft
        if draft.chance(0.2):
            return self._load(type)
        sizes = ["get_global_size(0)", "get_global_size(1)", "get_global_id(2)"]
        kinds = [self.variables, self.small, LITERALS.split(), sizes]
        return self._spread(type, draft.choice(draft.choices(kinds, [4, 4, 3, 0.3])[0]))

    def _float(self, type: str, depth: int) -> str:
        draft = self.draft
        if depth <= 0 or draft.chance(0.1):
            return self._prunable(type, lambda: self._float_leaf(type))

        def operand() -> str:
            return self._float(type, depth - draft.randint(1, 2))

        def call(functions: dict[int, str], prefix: str = "") -> str:
            choices = [
                (name, count) for count, names in functions.items() for name in names.split()
            ]
            name, count = draft.choice(choices)
            return f"{prefix}{name}({', '.join(operand() for _ in range(count))})"

        def extreme() -> str:
            a, b = operand(), operand()
            return f"({a} {draft.choice(['<', '>', '<=', '=='])} {b} ? {a} : {b})"

        def with_sign() -> str:
            sign = operand()
            return f"copysign({operand()}, isnan({sign}) ? {self._spread(type, '1')} : {sign})"

        def scaled() -> str:
            name = draft.choice(["ldexp", "ldexp", "pown", "rootn"])
            return f"{name}({operand()}, {self._integer('int', depth - 1)})"

        makers: dict[Callable[[], str], float] = {
            lambda: f"({operand()} {self._operator()} {operand()})": 10,
            lambda: f"({operand()} * {operand()} {draft.choice('+-')} {operand()})": 2,
            lambda: f"(-{operand()})": 1,
            lambda: call(CHEAP): 5,
            lambda: call(COSTLY): 1.2 * (not self.width),
            lambda: call(APPROXIMATE, draft.choice(["native_", "half_"])): 0.6 * (type == "float"),
            lambda: self._convert(type, draft.weighted(REALS | INTEGERS), depth - 1): 3,
            lambda: f"({self._condition(depth - 1)} ? {operand()} : {operand()})": not self.width,
            extreme: 2,
            with_sign: 0.5,
            scaled: 0.4 * (not self.width),
        }
        return self._prunable(type, draft.weighted(makers))

    def _integer(self, type: str, depth: int) -> str:
        draft = self.draft

        def leaf() -> str:
            return self._load(type) if draft.chance(0.4) else self._spread(type, self._small())

        def arithmetic() -> str:
            a, b = self._integer(type, depth - 1), self._integer(type, depth - 2)
            # The quotient of the least integer and -1 is undefined.
            operators = ["+", "-", "*", "<<", ">>", *["/", "%"] * type.startswith("u")]
            return f"({type}{self.width})({a} {draft.choice(operators)} {b})"

        def overflowing_test() -> str:
            return f"({type})({self._integer('int', depth - 1)} * {self._small()} > 0)"

        makers: dict[Callable[[], str], float] = {
            leaf: 1,
            lambda: self._convert(type, self.real, depth - 1): 6,
            lambda: self._convert(type, draft.weighted(REALS), depth - 1): 2,
            lambda: f"({type})({self._condition(depth - 1)})": not self.width,
            arithmetic: 2,
            overflowing_test: 0.4 * (not self.width),
        }
        return self._prunable(type, draft.weighted(makers) if depth > 0 else leaf)

    def _small(self) -> str:
        return self.draft.choice(self.small)

    def _condition(self, depth: int) -> str:
        draft, value = self.draft, self._float(self.real, depth)
        if draft.chance(0.3):
            return f"{draft.choice(['isnan', 'isinf', 'isfinite', 'isnormal'])}({value})"
        comparison = draft.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"{value} {comparison} {self._float(self.real, depth - 1)}"


def generate(seed: int, pruned: Collection[int] = ()) -> tuple[Case, dict[int, range]]:
    """Returns the case and the sites that could be pruned from it."""
    draft = Draft(seed, pruned)
    options = " ".join(filter(None, map(draft.weighted, OPTIONS)))
    kernel = _Kernel(draft)
    body = "\n".join(braced("", kernel.write()))
    arguments = [each for each in draft.arguments if re.search(rf"\b{each.name}\b", body)]
    parameters = ",\n              ".join(each.declaration for each in arguments)
    source = f"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k({parameters}) {body}\n"
    offset = [0] * len(kernel.size)
    case = Case(f"floats-{seed}", source, kernel.size, kernel.local, offset, arguments, options)
    return replace(case, has_oracle=False), draft.sites
