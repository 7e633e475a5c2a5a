"""One pass through a document and its files, for its displays and the comments meant for symnef."""

import os.path
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from symnef.language.drafts.expansion import ENDLESS, Expansion
from symnef.language.drafts.inputs import Inputs
from symnef.language.drafts.tex_tokens import (
    PARAGRAPH,
    SPACE,
    Stream,
    TexFile,
    Token,
    UnclosedError,
    tokens_of,
    written,
)
from symnef.runtime.errors import SymnefError

_NAMES = "equation|align|gather|multline|eqnarray|flalign|x{0,2}alignat|displaymath|dmath"
# These are displays too, so a mark must not pass over them.
_UNREAD = ("numcases", "subnumcases", "subeqnarray", "dgroup", "darray", "dseries")
_NAMES += "|IEEEeqnarray|empheq|" + "|".join(_UNREAD)
_OPENING = re.compile(rf"\\\[|\$\$|\\begin\{{(?:{_NAMES})\*?\}}")
_INPUTS = (r"\input", r"\include", r"\subfile", r"\subfileinclude")
_IMPORTS = (r"\import", r"\subimport", r"\inputfrom", r"\subinputfrom")
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}


@dataclass
class Display:
    """`kind` names its environment. `label` is that of the subequations around it."""

    opening: Token
    kind: str = ""
    label: str | None = None
    tokens: list[Token] = field(default_factory=list)
    fault: str = ""

    @property
    def is_endless(self) -> bool:
        """Whether a macro in it ran away, which may have cost more than this display."""
        return self.fault.endswith(ENDLESS)


class Note(NamedTuple):
    """A mark or a directive. It `is_beside` a display if it is in one, or on its last line."""

    token: Token
    is_beside: bool = False

    @property
    def text(self) -> str:
        return self.token.text[1:]


class Fault(NamedTuple):
    """Why a part of the document was not read. One that `is_harmless` does not fail the run."""

    token: Token
    message: str
    is_harmless: bool = False


class Scan:
    """`found` is in the order of reading."""

    def __init__(self, path: str) -> None:
        self.found: list[Display | Note | Fault] = []
        self.inputs = Inputs(path)
        self._expansion = Expansion()
        self._has_class = self._has_ended = self._has_begun = self._is_in_subequations = False
        self._label: str | None = None
        self._closed_at: tuple[str, int] | None = None
        with self.inputs.opened(path) as file:
            self._file(file)

    def _file(self, file: TexFile, part: str = "whole") -> None:
        """Read the `whole` of a file, only its `preamble`, or a `subfile` but its preamble."""
        stream, is_inline = Stream(file), False
        try:
            while not self._has_ended:
                if not stream.pending:
                    file.skip_prose(is_inline)
                token = self._expansion.next(stream)
                if token is None or token.text == r"\endinput":
                    return
                if token.text == "$" and not is_inline and _doubled(stream):
                    token = token._replace(text="$$")
                if token.text in ("$", PARAGRAPH):
                    is_inline = token.text == "$" and not is_inline
                elif token.is_note:
                    self._note(token, (token.file, token.line) == self._closed_at)
                elif _OPENING.fullmatch(token.text):
                    self._display(token, stream)
                elif token.text == r"\begin{document}":
                    if part == "preamble":
                        return
                    self._has_begun = True
                elif token.text == r"\end{document}":
                    self._has_ended = part == "whole"
                    return
                elif token.text == r"\documentclass" and self._has_begun:
                    part = "subfile"
                    self._skip_preamble(token, stream)
                elif token.is_command:
                    self._command(token, stream)
        except UnclosedError as error:
            self.found.append(Fault(error.opened, str(error)))

    def _skip_preamble(self, opening: Token, stream: Stream) -> None:
        for token in stream:
            if token.text == r"\begin" and stream.word() == "document":
                self._expansion.macros.open(r"\end{document}")
                return
            if token.is_note:
                self._note(token, False)
        raise UnclosedError(opening, r"\begin{document}")

    def _note(self, token: Token, is_beside: bool) -> None:
        if "\\" in token.text:
            stream = Stream(TexFile(token.file, ""))
            stream.put_back(tokens_of(token.text[1:], token))
            try:
                tokens = list(iter(lambda: self._expansion.next(stream), None))
                token = token._replace(text="%" + written(tokens))
            except UnclosedError:
                pass  # the reader of the text points at the brace
        self.found.append(Note(token, is_beside))

    def _command(self, token: Token, stream: Stream) -> None:
        name, text = token.text, self._expansion.text
        if macro := self._expansion.macros.get(token):
            body = written(macro.body)
            if macro.fault == ENDLESS:
                self.found.append(Fault(token, f"{name} {ENDLESS}"))
            elif _OPENING.search(body.replace("\\\\", "")):
                self.found.append(Display(token, fault=f"{name} {macro.fault}"))
            elif any(x.text in (*_INPUTS, *_IMPORTS) for x in macro.body):
                self.found.append(Fault(token, f"{name} reads a file, but {macro.fault}"))
        elif name in (r"\begin{subequations}", r"\end{subequations}"):
            self._label, self._is_in_subequations = None, "begin" in name
        elif name == r"\label" and self._is_in_subequations:
            self._label = stream.word()
        elif name in _INPUTS:
            self._input(token, text(_file_name(stream)).strip('"'), name.startswith(r"\sub"))
        elif name in _IMPORTS:
            stream.take("*")
            self._input(token, os.path.join(text(stream.argument()), text(stream.argument())), True)
        elif name in (r"\IfFileExists", r"\InputIfFileExists"):
            file, present, absent = text(stream.argument()), stream.argument(), stream.argument()
            is_there = self.inputs.find(file) is not None
            if is_there and name == r"\InputIfFileExists":
                stream.put_back(tokens_of(rf"\input{{{file}}}", token))
            stream.put_back((present if is_there else absent) or [])
        elif name in _PACKAGES:
            self._packages(token, text(stream.optional()), text(stream.argument()))

    def _packages(self, token: Token, options: str, names: str) -> None:
        """Only those beside the document are read."""
        if names == "subfiles" and token.text == r"\documentclass":
            self._input(token, options, True, "preamble")
        self._has_class |= token.text == r"\documentclass"
        for name in names.split(","):
            path = self.inputs.find(name.strip(), [_PACKAGES[token.text]])
            if path and not self.inputs.has_read(path):
                self._package(token, path)

    def _package(self, token: Token, path: str) -> None:
        """A package has no displays of the author's, and may be more than can be followed."""
        start = len(self.found)
        self._read(token, path, False, "whole")
        self.found[start:] = [x for x in self.found[start:] if not isinstance(x, Display)]

    def _input(self, token: Token, name: str, is_import: bool, part: str = "whole") -> None:
        if path := self.inputs.find(name):
            self._read(token, path, is_import, part)
        else:
            folder = self.inputs.folder or "the current folder"
            names = name if name.endswith(".tex") else f"{name}.tex or {name}"
            # A preamble may read files of the TeX distribution, and has no displays.
            is_preamble = self._has_class and not self._has_begun
            self.found.append(Fault(token, f"there is no file {names} in {folder}", is_preamble))

    def _read(self, token: Token, path: str, is_import: bool, part: str) -> None:
        is_open = False
        try:
            with self.inputs.opened(path, is_import) as file:
                is_open = True
                self._file(file, part)
        except SymnefError as error:
            if is_open or self.inputs.is_exhausted:
                raise
            self.found.append(Fault(token, str(error)))

    def _display(self, opening: Token, stream: Stream) -> None:
        display = Display(opening, opening.text[7:-1].rstrip("*"), self._label)
        end = {r"\[": r"\]"}.get(opening.text, opening.text.replace("begin", "end", 1))
        if display.kind in ("empheq", "IEEEeqnarray", "dmath"):
            stream.optional()
        if display.kind.endswith(("alignat", "empheq", "IEEEeqnarray")):
            inner = re.match("[a-z]*", stream.word())
            display.kind = inner[0] if inner and display.kind == "empheq" else display.kind
        if display.kind in _UNREAD:
            display.fault = f"{display.kind} is not read; use align or cases"
        depth = 0
        while token := self._expansion.next(stream):
            if token.text == "$" and not depth and _doubled(stream):
                token = token._replace(text="$$")
            if token.text == end:
                self._closed_at = token.file, token.line
                break
            if _OPENING.fullmatch(token.text) or token.text == r"\end{document}":
                stream.put_back(tokens_of("$$", token) if token.text == "$$" else [token])
                token = None
                break
            depth += (token.text == "{") - (token.text == "}")
            self._add(token, display, stream)
        if token is None:
            display.fault = display.fault or f"{opening.text} has no {end}"
        self.found.append(display)

    def _add(self, token: Token, display: Display, stream: Stream) -> None:
        if token.is_note:
            begun = re.sub(r"\\label\{.*?\}", "", written(display.tokens)).strip()
            self._note(token, bool(begun))
            return
        if macro := self._expansion.macros.get(token):
            if not display.is_endless:
                display.fault = f"{token.text} {macro.fault or 'lacks an argument'}"
        elif token.text == r"\input":
            path = self.inputs.find(self._expansion.text(_file_name(stream)))
            self.inputs.paths += [path] if path else []
            display.fault = display.fault or r"\input is not followed inside a display"
        display.tokens.append(token._replace(text=SPACE) if token.text == PARAGRAPH else token)


def _doubled(stream: Stream) -> bool:
    """Take a second dollar sign, if it comes at once."""
    token = stream.next()
    if token and token.text != "$":
        stream.put_back([token])
    return token is not None and token.text == "$"


def _file_name(stream: Stream) -> list[Token] | None:
    """In braces or, as plain TeX has it, up to a space."""
    if brace := stream.take("{"):
        return stream.until("}", brace)
    name = [first] if (first := stream.take()) else []
    while (token := stream.next()) and token.text not in " }" and token.text[0] not in "\\%":
        name.append(token)
    stream.put_back([token] if token else [])
    return name
