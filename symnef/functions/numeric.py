"""Numbers from symnef's sympy objects: what `evalf(subs=...)` and `lambdify` do with them.

Both put the values in exactly and round last, because a polynomial of high degree cancels.
"""

import cmath
import pickle
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import Any

import mpmath
from sympy import Expr, S, ordered, preorder_traversal, sympify
from sympy.printing.pycode import SymPyPrinter

from symnef.exact.inputs import exact
from symnef.runtime.errors import UndecidedError

_DOUBLE_DIGITS = 17
_evalf: Any = import_module("sympy.core.evalf")


def _evalf_node(node: Any, bits: int, options: dict[str, Any]) -> Any:
    """sympy's own fallback would add the terms of an evaluated node at a fixed precision."""
    options = dict(options)
    value = node.subs(options.pop("subs", {}))
    if issubclass(value.func, Numeric):
        value = value._eval_evalf(bits)
    if value is None:
        raise NotImplementedError
    return _evalf.evalf(value, bits, options)


class Compilable:
    """A mixin for a sympy object that `lambdify` turns into a call of `symnef_function`."""

    def _code(self: Any, printer: Any, kind: str, wrapper: str = "") -> str:
        # A call by name would be hidden by a user's symbol `a`, `c`, `f` or `p`.
        symbols = list(ordered(self.free_symbols))
        maker = printer._module_format(f"{__name__}.symnef_function")
        function = f"{wrapper}({maker}({kind!r}, {pickle.dumps((self, symbols))!r}))"
        return f"{function}({', '.join(map(printer._print, symbols))})"

    def _pythoncode(self, printer: Any) -> str:
        return self._code(printer, "sympy" if isinstance(printer, SymPyPrinter) else "float")

    _lambdacode = _pythoncode

    def _mpmathcode(self, printer: Any) -> str:
        return self._code(printer, "mpmath")

    def _numpycode(self, printer: Any) -> str:
        # The empty index turns an array of no dimensions into a number.
        return self._code(printer, "float", printer._module_format("numpy.vectorize")) + "[()]"


class Numeric(Compilable):
    """A mixin for a sympy node that evaluates once its symbols have values."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not _evalf.evalf_table:
            _evalf._create_evalf_table()
        _evalf.evalf_table[cls] = _evalf_node

    def __getnewargs_ex__(self: Any) -> tuple[Any, dict[str, bool]]:
        return self.args, {"evaluate": False}


@lru_cache(maxsize=256)
def symnef_function(kind: str, pickled: bytes) -> Callable[..., Any]:
    """What the code from `lambdify` calls: a node as a function of its free symbols."""
    node, symbols = pickle.loads(pickled)

    def function(*values: Any) -> Any:
        if any(isinstance(value, float) and not cmath.isfinite(value) for value in values):
            return cmath.nan
        values = tuple(sympify(v) if isinstance(v, mpmath.mpf) else v for v in values)
        pairs = zip(symbols, values, strict=True)
        given = {s: x if isinstance(x, Compilable) else exact(x, s.name) for s, x in pairs}
        value = node
        if kind == "sympy":  # a value may hold the node's own symbols
            fresh = {s: s.as_dummy() for s in symbols}
            value, given = node.subs(fresh), {fresh[s]: x for s, x in given.items()}
        value = value.subs(given)
        if kind == "sympy" or not isinstance(value, Expr):  # a family that `cse` took out
            return value
        number: Any = value.evalf(mpmath.mp.dps + 3 if kind == "mpmath" else _DOUBLE_DIGITS)
        if any(isinstance(part, Numeric) for part in preorder_traversal(number)):
            raise UndecidedError(f"could not find the value of {value}")
        number = S.NaN if number is S.ComplexInfinity else number
        real, imaginary = (number, S.Zero) if number.is_Number else number.as_real_imag()
        if kind == "mpmath":
            return mpmath.mpc(real, imaginary) if imaginary else mpmath.mpf(real)
        return complex(real, imaginary) if imaginary else float(real)

    return function
