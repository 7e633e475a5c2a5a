"""Find a linearisation formula: the coefficients of p_k p_l in the basis p_0, p_1, ..."""

from itertools import product

from sympy import Add, binomial, factorial, latex, symbols

from symnef import Poisson

y, mu = symbols("y mu")
family = Poisson()


def linearise(k: int, l: int) -> list:
    return family.p_coefficients(family.p(k, y, mu) * family.p(l, y, mu), y, mu)


# evaluate=False keeps each p_n as a name, for printing.
terms = (c * family.p(n, y, mu, evaluate=False) for n, c in enumerate(linearise(2, 3)))
print("p_2 p_3 =", latex(Add(*terms)))


def conjecture(k: int, l: int, n: int) -> object:
    """Pair j factors of p_k with j of p_l; of the pairs, i give mu and the others raise n."""
    return sum(
        binomial(k, j) * binomial(l, j) * factorial(j) * binomial(j, i) * mu**i
        for j in range(min(k, l) + 1)
        if (i := k + l - j - n) >= 0
    )


for k, l in product(range(7), repeat=2):
    for n, coefficient in enumerate(linearise(k, l)):
        assert (coefficient - conjecture(k, l, n)).expand() == 0
print("The formula holds for all k, l <= 6.")
