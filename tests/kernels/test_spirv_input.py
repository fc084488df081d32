"""Programs given as SPIR-V."""

import ctypes

import numpy as np
import pyopencl as cl
import pytest

SPECIALISED = """
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int8
    OpCapability Int64
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k" %format
    OpDecorate %wanted SpecId 3
    OpDecorate %number SpecId 40
    %void = OpTypeVoid
    %bool = OpTypeBool
    %char = OpTypeInt 8 0
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %wanted = OpSpecConstantTrue %bool
    %number = OpSpecConstant %long 5
    %one = OpConstant %long 1
    %two = OpConstant %long 2
    %bang = OpConstant %char 33
    %end = OpConstant %char 0
    %text = OpTypeArray %char %two
    %letters = OpConstantComposite %text %bang %end
    %text_pointer = OpTypePointer UniformConstant %text
    %char_pointer = OpTypePointer UniformConstant %char
    %pointer = OpTypePointer CrossWorkgroup %long
    %format = OpVariable %text_pointer UniformConstant %letters
    %type = OpTypeFunction %void %pointer
    %k = OpFunction %void None %type
    %out = OpFunctionParameter %pointer
    %entry = OpLabel
    %chosen = OpSelect %long %wanted %number %one
    OpStore %out %chosen
    %start = OpBitcast %char_pointer %format
    %printed = OpExtInst %int %std printf %start
    OpReturn
    OpFunctionEnd
"""

# Its blocks are out of order, its merge block is none, and its variable is not listed. The words
# after ! make that variable one which the host knows as "g".
FLAWED = """
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Linkage
    OpCapability !6146
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    OpDecorate %total LinkageAttributes "total" Export
    OpDecorate %total !6147 !2 !0x67
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 0
    %seven = OpConstant %int 7
    %pointer = OpTypePointer CrossWorkgroup %int
    %total = OpVariable %pointer CrossWorkgroup %seven
    %type = OpTypeFunction %void %pointer
    %k = OpFunction %void None %type
    %out = OpFunctionParameter %pointer
    %entry = OpLabel
    %given = OpLoad %int %out
    %small = OpULessThan %bool %given %seven
    OpSelectionMerge %entry None
    OpBranchConditional %small %first %end
    %second = OpLabel
    %sum = OpIAdd %int %old %given
    OpStore %total %sum
    OpStore %out %sum
    OpBranch %end
    %first = OpLabel
    %old = OpLoad %int %total
    OpBranch %second
    %end = OpLabel
    OpReturn
    OpFunctionEnd
"""

LOOSE = """
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    OpDecorate %difference FPFastMathMode NotNaN|NotInf|NSZ|AllowRecip|Fast
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %three = OpTypeVector %int 3
    %zero = OpConstant %int 0
    %one = OpConstant %int 1
    %far = OpConstant %int 35
    %pointer = OpTypePointer CrossWorkgroup %three
    %type = OpTypeFunction %void %pointer %float %int
    %k = OpFunction %void None %type
    %out = OpFunctionParameter %pointer
    %x = OpFunctionParameter %float
    %n = OpFunctionParameter %int
    %entry = OpLabel
    %difference = OpFSub %float %x %x
    %is_nan = OpIsNan %bool %difference
    %flag = OpSelect %int %is_nan %one %zero
    %shifted = OpShiftLeftLogical %int %n %far
    %cast = OpConvertFToU %int %x
    %all = OpCompositeConstruct %three %flag %shifted %cast
    OpStore %out %all
    OpReturn
    OpFunctionEnd
"""

COOPERATING = """
kernel void k(global int *v, global atomic_int *count, local int *tile) {
    size_t l = get_local_id(0);
    tile[l] = v[get_global_id(0)];
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() == 0) {
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_max_explicit(count, tile[63 - l], memory_order_relaxed);
    }
    v[get_global_id(0)] = work_group_scan_inclusive_add(tile[63 - l]) + (int)sqrt(16.0f + l / 64);
}"""


@pytest.fixture(autouse=True)
def needs_reader(device):
    if not device.device.il_version:
        pytest.skip("built without SPIR-V input")


@pytest.fixture
def assemble(execute, tmp_path):
    def run(text, version="1.4"):
        execute("spirv-as", "--target-env", f"spv{version}", "-o", "k.spv", "-", input=text)
        return (tmp_path / "k.spv").read_bytes()

    return run


def build(device, module, constants=()):
    program = cl._cl._create_program_with_il(device.context, module)
    for number, value in constants:
        program.set_specialization_constant(number, value)
    try:
        program._build(b"")
    except cl.Error as error:
        error.add_note(device.build_log(program))
        raise
    return cl.Kernel(program, "k")


@pytest.mark.parametrize(
    ("constants", "expected"),
    [([], 5), ([(40, np.int64(1 << 40))], 1 << 40), ([(3, np.int8(0)), (40, np.int64(9))], 1)],
)
def test_specialisation_constants(device, assemble, capfd, constants, expected):
    out = np.zeros(1, np.int64)
    device.launch(build(device, assemble(SPECIALISED), constants), 1, 1, out)
    assert out[0] == expected
    assert capfd.readouterr().out == "!"


def test_fast_maths_shifts_and_casts_have_definite_results(device, assemble):
    out = np.zeros(4, np.uint32)
    device.launch(build(device, assemble(LOOSE)), 1, 1, out, np.inf, 5)
    assert out[:3].tolist() == [1, 5 << 3, 2**32 - 1]


def test_barriers_collectives_and_atomics_from_clang(device, execute, tmp_path):
    (tmp_path / "k.cl").write_text(COOPERATING)
    execute("clang-22", "--target=spirv64v1.2", "-cl-std=CL3.0", "-O1", "-c", "k.cl", "-o", "k.spv")
    values, count = np.arange(128, dtype=np.int32), np.zeros(1, np.int32)
    expected = values.reshape(2, 64)[:, ::-1].cumsum(1).ravel() + 4
    kernel = build(device, (tmp_path / "k.spv").read_bytes())
    device.launch(kernel, 128, 64, values, count, cl.LocalMemory(256))
    np.testing.assert_array_equal(values, expected)
    assert count[0] == 127


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Physical64", "Physical32", "not for 64-bit OpenCL"),
        ("OpStore %out %chosen", "OpStore %out %wanted", "is not valid"),
    ],
)
def test_refusal_names_its_cause(device, assemble, old, new, reason):
    with pytest.raises(cl.Error) as caught:
        build(device, assemble(SPECIALISED.replace(old, new)))
    assert reason in caught.value.__notes__[0]


@pytest.mark.parametrize("version", ["1.2", "1.5", "1.6"])
def test_harmless_flaws_are_repaired(device, assemble, version):
    out = np.int32([5])
    device.launch(build(device, assemble(FLAWED, version)), 1, 1, out)
    assert out[0] == 12


def test_the_host_reaches_a_device_global_by_name(device, assemble):
    kernel = build(device, assemble(FLAWED))
    find = ctypes.CDLL("libOpenCL.so.1").clGetExtensionFunctionAddressForPlatform
    find.argtypes, find.restype = [ctypes.c_void_p, ctypes.c_char_p], ctypes.c_void_p
    prototype = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 10)
    value = np.zeros(1, np.int32)

    def transfer(way, name=b"g", size=4):
        call = prototype(find(device.platform.int_ptr, b"clEnqueue%bGlobalVariableINTEL" % way))
        program = kernel.get_info(cl.kernel_info.PROGRAM)
        return call(
            device.queue.int_ptr, program.int_ptr, name, 1, size, 0, value.ctypes.data, 0, 0, 0
        )

    assert (transfer(b"Read"), value[0]) == (0, 7)
    value[0] = 100
    assert transfer(b"Write") == 0
    device.launch(kernel, 1, 1, np.int32([3]))
    assert (transfer(b"Read"), value[0]) == (0, 103)
    assert transfer(b"Read", name=b"other") == cl.status_code.INVALID_ARG_VALUE
    assert transfer(b"Write", size=5) == cl.status_code.INVALID_VALUE


def test_damaged_modules_build_or_give_a_log(device, assemble):
    words = np.frombuffer(assemble(FLAWED), np.uint32)
    rng = np.random.default_rng(3)
    refusals = 0
    for _ in range(60):
        damaged = words.copy()
        place = rng.integers(5, words.size)
        damaged[place] = damaged[place] & 0xFFFF0000 | rng.integers(0, 24)
        try:
            build(device, damaged.tobytes())
        except cl.Error as error:
            log = "".join(getattr(error, "__notes__", []))
            assert "crashed" not in log
            refusals += "error:" in log
    assert refusals > 30
