"""A model of one's own: overdispersed counts between two communities of unequal size."""

from sympy import sqrt, symbols

from symnef import Model, NegativeBinomial

n, c, m, s1, s2 = symbols("n c m s1 s2")

# A quarter of the vertices have the label 3, so that a label has mean 0.
prior = {
    "vertices": n,
    "arity": 2,
    "labels": [3, -1],
    "weights": ["1/4", "3/4"],
    "signal": 2 + c * s1 * s2 / sqrt(n),
}
model = Model(NegativeBinomial(m), "kin", 2, prior)

for d, part in enumerate(model.norm_by_degree(3)):
    print(f"part {d} = {part}")
print("A triangle's component:", model.component({(1, 2): 1, (2, 3): 1, (1, 3): 1}))

found = model.threshold()
print(f"snr = {found.snr}, which is 1 at {found.symbol} = {found.solutions[0]}")

case = Model(NegativeBinomial(m), "kin", 2, prior, subs={m: 2, c: "1/2", n: 10**6})
print("At n = 10^6 and degree 12:", case.squared_norm_digits(12, degree=12))
