"""`recheck`: a file of certificates, judged by the kernel alone."""

import os

from symnef.kernel.session import Exhausted, Malformed, Rejected
from symnef.runtime.errors import SymnefError
from symnef.verdicts.certificate_files import Certificate, read_certificates
from symnef.verdicts.kernel_terms import taken_on_trust
from symnef.verdicts.kernel_text import related, stated
from symnef.verdicts.outcomes import Result, Verdict
from symnef.verdicts.report import Report


def recheck(path: str | os.PathLike[str]) -> Report:
    """Check each certificate in a file. A result's claim is written from the tree that is proved.

    Its verdict is `accepted` or `rejected`, and its detail names what was taken on trust.

    >>> from tempfile import TemporaryDirectory
    >>> from symnef import check
    >>> with TemporaryDirectory() as folder:
    ...     check("sum(j, j, 0, n) = n(n + 1)/2").save_certificates(f"{folder}/proofs.json")
    ...     (result,) = recheck(f"{folder}/proofs.json")
    >>> result.verdict, result.claim, result.reading
    ('accepted', 'sum(j, j, 0, n) = n*(n + 1)/2', 'for integer n; n >= 0')
    """
    results = []
    for place, certificate in enumerate(read_certificates(path), 1):
        try:
            results.append(_result(certificate))
        except (Malformed, Exhausted) as error:
            raise SymnefError(f"{path}, certificate {place}: {error}") from None
        except RecursionError:  # in writing out what the kernel had no need to open
            raise SymnefError(f"{path}, certificate {place}: a term is too deep") from None
    return Report(results)


def _result(certificate: Certificate) -> Result:
    claim, reading = stated(isinstance(certificate, dict) and certificate.get("statement"))
    try:
        trusted = [related(*pair) for pair in taken_on_trust(certificate)]
        verdict, detail = Verdict.ACCEPTED, "; ".join(f"on trust: {text}" for text in trusted)
    except (Malformed, Exhausted):
        raise
    except Rejected as error:
        trusted, verdict, detail = (
            [],
            Verdict.REJECTED,
            str(error).encode("unicode_escape").decode(),
        )
    extra = {"trusted": trusted}
    return Result(
        verdict, detail, extra=extra, claim=claim, family=None, order=None, reading=reading
    )
