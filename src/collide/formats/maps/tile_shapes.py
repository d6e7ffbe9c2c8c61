"""Makes one shape of a layer of tiles: a grid of those that fill whole cells, and then the rest."""

from collections import defaultdict
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from collide._core import Compound, Grid, Rect, Shape
from collide.formats.body import Pair

# A tile's properties, and its shapes from the low corner of its cell, flips included.
TileKind = tuple[dict[str, Any], list[Shape]]

# A tile that reaches over more cells than this, either way, is cheaper as a rect of its own.
_MOST_CELLS_REACHED = 8
_MOST_PARTS = 10_000_000  # a Compound's limit, checked here before the parts are made


class PlacedTiles(NamedTuple):
    cells: NDArray[Any]  # for each row and column, an index in `kinds`
    kinds: list[TileKind | None]  # None for an empty cell
    cell_size: Pair
    corner: Pair


def shape_of(tiles: PlacedTiles, where: Callable[[Any], object] | None) -> Shape:
    blocks: dict[int, Rect] = {}
    others: dict[int, list[Shape]] = {}
    for index, kind in enumerate(tiles.kinds):
        if kind is not None and (where is None or where(dict(kind[0]))):
            if block := _block(kind[1], tiles.cell_size):
                blocks[index] = block
            else:
                others[index] = kind[1]
    # A tileset's offset can put its tiles out of step with another's. Each step gets a grid.
    in_step: defaultdict[Pair, dict[int, Rect]] = defaultdict(dict)
    for index, block in blocks.items():
        in_step[block.x % tiles.cell_size[0], block.y % tiles.cell_size[1]][index] = block
    grids = [_grid(tiles, group) for group in in_step.values()]
    if not others and len(grids) <= 1:
        return grids[0] if grids else _grid(tiles, {})
    return Compound([*grids, *_one_by_one(tiles, others)])


def _block(shapes: list[Shape], cell_size: Pair) -> Rect | None:
    """The tile's one shape, if that is a rect of a whole number of cells, and near its own."""
    if len(shapes) != 1 or not isinstance(rect := shapes[0], Rect):
        return None
    spans = np.array([rect.width, rect.height]) / cell_size
    reach = np.abs(np.reshape(rect.bounds, (2, 2)) / cell_size).max()
    is_whole = ((spans >= 1) & (spans % 1 == 0)).all()
    return rect if is_whole and reach <= _MOST_CELLS_REACHED else None


def _holds(tiles: PlacedTiles, indices: list[int]) -> NDArray[np.bool_]:
    is_wanted = np.zeros(len(tiles.kinds), bool)
    is_wanted[indices] = True
    return is_wanted.take(tiles.cells)


def _grid(tiles: PlacedTiles, blocks: dict[int, Rect]) -> Grid:
    """It has the layer's rows and columns, and more only where large tiles overhang them."""
    width, height = tiles.cell_size
    by_block = defaultdict(list)
    for index, block in blocks.items():
        by_block[block].append(index)
    least = min(by_block, key=lambda rect: rect.width * rect.height, default=Rect(0, 0, 0, 0))
    is_one_cell = (least.width, least.height) == tiles.cell_size
    x, y = (least.x, least.y) if is_one_cell else (least.x % width, least.y % height)
    rows, columns = tiles.cells.shape
    border = 2 * _MOST_CELLS_REACHED
    canvas = np.zeros((rows + 2 * border, columns + 2 * border), bool)
    for block, indices in by_block.items():
        holds = _holds(tiles, indices)
        top, left = border + round((block.y - y) / height), border + round((block.x - x) / width)
        for down, across in product(
            range(round(block.height / height)), range(round(block.width / width))
        ):
            canvas[top + down :, left + across :][:rows, :columns] |= holds
    kept_rows = _covering(canvas.any(axis=1), border, rows)
    kept_columns = _covering(canvas.any(axis=0), border, columns)
    x += tiles.corner[0] + (kept_columns.start - border) * width
    y += tiles.corner[1] + (kept_rows.start - border) * height
    return Grid(canvas[kept_rows, kept_columns], tiles.cell_size, x, y)


def _covering(is_used: ArrayLike, start: int, count: int) -> slice:
    """The least range that holds those that are used, and `count` from `start`."""
    used = np.flatnonzero(is_used)
    return slice(int(used.min(initial=start)), int(used.max(initial=start + count - 1)) + 1)


def _one_by_one(tiles: PlacedTiles, shapes: dict[int, list[Shape]]) -> list[Shape]:
    """The shapes of those kinds of tile, row by row."""
    holds = _holds(tiles, list(shapes))
    kinds = tiles.cells[holds]
    counts = np.bincount(kinds, minlength=len(tiles.kinds))
    if (total := sum(int(counts[kind]) * len(shapes[kind]) for kind in shapes)) > _MOST_PARTS:
        raise ValueError(f"the layer has {total:,} shapes, past the limit of {_MOST_PARTS:,}")
    rows, columns = np.nonzero(holds)
    xs = tiles.corner[0] + columns * float(tiles.cell_size[0])
    ys = tiles.corner[1] + rows * float(tiles.cell_size[1])
    places = zip(kinds.tolist(), xs.tolist(), ys.tolist(), strict=True)
    return [shape.at(x, y) for kind, x, y in places for shape in shapes[kind]]
