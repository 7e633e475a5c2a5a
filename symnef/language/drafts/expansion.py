"""The tokens that TeX would typeset: macros are expanded, and what is hidden is left out."""

import re

from symnef.language.drafts.macros import Macro, Macros
from symnef.language.drafts.tex_tokens import SPACE, Stream, Token, UnclosedError, written
from symnef.runtime.errors import TooLargeError

# The tokens that one use of a macro may give, and that all of a document's may.
MAX_EXPANSION, MAX_EXPANSIONS = 20_000, 2_000_000
ENDLESS = f"expands without end, or to more than {MAX_EXPANSION} tokens"

_VERBATIM = "verbatim Verbatim BVerbatim LVerbatim lstlisting minted comment filecontents alltt"
_DECLARES_VERBATIM = (r"\excludecomment", r"\lstnewenvironment", r"\DefineVerbatimEnvironment")
_DELIMITED = r"([^\s{])[^\n]*?\1"
_BRACED = r"\{(?:[^{}\n]|\{[^{}\n]*\})*\}"
_OPTIONS = r"(?:\[[^\]\n]*\])?"
_INLINE_VERBATIM = {
    r"\verb": re.compile(r"\*?(\S)[^\n]*?\1"),
    r"\Verb": re.compile(rf"\*?{_OPTIONS}{_DELIMITED}"),
    r"\lstinline": re.compile(rf"{_OPTIONS}(?:{_BRACED}|{_DELIMITED})"),
    r"\mintinline": re.compile(rf"{_OPTIONS}{_BRACED}(?:{_BRACED}|{_DELIMITED})"),
    r"\url": re.compile(_BRACED),
    r"\href": re.compile(_BRACED),
}
# These look at the next tokens, and do not expand them.
_OPERANDS = {r"\ifx": 2, r"\ifdefined": 1, r"\string": 1, r"\meaning": 1, r"\noexpand": 1}
_TESTS = re.compile(r"\\if(x|defined|num|dim|case|odd|cat|csname|[mvh]mode|inner)?")
# These take their arguments before a macro among them is expanded: \frac\half 2.
_TAKES_TWO = re.compile(r"\\[dtc]?frac|\\[dt]?binom")


class Expansion:
    """The state of TeX that lasts from file to file."""

    def __init__(self) -> None:
        self.macros = Macros()
        self._verbatim = {name + star for name in _VERBATIM.split() for star in ("", "*")}
        self._switches: dict[str, bool | None] = {r"\iftrue": True, r"\iffalse": False}
        self._branches: list[bool] = []  # for each open conditional, whether it was decided
        self._previous = SPACE
        self._use: Token | None = None
        self._read_before = self._spent = self._spent_in_all = 0

    def next(self, stream: Stream) -> Token | None:
        r"""The next token. `\begin{x}` is one, and so is `\end{x}`."""
        while True:
            if not stream.pending:
                self._use, self._spent, self._read_before = None, 0, stream.read
            if (token := stream.next()) is None:
                return None
            if token.text in (r"\begin", r"\end"):
                token = token._replace(text=f"{token.text}{{{self.text(stream.argument())}}}")
            if not (token.is_command and self._obeyed(token, stream)):
                self._group(token)
                self._previous = token.text
                return token

    def text(self, tokens: list[Token] | None) -> str:
        """A name, such as that of a file, in which macros without arguments are expanded."""
        tokens = tokens or []
        for _ in range(8):
            found = [(x, self.macros.get(x)) for x in tokens[:500]]
            if not any(macro for _, macro in found):
                break
            tokens = [y for x, m in found for y in (m.body if m and not m.defaults else [x])]
        return written(tokens)

    def _obeyed(self, token: Token, stream: Stream) -> bool:
        """Carry out a command, if it is one that leaves no token of its own."""
        name = token.text
        if macro := self.macros.get(token):
            return self._expanded(token, macro, stream)
        if self.macros.define(token, stream) or self._conditional(token, stream):
            return True
        if name.startswith(r"\begin{") and name[7:-1] in self._verbatim:
            self._skip_environment(token, stream)
        elif name in _DECLARES_VERBATIM:
            self._verbatim.add(stream.word())
        elif name == r"\includecomment":
            self._verbatim.discard(stream.word())
        elif name in (r"\makeatletter", r"\makeatother"):
            stream.file.at_is_letter = name == r"\makeatletter"
        elif name == r"\AtBeginDocument":
            stream.put_back(stream.argument() or [])
        else:
            if name in _INLINE_VERBATIM and not stream.pending:
                stream.file.skip(_INLINE_VERBATIM[name])
            elif _TAKES_TWO.fullmatch(name):
                self._brace_macros(token, stream)
            for _ in range(_OPERANDS.get(name, 0)):
                stream.take()
            return False
        return True

    def _expanded(self, token: Token, macro: Macro, stream: Stream) -> bool:
        if macro.fault:
            return False
        self._use = use = self._use or token
        found = macro.expanded(token, stream, self._room(stream) + 10 * MAX_EXPANSION)
        if found is None:
            return False
        self._spent += len(found) + 1
        self._spent_in_all += len(found) + 1
        if self._spent_in_all > MAX_EXPANSIONS:
            raise TooLargeError(
                f"{use.file}:{use.line}: the document's macros expand to too much: "
                f"the limit is {MAX_EXPANSIONS} tokens"
            )
        if self._room(stream) < 0:
            stream.pending[:] = [x for x in stream.pending if x.is_note and x.line != token.line]
            self.macros.spoil(token.text, ENDLESS)
            return False
        if token.text.startswith(r"\begin{"):
            self.macros.open(r"\end" + token.text.removeprefix(r"\begin"))
        elif token.text.startswith(r"\end{"):
            self.macros.close(token.text)
        stream.put_back(found)
        return True

    def _room(self, stream: Stream) -> int:
        """A macro may be wrapped around a long text, which then is not its own doing."""
        return MAX_EXPANSION + 8 * (stream.read - self._read_before) - self._spent

    def _brace_macros(self, command: Token, stream: Stream) -> None:
        opening, closing = command._replace(text="{"), command._replace(text="}")
        arguments = [stream.argument(), stream.argument()]
        stream.put_back([x for a in arguments if a is not None for x in (opening, *a, closing)])

    def _group(self, token: Token) -> None:
        text = token.text
        if text == "{":
            # A command that is not known may drop its argument, or use it later.
            self.macros.open("}", self._previous in "]}" or self._previous.startswith("\\"))
        elif text == r"\begingroup" or text.startswith(r"\begin{"):
            self.macros.open(text.replace("begin", "end", 1))
        elif text in ("}", r"\endgroup") or text.startswith(r"\end{"):
            self.macros.close(text)

    def _skip_environment(self, opening: Token, stream: Stream) -> None:
        end = opening.text.replace("begin", "end", 1)
        while stream.pending:
            if stream.pending.pop().text == r"\end" and stream.word() == end[5:-1]:
                return
        if not stream.file.skip(re.compile(r".*?\\end\s*" + re.escape(end[4:]), re.DOTALL)):
            raise UnclosedError(opening, end)

    def _conditional(self, token: Token, stream: Stream) -> bool:
        """Take the branch that holds. If only TeX can tell, both are read, and neither is sure."""
        name = token.text
        if name == r"\newif":
            self._switches[stream.word()] = False
            return True
        setting = re.fullmatch(r"\\(.+)(true|false)", name)
        if setting and (switch := rf"\if{setting[1]}") in self._switches:
            self._switches[switch] = (setting[2] == "true") if all(self._branches) else None
            return True
        if self._opens_conditional(token, stream):
            holds = False if name == r"\if" and stream.take("0") else self._switches.get(name)
            if holds is None:
                self.macros.open(r"\fi", is_doubtful=True)
            if holds is not False or self._skip_branch(token, stream) == r"\else":
                self._branches.append(holds is not None)
            return holds is not None
        if name not in (r"\else", r"\or", r"\fi") or not self._branches:
            return False
        if is_decided := self._branches.pop():
            if name == r"\else":
                self._skip_branch(token, stream)
        else:
            self.macros.close(r"\fi")
            if name != r"\fi":
                self._branches.append(False)
                self.macros.open(r"\fi", is_doubtful=True)
        return is_decided

    def _opens_conditional(self, token: Token, stream: Stream) -> bool:
        name = token.text
        if name in self._switches or _TESTS.fullmatch(name):
            return True
        if macro := self.macros.get(token):
            return len(macro.body) == 1 and macro.body[0].text in self._switches
        if not name.startswith(r"\if") or name == r"\iff":
            return False
        brace = stream.take("{")  # as after \ifthenelse, which has no \fi
        stream.put_back([brace] if brace else [])
        return brace is None

    def _skip_branch(self, opening: Token, stream: Stream) -> str:
        depth = 0
        for token in stream:
            if token.text in (r"\else", r"\fi") and not depth:
                return token.text
            if token.text == r"\newif":
                stream.take()
            elif token.is_command:
                depth += self._opens_conditional(token, stream) - (token.text == r"\fi")
        raise UnclosedError(opening, r"\fi")
