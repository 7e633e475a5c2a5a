"""Factors for the eye, in a time that stays small beside that of finding the polynomial."""

from flint import fmpq, fmpq_mpoly

Factors = list[tuple[fmpq_mpoly, int]]

# Past these degrees FLINT's search for irreducible factors can take minutes.
_UNIVARIATE_DEGREE = 200
_TOTAL_DEGREE = 16


def factors(polynomial: fmpq_mpoly) -> tuple[fmpq, Factors]:
    """A rational, and polynomials over the integers with their powers, whose product this is.

    They are irreducible, except perhaps those of a high degree, which are only square-free.

    >>> from flint import fmpq_mpoly_ctx
    >>> a, b = fmpq_mpoly_ctx.get(("a", "b"), "lex").gens()
    >>> factors((2 * a + b) ** 2 / 3)
    (1/3, [(2*a + b, 2)])
    """
    number, pieces = polynomial.factor_squarefree()
    found = []
    for piece, count in pieces:
        unit, irreducibles = piece.factor() if _may_split(piece) else (1, [(piece, 1)])
        number *= unit**count
        found += [(factor, n * count) for factor, n in irreducibles]
    return number, found


def _may_split(piece: fmpq_mpoly) -> bool:
    """Whether to search a square-free piece, which FLINT made primitive in each variable."""
    used = sorted((degree, place) for place, degree in enumerate(piece.degrees()) if degree)
    (degree, place), others = used[0], used[1:]
    if degree == 1 or piece.total_degree() > (_TOTAL_DEGREE if others else _UNIVARIATE_DEGREE):
        return False
    if not others:
        return True
    # Factors would survive in an image of the same degree, and one variable is quick to search.
    image = piece.subs({other: 7 + 4 * other for _, other in others})
    return image.degrees()[place] < degree or [n for _, n in image.factor()[1]] != [1]
