"""Includes point one way: icd and cli -> runtime -> abi <- compiler."""

import re

import pytest

COMPILER_BASE = {"abi", "compiler/support"}
CORE = COMPILER_BASE | {"compiler/kernel"}
GPU = CORE | {"compiler/gpu", "compiler/library"}
MAY_INCLUDE = {
    "abi": set(),
    "builtins": {"abi"},
    "runtime": {"abi"},
    "icd": {"abi", "runtime"},
    "cuda": {"abi", "runtime"},
    "cli": {"abi", "runtime"},
    "compiler/support": {"abi"},
    "compiler/kernel": COMPILER_BASE,
    "compiler/frontend": CORE,
    "compiler/library": CORE | {"builtins"},
    "compiler/simd": CORE,
    "compiler/cpu": CORE | {"compiler/library", "compiler/simd"},
    "compiler/check": CORE,
    "compiler/debug": CORE,
    "compiler/gpu": GPU | {"compiler/frontend"},
    "compiler/amdgpu": GPU,
    "compiler/nvptx": GPU,
    "compiler/spirv": GPU,
}
# These put the other parts of the compiler together.
DRIVERS = {"compiler/service", "compiler/tools"}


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


def test_only_the_compiler_sees_llvm(includes):
    users = {file for file, _, name in includes if re.match("(llvm|clang|lld)[-/]", name)}
    assert {file.parts[0] for file in users} == {"compiler"}


@pytest.mark.parametrize("binary", ["lib/liblanewise.so", "bin/lanewise"])
def test_only_the_compiler_links_llvm(execute, build_dir, binary):
    libraries = execute("ldd", build_dir / binary).stdout
    assert "libc.so" in libraries
    assert not re.search("LLVM|clang", libraries)
