"""A logistic fit. Throughout, a positive score means unsafe."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, sparse, special

# Each remembered step holds two numbers for every column, and there may be millions of those.
_STEPS_REMEMBERED = 5


def fit_weights(
    rows: sparse.csr_array,
    is_unsafe: ArrayLike,
    *,
    cost: float,
    offset: ArrayLike = 0.0,
    tolerance: float = 1e-7,
    after_step: Callable[[], None] = lambda: None,
) -> NDArray[np.float64]:
    """The w that minimises |w|²/2 + cost · Σ logloss(is_unsafe, offset + rows·w).

    It adds no intercept: give it a constant column. It stops when a step gains less than
    `tolerance`, as a share of that sum. `after_step` may raise to cancel.
    """
    weights = np.zeros(rows.shape[1])
    is_used = np.zeros(rows.shape[1], dtype=bool)
    is_used[rows.indices] = True
    if not is_used.any():
        return weights
    # A few labelled rows use few of the columns, and the weights of the others stay 0.
    if is_used.mean() < 0.5:
        rows = rows[:, is_used]
    else:
        is_used[:] = True
    target = np.asarray(is_unsafe, dtype=np.float64)
    start = np.asarray(offset, dtype=np.float64)

    def loss_and_slope(trial: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = start + scores_of(rows, trial)
        logloss = np.sum(np.logaddexp(0, scores) - target * scores)
        errors = (special.expit(scores) - target).astype(rows.dtype)
        return np.sum(trial**2) / 2 + cost * logloss, trial + cost * (rows.T @ errors)

    found = optimize.minimize(
        loss_and_slope,
        np.zeros(rows.shape[1]),
        jac=True,
        method="L-BFGS-B",
        callback=lambda _weights: after_step(),
        options={"maxcor": _STEPS_REMEMBERED, "ftol": tolerance},
    )
    weights[is_used] = found.x
    return weights


def scores_of(rows: sparse.csr_array, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """rows·weights. A plain product would first copy float32 rows as float64."""
    return np.asarray(rows @ weights.astype(rows.dtype), dtype=np.float64)
