"""Includes point one way: icd and cli -> runtime -> abi <- compiler."""

import re
from collections import Counter
from graphlib import TopologicalSorter

import pytest

COMPILER_BASE = {"abi", "compiler/support"}
CORE = COMPILER_BASE | {"compiler/kernel"}
GPU = CORE | {"compiler/gpu", "compiler/library"}
CPU_BASE = CORE | {"compiler/library", "compiler/simd"}
MAY_INCLUDE = {
    "abi": set(),
    "builtins": {"abi"},
    "runtime": {"abi"},
    "icd": {"abi", "runtime"},
    "cli": {"abi", "runtime"},
    "compiler/support": {"abi"},
    "compiler/kernel": COMPILER_BASE,
    "compiler/frontend": CORE,
    "compiler/library": CORE | {"builtins"},
    "compiler/simd": CORE,
    "compiler/target": CPU_BASE,
    "compiler/cpu": CPU_BASE | {"compiler/target"},
    "compiler/x86": CPU_BASE | {"compiler/target", "compiler/cpu"},
    "compiler/arm": CPU_BASE | {"compiler/target", "compiler/cpu"},
    "compiler/check": CORE,
    "compiler/debug": CORE,
    "compiler/gpu": GPU | {"compiler/frontend"},
    "compiler/amdgpu": GPU,
    "compiler/nvptx": GPU,
    "compiler/spirv": GPU,
}
# These put the other parts of the compiler together.
DRIVERS = {"compiler/service", "compiler/tools"}
# Only these may name what lies behind an interface.
SEALED = {
    "runtime/cpu/": ["icd/backends.cpp"],
    "runtime/cuda/": ["icd/backends.cpp"],
    "compiler/arm/": ["compiler/service/cpu_targets.cpp", "compiler/tools/passes/cpu.cpp"],
    "compiler/x86/": ["compiler/service/cpu_targets.cpp", "compiler/tools/passes/cpu.cpp"],
}
MOST_FILES = 32


def part_of(path):
    words = str(path).split("/")
    return "/".join(words[: 2 if words[0] == "compiler" else 1])


@pytest.fixture(scope="module")
def includes(root):
    """Each source file under src/, with the delimiter and name of each thing that it includes."""
    files = [path for path in (root / "src").rglob("*") if path.suffix in (".h", ".cpp")]
    assert files
    return [
        (path.relative_to(root / "src"), *match)
        for path in files
        for match in re.findall(r'^#include ([<"])(.*/.*)[>"]', path.read_text(), re.MULTILINE)
    ]


def is_allowed(source, target):
    if source in DRIVERS:
        return target == "abi" or target.startswith("compiler/")
    return target == source or target in MAY_INCLUDE[source]


def test_includes_point_one_way(includes):
    own = [(file, name) for file, delimiter, name in includes if delimiter == '"']
    assert [
        f"{file}: {name}" for file, name in own if not is_allowed(part_of(file), part_of(name))
    ] == []


def test_no_folders_include_each_other(includes):
    order = TopologicalSorter()
    for file, delimiter, name in includes:
        if delimiter == '"' and (folder := name.rpartition("/")[0]) != str(file.parent):
            order.add(str(file.parent), folder)
    assert "abi" in order.static_order()


@pytest.mark.parametrize("folder", SEALED)
def test_a_back_end_is_named_only_where_they_are_listed(includes, folder):
    users = {str(file) for file, _, name in includes if name.startswith(folder)}
    assert sorted(user for user in users if not user.startswith(folder)) == SEALED[folder]


def test_x86_has_one_folder_of_the_compiler_and_one_file_of_the_runtime(root):
    signs = re.compile(r"IntrinsicsX86|x86_[a-z]|R_X86|\b_mm_|ia32|cpuid|has\(\"")
    files = [path for path in (root / "src").rglob("*") if path.suffix in (".h", ".cpp")]
    users = {path.relative_to(root / "src") for path in files if signs.search(path.read_text())}
    assert sorted(str(user) for user in users if user.parts[1] not in ("x86", "arm")) == [
        "compiler/service/cpu_targets.cpp",
        "runtime/support/x86.cpp",
    ]


def test_folders_stay_small(root):
    sizes = Counter(path.parent for path in (root / "src").rglob("*.[hc]*"))
    assert {folder: size for folder, size in sizes.items() if size > MOST_FILES} == {}


def test_only_the_compiler_sees_llvm(includes):
    users = {file for file, _, name in includes if re.match("(llvm|clang|lld)[-/]", name)}
    assert {file.parts[0] for file in users} == {"compiler"}


@pytest.mark.parametrize("binary", ["lib/liblanewise.so", "bin/lanewise"])
def test_only_the_compiler_links_llvm(execute, build_dir, binary):
    libraries = execute("ldd", build_dir / binary).stdout
    assert "libc.so" in libraries
    assert not re.search("LLVM|clang", libraries)
