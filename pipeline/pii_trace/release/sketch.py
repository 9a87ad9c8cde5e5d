"""MinHash sketches of text, and the clusters of near duplicates among them.

A sketch is 128 one-byte samples, packed in 16 integers. Texts that agree on a whole integer are candidates, and the
share of equal bytes estimates the Jaccard similarity of their 8-byte shingles.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

BANDS = 16
SHINGLE_BYTES = 8
# Evenly spaced, and dealt out so that the samples of one band lie far apart.
PROBES = (np.arange(BANDS * 8, dtype=np.uint64) << np.uint64(57)).reshape(8, BANDS).T.ravel()
NEIGHBOURS = 3  # comparing each text with only a few of its bucket keeps the time linear


def sketch(text: str, salt: int) -> list[int]:
    data = " ".join(text.casefold().split()).encode(errors="replace").ljust(SHINGLE_BYTES)
    shingles = np.ndarray(len(data) - SHINGLE_BYTES + 1, "<u8", data, strides=(1,))
    hashes = shingles ^ np.uint64(salt)
    for multiplier in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):  # MurmurHash3's finaliser
        hashes *= np.uint64(multiplier)
        hashes ^= hashes >> np.uint64(33)
    hashes.sort()
    # The first hash after each probe is a consistent sample, so one hash function does the work of 128.
    samples = hashes.take(hashes.searchsorted(PROBES), mode="wrap")
    return list(samples.astype(np.uint8).view("<u8").tolist())


def cluster(sketches: NDArray[np.uint64], thresholds: Sequence[float]) -> list[NDArray[np.intp]]:
    """For each threshold, each row's cluster: the first row that a chain of such similar texts leads to."""
    samples = np.ascontiguousarray(sketches, "<u8").view(np.uint8)
    levels = [np.arange(len(sketches)) for _ in thresholds]
    for band in range(BANDS):
        # Another band breaks ties, which puts the closest texts of a crowded bucket side by side.
        order = np.lexsort((sketches[:, band - 1], sketches[:, band]))
        buckets = sketches[order, band]
        for step in range(1, NEIGHBOURS + 1):
            candidates = np.flatnonzero(buckets[:-step] == buckets[step:])
            left, right = order[candidates], order[candidates + step]
            similarity = (samples[left] == samples[right]).sum(axis=1, dtype=np.uint8) / len(PROBES)
            for clusters, threshold in zip(levels, thresholds, strict=True):
                _join(clusters, left[similarity >= threshold], right[similarity >= threshold])
    return levels


def _join(clusters: NDArray[np.intp], left: NDArray[np.intp], right: NDArray[np.intp]) -> None:
    while not np.array_equal(ones := clusters[left], others := clusters[right]):
        np.minimum.at(clusters, np.maximum(ones, others), np.minimum(ones, others))
        while not np.array_equal(roots := clusters[clusters], clusters):
            clusters[:] = roots
