"""Asynchronous hosts that drive the queue from event callbacks."""

import ctypes
import threading
import time

import pyopencl as cl

from harness import context, download, expect, ints, kernel, queue, upload

INCREMENT = "kernel void k(global int *v) { v[get_global_id(0)] += 1; }"
HANDLE = ctypes.c_void_p


def callback_enqueues_next_step() -> None:
    """A callback that enqueues the next launch, and sets itself as that launch's callback, does not pile up on
    the stack. Nesting is counted here and cut off at 100; a C host dies of SIGSEGV before 100,000 steps."""
    api = ctypes.CDLL("libOpenCL.so.1")
    k, buffer, steps = kernel(INCREMENT), upload(ints(64, 0)), 1000
    k.set_arg(0, buffer)
    state = {"made": 0, "depth": 0, "deepest": 0, "done": False}

    @ctypes.CFUNCTYPE(None, HANDLE, ctypes.c_int, HANDLE)
    def step(ended: int | None, _status: int, _data: None) -> None:
        state["depth"] += 1
        state["deepest"] = max(state["deepest"], state["depth"])
        if ended:
            api.clReleaseEvent(HANDLE(ended))
        if state["made"] == steps or state["deepest"] >= 100:
            state["done"] = True
        else:
            state["made"] += 1
            event, size = HANDLE(), ctypes.c_size_t(64)
            api.clEnqueueNDRangeKernel(
                HANDLE(queue().int_ptr),
                HANDLE(k.int_ptr),
                1,
                None,
                ctypes.byref(size),
                None,
                0,
                None,
                ctypes.byref(event),
            )
            api.clFlush(HANDLE(queue().int_ptr))
            api.clSetEventCallback(event, 0, step, None)
        state["depth"] -= 1

    step(None, 0, None)
    while not state["done"] or state["depth"]:
        time.sleep(0.01)
    assert state["deepest"] < 100, (
        f"callbacks nested {state['deepest']} deep after {state['made']} steps"
    )
    expect(download(buffer), ints(64, steps))


def callback_sets_next_user_event() -> None:
    """Nor does a chain of user events, each of which the callback of the one before sets."""
    api = ctypes.CDLL("libOpenCL.so.1")
    events = [cl.UserEvent(context()) for _ in range(1000)]
    depths, done = [], threading.Event()
    running = threading.local()

    @ctypes.CFUNCTYPE(None, HANDLE, ctypes.c_int, HANDLE)
    def step(_ended: int, _status: int, _data: None) -> None:
        running.depth = getattr(running, "depth", 0) + 1
        depths.append(running.depth)
        if len(depths) == len(events) or running.depth >= 100:
            done.set()
        else:
            api.clSetUserEventStatus(HANDLE(events[len(depths)].int_ptr), 0)
        running.depth -= 1

    for event in events:
        api.clSetEventCallback(HANDLE(event.int_ptr), 0, step, None)
    api.clSetUserEventStatus(HANDLE(events[0].int_ptr), 0)
    done.wait()
    assert len(depths) == len(events), f"callbacks nested {max(depths)} deep"
