"""Checked mode finds a planted bug of each kind at its line, and leaves correct kernels alone."""

import json
import re

import numpy as np
import pytest

# Each kernel runs 128 work-items in groups of 64. `out` and `in` hold 128 ints, `in` is read-only
# and counts up from 0, `none` is null and `tile` has 64 ints. The faulty line ends in `// !`.
PARAMETERS = "global int *out, global int *in, global int *none, local int *tile, constant int *c"

BUGS = {
    "write past a buffer": (
        "out[g + 1] = 7; // !",
        r"\(127, 0, 0\) writes 4 bytes at offset 512 of argument 'out', which has 512 bytes",
    ),
    "read before a buffer": (
        "out[g] =\n in[g - 1]; // !",
        r"\(0, 0, 0\) reads 4 bytes at offset -4 of argument 'in'",
    ),
    "gather far away": (
        "out[g] = in[in[g] == 37 ? 1L << 40 : g]; // !",
        rf"\(37, 0, 0\) reads 4 bytes at offset {1 << 42} of argument 'in'",
    ),
    "vector that straddles the end": (
        "if (g == 3)\n *(global int4 *)(out + 126) = 1; // !",
        r"writes 16 bytes at offset 504 of argument 'out'",
    ),
    "built-in": ("out[g] = vload4(0, in + g).w; // !", r"reads \d+ bytes at offset \d+ of .*'in'"),
    "constant argument": ("out[g] = c[g + 1]; // !", r"offset 512 of argument 'c'"),
    "null buffer": ("none[g] = 1; // !", r"argument 'none', which is null"),
    "null from memory": (
        "global int *volatile p = none;\n out[g] = *p; // !",
        r"reads 4 bytes through a null",
    ),
    "read-only buffer": ("in[g] = 1; // !", r"argument 'in', which is read-only"),
    "atomic": ("atomic_inc(out + 2 * g); // !", r"atomically updates 4 bytes at offset \d+ of"),
    "local argument": ("tile[l + 1] = 1; // !", r"offset 256 of argument 'tile', which has 256"),
    "local array": (
        "local int row[63];\n row[l] = 1; // !\n barrier(CLK_LOCAL_MEM_FENCE); out[g] = row[0];",
        r"offset 252 of local variable 'row', which has 252 bytes",
    ),
    "private array": (
        "int own[4] = {1, 2, 3, 4};\n out[g] = own[in[g] % 5]; // !",
        r"offset 16 of private variable 'own', which has 16 bytes",
    ),
    "private array at a constant index": (
        "int own[4] = {g};\n own[4] = 1; // !\n out[g] = own[0];",
        r"writes 4 bytes at offset 16 of private variable 'own'",
    ),
    "constant table": ("out[g] = table[g % 4]; // !", r"offset 12 of constant variable 'table'"),
    "program variable": ("counts[g % 3] = 1; // !", r"offset 8 of global variable 'counts'"),
    "pointer chosen at run time": (
        "global int *p = in[g] % 2 ? out : in + 1;\n out[g] = p[g + 1]; // !",
        r"offset 512 of argument '(in|out)'",
    ),
    "pointer kept in an array": (
        "global int *both[2] = {out, in};\n out[g] = both[in[g] % 2][g + 1]; // !",
        r"\(127, 0, 0\) reads 4 bytes at offset 512 of argument '(in|c)'",
    ),
    "pointer made from an integer": (
        "*(global int *)((size_t)out + 4 * g + 4) = 1; // !",
        r"offset 512 of argument 'out'",
    ),
    "struct copy": (
        "((global Row *)out)[g % 7] = ((global Row *)in)[0]; // !",
        r"writes 80 bytes at offset 480 of argument 'out'",
    ),
    "search that runs off the end": (
        "global int *p = in;\n while (*p != -1) // !\n ++p;\n out[g] = p - in;",
        r"offset 512 of argument 'in'",
    ),
    "early return before a barrier": (
        "if (g > 100) return;\n barrier(CLK_LOCAL_MEM_FENCE); // !\n out[g] = 1;",
        r"reaches a barrier that other work-items",
    ),
    "barrier in a divergent loop": (
        "for (int i = 0; i < 1 + (l == 9); ++i)\n barrier(CLK_LOCAL_MEM_FENCE); // !",
        r"\((9|73), 0, 0\) reaches a barrier",
    ),
    "barrier under a flag that a divergent branch sets": (
        "int flag = 0; if (l == 9) { flag = 1; out[g] = 1; }\n"
        "if (flag) barrier(CLK_LOCAL_MEM_FENCE); // !",
        r"\((9|73), 0, 0\) reaches a barrier",
    ),
    "barrier under the count of a divergent loop": (
        "int i = 0; while (i < l) ++i;\n if (i < 5) barrier(CLK_LOCAL_MEM_FENCE); // !",
        r"reaches a barrier",
    ),
    "barrier under a ticket": (
        "if (atomic_inc(counts) == 3)\n barrier(CLK_LOCAL_MEM_FENCE); // !",
        r"reaches a barrier",
    ),
    "barrier after a divergent break": (
        "for (int i = 0; i < 4; ++i) {\n barrier(CLK_LOCAL_MEM_FENCE); // !\n if (l == i) break; }",
        r"reaches a barrier",
    ),
}

RACES = {
    "read of a neighbour's write": (
        "tile[l] = g;\n out[g] = tile[l & ~1]; // !",
        r"reads 4 bytes .* 'tile', which work-item \(\d+, 0, 0\) writes at \S+ with no barrier",
    ),
    "two writes": ("tile[l / 2] = g; // !", r"writes 4 bytes .* which work-item .* writes at"),
    "write after a read": (
        "tile[l] = g; barrier(CLK_LOCAL_MEM_FENCE);\n int first = tile[0];\n"
        "if (l == 63) tile[0] = -1; // !\n out[g] = first;",
        r"\((63|127), 0, 0\) writes .* which work-item .* reads at",
    ),
}

WAIT = "barrier(CLK_LOCAL_MEM_FENCE);"
CLEAR = "tile[l] = 0;" + WAIT
C11 = "(volatile local atomic_int *)tile"
UPDATES = [
    "atomic_inc(tile)",
    "atom_add((local long *)tile, 1)",
    "atomic_max(tile, l)",
    "atomic_xchg(tile, l)",
    "out[g] = atomic_xchg((local float *)tile, 1)",
    "out[g] = atomic_cmpxchg(tile, l, l + 1)",
    f"atomic_store({C11}, l)",
    f"out[g] = atomic_fetch_or({C11}, 2)",
    f"int seen = 0; atomic_compare_exchange_strong({C11}, &seen, 1)",
    "atomic_flag_test_and_set((volatile local atomic_flag *)tile)",
    "atomic_fetch_add((volatile local atomic_float *)tile, 1.0f)",
]
LOAD = f"out[g] = atomic_load({C11})"
for verb, plain, atomics in [
    ("writes", "tile[0] = 0", [*UPDATES, LOAD]),
    ("reads", "out[g] = tile[0]", UPDATES),
]:
    for atomic in atomics:
        RACES[f"{plain}, then {atomic}"] = (
            f"if (l == 0) {plain};\n if (l == 40) {{ {atomic}; }} // !",
            rf"\((40|104), 0, 0\) .* which work-item \((0|64), 0, 0\) {verb} at",
        )
        RACES[f"{atomic}, then {plain}"] = (
            f"if (l == 0) {{ {atomic}; }}\n if (l == 40) {plain}; // !",
            rf"\((40|104), 0, 0\) {verb} .* which work-item \((0|64), 0, 0\) ",
        )
RACES["all clear a counter that all count on"] = (
    "tile[0] = 0; atomic_inc(tile); // !",
    "atomically updates",
)
RACES["counters cleared after a lock"] = (
    f"""{CLEAR} while (atomic_cmpxchg(tile, 0, 1)); atomic_xchg(tile, 0); {WAIT}
    tile[l] = 0; atomic_inc(tile + l / 2); // !""",
    "atomically updates",
)
RACES["store after an exchange that orders nothing"] = (
    CLEAR + "out[g] = atomic_xchg(tile, l); if (l == 63) tile[0] = 0; // !",
    "atomically updates",
)
RACES["data outside the lock"] = (
    CLEAR + "while (atomic_cmpxchg(tile, 0, 1)); atomic_xchg(tile, 0);\n tile[1] = l; // !",
    "writes 4 bytes at offset 4 of",
)


def locked(take, give):
    return (
        f"""{CLEAR}
        for (bool done = false; !done;)
            if ({take}) {{ tile[1] += l; mem_fence(CLK_LOCAL_MEM_FENCE); {give}; done = true; }}
        {WAIT} out[g] = tile[1];""",
        np.full(128, 2016),
    )


ITEMS = np.arange(128)
CORRECT = {
    "guarded ends": ("out[g] = g > 0 ? in[g - 1] : -1;", ITEMS - 1),
    "pointer that leaves and returns": ("global int *p = in - 1000; out[g] = p[1000 + g];", ITEMS),
    "pointers in memory": (
        "global int *ends[2] = {in + 128, out + 128}; ends[1 + in[0]][g - 128] = ends[in[0]][-1];",
        np.full(128, 127),
    ),
    "program variable with an initial value": ("out[g] = *starts[in[0]];", np.full(128, 8)),
    "unused null buffer": ("out[g] = none ? *none : 5;", np.full(128, 5)),
    "reduction": (
        """tile[l] = in[g];
        for (int step = 32; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l < step) tile[l] += tile[l + step];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[g] = tile[0];""",
        np.repeat(ITEMS.reshape(2, 64).sum(1), 64),
    ),
    "one value written by all": ("tile[0] = 3; out[g] = tile[0];", np.full(128, 3)),
    "neighbouring bytes": (
        "((local char *)tile)[l] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[g] = tile[l / 4];",
        np.full(128, 0x01010101),
    ),
    "sub-group barrier": (
        """tile[l] = 1; sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        out[g] = tile[l - get_sub_group_local_id()];""",
        np.ones(128),
    ),
    "asynchronous copy": (
        """event_t copy = async_work_group_copy(tile, in + g - l, 64, 0);
        wait_group_events(1, &copy);
        out[g] = tile[63 - l];""",
        ITEMS ^ 63,
    ),
    "histogram": (
        f"{CLEAR} atomic_inc(tile + l % 4); {WAIT} out[g] = tile[l % 4];",
        np.full(128, 16),
    ),
    "atomics of all kinds together": (
        f"{CLEAR} atomic_or(tile, 1); atomic_xchg(tile, 1); out[g] = atomic_load({C11});",
        np.ones(128),
    ),
    "atomic that only reads": (f"{CLEAR} out[g] = atomic_add(tile, 0) + tile[0];", np.zeros(128)),
    "own counter": ("tile[l] = 1; atomic_inc(tile + l); out[g] = tile[l];", np.full(128, 2)),
    "sum by compare and exchange": (
        f"""{CLEAR} union {{ int bits; float value; }} old, sum;
        do {{
            old.value = *(local float *)tile;
            sum.value = old.value + l;
        }} while (atomic_cmpxchg(tile, old.bits, sum.bits) != old.bits);
        {WAIT} out[g] = as_float(tile[0]);""",
        np.full(128, 2016),
    ),
    "look before the atomic": (
        f"{CLEAR} if (l > tile[0]) atomic_max(tile, l); {WAIT} out[g] = tile[0];",
        np.full(128, 63),
    ),
    "lock": locked("atomic_cmpxchg(tile, 0, 1) == 0", "atomic_xchg(tile, 0)"),
    "lock opened by a store": locked("!atomic_xchg(tile, 1)", "*(volatile local int *)tile = 0"),
    "lock in global memory": locked("!atomic_xchg(counts, 1)", "atomic_xchg(counts, 0)"),
    "last to arrive": (
        f"""{CLEAR} if (l > 1) tile[l] = 1;
        mem_fence(CLK_LOCAL_MEM_FENCE);
        if (atomic_inc(tile) == 63)
            for (int i = 2; i < 64; i++) tile[1] += tile[i];
        {WAIT} out[g] = tile[1];""",
        np.full(128, 62),
    ),
    "flag passed between sub-groups": (
        f"""{CLEAR} if (l == get_sub_group_size() - 1) tile[1] = 5;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        if (l == 0) atomic_store({C11}, 1);
        int ready = sub_group_broadcast(get_sub_group_local_id() ? 0 : atomic_load({C11}), 0);
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        out[g] = ready ? tile[1] : 5;""",
        np.full(128, 5),
    ),
    "generic pointers": (
        "int own = 2; tile[l] = 1; int *p = g % 2 ? &own : (int *)&tile[l];"
        "out[g] = *p + (to_local(p) != 0);",
        np.full(128, 2),
    ),
}

RUNNER = """
    import json, sys
    import numpy as np, pyopencl as cl
    from device import Device

    device, results = Device(), {}
    counting = np.arange(128, dtype=np.int32)
    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
    for name, source in json.load(sys.stdin).items():
        print("case", name, file=sys.stderr, flush=True)
        guarded = device.upload(np.full(160, -9, np.int32))
        read_only = cl.Buffer(device.context, flags, hostbuf=counting)
        arguments = guarded[:512], read_only, None, cl.LocalMemory(256), read_only
        try:
            device.launch(source, 128, 64, *arguments, options="-cl-std=CL3.0")
            failed = False
        except cl.RuntimeError:
            failed = True
        out, unchanged = np.empty(160, np.int32), np.empty_like(counting)
        cl.enqueue_copy(device.queue, out, guarded)
        cl.enqueue_copy(device.queue, unchanged, read_only)
        assert (out[128:] == -9).all() and (unchanged == counting).all(), name
        results[name] = failed, out[:128].tolist()
    json.dump(results, sys.stdout)
"""


def source_of(body):
    return f"""constant int table[3] = {{4, 5, 6}};
    global int counts[2], eight = 8, *starts[2] = {{&eight, counts}};
    typedef struct {{ int cells[20]; }} Row;
    kernel void k({PARAMETERS}) {{
        int g = get_global_id(0), l = get_local_id(0);
        {body}
    }}"""


def run_cases(python, cases, level, lanes, effort):
    """Gives, for each case, whether its launch failed, what it left in `out`, and its messages."""
    sources = {name: source_of(body) for name, (body, _) in cases.items()}
    settings = {"LANEWISE_CHECK": level, "LANEWISE_LANES": lanes, "LANEWISE_EFFORT": effort}
    result = python(RUNNER, env=settings, input=json.dumps(sources))
    messages = dict(part.split("\n", 1) for part in result.stderr.split("case ")[1:])
    return {name: (*outcome, messages[name]) for name, outcome in json.loads(result.stdout).items()}


@pytest.mark.parametrize(("lanes", "effort"), [(None, "quick"), (1, "quick"), (None, "tuned")])
@pytest.mark.parametrize(("cases", "level"), [(BUGS, 1), (RACES, 2)], ids=["accesses", "races"])
def test_each_bug_is_reported_once_at_its_line(python, cases, level, lanes, effort):
    for name, (failed, _, message) in run_cases(python, cases, level, lanes, effort).items():
        body, pattern = cases[name]
        line = source_of(body).split("// !")[0].count("\n") + 1
        assert failed, name
        assert message.startswith(f"lanewise: kernel 'k' at <source>:{line}: work-item "), name
        assert re.search(pattern, message) and message.count("\n") == 1, (name, message)


@pytest.mark.parametrize(("lanes", "effort"), [(None, "quick"), (1, "quick"), (None, "tuned")])
@pytest.mark.parametrize("level", [1, 2])
def test_correct_kernels_raise_no_alarm(python, level, lanes, effort):
    for name, (failed, out, message) in run_cases(python, CORRECT, level, lanes, effort).items():
        assert (failed, message) == (False, ""), name
        np.testing.assert_array_equal(out, CORRECT[name][1], name)


def test_a_kernel_with_too_many_checks_to_optimise_is_still_checked(python):
    stage = "if (in[l] > {0}) out[g] += in[(in[g] + {0}) % 128];"
    body = "".join(stage.format(number) for number in range(150))
    cases = {"right": (body, None), "wrong": (body + "out[in[g] + 1] = 0;", None)}
    results = run_cases(python, cases, 1, None, "quick")
    expected = [-9 + sum((g + number) % 128 for number in range(g % 64)) for g in range(128)]
    assert results["right"] == (False, expected, "")
    assert "offset 512 of argument 'out'" in results["wrong"][2]


def test_pointer_into_shared_memory_has_the_bounds_of_its_allocation(python):
    script = """
        import numpy as np, pyopencl as cl
        from device import Device

        device = Device()
        shared = cl.fsvm_empty(device.context, 64, np.int32)
        source = "kernel void k(global int *p, int at) { p[at] = 5; }"
        device.launch(source, 1, 1, cl.SVM(shared[32:]), -32)
        assert shared[0] == 5
        device.launch(source, 1, 1, cl.SVM(shared[32:]), -33)
    """
    report = python(script, env={"LANEWISE_CHECK": 1}, status=1).stderr
    assert "offset -132 of argument 'p', which points 128 bytes into an allocation of 256" in report


def test_pointer_inside_a_struct_has_the_bounds_of_its_allocation(python):
    script = """
        import numpy as np, pyopencl as cl
        from device import Device

        device = Device()
        shared = cl.fsvm_empty(device.context, 64, np.int32)
        source = "struct S { global int *p; }; kernel void k(struct S s) { s.p[get_global_id(0)] = 5; }"
        pointer = np.uint64(shared.ctypes.data + 16)
        device.launch(source, 60, None, pointer, options="-cl-std=CL3.0")
        assert (shared[4:] == 5).all()
        device.launch(source, 61, None, pointer, options="-cl-std=CL3.0")
    """
    report = python(script, env={"LANEWISE_CHECK": 1}, status=1).stderr
    assert re.search(
        r"\(60, 0, 0\) writes 4 bytes at offset 256 of the allocation at 0x\w+, which has 256",
        report,
    )
