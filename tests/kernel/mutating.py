"""Mutants of real certificates, and what numbers say of those that the kernel accepts.

For a long run: `python -m tests.kernel.mutating COUNT [SEED]`.
"""

import json
import sys
from collections import Counter
from functools import cache
from itertools import product
from random import Random

import symnef
from symnef.verdicts.kernel_text import stated
from tests.kernel.numerical import TINY, NoValue, mp, value
from tests.kernel.test_rules import ON_TRUST, PROOFS
from tests.kernel.writing import ALGEBRA, verdict

STATEMENTS = [
    ("sum(j, j, 0, n) = n(n + 1)/2", None),
    ("sum(1/(j(j + 1)), j, 1, n) = n/(n + 1)", None),
    ("sum((-1)^j*binomial(k, j), j, 0, k) = delta(k, 0)", None),
    ("sum(x^j, j, 0, n) = (1 - x^(n + 1))/(1 - x)", None),
    ("binomial(n + 1, k + 1) = binomial(n, k) + binomial(n, k + 1)", None),
    ("k! = k*(k - 1)! for k >= 1", None),
    ("k!!*(k - 1)!! = k!", None),
    ("rf(x, k) = (-1)^k*ff(-x, k)", None),
    ("(-1)^k = -1 for k odd", None),
    ("delta(k, l) = 0 for k != l", None),
    ("abs(k - 1) = k - 1 for k >= 1", None),
    ("k^2 <= 4 for k <= 2", None),
    ("sqrt(2)^(2k) = 2^k", None),
    ("coeff(1/(1 - t)^2, t, k) = k + 1", None),
    ("coeff(t/(exp(t) - 1), t, 2) = 1/12", None),
    ("hermite_e(k + 1, x) = x*hermite_e(k, x) - k*hermite_e(k - 1, x)", None),
    ("E[p(k, y)] = delta(k, 0)", "poisson"),
    ("E[y^2] = mu^2 + V(mu)", "gamma"),
    ("diff(p(k, y), y) = k*p(k - 1, y)", "gaussian"),
]
ALIKE = [
    ["add", "mul", "max", "min", "delta", "pow", "binomial", "rf", "ff"],
    ["factorial", "double_factorial", "rgamma", "harmonic", "abs", "floor", "exp"],
    ["sum", "prod"],
    ["p", "tau"],
    ["hermite_e", "hermite", "legendre"],
    ["=", ">=", ">", "<=", "!=", "whole"],
]


@cache
def originals():
    """As text, so that no two parts of a mutant are one object."""
    results = (symnef.check(text, family, order=2).results[0] for text, family in STATEMENTS)
    by_hand = (proof for name, proof in PROOFS.items() if name not in ON_TRUST)
    return [*map(json.dumps, (*(result.certificates[0] for result in results), *by_hand))]


def places(node):
    """Each list or object, with each of its keys."""
    if isinstance(node, list | dict):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


def changed(old, names, random):
    """Something like a part of a certificate."""
    name, n = random.choice(names), random.randint(-2, 3)
    if isinstance(old, dict):
        return random.choice([*old.get("then", ()), ALGEBRA])
    if isinstance(old, int):
        return random.choice([old + 1, old - 1, -old, 0, name])
    if groups := [group for group in ALIKE if old in group]:
        return random.choice(groups[0])
    if isinstance(old, list) and old and random.random() < 0.5:
        cut = random.randrange(len(old))
        return random.choice([old[cut], old[:cut] + old[cut + 1 :], [*old, old[cut]]])
    gap = ["add", name, n]
    return random.choice(
        [
            name,
            ["add", old, n],
            ["mul", old, n],
            ["add", old, ["delta", name, n]],
            ["add", old, ["rgamma", random.choice([gap, ["mul", -1, gap]])]],
            ["mul", old, gap, ["pow", gap, -1]],
            ["when", gap, old, n],
            ["abs", old],
            ["sum", "i", old, n, n],
        ]
    )


def mutant(random):
    """A certificate with a change in its statement, its proof, or both."""
    data = json.loads(random.choice(originals()))
    statement = data["statement"]
    names = [*statement["indices"], *statement["reals"], 1]
    kind = random.choice(["statement", "statement", "proof", "both", "everywhere"])
    parts = {"statement": [statement], "proof": [data], "both": [statement, data]}
    for part in parts.get(kind, [statement]):
        choices = [*places(part)][len([*places(statement)]) + 1 if part is data else 0 :]
        node, key = random.choice(choices)
        old, new = node[key], changed(node[key], names, random)
        same = [(a, b) for a, b in places(data) if a[b] == old] if kind == "everywhere" else []
        for node, key in same or [(node, key)]:  # noqa: B020
            node[key] = new
    return json.loads(json.dumps(data))


def keeps(x, relation):
    is_zero, real = abs(x) < 1e-18, mp.re(x)
    return {
        "=": is_zero,
        "!=": not is_zero,
        ">": real > 0 and not is_zero,
        ">=": real > 0 or is_zero,
        "<": real < 0 and not is_zero,
        "<=": real < 0 or is_zero,
        "whole": abs(x - mp.nint(real)) < TINY,
    }[relation]


def judged(statement):
    """Whether it is `true`, `false` or `undefined` at small indices, or has `no value` there."""
    found, random, indices = "no value", Random(0), statement["indices"]
    points = [*product(range(-3, 5), repeat=len(indices))]
    for point in points * max(1, 16 // len(points)):
        names = {x: mp.mpf(random.uniform(0.1, 2)) for x in statement["reals"]}
        names = {x: size * random.choice([1, 1, -1]) for x, size in names.items()}
        names |= {x: mp.mpf(n) for x, n in zip(indices, point, strict=True)}
        try:
            for name, x in statement["values"]:
                names[name] = value(x, names)
            if not all(keeps(value(x, names), kind) for x, kind in statement["conditions"]):
                continue
        except (NoValue, ArithmeticError, LookupError, TypeError, ValueError):
            continue  # the kernel leaves out a condition that it cannot read
        try:
            gap = value(statement["left"], names) - value(statement["right"], names)
        except NoValue:
            continue
        except ZeroDivisionError:
            return "undefined"
        if not keeps(gap, statement["relation"]):
            return "false"
        found = "true"
    return found


def fuzzed(count, seed=0):
    """For each mutant, what became of it, and the mutant. `known` statements were seen before."""
    random = Random(seed)
    seen = {json.dumps(json.loads(text)["statement"]) for text in originals()}
    for _ in range(count):
        data = mutant(random)
        if (found := verdict(data)) != "accepted":
            yield found if found == "on trust" else "rejected", data
        elif (text := json.dumps(data["statement"])) in seen:
            yield "known", data
        else:
            seen.add(text)
            yield judged(data["statement"]), data


if __name__ == "__main__":
    counts = Counter()
    for outcome, data in fuzzed(*map(int, sys.argv[1:])):
        counts[outcome] += 1
        if outcome in ("false", "undefined"):
            print(outcome, *stated(data["statement"]), flush=True)
    print(dict(counts))
