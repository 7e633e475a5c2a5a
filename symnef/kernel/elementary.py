"""Cases, powers, 1/Gamma, and the functions of which the kernel knows little but the derivative.

Powers are those of the principal branch, which are the real ones wherever those are defined.
"""

from collections.abc import Callable, Sequence
from math import lcm, prod

from flint import fmpq, fmpz

from symnef.kernel.rational import Atom, Operand, Position, Substitution, Value, monomial, variable
from symnef.kernel.regions import Form, opposite, plus
from symnef.kernel.session import Rejected, Stuck, assuming, charge, holds, require

Lazy = Callable[[], Operand]

ZERO, ONE = Value.of(0), Value.of(1)


def line(value: Value, what: str) -> Form:
    """The form of a value that must be a whole number, linear in the whole variables."""
    if value.form is not None and value.is_whole:
        return value.form
    for atom in value.atoms:
        if isinstance(atom, Cases | Function) and atom.label in ("when", "floor"):
            raise Stuck(f"{what} depends on a case", line(atom.args[0], what))
    if value.form is not None and not (value - value.constant).is_whole:
        modulus = lcm(*(int(c.q) for c in value.top.coeffs()))
        raise Stuck(f"{what} may not be a whole number", value.form, modulus)
    raise Rejected(f"{what} is not a whole number that is linear in the indices")


def from_form(form: Form) -> Value:
    terms = (c * variable(name, "whole").value for name, c in form.items() if name)
    return sum(terms, Value.of(form.get("", 0)))


class Cases(Atom):
    """The second argument where the first is 0 or more, and the third elsewhere."""

    def mapped(self, change: Callable[[Value], Operand], gap: Value | None = None) -> Value:
        test, yes, no = self.args
        return when(test if gap is None else gap, lambda: change(yes), lambda: change(no))

    def at(self, values: Substitution) -> Value:
        return self.mapped(lambda x: x.at(values), self.args[0].at(values))

    def require_nonzero(self) -> None:
        self.mapped(lambda x: 1 / x)


def when(gap: Value, yes: Lazy, no: Lazy = lambda: 0) -> Value:
    """One value where the gap is 0 or more, and another elsewhere."""
    if (form := gap.form) is None:
        return (other := no()) + function("step", gap) * (Value.of(yes()) - other)
    if (is_yes := holds(form)) or holds(opposite(form)):
        return Value.of((yes if is_yes else no)())
    with assuming(form):
        first = Value.of(yes())
    with assuming(opposite(form)):
        second = Value.of(no())
    return Cases.made("when", from_form(form), first, second)


def require_real(value: Value, least: int) -> None:
    """What has indices but no real symbol must not be negative; for `least` 1, nor 0."""
    if all(x.kind == "whole" for x in value.free) and (value.free or not value.atoms):
        if value.sign() < 0:
            raise Rejected("it takes a root or the logarithm of a negative number")
        if least:
            value.require_nonzero()


class Power(Atom):
    """base^exponent. A `split` one has a base that is not 0, and one term in its exponent."""

    def __init__(self, label: str, args: tuple[Value, ...], bound: None) -> None:
        super().__init__(label, args, bound)
        (self.base, self.exponent), self.is_split = args, label == "split"
        if self.is_split:
            self.order = 2 if self.base == -ONE and self.exponent.is_whole else 0
            if (q := int(self.exponent.top.leading_coefficient().q)) > 1:
                self.order = q

    def at(self, values: Substitution) -> Value:
        return power(self.base.at(values), self.exponent.at(values))

    def radicand(self) -> Value:
        return ONE if self.exponent.is_whole else power(self.base, self.exponent * self.order)

    def require_nonzero(self) -> None:
        self.base.require_nonzero()

    def sign(self) -> int:
        return 1 if self.base.sign() > 0 else super().sign()

    def positions(self) -> Sequence[Position]:
        rest, offset = self.exponent.shifted()
        return () if self.is_split else [((Power, self.base, rest), offset, 1)]

    def stepped(self, which: int) -> Value:
        if not self.exponent.is_whole:
            self.base.require_nonzero()  # 0^0 is not 0 times 0^-1
        return self.base * power(self.base, self.exponent - 1)


def power(base: Value, exponent: Value) -> Value:
    """base^exponent, where 0^0 is 1."""
    if (number := exponent.number) is not None and number.q == 1:
        return base ** int(number.p)
    if not base and exponent.form is not None:
        return when(-exponent, lambda: when(exponent, lambda: 1, lambda: 1 / base))
    if not base:
        return _held(base, exponent)
    content, factors = base.factors()
    primes = _primes(content.p, 1) + _primes(content.q, -1)
    if exponent.is_whole:
        factors += [(-ONE, 1)] * (content < 0)
    else:  # only what is positive comes out of a root
        if base.number is not None and base.number < 0 and exponent.is_in("whole"):
            line(exponent, "the exponent of a negative number")
        require_real(base, 0)
        primes += (outside := [(x, n) for x, n in factors if _is_exponential(x.atom)])
        rest = base.over(prod((x**n for x, n in outside), start=Value.of(abs(content))))
        factors = [(rest, 1)] * (rest != ONE)
    return prod((_power_of_factor(x, exponent) ** n for x, n in (*primes, *factors)), start=ONE)


def _primes(n: fmpz, side: int) -> list[tuple[Value, int]]:
    """The small prime factors of n^side, and what is left."""
    charge(n.bit_length() ** 2)
    return [(Value.of(fmpq(p)), side * int(count)) for p, count in abs(n).factor_smooth(15)]


def _is_exponential(atom: Atom | None) -> bool:
    """Whether it is e, pi, or a power of one of them or of a prime with a real exponent."""
    if not isinstance(atom, Power):
        return isinstance(atom, Function) and atom.label in ("e", "pi")
    is_positive = _is_exponential(atom.base.atom) or (atom.base.number or 0) > 0
    return is_positive and atom.exponent.is_in("whole", "real", "formal")


def _power_of_factor(base: Value, exponent: Value) -> Value:
    atom = base.atom
    if isinstance(atom, Power) and (_is_exponential(atom) or (atom.is_split and exponent.is_whole)):
        return power(atom.base, atom.exponent * exponent)
    if not (base.is_in("real") or _is_exponential(atom) or exponent.number is not None):
        return _held(base, exponent)
    total, below = ONE, exponent.denominator
    for powers, c in exponent.collected(lambda _: True).items():
        share, unit = c.number or fmpq(0), monomial(powers).over(below)
        if unit == ONE:
            total *= base ** int(share.floor())
            share -= share.floor()
        if share:
            total *= Power.made("split", base, unit * fmpq(1, share.q)) ** int(share.p)
    return total


def _held(base: Value, exponent: Value) -> Value:
    """The power of what may be 0, which an index must not make a divisor."""
    if exponent.is_in("whole") and not (exponent.form is not None and holds(exponent.form)):
        base.require_nonzero()
    return Power.made("pow", base, exponent)


def exp(x: Value) -> Value:
    return power(function("e"), x)


class InverseGamma(Atom):
    """1/Gamma(z), which is z/Gamma(z + 1) everywhere, and is 0 only at 0, -1, -2, ...."""

    def at(self, values: Substitution) -> Value:
        return rgamma(self.args[0].at(values))

    def require_nonzero(self) -> None:
        z = self.args[0]
        reals = sorted((x for x in z.free if x.kind != "whole"), key=lambda x: x.serial)
        if z.form is not None:
            if z.is_whole or not (z - z.constant).is_whole:
                require(plus(z.form, -1), "it takes Gamma at what may be a pole")
        elif z.is_whole and z.sign() > 0:
            z.require_nonzero()
        elif reals and z.is_in("whole", "real", "formal"):  # it is enough that z is no constant
            (z.at({reals[0]: reals[0].value + 1}) - z).require_nonzero()
        else:
            super().require_nonzero()

    def sign(self) -> int:
        return 1 if (z := self.args[0]).is_whole or z.sign() > 0 else super().sign()

    def positions(self) -> Sequence[Position]:
        rest, offset = self.args[0].shifted()
        return [((InverseGamma, rest), -offset, 1)]

    def stepped(self, which: int) -> Value:
        return self.args[0] * rgamma(self.args[0] + 1)


def rgamma(z: Value) -> Value:
    if z.is_whole and z.form is not None and holds(opposite(plus(z.form, -1))):
        return Value.of(0)
    if z.is_whole and z.number is not None:
        charge(int(z.number.p) * z.number.p.bit_length() ** 2)
        return Value.of(fmpq(1, fmpz(1).rising(int(z.number.p) - 1)))
    return InverseGamma.made("rgamma", z)


class Function(Atom):
    """A function that is left as it is, apart from the values and the relations below."""

    def __init__(self, label: str, args: tuple[Value, ...], bound: None) -> None:
        super().__init__(label, args, bound)
        self.order = 2 * (label in ("abs", "cos"))

    def at(self, values: Substitution) -> Value:
        return function(self.label, *(x.at(values) for x in self.args))

    def radicand(self) -> Value:
        return self.args[0] ** 2 if self.label == "abs" else 1 - function("sin", *self.args) ** 2

    def require_nonzero(self) -> None:
        if self.label == "abs":
            self.args[0].require_nonzero()
        elif self.label not in ("e", "pi"):
            super().require_nonzero()

    def sign(self) -> int:
        return 1 if self.label in ("e", "pi", "abs") else super().sign()


# Numbers that FLINT supplies, at whole arguments that are not negative.
COUNTED: dict[str, Callable[..., fmpz | fmpq]] = {
    "stirling1": lambda k, l: abs(fmpz.stirling_s1(k, l)) if 0 <= l <= k else fmpz(0),
    "stirling2": lambda k, l: fmpz.stirling_s2(k, l) if 0 <= l <= k else fmpz(0),
    "bernoulli": fmpq.bernoulli,
    "euler": fmpz.euler_number,
    "bell": fmpz.bell_number,
}


def function(name: str, *args: Value) -> Value:
    if name in COUNTED:
        forms = [line(x, f"an argument of {name}") for x in args]
        if len(args) == 1:
            require(forms[0], f"the argument of {name} may be negative")
        if not any(x.atoms for x in args):
            charge(sum(abs(form[""]) for form in forms) ** 2.5)
            return Value.of(fmpq(COUNTED[name](*(form[""] for form in forms))))
    match name, args:
        case "log", [x] if x in (ONE, function("e")):
            return ZERO if x == ONE else ONE
        case "log", [x]:
            require_real(x, 1)
        case (("sin" | "cos" | "atan" | "erf"), [x]) if not x:
            return Value.of(int(name == "cos"))
        case (("abs" | "step"), [x]) if x.form is not None:
            return when(x, lambda: x, lambda: -x) if name == "abs" else when(x, lambda: 1)
        case "floor", [x] if x.shifted()[0].is_in("whole") and x.form is not None:
            if (x - x.constant).is_whole:
                return x - x.constant + fmpq(x.constant.floor())
    return Function.made(name, *args)
