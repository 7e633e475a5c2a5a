"""The eigenvalues of a symmetric tridiagonal matrix in doubles, as guesses for a Gauss rule.

This is the QL iteration without square roots, of Pal, Walker and Kahan. mpmath's takes several
times as long.
"""

from math import copysign, hypot, sqrt

_NEGLIGIBLE = 2.0**-106
_RESOLVED = 2.0**-36
_MOST_SWEEPS = 30


def eigenvalues(diagonal: list[float], squares: list[float]) -> list[float]:
    """In rising order, from the diagonal and the squares of the entries beside it.

    >>> [round(x, 12) for x in eigenvalues([2.0, 2.0], [9.0])]
    [-1.0, 5.0]
    """
    if len(diagonal) > 1 and not any(diagonal):
        # The square of the matrix falls apart into its even and its odd rows.
        c = [*squares, 0.0]
        odd = [c[j - 1] + c[j] for j in range(1, len(c), 2)]
        squared = _by_sweeps(odd, [c[j] * c[j + 1] for j in range(1, len(c) - 2, 2)])
        if squared[0] > _RESOLVED * squared[-1]:
            positive = [*map(sqrt, squared)]
            return [*(-x for x in reversed(positive)), *[0.0] * (len(c) % 2), *positive]
    return _by_sweeps(diagonal, squares)


def _by_sweeps(diagonal: list[float], squares: list[float]) -> list[float]:
    found = []
    while squares:
        for _ in range(_MOST_SWEEPS):
            if squares[0] <= _NEGLIGIBLE * (abs(diagonal[0]) + abs(diagonal[1])) ** 2:
                break
            diagonal, squares = _swept(diagonal, squares)
        found.append(diagonal[0])
        diagonal, squares = diagonal[1:], squares[1:]
    return sorted(found + diagonal)


def _swept(diagonal: list[float], squares: list[float]) -> tuple[list[float], list[float]]:
    """One step, with Wilkinson's shift."""
    beside, half = sqrt(squares[0]), (diagonal[1] - diagonal[0]) / 2
    shift = diagonal[0] - squares[0] / (half + copysign(hypot(half, beside), half))
    cosine, sine, gamma = 1.0, 0.0, diagonal[-1] - shift  # the first two are squared
    p, new_diagonal, new_squares = gamma * gamma, [], []
    for entry, square in zip(diagonal[-2::-1], squares[::-1], strict=True):
        r = p + square
        new_squares.append(sine * r)
        before, last = cosine, gamma
        cosine, sine = (p / r, square / r) if r else (1.0, 0.0)
        gamma = cosine * (entry - shift) - sine * last
        new_diagonal.append(last + (entry - gamma))
        p = gamma * gamma / cosine if cosine else before * square
    return [shift + gamma, *new_diagonal[::-1]], [sine * p, *new_squares[:0:-1]]
