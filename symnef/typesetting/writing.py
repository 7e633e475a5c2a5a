"""A syntax tree in LaTeX, with the fewest brackets with which it is read back as the same.

Each function is spelled by the template in its record.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from symnef.definitions.registry import DEFINITIONS
from symnef.language.spelling import as_typed, is_letter
from symnef.language.syntax import Node
from symnef.language.variables import INFINITE
from symnef.render.latex_math import SIGNS, UNBROKEN, Latex, needs_dot
from symnef.render.latex_text import escaped, symbol_name
from symnef.render.latex_width import width
from symnef.typesetting.trees import Foreign, called, node, whole

# How tightly a formula holds together. One that is `_OPEN`, as a \sum is, would take in a factor
# that followed it; one that is `_RAISED` ends in a power, a subscript or the like.
_SUM, _OPEN, _PRODUCT, _RAISED, _ATOM = range(5)

_NAMES = {**dict.fromkeys(INFINITE, r"\infty"), "...": r"\dots"}
# In a bracket after a_k, only a number or one of these is plainly an argument.
_USUAL_ARGUMENTS = {"a": {"v", "v2", "m"}, "a_hat": {"v", "v2", "m"}, "cumulant": {"mu", "x"}}
_OPERATORS = ("sum", "prod", "integrate", "diff", "coeff")
_BINDERS = ("sum", "prod", "integrate", "coeff")
_POLYNOMIALS = {"He", *"CHKLMPQ"}
_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
# Before a bracket, these are always factors, and those may be taken for functions.
_MULTIPLIERS = ("k", "l", "mu", "pi", "e")
_CALLABLE = re.compile("[A-Zacfpz]|tau|psi|gamma|zeta|delta|kappa|rho|[A-Z][a-z]+")
_TALL = re.compile(r"\\(frac|binom|genfrac|sum|prod|int|atop|Bigl)\b|\\(sum|prod|int)_")
_STARTS_WITH_BRACKET = re.compile(r"(\\Bigl|\\left)?[(\[]")
_PLACE = re.compile(r"#([1-9])")
_ROOM_IN_A_SCRIPT, _SHORT = 0.5, 16


class _Set(NamedTuple):
    """Some LaTeX. If it `may_call`, a bracket after it could be read as holding its arguments.

    A product or a power has the base of its `last_factor`.
    """

    latex: str
    tightness: int = _ATOM
    may_call: bool = False
    last_factor: str = ""


class _Names(NamedTuple):
    """The user's `own` functions, and the variables that are plainly `multipliers` or are `italic`.

    No function of the language is set by a letter that is `taken`.
    """

    own: Collection[str]
    multipliers: Collection[str]
    italic: Collection[str]
    taken: Collection[str]


def typeset(tree: Node, notation: Latex = UNBROKEN, own: Collection[str] = ()) -> str:
    r"""A statement, a relation or an expression. `own` are the names of the user's functions.

    >>> from symnef.language.statements import Typed
    >>> print(typeset(Typed.parse("E[p(k, y)/(k!)] <= (x^(1/2)) for k odd").root))
    \mathbb{E}\Bigl[\frac{p_{k}(y)}{k!}\Bigr] \le x^{1/2} \quad \text{for } k \text{ odd}
    """
    called_here = tree.texts("call")
    multipliers = {
        name
        for name in (*_MULTIPLIERS, *_standing_alone(tree))
        if is_letter(name) and name[-1].isalpha() and not _CALLABLE.fullmatch(name)
    }
    variables = tree.texts("name")
    numbered = {name: name.partition("_")[0] for name in variables if "_" in name}
    italic = {name for name in variables if _is_misread(name, tree) or numbered.get(name) in own}
    taken = {*own, *_POLYNOMIALS.intersection(numbered.values()), *variables & {"rho"}}
    names = _Names(own, multipliers - {*own, *called_here}, italic, taken)
    latex = _Writer(notation, names).set(tree).latex
    # Text with no backslash is read as typed text.
    return rf"\displaystyle {latex}" if tree.kind == "statement" and "\\" not in latex else latex


def _standing_alone(tree: Node) -> Iterator[str]:
    """The names that somewhere have no factor after them, and so are plainly variables."""
    for x in tree.walk():
        if x.kind in ("sum", "relation", "call"):
            yield from (part.text for part in x.parts if part.kind == "name")


def _is_misread(name: str, tree: Node) -> bool:
    r"""Whether a variable needs \mathit, because its usual look means something else here."""
    calls = tree.texts("call")
    match name:
        case "i":  # the imaginary unit
            return _is_free(tree, name)
        case "d":  # a differential
            return "integrate" in calls
        case "V":  # V(mu)
            return not calls.isdisjoint({"p", "tau", "diff"})
        case _:  # a cumulant, Kronecker's delta, or a Greek letter that looks Latin
            is_latin = re.fullmatch(r"\\mathrm\{.\}|o", _name(name)) and len(name) > 1
            return bool(is_latin or re.fullmatch(r"kappa_\d+|delta_\d\d", name))


def _is_free(tree: Node, name: str) -> bool:
    if (
        tree.kind == "call"
        and tree.text in _BINDERS
        and tree.parts[1:]
        and _is(tree.parts[1], name)
    ):
        return any(_is_free(x, name) for x in tree.parts[2:])
    return _is(tree, name) or any(_is_free(x, name) for x in tree.parts)


def _bare(tree: Node) -> Node:
    while tree.kind == "group" or (tree.kind in ("product", "sum") and len(tree.parts) == 1):
        tree = tree.parts[0]
    return tree


def _is(tree: Node, text: str) -> bool:
    return (tree := _bare(tree)).kind in ("name", "number") and tree.text == text


def _fractions(factors: Sequence[Node]) -> Iterator[tuple[list[Node], list[Node]]]:
    """The factors in runs, each with the divisors that follow it."""
    above, below = list[Node](), list[Node]()
    for factor in factors:
        if factor.kind == "reciprocal":
            below.append(factor.parts[0])
            continue
        if below:
            yield above, below
            above, below = [], []
        above.append(factor)
    yield above, below


def _name(name: str) -> str:
    return _NAMES.get(name.lower()) or symbol_name(name)


def _together(latex: str) -> str:
    """No line ends inside a short argument, such as n + 1."""
    return re.sub(r"\n([-+]) ", r" \1\\nobreak ", latex) if len(latex) <= _SHORT else latex


class _Writer:
    def __init__(self, notation: Latex, names: _Names, is_script: bool = False) -> None:
        self._notation, self._names, self._is_script = notation, names, is_script
        self._gap = " " if notation is UNBROKEN else "\n"

    def _unbroken(self, is_script: bool = False) -> "_Writer":
        """For what stands in braces, where no line can end."""
        return _Writer(UNBROKEN, self._names, is_script or self._is_script)

    def _fits(self, latex: str, share: float = 1) -> bool:
        return self._notation is UNBROKEN or width(latex) <= share * self._notation.room

    def _enclosed(self, inner: str, left: str = "(", right: str = ")") -> str:
        if _TALL.search(inner) and not self._is_script:
            return rf"\Bigl{left}{inner}\Bigr{right}"
        return f"{left}{_together(inner)}{right}"

    def _at_least(self, found: _Set, tightness: int) -> _Set:
        return found if found.tightness >= tightness else _Set(self._enclosed(found.latex))

    def _listed(self, trees: Sequence[Node]) -> str:
        return f",{self._gap}".join(self.set(x).latex for x in trees)

    def set(self, tree: Node) -> _Set:
        tree = _bare(tree)
        match tree.kind:
            case "number":
                latex = self._notation.decimal(tree.text.rstrip("."))
                return _Set(latex, _PRODUCT if "e" in tree.text.lower() else _ATOM)
            case "name":
                latex = _name(tree.text)
                if tree.text in self._names.italic:
                    latex = r"\mathit{" + tree.text.replace("_", r"\_") + "}"
                tightness = _RAISED if "^" in latex or latex.endswith("'") else _ATOM
                return _Set(latex, tightness, tree.text not in self._names.multipliers)
            case "negative":
                return _Set("-" + self._at_least(self.set(tree.parts[0]), _OPEN).latex, _SUM)
            case "sum":
                return _Set(self._notation.sum([self.set(x).latex for x in tree.parts]), _SUM)
            case "product":
                return self._product(tree.parts)
            case "power":
                return self._power(*map(_bare, tree.parts))
            case "call":
                return self._call(tree)
            case "expectation":
                y, law = (self._unbroken(True).set(x).latex for x in tree.parts[1:])
                body = self._enclosed(self.set(tree.parts[0]).latex, "[", "]")
                return _Set(rf"\mathbb{{E}}_{{{y} \sim {law}}}{body}")
            case "cases":
                yes, condition, no = (self.set(x).latex for x in tree.parts)
                words = rf"{yes} \text{{ if }} {condition},{self._gap}\text{{ else }} {no}"
                return _Set(self._enclosed(words))
            case "at":
                body, place = self.set(tree.parts[0]), self._unbroken(True).set(tree.parts[1])
                return _Set(f"{self._enclosed(body.latex, '[', ']')}_{{{place.latex}}}")
            case "foreign":
                assert isinstance(tree, Foreign)
                return _Set(self._notation.expression(tree.given), _PRODUCT)
            case _:
                return _Set(self._statement(tree), _SUM)

    def _statement(self, tree: Node) -> str:
        first, *rest = [self.set(x).latex for x in tree.parts] or [""]
        match tree.kind:
            case "relation":
                pairs = zip(tree.text.split(), rest, strict=True)
                return first + "".join(f"{self._gap}{SIGNS.get(s, s)} {x}" for s, x in pairs)
            case "declaration":
                return rf"{first} \text{{ {tree.text}}}"
            case "statement" if rest:
                return rf"{first} \quad{self._gap}\text{{for }} {self._conditions(tree, rest)}"
            case "series":
                return ", ".join([first, *rest])
            case _:
                return self._notation.listing([first, *rest])

    def _conditions(self, statement: Node, written: list[str]) -> str:
        """A comma joins them, unless the names on its two sides could be taken for one list."""
        conditions, latex = statement.parts[1:], written[0]
        for before, after, text in zip(conditions, conditions[1:], written[1:], strict=False):
            is_apart = before.kind == after.kind == "relation"
            is_apart &= _bare(before.parts[-1]).kind == _bare(after.parts[0]).kind == "name"
            latex += rf" \text{{ and }}{self._gap}" if is_apart else rf",\ {self._gap}"
            latex += text
        return latex

    def _product(self, factors: Sequence[Node]) -> _Set:
        if (first := _bare(factors[0])).kind == "negative":
            return self.set(node("negative", node("product", first.parts[0], *factors[1:])))
        return self._joined([x for run in _fractions(factors) for x in self._fraction(*run)])

    def _fraction(self, above: list[Node], below: list[Node]) -> list[_Set]:
        if not below:
            return [*map(self.set, above)]
        sides = node("product", *above), node("product", *below)
        top, bottom = (self._unbroken().set(x).latex for x in sides)
        if not self._is_script and self._fits(latex := rf"\frac{{{top}}}{{{bottom}}}"):
            return [_Set(latex, _PRODUCT)]
        for n in range(len(above)) if len(above) > 1 and self._fits(bottom) else ():
            if not self._fits(self._unbroken().set(above[n]).latex, _ROOM_IN_A_SCRIPT):
                return [*self._fraction(above[:n] + above[n + 1 :], below), self.set(above[n])]
        top, bottom = self._at_least(self.set(sides[0]), _PRODUCT), self.set(sides[1])
        return [_Set(f"{top.latex}/{self._at_least(bottom, _RAISED).latex}", _OPEN)]

    def _joined(self, factors: Sequence[_Set]) -> _Set:
        if len(factors) == 1:
            return factors[0]
        last = self._at_least(factors[-1], _OPEN)
        first, *rest = [*(self._at_least(x, _PRODUCT) for x in factors[:-1]), last]
        pieces, before = [first.latex], first
        for factor in rest:
            is_argument = before.may_call and _STARTS_WITH_BRACKET.match(factor.latex)
            is_mixed = before.latex[-1].isdigit() and re.match(r"\\frac\{[0-9]+\}", factor.latex)
            end = before.last_factor or before.latex
            if is_mixed or end == "d" or needs_dot(end, factor.latex):
                pieces[-1] += rf" \cdot {factor.latex}"
            elif (
                is_argument
                or (before.latex.endswith("!") and not _STARTS_WITH_BRACKET.match(factor.latex))
                or (re.match(r"[a-z]\(", factor.latex) and before.latex[-1].isalpha())
            ):
                pieces[-1] += rf"\,{factor.latex}"
            else:
                pieces.append(factor.latex)
            before = factor
        latex, tightness = self._notation.product(pieces), min(last.tightness, _PRODUCT)
        return _Set(latex, tightness, last.may_call, last.last_factor or last.latex)

    def _power(self, base: Node, exponent: Node) -> _Set:
        above = self._unbroken(is_script=True).set(exponent).latex
        if _is(base, "e") and not self._fits(above, _ROOM_IN_A_SCRIPT):
            return self.set(called("exp", exponent))
        if base.kind == "call" and base.text in _TRIGONOMETRIC and above.isdigit():
            argument = self._enclosed(self._listed(base.parts))
            return _Set(rf"\{base.text}^{{{above}}}{argument}", _RAISED)
        below = self._at_least(self.set(base), _ATOM)
        return _Set(f"{below.latex}^{{{above}}}", _RAISED, below.may_call, below.latex)

    def _call(self, tree: Node) -> _Set:
        name, arguments = tree.text, [*tree.parts]
        record = None if name in self._names.own else DEFINITIONS.get(name)
        record = record or next((x for x in DEFINITIONS.values() if name in x.spellings), None)
        if record is None or not record.usage or not record.takes(len(arguments)):
            return self._spelled_out(name, arguments, is_letter(name))
        if self._is_doubtful(record.name, arguments):
            return self._spelled_out(record.name, arguments)
        if record.name in _OPERATORS:
            return self._operator(record.name, record.latex, arguments)
        template = record.latex
        if record.name in ("E", "Var") and arguments[1:] and _may_be_no_mean(arguments[1]):
            template = template.replace("[", r"_{y \sim \tilde\rho_{#2}}[")
        elif len(arguments) > record.least:
            template = _with_optional(record.name, template, record.least, len(arguments))
        if record.name == "hyper":
            above, below = (len(_bare(x).parts) for x in arguments[:2])
            template = rf"{{}}_{{{above}}}F_{{{below}}}{template.removeprefix('F')}"
        if record.name in ("sqrt", "abs") and not self._fits(self._filled(template, arguments)):
            if record.name == "sqrt":
                return self._power(arguments[0], node("product", *_HALF))
            template = r"\Bigl\lvert #1\Bigr\rvert"
        latex = self._filled(template, arguments)
        if record.name in (*_TRIGONOMETRIC, "log", "ln", "exp", "atan"):
            return _Set(latex, _RAISED)  # log(x)^2 may be log(x^2)
        if record.name in _USUAL_ARGUMENTS and arguments[1:] and _bare(arguments[1]).kind != "name":
            return _Set(latex, _RAISED)
        is_closed = re.search(r"[)\]|]$|floor$|vert$|binom|genfrac", template)
        if is_closed:
            return _Set(latex)
        is_indexed = re.search(r"_\{[^{}]*\}$", template) and not template.startswith("(")
        return _Set(latex, _ATOM if is_indexed else _RAISED, bool(is_indexed))

    def _spelled_out(self, name: str, arguments: Sequence[Node], is_italic: bool = False) -> _Set:
        head = _name(name) if is_italic else rf"\operatorname{{{escaped(as_typed(name))}}}"
        parts = (
            self._enclosed(self.set(x).latex, "[", "]") if x.kind == "list" else self.set(x).latex
            for x in arguments
        )
        return _Set(head + self._enclosed(f",{self._gap}".join(parts)))

    def _is_doubtful(self, name: str, arguments: Sequence[Node]) -> bool:
        """Whether the usual notation would have a second reading here."""
        first, *rest = map(_bare, arguments)
        if name in _USUAL_ARGUMENTS and rest:
            is_short = all(x.kind != "sum" and len(x.parts) < 3 for x in rest[0].walk())
            return not (is_short and not rest[0].texts("call")) or bool(
                rest[0].texts("name") - _USUAL_ARGUMENTS[name]
            )
        if re.sub(r"^\\(mathit\{)?|\}?[_(].*", "", DEFINITIONS[name].latex) in self._names.taken:
            return True
        if name == "hermite":  # H_n(n + 1) may be a harmonic number times a bracket
            return not first.texts("name").isdisjoint(rest[0].texts("name"))
        if name in ("diff", "coeff"):  # of what does not show the variable
            hides = (
                x in self._names.own or x not in DEFINITIONS or DEFINITIONS[x].of_family
                for x in first.texts("call")
            )
            names = first.texts("name")
            return bool(names) and rest[0].text not in names and not any(hides)
        return False

    def _operator(self, name: str, template: str, arguments: list[Node]) -> _Set:
        body, *rest = arguments
        if name == "diff" and len(rest) > 1 and not _is(rest[1], "1"):
            template = r"\frac{\partial^{#3}}{\partial #2^{#3}} #1"
        if name == "coeff" and _is(rest[1], "1"):
            template = template.replace("^{#3}", "")
        found = self.set(body)
        # Only a sum or an integral is agreed to reach over a product.
        runs = [*_fractions(_bare(body).parts)] if _bare(body).kind == "product" else []
        is_fraction = len(runs) == 1 and runs[0][1] and _FRACTION.fullmatch(found.latex)
        is_product = runs and not (is_fraction and self._fits(found.latex))
        if found.tightness == _SUM or (name in ("diff", "coeff", "prod") and is_product):
            found = _Set(self._enclosed(found.latex))
        before, after = (self._filled(piece, arguments) for piece in template.split("#1"))
        return _Set(before + found.latex + after, _OPEN)

    def _filled(self, template: str, arguments: Sequence[Node]) -> str:
        """An argument is set to suit its place: in a script, in other braces, or on the line."""

        def argument(place: re.Match[str]) -> str:
            before, after = template[: place.start()], template[place.end() :]
            unescaped = re.sub(r"\\[{}]", "", before)
            is_braced = unescaped.count("{") > unescaped.count("}") or r"\left" in before
            is_script = bool(re.search(r"[_^]\{([^{}]*|\\underline\{)$", before))
            writer = self._unbroken(is_script) if is_braced else self
            found = writer.set(arguments[int(place[1]) - 1])
            tightness = _ATOM if after[:1] in ("!", "^") else _SUM
            return _together(writer._at_least(found, tightness).latex)

        pair = re.fullmatch(r"(.*)([(\[])(#[^()\[\]]*)([)\]])(_\{#.\})?", template)
        if pair and not self._is_script:
            inside = (arguments[int(n) - 1] for n in _PLACE.findall(pair[3]))
            if any(map(_is_tall, inside)):
                template = rf"{pair[1]}\Bigl{pair[2]}{pair[3]}\Bigr{pair[4]}{pair[5] or ''}"
        return _PLACE.sub(argument, template)


_HALF = whole(1), node("reciprocal", whole(2))
_FRACTION = re.compile(r"\\frac\{.*\}")
_TALL_CALLS = (*_OPERATORS[:-1], "binomial", "stirling1", "stirling2", "hyper")


def _may_be_no_mean(subscript: Node) -> bool:
    """Under E, y may be the variable and theta the natural parameter."""
    return _is(subscript, "y") or not subscript.texts("name").isdisjoint({"theta", "eta"})


def _is_tall(tree: Node) -> bool:
    if tree.kind == "reciprocal" or (tree.kind == "call" and tree.text in _TALL_CALLS):
        return True
    return any(map(_is_tall, tree.parts[:1] if tree.kind == "power" else tree.parts))


def _with_optional(name: str, template: str, least: int, count: int) -> str:
    """The template with a place for each further argument."""
    if name in ("max", "min"):
        return template.replace("#2", ", ".join(f"#{n}" for n in range(2, count + 1)))
    if name in ("E", "Var", "log"):
        return re.sub(r"[(\[]#1", lambda found: f"_{{#{count}}}{found[0]}", template)
    if template.endswith("(v_2)"):
        return template.replace("v_2", f"#{count}")
    if template.endswith(f"#{least})"):
        return f"{template[:-1]}; #{count})"
    return f"{template}(#{count})"
