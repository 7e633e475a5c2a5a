"""The spiked Wishart model: its threshold beta^2 N/n = 1, and how the exact norm shows it."""

from symnef import Model

found = Model.load("wishart").threshold()
print("With N samples in dimension n, snr =", found.snr)
print("Below snr = 1 the squared norm tends to", found.limit_in_snr)

print("\nWith N = gamma n, the parts of even degree tend to:")
for d, term in enumerate(Model.load("wishart", subs={"N": "gamma*n"}).leading_terms(8)):
    if d % 2 == 0:
        print(f"  {d}: {term}")

print("\nSo with N = 4 n the norm settles below beta = 1/2, and grows above it:")
for beta in ("2/5", "3/5"):
    case = Model.load("wishart", subs={"N": "4*n", "beta": beta})
    norms = ", ".join(f"{float(case.limit(degree=D)):.4g}" for D in (4, 8, 12))
    limit = case.threshold().limit
    print(f"  beta = {beta}, snr = {case.snr()}: {norms}, ..., {limit or 'infinity'}")

print("\nBeside a Wigner matrix on the same signs, snr =", Model.load("contextual").snr())
print("In sech noise, snr =", Model.load("wishart", family="sech").snr())
