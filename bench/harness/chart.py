"""The speed-ups of one run as an SVG bar chart."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from xml.sax.saxutils import escape

from harness.throughput import Result

WIDTH, LEFT, RIGHT, TOP, ROW = 820, 230, 60, 76, 18
STYLE = """
text { font: 12px sans-serif; fill: #24292f }
.title { font-size: 15px; font-weight: bold }
.note { fill: #57606a }
line { stroke: #d0d7de }
.parity { stroke: #24292f }
.faster { fill: #2f6fb5 }
.slower { fill: #d1711f }
"""


def _text(x: float, y: float, content: str, anchor: str = "start", kind: str = "") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} class="{kind}">{escape(content)}</text>'


def draw(results: Sequence[Result], peers: Sequence[str], caption: str) -> str:
    """One bar for each workload, from parity to its speed-up, on a logarithmic axis."""
    rows = [(result.workload.name, result.speedup(peers)) for result in results]
    rows.sort(key=lambda row: -(row[1] or 0))
    speedups = [speedup for _, speedup in rows if speedup] or [1.0]
    least = math.floor(math.log2(min(0.5, *speedups)))
    most = math.ceil(math.log2(max(2, *speedups)))
    bottom = TOP + ROW * len(rows)

    def x(speedup: float) -> float:
        return LEFT + (math.log2(speedup) - least) / (most - least) * (WIDTH - LEFT - RIGHT)

    rival = peers[0] if len(peers) == 1 else f"the faster of {' and '.join(peers)}"
    mean = statistics.geometric_mean(speedups)
    size = f'width="{WIDTH}" height="{bottom + 12}" viewBox="0 0 {WIDTH} {bottom + 12}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}>',
        f'<style>{STYLE}</style><rect width="100%" height="100%" fill="white"/>',
        _text(12, 24, f"Speed-up over {rival}: {mean:.2f}x in geometric mean", kind="title"),
        _text(12, 43, caption, kind="note"),
    ]
    for tick in (2.0**power for power in range(least, most + 1)):
        ends = f'x1="{x(tick):.0f}" x2="{x(tick):.0f}" y1="{TOP - 4}" y2="{bottom}"'
        parts.append(f'<line {ends} class="{"parity" * (tick == 1)}"/>')
        parts.append(_text(x(tick), TOP - 9, f"{tick:g}x", "middle", "note"))
    for place, (name, speedup) in enumerate(rows):
        top = TOP + ROW * place
        start, end = sorted((x(1), x(speedup or 1)))
        box = f'x="{start:.1f}" y="{top + 2}" width="{end - start:.1f}" height="{ROW - 4}"'
        parts.append(_text(LEFT - 10, top + 13, name, "end"))
        parts.append(f'<rect {box} class="{"faster" if end > x(1) else "slower"}"/>')
        parts.append(_text(end + 5, top + 13, f"{speedup:.2f}x" if speedup else "failed"))
    return "\n".join([*parts, "</svg>\n"])
