"""What `eval` finds, and how it prints."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sympy import Expr

from symnef.render.cell_math import Digits
from symnef.render.sheet import Sheet
from symnef.runtime.errors import UndecidedError
from symnef.verdicts.certificate_files import write_certificates
from symnef.verdicts.proved_recurrences import Recurrence


@dataclass(frozen=True)
class Form:
    """A value. One that was not simply worked out has the steps and certificates of its proof."""

    value: Expr
    proof: Sequence[str] = ()
    certificates: Sequence[Mapping[str, object]] = ()

    def save_certificates(self, path: str | os.PathLike[str]) -> None:
        """Write the proof to a file, which `symnef.recheck` reads."""
        write_certificates(self.certificates, path)

    def sheet(self, decimal: Digits | None = None, explain: bool = False) -> Sheet:
        """The value or its digits, for any writer. With `explain`, the notes give its proof."""
        payload: dict[str, object] = {"value": self.value}
        payload |= {} if decimal is None else {"decimal": decimal}
        payload |= {"proof": [*self.proof]} if explain else {}
        steps = [f"{n}. {step}" for n, step in enumerate(self.proof, 1)]
        note = "\n  ".join(["Proof", *steps]) if steps else "It was worked out, and needs no proof."
        shown = self.value if decimal is None else decimal
        return Sheet.of_values([(None, shown)], payload, notes=[note] * explain)


class NoClosedForm(UndecidedError):
    """None was found and proved. The expression may have a proved `recurrence`."""

    recurrence: Recurrence | None = None
