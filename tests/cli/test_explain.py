import json
from html.parser import HTMLParser

import pytest

LANES = {"LANEWISE_LANES": 8}
MARKUP = '// </td></table><script>alert("&amp;")</script> \033[31m'


@pytest.fixture
def remarks(lanewise):
    """The kind and source line of each remark on a file's first kernel."""

    def call(*arguments):
        kernel = json.loads(lanewise("explain", "--json", *arguments, env=LANES).stdout)["kernels"][
            0
        ]
        return {(remark["kind"], remark["source"].strip()) for remark in kernel["remarks"]}

    return call


@pytest.mark.parametrize(
    ("workload", "kind", "line"),
    [
        ("streaming/saxpy", "vector_load", "y[i] = a * x[i] + y[i];"),
        ("streaming/saxpy", "vector_store", "y[i] = a * x[i] + y[i];"),
        ("divergent/spmv_csr", "gather", "x[column["),
        ("divergent/mandelbrot", "divergent_loop", "while ("),
        ("compute/sgemm_tiled", "barrier", "barrier("),
    ],
)
def test_remark_is_at_its_line(remarks, root, workload, kind, line):
    found = remarks(root / f"bench/workloads/{workload}.cl")
    assert any(each == kind and line in source for each, source in found), found


def test_windows_file_and_header(remarks, tmp_path):
    (tmp_path / "pick.h").write_text("\n\nint pick(global int *a, int i) {\n  return a[a[i]];\n}\n")
    source = '#include "pick.h"\nkernel void k(global int *a, global int *b) {\n  b[get_global_id(0)] = pick(a, get_global_id(0));\n}'
    (tmp_path / "k.cl").write_text(source, "utf-8-sig", newline="\r\n")
    found = remarks("k.cl")
    assert ("gather", "return a[a[i]];") in found
    assert ("vector_store", source.splitlines()[2].strip()) in found


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_comments_stay_text(lanewise, root, tmp_path):
    (tmp_path / "<b>.cl").write_text(
        f"{MARKUP}\n{(root / 'examples/kernels/saxpy.cl').read_text()}"
    )
    page = Page(lanewise("explain", "<b>.cl", "--html", env=LANES).stdout)
    assert not page.tags & {"script", "b", "link", "img"}
    assert MARKUP.partition("\033")[0] in page.text
    assert "vector load" in page.text
    text = lanewise("explain", "<b>.cl", env=LANES).stdout
    assert "kernel saxpy: 8 lanes" in text
    assert "\033" not in text


def test_source_is_never_overwritten(lanewise, tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k() {}")
    assert "overwrite" in lanewise("explain", "k.cl", "-o", "./k.cl", status=2).stderr
    assert (tmp_path / "k.cl").read_text() == "kernel void k() {}"
