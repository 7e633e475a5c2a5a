"""Factors for the eye, in a time that stays small beside that of finding the polynomial."""

from math import prod

from flint import fmpq, fmpq_mpoly, fmpz_poly, nmod, nmod_poly

Factors = list[tuple[fmpq_mpoly, int]]

# Past these degrees FLINT's search for irreducible factors can take minutes.
_UNIVARIATE_DEGREE = 200
_TOTAL_DEGREE = 16
# Past this one, so can that for repeated factors.
_SQUARE_FREE_DEGREE = 2000
# From this degree on, small roots are first sought modulo this prime.
_MANY_ROOTS, _PRIME = 8, 1021


def factors(polynomial: fmpq_mpoly) -> tuple[fmpq, Factors]:
    """A rational, and polynomials with their powers, whose product this is.

    They are irreducible, except perhaps those of a high degree, which are square-free at best.

    >>> from flint import fmpq_mpoly_ctx
    >>> a, b = fmpq_mpoly_ctx.get(("a", "b"), "lex").gens()
    >>> factors((2 * a + b) ** 2 / 3)
    (1/3, [(2*a + b, 2)])
    """
    if len(polynomial) > 1 and polynomial.total_degree() > _SQUARE_FREE_DEGREE:
        return fmpq(1), [(polynomial, 1)]
    number, pieces = polynomial.factor_squarefree()
    found = []
    for piece, count in pieces:
        linear, piece = _small_roots(piece)
        found += [(factor, count) for factor in linear]
        is_sought = piece.is_constant() or _may_split(piece)
        unit, irreducibles = piece.factor() if is_sought else (1, [(piece, 1)])
        number *= unit**count
        found += [(factor, n * count) for factor, n in irreducibles]
    return number, found


def _small_roots(piece: fmpq_mpoly) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
    """The factors x + j and j x + 1 of a square-free piece in one variable, and what is left.

    Rising factorials are everywhere here, and FLINT is slow to lift their many factors.
    """
    used = [place for place, degree in enumerate(piece.degrees()) if degree]
    if len(used) > 1 or not _MANY_ROOTS <= piece.total_degree() <= _UNIVARIATE_DEGREE:
        return [], piece
    terms = {powers[used[0]]: c.p for powers, c in piece.terms()}
    rest = fmpz_poly([terms.get(n, 0) for n in range(piece.total_degree() + 1)])
    x, linear = piece.context().gen(used[0]), []
    for root, _ in nmod_poly(rest, _PRIME).roots():
        if rest(j := _nearest(root)) == 0:
            linear.append(x - j)
        elif j and rest(fmpq(1, j := _nearest(1 / root))) == 0:
            linear.append(x * j - 1 if j > 0 else 1 - x * j)
    return linear, piece / prod(linear)


def _nearest(residue: nmod) -> int:
    return (int(residue) + _PRIME // 2) % _PRIME - _PRIME // 2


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
