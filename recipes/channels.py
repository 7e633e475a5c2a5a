"""The channels of (15) side by side: with equal z-scores, the norm grows with v2."""

from sympy import Rational, sqrt, symbols

from symnef import Binomial, Gamma, Gaussian, Model, Poisson

s1, s2 = symbols("s1 s2")
n, z = 25, Rational(9, 50) * s1 * s2

CHANNELS = {
    "Bernoulli": (Binomial(1), Rational(1, 2)),
    "Binomial(4)": (Binomial(4), 2),
    "Gaussian": (Gaussian(1), 0),
    "Poisson": (Poisson(), 1),
    "exponential": (Gamma(1), 1),
}

print(f"{'channel':12}{'v2':>5}{'D = 2':>10}{'D = 6':>10}{'D = 20':>10}{'no cap':>10}")
for name, (family, mu) in CHANNELS.items():
    signal = mu + sqrt(family.variance(mu)) * z
    prior = {"vertices": n, "arity": 2, "labels": [-1, 1], "signal": signal}
    model = Model(family, "kin", mu, prior)
    norms = (model.squared_norm_digits(6, degree=D) for D in (2, 6, 20, None))
    print(f"{name:12}{family.v2!s:>5}" + "".join(f"{norm:>10}" for norm in norms))
