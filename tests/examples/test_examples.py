import os
import shutil
import sys

import pytest
from PIL import Image


def test_c(execute, build_dir):
    assert (
        execute(build_dir / "examples/saxpy").stdout
        == "saxpy on Lanewise: 1000 of 1000 values are right\n"
    )


def test_cpp(execute, build_dir, root, tmp_path):
    program = build_dir / "examples/image_filter"
    if not program.exists():
        pytest.skip("conda-forge's toolchain does not build this example")
    output = execute(program, root / "examples/cat.png", "out.png").stdout
    assert output.startswith("Lanewise")
    assert "Every pixel agrees" in output
    assert Image.open(tmp_path / "out.png").size == (451, 300)


def test_pyopencl(execute, root):
    assert (
        "Lanewise agrees with numpy"
        in execute(sys.executable, root / "examples/matrix_product.py").stdout
    )


@pytest.mark.parametrize(("layout", "finding"), [([], "scatter"), (["by-field"], "vector load")])
def test_the_tutorial(execute, build_dir, root, layout, finding):
    explain = [build_dir / "bin/lanewise", "exec", "--explain", "--"]
    for _ in range(2):
        result = execute(*explain, sys.executable, root / "examples/particles.py", *layout)
        assert "right on Lanewise" in result.stdout
        assert "= pull(own[field" in result.stderr and finding in result.stderr


@pytest.mark.skipif(not shutil.which("mpirun"), reason="Open MPI is not installed")
def test_eight_ranks_share_a_cold_cache(execute, build_dir, tmp_path):
    this_machine = (
        "--host localhost:8 --mca btl self,vader --mca oob_tcp_if_include lo --mca pml ob1"
    )
    options = f"-np 8 --oversubscribe --bind-to none --allow-run-as-root {this_machine}".split()
    cache = tmp_path / "cache"
    for _ in ("cold", "warm"):
        result = execute(
            "mpirun",
            *options,
            build_dir / "examples/mpi_stencil",
            env={"LANEWISE_CACHE_DIR": cache},
        )
        assert result.stdout == "40 steps on 8 ranks of Lanewise: 0 values are wrong\n"
    assert any(cache.iterdir())


def test_dask_workers_share_a_cold_cache_and_divide_the_cores(execute, root, tmp_path):
    pytest.importorskip("distributed")
    env = {"LANEWISE_CACHE_DIR": tmp_path / "cache", "LANEWISE_THREADS": None}
    output = execute(sys.executable, root / "examples/dask_prices.py", env=env).stdout
    share = max(len(os.sched_getaffinity(0)) // 2, 1)
    assert output == f"65536 prices are right, on Lanewise with {share} threads for each worker\n"
    assert any((tmp_path / "cache").iterdir())
