"""Decodes a tile layer's global tile ids: arrays, CSV, or base64 that may be compressed."""

import binascii
import sys
import zlib
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from collide._support.extras import needs_extra
from collide.formats.documents import DocumentError

_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


class Extent(NamedTuple):
    """A rectangle of cells."""

    column: int
    row: int
    columns: int
    rows: int


def chunks_of(layer: dict[str, Any], is_infinite: bool) -> list[dict[str, Any]]:
    """A finite layer is one chunk. An infinite one that is empty has none."""
    if "chunks" in layer or (is_infinite and not layer["data"]):
        return list(layer.get("chunks", []))
    return [{**layer, "x": 0, "y": 0}]


def extent_of(chunks: list[dict[str, Any]]) -> Extent:
    left = min((chunk["x"] for chunk in chunks), default=0)
    top = min((chunk["y"] for chunk in chunks), default=0)
    right = max((chunk["x"] + chunk["width"] for chunk in chunks), default=0)
    bottom = max((chunk["y"] + chunk["height"] for chunk in chunks), default=0)
    return Extent(left, top, right - left, bottom - top)


def global_ids(
    layer: dict[str, Any], chunks: list[dict[str, Any]], extent: Extent
) -> NDArray[np.uint32]:
    """(rows, columns) of them, top row first, with their flip bits."""
    ids = np.zeros((extent.rows, extent.columns), np.uint32)
    for chunk in chunks:
        width, height = chunk["width"], chunk["height"]
        flat = _decoded(chunk["data"], layer, width * height)
        if len(flat) != width * height:
            amount = "more" if len(flat) > width * height else f"{len(flat):,}"
            raise DocumentError(f"its data must have {width} x {height} tiles, but has {amount}")
        left, top = chunk["x"] - extent.column, chunk["y"] - extent.row
        ids[top : top + height, left : left + width] = flat.reshape(height, width)
    return ids


def _decoded(data: str | list[Any], layer: dict[str, Any], count: int) -> NDArray[Any]:
    if isinstance(data, list):
        return _from_numbers(data)
    if layer.get("encoding") != "base64":
        try:
            return _from_numbers(list(map(int, data.rstrip(",").split(","))) if data else [])
        except ValueError as error:
            raise DocumentError(f"its CSV data is not all whole numbers: {error}") from None
    try:
        packed = binascii.a2b_base64("".join(data.split()), strict_mode=True)
    except ValueError as error:
        raise DocumentError(f"its data is not valid base64: {error}") from None
    if compression := layer.get("compression"):
        packed = _decompressed(packed, compression, most=4 * (count + 1))
    return np.frombuffer(packed, "<u4", count=len(packed) // 4)


def _from_numbers(numbers: list[Any]) -> NDArray[np.uint32]:
    is_whole = set(map(type, numbers)) <= {int}
    if not is_whole or min(numbers, default=0) < 0 or max(numbers, default=0) >= 2**32:
        raise DocumentError("its tile ids must be whole numbers from 0 to 4,294,967,295")
    return np.array(numbers, np.uint32)


def _decompressed(packed: bytes, compression: str, most: int) -> bytes:
    """Stops at `most` bytes, so that a small file cannot fill the memory."""
    if compression == "zstd":
        with needs_extra("maps"):
            zstd = import_module(
                "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
            )
        stream, failure = zstd.ZstdDecompressor(), zstd.ZstdError
    else:
        stream, failure = zlib.decompressobj(_ZLIB_OR_GZIP), zlib.error
    try:
        unpacked: bytes = stream.decompress(packed, most)
    except failure as error:
        raise DocumentError(f"its {compression} compression is broken: {error}") from None
    if len(unpacked) < most and not stream.eof:
        raise DocumentError(f"its {compression} compression is cut short")
    return unpacked
