"""Tests of single passes and of the command line's output, checked with FileCheck.

A test that needs an optional tool says so: `REQUIRES: ptxas`.
"""

import os
import shutil
from pathlib import Path

import lit.formats

OPTIONAL_TOOLS = ["ptxas", "nvdisasm", "nvcc", "spirv-val", "spirv-as", "spirv-dis", "ocloc", "gdb"]

root = Path(__file__).resolve().parents[2]
build = Path(os.environ.get("LANEWISE_BUILD_DIR", root / "build")).resolve()
support = build / "lib/lanewise"
llvm = os.environ.get("LLVM_TOOLS", "/usr/lib/llvm-22/bin")
folders = [build / "bin", support, llvm, os.environ["PATH"]]
path = os.pathsep.join(map(str, folders))

config.name = "Lanewise"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".cl", ".test", ".spvasm"]
config.excludes = ["Inputs"]
config.test_source_root = str(root / "tests/lit")
config.test_exec_root = str(build / "tests/lit")
config.environment.update(
    PATH=path,
    OCL_ICD_VENDORS=str(build / "lib/liblanewise.so"),
    LANEWISE_CACHE_DIR=str(build / "tests/lit/cache"),
)
config.substitutions += [("%{root}", str(root)), ("%{build}", str(build))]
# OpenCL C as front-end IR for a target whose triple follows.
config.substitutions.append(
    (
        "%{front-end}",
        "clang -cc1 -cl-std=CL3.0 -finclude-default-header -fdeclare-opencl-builtins "
        "-cl-kernel-arg-info -O2 -disable-llvm-passes -relaxed-aliasing -emit-llvm -o - %s -triple",
    )
)
config.available_features.update(tool for tool in OPTIONAL_TOOLS if shutil.which(tool, path=path))
if any(support.glob("libLLVMSPIRVLib*")):
    config.available_features.add("spirv-input")

shutil.rmtree(config.environment["LANEWISE_CACHE_DIR"], ignore_errors=True)
