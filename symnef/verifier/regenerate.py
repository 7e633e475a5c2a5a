"""`python -m symnef.verifier.regenerate` searches afresh for the proofs that are stored."""

from collections.abc import Iterator
from contextlib import suppress

from symnef.language.settings import DEFAULTS, NAMED
from symnef.proving.failures import OutOfReach
from symnef.proving.prover import Proof
from symnef.verifier.catalogue import catalogue
from symnef.verifier.certifying import proofs, store


def usual_proofs() -> Iterator[Proof]:
    """The proofs of every claim, in the families of Table 1 and in `morris`."""
    for claim in (x for x in catalogue() if not x.no_proof):
        for setting in (*DEFAULTS, NAMED["morris"]) if claim.per_family else (None,):
            with suppress(OutOfReach):
                yield from (proof for _, proof in proofs(claim.assertions, setting))


if __name__ == "__main__":
    store([])
    store(usual_proofs())
