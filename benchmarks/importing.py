"""Importing a 1000×1000 map against one with a tenth of its cells."""

import base64
import json
import tempfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np

import simcore
from timing import measure, report

WIDTH = 1000
HEIGHTS = {"small": 100, "large": 1000}
SLOPE = {"x": 0, "y": 16, "polygon": [{"x": 0, "y": 0}, {"x": 16, "y": -16}, {"x": 16, "y": 0}]}
SIZES = 'tilewidth="16" tileheight="16"'


def cells(height: int) -> np.ndarray:
    """0 is empty, 1 full and 2 a slope. The top rows are clear, for the hero."""
    grid = np.random.default_rng(1).choice(3, (height, WIDTH), p=(0.6, 0.35, 0.05)).astype("<u4")
    grid[:4] = 0
    return grid


def tmx(grid: np.ndarray, zipped: bool) -> str:
    size = f'width="{WIDTH}" height="{len(grid)}"'
    if zipped:
        data = (
            f'encoding="base64" compression="zlib">{base64.b64encode(zlib.compress(grid.tobytes())).decode()}'
        )
    else:
        data = 'encoding="csv">' + ",".join(map(str, grid.ravel().tolist()))
    slope = '<objectgroup><object y="16"><polygon points="0,0 16,-16 16,0"/></object></objectgroup>'
    return (
        f'<map {size} {SIZES}><tileset firstgid="1" {SIZES}><tile id="1">{slope}</tile></tileset>'
        f'<layer name="Ground" {size}><data {data}</data></layer>'
        '<objectgroup><object name="Spawn" x="40" y="20"/></objectgroup></map>'
    )


def tmj(grid: np.ndarray) -> str:
    size, cell = {"width": WIDTH, "height": len(grid)}, {"tilewidth": 16, "tileheight": 16}
    tileset = {"firstgid": 1, **cell, "tiles": [{"id": 1, "objectgroup": {"objects": [SLOPE]}}]}
    layer = {"type": "tilelayer", "name": "Ground", **size, "data": grid.ravel().tolist()}
    return json.dumps({**size, **cell, "tilesets": [tileset], "layers": [layer]})


def ldtk(grid: np.ndarray) -> str:
    layer = {"__identifier": "Collisions", "__type": "IntGrid", "__gridSize": 16}
    layer |= {"__cWid": WIDTH, "__cHei": len(grid), "intGridCsv": grid.ravel().tolist()}
    level = {"identifier": "One", "pxWid": 16 * WIDTH, "pxHei": 16 * len(grid), "layerInstances": [layer]}
    return json.dumps({"levels": [level]})


WRITERS = {
    "zlib.tmx": partial(tmx, zipped=True),
    "csv.tmx": partial(tmx, zipped=False),
    "map.tmj": tmj,
    "project.ldtk": ldtk,
    "grid.txt": lambda grid: "\n".join("".join(".#/"[cell] for cell in row) for row in grid.tolist()),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, writer in WRITERS.items():
            files = {size: Path(folder, f"{size}-{name}") for size in HEIGHTS}
            for size, file in files.items():
                file.write_text(writer(cells(HEIGHTS[size])), encoding="utf-8")
            times = measure({size: partial(simcore.load_level, file) for size, file in files.items()})
            small, large = (seconds.median * 1e3 for seconds in times.values())
            print(f"{name}: {small:.1f} ms for 100 rows, {large:.1f} ms for 1000")
            report("ten times the cells", times["large"] / times["small"], at_most=12)


if __name__ == "__main__":
    main()
