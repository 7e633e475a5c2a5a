"""The symbol with which a model grows, and whether it stays a model once that is large."""

from contextlib import suppress

from sympy import Expr, Symbol, oo

from symnef.exact.signs import is_positive
from symnef.lowdegree.asymptotics import Asymptotics
from symnef.models.spike_ranges import require_in_range
from symnef.models.spiked import Spiked, radicands, symbols_in
from symnef.runtime.errors import SymnefError, UndecidedError


def for_large_size(model: Spiked) -> Asymptotics:
    """For the symbol that tends to infinity: that of the vertices or, with listed atoms, n.

    Refuses a model that is known to be none once that symbol is large.
    """
    if not model.has_atoms:
        n = _growing([kind.count for kind in model.kinds])
    elif (n := next((s for s in model.free_symbols if s.name == "n"), None)) is None:
        raise SymnefError("a limit needs the symbol n, which this model lacks or has set")
    _require_valid(model, n)
    return Asymptotics(n, model.domain)


def _growing(counts: list[Expr]) -> Symbol:
    """The symbol with which each count grows, unless it is a number."""
    varying = [count for count in counts if count.free_symbols]
    symbols = sorted(symbols_in(*varying), key=lambda s: (s.name != "n", s.name))
    shared = [s for s in symbols if all(count.has(s) for count in varying)]
    if len(counts) > 1 and shared and shared[0].name == "n":
        shared = shared[:1]
    if len(shared) == 1 and all(Asymptotics(shared[0]).leading(x).growth > 0 for x in varying):
        return shared[0]
    if len(counts) == 1:
        raise SymnefError(
            f"a limit needs the number of vertices to grow with one symbol, but it is "
            f"{counts[0]}; leave n unset"
        )
    advice = "leave n unset"
    if len(symbols) > 1:
        advice = f"say how they are related, as in --set {symbols[1]}=gamma*{symbols[0]}"
    raise SymnefError(
        "a limit needs the numbers of vertices to grow with one symbol, but they are "
        f"{' and '.join(map(str, counts))}; {advice}"
    )


def _require_valid(model: Spiked, n: Symbol) -> None:
    counts = [x for kind in model.kinds for x in (kind.count, *(kind.counts or ()))]
    gaps = {x: f"the weight or count {x} is negative" for x in (*model.shares, *counts)}
    means = [(noise.family, noise.mean) for noise in model.noises]
    means += [kind.law for kind in model.kinds if kind.law]
    for block in (block for block in model.blocks if block.noise.spiking == "kin"):
        family = block.noise.family
        if model.is_listed(block):
            means += [(family, x) for x in block.signal.values()]
        else:
            needed = require_in_range(block, model.kinds)
            gaps |= {c.value: f"a spiked mean can leave the range of {family}" for c in needed}
    for family, x in dict.fromkeys(means):
        if x.has(n) or family.has(n):
            reason = f"{x} is no mean of {family}"
            gaps[family.variance(x)] = reason
            with suppress(SymnefError):  # V alone need not fix the domain
                low, high = family.mean_domain.args[:2] or (-oo, oo)
                gaps |= {gap: reason for gap in (x - low, high - x) if not gap.has(oo)}
    for radicand in radicands(model.quantities):
        gaps[radicand.value] = f"it takes a root or the logarithm of {radicand.value}, which is < 0"
    # What is to be tested cannot be taken for granted.
    large = Asymptotics(n, [c for c in model.domain if not c.value.has(n)])
    for gap, reason in gaps.items():
        with suppress(UndecidedError):
            if gap.has(n) and is_positive(-large.leading(gap).coefficient, large.domain):
                raise SymnefError(f"the model has no limit: for large {n}, {reason}")
            if gap.has(n) and gap in counts and large.leading(gap).growth < 0:
                raise SymnefError(f"the model has no limit: the count {gap} falls below 1")
