"""The rows of a display, gathered into chains such as a = b <= c."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from symnef.language.drafts import remarks
from symnef.language.drafts.remarks import (
    PUNCTUATION,
    Atoms,
    Role,
    is_joint,
    letters,
    relations,
    trimmed,
)
from symnef.language.drafts.rows import GAP, RELATION, Row, depth_change, rows_of
from symnef.language.drafts.scanning import Display
from symnef.language.drafts.tex_tokens import SPACE, Token, written

_ONE_NUMBER = ("", "equation", "multline", "displaymath", "dmath")
_ONE_EQUATION = ("multline", "multlined", "dmath")
_CENTRED = ("gather", "gathered")


@dataclass(eq=False)
class Chain:
    """`labels` and `reasons` are by the number of the step. A `fault` makes it unreadable."""

    first_row: int
    atoms: list[Token] = field(default_factory=list)
    conditions: list[list[Token]] = field(default_factory=list)
    labels: dict[int, str] = field(default_factory=dict)
    reasons: dict[int, list[Token]] = field(default_factory=dict)
    fault: tuple[Token, str] | None = None
    signs: list[int] = field(default_factory=list)  # where the relations are
    depth: int = 0
    has_ended: bool = False  # with a comma or a full stop
    is_aligned: bool = False  # at a relation
    is_indented: bool = False  # in its first row

    @property
    def step(self) -> int:
        """The number of the step that is being written."""
        return max(0, len(self.signs) - 1)

    @property
    def is_open(self) -> bool:
        """Whether it cannot end here."""
        return self.depth > 0 or is_joint(self.atoms[-1])

    def add(self, piece: Atoms, gap: str = SPACE) -> None:
        atoms = trimmed(piece, () if self.depth + depth_change(piece) > 0 else PUNCTUATION)
        self.has_ended = len(atoms) < len(trimmed(piece))
        texts = [atom.text for atom in atoms]
        if [x.text for x in self.atoms[-2:]] == [r"\right", "."] and r"\left" in texts:
            place = texts.index(r"\left")
            if texts[place + 1 : place + 2] == ["."]:  # a bracket goes on over the break
                self.atoms = trimmed(self.atoms[:-2])
                atoms = trimmed([*atoms[:place], *atoms[place + 2 :]])
        if atoms and self.atoms and is_joint(atoms[0]) and atoms[0].text == self.atoms[-1].text:
            if atoms[0].text == "-":
                self.doubt(atoms[0], "a minus sign ends one row and starts the next; keep one")
            self.atoms.pop()
        if atoms:
            self.atoms += [atoms[0]._replace(text=gap)] * bool(self.atoms) + atoms
            self.signs, self.depth = relations(self.atoms), depth_change(self.atoms)

    def doubt(self, at: Token, message: str) -> None:
        self.fault = self.fault or (at, message)

    def pass_over(self, condition: list[Token]) -> None:
        """Leave out a condition that may be about this chain, and say so at each step."""
        self.conditions = [x for x in self.conditions if x is not condition]
        for step in range(self.step + 1) if letters(self.atoms) & letters(condition) else ():
            self.reasons[step] = [*self.reasons.get(step, []), *condition]


def chains_of(display: Display) -> list[Chain]:
    """Every row of the display is in one of them."""
    rows = rows_of(display)
    gathering = _Gathering()
    for number, row in enumerate(rows):
        gathering.add(number, row)
    gathering.settle_conditions()
    label = next((row.label for row in rows if row.label and display.kind in _ONE_NUMBER), None)
    for chain in gathering.chains:
        last = next(reversed(chain.labels.values()), label or display.label)
        for step in range(chain.step, -1, -1):
            if last := chain.labels.get(step, last):
                chain.labels[step] = last
    return gathering.chains


def _columns(row: Row) -> list[list[Token]]:
    """Two cells make a column, with the relation between them; in `eqnarray`, three do."""
    width = 3 if row.kind.endswith("eqnarray") else 2
    starts = range(0, len(row.cells), width)
    return [[atom for cell in row.cells[n : n + width] for atom in cell] for n in starts]


def _is_aligned(row: Row) -> bool:
    """Whether a relation stands beside an &."""
    ends = (x for a, b in pairwise(map(trimmed, row.cells)) for x in (*a[-1:], *b[:1]))
    return any(RELATION.fullmatch(x.text) for x in ends)


def _is_indented(row: Row) -> bool:
    return next(x.text for cell in row.cells for x in cell if x.text != SPACE) == GAP


class _Reach(NamedTuple):
    """The chains that stand before a condition in its row or, if it `has_own_row`, above it."""

    condition: list[Token]
    chains: list[Chain]
    has_own_row: bool


class _Gathering:
    def __init__(self) -> None:
        self.chains: list[Chain] = []
        self._by_column: dict[int, Chain] = {}
        self._current: Chain | None = None
        self._reaches: list[_Reach] = []
        # Of the row at hand: the first step of each chain in it, and the aside that is being read.
        self._touched: dict[Chain, int] = {}
        self._aside: tuple[Role, list[Token]] | None = None

    def add(self, number: int, row: Row) -> None:
        self._touched, self._aside = {}, None
        for column, atoms in enumerate(_columns(row)):
            above = self._by_column.get(column, self._current)
            found = [*filter(trimmed, remarks.pieces(atoms, max(0, above.depth) if above else 0))]
            for n, piece in enumerate(found):
                is_listed = any(x[0].text.isdigit() for x in map(trimmed, found[n + 1 : n + 2]))
                self._piece(piece, number, row, None if n else column, is_listed)
        if row.tag and self._current and remarks.is_limiting(row.tag.text):
            self._aside = None
            tag = [row.tag._replace(text=rf"\text{{{row.tag.text}}}")]
            self._add_aside(remarks.role(tag, (), True, False), tag, row)
        for chain in self._touched:
            chain.is_aligned |= _is_aligned(row)
            chain.is_indented |= chain.first_row == number and _is_indented(row)
        for chain, first in (self._touched or dict.fromkeys(self._above(row, False), 0)).items():
            for step in range(first, chain.step + 1) if row.label else ():
                chain.labels.setdefault(step, str(row.label))

    def settle_conditions(self) -> None:
        """A condition that may be about the last of several equations alone weakens no other."""
        for n, reach in enumerate(self._reaches):
            *earlier, last = reach.chains
            for before in (x for x in self._reaches[:n] if last not in x.chains):
                if before.has_own_row or letters(before.condition) & letters(reach.condition):
                    for chain in (x for x in before.chains if x in earlier):
                        earlier.remove(chain)
                        chain.pass_over(reach.condition)
            if last is self.chains[-1]:
                for chain in (x for x in self.chains if not x.conditions):
                    chain.pass_over(reach.condition)

    def _above(self, row: Row, is_condition: bool) -> list[Chain]:
        """The chains that a row without an equation is about."""
        if row.closes is None and not is_condition:
            return self.chains[-1:]
        return [x for x in self.chains if x.first_row >= (row.closes or 0)] or self.chains[-1:]

    def _piece(
        self, piece: Atoms, number: int, row: Row, column: int | None, is_listed: bool
    ) -> None:
        """`column` is None unless the piece is the first in its column."""
        atoms = remarks.without_connective(piece)
        bare = trimmed(atoms, PUNCTUATION)
        chain = self._current if column is None else self._by_column.get(column, self._current)
        if not bare:
            if chain:
                chain.has_ended = True
            return
        is_first = not self._touched and self._aside is None
        if chain is None:
            self._start(atoms, number, column)
        elif self._aside is None and self._continues(chain, bare, row, column, is_first):
            # Whether a wide space is a product is for the reader of formulas to say.
            self._extend(chain, atoms, GAP if column is None else SPACE)
        elif is_first and row.closes is None and not remarks.is_range(bare):
            if not relations(bare) and not chain.has_ended:
                self._extend(chain, atoms)
                self._hold(chain, len(atoms))
            else:
                self._start(atoms, number, column)
        elif column is not None and column in self._by_column and is_joint(bare[0]):
            self._aside = None
            self._extend(chain, atoms)
        else:
            role = remarks.role(bare, (self._current or chain).atoms, bool(column), is_listed)
            self._follow(role, piece, number, row, column)

    def _follow(self, role: Role, piece: Atoms, number: int, row: Row, column: int | None) -> None:
        """Add what comes after an equation."""
        if self._aside and self._aside[0] is Role.REASON and not column:
            role = Role.CONDITION if remarks.opens_condition(piece) else Role.REASON
        elif self._aside and role is Role.UNCLEAR and not column:
            role = Role.CONDITION
        elif self._aside and role is Role.EQUATION and not column:
            role = Role.UNCLEAR
        if role is Role.EQUATION:
            self._aside = None
            self._start(remarks.without_connective(piece), number, column)
        elif role is Role.UNCLEAR and self._current:
            text = written(trimmed(piece, PUNCTUATION))
            self._current.doubt(
                piece[0],
                f"'{text}' may be a condition or another equation; "
                r"write \text{for } before it, or give it a row of its own",
            )
        else:
            self._add_aside(role, piece, row)

    def _continues(
        self, chain: Chain, atoms: Atoms, row: Row, column: int | None, is_first: bool
    ) -> bool:
        if chain.is_open or RELATION.fullmatch(atoms[0].text):
            return True
        if remarks.is_range(atoms):
            return False
        if not is_joint(atoms[0]):
            if column is None:  # only a wide space, or a comma, lies between
                is_term = not relations(atoms) and not remarks.is_aside(atoms)
                return not chain.has_ended and (is_term or not chain.signs)
            is_one = row.kind in _ONE_EQUATION and not chain.has_ended
            is_beside = chain in self._touched and not chain.signs
            return is_one or is_beside or (not chain.signs and not chain.has_ended and is_first)
        if atoms[0].text not in "+-−" or not (chain.signs and relations(atoms)):
            return True
        # As in `-a &= -b`, the sign may be the start of another equation.
        has_left = column is not None and any(map(trimmed, row.cells[2 * column :][:1]))
        if chain.has_ended or (has_left and len(row.cells) > 1):
            return False
        is_indented = _is_indented(row) and not chain.is_indented
        is_below = chain.is_aligned or is_indented or row.kind in _ONE_EQUATION
        if is_first and (row.kind in _CENTRED or not (is_below or atoms[0].text == "+")):
            chain.doubt(
                atoms[0],
                "this row may continue the one above or be another equation; "
                "end that one with a comma, or align the rows at their relations",
            )
        return True

    def _hold(self, chain: Chain, count: int) -> None:
        """A row of neither kind: leaving it out would cut the side above short."""
        chain.doubt(
            chain.atoms[-min(count, len(chain.atoms))],
            r"this row has no relation; if it continues the one above, start it with + or \times",
        )

    def _start(self, atoms: Atoms, number: int, column: int | None) -> None:
        self.chains.append(chain := Chain(number))
        self._by_column[column or 0] = chain
        self._extend(chain, atoms)

    def _extend(self, chain: Chain, atoms: Atoms, gap: str = SPACE) -> None:
        starts_step = bool(RELATION.fullmatch(trimmed(atoms)[0].text))
        self._touched.setdefault(chain, len(chain.signs) if starts_step else chain.step)
        self._current = chain
        chain.add(atoms, gap)

    def _add_aside(self, role: Role, piece: Atoms, row: Row) -> None:
        if self._aside is None or self._aside[0] is not role:
            self._aside = role, []
            is_condition = role is Role.CONDITION
            chains = [*self._touched] or self._above(row, is_condition)
            if is_condition and row.closes is None:
                self._reaches.append(_Reach(self._aside[1], chains, not self._touched))
            for chain in chains:
                if is_condition:
                    chain.conditions.append(self._aside[1])
                else:
                    chain.reasons[chain.step] = self._aside[1]
        self._aside[1].extend([*piece, piece[-1]._replace(text=SPACE)])
