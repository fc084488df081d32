"""Building and launching kernels on Lanewise, through the loader."""

import numpy as np
import pyopencl as cl


class Device:
    def __init__(self):
        (self.platform,) = cl.get_platforms()
        assert self.platform.name == "Lanewise"
        self.device = self.platform.get_devices()[0]
        self.context = cl.Context([self.device])
        self.queue = cl.CommandQueue(self.context)

    def build(self, source, options=""):
        """Builds with exactly these options; a failure raises cl.Error with the log as a note."""
        program = cl._cl._Program(self.context, source)
        try:
            program._build(options.encode())
        except cl.Error as error:
            error.add_note(self.build_log(program))
            raise
        return program

    def build_log(self, program):
        return program.get_build_info(self.device, cl.program_build_info.LOG)

    def kernel(self, source, name="k", options=""):
        return cl.Kernel(self.build(source, options), name)

    def upload(self, array):
        return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)

    def launch(self, kernel, size, local, *arguments, offset=None, options=""):
        """Runs a kernel, or the kernel named k in a source, to its end.

        Arrays are copied in, and back in place. A Python int is an `int` and a float a `float`.
        """
        if isinstance(kernel, str):
            kernel = self.kernel(kernel, options=options)
        values = [self._value(argument) for argument in arguments]
        for index, value in enumerate(values):
            kernel.set_arg(index, value)
        shapes = [(each,) if isinstance(each, int) else each for each in (size, local, offset)]
        cl.enqueue_nd_range_kernel(self.queue, kernel, *shapes).wait()
        for argument, value in zip(arguments, values, strict=True):
            if _is_buffer(argument) and argument.flags.writeable:
                cl.enqueue_copy(self.queue, argument, value)

    def _value(self, argument):
        if _is_buffer(argument):
            return self.upload(argument)
        return {int: np.int32, float: np.float32}.get(type(argument), lambda same: same)(argument)


def _is_buffer(argument):
    """An array without dimensions is a vector or a struct, passed by value."""
    return isinstance(argument, np.ndarray) and argument.ndim > 0
