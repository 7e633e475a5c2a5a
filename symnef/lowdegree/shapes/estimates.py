"""About how many shapes a job has, and what they cost, without listing any."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from math import comb, exp, factorial, inf, lgamma, log, prod

from symnef.lowdegree.parts import BYTES_PER_TERM
from symnef.lowdegree.shapes.listing import Rules
from symnef.lowdegree.shapes.weighing import Weigher
from symnef.runtime.errors import TooLargeError

# The limit is on the estimate, so that it is the same on every machine.
MAX_SECONDS = 120

_LOG_OF_TOO_MANY = 100
_BYTES_PER_SHAPE, _BYTES_PER_ENTRY, _BYTES_PER_SHOWN_TERM = 1000, 150, 600
_SECONDS_TO_START = 0.5  # the import of igraph
_SECONDS_PER_SHAPE, _SECONDS_PER_PRODUCT, _SECONDS_PER_TERM = 3e-4, 1e-7, 1e-5


def _capped(logarithm: float) -> float:
    return exp(min(logarithm, _LOG_OF_TOO_MANY))


def _log_choose(n: float, k: float) -> float:
    if n > 1e6 * (k + 1):  # where a difference of lgammas has no digits left
        return k * log(n) - lgamma(k + 1)
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _log_shapes_on(rules: Rules, sizes: Sequence[int], degree: int) -> float:
    """Of the multigraphs with `degree` edges or fewer on so many vertices, over their orders."""
    places = [prod(comb(sizes[k], on.count(k)) for k in set(on)) for on in rules.blocks]
    if not (total := sum(places)):
        return -inf
    if max(rules.most_times) > 1:
        bounded = total * log(max(rules.most_times) + 1)
        labelled = min(_log_choose(total + degree, degree), bounded)
    else:
        labelled = _log_choose(total, min(degree, total / 2))
    return labelled - sum(lgamma(size + 1) for size in sizes)


def shape_count(rules: Rules, degree: int) -> float:
    """About how many connected shapes there are up to a degree.

    As in Dobinski's formula, the sum of 1/|Aut H| over all shapes is a sum over j of the number of
    multigraphs on j vertices over j!. This takes its largest term. Edges with many vertices make
    for large groups, and so for more shapes than that.

    >>> round(shape_count(Rules(((0, 0),), (8,), (inf,)), 8), -3)  # truly 1672
    2000.0
    """
    if not degree:
        return 0
    arity = max(map(len, rules.blocks))
    joined = {kind for on in rules.blocks if len(on) > 1 for kind in on}
    counts = enumerate(rules.most_vertices)
    most = [int(min(count, arity * degree if kind in joined else 1)) for kind, count in counts]
    sizes = [min(arity, count) for count in most]
    for kind in [*range(len(sizes))] * 3:
        for step in (2**j for j in reversed(range(most[kind].bit_length()))):
            larger = [*sizes[:kind], min(sizes[kind] + step, most[kind]), *sizes[kind + 1 :]]
            before = [*sizes[:kind], larger[kind] - 1, *sizes[kind + 1 :]]
            if _log_shapes_on(rules, larger, degree) >= _log_shapes_on(rules, before, degree):
                sizes = larger
    twins = max(prod(factorial(on.count(k)) for k in set(on)) for on in rules.blocks)
    symmetry = degree * log(max(twins / 2, 1)) / 8
    fitted = 2.2 if max(rules.most_times) > 1 else 3.8
    return degree + fitted * _capped(_log_shapes_on(rules, sizes, degree) + symmetry)


def require_little_work(seconds: Callable[[int], float], degree: int) -> None:
    """Refuse a degree whose estimated time is above the limit, naming the highest that is not."""
    if seconds(degree) > MAX_SECONDS:
        fits = bisect_right(range(1, degree), MAX_SECONDS, key=seconds)
        error = TooLargeError(
            f"at degree {degree} the sum over shapes is too much work: the limit is an estimated "
            f"{MAX_SECONDS // 60} minutes; degree {fits} would fit"
        )
        error.fits = fits
        raise error


class Costs:
    """The memory and the time of the sum over shapes, at any degree."""

    def __init__(self, weigher: Weigher) -> None:
        self.weigher, model = weigher, weigher.model
        self.arity = model.arity
        self.is_kin = model.is_kin or weigher.job.gaussian
        self.is_independent = all(kind.is_independent for kind in model.kinds)
        self.core_symbols = self._core_symbols()

    def _core_symbols(self) -> int:
        """How many symbols are left in a core, once common factors are out."""
        weigher, model, used = self.weigher, self.weigher.model, set()
        groups = [kind.weights or kind.sizes[1:] for kind in model.kinds if kind.is_independent]
        rows = [list(map(weigher.field.convert, group)) for group in groups]
        for block in model.blocks:
            origin = weigher.field.convert(block.noise.origin)
            spikes = [weigher.field.convert(x) - origin for x in set(block.signal.values())]
            rows.append(spikes if self.is_kin else [weigher.field.one, *spikes])
        for x in (x for row in rows for x in weigher.split(row)[1] if not isinstance(x, int)):
            used |= {place for place, power in enumerate(x.degrees()) if power}
        return min(len(used), len(model.free_symbols) + 1)

    def _vertices(self, degree: int) -> float:
        """Of a typical shape."""
        typical = 1 + 0.7 * (self.arity - 1) * degree
        return min(typical, sum(self.weigher.rules.most_vertices))

    def _core_terms(self, degree: int) -> float:
        kinds, v = self.weigher.model.kinds, self._vertices(degree)
        free = sum((len(kind.labels) or 2) - 1 for kind in kinds if not kind.is_independent)
        symbols = self.core_symbols
        return _capped(_log_choose(v + free, free) + _log_choose(degree + symbols, symbols))

    def _products(self, degree: int) -> float:
        """How many products of entries the largest sum over one vertex takes, typically."""
        model, values = self.weigher.model, 1.0
        for block in model.blocks:
            for kind in block.on:
                powers = len({index[block.on.index(kind)] for index in block.signal})
                is_monomial = self.is_kin and len(block.signal) == 1
                spread = 1 if is_monomial else 1 + powers * min(degree, 3)
                values = max(values, len(model.kinds[kind].labels) or spread)
        width = max(
            self.arity, min(1 + (self.arity - 1) * (1 + degree / 8), self._vertices(degree))
        )
        return _capped(width * log(values))

    def _part_terms(self, degree: int) -> float:
        symbols = len(self.weigher.model.free_symbols)
        return _capped(_log_choose(degree + symbols, symbols))

    def memory(self, degree: int) -> float:
        """About how many bytes it takes."""
        shapes, terms = shape_count(self.weigher.rules, degree), self._core_terms(degree)
        held = 0 if self.is_independent else 6 * terms * BYTES_PER_TERM
        tables = min(shapes, 100) * self._products(degree) ** 0.8 * _BYTES_PER_ENTRY * terms**0.5
        parts = degree * self._part_terms(degree) * (_BYTES_PER_SHOWN_TERM + degree**2)
        return shapes * (_BYTES_PER_SHAPE + held) + tables + parts

    def seconds(self, degree: int) -> float:
        """About how long it takes."""
        shapes, terms = shape_count(self.weigher.rules, degree), self._core_terms(degree)
        product = _SECONDS_PER_PRODUCT * (1 if terms == 1 else 5 + terms / 20)
        if not self.weigher.model.is_listed():
            product += 5 * _SECONDS_PER_PRODUCT
        each = _SECONDS_PER_SHAPE + self._products(degree) * product
        each += 0 if self.is_independent else terms * _SECONDS_PER_TERM
        series = degree**2 * (degree + self._part_terms(degree)) * _SECONDS_PER_TERM
        return _SECONDS_TO_START + shapes * each + series
