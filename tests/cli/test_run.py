import numpy as np
import pytest
from PIL import Image

COPY = "kernel void k(global const {0} *in, global {0} *out) {{ out[get_global_id(0)] = in[get_global_id(0)]; }}"
X = np.arange(1000, dtype=np.float32) / 8


@pytest.fixture
def run(lanewise, tmp_path):
    """Runs a source, after saving each array given by keyword as NAME.npy."""

    def call(source, arguments, status=0, **arrays):
        (tmp_path / "k.cl").write_text(source)
        for name, array in arrays.items():
            np.save(tmp_path / name, array)
        return lanewise("run", "k.cl", *arguments.split(), status=status)

    return call


@pytest.fixture
def saxpy(root):
    return (root / "examples/kernels/saxpy.cl").read_text()


@pytest.fixture
def out(tmp_path):
    return lambda: np.load(tmp_path / "out.npy")


def test_saxpy_as_windows_saves_it(lanewise, tmp_path, saxpy):
    folder = tmp_path / "mes données à moi"
    folder.mkdir()
    (folder / "saxpy.cl").write_text(f"// déjà vu\n{saxpy.strip()}", "utf-8-sig", newline="\r\n")
    np.save(folder / "x.npy", X)
    np.save(folder / "y.npy", X[::-1])
    files = [f"{name}={folder / name}.npy" for name in "xy"]
    lanewise(
        "run",
        folder / "saxpy.cl",
        "--kernel",
        "saxpy",
        "--global",
        1000,
        "a=2",
        *files,
        "--save",
        f"y={folder}/out.npy",
    )
    np.testing.assert_array_equal(np.load(folder / "out.npy"), 2 * X + X[::-1])


def test_repeats_start_from_the_same_inputs(run, saxpy, out):
    result = run(saxpy, "--global 1000 a=2 x=x.npy y=x.npy --repeat 3 --save y=out.npy", x=X)
    assert "in 3 launches" in result.stdout
    np.testing.assert_array_equal(out(), 3 * X)


def test_written_buffers_are_shown_if_none_is_saved(run, saxpy):
    assert (
        run(saxpy, "--global 3 a=-0.5 x=1,2,3 y=zeros:3").stdout
        == "y = [-0.5, -1, -1.5]  3 float32\n"
    )


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize(("order", "dtype"), [("C", "<i4"), ("F", "<i4"), ("F", ">i4")])
def test_npy_layouts(run, tmp_path, out, version, order, dtype):
    array = np.arange(24).reshape(2, 3, 4).astype(dtype, order)
    with open(tmp_path / "in.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    run(COPY.format("int"), "--global 24 in=in.npy out=zeros:2,3,4 --save out=out.npy")
    np.testing.assert_array_equal(out(), array)


@pytest.mark.parametrize(
    ("type", "array"),
    [
        ("float3", np.arange(15, dtype=np.float32).reshape(5, 3)),
        ("float2", np.arange(5, dtype=np.complex64) * (1 + 2j)),
        ("uchar", np.arange(5) % 2 == 0),
        ("ulong", np.arange(5, dtype=np.uint64) - np.uint64(3)),
        ("Pair", np.array([(n, -n / 2) for n in range(5)], [("key", "i4"), ("größe€", "f4")])),
    ],
)
@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
def test_element_types(run, out, type, array):
    source = "typedef struct { int key; float size; } Pair;" + COPY.format(type)
    run(source, "--global 5 in=a.npy out=b.npy --save out=out.npy", a=array, b=np.zeros_like(array))
    assert out().dtype == array.dtype
    np.testing.assert_array_equal(out(), array)


def test_values_are_typed_through_typedefs(run, out):
    source = """
        typedef double real;
        typedef struct { int a; char b; } Pair;
        kernel void k(global real *out, real r, int3 v, uchar c, long l, Pair p, global int *none) {
          vstore8((double8)(r, convert_double3(v), c, l, p.a + p.b, none == 0), 0, out);
        }"""
    pair = np.array((40, 2), np.dtype([("a", "i4"), ("b", "i1")], align=True))
    arguments = "r=0.1 v=1,-2,3 c=0xff l=-5000000000 p=p.npy none=null out=zeros:8"
    run(source, f"--global 1 {arguments} --save out=out.npy", p=pair)
    assert list(out()) == [0.1, 1, -2, 3, 255, -5e9, 42, 1]


def test_local_memory(run, root, out):
    data = np.arange(1024, dtype=np.int32)
    source = (root / "examples/kernels/sum.cl").read_text()
    run(
        source,
        "--global 1024 --local 256 in=a.npy out=zeros:4 tile=local:256 --save out=out.npy",
        a=data,
    )
    np.testing.assert_array_equal(out(), data.reshape(4, 256).sum(axis=1))


def test_build_options_offset_and_required_size(run, out):
    source = """kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k(global int *out) {
                  out[get_global_id(0)] = BASE + get_local_id(0); }"""
    run(source, "-D BASE=10 -cl-std=CL3.0 --global 4 --offset 1 out=zeros:5 --save out=out.npy")
    assert list(out()) == [0, 10, 11, 10, 11]


@pytest.mark.parametrize("mode", ["RGBA", "RGB", "L", "LA", "P", "1"])
def test_pictures_as_images(run, root, tmp_path, mode):
    picture = Image.open(root / "examples/cat.png").crop((100, 100, 137, 121)).convert(mode)
    picture.save(tmp_path / "in.png")
    source = (root / "examples/kernels/blur.cl").read_text()
    run(source, "--global 37,21 src=in.png dst=zeros:21,37 radius=0 --save dst=out.png")
    np.testing.assert_array_equal(Image.open(tmp_path / "out.png"), picture.convert("RGBA"))


@pytest.mark.parametrize(
    ("type", "mode"), [("uchar4", "RGBA"), ("float4", "RGBA"), ("uchar", "L"), ("uchar3", "RGB")]
)
def test_pictures_as_buffers(run, root, tmp_path, type, mode):
    picture = Image.open(root / "examples/cat.png").crop((100, 100, 120, 110)).convert(mode)
    picture.save(tmp_path / "in.png")
    run(COPY.format(type), "--global 200 in=in.png out=zeros:10,20 --save out=out.png")
    np.testing.assert_array_equal(Image.open(tmp_path / "out.png"), picture)


def test_sampler_and_integer_image(run, out):
    source = """kernel void k(read_only image2d_t in, sampler_t s, global uint *out) {
                  out[get_global_id(0)] = read_imageui(in, s, (int2)(get_global_id(0), 1)).x; }"""
    pixels = np.array([[1, 2], [3, 4]], np.uint8)
    run(
        source,
        "--integer-images --global 3 in=a.npy s=nearest,clamp out=zeros:3 --save out=out.npy",
        a=pixels,
    )
    assert list(out()) == [3, 4, 0]


@pytest.mark.parametrize(
    ("arguments", "mentions"),
    [
        ("x=x.npy y=x.npy", ["'a'", "float32", "not given"]),
        ("a=two x=x.npy y=x.npy", ["'a'", "float32", "'two'"]),
        ("a=1,5 x=x.npy y=x.npy", ["'a'", "one float32", "'1,5'"]),
        ("a=1e60 x=x.npy y=x.npy", ["'a'", "too large"]),
        ("a=2 a=3 x=x.npy y=x.npy", ["'a'", "twice"]),
        ("b=2", ["'b'", "saxpy(float a, global float* x, global float* y)"]),
        ("a=2 x=wide.npy y=x.npy", ["'x'", "float32", "float64", "astype"]),
        ("a=2 x=words.npy y=x.npy", ["'x'", "no numbers"]),
        ("a=2 x=absent.npy y=x.npy", ["'x'", "absent.npy", "No such file"]),
        ("a=2 x=k.cl y=x.npy", ["'x'", "neither"]),
        ("a=2 x=x.npy y=1000", ["'y'", "zeros:N"]),
        ("a=2 x=x.npy y=zeros:0", ["'y'", "empty"]),
        ("a=2 x=x.npy y=zeros:99999999999999", ["'y'", "limit"]),
        ("a=2 x=x.npy y=x.npy --save a=out.npy", ["'a'", "no buffer"]),
        ("a=2 x=x.npy y=x.npy --save y=out.png", ["'y'", "shape"]),
        ("a=2 x=x.npy y=x.npy --save y=out.txt", ["'y'", ".npy or .png"]),
        ("a=2 x=x.npy y=x.npy --kernel daxpy", ["'daxpy'", "saxpy"]),
        ("a=2 x=x.npy y=x.npy --local 64", ["1000", "multiple", "64"]),
        ("a=2 x=x.npy y=x.npy --local 4,4", ["dimensions"]),
    ],
)
def test_mistakes_are_named(run, saxpy, arguments, mentions):
    arrays = {"x": X, "wide": X.astype(float), "words": np.array(["a"])}
    message = run(saxpy, f"--global 1000 {arguments}", status=2, **arrays).stderr
    assert all(word in message for word in mentions), message


def test_damaged_npy_files_are_refused(run, saxpy, tmp_path):
    np.save(tmp_path / "x.npy", X)
    whole = (tmp_path / "x.npy").read_bytes()
    np.savez(tmp_path / "both.npz", x=X)
    for damaged, cause in [
        (whole[:9], "cut short"),
        (whole[:-4], "cut short by 4 bytes"),
        (whole.replace(b"NUMPY\1", b"NUMPY\7"), "version 7"),
        (whole.replace(b"'shape'", b"'shapy'"), "header is damaged"),
        ((tmp_path / "both.npz").read_bytes(), ".npz"),
    ]:
        (tmp_path / "bad.npy").write_bytes(damaged)
        assert cause in run(saxpy, "--global 1000 a=2 x=bad.npy y=x.npy", status=2).stderr


def test_build_error_names_the_file_and_keeps_the_old_output(run, tmp_path):
    (tmp_path / "out.npy").write_text("earlier")
    result = run(
        "kernel void k(global int *o) {\n o[0] = nope; }",
        "--global 1 o=zeros:1 --save o=out.npy",
        status=1,
    )
    assert "k.cl:2:" in result.stderr
    assert (tmp_path / "out.npy").read_text() == "earlier"


def test_wild_access_suggests_checking(run):
    assert (
        "--check"
        in run("kernel void k(global int *o) { o[0] = 1; }", "--global 1 o=null", status=1).stderr
    )


def test_range_larger_than_the_data_names_the_argument(run, saxpy):
    result = run(saxpy, "--global 1000 a=2 x=x.npy y=zeros:1000", status=1, x=X[:999])
    assert "argument 'x', which has 3996 bytes" in result.stderr


@pytest.mark.parametrize("type", ["uchar3", "float3"])
@pytest.mark.parametrize("source", ["rgb.png", "rgba.png", "padded.npy"])
def test_padding_of_three_is_not_saved_as_alpha(run, tmp_path, type, source):
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    Image.fromarray(pixels).save(tmp_path / "rgba.png")
    Image.fromarray(pixels[..., :3]).save(tmp_path / "rgb.png")
    run(
        f"kernel void k(global {type} *p) {{ p[get_global_id(0)] = p[get_global_id(0)].zyx; }}",
        f"--global 6 p={source} --save p=out.png",
        padded=pixels if type == "uchar3" else np.float32(pixels / 255),
    )
    np.testing.assert_array_equal(Image.open(tmp_path / "out.png"), pixels[..., 2::-1])


def copy_image(read, write, change=""):
    return f"""void put(write_only image2d_t to, int2 p, read_only image2d_t from) {{
        write_image{write}(to, p, {change}(read_image{read}(from, p))); }}
    kernel void k(read_only image2d_t in, write_only image2d_t out) {{
        put(out, (int2)(get_global_id(0), get_global_id(1)), in); }}"""


@pytest.mark.parametrize(
    ("source", "dtype", "value"),
    [
        (copy_image("f", "f"), "u1", 51),
        (copy_image("f", "f"), "u2", 51 * 257),
        (copy_image("f", "f"), "i2", 6553),
        (copy_image("h", "h"), "f2", 0.2),
        (copy_image("ui", "ui"), "u1", 51),
        (copy_image("i", "i"), "i4", 51),
        (copy_image("ui", "f", "1 / 255.0f * convert_float4"), "u1", 51),
    ],
    ids=lambda value: str(value)[:6],
)
def test_images_are_typed_by_their_use_and_opaque(run, tmp_path, source, dtype, value):
    pixels = np.full((2, 3, 3), value, dtype)
    run(source, "--global 3,2 in=a.npy out=zeros:2,3 --save out=out.png --save in=in.png", a=pixels)
    assert Image.open(tmp_path / "out.png").getpixel((2, 1)) == (51, 51, 51, 255)
    assert Image.open(tmp_path / "in.png").getpixel((2, 1)) == (51, 51, 51)


def test_second_channel_of_an_image_is_green(run, tmp_path):
    arguments = "--global 1,1 in=a.npy out=zeros:1,1,2 --save out=out.png"
    run(copy_image("f", "f"), arguments, a=np.uint8([[[200, 0]]]))
    assert Image.open(tmp_path / "out.png").getpixel((0, 0)) == (200, 0, 0)


@pytest.mark.parametrize(("read", "dtype"), [("ui", "f4"), ("f", "u4")])
def test_image_of_the_wrong_type_is_refused(run, read, dtype):
    arguments = "--global 1,1 in=a.npy out=zeros:1,1"
    result = run(copy_image(read, read), arguments, status=2, a=np.ones((1, 1), dtype))
    assert "the kernel uses it as an image of" in result.stderr


def test_picture_that_the_kernel_left_transparent_is_pointed_out(run):
    source = "kernel void k(global float4 *p) { p->xyz = 1; }"
    assert "transparent" in run(source, "--global 1 p=zeros:1,1 --save p=out.png").stderr


@pytest.mark.parametrize(
    ("type", "shape", "dtype", "status"),
    [
        ("float4", (4, 4, 3), "f4", 2),
        ("float4", (4, 2), "f4", 2),
        ("float2", (4, 4, 3), "f4", 2),
        ("uchar16", (4, 4, 4), "u1", 2),
        ("float4", (4, 3), "c8", 2),
        ("float3", (4, 3), "c8", 2),
        ("float3", (3, 2), "f4", 2),
        ("float4", (12,), "f4", 0),
        ("float4", (3, 8), "f4", 0),
        ("float4", (3, 2), "c8", 0),
        ("float2", (3, 3), "c8", 0),
    ],
)
def test_vectors_do_not_span_the_last_axis(run, type, shape, dtype, status):
    array = np.ones(shape, dtype)
    result = run(COPY.format(type), "--global 1 in=a.npy out=a.npy", status=status, a=array)
    assert ("argument 'in'" in result.stderr) == (status != 0)


@pytest.mark.parametrize("name", ["durée", "größe€", "it's \\ here"])
@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
def test_field_names_survive(run, out, name):
    array = np.array([(1,), (2,)], [(name, "i4")])
    source = "typedef struct { int n; } S;" + COPY.format("S")
    run(source, "--global 2 in=a.npy out=a.npy --save out=out.npy", a=array)
    assert out().dtype == array.dtype and list(out()[name]) == [1, 2]


@pytest.mark.parametrize(
    ("literal", "text"),
    [(r'"a\\b\n"', "a\\b\n"), (r'"\" \\ \\"', '" \\ \\'), ('"C:\\\\ -x\t\'"', "C:\\ -x\t'")],
)
def test_build_options_arrive_as_they_were_typed(lanewise, tmp_path, out, literal, text):
    (tmp_path / "a \\ b\\").mkdir()
    (tmp_path / "a \\ b\\/n.h").write_text("constant char text[] = TEXT;")
    (tmp_path / "k.cl").write_text(
        '#include "n.h"\nkernel void k(global uchar *p) { p[get_global_id(0)] = text[get_global_id(0)]; }'
    )
    size = len(text) + 1
    options = "-I", "a \\ b\\", "-x", "cl", "-U", "GONE", "-D", f"TEXT={literal}"
    lanewise("run", "k.cl", *options, "--global", size, f"p=zeros:{size}", "--save", "p=out.npy")
    assert out().tobytes() == text.encode() + b"\0"


def test_extensions_in_capitals(lanewise, tmp_path, out):
    (tmp_path / "K.LL").write_text("""define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
        store i32 %n, ptr addrspace(1) %p
        ret void
    }""")
    with open(tmp_path / "N.NPY", "wb") as file:
        np.save(file, np.int32(7))
    lanewise("run", "K.LL", "--global", 1, "p=bytes:4", "n=N.NPY", "--save", "p=out.npy")
    assert list(out()) == [7, 0, 0, 0]
