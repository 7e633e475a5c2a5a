"""Proofs of a claim's assertions: a stored certificate if the kernel accepts it, or a search.

The store only saves the search. An entry that is missing, damaged or rejected is searched for.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from sympy import Expr

from symnef.families.family import Family
from symnef.kernel.certificate import accepted
from symnef.kernel.session import Rejected
from symnef.language.settings import Setting
from symnef.proving.failures import Doubt, OutOfReach
from symnef.proving.prover import Proof, prove
from symnef.proving.translation import statement_of
from symnef.render.content import Cell
from symnef.terms.problems import Problem
from symnef.typesetting.formulas import formula
from symnef.verifier.generic_families import EVERY_QUADRATIC
from symnef.verifier.results import listing
from symnef.verifier.stating import Assertion, posed

STORE = Path(__file__).with_name("found_proofs.json")
# The terms grow fast with the degree of V, so the search may take longer than that of `check`.
_EFFORT = 30


def proofs(
    assertions: Iterable[Assertion], setting: Setting | None
) -> Iterator[tuple[Cell, Proof]]:
    """Each assertion that applies, in words, with its proof; or `OutOfReach` if one has none."""
    for assertion in assertions:
        for family in assertion.families(setting) if setting else [assertion.law]:
            found = _proof(assertion.text, family, tuple(assertion.forms_in(family).items()))
            if isinstance(found, str):
                raise OutOfReach(f"in '{assertion.text}', {found}")
            yield ("To show", _scope(family), ": ", assertion.displayed(".")), found


def _scope(family: Family | None) -> Cell:
    if family is None:
        return None
    if family == EVERY_QUADRATIC:
        return ", for ", formula("V = v0 + v1 mu + v2 mu^2")
    return ", for ", family


@lru_cache(maxsize=1024)
def _proof(text: str, family: Family | None, forms: tuple[tuple[str, Expr], ...]) -> Proof | str:
    """A proof that the kernel has accepted in this process, or why there is none."""
    problem = posed(text, family, dict(forms))
    if stored := _stored().get(json.dumps(statement_of(problem))):
        with suppress(Rejected):
            if not accepted(stored.certificate):  # only the search tests what is taken on trust
                return stored
    return _searched(problem)


def _searched(problem: Problem) -> Proof | str:
    try:
        found = prove(problem, _EFFORT)
    except OutOfReach as reason:
        return str(reason)
    except Doubt as doubt:
        return f"at {listing(doubt.indices)} {doubt.reason}" if doubt.indices else doubt.reason
    # The prover leaves the sign of a single case to its caller.
    if problem.sign != "=" and accepted(found.certificate):
        return "a sign would be taken on trust"
    return found


@cache
def _stored() -> dict[str, Proof]:
    """The stored proofs, by the statement that each certificate has."""
    try:
        entries = json.loads(STORE.read_bytes())
        found = (Proof(x["certificate"]) for x in entries)
        return {json.dumps(proof.noted["statement"]): proof for proof in found}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def store(found: Iterable[Proof]) -> None:
    """Replace the stored proofs by those of these that take nothing on trust."""
    entries = ({"certificate": x.noted} for x in found if not accepted(x.certificate))
    lines = dict.fromkeys(json.dumps(entry, separators=(",", ":")) for entry in entries)
    STORE.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")
