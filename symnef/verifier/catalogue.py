"""The paper's claims, and `verify`."""

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import cache, partial

from symnef.evaluation.selection import select
from symnef.models.arguments import FamilyChoices, Subs
from symnef.runtime.discovery import listed_in
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number
from symnef.runtime.names import lookup
from symnef.runtime.workers import require_all_fit
from symnef.verdicts.running import Task, run
from symnef.verifier.claim import Claim
from symnef.verifier.overview import PaperReport

# Up to this order a refusal cannot come after much work.
_SMALL_ORDER = 50


@cache
def catalogue() -> tuple[Claim, ...]:
    """Every claim, in the order of the paper."""
    claims = listed_in("symnef.verifier.claims", "CLAIMS")
    return tuple(sorted(claims, key=lambda claim: claim.section))


def find_claims(names: str | Iterable[str] | None) -> list[Claim]:
    """The claims with these names or aliases, each once; all of them for None."""
    if not isinstance(names, Iterable | None):
        raise SymnefError(
            f"a claim is given by its name, but got {names!r}; the family comes second"
        )
    by_name = {name: claim for claim in catalogue() for name in (claim.name, *claim.aliases)}
    names = [names] if isinstance(names, str) else list(by_name if names is None else names)
    return list(dict.fromkeys(lookup("claim", name, by_name) for name in names))


def verify(
    claims: str | Iterable[str] | None = None,
    family: FamilyChoices | None = None,
    *,
    order: int = 12,
    subs: Subs | None = None,
    as_printed: bool = False,
    jobs: int = 1,
    executor: Executor | None = None,
    timeout: float | None = None,
) -> PaperReport:
    """Check claims of the catalogue, by default all, for every index up to `order`.

    `family` is a family, a name or several; by default the six of Table 1. `subs` gives values to
    parameters and to the mean `mu`. `as_printed` checks the paper's form of a claim that it
    misprints. Checks run on `jobs` processes or on an `executor`, for at most `timeout` seconds.

    >>> from sympy import Symbol
    >>> from symnef import NEF, HyperbolicSecant
    >>> verify("orthogonality", HyperbolicSecant(1), order=50).results[0].verdict
    'proved'
    >>> mu = Symbol("mu")
    >>> verify("orthogonality", NEF(mu**3, mu)).results[0].counterexample
    Counterexample(at={'k': 3, 'l': 2}, left=6*mu**9, right=0)
    """
    chosen, order = find_claims(claims), whole_number(order, "the order")
    selection = select(family, subs)
    tasks = [
        Task(
            claim.name,
            setting and setting.name,
            claim.reach(order) if claim.ordered else None,
            partial(claim.run, setting, order, as_printed),
            summary=claim.summary,
        )
        for claim in chosen
        for setting in (selection.settings if claim.per_family else [None])
    ]
    if order > _SMALL_ORDER and len(tasks) > 1 and executor is None:
        require_all_fit([task.work for task in tasks])
    skipped = selection.skipped if any(claim.per_family for claim in chosen) else {}
    return PaperReport(run(tasks, jobs=jobs, executor=executor, timeout=timeout), skipped, chosen)
