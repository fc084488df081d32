"""Reading, sampling and writing images, against the specification's formulas."""

import itertools

import numpy as np
import pyopencl as cl
import pytest

Order, Type, Mode = cl.channel_order, cl.channel_type, cl.addressing_mode
# Where each of red, green, blue and alpha is stored.
LAYOUTS = {
    Order.R: [0, None, None, None],
    Order.RG: [0, 1, None, None],
    Order.RGBA: [0, 1, 2, 3],
    Order.BGRA: [2, 1, 0, 3],
}
FORMATS = [
    (Order.RGBA, Type.UNORM_INT8, np.uint8, "f"),
    (Order.BGRA, Type.UNORM_INT8, np.uint8, "f"),
    (Order.R, Type.SNORM_INT8, np.int8, "f"),
    (Order.RG, Type.UNORM_INT16, np.uint16, "f"),
    (Order.RGBA, Type.SNORM_INT16, np.int16, "f"),
    (Order.R, Type.HALF_FLOAT, np.float16, "f"),
    (Order.RGBA, Type.FLOAT, np.float32, "f"),
    (Order.RGBA, Type.SIGNED_INT8, np.int8, "i"),
    (Order.RG, Type.SIGNED_INT32, np.int32, "i"),
    (Order.RGBA, Type.UNSIGNED_INT16, np.uint16, "ui"),
]
DEPTH = 0x10BD
COLOURS = {"f": ("float4", np.float32), "i": ("int4", np.int32), "ui": ("uint4", np.uint32)}


def make_image(device, pixels, order, channel_type, is_array=False):
    """The array's axes are z or layer, y, x and channel."""
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    image_format = cl.ImageFormat(order, channel_type)
    shape = pixels.shape[-2::-1]
    return cl.Image(device.context, flags, image_format, shape, hostbuf=pixels, is_array=is_array)


@pytest.mark.parametrize(("order", "channel_type", "dtype", "suffix"), FORMATS)
def test_formats(device, order, channel_type, dtype, suffix):
    colour, colour_dtype = COLOURS[suffix]
    source = f"""kernel void k(read_write image2d_t image, global {colour} *colours) {{
        int2 position = (int2)(get_global_id(0), get_global_id(1));
        global {colour} *own = colours + position.y * get_image_width(image) + position.x;
        write_image{suffix}(image, position, *own);
        atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
        *own = read_image{suffix}(image, position);
    }}"""
    stored = [(index, place) for index, place in enumerate(LAYOUTS[order]) if place is not None]
    pixels = np.zeros((3, 21, len(stored)), dtype)
    image = make_image(device, pixels, order, channel_type)
    is_integer = np.issubdtype(dtype, np.integer)
    limits = np.iinfo(dtype) if is_integer else np.finfo(dtype)
    unit = limits.max if is_integer and suffix == "f" else 1
    reach = 1.2 if suffix == "f" else min(1.2 * limits.max, 2**31 - 1)
    given = np.random.default_rng(1).uniform(0 if suffix == "ui" else -reach, reach, (3, 21, 4))
    given = given.astype(colour_dtype)
    colours = given.copy()
    device.launch(source, (21, 3), None, image, colours, options="-cl-std=CL3.0")
    cl.enqueue_copy(device.queue, pixels, image, origin=(0, 0), region=(21, 3))

    scaled = np.rint(given * colour_dtype(unit)) if unit > 1 else given
    encoded = scaled.clip(limits.min, limits.max).astype(dtype)
    decoded = np.zeros(given.shape) + np.array([0, 0, 0, 1])
    for index, place in stored:
        np.testing.assert_array_equal(pixels[..., place], encoded[..., index])
        decoded[..., index] = encoded[..., index] / unit
    np.testing.assert_allclose(colours, decoded.clip(-1) if unit > 1 else decoded, 2e-7)


def taps(s, size, mode, linear):
    """The indices and weights along one axis, for a normalised coordinate."""
    if mode == Mode.REPEAT:
        s = s - np.floor(s)
    if mode == Mode.MIRRORED_REPEAT:
        s = abs(s - 2 * np.rint(s / 2))
    u = s * size - 0.5 * linear
    first, share = np.floor(u).astype(int), (u - np.floor(u)) * linear
    for index, weight in [(first, 1 - share), (first + 1, share)]:
        counts = mode != Mode.CLAMP or (index >= 0) & (index < size)
        yield index % size if mode == Mode.REPEAT else index.clip(0, size - 1), weight * counts


@pytest.mark.parametrize(
    ("shape", "sizes", "coordinates", "mode", "linear"),
    [
        ("image1d_t", (9,), "x", Mode.REPEAT, True),
        ("image2d_t", (5, 9), "xy", Mode.CLAMP_TO_EDGE, True),
        ("image2d_t", (5, 9), "xy", Mode.CLAMP, False),
        ("image2d_t", (5, 9), "xy", Mode.REPEAT, False),
        ("image2d_t", (5, 9), "xy", Mode.MIRRORED_REPEAT, True),
        ("image2d_array_t", (3, 5, 9), "xyzw", Mode.MIRRORED_REPEAT, False),
        ("image3d_t", (3, 5, 9), "xyzw", Mode.CLAMP, True),
    ],
)
def test_sampling(device, shape, sizes, coordinates, mode, linear):
    source = f"""kernel void k({shape} image, sampler_t sampler, global float4 *values) {{
        size_t i = get_global_id(0);
        values[i] = read_imagef(image, sampler, values[i].{coordinates});
    }}"""
    rng = np.random.default_rng(1)
    pixels = rng.integers(0, 256, (*sizes, 4), np.uint8)
    is_array = "array" in shape
    image = make_image(device, pixels, Order.RGBA, Type.UNORM_INT8, is_array)
    filter_mode = cl.filter_mode.LINEAR if linear else cl.filter_mode.NEAREST
    sampler = cl.Sampler(device.context, True, mode, filter_mode)
    positions = rng.integers(-700, 1000, (500, 4)) / 256
    values = positions.astype(np.float32)
    device.launch(source, len(values), None, image, sampler, values)

    axes = [list(taps(s, n, mode, linear)) for s, n in zip(positions.T, sizes[::-1], strict=False)]
    if is_array:
        layer = np.rint(positions[:, len(sizes) - 1]).astype(int).clip(0, sizes[0] - 1)
        axes[-1] = [(layer, np.ones(len(values)))]
    expected = np.zeros(values.shape)
    for corner in itertools.product(*axes[::-1]):
        indices, weights = zip(*corner, strict=True)
        expected += pixels[indices] / 255 * np.prod(weights, axis=0)[:, None]
    np.testing.assert_allclose(values, expected, atol=1e-6)


def test_wild_coordinates_touch_nothing_outside_the_image(device):
    source = """kernel void k(image2d_t in, write_only image2d_t out, global float *values) {
        const sampler_t none = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;
        const sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
        global float *own = values + get_global_id(0);
        int2 position = convert_int2_sat((float2)*own) | 64;
        write_imagef(out, position, 9);
        *own = read_imagef(in, none, (float2)*own).x + read_imagef(in, repeat, (float2)*own).x +
               read_imagef(in, position).x;
    }"""
    pixels = np.ones((4, 4, 1), np.float32)
    images = [make_image(device, pixels, Order.R, Type.FLOAT) for _ in range(2)]
    values = np.array([np.nan, np.inf, -np.inf, 1e30, -1e9, 3e9], np.float32)
    device.launch(source, len(values), None, *images, values)
    cl.enqueue_copy(device.queue, pixels, images[1], origin=(0, 0), region=(4, 4))
    np.testing.assert_allclose(values, 2)
    assert (pixels == 1).all()


def test_queries(device):
    source = """kernel void k(image3d_t volume, image2d_array_t layers, global int4 *out) {
        out[0] = get_image_dim(volume);
        out[1] = (int4)(get_image_dim(layers), get_image_array_size(layers), get_image_depth(volume));
        out[2].x = get_image_channel_order(volume) == CLK_RG;
        out[2].y = get_image_channel_data_type(volume) == CLK_SIGNED_INT16;
    }"""
    pixels = np.zeros((3, 5, 9, 2), np.int16)
    images = [make_image(device, pixels, Order.RG, Type.SIGNED_INT16, each) for each in (0, 1)]
    out = np.zeros((3, 4), np.int32)
    device.launch(source, 1, None, *images, out)
    assert out.tolist() == [[9, 5, 3, 0], [9, 5, 3, 3], [1, 1, 0, 0]]


@pytest.mark.parametrize(
    ("order", "channels"), [(Order.sRGBA, [0, 1, 2, 3]), (Order.sBGRA, [2, 1, 0, 3])]
)
def test_srgb_is_linear_light_inside_a_kernel(device, order, channels):
    source = """kernel void k(image2d_t in, write_only image2d_t out, global float4 *seen) {
        const sampler_t blend = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        const int x = get_global_id(0);
        seen[x] = read_imagef(in, (int2)(x, 0));
        seen[256 + x] = read_imagef(in, blend, (float2)(x + 0.5f, 1));
        write_imagef(out, (int2)(x, 0), seen[x]);
    }"""
    pixels = np.zeros((2, 256, 4), np.uint8)
    pixels[0] = np.arange(256)[:, None] * [1, 3, 5, 7] % 256
    images = [make_image(device, each, order, Type.UNORM_INT8) for each in (pixels, 0 * pixels)]
    seen = np.zeros((2, 256, 4), np.float32)
    device.launch(source, 256, None, *images, seen)
    stored = pixels[0][:, channels] / 255
    linear = np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)
    linear[:, 3] = stored[:, 3]
    np.testing.assert_allclose(seen, [linear, linear / 2], rtol=1e-5)
    written = np.empty_like(pixels)
    cl.enqueue_copy(device.queue, written, images[1], origin=(0, 0), region=(256, 2))
    np.testing.assert_array_equal(written, pixels)


@pytest.mark.parametrize(
    ("channel_type", "dtype"), [(Type.FLOAT, np.float32), (Type.UNORM_INT16, np.uint16)]
)
def test_depth_images_hold_one_number(device, channel_type, dtype):
    source = """kernel void k(image2d_depth_t in, write_only image2d_depth_t out) {
        const int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, 2 * read_imagef(in, at));
    }"""
    pixels = np.arange(60, dtype=dtype).reshape(3, 20, 1)
    images = [make_image(device, pixels, DEPTH, channel_type) for _ in range(2)]
    device.launch(source, (20, 3), None, *images)
    written = np.empty_like(pixels)
    cl.enqueue_copy(device.queue, written, images[1], origin=(0, 0), region=(20, 3))
    np.testing.assert_array_equal(written, 2 * pixels)
