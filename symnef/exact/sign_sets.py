"""Sets of signs: those that a value may have, or must have."""

Signs = frozenset[int]

ANY: Signs = frozenset({-1, 0, 1})
POSITIVE, NONNEGATIVE = frozenset({1}), frozenset({0, 1})
ONLY_ZERO, NONZERO = frozenset({0}), frozenset({-1, 1})
# How a value with these signs compares with 0.
SPELLED: dict[frozenset[object], str] = {
    ONLY_ZERO: "=",
    NONZERO: "!=",
    POSITIVE: ">",
    NONNEGATIVE: ">=",
}


def negated(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)
