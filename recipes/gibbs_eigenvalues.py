"""Find and prove the eigenvalues of the Poisson-gamma Gibbs sampler.

The rate is gamma of shape a and scale s, and x is Poisson at that rate. One sweep draws the rate
given x, which is gamma of shape a + x and scale s/(1 + s), and then a new x.
"""

from symnef import check, exact_value

posterior = {"alpha": "a + x", "mu": "(a + x)*s/(1 + s)"}

# A sweep takes the falling power of degree k to a power of the rate, and that to a polynomial in x
# of degree k. So it is triangular, and its eigenvalues are the leading coefficients.
print("given the rate mu:", exact_value("E[ff(y, k)]", "poisson"))
swept = exact_value("E[y^k]", "gamma", subs=posterior)
print("given x:", swept)
eigenvalue = exact_value(f"coeff({swept}, x, k)".replace("RisingFactorial", "rf"))
print("eigenvalue:", eigenvalue)

# The eigenfunctions are the Meixner polynomials, by way of Laguerre's in the rate.
define = ["M(k, x) = meixner(k, x, a, s/(1 + s))", "L(k, t) = k!/rf(a, k)*laguerre(k, a - 1, t/s)"]
for statement, family, subs in [
    ("E[M(k, y)] = L(k, mu)", "poisson", {}),
    (f"E[L(k, y)] = {eigenvalue}*M(k, x)", "gamma", posterior),
]:
    (result,) = check(f"{statement} for a > 0, s > 0", family, subs=subs, define=define, order=4)
    print(f"{result.verdict}: {statement}")
    assert result.verdict == "proved"
