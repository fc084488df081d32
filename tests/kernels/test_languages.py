"""OpenCL C 3.1 and C++ for OpenCL."""

import numpy as np
import pyopencl as cl
import pytest

STANDARDS = ["-cl-std=CLC++", "-cl-std=CLC++2021"]


def test_version_3_1(host):
    source = """kernel void k(local int *none) {
        printf("%d %d %td %zu\\n", __OPENCL_C_VERSION__, CL_VERSION_3_1, (ptrdiff_t)-1 << 40, sizeof(int)); }"""
    script = f"Device().launch({source!r}, 1, 1, cl.LocalMemory(0), options='-cl-std=CL3.1')"
    assert host(script).stdout == f"310 310 {-1 << 40} 4\n"


@pytest.mark.parametrize("standard", STANDARDS)
def test_objects_are_constructed_once_and_in_order(device, standard):
    source = """
    global int made;
    struct Ticket {
        int number;
        Ticket(int weight) : number(++made * weight) {}
        ~Ticket() { made = -1; }
    };
    global Ticket first(10), second(100);
    kernel void k(global int *out) { *out = first.number++ + second.number; }"""
    program = device.build(source, standard)
    assert program.get_info(cl.program_info.KERNEL_NAMES) == "k"
    out = np.zeros(1, np.int32)
    for expected in (210, 211):
        device.launch(cl.Kernel(program, "k"), 1, 1, out)
        assert out[0] == expected


@pytest.mark.parametrize("standard", STANDARDS)
def test_own_names_stand_beside_the_built_in_ones(device, standard):
    source = """
    constant float step = 0.25f;
    struct Pair { int a, b; int length() const { return b - a; } };
    int min(Pair p) { return min(p.a, p.b); }
    namespace own {
        using ::fabs;
        template <typename T> T max(T a, T b, T c) { return ::max(a, ::max(b, c)); }
    }
    kernel void k(global float *v) {
        const Pair p{3, 7};
        auto twice = [&](float x) { return 2 * x; };
        v[0] = min(v[0], 0.5f) + step + min(p) + p.length();
        v[1] = twice(own::max(own::fabs(v[1]), 1.0f, length((float2)(0.3f, 0.4f))));
        v[2] = intel_sub_group_shuffle(v[2], 0) + sub_group_reduce_add(1) + get_local_thread_id();
    }"""
    values = np.float32([0.75, -1.5, 4])
    device.launch(source, 1, 1, values, options=standard)
    assert list(values) == [7.75, 3, 5]
