"""The driver as a guest in somebody else's process. Much of this the spec leaves open."""

import os
import threading

from harness import driver_works, finish, queue, spawn


def _work_then_close_descriptors() -> None:
    driver_works(2)
    os.closerange(3, 1024)
    files = [open(f"notes{i}", "w+b", buffering=0) for i in range(12)]  # noqa: SIM115
    driver_works(5)
    for file in files:
        assert os.fstat(file.fileno()).st_size == 0, "the driver wrote to a file of the host"
        file.write(b"still mine")


def host_closes_all_descriptors() -> None:
    """After a host closes every descriptor, as daemons do, builds work and the host's new files stay its own."""
    finish(spawn(_work_then_close_descriptors))


def _print_units() -> None:
    print(queue().device.max_compute_units)


def _print_units_from_pinned_thread() -> None:
    def work() -> None:
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        _print_units()

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def first_call_from_a_pinned_thread() -> None:
    """The device's size does not depend on the affinity of whichever thread calls first."""
    plain, pinned = (int(finish(spawn(f))) for f in (_print_units, _print_units_from_pinned_thread))
    assert pinned == plain, f"{pinned} compute units, but {plain} from the main thread"
