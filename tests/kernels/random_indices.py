"""Random index arithmetic under random loops and conditions, to test the removal of checks.

Each kernel first reports the least and the greatest index that it uses. It then writes there, in a
buffer that fits and in two that are one byte short at one end and long at the other.
`random_indices.py FIRST COUNT` runs those seeds under LANEWISE_CHECK=1 LANEWISE_EFFORT=tuned, and
prints how many it could judge.
"""

import random
import sys

import numpy as np
import pyopencl as cl

from device import Device

TYPES = ["int"] * 5 + ["uint", "uint", "long", "ulong", "char", "uchar", "short", "ushort"]
COMPARISONS = ["<", "<", "<=", ">", ">=", "==", "!="]
WIDEST_SPAN = 1 << 22
SLACK = 1 << 16


class Writer:
    """Signed overflow is avoided by doing sums and products unsigned."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.terms = ["g", "l", "(int)get_group_id(0)", "(int)get_local_size(0)", "a", "b", "c"]

    def leaf(self):
        if self.random.random() < 0.3:
            return f"({self.pick([1, 1, 2, 3, 4, 7, 16, 100, 255, -1, -4, 0x7FFFFFFF])})"
        return self.pick(self.terms + self.terms[7:] * 2)

    def value(self, depth):
        if depth == 0 or self.random.random() < 0.15:
            return self.leaf()
        type, x, y = self.pick(TYPES), self.value(depth - 1), self.value(depth - 1)
        plain = "ulong" if "long" in type else "uint"
        divisor = self.pick(["3", "8", "b", "(l + 1)", "(-5)"])
        forms = [
            *(f"({plain}){x} {op} ({plain}){y}" for op in "+++--*&|^"),
            *(f"({type}){x} {op} ({type}){divisor}" for op in "/%"),
            *(f"{function}(({type}){x}, ({type}){y})" for function in ("min", "max")),
            f"({plain}){x} << ({y} & 3)",
            f"({type}){x} >> ({y} & 3)",
            f"abs(({type}){x} / 2)",
            f"({plain}){x} - (({plain}){x} & ({plain}){y})",
            f"({plain}){x} - ({plain})(({type}){x} % ({type}){divisor})",
            f"({plain}){x} - ({plain})(({type}){x} / ({type}){divisor}) * ({plain}){divisor}",
            f"({type}){x} {self.pick(COMPARISONS)} ({type}){y} ? {x} : {self.leaf()}",
        ]
        text = f"(({type})({self.pick(forms)}))"
        self.terms += [text] * (len(text) < 50)
        return text

    def condition(self, depth):
        type = self.pick(TYPES)
        if depth == 0 or self.random.random() < 0.5:
            x, y = self.value(1), self.value(self.pick([0, 0, 1]))
            self.terms += [f"(({type})((ulong){x} - (ulong){y}))", f"((uint){y} - (uint){x})"]
            return f"(({type}){x} {self.pick(COMPARISONS)} ({type}){y})"
        x, y = self.condition(depth - 1), self.condition(depth - 1)
        return self.pick([f"({x} {op} {y})" for op in ("&&", "||", "&", "|")] + [f"!{x}"])

    def loop(self, i):
        type, n, step = self.pick(TYPES), f"({self.value(1)} & 31)", self.pick(["1", "3", "b"])
        n = self.pick([n, "b", "(l + 2)"])
        heading = self.pick(
            [
                f"{type} {i} = {self.pick('0la')}; {i} {self.pick(['<', '<='])} {n}; {i} += {step}",
                f"int {i} = 0; {i} + 3 < (int){n}; {i} += 1 + ({i} & 3)",
                f"int {i} = {n}; {i} >= -3; {i} -= {step}",
                f"{type} {i} = {n}; {i} > 0; {i} >>= 1",
                f"{type} {i} = 1; {i} < {n}; {i} *= 2",
                f"uchar {i} = 250; {i} != {n}; ++{i}",
                f"char {i} = 120; {i} != -120; ++{i}",
            ]
        )
        start, stride = self.value(1), self.value(self.pick([0, 1]))
        self.terms += [i, f"(int){i}_follower"]
        return f"uint {i}_follower = {start}; for ({heading}, {i}_follower += {stride})"

    def body(self):
        opened = []
        for level in range(self.random.randint(0, 3)):
            kind, name = self.pick(["if", "else", "flag", "for", "for"]), f"v{level}"
            if kind == "for":
                opened.append(self.loop(name))
            elif kind == "flag":
                opened.append(
                    f"bool {name} = {self.condition(2)}; if ({self.pick(['', '!'])}{name})"
                )
            else:
                opened.append(f"if ({self.condition(2)})" + " {} else" * (kind == "else"))
        index = self.value(self.pick([0, 1, 1, 2]))
        return "".join(f"{each} {{\n" for each in opened) + f"USE({index});" + "}" * len(opened)

    def source(self):
        rest = "int a, int b, int c) {\nint g = get_global_id(0), l = get_local_id(0);\n"
        rest += self.body() + "}\n"
        return (
            "#define USE(i) (atom_min(ends, (long)(i)), atom_max(ends + 1, (long)(i)))\n"
            f"kernel void measure(global long *ends, {rest}"
            "#undef USE\n#define USE(i) p[(ulong)(long)(i) - first] = 1\n"
            f"kernel void use(global char *p, long first, {rest}"
        )


def judge(device, seed):
    """Whether the indices were near enough together to try."""
    writer = Writer(seed)
    source, pick = writer.source(), writer.pick
    program = device.build(source, "-w -cl-std=CL3.0")
    numbers = pick([0, 1, 5, 40]), pick([1, 2, 6, 9]), pick([-7, -1, 0, 3, 1 << 30, -(1 << 31)])
    shape, offset = pick([(1, 1), (32, 8), (21, 8), (40, 20)]), pick([0, 0, 5])
    ends = np.array([2**63 - 1, -(2**63)])
    device.launch(cl.Kernel(program, "measure"), *shape, ends, *numbers, offset=offset)
    least, greatest = map(int, ends)
    if not 0 <= greatest - least < WIDEST_SPAN:
        return False
    for before, after in (SLACK, SLACK), (SLACK, -1), (-1, SLACK):
        buffer = np.zeros(before + greatest - least + 1 + after, np.int8)
        arguments = buffer, np.uint64((least - before) % 2**64), *numbers
        try:
            device.launch(cl.Kernel(program, "use"), *shape, *arguments, offset=offset)
            failed = False
        except cl.RuntimeError:
            failed = True
        assert failed == (before != after), f"seed {seed}, margins {before} and {after}:\n{source}"
    return True


def main(first, count):
    device = Device()
    print(sum(judge(device, seed) for seed in range(first, first + count)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
