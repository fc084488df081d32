"""Work-item functions, program-scope variables, generic pointers and sub-group extensions."""

import numpy as np
import pyopencl as cl
import pytest

CL3 = "-cl-std=CL3.0"


def test_work_item_functions_with_run_time_dimensions(device):
    size, local, offset = (5, 3, 2), (2, 2, 1), (10, 20, 30)
    names = ["global_id", "local_id", "group_id", "global_offset", "global_size", "local_size"]
    names += ["enqueued_local_size", "num_groups", "stage_in_grid_origin", "stage_in_grid_size"]
    stores = "".join(f"*out++ = get_{name}(d);" for name in names)
    out = np.zeros((*size[::-1], 4, len(names)), np.int32)
    source = f"""kernel void k(global int *out, int count) {{
        out += get_global_linear_id() * count * {len(names)};
        for (int d = 0; d < count; ++d) {{ {stores} }}
    }}"""
    device.launch(source, size, local, out, 4, offset=offset, options=CL3)
    for place in np.ndindex(size):
        found = out[place[::-1]].tolist()
        for at, total, width, start, row in zip(place, size, local, offset, found, strict=False):
            own = min(width, total - at // width * width)
            ids = [start + at, at % width, at // width, start]
            assert row == [*ids, total, own, width, -(-total // width), start, total]
        assert found[3] == [0, 0, 0, 0, 1, 1, 1, 1, 0, 1]


def test_program_variables_are_initialised_once_and_shared_by_kernels(device):
    source = """
    constant int steps[2] = {10, 100};
    global int total = 5;
    global struct { char pad; constant int *step; global int *sum; } link = {0, steps + 1, &total};
    global int *constant alias = &total;
    kernel void add(void) { static global int calls; *link.sum += *link.step + ++calls; }
    kernel void get(global int *out) { out[0] = *alias; out[1] = link.step == &steps[1]; }"""
    program, out = device.build(source, CL3), np.zeros(2, np.int32)
    assert program.get_info(cl.program_info.KERNEL_NAMES) == "add;get"
    for _ in range(2):
        device.launch(cl.Kernel(program, "add"), 1, 1)
    device.launch(cl.Kernel(program, "get"), 1, 1, out)
    assert out.tolist() == [208, 1]
    device.launch(device.kernel(source, "get", CL3), 1, 1, out)
    assert out.tolist() == [5, 1]


def test_generic_pointer_knows_its_space(device):
    source = """
    int space(int *p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }
    kernel void k(global int *out) {
        local int shared[16];
        int g = get_global_id(0), own;
        int *choices[4] = {&out[g], &shared[g], &own, NULL};
        int *p = choices[g % 4];
        if (p) *p = 10;
        out[g] = space(p) + (p ? *p : 0);
    }"""
    out = np.zeros(16, np.int32)
    device.launch(source, 16, 16, out, options=CL3)
    assert out.tolist() == [11, 12, 14, 0] * 4


def test_restrict_moves_nothing_across_a_barrier(device):
    source = """
    int exchange(global int *restrict v, int l) {
        int before = v[0];
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (l == 5) v[0] = 9;
        barrier(CLK_GLOBAL_MEM_FENCE);
        return v[0] - before;
    }
    kernel void k(global int *restrict v, global int *restrict out) {
        out[get_local_id(0)] = exchange(v, get_local_id(0));
    }"""
    out = np.zeros(32, np.int32)
    device.launch(source, 32, 32, np.array([2], np.int32), out)
    assert (out == 7).all()


def test_printf_of_strings_chosen_at_run_time(device, capfd):
    source = r"""
    void say(constant char *format, constant char *word, int n) { printf(format, word, n); }
    kernel void k(int n) {
        printf("%s %% %v2hhd\n", n > 1 ? "many" : "one", (char2)(n, -n));
        say("%s=%d\n", "n", n);
    }"""
    device.launch(source, 1, 1, 2)
    assert capfd.readouterr().out == "many % 2,-2\nn=2\n"


def bits(items):
    return sum(1 << item for item in items)


# The expression, and its value for work-item `i` among the `active` ones of a sub-group of `n`.
# Each work-item holds v = i + 1.
SUB_GROUP_CASES = {
    "sub_group_elect()": lambda i, active, n: i == active[0],
    "sub_group_broadcast_first(v)": lambda i, active, n: active[0] + 1,
    "sub_group_non_uniform_all_equal(v)": lambda i, active, n: len(active) == 1,
    "sub_group_ballot(1).x": lambda i, active, n: bits(active),
    "sub_group_ballot_bit_count((uint4)~0) - get_max_sub_group_size()": lambda i, active, n: 0,
    "get_max_sub_group_size() - sub_group_ballot_find_msb((uint4)~0)": lambda i, active, n: 1,
    "sub_group_ballot_exclusive_scan(sub_group_ballot(1))": lambda i, active, n: active.index(i),
    "sub_group_ballot_find_msb(sub_group_ballot(1))": lambda i, active, n: active[-1],
    "get_sub_group_gt_mask().x": lambda i, active, n: bits(range(i + 1, n)),
    "sub_group_non_uniform_scan_exclusive_logical_and(v)": lambda i, active, n: 1,
    "sub_group_non_uniform_reduce_max(-(uint)v)": lambda i, active, n: -active[0] - 1,
    "sub_group_non_uniform_broadcast((int3)(0, 0, v), 0).z": lambda i, active, n: 1,
    "sub_group_shuffle_down(v, 0)": lambda i, active, n: i + 1,
    "sub_group_clustered_reduce_add(v, 4)": (
        lambda i, active, n: sum(j + 1 for j in active if j // 4 == i // 4)
    ),
}


@pytest.mark.parametrize("size", [16, 27])
def test_sub_group_extensions_involve_only_active_work_items(device, size):
    stores = "".join(f"*out++ = {expression};" for expression in SUB_GROUP_CASES)
    source = f"""kernel void k(global int *out, global int *width) {{
        int v = get_sub_group_local_id() + 1;
        *width = get_max_sub_group_size();
        out += get_local_id(0) * {len(SUB_GROUP_CASES)};
        if (v % 3 != 2) {{ {stores} }}
    }}"""
    out, width = np.zeros((size, len(SUB_GROUP_CASES)), np.int32), np.zeros(1, np.int32)
    device.launch(source, size, size, out, width, options=CL3)
    for first in range(0, size, width[0]):
        count = min(int(width[0]), size - first)
        active = [i for i in range(count) if i % 3 != 1]
        for i in active:
            expected = [rule(i, active, count) for rule in SUB_GROUP_CASES.values()]
            assert out[first + i].tolist() == expected


def test_rotation_wraps_in_both_directions(device):
    source = """kernel void k(global int *out, global int *width, int by) {
        *width = get_max_sub_group_size();
        out[get_local_id(0)] = sub_group_rotate(get_sub_group_local_id(), by);
    }"""
    for by in (3, -1):
        out, width = np.zeros(32, np.int32), np.zeros(1, np.int32)
        device.launch(source, 32, 32, out, width, by, options=CL3)
        np.testing.assert_array_equal(out, (np.arange(32) + by) % width[0])


def test_grid_barrier_orders_groups(device):
    groups = min(device.device.max_compute_units, 4)
    source = """kernel void k(global int *v, int rounds) {
        size_t g = get_global_id(0), n = get_global_size(0);
        for (int round = 0; round < rounds; ++round) {
            int next = v[(g + 32) % n];
            grid_barrier();
            v[g] = next + 1;
            grid_barrier();
        }
    }"""
    values = np.arange(32 * groups, dtype=np.int32)
    expected = np.roll(values, -32 * 5) + 5
    device.launch(source, values.size, 32, values, 5)
    np.testing.assert_array_equal(values, expected)
