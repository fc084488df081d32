"""Pipes, device-side enqueue and clocks, whose work the runtime does."""

import numpy as np
import pyopencl as cl
import pytest

CL2 = "-cl-std=CL2.0"
FLAGS = cl.command_queue_properties


def make_pipe(device, packet_bytes, capacity):
    return cl.Pipe(device.context, 0, packet_bytes, capacity, ())


def test_a_pipe_keeps_what_fits_however_often_it_wraps(device):
    pipe = make_pipe(device, 4, 700)
    write = device.kernel(
        """kernel void k(write_only pipe int p, global int *refused) {
            int x = get_global_id(0); refused[x] = write_pipe(p, &x); }""",
        options=CL2,
    )
    read = device.kernel(
        """kernel void k(read_only pipe int p, global int *seen) {
            int x; if (read_pipe(p, &x) == 0) atomic_inc(seen + x); }""",
        options=CL2,
    )
    for items in (1000, 300, 650, 1000):
        refused, seen = np.zeros((2, items), np.int32)
        device.launch(write, items, None, pipe, refused)
        device.launch(read, 1024, None, pipe, seen)
        assert seen.sum() == min(items, 700)
        assert (seen == (refused == 0)).all()


@pytest.mark.parametrize("scope", ["work_group", "sub_group"])
def test_a_reservation_keeps_its_packets_together(device, scope):
    place, count = {
        "work_group": ("get_local_id(0)", "get_local_size(0)"),
        "sub_group": ("get_sub_group_local_id()", "get_sub_group_size()"),
    }[scope]
    pipe = make_pipe(device, 16, 256)
    write = f"""__attribute__((intel_reqd_sub_group_size(16))) kernel void k(write_only pipe long2 p) {{
        reserve_id_t id = {scope}_reserve_write_pipe(p, {count});
        long2 x = (long2)(get_global_id(0), to_private(&id) != 0);
        if (is_valid_reserve_id(id)) write_pipe(p, id, {place}, &x);
        {scope}_commit_write_pipe(p, id);
    }}"""
    read = """kernel void k(read_only pipe long2 p, global long2 *out, global int *sizes) {
        sizes[0] = get_pipe_num_packets(p);
        sizes[1] = get_pipe_max_packets(p);
        sizes[2] = is_valid_reserve_id(reserve_read_pipe(p, 193)) + is_valid_reserve_id(CLK_NULL_RESERVE_ID);
        reserve_id_t id = reserve_read_pipe(p, 192);
        for (int i = 0; i < 192; i++) read_pipe(p, id, i, out + i);
        commit_read_pipe(p, id);
    }"""
    out, sizes = np.zeros((12, 16, 2), np.int64), np.zeros(3, np.int32)
    device.launch(write, 192, 16, pipe, options=CL2)
    device.launch(read, 1, 1, pipe, out, sizes, options=CL2)
    assert list(sizes) == [192, 256, 0]
    assert sorted(out[..., 0].tolist()) == np.arange(192).reshape(12, 16).tolist()
    assert out[..., 1].all()


@pytest.fixture
def on_device(device):
    properties = FLAGS.OUT_OF_ORDER_EXEC_MODE_ENABLE | FLAGS.ON_DEVICE | FLAGS.ON_DEVICE_DEFAULT
    return cl.CommandQueue(device.context, properties=properties)


@pytest.mark.usefixtures("on_device")
def test_blocks_enqueue_blocks(device):
    source = """
    void halve(global int *v, int count) {
        if (get_global_id(0) == 0 && count > 1)
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(count / 2), ^{
                v[get_global_id(0)] += v[get_global_id(0) + count / 2];
                halve(v, count / 2);
            });
    }
    kernel void k(global int *v) { v[get_global_id(0)] = get_global_id(0); halve(v, get_global_size(0)); }"""
    values = np.zeros(4096, np.int32)
    device.launch(source, values.size, None, values, options=CL2)
    assert values[0] == 4096 * 4095 // 2


def test_events_order_blocks_and_cover_their_children(device, on_device):
    source = """kernel void k(global int *v, queue_t q) {
        clk_event_t gate = create_user_event(), first, marker;
        const ndrange_t one = ndrange_1D(1);
        enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, one, 1, &gate, &first, ^{
            enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ v[0] = 10 * v[0] + 2; }); });
        enqueue_marker(q, 1, &first, &marker);
        enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, one, 1, &marker, NULL, ^{ v[0] = 10 * v[0] + 3; });
        enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, one, ^{
            v[0] = 1; set_user_event_status(gate, CL_COMPLETE); release_event(gate); });
        release_event(first);
        v[1] = is_valid_event(marker) + 2 * is_valid_event(first) + 4 * is_valid_event(CLK_NULL_EVENT);
        v[2] = (q == get_default_queue()) + 2 * (q == CLK_NULL_QUEUE) + 4 * (marker == CLK_NULL_EVENT);
    }"""
    values = np.zeros(3, np.int32)
    device.launch(source, 1, 1, values, on_device, options=CL2)
    assert list(values) == [123, 1, 1]


@pytest.mark.usefixtures("on_device")
def test_a_block_has_groups_and_local_memory(device):
    source = """kernel void k(global int *v) {
        const size_t global_size[] = {8, 4}, local_size[] = {8, 2};
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(global_size, local_size),
            ^(local void *memory) {
                local int *tile = memory;
                tile[get_local_linear_id()] = get_global_linear_id();
                barrier(CLK_LOCAL_MEM_FENCE);
                v[get_global_linear_id()] = tile[15 - get_local_linear_id()];
            }, 64u);
    }"""
    values = np.zeros((2, 16), np.int32)
    device.launch(source, 1, 1, values, options=CL2)
    assert (values == np.arange(32).reshape(2, 16)[:, ::-1]).all()


@pytest.mark.parametrize(("options", "codes"), [("", [-101, -101]), (" -g", [-102, -160])])
def test_a_refused_block_gives_its_reason_under_g(device, on_device, options, codes):
    source = """kernel void k(global int *v, queue_t q) {
        v[0] = enqueue_kernel(CLK_NULL_QUEUE, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ v[2] = 1; });
        v[1] = enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(8192, 8192), ^{ v[2] = 1; });
    }"""
    values = np.zeros(3, np.int32)
    device.launch(source, 1, 1, values, on_device, options=CL2 + options)
    assert list(values) == [*codes, 0]


def test_a_block_that_can_never_start_fails_the_launch(device, on_device):
    source = """kernel void k(queue_t q) {
        clk_event_t never = create_user_event();
        enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &never, NULL, ^{});
    }"""
    with pytest.raises(cl.Error, match="EXEC_STATUS_ERROR"):
        device.launch(source, 1, 1, on_device, options=CL2)


def test_clocks_go_forward(device):
    source = """kernel void k(global ulong *t) {
        t += 3 * get_global_id(0);
        t[0] = clock_read_device();
        t[1] = as_ulong(clock_read_hilo_work_group());
        t[2] = clock_read_sub_group();
    }"""
    times = np.zeros((64, 3), np.int64)
    device.launch(source, 64, None, times, options="-cl-std=CL3.0")
    assert times.all()
    assert (np.diff(times) >= 0).all()
