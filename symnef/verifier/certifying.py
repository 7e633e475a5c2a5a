"""Proofs of a claim's identities: a stored certificate if the kernel accepts it, or a search."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from sympy import Expr

from symnef.families.family import MEAN, Family
from symnef.families.general import Morris
from symnef.kernel.certificate import accepted
from symnef.kernel.session import Rejected
from symnef.language.settings import Setting
from symnef.proving.failures import Doubt, OutOfReach
from symnef.proving.prover import Proof, prove
from symnef.proving.translation import statement_of
from symnef.verifier.results import listing
from symnef.verifier.stating import Identity, posed

STORE = Path(__file__).with_name("found_proofs.json")


def proofs(identities: Iterable[Identity], setting: Setting | None) -> Iterator[tuple[str, Proof]]:
    """Each identity that applies, in words, with its proof. Raises `OutOfReach` if one has none."""
    for identity in identities:
        family = setting and identity.family(setting)
        if setting and family is None:
            continue
        arguments = () if family is None else (family,)
        forms = identity.forms(*arguments) if identity.forms else {}
        found = _proof(identity.text, family, tuple(forms.items()))
        if isinstance(found, str):
            raise OutOfReach(f"for {identity.text}, {found}")
        yield f"To show{_scope(family)}: {identity}.", found


def _scope(family: Family | None) -> str:
    if family is None:
        return ""
    if family == Morris():
        return f", for every quadratic V at once, as rational functions of v0, v1, v2 and {MEAN}"
    return f", for {family} at every mean"


@lru_cache(maxsize=1024)
def _proof(text: str, family: Family | None, forms: tuple[tuple[str, Expr], ...]) -> Proof | str:
    """A proof that the kernel has accepted in this process, or why there is none."""
    problem = posed(text, family, dict(forms))
    if stored := _stored().get(json.dumps(statement_of(problem))):
        with suppress(Rejected):
            if not accepted(stored.certificate):  # only the search tests what is taken on trust
                return stored
    try:
        return prove(problem)
    except OutOfReach as reason:
        return str(reason)
    except Doubt as doubt:
        return f"at {listing(doubt.indices)} {doubt.reason}" if doubt.indices else doubt.reason


@cache
def _stored() -> dict[str, Proof]:
    """The stored proofs, by the statement that each certificate has."""
    found = (Proof(x["certificate"], tuple(x["steps"])) for x in json.loads(STORE.read_bytes()))
    return {json.dumps(proof.certificate["statement"]): proof for proof in found}


def store(found: Iterable[Proof]) -> None:
    """Replace the stored proofs by those of these that take nothing on trust."""
    entries = (vars(proof) for proof in found if not accepted(proof.certificate))
    lines = dict.fromkeys(json.dumps(entry, separators=(",", ":")) for entry in entries)
    STORE.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")
