"""What other compilers add to OpenCL C: empty assembly, half without its pragma, and __int128."""

import json

import numpy as np
import pytest

ASSEMBLY = [
    'asm("");',
    'asm volatile("" ::: "memory");',
    'if (x > 3) asm volatile("" : : : "memory", "cc"); else __asm(" \\n\\t");',
    '__asm__ __volatile__("" : "+r"(x));',
    '__asm__ inline("" : "+r"(x), "+r"(f), "+r"(p), "+v"(v) : "r"(id) : "memory");',
    'asm("" : "+m"(x)); asm("" : "+g"(x)); asm("" : "+r,m"(f)); asm volatile("" :: "m"(*p), "i"(3));',
    'int y; asm("" : "=r"(y) : "0"(x + 1)); x = y - 1;',
    'int y, z; asm("" : "=rm"(y), [z] "=&r"(z) : "[z]"(1), "0"(x + 1)); x = y - z;',
    'asm("" : "+x"(f), "+a"(x) : "l"(id) : "rbx", "%xmm0", "memory");',
    'long y; asm("" : "=r"(y) : "0"(x)); x = y;',
    'asm goto("" :::: skip); x += 5; skip: x -= 5;',
    "int asm = 1; asm += 2; x += asm - 3;",
]


def with_assembly(statement):
    return f"""__asm__("");
    kernel void k(global int *data) {{
        size_t id = get_global_id(0);
        global int *p = data + id;
        int x = *p; float f = x; int2 v = x;
        {statement}
        *p = x + f + v.y;
    }}"""


@pytest.mark.parametrize("statement", ASSEMBLY)
def test_empty_assembly_changes_nothing(device, lanewise, tmp_path, statement):
    values = np.arange(100, dtype=np.int32)
    device.launch(with_assembly(statement), 100, None, values)
    np.testing.assert_array_equal(values, 3 * np.arange(100))

    (tmp_path / "k.cl").write_text(with_assembly(statement))
    report = lanewise("explain", "k.cl", "--json").stdout
    assert json.loads(report) and '"vector_store"' in report and '"scalar"' not in report


@pytest.mark.parametrize("target", ["cypress", "gfx1100", "sm_80", "spirv"])
def test_empty_assembly_on_gpus(lanewise, tmp_path, target):
    (tmp_path / "k.cl").write_text(with_assembly(ASSEMBLY[4]))
    lanewise("compile", "k.cl", "--target", target, "-o", "k.out")
    assert (tmp_path / "k.out").stat().st_size > 0


@pytest.mark.parametrize("options", ["", "-cl-std=CL1.1", "-cl-std=CL3.0"])
def test_half_needs_no_pragma(device, options):
    source = """
        half twice(half x) { return x * 2.0h; }
        kernel void k(global half4 *v, half by) {
            half own[2] = {by, sqrt(by)};
            v[get_global_id(0)] = fabs(v[get_global_id(0)]) * twice(own[1]) + convert_half(1);
        }"""
    values = -np.arange(64, dtype=np.float16)
    device.launch(source, 16, None, values, np.float16(9), options=options + " -Werror")
    np.testing.assert_array_equal(values, 6 * np.arange(64) + 1)


def signed(value):
    return value - (value >> 127 << 128)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def rounded(value, bits):
    """To nearest even, with so many significant bits."""
    unit = 1 << max(0, abs(value).bit_length() - bits)
    whole, rest = divmod(value, unit)
    return unit * (whole + (2 * rest + whole % 2 > unit))


# a and b are unsigned, s and t are the same bits signed, and id is the work-item.
WIDE = {
    "a * b + (a - b)": lambda a, b, i: a * b + a - b,
    "(U)(ulong)a * (ulong)b >> 64": lambda a, b, i: (a % 2**64) * (b % 2**64) >> 64,
    "(S)(long)a * (long)b": lambda a, b, i: (signed(a % 2**64 << 64) * signed(b % 2**64 << 64))
    >> 128,
    "a / b": lambda a, b, i: a // b,
    "a % b": lambda a, b, i: a % b,
    "s / t": lambda a, b, i: quotient(signed(a), signed(b)),
    "s % t": lambda a, b, i: signed(a) - signed(b) * quotient(signed(a), signed(b)),
    "a / 10 + a % 1000000007": lambda a, b, i: a // 10 + a % 1000000007,
    "a << id % 128 ^ b >> id % 128": lambda a, b, i: a << i % 128 ^ b >> i % 128,
    "s >> id % 128": lambda a, b, i: signed(a) >> i % 128,
    "(a < b) + 2 * (s < t)": lambda a, b, i: (a < b) + 2 * (signed(a) < signed(b)),
    "(U)(double)(a >> 1)": lambda a, b, i: rounded(a >> 1, 53),
    "(S)(float)(s >> 1)": lambda a, b, i: rounded(signed(a) >> 1, 24),
    "(S)(half)(s >> 113)": lambda a, b, i: rounded(signed(a) >> 113, 11),
    "(U)id * ((U)3 << 70 | 5) + ((U)id << 64)": lambda a, b, i: i * (3 << 70 | 5) + (i << 64),
    "((U)id * ULONG_MAX >> 60) - (S)(int)-id": lambda a, b, i: (i * (2**64 - 1) >> 60) + i,
    "(U)id + ULONG_MAX - 5 >> 64": lambda a, b, i: int(i > 5),
    "in[(U)id * 2 + 1] + sizeof(Boxed)": lambda a, b, i: b + 32,
    "power(a, id % 7)": lambda a, b, i: a ** (i % 7),
    "work_group_barrier(CLK_LOCAL_MEM_FENCE), a + b": lambda a, b, i: a + b,
}
WIDE_RUNNER = """
    import json, sys
    import numpy as np
    from device import Device

    source, operands, count = json.load(sys.stdin)
    packed = b"".join(value.to_bytes(16, "little") for value in operands)
    out = np.zeros((count, len(operands) // 2, 16), np.uint8)
    Device().launch(source, out.shape[1], 64, np.frombuffer(packed, np.uint8), out,
                    options="-cl-std=CL3.0")
    json.dump([[int.from_bytes(cell, "little") for cell in row] for row in out], sys.stdout)
"""


@pytest.mark.parametrize(("lanes", "effort"), [(None, "quick"), (1, "quick"), (None, "tuned")])
def test_int128(python, lanes, effort):
    stores = "".join(f"out[{n} * 192 + id] = ({text});\n" for n, text in enumerate(WIDE))
    source = f"""
        typedef unsigned __int128 U;
        typedef __int128_t S;
        typedef struct {{ char tag; __uint128_t value; }} Boxed;
        U power(U x, int n) {{ Boxed box = {{0, 1}}; while (n--) box.value *= x; return box.value; }}
        kernel void k(global const U *in, global U *out) {{
            size_t id = get_global_id(0);
            U a = in[2 * id], b = in[2 * id + 1];
            S s = a, t = b;
            {stores}
        }}"""
    random = np.random.default_rng(1)
    operands = [
        int.from_bytes(random.bytes(16), "little") >> int(shift) | 1
        for shift in random.choice([0, 0, 0, 30, 64, 100], 384)
    ]
    settings = {"LANEWISE_LOG": 1, "LANEWISE_LANES": lanes, "LANEWISE_EFFORT": effort}
    result = python(WIDE_RUNNER, env=settings, input=json.dumps([source, operands, len(WIDE)]))
    for (text, model), row in zip(WIDE.items(), json.loads(result.stdout), strict=True):
        assert row == [model(*operands[2 * i : 2 * i + 2], i) % 2**128 for i in range(192)], text
