"""LaTeX gives the terms of its typed twin, and what has two readings is refused."""

import json
import re

import pytest
import sympy

from symnef import Gaussian, Poisson, check, exact_value, recurrence
from symnef.definitions.registry import DEFINITIONS
from symnef.language.lowering import Lowering
from symnef.language.statements import Typed
from symnef.runtime.errors import SymnefError, TooLargeError


def table(text):
    return [
        tuple(part.strip() for part in line.split(" ::: ")) for line in text.strip().split("\n")
    ]


def terms(text):
    typed, lower = Typed.parse(text, has_model=True), Lowering()
    read = (typed.statement if typed.root.parts[0].text else typed.expression)(Poisson())
    steps = (read.claim, *read.further, *read.conditions)
    return [(lower(a), sign, lower(b)) for a, sign, b in steps], read.declarations


TWINS = r"""
\frac12 + \dfrac{a}{b} - \tfrac xy ::: 1/2 + a/b - x/y
{a+1 \over b} + {n \choose k} \binom nk ::: (a+1)/b + binomial(n, k)*binomial(n, k)
\sum\limits_{j=0}^{n} j x^j + 1 ::: sum(j*x^j, j, 0, n) + 1
\sum_{j \geq 0} t^j/j! ::: sum(t^j/j!, j, 0, oo)
\sum_{0 \le j < n} j ::: sum(j, j, 0, n - 1)
\prod_{j=1}^n (1+vj) ::: prod(1 + v*j, j, 1, n)
\int_0^\infty x e^{-x}\,dx ::: integrate(x*e^(-x), x, 0, oo)
\int_0^1\int_0^x t \,\mathrm{d}t\,\mathrm{d}x ::: integrate(integrate(t, t, 0, x), x, 0, 1)
\int_0^1 \frac{dx}{1+x} ::: integrate(1/(1+x), x, 0, 1)
\sqrt[3]{x} \sqrt2 ::: x^(1/3)*sqrt(2)
\left(a+b\right)\bigl[a-b\bigr] ::: (a+b)*(a-b)
$|x||y| + \lvert x\rvert + \left|1-|x|\right|$ ::: abs(x)*abs(y) + abs(x) + abs(1 - abs(x))
\lfloor n/2 \rfloor ::: floor(n/2)
\hat p_k(y; \mu) \widehat{p}_{k}(y) \hat\tau_k(y) ::: p_hat(k, y, mu)*p_hat(k, y)*tau_hat(k, y)
\hat a_k(v_2)(x-\mu)^k ::: a_hat(k)*(x - mu)^k
\mathbb{E}_{y \sim \rho_x} p_k(y) p_\ell(y) ::: E[p(k, y)*p(l, y), x]
\mathbb{E}_{x \sim \tilde\rho_\mu}[x^2] - \mathbb E[y]^2 ::: E[y^2] - E[y]^2
\mathrm{Var}(y) \operatorname{rf}(x, k) ::: Var[y]*rf(x, k)
\delta_{k\ell} \delta_{k,0} ::: delta(k, l)*delta(k, 0)
(a+1)_k x^{\underline{k}} k! (2k)!! ::: rf(a+1, k)*ff(x, k)*k!*(2k)!!
$x^2y + x^23$ ::: x^2*y + x^2*3
\sin^2 x \cos x + \log x + \log_2(x) ::: sin(x)^2*cos(x) + log(x) + log(x, 2)
\arctan x + \tan^{-1}(x) + \operatorname{atan}{\left(x \right)} ::: atan(x) + atan(x) + atan(x)
\Gamma(x) \times \exp(x) \cdot \ln x ::: Gamma(x)*exp(x)*ln(x)
V'(\mu) p_k''(y) ::: diff(V(mu), mu)*diff(p(k, y), y, 2)
\frac{d}{dy} y^2 e^y ::: diff(y^2*e^y, y)
\frac{\partial^k}{\partial\mu^k} V(\mu) ::: diff(V(mu), mu, k)
$[t^k] e^{t}$ ::: coeff(e^t, t, k)
${}_2F_1(-n, b; c; x)$ ::: hyper([-n, b], [c], x)
{{}_{1}F_{0}\left(\begin{matrix} -n \\ \end{matrix}\middle| {x} \right)} ::: hyper([-n], [], x)
$a(b+c) = ab + ac$ ::: a*(b+c) = a*b + a*c
$$k! \geq k, \quad (k \ge 1).$$ ::: k! >= k for k >= 1
\[ x^2 \ge x \text{ for all } x \in \mathbb{Z} \tag{3} \] ::: x^2 >= x for x integer
\begin{align} x &= y \nonumber \\ &\le z, \label{a} \end{align} ::: x = y <= z
\forall k, \ell \ge 1: k\ell \ge 1 ::: k*l >= 1 for k >= 1, l >= 1
n \ge 1 \qquad n = 1, 2, \dots ::: n >= 1 for n integer, n >= 1
x < 1 \text{ for $x \in [0, 1)$} ::: x < 1 for x >= 0, x < 1
(-1)^k = -1 \text{ if $k$ is odd} \qquad (12) ::: (-1)^k = -1 for k odd
k < n \text{ for odd } k \text{ and even } n ::: k < n for k odd, n even
k < n \text{ for all } k \text{ and odd } n ::: k < n for n odd
k < n \text{ for odd } k \text{ and all } n ::: k < n for k odd
k < x \text{ for real } x, \text{ integer } k ::: k < x for x real, k integer
k < n \text{ for integers } k, n \ge 1 ::: k < n for k integer, n integer, k >= 1, n >= 1
m < n \text{ for integers } 0 \le m \le n ::: m < n for m integer, n integer, 0 <= m <= n
k < n \text{ for all } k, n > k ::: k < n for n > k
t < x \text{ for positive } x \text{ and } -1 < t < 1 ::: t < x for x > 0, -1 < t < 1
k < n \text{ for all even } k \text{ and all } n \ge 0 ::: k < n for k even, n >= 0
k < b \text{ for odd } k \text{ and } \quad b < 1 ::: k < b for k odd, b < 1
k < x \text{ for even } k \text{ and } \quad x ::: k < x for k even
x < 1 \text{ for } 0 \le x, \quad y, z \le 1 ::: x < 1 for 0 <= x and y <= 1 and z <= 1
a < d \text{ for } a < b, c < d, j \le m ::: a < d for a < b, c < d, j <= m
H_2{\left(x \right)} + L_1^{(a)}(x) ::: hermite(2, x) + laguerre(1, a, x)
0 \le 1 - x, x \le 1 ::: 0 <= 1 - x for x <= 1
x < y, x \in \mathbb{R}_+, y \in \mathbb{R}_{++} ::: x < y for x real, x >= 0, y real, y > 0
\sin 2x \cos n\pi x + \sin^2 3\theta ::: sin(2x)*cos(n*pi*x) + sin(3 theta)^2
\sin(n+1) \cdot x + \sin(2x)y + \sin(x+y)\cos(x-y) ::: sin(n+1)*x + sin(2x)*y + sin(x+y)*cos(x-y)
$z_1 (x+1) - z_1$ ::: z_1*(x+1) - z_1
\left. t^2 + t \right|_{t=x-1} ::: (x-1)^2 + (x-1)
\left|x \right. \\ \left. + y\right| ::: abs(x + y)
x = \left\{\begin{array}{ll} x & x > 0 \\ 0 & x \le 0 \end{array}\right. ::: x = x for x > 0
$$x \stackrel{(a)}{=} y \overset{\text{Lemma 2}}{\leq} z \eqno(3)$$ ::: x = y <= z
\underbrace{x+1}_{=: c} - \overbrace{y}^n \textcolor{red}{+ z} + {\color{red} 2} ::: x+1 - y + z + 2
\sum_{j,l=1}^n j l^2 ::: sum(sum(j*l^2, l, 1, n), j, 1, n)
x = \begin{cases} -x & \text{otherwise} \\ x & x > 0 \end{cases} ::: x = -x for x <= 0
"""

REFUSALS = r"""
$a/bc$ ::: two readings
\sin x y ::: two readings
\log 2x ::: two readings
\log(1+x)^n ::: two readings
$H_n$ ::: harmonic
$x^{(k)}$ ::: several readings
$g(x)$ ::: no function 'g'
$g(x+1) = 1$ ::: no function 'g'
a \pm b ::: two readings
1 + \dots + n ::: dots
\sum_{j=1}^n x_j ::: two readings
\sum_{j=1}^n 2j + j^2 ::: outside its sum
\prod_{j=1}^n j x ::: two readings
2\frac12 ::: two readings
${a+b}^2$ ::: braces
\hat a_k (x-\mu)^k ::: argument or a factor
\hat\tau(y; \mu) ::: accent
\mathbb{E}(y-\mu)^2 ::: two readings
\mathbb{E}_{y \sim \rho_\theta}[y] ::: natural parameter
\frac{d}{dx}(x^2) x ::: two readings
\frac{dy}{dx} ::: constant or a function
\int_0^1 x ::: no differential
\pi sin(x) ::: one name or a product
\phi = \varphi ::: one variable or two
e^{i\pi} = -1 ::: imaginary
x = 1, \quad y = 2 ::: second statement
x = 1 \\ y = 2 ::: second statement
n \ge 1 \text{ for } n \in \mathbb{N} ::: with 0 and without
x < y \text{ for all } x \text{ and } y > 0 ::: state each
k > b \text{ for odd } k \text{ and } b < 1 ::: state each
k > b \text{ for odd } k, b < 1 ::: state each
k > m \text{ for } k, 2m \ge 1 ::: state each
x y < 1 \text{ for } 0 < x, y < 1 ::: state each
x > n \text{ for all } x \text{ and } n \in \mathbb{Z} ::: state each
n < m \text{ for } n \le m \text{ odd} ::: one name at a time
n > 0 \text{ for } n \ge 1 \text{ and odd} ::: beside the name
n > 0 \text{ for } n \text{ odd and positive}, k \ge 1 ::: beside the name
a < b \text{ for positive } a \text{ and } b \ge 1 ::: state each
x < y \text{ for real } x \text{ and } y \le 1 ::: state each
a < n \text{ for positive integers } n \text{ and } a > 0 ::: state each
k < x \text{ for even } k \text{ and } x ::: state each
k < x for even k and x ::: 'k < x for even k and real x'
0 \le x, y \le 1 ::: one list
x y \le 1 \text{ for } a \le x, y \le b ::: one list
x y \le 1 \text{ for } 0 < a \le x_1, x_2 \le 1 ::: one list
x y \le 1 \text{ for } 0 \le x, y \le b < 1 ::: one list
\sin{(n+1)}\theta ::: two readings
\cos(2n)\theta ::: two readings
$H_1(x+1) = H_1 x + H_1$ ::: both a variable and a function
z_1 (x+1) = z_1 x + z_1 ::: both a variable and a function
\left. \|L^{\le 2}\|^2 \right|_{\lambda=1} ::: cannot be put in
\left. p_2(y) + \nu \right|_{\nu=1} ::: cannot be put in
x y z \le 1 \text{ for } 0 \le x, y, z \le 1 ::: one list
j \le n \text{ for } -n \le j, l \le n ::: one list
j <= n for -n <= j, l <= n ::: -n <= j <= n, -n <= l <= n
k \le n \text{ for } 0 \le k \le n \text{ even} ::: one name at a time
k \le n \text{ for } k \le n + 1 \text{ even} ::: one name at a time
k <= n for k <= n + 1 even ::: one name at a time
\sin(n+1)\theta ::: two readings
\cos^2(n/2)\,x ::: two readings
\sin 2x y ::: two readings
$z_1 (x+1)$ ::: no function 'z_1'
$x{-y}$ ::: braces
x + x = 2x \\ -x - x = -2x ::: another equation
x \overset{d}{=} y ::: only a reason
\left. V(\mu) \right|_{\mu=1} ::: cannot be put in
\left. t + \frac{d}{dt} t^3 \right|_{t=1} ::: cannot be put in
\left. \sum_{j=0}^n j t \right|_{t=j} ::: cannot be put in
\sum_{j,l=0}^l j ::: write the range
x_1x_2 = x_2x_1 ::: x_1\*x_2
a(b+c) = ab + ac ::: a\*b .* between \$ signs
ab = ba ::: a\*b
\frac{1}{2 ::: never closed
\input{x} ::: not read
"""


@pytest.mark.parametrize(("latex", "typed"), table(TWINS))
def test_latex_gives_the_terms_of_its_typed_twin(latex, typed):
    assert terms(latex) == terms(typed)


@pytest.mark.parametrize(("latex", "reason"), table(REFUSALS))
def test_what_is_in_doubt_is_refused(latex, reason):
    with pytest.raises(SymnefError, match=reason):
        terms(latex)


@pytest.mark.parametrize("name", [name for name, record in DEFINITIONS.items() if record.usage])
def test_each_template_is_read_as_its_function(name):
    record = DEFINITIONS[name]
    given = ["x", "x", "k", "n"] if record.variable else ["k", "x", "u", "w", "s"]
    given = given[: record.least]
    latex = re.sub("#([0-9])", lambda found: given[int(found[1]) - 1], record.latex)
    typed = [f"[{x}]" if record.takes_list(n) else x for n, x in enumerate(given)]
    assert terms(f"${latex}$") == terms(f"{name}({', '.join(typed)})")


@pytest.mark.parametrize(
    ("latex", "blamed"), [(r"\frac{1}{2} + \foo", r"\foo"), (r"\frac12 + \Gamma(x, y)", r"\Gamma")]
)
def test_an_error_points_into_the_latex(latex, blamed):
    with pytest.raises(SymnefError) as error:
        terms(latex)
    shown, caret = str(error.value).split("\n")[1:3]
    assert shown[caret.index("^") :].startswith(blamed)


def test_deep_nesting_is_refused():
    for latex in (r"\sin" * 500 + " x", r"\frac{1}{" * 500 + "}" * 500):
        with pytest.raises(TooLargeError):
            terms(latex)


def test_each_case_is_a_statement_and_shows_how_it_was_read():
    report = check(
        r"|x| = \begin{cases} x & \text{if } x \ge 0, \\ x & \text{otherwise.} \end{cases}"
    )
    results = json.loads(report.sheet().render("json"))["results"]
    assert [(x["read_as"], x["verdict"]) for x in results] == [
        ("abs(x) = x for x >= 0", "proved"),
        ("abs(x) = x for x < 0", "refuted"),
    ]


def test_sigma_is_the_root_of_the_variance_in_the_gaussian_alone():
    assert check(r"\mathbb{E}[(y-\mu)^4] = 3\sigma^4", Gaussian())
    assert exact_value(r"\sigma^2") == sympy.Symbol("sigma") ** 2


def test_a_prime_varies_the_argument_alone():
    assert exact_value(r"p_1'(\mu) + V'(3)", "poisson") == 2
    assert exact_value(r"$g'(x)$", define="g(t) = t*x") == sympy.Symbol("x")


def test_a_prime_leaves_any_parameter_alone():
    # p_2(y) = y^2 - (2 mu + V'(mu)) y + ..., where mu = nu and V' = 4
    assert exact_value(r"$p_2'(\nu)$", family="chi-squared") == -4


def test_a_derivative_at_a_point():
    x = sympy.Symbol("x")
    found = exact_value(r"\left.\frac{d^2}{dt^2} t^4 \right|_{t=x+1}")
    assert sympy.expand(found - 12 * (x + 1) ** 2) == 0
    assert check(r"\left.\frac{d^k}{dt^k} e^{tx}\right|_{t=0} = x^k")
    with pytest.raises(SymnefError, match="divides by 0"):
        exact_value(r"\left.\frac{d}{dt} \frac1t \right|_{t=0}")


def test_definitions_and_recurrences_take_latex():
    define = [r"F_n = F_{n-1} + F_{n-2}, \quad F_0 = 0, F_1 = 1", r"\phi(x) := \frac{x}{5}"]
    assert exact_value(r"\phi(F_{10})", define=define) == 11
    assert recurrence(r"\sum_{j=0}^n \binom{n}{j}", "n").coefficients == [-2, 1]
