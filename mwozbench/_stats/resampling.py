"""Random draws over dialogues. All systems get the same draws, which pairs them, and each is summed only once."""

from collections.abc import Callable, Sequence

import numpy as np

from .._errors import MwozbenchError
from .._protocols.bleu import Array

MIN_DRAWS, MAX_DRAWS = 100, 1_000_000
_DRAWS_AT_ONCE = 500


def bootstrap_sums(matrices: Sequence[Array], draws: int, seed: int) -> list[Array]:
    """For each matrix, the column sums of `draws` resamples of its rows."""

    def times_drawn(generator: np.random.Generator, size: int, rows: int) -> np.ndarray:
        drawn = generator.integers(rows, size=(size, rows), dtype=np.int32) + rows * np.arange(size)[:, None]
        return np.bincount(drawn.ravel(), minlength=size * rows).reshape(size, rows)

    return _weighted_sums(matrices, draws, (seed, 0), times_drawn)


def swapped_sums(matrices: Sequence[Array], draws: int, seed: int) -> list[Array]:
    """For each matrix, the column sums of the random half of its rows that each draw hands to the other system."""
    return _weighted_sums(
        matrices, draws, (seed, 1), lambda g, size, rows: g.integers(2, size=(size, rows), dtype=bool)
    )


def _weighted_sums(
    matrices: Sequence[Array],
    draws: int,
    seed: tuple[int, int],
    weights: Callable[[np.random.Generator, int, int], np.ndarray],
) -> list[Array]:
    if not MIN_DRAWS <= draws <= MAX_DRAWS or seed[0] < 0:
        raise MwozbenchError(f"The draws must number {MIN_DRAWS} to {MAX_DRAWS:,}, and the seed must not be negative.")
    generator = np.random.default_rng(seed)
    joined = np.hstack(matrices)
    sizes = [min(_DRAWS_AT_ONCE, draws - start) for start in range(0, draws, _DRAWS_AT_ONCE)]
    # Whole numbers throughout, so the sums are exact whatever order the library adds them in.
    sums = np.vstack([weights(generator, size, len(joined)).astype(np.float64) @ joined for size in sizes])
    return np.hsplit(sums, len(matrices))
