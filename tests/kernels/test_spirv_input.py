"""Programs given as SPIR-V."""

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
    def run(text):
        execute("spirv-as", "--target-env", "spv1.4", "-o", "k.spv", "-", input=text)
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
