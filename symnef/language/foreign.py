"""What to write for a name that is no function here: a slip, or a name from another system."""

from collections.abc import Collection

from symnef.definitions.registry import DEFINITIONS
from symnef.runtime.names import nearest

# In lower case, those that are no other name for one function. A record has its own.
_ELSEWHERE = {
    "k!": "fact factorial",
    "k!!": "factorial2 doublefactorial",
    "stirling1(k, l), which has no sign": "stirlings1",
    "stirling1(k, l), which has no sign, or stirling2(k, l)": "stirling",
    "-floor(-x)": "ceil ceiling",
}
_WRITTEN = {name: written for written, names in _ELSEWHERE.items() for name in names.split()}
_LETTERS = {"C": "binomial(n, k)", "D": "diff(expr, y)", "S": "stirling2(k, l)"}


def advice(name: str, functions: Collection[str]) -> str:
    """A sentence that says what to write, or nothing if no function is near.

    >>> advice("Pochhammer", []), advice("sqr", ["sqrt"]), advice("besselj", ["factorial"])
    (' Write rf(x, k).', " Did you mean 'sqrt'?", '')
    """
    if written := _LETTERS.get(name) or _WRITTEN.get(name.lower()):
        return f" Write {written}."
    for definition in DEFINITIONS.values():
        if name.lower() in definition.elsewhere.split():
            return f" Write {definition.shortest_call}."
    near = nearest(name, functions) if len(name) > 1 else None
    return f" Did you mean '{near}'?" if near else ""
