"""Cases, powers, 1/Gamma, and the functions of which the kernel knows little but the derivative.

Powers are those of the principal branch, which are the real ones wherever those are defined.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import prod

from flint import fmpq, fmpz

from symnef.kernel.rational import Atom, Operand, Position, Substitution, Value, monomial, variable
from symnef.kernel.regions import Form, opposite, plus
from symnef.kernel.session import Rejected, Stuck, assuming, charge, holds, remembered, require

Lazy = Callable[[], Operand]
ZERO, ONE = Value.of(0), Value.of(1)


def line(value: Value, what: str) -> Form:
    """The form of a value that must be a whole number, linear in the whole variables."""
    if value.form is None or not value.is_whole:
        raise Stuck(f"{what} may not be a whole number that is linear in the indices", value)
    return value.form


def from_form(form: Form) -> Value:
    return sum((c * (variable(x, "whole").value if x else ONE) for x, c in form.items()), ZERO)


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


def _require_radicand(value: Value) -> None:
    """What has indices but no real symbol must not be negative; a series, where it starts."""
    kinds, at_0 = {x.kind for x in value.free}, {x: ZERO for x in value.free if x.kind == "formal"}
    if (kinds - {"formal"} == {"whole"} or not value.atoms) and (value.at(at_0) or -ONE).sign() < 0:
        raise Rejected("it takes a root or the logarithm of a negative number")


class Power(Atom):
    """base^exponent. A `split` one has a base that is not 0, and one term in its exponent."""

    def __init__(self, label: str, args: tuple[Value, ...], bound: None) -> None:
        super().__init__(label, args, bound)
        (self.base, self.exponent), self.is_split = args, label == "split"
        if self.is_split:
            q = int(self.exponent.top.leading_coefficient().q)
            self.order = q if q > 1 else 2 * (self.base == -ONE and self.exponent.is_whole)

    def at(self, values: Substitution) -> Value:
        return power(self.base.at(values), self.exponent.at(values))

    def radicand(self) -> Value:
        return ONE if self.exponent.is_whole else power(self.base, self.exponent * self.order)

    def require_nonzero(self) -> None:
        self.base.require_nonzero()

    def sign(self) -> int:
        return 1 if self.base.sign() > 0 else super().sign()

    def positions(self) -> Sequence[Position]:
        if self.is_split:  # a root moves with its base
            own = self.base.atom.positions() if self.base.atom and not self.exponent.atoms else ()
            return [((family, self.exponent), n, 1) for family, n, reach in own if reach == 1]
        rest, offset = self.exponent.shifted()
        return [((Power, self.base, rest), offset, 1)]

    def stepped(self, which: int) -> Value:
        if self.is_split:
            return power(self.base.atoms[0].stepped(which), self.exponent)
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
    if not exponent.is_whole:
        if (base.number or 0) < 0:
            line(exponent, "the exponent of a negative number")
        _require_radicand(_parted(base)[1])
    factors, rest = _parted(base, every=exponent.is_whole)
    factors += [(rest, 1)] * (rest != ONE)
    return prod((_power_of_factor(x, exponent) ** n for x, n in factors), start=ONE)


def _parted(value: Value, every: bool = False) -> tuple[list[tuple[Value, int]], Value]:
    """Small primes and factors that are shown not to be negative, or every factor; and the rest."""
    content, factors = remembered((value, "factors"), value.factors)
    charge(content.height_bits() ** 2)
    ends = (abs(content.p), 1), (content.q, -1)
    found = [(ONE * fmpq(p), side * int(n)) for x, side in ends for p, n in x.factor_smooth(15)]
    rest = ONE if content > 0 else -ONE
    for x, n in factors:
        side = 1 if every else _known_sign(x)
        found += [(x * side, n)] if side else []
        rest *= (Value.of(side) or x) ** n
    return found, rest


def _known_sign(value: Value, is_strict: bool = False) -> int:
    with suppress(Rejected):
        return side if (side := value.sign()) < 0 or not is_strict else (1 / value).sign()
    return 0


def _power_of_factor(base: Value, exponent: Value) -> Value:
    """(b^u)^e is b^(u e) if e is whole, or if b is not negative and u is real."""
    atom, is_whole = base.atom, exponent.is_whole
    if isinstance(atom, Power) and (atom.is_split if is_whole else _known_sign(base) > 0):
        return power(atom.base, atom.exponent * exponent)
    if not base.is_in("real") and exponent.number is None:
        kinds = {x.kind for x in base.free} - {"real"}
        if "formal" in kinds or (kinds and is_whole) or _known_sign(base, is_strict=True) < 1:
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
    is_safe = exponent.form is not None and holds(exponent.form)
    if not is_safe and (exponent.is_in("whole") or _known_sign(exponent) < 0):
        base.require_nonzero()
    return Power.made("pow", base, exponent)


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
        if self.label in ("abs", "atan", "log"):
            (self.args[0] - int(self.label == "log")).require_nonzero()
        elif self.label not in ("e", "pi"):
            super().require_nonzero()

    def sign(self) -> int:
        if self.label == "log":
            return (self.args[0] - 1).sign()
        return 1 if self.label in ("e", "pi", "abs", *STIRLING) else super().sign()

    def positions(self) -> Sequence[Position]:
        shifts = [self.args[0].shifted()] if self.label in STIRLING else []
        return [((self.label, rest), offset, 1) for rest, offset in shifts]

    def stepped(self, which: int) -> Value:
        (k, l), name = self.args, self.label
        require(line(k - 1, ""), "a recurrence is used before it starts")
        weight = l if name == "stirling2" else k - 1
        return weight * function(name, k - 1, l) + function(name, k - 1, l - 1)


STIRLING = ("stirling1", "stirling2")
# Numbers that FLINT supplies, at whole arguments that are not negative.
COUNTED: dict[str, Callable[..., fmpz | fmpq]] = {
    "stirling1": lambda k, l: abs(fmpz.stirling_s1(k, l)) if 0 <= l <= k else fmpz(0),
    "stirling2": lambda k, l: fmpz.stirling_s2(k, l) if 0 <= l <= k else fmpz(0),
    "bernoulli": fmpq.bernoulli,
    "euler": fmpz.euler_number,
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
        case (("stirling1" | "stirling2"), [k, l]):
            sides = (holds(line(x, "")) for x in (l - k - 1, -l - 1))
            if any(sides) or (holds(line(-l, "")) and holds(line(k - 1, ""))):
                return ZERO
        case "log", [x]:
            factors, rest = _parted(x or -ONE)
            _require_radicand(rest)
            if rest.is_in("whole", "real", "formal"):
                rest.require_nonzero()
            own = ZERO if rest == ONE else Function.made(name, rest)
            return sum((n * _logarithm(factor) for factor, n in factors), own)
        case (("sin" | "cos" | "atan" | "erf"), [x]) if not x:
            return Value.of(int(name == "cos"))
        case (("abs" | "step"), [x]) if x.form is not None:
            return when(x, lambda: x, lambda: -x) if name == "abs" else when(x, lambda: 1)
        case "abs", [x]:
            rest = _parted(x)[1]
            own = Function.made(name, rest if rest.top.leading_coefficient() > 0 else -rest)
            return x.over(rest) * (own if rest.atoms else 1)
        case "floor", [x] if x.shifted()[0].is_in("whole") and x.form is not None:
            if (x - x.constant).is_whole:
                return x - x.constant + fmpq(x.constant.floor())
    return Function.made(name, *args)


def _logarithm(x: Value) -> Value:
    """Of a factor that is not negative."""
    x.require_nonzero()
    if isinstance(atom := x.atom, Power):
        return atom.exponent * function("log", atom.base)
    return ONE if x == function("e") else Function.made("log", x)
