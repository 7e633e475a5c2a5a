"""What `eval` finds, and how it prints."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sympy import Expr
from sympy.core.relational import Relational

from symnef.render.cell_math import Digits, plain
from symnef.render.content import Display, Note, Theorem
from symnef.render.relations import holds_if
from symnef.render.sheet import Sheet
from symnef.runtime.errors import UndecidedError
from symnef.typesetting.statements import Stated, ranges
from symnef.verdicts.certificate_files import write_certificates
from symnef.verdicts.outcomes import Outcome, Steps, Verdict
from symnef.verdicts.proved_recurrences import Recurrence


@dataclass(frozen=True)
class Form:
    """A value. One that was not simply worked out has the steps and certificates of its proof.

    Its `reading` is the range of each symbol, and its `conditions` are those of a model's formula.
    """

    value: Expr
    steps: Steps = ()
    certificates: Sequence[Mapping[str, object]] = ()
    stated: Stated | None = None
    reading: str = ""
    conditions: Sequence[Relational] = ()

    def save_certificates(self, path: str | os.PathLike[str]) -> None:
        """Write the proof to a file, which `symnef.recheck` reads."""
        write_certificates(self.certificates, path)

    def sheet(self, decimal: Digits | None = None, explain: bool = False) -> Sheet:
        """The value or its digits, for any writer. With `explain`, the notes give its proof."""
        payload: dict[str, object] = {"value": self.value}
        payload |= {} if decimal is None else {"decimal": decimal}
        payload |= {"conditions": [*self.conditions]} if self.conditions else {}
        notes: list[Note] = [*holds_if(self.conditions)]
        if self.stated and self.stated.read_as:
            payload["read_as"] = self.stated.read_as
            notes.append(self.stated.translation)
        if explain:
            taken = {
                *map(str, self.value.free_symbols),
                *(self.stated.letters if self.stated else ()),
            }
            steps = Outcome(Verdict.PROVED, steps=self.steps).explanation(taken)
            payload["proof"] = [*map(plain, steps)]
            claim = Display((self.stated and self.stated.side, " = ", self.value, "."))
            givens = self.stated and self.stated.givens()
            proof = Theorem("Proof", (givens, ranges(self.reading), claim), steps)
            notes.append(proof if steps else "It was worked out, and needs no proof.")
        shown = self.value if decimal is None else decimal
        return Sheet.of_values([(None, shown)], payload, notes=notes)


class NoClosedForm(UndecidedError):
    """None was found and proved. The expression may have a proved `recurrence`."""

    recurrence: Recurrence | None = None
