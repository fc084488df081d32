"""Building and launching kernels on Lanewise, through the loader."""

import os
import subprocess
import tempfile

import numpy as np
import pyopencl as cl

ON_ARM = os.uname().machine == "aarch64"
# For LANEWISE_CPU: models of this architecture, the first of which every machine can stand in for.
OLDEST_CPU, OLDER_CPU = ("cortex-a53", "neoverse-n1") if ON_ARM else ("x86-64", "haswell")


class Device:
    through_spirv = False

    def __init__(self):
        (self.platform,) = cl.get_platforms()
        assert self.platform.name == "Lanewise"
        self.device = self.platform.get_devices()[0]
        self.context = cl.Context([self.device])
        self.queue = cl.CommandQueue(self.context)

    def build(self, source, options=""):
        """Builds with exactly these options; a failure raises cl.Error with the log as a note."""
        return self._built(cl._cl._Program(self.context, source), options)

    def _built(self, program, options):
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

        Arrays are copied in, and back in place. A Python int is an `int`, a float a `float` and None a null buffer.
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
        if argument is None:
            return np.uintp(0)
        return {int: np.int32, float: np.float32}.get(type(argument), lambda same: same)(argument)


class SpirvDevice(Device):
    """Runs a source both as it is and as our SPIR-V, and demands the same bits."""

    through_spirv = True

    def __init__(self, command_line):
        super().__init__()
        self.command_line = command_line

    def kernel_of_module(self, source, options):
        with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
            print(source, file=file, flush=True)
            words = ["compile", file.name, "--target", "spirv", "-o", "-", *options.split()]
            result = subprocess.run([self.command_line, *words], capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        program = cl._cl._create_program_with_il(self.context, result.stdout)
        return cl.Kernel(self._built(program, options), "k")

    def launch(self, source, size, local, *arguments, options="", **rest):
        if not isinstance(source, str):
            return super().launch(source, size, local, *arguments, **rest)
        expected = [each.copy() if _is_buffer(each) else each for each in arguments]
        super().launch(source, size, local, *expected, options=options, **rest)
        super().launch(self.kernel_of_module(source, options), size, local, *arguments, **rest)
        for got, wanted in zip(arguments, expected, strict=True):
            if _is_buffer(got):
                np.testing.assert_array_equal(_bits(got), _bits(wanted))


def _bits(array):
    """All NaNs are alike."""
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), array.dtype.type(np.nan), array)
    return array.view(f"u{array.itemsize}")


def _is_buffer(argument):
    """An array without dimensions is a vector or a struct, passed by value."""
    return isinstance(argument, np.ndarray) and argument.ndim > 0
