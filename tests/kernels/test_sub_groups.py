"""Sub-groups of a required size, Intel's functions for them, and code written for a GPU's warp."""

import numpy as np
import pyopencl as cl
import pytest

SIZES = [4, 8, 16, 32, 64]
ITEMS = 384
RNG = np.random.default_rng(5)


def requiring(size, parameters, body):
    return f"""
    __attribute__((intel_reqd_sub_group_size({size}))) kernel void k({parameters}) {{
        const int g = get_global_id(0), l = get_sub_group_local_id(), first = g - l;
        {body}
    }}"""


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("effort", ["quick", "tuned"])
def test_collectives_and_shuffles(host, size, effort):
    expected = {
        "get_sub_group_size()": "size",
        "sub_group_reduce_add(x)": "x.sum(1, keepdims=True)",
        "sub_group_scan_inclusive_max(x)": "np.maximum.accumulate(x, 1)",
        "sub_group_ballot_bit_count(sub_group_ballot(x & 1))": "(x & 1).sum(1, keepdims=True)",
        f"intel_sub_group_shuffle(x, x % {size})": "np.take_along_axis(x, x % size, 1)",
        "intel_sub_group_shuffle_xor(x, 3)": "x[:, l ^ 3]",
        "intel_sub_group_shuffle_down(x, -x, 3)": "np.hstack([x, -x])[:, l + 3]",
        "intel_sub_group_shuffle_up(-x, x, 2)": "np.hstack([-x, x])[:, l + size - 2]",
        "intel_sub_group_shuffle((long2)(1, x), 1).y": "x[:, 1:2]",
        "intel_sub_group_reduce_min((char)x)": "x.astype(np.int8).min(1, keepdims=True)",
        "intel_sub_group_broadcast((ushort)x, 2)": "x[:, 2:3]",
    }
    stores = "".join(f"out[{row} * {ITEMS} + g] = {call};" for row, call in enumerate(expected))
    source = requiring(size, "global int *in, global int *out", f"int x = in[g]; {stores}")
    script = f"""
    size, l = {size}, np.arange({size})
    x = np.random.default_rng(1).integers(0, 999, {ITEMS}, np.int32).reshape(-1, size)
    out = np.zeros(({len(expected)}, *x.shape), np.int32)
    Device().launch({source!r}, x.size, 192, x, out)
    print([text for got, text in zip(out, {[*expected.values()]}) if (got != eval(text)).any()])
    """
    assert host(script, LANEWISE_EFFORT=effort).stdout == "[]\n"


@pytest.mark.parametrize(
    ("size", "suffix", "dtype"),
    [(4, "_uc", "u1"), (8, "", "u4"), (16, "_us", "u2"), (32, "_ul", "u8"), (64, "_ui", "u4")],
)
def test_blocks_of_a_buffer(device, size, suffix, dtype):
    name = {"u1": "uchar", "u2": "ushort", "u4": "uint", "u8": "ulong"}[dtype]
    body = f"""
        {name}4 block = intel_sub_group_block_read{suffix}4(in + 4 * first);
        vstore4(block, g, seen);
        intel_sub_group_block_write{suffix}2(out + 2 * first, block.wx);"""
    parameters = ", ".join(f"global {name} *{each}" for each in ("in", "seen", "out"))
    source = RNG.integers(0, 255, (ITEMS // size, 4, size)).astype(dtype)
    seen, out = np.zeros((ITEMS // size, size, 4), dtype), np.zeros_like(source[:, :2]).copy()
    device.launch(requiring(size, parameters, body), ITEMS, 128, source, seen, out)
    assert (seen == source.transpose(0, 2, 1)).all()
    assert (out == source[:, [3, 0]]).all()


def test_blocks_of_an_image(device):
    pixels = RNG.integers(0, 1 << 32, (4, 16), np.uint32)
    form = cl.ImageFormat(cl.channel_order.R, cl.channel_type.UNSIGNED_INT32)
    source, target = (
        cl.Image(device.context, cl.mem_flags.COPY_HOST_PTR, form, (16, 4), hostbuf=content)
        for content in (pixels, np.zeros_like(pixels))
    )
    body = """uint2 rows = intel_sub_group_block_read2(source, (int2)(4 * first + 8, 3));
              intel_sub_group_block_write2(target, (int2)(4 * first, 1), rows);"""
    device.launch(
        requiring(8, "image2d_t source, write_only image2d_t target", body), 16, 16, source, target
    )
    out = np.empty_like(pixels)
    cl.enqueue_copy(device.queue, out, target, origin=(0, 0), region=(16, 4))
    assert (out[1:3] == pixels[3, np.minimum(np.arange(16) + 2, 15)]).all()
    assert not out[[0, 3]].any()


def test_the_host_is_told_the_size(device):
    kernel = device.kernel(requiring(32, "global int *out", "out[g] = l;"))
    query = cl.kernel_sub_group_info.MAX_SUB_GROUP_SIZE_FOR_NDRANGE
    assert kernel.get_sub_group_info(device.device, query, (128,)) == 32
    assert kernel.get_info(cl.kernel_info.ATTRIBUTES) == "intel_reqd_sub_group_size(32)"


@pytest.mark.parametrize("size", [12, 128])
def test_an_impossible_size_fails_the_build(device, size):
    with pytest.raises(cl.Error) as failure:
        device.build(requiring(size, "", ""))
    assert f"is {size}, not a power of two up to 64" in failure.value.__notes__[0]


def test_uniform_arithmetic_of_a_group(device):
    source = """kernel void k(global int *v, global float *f) {
        const int g = get_global_id(0), x = v[g];
        v[g] = work_group_reduce_or(x);
        v[96 + g] = work_group_scan_inclusive_xor(x);
        v[192 + g] = work_group_scan_exclusive_logical_and(x > 1);
        f[g] = work_group_reduce_mul(f[g]);
    }"""
    values = np.tile(1 << RNG.integers(0, 12, (2, 48), np.int32), (3, 1, 1))
    x, factors = values[0].copy(), np.full(96, 2, np.float32)
    device.launch(source, 96, 48, values, factors, options="-cl-std=CL3.1")
    assert (values[0] == np.bitwise_or.reduce(x, 1, keepdims=True)).all()
    assert (values[1] == np.bitwise_xor.accumulate(x, 1)).all()
    assert (values[2] == np.insert(np.logical_and.accumulate(x > 1, 1), 0, 1, 1)[:, :-1]).all()
    assert (factors == 2.0**48).all()


WARP_SCAN = """
int scan(volatile local int *s, int l, int x) {
    s[l - 32] = 0;
    s[l] = x;
    for (int step = 1; step < 32; step *= 2) s[l] += s[l - step];
    return s[l];
}
kernel void k(global int *v, local int *s) {
    const int l = get_local_id(0);
    v[get_global_id(0)] = scan(s, l / 32 * 64 + 32 + l % 32, v[get_global_id(0)]);
}"""


@pytest.mark.parametrize(
    "settings", [{"LANES": 1}, {"EFFORT": "quick"}, {"EFFORT": "tuned", "PLAN": 1}, {"CHECK": 1}]
)
def test_a_warp_steps_together_through_volatile_memory(host, settings):
    script = f"""
    values = np.random.default_rng(1).integers(0, 99, (12, 32), np.int32)
    expected = values.cumsum(1)
    Device().launch({WARP_SCAN!r}, values.size, 96, values, cl.LocalMemory(4 * 192))
    print((values == expected).all())
    """
    env = {f"LANEWISE_{name}": value for name, value in settings.items()}
    assert host(script, **env).stdout == "True\n"


@pytest.mark.parametrize(
    ("between", "index", "is_warp"),
    [("", "l ^ 1", True), ("", "l", False), ("barrier(CLK_LOCAL_MEM_FENCE);", "l ^ 1", False)],
)
def test_only_an_exchange_without_a_barrier_makes_a_warp(device, between, index, is_warp):
    kernel = device.kernel(f"""kernel void k(global int *v, volatile local int *s) {{
        const int l = get_local_id(0); s[l] = v[l]; {between} v[l] = s[{index}]; }}""")
    query = cl.kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    assert (kernel.get_work_group_info(query, device.device) == 32) == is_warp
