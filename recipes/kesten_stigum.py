"""Kesten-Stigum, exactly: the block model's norm at each degree, its limit, and its threshold."""

from sympy import Symbol, factor

from symnef import Model

model = Model.load("sbm")
snr, s = model.snr(), Symbol("snr")
print("With two communities, snr =", snr)
print("The part of degree 3 is", model.norm_by_degree(3)[3])

print("\nAs n grows, the part of degree d tends to a multiple of snr^d:")
for d, term in enumerate(model.leading_terms(8)):
    print(f"  {d}: {factor(term / snr**d) * s**d}")

print("\nSo the norm settles below snr = 1, and grows above it. With b = 1:")
for a in (4, 6):
    case = Model.load("sbm", subs={"a": a, "b": 1})
    norms = ", ".join(f"{float(case.limit(degree=D)):.4g}" for D in (5, 10, 20, 40))
    print(f"  a = {a}, snr = {case.snr()}: {norms}, ..., {case.limit().n(4)}")

print("\nWith k communities:")
for k in range(2, 6):
    print(f"  k = {k}: snr = {Model.load('sbm', subs={'k': k}).snr()}")
