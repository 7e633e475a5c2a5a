"""What stands after an equation in its row: a reason, a condition, or another equation."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise

from symnef.language.drafts.rows import GAP, RELATION, TEXT, depth_change
from symnef.language.drafts.tex_tokens import SPACE, Token, written

Atoms = Sequence[Token]

OPERATOR = re.compile(r"[-+−*/×·⋅]|\\(times|cdot|div|pm|mp|ast)")
PUNCTUATION = (",", ";", ".")

_REFERENCE = re.compile(r"\\[a-zA-Z]*ref\{[^{}]*\}")
_CONNECTIVE = re.compile(r"(and|so|hence|thus|then|therefore|i\.e\.|and so|and hence)[ ,]*")
_REASON = re.compile(r"(by|since|because|using|from|via|see|cf)\b")
_LIMITING = re.compile(
    r"\b(for|if|when|whenever|where|provided|with|assuming|unless|only|otherwise|odd|even"
    r"|integers?|real|positive|negative|non-?negative|non-?zero|large|small)\b|\\forall"
)
_LETTER = r"(?:[A-Za-zα-ω]|\\(?:var)?(?:{}))(?:_\w|_\{{\w+\}})?".format(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi"
    "|psi|omega|ell"
)
_TYPED_NUMBER = re.compile(r"\([A-Z]?\.?\d[\d.]*[a-z]?\)")  # of an equation
_NUMBER = r"-?[\d./]+|-?\\infty"
_PLAIN = re.compile(rf"(?:{_LETTER}|[-+|/{{}}\d.]|\\(?:infty|[dt]?frac|mathbb|[lr]vert))*")


class Role(Enum):
    EQUATION = auto()
    CONDITION = auto()
    REASON = auto()
    UNCLEAR = auto()


def is_blank(atom: Token) -> bool:
    return atom.text in (SPACE, GAP, "{}")


def is_joint(atom: Token) -> bool:
    """Whether it needs something on each side."""
    return bool(OPERATOR.fullmatch(atom.text) or RELATION.fullmatch(atom.text))


def trimmed(atoms: Atoms, also: Sequence[str] = ()) -> list[Token]:
    """Without blanks at the ends. The `{}` of `{}_2F_1` and the point of `\\right.` stay."""
    start, end = 0, len(atoms)
    while start < end and is_blank(atoms[start]):
        if atoms[start].text == "{}" and any(x.text in "_^" for x in atoms[start + 1 : start + 2]):
            break
        start += 1
    while end > start and (is_blank(atoms[end - 1]) or atoms[end - 1].text in also):
        if end > 1 and atoms[end - 2].text == r"\right":
            break
        end -= 1
    return list(atoms[start:end])


def relations(atoms: Atoms) -> list[int]:
    """Where the relations outside brackets are."""
    found, depth = [], 0
    for place, atom in enumerate(atoms):
        depth += depth_change([atom])
        found += [place] * bool(not depth and RELATION.fullmatch(atom.text))
    return found


def sides(atoms: Atoms) -> list[Atoms]:
    """What stands between the relations."""
    cuts = [-1, *relations(atoms), len(atoms)]
    return [trimmed(atoms[a + 1 : b]) for a, b in pairwise(cuts)]


def words(atoms: Atoms) -> str:
    """The atoms as a reader sees them, more or less."""
    shown = (
        f" {atom.text.partition('{')[2][:-1]} " if TEXT.match(atom.text) else atom.text
        for atom in atoms
    )
    text = written(atom._replace(text=x) for atom, x in zip(atoms, shown, strict=True))
    return " ".join(text.replace(GAP, SPACE).replace("~", SPACE).split())


def _opening_words(atoms: Atoms) -> str | None:
    """The words that the atoms start with, perhaps in brackets."""
    starts = (x for x in atoms if not is_blank(x) and x.text not in ("(", "[", r"\left"))
    first, second = next(starts, None), None
    if first and re.fullmatch(r"\\\w+\{[A-Za-z]+\}", first.text):
        second = next((x for x in atoms[atoms.index(first) + 1 :] if x.text != SPACE), None)
    if first and second and second.text in ("(", "[", "_", "^", r"\left"):
        name = words([first])  # a function, such as \text{Var}(y)
        return name if _LIMITING.match(name) or _REASON.match(name) else None
    if first and (TEXT.match(first.text) or _REFERENCE.match(first.text)):
        return words([first]).lstrip("([ ").lower()
    found = re.match(r"\\forall\b|(for|if) ", written(trimmed(atoms)[:4]))
    return found and found[0]


def pieces(atoms: Atoms, depth: int) -> Iterator[list[Token]]:
    """A column, cut after commas, at wide spaces and before words. `depth` brackets are open."""
    piece: list[Token] = []
    for place, atom in enumerate(atoms):
        if not depth and not is_blank(atom) and _starts_piece(piece, atoms[place : place + 40]):
            yield piece
            piece = []
        piece.append(atom)
        depth = max(0, depth + depth_change([atom]))
    yield piece


def _starts_piece(before: Atoms, rest: Atoms) -> bool:
    written_before = trimmed(before[-40:])
    if not written_before or is_joint(last := written_before[-1]):
        return False
    if last.text in ",;":
        return not (before[-1] is last and rest[0].text.isdigit() and _ends_in_digit(before[:-1]))
    if _is_connective(written_before):
        return False
    if is_joint(rest[0]):
        return False
    is_apart = any(x.text == GAP for x in before[-3:]) and is_blank(before[-1])
    if (said := _opening_words(rest)) is None:
        return is_apart and _opening_words(before) is None and rest[0].text not in PUNCTUATION
    is_phrase = _REASON.match(said) or _LIMITING.match(said) or _CONNECTIVE.fullmatch(said)
    return bool(is_phrase or (is_apart and _opening_words(before) is None))


def _ends_in_digit(atoms: Atoms) -> bool:
    return bool(atoms) and atoms[-1].text.isdigit()


def _is_connective(atoms: Atoms) -> bool:
    return len(atoms) == 1 and bool(TEXT.match(atoms[0].text)) and not without_connective(atoms)


def without_connective(atoms: Atoms) -> list[Token]:
    """Without an opening "and" or "hence"."""
    atoms = trimmed(atoms)
    is_one = atoms and TEXT.match(atoms[0].text) and _CONNECTIVE.fullmatch(words(atoms[:1]).lower())
    return trimmed(atoms[1:]) if is_one else atoms


def role(atoms: Atoms, equation: Atoms, is_column: bool, is_listed: bool) -> Role:
    """What the atoms are to the equation before them. If `is_listed`, a number comes next."""
    text, said = words(atoms), _opening_words(atoms)
    if said is not None:
        if _REASON.match(said):
            return Role.REASON
        is_aside = is_column or text[:1] in "([" or _REFERENCE.match(text)
        return Role.REASON if is_aside and not is_limiting(text) else Role.CONDITION
    if _TYPED_NUMBER.fullmatch(text):
        return Role.REASON
    if re.fullmatch(r"\((\w{1,3}|\*|\\ast|\\star|\\dagger)\)", text) and is_column:
        return Role.REASON
    signs = {atoms[place].text for place in relations(atoms)}
    parts = [written(side).replace(SPACE, "") for side in sides(atoms)]
    is_plain = all(map(_PLAIN.fullmatch, parts))
    if not signs or signs & {r"\in", r"\ne", r"\neq"} or (is_plain and signs != {"="}):
        return Role.CONDITION
    if signs != {"="}:
        return Role.EQUATION if is_column else Role.UNCLEAR
    names = set(re.findall(_LETTER, re.sub(r"\\[a-z]{2,}", _greek, written(equation))))
    if is_listed and re.fullmatch(_LETTER, parts[0]):
        return Role.CONDITION
    is_value = is_plain and re.fullmatch(_NUMBER, parts[-1])
    sets = parts[0] in names or (is_value and names & set(re.findall(_LETTER, parts[0])))
    return Role.UNCLEAR if sets else Role.EQUATION


def letters(atoms: Atoms) -> set[str]:
    """Those of its formulas, also in scripts and between words."""
    formulas = (
        SPACE.join(x.text.split("$")[1::2]) if TEXT.match(x.text) else x.text for x in atoms
    )
    symbols = re.findall(r"\\[A-Za-z]+|.", SPACE.join(formulas))
    return {x for x in symbols if re.fullmatch(_LETTER, x)}


def _greek(command: re.Match[str]) -> str:
    return command[0] if re.fullmatch(_LETTER, command[0]) else SPACE


def is_limiting(text: str) -> bool:
    """Whether a remark may say for which values an equation is meant."""
    text = _REFERENCE.sub("", text)
    signs = re.findall(r"\\[a-z]+|[^\w\s]", text)
    return bool(_LIMITING.search(text.lower())) or any(map(RELATION.fullmatch, signs))


def is_range(atoms: Atoms) -> bool:
    """Whether a row is a mere condition: k >= 1, or one that starts with "for"."""
    if (said := _opening_words(atoms)) is not None:
        return bool(_LIMITING.match(said) or _REASON.match(said))
    parts = [written(side).replace(SPACE, "") for side in sides(atoms)]
    letters = [part for part in parts if re.fullmatch(_LETTER, part)]
    numbers = [part for part in parts if re.fullmatch(_NUMBER, part)]
    is_bare = bool(letters and numbers) and len(letters) + len(numbers) == len(parts)
    return is_bare and all(atoms[place].text != "=" for place in relations(atoms))


def opens_condition(atoms: Atoms) -> bool:
    """Whether the atoms start with a word such as "for"."""
    return bool(_LIMITING.match(_opening_words(atoms) or ""))


def is_aside(atoms: Atoms) -> bool:
    """Whether what follows a wide space is words, a number or a condition, and no factor."""
    if _opening_words(atoms) is not None or _TYPED_NUMBER.fullmatch(text := words(atoms)):
        return True
    return atoms[0].text == "(" and is_limiting(text)
