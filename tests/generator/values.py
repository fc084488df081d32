"""OpenCL C expressions that know their type and range, and so are never undefined.

Floats hold only whole numbers that they represent exactly. Their arithmetic therefore gives the
same bits in any order, fused or not.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace

# Floats in variables and memory stay this small, so that the product of two is exact.
STORED_FLOAT = 2047


@dataclass(frozen=True)
class Type:
    name: str
    bits: int
    low: int
    high: int
    suffix: str = ""

    @property
    def is_float(self) -> bool:
        return self.name in ("float", "double")

    @property
    def wraps(self) -> bool:
        return self.low == 0

    def holds(self, low: int, high: int) -> bool:
        return self.low <= low and high <= self.high


def _integers(name: str, bits: int, suffix: str = "") -> tuple[Type, Type]:
    half = 1 << (bits - 1)
    signed = Type(name, bits, -half, half - 1, suffix)
    return signed, Type("u" + name, bits, 0, 2 * half - 1, "u" + suffix)


CHAR, UCHAR = _integers("char", 8)
SHORT, USHORT = _integers("short", 16)
INT, UINT = _integers("int", 32)
LONG, ULONG = _integers("long", 64, "l")
FLOAT = Type("float", 32, -(1 << 24), 1 << 24, ".0f")
DOUBLE = Type("double", 64, -(1 << 53), 1 << 53, ".0")
INTEGERS = [CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG]
_BY_RANK = [INT, UINT, LONG, ULONG, FLOAT, DOUBLE]


@dataclass(frozen=True)
class Value:
    text: str
    type: Type
    low: int
    high: int
    uniform: bool = False
    """The same in all work-items of a group."""

    def __str__(self) -> str:
        return self.text

    def named(self, text: str) -> Value:
        return replace(self, text=text)

    def within(self, low: int, high: int) -> Value:
        return replace(self, low=low, high=high)


def literal(number: int, type: Type = INT) -> Value:
    if type.bits < 32:
        text = f"({type.name}){number}"
    elif number < 0 and number == type.low:
        text = f"({number + 1}{type.suffix} - 1)"
    else:
        text = f"({number}{type.suffix})" if number < 0 else f"{number}{type.suffix}"
    return Value(text, type, number, number, uniform=True)


def stored(text: str, type: Type, uniform: bool = False) -> Value:
    """Whatever a variable or a memory location of this type may hold."""
    low, high = (-STORED_FLOAT, STORED_FLOAT) if type.is_float else (type.low, type.high)
    return Value(text, type, low, high, uniform)


def _wrapped(value: Value) -> Value:
    type = value.type
    turns = {(end - type.low) >> type.bits for end in (value.low, value.high)}
    if len(turns) > 1:
        return value.within(type.low, type.high)
    shift = turns.pop() << type.bits
    return value.within(value.low - shift, value.high - shift)


def cast(value: Value, type: Type) -> Value:
    if value.type == type:
        return value
    if not type.holds(value.low, value.high):
        if value.type.is_float:
            value = cast(value, LONG)
        if type.is_float:
            value = cast(value, SHORT)
    result = replace(value, text=f"({type.name}){value}", type=type)
    return result if type.is_float else _wrapped(result)


def storable(value: Value, type: Type) -> Value:
    value = cast(value, type)
    if type.is_float and max(-value.low, value.high) > STORED_FLOAT:
        return clamp(value, -STORED_FLOAT, STORED_FLOAT)
    return value


def promoted(value: Value) -> Value:
    return cast(value, INT) if value.type.bits < 32 else value


def integral(value: Value) -> Value:
    if value.type.is_float:
        return cast(value, INT if value.type == FLOAT else LONG)
    return promoted(value)


def unsigned(value: Value) -> Value:
    value = integral(value)
    return cast(value, ULONG if value.type.bits == 64 else UINT)


def balanced(*values: Value) -> list[Value]:
    """C's usual arithmetic conversions, written out."""
    type = max((promoted(value).type for value in values), key=_BY_RANK.index)
    return [
        cast(value, type).named(value.text + type.suffix)
        if value.text.isdigit() and type.holds(value.low, value.high)
        else cast(value, type)
        for value in values
    ]


def _truncating_division(a: int, b: int) -> int:
    return a // b if a >= 0 else -(-a // b)


_MONOTONIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _truncating_division,
    "<<": operator.lshift,
    ">>": operator.rshift,
}


def _result_range(sign: str, a: Value, b: Value) -> tuple[int, int]:
    if sign in _MONOTONIC:
        corners = [_MONOTONIC[sign](x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
        return min(corners), max(corners)
    if sign == "%":
        return max(min(a.low, 0), 1 - b.high), min(max(a.high, 0), b.high - 1)
    tops = [value.high for value in (a, b) if value.low >= 0]
    if sign == "&" and tops:
        return 0, min(tops)
    if len(tops) == 2:
        return 0, (1 << max(tops).bit_length()) - 1
    return a.type.low, a.type.high


def binary(a: Value, sign: str, b: Value | int) -> Value:
    """Operands are changed as far as is needed for the result to be defined."""
    if isinstance(b, int):
        b = literal(b, INT if INT.holds(b, b) else LONG if LONG.holds(b, b) else ULONG)
    if sign not in ("+", "-", "*"):
        a, b = integral(a), integral(b)
    if sign in ("<<", ">>"):
        a = unsigned(a) if sign == "<<" and a.low < 0 else a
        b = b if b.low >= 0 and b.high < a.type.bits else binary(b, "&", 15)
    else:
        a, b = balanced(a, b)
    if sign in ("/", "%") and b.low <= 0:
        b = binary(binary(b, "&", 63), "+", 1)

    low, high = _result_range(sign, a, b)
    result = Value(f"({a} {sign} {b})", a.type, low, high, a.uniform and b.uniform)
    if a.type.holds(low, high):
        return result
    if a.type.is_float:
        return binary(cast(cast(a, CHAR), a.type), sign, cast(b, CHAR))
    return _wrapped(result) if a.type.wraps else binary(unsigned(a), sign, unsigned(b))


def truth(text: str, *operands: Value) -> Value:
    return Value(f"({text})", INT, 0, 1, all(operand.uniform for operand in operands))


def compare(a: Value, sign: str, b: Value) -> Value:
    a, b = balanced(a, b)
    return truth(f"{a} {sign} {b}", a, b)


def choose(condition: Value, a: Value, b: Value) -> Value:
    a, b = balanced(a, b)
    uniform = condition.uniform and a.uniform and b.uniform
    text = f"({condition} ? {a} : {b})"
    return Value(text, a.type, min(a.low, b.low), max(a.high, b.high), uniform)


def positive_zero(value: Value) -> Value:
    """For built-ins that may return a zero of either sign."""
    return binary(value, "+", 0) if value.type.is_float else value


def extreme(name: str, a: Value, b: Value) -> Value:
    a, b = balanced(a, b)
    pick = min if name == "min" else max
    text = f"{'f' * a.type.is_float}{name}({a}, {b})"
    low, high = pick(a.low, b.low), pick(a.high, b.high)
    return positive_zero(Value(text, a.type, low, high, a.uniform and b.uniform))


def clamp(value: Value, low: int, high: int) -> Value:
    text = f"clamp({value}, {literal(low, value.type)}, {literal(high, value.type)})"
    ends = (min(max(end, low), high) for end in (value.low, value.high))
    return value.named(text).within(*ends)
