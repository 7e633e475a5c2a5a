"""The rows and columns of a display, without what only lays it out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from symnef.language.drafts.scanning import Display
from symnef.language.drafts.tex_tokens import SPACE, Stream, TexFile, Token, written
from symnef.language.latex.symbols import REASON

GAP = r"\quad"
RELATION = re.compile(
    r"[=<>≤≥≠⩽⩾≈≡]|[:<>]=|\\([lg]eq?q?|[lg]eqslant|[lg]t|neq?|equiv|approx|simeq|sim|cong|asymp"
    r"|propto|lesssim|gtrsim|ll|gg|coloneqq?|eqqcolon|triangleq|doteq|in|to|subseteq|subset)"
    r"|\\(overset|stackrel|underset)\{.*\}\{(=|<|>|\\[lg]eq?)\}"
)
TEXT = re.compile(r"\\(?:text(?:rm|it|normal|up|sf|bf)?|mbox|hbox|emph)\b")

_WIDE = (r"\quad", r"\qquad", r"\hfill")
_NARROW = ("~", r"\,", r"\;", r"\:", r"\!", r"\ ", r"\enspace")
_IDLE = r"nonumber notag qedhere displaystyle allowdisplaybreaks allowbreak nobreak xspace"
_IDLE += " IEEEnonumber IEEEyesnumber protect relax"
_WITH_OPTION = (r"\displaybreak", r"\MoveEqLeft")
_WITH_ARGUMENT = (r"\vspace", r"\phantom", r"\hphantom", r"\vphantom", r"\footnote")
_BETWEEN_ROWS = (r"\intertext", r"\shortintertext", r"\noalign")
_AROUND = (r"\lefteqn", r"\shoveleft", r"\shoveright", r"\ensuremath")
_BLOCK = re.compile(r"\\(begin|end)\{(split|aligned|alignedat|gathered|multlined)\}")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_LENGTH = re.compile(r"[-+]?\s*(?:[\d.,]+\s*(?:[a-z]{2}\b|\\)|\\[a-z]*(?:skip|jot|len|sep)).*")


@dataclass
class Row:
    """The atoms of each cell. An atom is a token, or all of a group or of an inner environment.

    A row that `closes` a block is what follows `\\end{aligned}`, with the number of its first row.
    """

    kind: str
    cells: list[list[Token]] = field(default_factory=lambda: [[]])
    label: str | None = None
    tag: Token | None = None
    closes: int | None = None


def depth_change(atoms: Sequence[Token]) -> int:
    """How many more brackets open than close."""
    texts = [atom.text for atom in atoms]
    opened = sum(map(texts.count, ("(", "[", r"\{", r"\lbrace", r"\langle")))
    return opened - sum(map(texts.count, (")", "]", r"\}", r"\rbrace", r"\rangle")))


def rows_of(display: Display) -> list[Row]:
    """The rows, with those of `split` and `aligned` among them."""
    stream = Stream(TexFile("", ""))
    stream.put_back(display.tokens)
    rows, blocks = [Row(display.kind)], [(0, display.kind)]
    for token in stream:
        row, text = rows[-1], token.text
        cell, block = row.cells[-1], _BLOCK.fullmatch(text)
        if text in ("\\\\", r"\cr", *_BETWEEN_ROWS):
            _skip_break(token, stream)
            rows.append(Row(blocks[-1][1]))
        elif text == "&":
            row.cells.append([])
        elif text == r"\label":
            row.label = stream.word()
        elif text == r"\tag":
            stream.take("*")
            row.tag = token._replace(text=stream.word())
        elif text in (r"\eqno", r"\leqno"):
            number = written(stream)
            row.tag = token._replace(text=_LABEL.sub("", number))
            row.label = next(iter(_LABEL.findall(number)), row.label)
        elif block and block[1] == "end" and len(blocks) > 1:
            rows.append(Row(blocks[-2][1], closes=blocks.pop()[0]))
        elif block and block[1] == "begin" and not depth_change(cell):
            _skip_options(block[2], stream)
            row.kind, row.closes = block[2], None
            blocks.append((len(rows) - 1, block[2]))
        else:
            _add(token, stream, cell)
    return rows


def _skip_break(token: Token, stream: Stream) -> None:
    if token.text in _BETWEEN_ROWS:
        stream.argument()
        return
    stream.take("*")
    if bracket := stream.take("["):
        inside = stream.until("]", bracket) if any(x.text == "]" for x in stream.pending) else None
        if inside is None or not _LENGTH.fullmatch(written(inside)):
            closing = [] if inside is None else [*inside, bracket._replace(text="]")]
            stream.put_back([bracket, *closing])


def _skip_options(name: str, stream: Stream) -> None:
    while option := re.match(r"\s*\[[tbc]\]", "".join(x.text for x in stream.pending[:-6:-1])):
        del stream.pending[-option.end() :]
    if name == "alignedat":
        stream.argument()


def _add(token: Token, stream: Stream, cell: list[Token]) -> None:
    """Add the atom that starts here, if it is one."""
    text = token.text
    if token.is_command and text[1:] in _IDLE.split():
        return
    if text in _WITH_OPTION:
        stream.optional()
    elif text in (*_WITH_ARGUMENT, r"\hspace"):
        stream.take("*")
        stream.argument()
        cell.append(token._replace(text=GAP if text == r"\hspace" else SPACE))
    elif text in (*_AROUND, r"\boxed", "{"):
        inside = (stream.until("}", token) if text == "{" else stream.argument()) or []
        is_first = all(x.text in (SPACE, GAP) for x in cell)
        if text in _AROUND or (is_first and _has_relation(inside)):
            stream.put_back(inside)
        elif inside or not _follows_relation(cell, stream):
            cell.append(token._replace(text=f"{text.rstrip('{')}{{{_inner(inside)}}}"))
    elif text in (r"\overset", r"\stackrel", r"\underset"):
        reason, sign = stream.word(), stream.word()
        is_plain = RELATION.fullmatch(sign) and REASON.fullmatch(reason)
        cell.append(token._replace(text=sign if is_plain else f"{text}{{{reason}}}{{{sign}}}"))
    elif TEXT.match(text) or text in (r"\eqref", r"\ref", r"\cref", r"\Cref"):
        cell.append(token._replace(text=f"{text}{{{_padded(stream.argument() or [])}}}"))
    elif text.startswith(r"\begin{"):
        cell.append(token._replace(text=written(_environment(token, stream))))
    elif text == "." and (start := _start_of_cases(cell)) is not None:
        cell[start:] = [cell[start]._replace(text=written([*cell[start:], token]))]
    elif text == "=" and cell and cell[-1].text in (":", "<", ">"):
        cell[-1] = cell[-1]._replace(text=cell[-1].text + text)
    else:
        cell.append(
            token._replace(text=GAP if text in _WIDE else SPACE if text in _NARROW else text)
        )


def _start_of_cases(cell: Sequence[Token]) -> int | None:
    r"""Where the \left\{ is, if the cell ends with that, an array and \right."""
    last = [(n, x.text) for n, x in enumerate(cell) if x.text != SPACE][-4:]
    found = re.fullmatch(
        r"\\left\\(\{|lbrace)\\begin\{array\}.*\\right", "".join(x for _, x in last)
    )
    return last[0][0] if found else None


def _has_relation(inside: Sequence[Token]) -> bool:
    """Whether braces hold a whole equation, as those of a box do."""
    depth = 0
    for token in inside:
        depth += (token.text == "{") - (token.text == "}") + depth_change([token])
        if not depth and RELATION.fullmatch(token.text):
            return True
    return False


def _follows_relation(cell: Sequence[Token], stream: Stream) -> bool:
    """Whether empty braces only make room, as in `={}&`, and carry no index."""
    last = next((x.text for x in reversed(cell) if x.text != SPACE), "")
    return bool(RELATION.fullmatch(last)) and not any(x.text in "_^" for x in stream.pending[-1:])


def _inner(tokens: Sequence[Token]) -> str:
    return re.sub(r"\\(?:ensuremath|xspace)\b\s*", "", written(tokens))


def _padded(tokens: Sequence[Token]) -> str:
    """Text keeps the spaces at its ends."""
    ends = ["".join(x.text for x in end if x.text == SPACE) for end in (tokens[:1], tokens[-1:])]
    return _inner(tokens).join(ends)


def _environment(opening: Token, stream: Stream) -> list[Token]:
    tokens, depth = [opening], 1
    while depth and (token := stream.next()):
        tokens.append(token)
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
    return tokens
