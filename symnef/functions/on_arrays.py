"""What the code from `lambdify` does with numpy's arrays.

Doubles give each entry that their error bound shows right to ten digits. The other entries are
found one by one, exactly or in balls, and so are all that are not real or that raise an error.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from sympy import Basic, Expr

from symnef.functions.array_fields import ArrayField
from symnef.runtime.errors import SymnefError

_TOLERANCE = 2.0**-35
# Setting up a formula costs about as much as this many single entries.
_LEAST_ENTRIES = 8


def on_arrays(numpy: Any, function: Callable[..., Any], node: Any, given: dict[Expr, Any]) -> Any:
    """The node, whose value `function` gives, at each entry. It is complex if any entry is."""
    arrays = [numpy.asarray(x) for x in given.values()]
    shape = numpy.broadcast_shapes(*(x.shape for x in arrays))
    columns = {s: numpy.broadcast_to(x, shape).ravel() for s, x in zip(given, arrays, strict=True)}
    values = numpy.full(shape, numpy.nan).ravel()
    # `cse` makes a family an argument.
    objects = {s: x for s, x in given.items() if isinstance(x, Basic) and not isinstance(x, Expr)}
    reals = {s: x for s, x in columns.items() if x.dtype.kind in "iuf" and x.itemsize <= 8}
    if len(values) >= _LEAST_ENTRIES and len(objects) + len(reals) == len(given):
        with numpy.errstate(all="ignore"):
            _fill(numpy, values, node.subs(objects), reals)
        function = cache(function)
    left = numpy.flatnonzero(numpy.isnan(values))
    found = [*map(function, *(x[left].tolist() for x in columns.values()))]
    if any(isinstance(value, Basic) for value in found):
        values = values.astype(object)
    elif complex in map(type, found):
        values = values.astype(complex)
    for place, value in zip(left, found, strict=True):
        values[place] = value
    return values.reshape(shape)[()]  # an array of no dimensions becomes a number


def _fill(numpy: Any, values: Any, node: Any, columns: dict[Expr, Any]) -> None:
    """First in all the symbols that can vary, and then along the lines of a grid."""
    counts = {s: len(numpy.unique(x)) for s, x in columns.items() if s in node._array_symbols()}
    if not (varying := sorted((s for s in counts if counts[s] > 1), key=counts.__getitem__)):
        return
    finite = numpy.all([numpy.isfinite(x) for x in columns.values()], axis=0)
    for moving in dict.fromkeys([tuple(varying), (varying[-1],)]):
        fixed = {s: x for s, x in columns.items() if s not in moving}
        for group in _groups(numpy, numpy.flatnonzero(finite & numpy.isnan(values)), fixed):
            field = ArrayField(numpy, {s: columns[s][group] for s in moving})
            with suppress(SymnefError):
                balls = field.convert(node.subs({s: x[group[0]].item() for s, x in fixed.items()}))
                is_shown = balls.is_within(_TOLERANCE) | (balls.radius == 0)
                values[group] = numpy.where(is_shown, balls.middle, numpy.nan)


def _groups(numpy: Any, places: Any, columns: dict[Expr, Any]) -> Iterator[Any]:
    """The sets of places at which no column changes, if they are large enough."""
    groups = [places]
    if columns:
        places = places[numpy.lexsort([x[places] for x in columns.values()])]
        changes = numpy.any([x[places[1:]] != x[places[:-1]] for x in columns.values()], axis=0)
        groups = numpy.split(places, numpy.flatnonzero(changes) + 1)
    return (group for group in groups if len(group) >= _LEAST_ENTRIES)
