"""Numbers from symnef's sympy objects: what `evalf(subs=...)` and `lambdify` do with them.

Both put the values in exactly and round last, because a polynomial of high degree cancels.
"""

import cmath
import pickle
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from inspect import getmodule
from typing import Any

import mpmath
from flint import acb, arb, ctx
from sympy import Basic, Expr, S, ordered, sympify
from sympy.printing.pycode import AbstractPythonCodePrinter, SymPyPrinter

from symnef.exact.ball_fields import strict_float
from symnef.exact.ball_table import NAN, complex_ball
from symnef.exact.inputs import exact
from symnef.functions.on_arrays import on_arrays
from symnef.runtime.errors import UndecidedError

_DOUBLE_BITS = 53
_GUARD_BITS = 16
_unpickled = lru_cache(maxsize=256)(pickle.loads)
_evalf: Any = import_module("sympy.core.evalf")


def _evalf_node(node: Any, bits: int, options: dict[str, Any]) -> Any:
    """sympy's own fallback would add the terms of an evaluated node at a fixed precision."""
    options = dict(options)
    value = node.subs(options.pop("subs", {}))
    if issubclass(value.func, Numeric):
        value = value._eval_evalf(bits)
    elif value.is_number and (certain := strict_float(value, bits)) is not None:
        value = certain
    if value is None:
        raise NotImplementedError
    return _evalf.evalf(value, bits, options)


class Compilable:
    """A mixin for a sympy object that `lambdify` turns into a call of `symnef_function`."""

    def _code(self: Any, printer: AbstractPythonCodePrinter, kind: str) -> str:
        # A call by name would be hidden by a user's symbol `a`, `c`, `f` or `p`.
        symbols = list(ordered(self.free_symbols))
        pickled, values = pickle.dumps((self, symbols)), ", ".join(map(printer._print, symbols))
        named = printer._module_format
        if kind == "numpy" and symbols:
            caller = named(f"{__name__}.symnef_on_arrays")
            return f"{caller}({named('numpy.vectorize')}, {pickled!r}, {values})"
        return f"{named(f'{__name__}.symnef_function')}({kind!r}, {pickled!r})({values})"

    def _array_symbols(self) -> set[Basic]:
        """The symbols in which an `ArrayField` can evaluate this, once the others have values."""
        return set()

    def _for_float(self: Any, given: dict[Expr, Any]) -> Basic:
        """As `subs`, where only a float of the result is wanted."""
        return self.subs(given)

    def _pythoncode(self, printer: AbstractPythonCodePrinter) -> str:
        return self._code(printer, "sympy" if isinstance(printer, SymPyPrinter) else "float")

    _lambdacode = _pythoncode

    def _mpmathcode(self, printer: AbstractPythonCodePrinter) -> str:
        return self._code(printer, "mpmath")

    def _numpycode(self, printer: AbstractPythonCodePrinter) -> str:
        return self._code(printer, "numpy")


class Numeric(Compilable):
    """A mixin for a sympy node that evaluates once its symbols have values."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not _evalf.evalf_table:
            _evalf._create_evalf_table()
        _evalf.evalf_table[cls] = _evalf_node

    def __getnewargs_ex__(self: Any) -> tuple[Any, dict[str, bool]]:
        return self.args, {"evaluate": False}

    def _enclosure(self: Any) -> acb:
        """A ball around a node that is a number. Every bit of its `_eval_evalf` is certain."""
        value = self._eval_evalf(ctx.prec + _GUARD_BITS) if self.is_number else None
        if value is None:
            return NAN
        ball = complex_ball(value)
        error = arb(0, ball.abs_upper() * arb(2) ** -ctx.prec)
        return ball + (error if ball.imag.is_zero() else acb(error, error))


def symnef_on_arrays(numpy_function: Any, pickled: bytes, *arrays: Any) -> Any:
    """What the code for numpy calls. It brings the module, by one of its functions."""
    node, symbols = _unpickled(pickled)
    given = dict(zip(symbols, arrays, strict=True))
    return on_arrays(getmodule(numpy_function), symnef_function("float", pickled), node, given)


def symnef_function(kind: str, pickled: bytes) -> Callable[..., Any]:
    """What the code from `lambdify` calls: a node as a function of its free symbols."""
    node, symbols = _unpickled(pickled)

    def function(*values: Any) -> Any:
        if any(
            isinstance(value, float | complex) and not cmath.isfinite(value) for value in values
        ):
            return cmath.nan
        values = tuple(sympify(v) if isinstance(v, mpmath.mpf | mpmath.mpc) else v for v in values)
        pairs = zip(symbols, values, strict=True)
        given = {s: x if isinstance(x, Compilable) else exact(x, s.name) for s, x in pairs}
        if kind == "sympy":  # a value may hold the node's own symbols
            fresh = {s: s.as_dummy() for s in symbols}
            return node.subs(fresh).subs({fresh[s]: x for s, x in given.items()})
        if not isinstance(value := node._for_float(given), Expr):  # a family that `cse` took out
            return value
        bits = mpmath.mp.prec if kind == "mpmath" else _DOUBLE_BITS
        if (number := strict_float(value, bits + _GUARD_BITS)) is None or not number.is_number:
            raise UndecidedError(f"could not find the value of {value}")
        number = S.NaN if number is S.ComplexInfinity else number
        real, imaginary = (number, S.Zero) if number.is_Number else number.as_real_imag()
        if kind == "mpmath":
            return mpmath.mpc(real, imaginary) if imaginary else mpmath.mpf(real)
        return complex(real, imaginary) if imaginary else float(real)

    return function
