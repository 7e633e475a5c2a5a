"""The tokens of a TeX file, each with its line, and a stream that takes tokens back."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import groupby
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

SPACE, PARAGRAPH = " ", r"\par"

_LETTERS = {False: re.compile(r"\\[A-Za-z]+"), True: re.compile(r"\\[A-Za-z@]+")}
# All of a run of prose but its last character, which tells a group from an argument.
_PROSE = re.compile(r"[^\\%${}]*(?=[^\\%${}])")
_INLINE = re.compile(r"[^\\%${}\n]*(?=[^\\%${}\n])")
_BLANK = re.compile(r"[\s\ufeff\u200b\x1a]+")
_NOTE = re.compile(r"[%\s]*(symnef(?![^\s:,])|@\s*([a-z]+))", re.IGNORECASE)


class Token(NamedTuple):
    """A character, a command, or a comment that speaks to symnef, which starts with %.

    A `frozen` command has LaTeX's meaning, whatever the document has made of its name.
    """

    text: str
    file: str
    line: int
    frozen: bool = False

    @property
    def is_command(self) -> bool:
        return self.text.startswith("\\")

    @property
    def is_note(self) -> bool:
        return self.text.startswith("%")


def written(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX on one line."""
    text: list[str] = []
    for token in tokens:
        if text and token.text[:1].isalnum() and _LETTERS[True].fullmatch(text[-1]):
            text.append(SPACE)
        text.append(token.text)
    return "".join(x if x == SPACE else "".join(run) for x, run in groupby(text)).strip()


def tokens_of(text: str, at: Token) -> list[Token]:
    """The tokens of a piece of LaTeX, all at one place."""
    return [at._replace(text=x.text) for x in iter(TexFile(at.file, text).next, None)]


class TexFile:
    """A position in the text of a file. In a package, @ is a letter."""

    def __init__(self, name: str, text: str, is_package: bool = False) -> None:
        self.name, self.at_is_letter = name, is_package
        self._text, self._at = text, 0
        self._walker = LatexWalker(text, latex_context=LatexContextDb())
        self._state = self._walker.make_parsing_state()
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def next(self) -> Token | None:
        """The next token, if there is one."""
        while True:
            start = self._at
            if blank := _BLANK.match(self._text, start):
                self._at = blank.end()
                return self._token(PARAGRAPH if blank[0].count("\n") > 1 else SPACE, start)
            if self._text[start : start + 1] not in "\\%":
                self._at += 1
                return self._token(self._text[start], start)
            try:
                found = self._walker.get_token(start, environments=False, parsing_state=self._state)
            except LatexWalkerEndOfStream:
                return None
            if found.tok == "comment":
                self._at += found.len
                if _speaks_to_us(found.arg):
                    return self._token("%" + found.arg.lstrip("% \t").strip(), start)
                continue
            word = _LETTERS[self.at_is_letter].match(self._text, start)
            self._at = word.end() if word else start + 1 + (self._text[start] == "\\")
            return self._token(self._text[start : self._at].replace("\n", SPACE), start)

    def skip_prose(self, is_inline: bool) -> None:
        """Pass over plain words at once: they are most of a document. A blank line ends a $."""
        if prose := (_INLINE if is_inline else _PROSE).match(self._text, self._at):
            self._at = prose.end()

    def skip(self, pattern: re.Pattern[str]) -> bool:
        """Pass over verbatim text, if the pattern matches here."""
        found = pattern.match(self._text, self._at)
        self._at = found.end() if found else self._at
        return found is not None

    def _token(self, text: str, start: int) -> Token:
        return Token(text, self.name, bisect_right(self._starts, start))


def _speaks_to_us(comment: str) -> bool:
    """A misspelt directive does, so that it is refused; `% @article` does not."""
    found = _NOTE.match(comment)
    if found is None or found[2] is None:
        return found is not None
    return bool(get_close_matches(found[2].lower(), ["family", "define"], cutoff=0.75))


class Stream:
    """The tokens that were put back, and then the rest of a file."""

    def __init__(self, file: TexFile) -> None:
        self.file = file
        self.pending: list[Token] = []
        self.read = 0  # the number of tokens taken from the file

    def next(self) -> Token | None:
        if self.pending:
            return self.pending.pop()
        self.read += 1
        return self.file.next()

    def put_back(self, tokens: Sequence[Token]) -> None:
        self.pending += reversed(tokens)

    def take(self, *texts: str) -> Token | None:
        """The next token after any spaces, if it is one of these, or if none is named."""
        passed: list[Token] = []
        while (token := self.next()) and (token.text == SPACE or token.is_note):
            passed.append(token)
        if token is None or (texts and token.text not in texts):
            self.put_back([*passed, token] if token else passed)
            return None
        self.put_back([x for x in passed if x.is_note])
        return token

    def argument(self) -> list[Token] | None:
        """One token, or what is in braces."""
        token = self.take()
        if token is None or token.text == "}":
            self.put_back([token] if token else [])
            return None
        return self.until("}", token) if token.text == "{" else [token]

    def optional(self) -> list[Token] | None:
        """What is in square brackets, if they come next."""
        token = self.take("[")
        return token and self.until("]", token)

    def word(self) -> str:
        """An argument that is a name."""
        return written(self.argument() or [])

    def until(self, end: str, opening: Token) -> list[Token] | None:
        """The tokens before `end` outside braces. If it never comes, nothing is taken."""
        found, depth = [], 0
        for token in self:
            if token.text == end and not depth:
                return found
            found.append(token)
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0:
                self.put_back([opening, *found])
                return None
        raise UnclosedError(opening, end)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.next, None)


class UnclosedError(Exception):
    """The file has ended before what was `opened`."""

    def __init__(self, opened: Token, end: str) -> None:
        super().__init__(f"{opened.text} has no {end}, so the rest of the file is not checked")
        self.opened = opened
