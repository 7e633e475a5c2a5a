"""The commands that a document defines for itself, and what they stand for."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from symnef.language.drafts.tex_tokens import SPACE, Stream, Token, tokens_of, written

# What a command does with these depends on the state of TeX.
_PROGRAMMING = re.compile(
    r"\\(if(?!f$).*|@if.*|If[A-Z].*|expandafter|csname|futurelet|noexpand|loop|@for|foreach)"
)
_TWO_MEANINGS = "has two definitions, and only TeX can tell which one holds"
_NOT_SIMPLE = "is not defined by plain substitution"


@dataclass(frozen=True)
class Macro:
    """`defaults` has an entry for each argument: None if it is required.

    A macro with a `fault` is never expanded. One that `is_delimiter` may have a star or a size.
    """

    body: Sequence[Token] = ()
    defaults: Sequence[Sequence[Token] | None] = ()
    fault: str = ""
    is_delimiter: bool = False

    @property
    def meaning(self) -> object:
        """It is equal for two definitions that say the same."""
        return written(self.body), [x and written(x) for x in self.defaults], self.fault

    def expanded(self, use: Token, stream: Stream, most: int) -> list[Token] | None:
        """What it stands for, cut off beyond `most` tokens; None if an argument is missing."""
        if self.is_delimiter:
            stream.take("*")
            stream.optional()
        arguments: dict[str, Sequence[Token]] = {}
        for number, default in enumerate(self.defaults, 1):
            given = stream.argument() if default is None else stream.optional()
            if given is None and default is None:
                return None
            arguments[str(number)] = _moved(default or (), use) if given is None else given
        found: list[Token] = []
        body = iter(_moved(self.body, use))
        for token in body:
            after = next(body, token) if token.text == "#" else token
            found += arguments.get(after.text, [after]) if token.text == "#" else [token]
            if len(found) > most:
                break
        return found


def _moved(tokens: Sequence[Token], use: Token) -> list[Token]:
    return [Token(token.text, use.file, use.line, token.frozen) for token in tokens]


@dataclass
class _Scope:
    """A group, which restores `earlier` meanings; or a stretch that TeX may or may not read."""

    closer: str
    is_doubtful: bool
    earlier: dict[str, Macro | None] = field(default_factory=dict)


class Macros:
    r"""The definitions in force. Those of an environment are named `\begin{x}` and `\end{x}`."""

    def __init__(self) -> None:
        self._known: dict[str, Macro] = {}
        self._scopes: list[_Scope] = []
        self._is_global = False

    def get(self, token: Token) -> Macro | None:
        return None if token.frozen else self._known.get(token.text)

    def open(self, closer: str, is_doubtful: bool = False) -> None:
        self._scopes.append(_Scope(closer, is_doubtful))

    def close(self, closer: str) -> None:
        """End the innermost scope that ends in this way."""
        for place in range(len(self._scopes) - 1, max(-1, len(self._scopes) - 9), -1):
            if self._scopes[place].closer == closer:
                scope = self._scopes.pop(place)
                for name, earlier in scope.earlier.items():
                    now = self._known.pop(name, None)
                    self._known |= {name: earlier} if earlier else {}
                    if scope.is_doubtful and now:
                        self._set(name, _either(earlier, now))
                return

    def define(self, command: Token, stream: Stream) -> bool:
        """Read a definition, if this command starts one."""
        if command.text == r"\global":
            self._is_global = True
        elif reader := _READERS.get(command.text):
            self._is_global |= command.text in (r"\gdef", r"\xdef")
            reader(self, command, stream)
        self._is_global &= command.text in (r"\global", r"\long", SPACE)
        return command.text in _READERS

    def spoil(self, name: str, fault: str) -> None:
        """Expand this macro no more."""
        self._known[name] = Macro(fault=fault)

    def _set(self, name: str, macro: Macro | None) -> None:
        if self._is_global:
            for scope in self._scopes:
                if scope.is_doubtful:
                    scope.earlier.setdefault(name, self._known.get(name))
                else:
                    scope.earlier.pop(name, None)
        elif self._scopes:
            self._scopes[-1].earlier.setdefault(name, self._known.get(name))
        self._known.pop(name, None)
        self._known |= {name: macro} if macro else {}

    def _store(self, command: Token, name: str, macro: Macro) -> None:
        earlier, verb = self._known.get(name), command.text.lower()
        if not (earlier and verb.startswith(r"\provide")):
            self._set(name, _either(earlier, macro) if verb.startswith(r"\new") else macro)

    def _command(self, command: Token, stream: Stream) -> None:
        stream.take("*")
        name, defaults = stream.word(), _counted(stream)
        self._store(command, name, _plain(stream.argument(), defaults))

    def _document_command(self, command: Token, stream: Stream) -> None:
        name, defaults = stream.word(), _specified(stream, command)
        self._store(command, name, _plain(stream.argument(), defaults))

    def _environment(self, command: Token, stream: Stream) -> None:
        stream.take("*")
        name = stream.word()
        defaults = _specified(stream, command) if "Document" in command.text else _counted(stream)
        self._store(command, rf"\begin{{{name}}}", _plain(stream.argument(), defaults))
        self._store(command, rf"\end{{{name}}}", _plain(stream.argument(), []))

    def _operator(self, command: Token, stream: Stream) -> None:
        stream.take("*")
        name, body = stream.word(), stream.argument() or []
        has_font = written(body).lstrip("{").startswith("\\")
        head = tokens_of(r"\mathop{" if has_font else r"\operatorname{", command)
        tail = tokens_of("}", command)
        self._set(name, _plain([*head, *body, *tail], []))

    def _delimiter(self, command: Token, stream: Stream) -> None:
        name, left, right = stream.word(), stream.word(), stream.word()
        body = tokens_of(rf"\left{left} #1\right{right} ", command)
        self._set(name, Macro(body, [None], is_delimiter=True))

    def _def(self, command: Token, stream: Stream) -> None:
        name, pattern = stream.take(), []
        while (token := stream.next()) and token.text not in "{}":
            pattern.append(token)
        stream.put_back([token] if token else [])
        text = written(pattern)
        is_simple = "#1#2#3#4#5#6#7#8#9".startswith(text) and command.text[1] not in "ex"
        macro = _plain(stream.argument(), [None] * text.count("#") if is_simple else None)
        if name and name.is_command and name.text != r"\csname":
            self._set(name.text, macro)

    def _let(self, command: Token, stream: Stream) -> None:
        name = stream.word()
        stream.take("=")
        meaning = stream.take()
        if meaning and meaning.text == "{" and command.text != r"\let":
            meaning = next(iter(stream.until("}", meaning) or []), None)
        if meaning is None or name == r"\csname":
            return
        if meaning.text in (r"\relax", r"\undefined", r"\@undefined"):
            self._set(name, None)
        else:
            self._set(name, self.get(meaning) or Macro([meaning._replace(frozen=True)]))

    def _other(self, command: Token, stream: Stream, arguments: int, form: str = "{}") -> None:
        stream.take("*")
        name, body = stream.word(), []
        for _ in range(arguments):
            _counted(stream)
            body += stream.argument() or []
        self._set(form.format(name), Macro(body, fault=_NOT_SIMPLE))


def _either(earlier: Macro | None, later: Macro) -> Macro:
    is_same = earlier is None or earlier.meaning == later.meaning
    return later if is_same else Macro(later.body, fault=_TWO_MEANINGS)


def _plain(body: list[Token] | None, defaults: Sequence[Sequence[Token] | None] | None) -> Macro:
    if body is None or defaults is None or any(_PROGRAMMING.fullmatch(x.text) for x in body):
        return Macro(body or (), fault=_NOT_SIMPLE)
    return Macro(body, defaults)


def _counted(stream: Stream) -> list[Sequence[Token] | None] | None:
    """The arguments that `[2][default]` declares."""
    count = written(stream.optional() or []) or "0"
    default = stream.optional()
    return [default, *[None] * 8][: int(count)] if re.fullmatch("[0-9]", count) else None


def _specified(stream: Stream, at: Token) -> list[Sequence[Token] | None] | None:
    """The arguments that `{O{default} m}` declares."""
    found = re.findall(r"O\s*\{([^{}]*)\}|([^\s+])", stream.word())
    if any(letter not in ("", "m") for _, letter in found):
        return None
    return [None if letter else tokens_of(default, at) for default, letter in found]


_KINDS: list[tuple[Callable[[Macros, Token, Stream], None], str]] = [
    (Macros._command, "newcommand renewcommand providecommand DeclareRobustCommand"),
    (Macros._command, "newrobustcmd renewrobustcmd providerobustcmd"),
    (Macros._document_command, "NewDocumentCommand RenewDocumentCommand"),
    (Macros._document_command, "ProvideDocumentCommand DeclareDocumentCommand"),
    (Macros._environment, "newenvironment renewenvironment"),
    (Macros._environment, "NewDocumentEnvironment RenewDocumentEnvironment"),
    (Macros._operator, "DeclareMathOperator"),
    (Macros._delimiter, "DeclarePairedDelimiter"),
    (Macros._def, "def gdef edef xdef"),
    (Macros._let, "let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy"),
    (partial(Macros._other, arguments=1), "appto preto apptocmd pretocmd g@addto@macro"),
    (partial(Macros._other, arguments=2), "patchcmd"),
    (partial(Macros._other, arguments=3), "DeclarePairedDelimiterX"),
    (partial(Macros._other, arguments=5), "DeclarePairedDelimiterXPP"),
    (partial(Macros._other, arguments=1, form=r"\begin{{{}}}"), "NewEnviron RenewEnviron"),
]
_READERS = {f"\\{name}": reader for reader, names in _KINDS for name in names.split()}
