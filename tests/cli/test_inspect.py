import json

import pytest

SOURCE = r"""
kernel __attribute__((reqd_work_group_size(32, 2, 4))) void tiled(global const int *in, global int *out) {
    local int tile[275];
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = tile[*in];
}
kernel void greet(int n) {
#ifndef ON_cypress
    printf("Grüße \"%d\"\n", n);
#endif
}
"""
TARGETS = ["cpu", "cypress", "tahiti", "gfx1100", "sm_90", "spirv"]


@pytest.fixture
def binary(lanewise, tmp_path):
    def build(target):
        (tmp_path / "k.cl").write_text(SOURCE)
        lanewise("compile", "k.cl", "--target", target, "-o", "out", f"-DON_{target}")
        return tmp_path / "out"

    return build


def inspect(lanewise, *words):
    return json.loads(lanewise("inspect", *words, "--json").stdout)


def by_name(registers):
    return {each["name"]: each for each in registers}


@pytest.mark.parametrize("target", TARGETS)
def test_every_binary_carries_the_manifest(lanewise, binary, target):
    path = binary(target)
    manifest = inspect(lanewise, path)
    tiled = manifest["kernels"][0]
    assert tiled["attributes"]["reqd_work_group_size"] == [32, 2, 4]
    assert tiled["local_bytes"] == 1100
    assert [each["is_written"] for each in tiled["arguments"]] == [False, True]
    formats = [each["text"] for each in manifest["printf_formats"]]
    assert formats == ([] if target == "cypress" else ['Grüße "%d"\n'])
    text = lanewise("inspect", path).stdout
    assert all(part in text for part in [f"target {target}", "kernel greet", "32 x 2 x 4"])


@pytest.mark.parametrize(("target", "blocks"), [("tahiti", 5), ("bonaire", 3)])
def test_local_memory_is_counted_in_the_generations_granule(lanewise, binary, target, blocks):
    gpu = inspect(lanewise, binary(target))["kernels"][0]["gpu"]
    assert by_name(gpu["program_registers"])["COMPUTE_PGM_RSRC2"]["fields"]["LDS_SIZE"] == blocks
    assert 1 <= gpu["occupancy"] <= 10


@pytest.mark.parametrize("target", ["tahiti", "gfx900", "spirv"])
def test_kernel_name_need_not_be_ascii(lanewise, target):
    lanewise("compile", "-", "--target", target, "-o", "out", input="kernel void größe() {}")
    assert inspect(lanewise, "out")["kernels"][0]["name"] == "größe"


def test_dispatch_with_partial_groups(lanewise, binary):
    path = binary("tahiti")
    tiled, greet = inspect(lanewise, path, "--global", "100,30", "--local", "16,10")["kernels"]
    assert "dispatch_registers" not in tiled["gpu"]
    values = {each["address"]: each["value"] for each in greet["gpu"]["dispatch_registers"]}
    assert values == {
        **{0xB804: 7, 0xB808: 3, 0xB80C: 1},
        **{0xB810: 0, 0xB814: 0, 0xB818: 0},
        **{0xB81C: 4 << 16 | 16, 0xB820: 10 << 16 | 10, 0xB824: 1 << 16 | 1},
    }
    tiled = inspect(lanewise, path, "--global", "64,5,4")["kernels"][0]
    threads = by_name(tiled["gpu"]["dispatch_registers"])["COMPUTE_NUM_THREAD_Y"]
    assert threads["fields"] == {"FULL": 2, "PARTIAL": 1}


@pytest.mark.parametrize(
    ("target", "words", "message"),
    [
        ("sm_90", "--global 8 --local 8", "this binary is for sm_90"),
        ("tahiti", "--local 8", "--local needs --global"),
        ("tahiti", "--global 8,8 --local 8", "the same number of sizes"),
        ("tahiti", "--global 8 --local 65536", "at most 1024"),
        ("tahiti", "--global 64,64 --local 32,32", "no kernel can run in groups of 32 x 32 x 1"),
        ("tahiti", "--global 4294967296 --local 8", "at most 4294967295"),
    ],
)
def test_impossible_dispatch_is_refused(lanewise, binary, target, words, message):
    assert message in lanewise("inspect", binary(target), *words.split(), status=2).stderr


@pytest.mark.parametrize("target", TARGETS)
def test_truncated_binary_is_refused(lanewise, binary, target):
    path = binary(target)
    path.write_bytes(path.read_bytes()[:-41])
    assert "internal fault" not in lanewise("inspect", path, status=1).stderr


def test_ptx_survives_windows_line_endings(lanewise, binary):
    path = binary("sm_90")
    manifest = inspect(lanewise, path)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert inspect(lanewise, path) == manifest


def test_foreign_files_are_named_as_such(lanewise, tmp_path):
    (tmp_path / "k.cl").write_text(SOURCE)
    assert "not a binary" in lanewise("inspect", "k.cl", status=1).stderr
    assert "no Lanewise manifest" in lanewise("inspect", "/bin/sh", status=1).stderr
