"""The bulk number scan: every place in a text whose leading digits are near a wanted number's, at any power of ten.

It is a filter with no Python loop per number. It may pass a place that `language.numbers` then reads otherwise, but it
never drops one that would match.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]

CHUNK = 1 << 17
"""Characters scanned at once: the arrays stay in the processor's cache, and memory does not grow with the text."""
_OVERLAP = 128
"""Longer than any number, so that one across a chunk's edge is seen whole."""
_BINS = 2048
"""Slots of the table that says which leading digits are wanted; each is 0.1% wide."""
_ZERO = 1e-300
"""Stands in for 0, which has no logarithm."""
_SLACK = 1e-6
_TENS = 10.0 ** np.arange(64)


def _table(characters: bytes) -> NDArray[np.bool_]:
    table = np.zeros(256, dtype=np.bool_)
    table[list(characters)] = True
    return table


# Any character outside ASCII has become "?".
_GROUPS, _SUFFIX, _SCALE_INITIAL = _table(b",'_?"), _table(b"eEkKMBbmx*?"), _table(b"mbtMBTx*?")


class Hits(NamedTuple):
    """Parallel arrays, by offset within each chunk."""

    offset: Ints
    target: Ints
    power: Ints
    """The target is about the number times ten to this."""
    error: Floats
    """What then remains of their relative difference."""
    suffixed: NDArray[np.bool_]
    """An exponent or a scale word may follow, which would account for `power`."""


def scan(text: str, targets: Sequence[float], tolerances: Sequence[float]) -> Iterator[Hits]:
    """Find the numbers within each target's relative tolerance, whatever their sign and power of ten."""
    logs = np.log10(np.maximum(np.abs(np.array(targets, dtype=np.float64)), _ZERO))
    widths = -np.log10(1 - np.minimum(np.array(tolerances, dtype=np.float64), 0.9)) + _SLACK
    wanted = np.zeros(_BINS, dtype=np.bool_)
    for log, width in zip(logs.tolist(), widths.tolist(), strict=True):
        wanted[np.arange(int((log - width) * _BINS) - 1, int((log + width) * _BINS) + 2) % _BINS] = True
    for start in range(0, len(text), CHUNK):
        first = max(start - _OVERLAP, 0)
        # One byte for each character, so that offsets into the bytes are offsets into the text.
        data = b" " + text[first : start + CHUNK + _OVERLAP].encode("ascii", "replace") + b" " * 16
        starts, ends, values = _numbers(data)
        found = np.log10(np.maximum(values, _ZERO))
        near = np.flatnonzero(wanted[(found * _BINS).astype(np.intp) & (_BINS - 1)])
        gaps = logs - found[near, None]
        powers = np.rint(gaps)
        errors = np.abs(gaps - powers)
        offsets = starts[near] + (first - 1)
        rows, columns = np.nonzero((errors <= widths) & ((offsets >= start) & (offsets < start + CHUNK))[:, None])
        chars, after = np.frombuffer(data, np.uint8), ends[near[rows]]
        suffixed = _SUFFIX[chars[after]] | ((chars[after] == ord(" ")) & _SCALE_INITIAL[chars[after + 1]])
        yield Hits(
            offsets[rows], columns, powers[rows, columns].astype(np.intp), errors[rows, columns] * np.log(10), suffixed
        )


def _numbers(data: bytes) -> tuple[Ints, Ints, Floats]:
    """The start, end and size of each number. 214,380 is given both as one number and as two."""
    chars = np.frombuffer(data, np.uint8)
    is_digit = (chars - np.uint8(48)) < 10
    edges = np.flatnonzero(is_digit[1:] != is_digit[:-1]) + 1
    # A last run of no length lets each real run look at the next one.
    edges = np.append(edges, (len(data) - 8, len(data) - 8))
    starts, ends = edges[0::2], edges[1::2]
    lengths = np.minimum(ends - starts, len(_TENS) - 1)
    wholes = _values(data, starts, lengths)
    fractions = wholes / _TENS[lengths]
    joined, between = starts[1:] == ends[:-1] + 1, chars[ends[:-1]]
    pointed = joined & (between == ord("."))
    tails = fractions[1:] * pointed
    last_ends = np.where(pointed, ends[1:], ends[:-1])

    leads = np.ones(len(starts), dtype=np.bool_)
    leads[1:] = ~pointed
    heads = np.flatnonzero(leads[:-1])
    sizes = wholes[heads] + tails[heads]
    bare = np.flatnonzero(chars[starts[heads] - 1] == ord("."))
    parts = [(starts[heads], last_ends[heads], sizes)]
    if len(bare):
        parts.append((starts[heads[bare]], ends[heads[bare]], fractions[heads[bare]]))

    grouped = np.append(joined & (lengths[1:] == 3) & _GROUPS[between], False)
    first = np.flatnonzero(grouped & leads & (lengths <= 3))
    last, size = first, wholes[first]
    for _ in range(8):
        if not len(first):
            break
        last = last + 1
        size = size * 1000 + wholes[last]
        parts.append((starts[first], last_ends[last], size + tails[last]))
        more = grouped[last]
        first, last, size = first[more], last[more], size[more]
    found_starts, found_ends, found_sizes = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return found_starts, found_ends, found_sizes


def _values(data: bytes, starts: Ints, lengths: Ints) -> Floats:
    """The value of each run of digits: eight digits are one 64-bit word, summed in three multiplications."""
    word = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))[starts]
    word <<= ((8 - np.clip(lengths, 1, 8)) * 8).astype(np.uint64)
    word = (word & 0x0F0F0F0F0F0F0F0F) * 2561 >> 8
    word = (word & 0x00FF00FF00FF00FF) * 6553601 >> 16
    word = (word & 0x0000FFFF0000FFFF) * 42949672960001 >> 32
    values: Floats = word.astype(np.float64)
    long = np.flatnonzero(lengths > 8)
    if len(long):
        values[long] *= _TENS[lengths[long] - 8]
        # Eight digits are enough unless most of them are leading zeros.
        thin = long[word[long] < 10**7]
        if len(thin):
            values[thin] += _values(data, starts[thin] + 8, lengths[thin] - 8)
    return values
