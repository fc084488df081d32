"""Random expressions without side effects."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from generator import values as v
from generator.scope import Array, Draft, Scope
from generator.values import Value, binary, cast, literal

SMALL_NUMBERS = [1, 1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 15, 16, 17, 31, 32]
ANY_TYPE = {v.UINT: 8, v.INT: 5, v.FLOAT: 4, v.DOUBLE: 1, v.ULONG: 2, v.LONG: 1} | dict.fromkeys(
    (v.CHAR, v.UCHAR, v.SHORT, v.USHORT), 0.7
)
ARITHMETIC = {"+": 8, "-": 4, "*": 5, "&": 2, "|": 1, "^": 2, "<<": 1, ">>": 2, "/": 1.5, "%": 1.5}


class Expressions:
    """Expressions over one scope.

    `uniform` ones are the same across a group. `tame` ones are built as indices are: mostly from
    ids, counters, arguments and small numbers.
    """

    def __init__(self, draft: Draft, scope: Scope, uniform: bool = False, tame: bool = False):
        self._draft = draft
        self._scope = scope
        self._uniform = uniform
        self._tame = tame

    def any(self, depth: int = 2) -> Value:
        if depth <= 0:
            return self._prunable(self._leaf, 0)
        makers = {
            self._leaf: 3,
            self._arithmetic: 10,
            self._multiply_add: 3,
            self._extreme: 1,
            self._clamped: 1,
            self._choice: 1,
            self._wrapping_cast: 1.5,
            self._load: 0.5 if self._tame else 8,
            self._built_in: 0 if self._tame else 1.5,
            self._guarded_load: 0 if self._tame else 1,
        }
        return self._prunable(self._draft.weighted(makers), depth - 1)

    def condition(self, depth: int = 1) -> Value:
        makers = {self._comparison: 5, self._bit_test: 2, self._logic: 1.5 * (depth > 0)}
        make = self._draft.weighted(makers)
        return self._draft.site(lambda: make(depth), lambda made: made.named("(1)"))

    def index(self, size: int, depth: int = 2) -> Value:
        """A value from 0 to below `size`."""
        if size == 1:
            return replace(literal(0), uniform=self._uniform)
        uniform = self._uniform or self._draft.chance(0.15)
        tame = Expressions(self._draft, self._scope, uniform, self._draft.chance(0.85))
        return self._fit(v.integral(tame.any(depth)), size)

    def element(self, array: Array, depth: int = 2) -> Value:
        return array.at(self.index(array.size, depth))

    def _prunable(self, make: Callable[[int], Value], depth: int) -> Value:
        def constant(value: Value) -> Value:
            return value.named(literal(min(max(1, value.low), value.high), value.type).text)

        return self._draft.site(lambda: make(depth), constant)

    def _fit(self, value: Value, size: int) -> Value:
        draft, last = self._draft, size - 1
        if value.high - value.low <= last:
            # Lying against either end of the memory exposes an access that is too wide.
            way = draft.weighted({"bottom": 4, "top": 1, "reversed": 1})
            if way == "bottom" and value.low >= 0 and value.high <= last:
                return value
            value = binary(value, "-", literal(value.low, value.type)) if value.low else value
            if way == "reversed":
                return binary(literal(last), "-", value)
            return binary(value, "+", last - value.high) if way == "top" else value
        way = draft.weighted({"mask": 3, "remainder": 2, "clamp": 2, "byte": size >= 256})
        if way == "mask":
            return binary(value, "&", (1 << (size.bit_length() - 1)) - 1)
        if way == "remainder":
            return binary(value if value.low >= 0 else v.unsigned(value), "%", size)
        return v.clamp(value, 0, last) if way == "clamp" else v.promoted(cast(value, v.UCHAR))

    def _leaf(self, _: int) -> Value:
        draft, scope = self._draft, self._scope
        from_variables = draft.chance(0.07 if self._tame else 0.55)
        pool = scope.variables if from_variables else scope.constants
        pool = [value for value in pool if value.uniform or not self._uniform]
        if not pool or draft.chance(0.07):
            return self._number()
        # Later names, such as loop counters, are the likelier.
        return draft.choices(pool, [1.25**place for place in range(len(pool))])[0]

    def _number(self) -> Value:
        if self._tame or self._draft.chance(0.7):
            return literal(self._draft.choice(SMALL_NUMBERS))
        type = self._draft.choice(v.INTEGERS)
        anywhere = self._draft.randint(type.low, type.high)
        return literal(self._draft.choice([type.low, type.high, anywhere, anywhere]), type)

    def _operand(self, depth: int) -> Value:
        return self._number() if self._draft.chance(0.45) else self.any(depth)

    def _arithmetic(self, depth: int) -> Value:
        return binary(self.any(depth), self._draft.weighted(ARITHMETIC), self._operand(depth))

    def _multiply_add(self, depth: int) -> Value:
        factor = Expressions(self._draft, self._scope, True, True) if self._tame else self
        return binary(binary(self.any(depth), "*", factor._operand(0)), "+", self.any(depth))

    def _extreme(self, depth: int) -> Value:
        return v.extreme(self._draft.choice(["min", "max"]), self.any(depth), self._operand(depth))

    def _clamped(self, depth: int) -> Value:
        value = binary(v.integral(self.any(depth)), "-", self._draft.choice(SMALL_NUMBERS))
        return v.clamp(value, 0, self._draft.randint(1, min(max(value.high, 1), 1000)))

    def _choice(self, depth: int) -> Value:
        return v.choose(self.condition(depth), self.any(depth), self._operand(depth))

    def _wrapping_cast(self, depth: int) -> Value:
        """Neighbouring ids fall on both sides of the point where a narrow type wraps."""
        draft, value = self._draft, self.any(depth)
        narrow = draft.choice(v.INTEGERS[:6])
        if draft.chance(0.7):
            near_end = literal(narrow.high - draft.randrange(40), v.UINT)
            value = binary(v.unsigned(value), "+", near_end)
        wide = draft.choice([v.INT, v.UINT, v.LONG, v.ULONG, v.INT if self._tame else v.FLOAT])
        return cast(cast(value, narrow), wide)

    def _readable(self) -> list[Array]:
        return [array for array in self._scope.arrays if array.shared or not self._uniform]

    def _load(self, depth: int) -> Value:
        arrays = self._readable()
        if not arrays:
            return self._leaf(0)
        array = self._draft.choices(arrays, [1.2**place for place in range(len(arrays))])[0]
        return self.element(array, depth + self._draft.chance(0.3))

    def _guarded_load(self, depth: int) -> Value:
        """The index may be far outside the array where the guard is false."""
        arrays = self._readable()
        if not arrays:
            return self._leaf(0)
        array, base = self._draft.choice(arrays), v.integral(self._leaf(0))
        index = binary(base, "+", self._draft.choice([-1, -3, -20, max(array.size - 9, 0)]))
        guard = v.truth(f"{index} >= 0 && {index} < {array.size}", index)
        return v.choose(guard, array.at(index), self._operand(depth))

    def _built_in(self, depth: int) -> Value:
        value = self.any(depth)
        if value.type.is_float:
            top = max(-value.low, value.high)
            call = self._draft.choice(["fabs({})", "floor({} * 0.25f)", "(-{})"])
            return value.named(call.format(value)).within(-top, top)
        value, other = v.balanced(v.unsigned(value), v.unsigned(self._operand(0)))
        name = self._draft.choice(["popcount", "clz", "rotate", "mul_hi", "add_sat"])
        if name in ("popcount", "clz"):
            return value.named(f"{name}({value})").within(0, value.type.bits)
        return v.stored(f"{name}({value}, {other})", value.type, value.uniform and other.uniform)

    def _changing(self, depth: int) -> Value:
        """Seldom a constant, which would make a branch on it dead."""
        for _ in range(3):
            value = self.any(depth)
            if value.low < value.high:
                break
        return value

    def _comparison(self, depth: int) -> Value:
        draft = self._draft
        left = Expressions(draft, self._scope, self._uniform, draft.chance(0.6))._changing(depth)
        signs = {"<": 4, ">=": 2, ">": 1, "<=": 1, "==": 1, "!=": 1}
        if draft.chance(0.3):
            return v.compare(left, draft.weighted(signs), self.any(0))
        bound = literal(draft.randint(left.low, left.high), left.type)
        return v.compare(left, draft.weighted(signs), bound)

    def _bit_test(self, depth: int) -> Value:
        bits = binary(self._changing(depth), *self._draft.choice([("&", 1), ("&", 6), ("%", 3)]))
        return v.compare(bits, self._draft.choice(["==", "!="]), literal(0))

    def _logic(self, depth: int) -> Value:
        a, b = self.condition(depth - 1), self.condition(depth - 1)
        return v.truth(f"{a} {self._draft.choice(['&&', '||'])} {b}", a, b)
