"""printf as people use it for debugging. Much of this asks more than the spec."""

import signal

import numpy as np

from harness import expect, finish, ints, kernel, launch, spawn


def _print_buffer_text() -> None:
    launch(
        'kernel void k(global char *text) { printf("[%s]\\n", text); }',
        1,
        1,
        np.frombuffer(b"from a buffer\0", np.uint8).copy(),
    )


def printf_string_in_a_buffer() -> None:
    """%s prints text that lies in a global buffer."""
    got = finish(spawn(_print_buffer_text))
    assert got == "[from a buffer]\n", got


def _print_then_spin() -> None:
    k = kernel(
        'kernel void k(volatile global int *stop) { printf("started\\n"); while (!*stop) {} }'
    )
    launch(k, 1, 1, ints(1, 1))
    launch(k, 1, 1, ints(1, 0))


def printf_before_a_hang() -> None:
    """What a kernel prints before it hangs is shown."""
    child = spawn(_print_then_spin)
    lines = [child.stdout.readline() for _ in range(2)]
    child.kill()
    assert lines == ["started\n"] * 2, lines


def _print_then_crash() -> None:
    launch('kernel void k(global int *null) { printf("about to\\n"); *null = 1; }', 1, 1, None)


def printf_before_a_crash() -> None:
    """What a kernel prints before it brings the process down is shown."""
    child = spawn(_print_then_crash)
    assert (child.communicate()[0], child.returncode) == ("about to\n", -signal.SIGSEGV)


def _print_every_memory() -> None:
    launch(
        """
    kernel void k(constant char *format) {
        local char shared[4];
        char own[4] = "p?";
        int id = get_local_id(0);
        own[id / 99 + 1] = 'a' + id;
        if (id < 4) shared[id] = 'w' + id;
        barrier(CLK_LOCAL_MEM_FENCE);
        printf(format, own, shared, "literal" + id % 3, (global char *)0, 7);
    }""",
        20,
        20,
        np.frombuffer(b"%s %.4s %s %s %s\n\0", np.uint8).copy(),
    )


def printf_strings_in_every_memory() -> None:
    """The format may lie in a buffer, and strings anywhere. What is no string is not followed."""
    got = sorted(finish(spawn(_print_every_memory)).splitlines())
    assert got == [f"p{chr(97 + i)} wxyz {'literal'[i % 3 :]} (null) (null)" for i in range(20)], (
        got
    )


def _print_much() -> None:
    launch(
        'kernel void k() { printf("%lu %lu %lu %lu\\n", get_global_id(0), 1UL, 2UL, 3UL); }',
        600000,
        None,
    )


def printf_of_many_lines() -> None:
    """600,000 short lines from one launch all arrive, each in one piece."""
    numbers = np.array(finish(spawn(_print_much)).split(), np.int64).reshape(-1, 4)
    expect(np.sort(numbers[:, 0]), np.arange(600000))
    assert (numbers[:, 1:] == [1, 2, 3]).all()
