"""What to write for a name that is no function here: a slip, or a name from another system."""

from collections.abc import Collection

from symnef.runtime.names import nearest

# In lower case, as Maple, Mathematica, PARI, Maxima and sympy have them.
_ELSEWHERE = {
    "binomial(n, k)": "binom choose comb ncr",
    "rf(x, k)": "pochhammer poch risingfactorial rising",
    "ff(x, k)": "fallingfactorial factorialpower falling",
    "k!": "fact factorial",
    "k!!": "factorial2 doublefactorial",
    "Gamma(x)": "gamma tgamma",
    "sum(expr, j, lo, hi)": "sum add summation",
    "prod(expr, j, lo, hi)": "prod product mul",
    "diff(expr, y)": "deriv derivn derivative",
    "coeff(expr, t, k)": "coefficient seriescoefficient polcoef polcoeff coeftayl",
    "delta(k, l)": "kroneckerdelta kron_delta",
    "harmonic(k)": "harmonicnumber",
    "stirling1(k, l), which has no sign": "stirlings1",
    "stirling1(k, l), which has no sign, or stirling2(k, l)": "stirling",
    "stirling2(k, l)": "stirlings2",
    "-floor(-x)": "ceil ceiling",
    "laguerre(k, alpha, x)": "laguerrel pollaguerre assoc_laguerre gen_laguerre",
    "hermite_e(k, x)": "he hermite_prob hermitee",
    "2^(k/2)*hermite_e(k, sqrt(2)*x)": "hermite hermiteh polhermite",
    "E[expr]": "expectation expectedvalue mean",
    "E[expr^2] - E[expr]^2": "var variance",
}
_WRITTEN = {name: written for written, names in _ELSEWHERE.items() for name in names.split()}
_LETTERS = {"C": "binomial(n, k)", "D": "diff(expr, y)", "S": "stirling2(k, l)"}


def advice(name: str, functions: Collection[str]) -> str:
    """A sentence that says what to write, or nothing if no function is near.

    >>> advice("Pochhammer", []), advice("sqr", ["sqrt"]), advice("jacobi", ["factorial"])
    (' Write rf(x, k).', " Did you mean 'sqrt'?", '')
    """
    if written := _LETTERS.get(name) or _WRITTEN.get(name.lower()):
        return f" Write {written}."
    near = nearest(name, functions) if len(name) > 1 else None
    return f" Did you mean '{near}'?" if near else ""
