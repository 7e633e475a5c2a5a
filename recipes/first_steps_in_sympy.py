"""First steps in sympy: polynomials, a symbolic degree, expectations and numbers."""

from sympy import Rational, Sum, factorial, lambdify, latex, symbols

from symnef import HyperbolicSecant, NegativeBinomial

k, t, x, y, mu = symbols("k t x y mu")

# A parameter that is left out stays symbolic: here the shape m.
family = NegativeBinomial()
print("V(mu) =", family.variance(mu))
print("p_2 =", family.p(2, y, mu).collect(y))

# With a symbolic degree, expectations use orthogonality and Corollary 3.4.
p_k = family.p(k, y, mu)
print("E[p_k^2] =", family.expectation(p_k**2, y, mu))
print("E[p_k] at the mean x, in LaTeX:", latex(family.expectation(p_k, y, x)))
print("p_k =", p_k.rewrite("classical"))

# The generating function of the paper's sech law, two ways.
sech = HyperbolicSecant(1)
partial_sum = Sum(sech.tau(k, y, 0) * t**k / factorial(k), (k, 0, 4)).doit()
series = sech.tau_generating_function(t, y, 0).series(t, 0, 5).removeO()
assert (partial_sum - series).expand() == 0

# Numbers stay right at a degree at which the expanded form would cancel.
p_hat = lambdify((k, y), sech.p_hat(k, y, 0), "math")
print("p-hat_1000(0.3) =", p_hat(1000, 0.3))
nodes, weights = sech.quadrature(6, Rational(1, 2), 30)
print("E[y^2] by a Gauss rule:", sum(w * x**2 for x, w in zip(nodes, weights, strict=True)))
