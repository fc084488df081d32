"""A kernel with all that is needed to launch it, which one .cl file can hold."""

from __future__ import annotations

import json
import re
import zlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Buffers = dict[str, NDArray[np.uint8]]

INPUT_FLOAT = 100
"""Buffers of floats start with whole numbers no larger than this."""
_SCALARS = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_SCALARS |= {"long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8"}
_RECORD = np.dtype([("integers", "u4", 2), ("mass", "f4")])
_HEADER = "// launch: "


def _arbitrary_floats(rng: np.random.Generator, bits: NDArray[np.floating]) -> NDArray[np.floating]:
    """Mixes random bits with fractions, denormals and the edges of every type."""
    limits, count = np.finfo(bits.dtype), bits.size
    edges = [
        0,
        0,
        0.5,
        1,
        2.5,
        255.5,
        256,
        np.inf,
        np.nan,
        2**15,
        2**16,
        2**31,
        2**32,
        2**63,
        2**64,
    ]
    edges += [float(limits.smallest_subnormal), float(limits.tiny), float(limits.max)]
    with np.errstate(all="ignore"):
        kinds = [
            rng.normal(size=count) * rng.choice([1, 1, 300], count),
            rng.normal(size=count) * limits.tiny,
            rng.choice(np.array(edges, float), count) * rng.choice([-1, 1], count),
        ]
        choices = [bits, *(kind.astype(bits.dtype) for kind in kinds)]
    return np.choose(rng.choice(4, count, p=[0.15, 0.4, 0.15, 0.3]), choices)


@dataclass(frozen=True)
class Argument:
    declaration: str
    value: int = 0
    """For a scalar."""
    count: int = 0
    """The elements that a pointer reaches."""
    zeroed: bool = False
    same_as: str = ""
    """The earlier argument whose buffer is passed again."""
    arbitrary: bool = False
    """Numbers are of all sizes and kinds, and one NaN is as good as another."""

    @property
    def name(self) -> str:
        return re.split(r"\W", self.declaration)[-1]

    @property
    def owns_buffer(self) -> bool:
        return self.declaration.startswith("global") and not self.same_as

    @property
    def element(self) -> np.dtype:
        """For a vector, the type of one component."""
        return _RECORD if "Record" in self.declaration else np.dtype(_SCALARS[self._type[1]])

    @property
    def bytes(self) -> int:
        return self.count * self.element.itemsize * int(self._type[2] or 1)

    @property
    def _type(self) -> re.Match[str]:
        match = re.search(r"([A-Za-z]+)(\d*) \*", self.declaration)
        assert match
        return match

    def contents(self) -> NDArray[np.uint8]:
        """What a buffer holds before the launch. It depends only on the declaration."""
        if self.zeroed:
            return np.zeros(self.bytes, np.uint8)
        rng = np.random.default_rng(zlib.crc32(self.declaration.encode()))
        raw = rng.integers(0, 256, self.bytes, np.uint8)
        elements = raw.view(self.element)
        if self.arbitrary and self.element.kind == "f":
            elements[:] = _arbitrary_floats(rng, elements)
        elif self.arbitrary:
            elements >>= rng.integers(0, 8 * self.element.itemsize, elements.size, self.element)
        elif self.element.kind in "fV":
            floats = elements["mass"] if self.element == _RECORD else elements
            floats[:] = rng.integers(-INPUT_FLOAT, INPUT_FLOAT, floats.size)
        return raw

    def differences(self, got: NDArray[np.uint8], expected: NDArray[np.uint8]) -> NDArray[np.intp]:
        """The places of the elements that differ."""
        differ = (got != expected).reshape(-1, self.element.itemsize).any(axis=1)
        if self.arbitrary and self.element.kind == "f":
            differ &= ~(np.isnan(got.view(self.element)) & np.isnan(expected.view(self.element)))
        return np.flatnonzero(differ)


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    size: list[int]
    local: list[int] | None
    offset: list[int]
    arguments: list[Argument]
    options: str = ""
    """For the build."""
    has_oracle: bool = True
    """If not, the expected results are those of quick code on the same CPU."""
    settings: dict[str, str] = field(default_factory=dict)
    """The environment in which a saved case failed."""

    def buffers(self) -> Buffers:
        return {each.name: each.contents() for each in self.arguments if each.owns_buffer}

    def difference(self, got: Buffers, expected: Buffers) -> str | None:
        for argument in self.arguments:
            name = argument.name
            if not argument.owns_buffer:
                continue
            if (places := argument.differences(got[name], expected[name])).size:
                a, b = (each[name].view(argument.element)[places[0]] for each in (got, expected))
                return f"{places.size} wrong in {name}, at {places[:8]}; the first is {a}, not {b}"
        return None

    def save(self, path: Path, settings: dict[str, str]) -> None:
        launch = asdict(replace(self, settings=settings))
        del launch["name"], launch["source"]
        launch["arguments"] = [{k: x for k, x in each.items() if x} for each in launch["arguments"]]
        path.write_text(f"{_HEADER}{json.dumps(launch)}\n{self.source}")

    @staticmethod
    def load(path: Path) -> Case:
        header, _, source = path.read_text().partition("\n")
        launch = json.loads(header.removeprefix(_HEADER))
        launch["arguments"] = [Argument(**each) for each in launch["arguments"]]
        return Case(path.stem, source, **launch)
