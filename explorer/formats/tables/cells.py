"""Numbering the distinct cells of unquoted text.

A dictionary look-up for each cell waits on memory, the longer the more names there are. So a cell of up to eight bytes
is read as one integer, and the integers are numbered in bulk; only longer cells go through a dictionary.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from explorer.arrays import Array
from explorer.formats import limits
from explorer.progress import report

#: The codes of an empty cell and of the end of a row.
EMPTY, END = 0, 1
#: As a separator, any run of white space.
SPACE = " "
_CHUNK = 2**20
#: The bytes in one integer.
_WORD = 8
#: The multiplier of Fibonacci hashing.
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
#: Entry k masks all but the first k bytes of an integer.
_LEADING_BYTES = np.array([2**64 - 2 ** (64 - 8 * count) for count in range(_WORD + 1)], dtype=np.uint64)


def new_pool() -> defaultdict[str, int]:
    """A dictionary that gives each new text the next code. A NUL, which no cell holds, stands for END."""
    return defaultdict(itertools.count(END + 1).__next__, {"": EMPTY, "\0": END})


def chunks(text: str) -> Iterator[str]:
    """Whole lines, about a megabyte at a time, each ending in a line feed."""
    start = 0
    while start < len(text):
        report("Reading", start / len(text))
        line_feed = text.find("\n", start + _CHUNK)
        end = len(text) if line_feed < 0 else line_feed + 1
        chunk = text[start:end]
        yield chunk if chunk.endswith("\n") else chunk + "\n"
        start = end


def _keys(chunk: str, separator: str, pool: defaultdict[str, int]) -> tuple[Array, Array]:
    """An integer for each cell (its bytes, or else its code in `pool`), and the count of cells at each line's end."""
    if separator == SPACE:
        chunk = chunk.replace("\t", SPACE) if chunk.isascii() else re.sub(r"[^\S\n ]", SPACE, chunk)
    elif not separator.isascii():
        chunk = chunk.replace(separator, "\0")
        separator = "\0"
    data = chunk.encode(errors="replace")
    letters = np.frombuffer(data, np.uint8)
    stops = np.flatnonzero((letters == ord(separator)) | (letters == ord("\n")))
    lengths = np.diff(stops, prepend=-1) - 1
    # Entry i is the eight bytes from byte i on, read as one big-endian integer.
    words = np.ndarray(len(data), ">u8", data + bytes(_WORD), strides=(1,))
    keys = words[stops - lengths] & _LEADING_BYTES[np.minimum(lengths, _WORD)]
    is_long = lengths > _WORD
    if is_long.any():
        cells = itertools.compress(chunk.replace("\n", separator).split(separator), is_long.tolist())
        keys[is_long] = np.fromiter(map(pool.__getitem__, cells), np.uint64)
    kept = lengths > 0 if separator == SPACE else np.ones(len(keys), dtype=bool)
    return keys[kept], np.cumsum(kept)[letters[stops] == ord("\n")]


def _places(blocks: list[Array], distinct: Array) -> Iterator[Array]:
    """Where each key is in the sorted `distinct`. A hash table finds most, and a search those that collided."""
    bits = len(distinct).bit_length() + 3
    table = np.zeros(2**bits, dtype=np.int32)

    def slots(keys: Array) -> Array:
        return (((keys ^ (keys >> 32)) * _GOLDEN_RATIO) >> (64 - bits)).astype(np.intp)

    table[slots(distinct)] = np.arange(len(distinct))
    for keys in blocks:
        report("Reading")
        places = table[slots(keys)]
        collided = distinct[places] != keys
        places[collided] = np.searchsorted(distinct, keys[collided])
        yield places


def coded_cells(text: str, separator: str) -> tuple[list[str], Array]:
    """The distinct texts, and the code of every cell in turn, with END after each line."""
    pool = new_pool()
    count = 0
    blocks = [np.zeros(0, dtype=np.uint64)]
    line_ends = [np.zeros(0, dtype=np.int64)]
    for chunk in chunks(text):
        keys, ends = _keys(chunk, separator, pool)
        blocks.append(keys)
        line_ends.append(ends + count)
        count += len(keys)
        limits.check_count(count, limits.MAX_CELLS, "cells")
    # The pool's codes sort before every short cell, so with each of them present they keep their numbers.
    distinct = np.concatenate([np.arange(len(pool), dtype=np.uint64), *blocks])
    distinct.sort()
    distinct = distinct[np.append(True, distinct[1:] != distinct[:-1])]
    short = [cell.decode() for cell in distinct[len(pool) :].astype(">u8").view(f"S{_WORD}").tolist()]
    codes = np.concatenate(list(_places(blocks, distinct)))
    return [*pool, *short], np.insert(codes, np.concatenate(line_ends), END)
