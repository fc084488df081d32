"""What the tests of built-in functions share: inputs, a kernel for many expressions, and ulps."""

import numpy as np

INTEGERS = {
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
}
REALS = {"half": np.float16, "float": np.float32, "double": np.float64}
TYPES = INTEGERS | REALS
NAMES = {np.dtype(dtype): name for name, dtype in TYPES.items()}
HALF_PRAGMA = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


def random_bits(rng, dtype, count):
    return rng.integers(0, 256, count * np.dtype(dtype).itemsize, np.uint8).view(dtype)


def special_values(dtype):
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        values = [0, 1, 2, limits.bits, limits.max // 2, limits.max // 2 + 1, limits.max - 1]
        negative = [-1, -2, limits.min + 1] if limits.min else []
        return np.array([*values, *negative, limits.min, limits.max], dtype)
    limits = np.finfo(dtype)
    extremes = [limits.smallest_subnormal, limits.tiny, 1 / limits.eps, limits.max, np.inf]
    positive = np.array([0, 0.5, 1, 1.5, 2, 2.5, 3, np.pi / 2, np.pi, 9, *extremes], dtype)
    return np.concatenate([positive, -positive, np.array([np.nan], dtype)])


def operands(dtype, count=2048):
    """x and y: every pair of special values, then numbers of all sizes."""
    rng = np.random.default_rng(1)
    columns = []
    for special in np.meshgrid(special_values(dtype), special_values(dtype)):
        drawn = random_bits(rng, dtype, count)
        if np.issubdtype(dtype, np.integer):
            drawn = drawn >> rng.integers(0, np.iinfo(dtype).bits, count).astype(dtype)
        else:
            moderate = rng.uniform(-1, 1, count) * rng.choice([1e-3, 1, 4, 30, 800], count)
            keeps = (rng.random(count) < 0.25) & ~np.isnan(drawn)
            drawn = np.where(keeps, drawn, moderate.astype(dtype))
        columns.append(np.concatenate([special.ravel(), drawn])[:count])
    return columns


def evaluate(device, expressions, dtype, options="", prologue="", local=None, **inputs):
    """Computes each expression for each element of the inputs, all in one kernel."""
    count = len(next(iter(inputs.values())))
    lines = [f"{NAMES[array.dtype]} {name} = {name}s[i];" for name, array in inputs.items()]
    lines.append(prologue)
    lines += [f"out[{row * count} + i] = {each};" for row, each in enumerate(expressions)]
    parameters = "".join(f", global {NAMES[a.dtype]} *{name}s" for name, a in inputs.items())
    body = "\n".join(lines)
    source = f"""{HALF_PRAGMA}
    kernel void k(global {NAMES[np.dtype(dtype)]} *out{parameters}) {{
        size_t i = get_global_id(0);
        {body}
    }}"""
    out = np.zeros((len(expressions), count), dtype)
    device.launch(source, count, local, out, *inputs.values(), options=f"-cl-std=CL3.0 {options}")
    return dict(zip(expressions, out, strict=True))


def ulp_errors(actual, exact):
    """Infinite where a NaN, an infinity or the sign of a zero is wrong."""
    limits = np.finfo(actual.dtype)
    exact = np.asarray(exact, np.longdouble)
    with np.errstate(all="ignore"):
        exponent = np.where(exact == 0, limits.minexp, np.frexp(exact)[1] - 1)
        ulp = np.ldexp(np.longdouble(1), np.maximum(exponent, limits.minexp) - limits.nmant)
        errors = np.nan_to_num(abs(actual - exact) / ulp, nan=np.inf, posinf=np.inf)
        overflows = np.isinf(actual) & (exact.astype(actual.dtype) == actual)
    errors[overflows | (np.isnan(actual) & np.isnan(exact))] = 0
    errors[(exact == 0) & (actual == 0) & (np.signbit(actual) != np.signbit(exact))] = np.inf
    return errors


def assert_within(name, actual, exact, bound, *inputs):
    errors = ulp_errors(actual, exact)
    worst = errors.argmax()
    given = [each[worst] for each in inputs]
    assert errors[worst] <= bound, f"{name} at {given} is {actual[worst]}, not {exact[worst]}"
