"""A certificate in words and formulas, as `--explain` prints it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from symnef.kernel.certificate import lemma_goal, statement_goal
from symnef.kernel.discrete import aligned
from symnef.kernel.elementary import ZERO, from_form, line
from symnef.kernel.rational import Value, variable
from symnef.kernel.regions import EVERYWHERE, Region
from symnef.kernel.rules import Goal, Step, subgoals, with_values
from symnef.kernel.session import Rejected, Term, started, within
from symnef.proving.elimination import common_denominator
from symnef.proving.expressions import with_real_names
from symnef.proving.implications import implies
from symnef.render.cell_math import plain
from symnef.render.content import Cell, Display
from symnef.typesetting.formulas import formula, in_words, listed
from symnef.verdicts.readable_terms import Wording, shown

# A formula of more characters is left to the certificate file; in a sentence it must be shorter.
_MAX_CHARACTERS, _MAX_INLINE = 1200, 60
_MAX_STEPS, _MAX_CASES = 40, 8
_TOO_LONG = "too long to print; the file that --certificate writes has it"
_SPLITS = ("cases", "residues")


def explained(
    certificate: Mapping[str, Any], trusted: Sequence[tuple[Term, str]], taken: Collection[str]
) -> list[Cell]:
    """The steps of the proof, from a certificate that still has the search's notes.

    The letters in `taken` have a meaning for the reader already.
    """
    with started():
        proof = _Proof(certificate, taken)
        steps = [*{plain(step): step for step in proof.steps()}.values()]
        if len(steps) > _MAX_STEPS:
            steps[_MAX_STEPS:] = [f"{len(steps) - _MAX_STEPS} more cases go in the same way."]
        steps += (proof.on_trust(*claim) for claim in trusted[:_MAX_STEPS])
    return [*steps, "The kernel has checked each step."]


class _Case(NamedTuple):
    """A part of a range, and the step that does not cut it further."""

    goal: Goal
    step: Step


def _cases(goal: Goal, step: Step) -> Iterator[_Case]:
    if step["rule"] in _SPLITS:
        for pair in zip(subgoals(goal, step), step.get("then", []), strict=True):
            yield from _cases(*pair)
    elif step["rule"] != "excluded":
        yield _Case(goal, step)


def _walk(step: Step) -> Iterator[Step]:
    yield step
    for part in step.get("then", []):
        yield from _walk(part)


def _facts(step: Step) -> list[Step]:
    return [fact for x in _walk(step) for fact in x.get("facts", [])]


def _uses(step: Step, lemma: str) -> list[Step]:
    """The facts of one step that are the lemma, or a derivative of it."""
    return [x for x in step.get("facts", []) if x.get("expanded", x).get("lemma") == lemma]


def _moved(goal: Goal, about: Step) -> Goal:
    """With the index moved, so that a recurrence starts from it instead of ending there."""
    k, shift = about["index"], (len(about["times"]) - 1) * about["step"]
    return goal.put({k: variable(k, "whole").value + shift})


def _displayed(*chain: Term, end: Cell = ".") -> Cell:
    """After a word; or what stands in for a formula that is too long."""
    if len((found := shown(*chain)).text) > _MAX_CHARACTERS:
        return f" (a formula that is {_TOO_LONG})", end
    return " ", Display((found, end))


class _Proof:
    def __init__(self, certificate: Mapping[str, Any], taken: Collection[str]) -> None:
        self._lemmas: Mapping[str, Step] = certificate["lemmas"]
        self._proof: Step = certificate["proof"]
        self._statement = statement = certificate["statement"]
        self._goal = statement_goal(statement, certificate["trusted"])
        self._words = Wording(statement, taken)
        self._d, self._F, self._G = map(self._words.letter, ("dDg", "FHK", "GRQ"))
        self._sums: dict[str, str] = {}
        self._last_reason = ""

    def steps(self) -> Iterator[Cell]:
        if self._statement["relation"] != "=":
            yield from self._of_inequality()
            return
        for name, lemma in self._lemmas.items():
            self._words.afresh(lemma["indices"])
            step = self._of_lemma(name, lemma)
            yield from self._sequences()
            yield step
        self._words.afresh()
        if any(x["rule"] == "induction" for x in _walk(self._proof)):
            yield "Let ", shown(self._d), " be the left side less the right."
        yield from self._of_step(self._goal, self._proof)

    def on_trust(self, term: Term, relation: str) -> Cell:
        match term:
            case ["trusted", str(what), value]:
                forms = [self._words.term(value)]
                with suppress(Rejected), within(self._goal.region):
                    known = with_values(value, self._statement["values"])
                    forms.append(self._words.value(self._goal.scope.value(known)))
                found = _displayed(min(forms, key=lambda x: len(shown(x).text))), self._defined()
                return "The kernel takes on trust that ", in_words(what), " is", found
        found = _displayed(self._words.term(term), relation, 0)
        return "The kernel takes on trust that", found, self._defined()

    def _defined(self) -> Cell:
        return tuple((" ", x) for x in self._sequences())

    def _sequences(self) -> Iterator[Cell]:
        for (left, right), *start in self._words.definitions():
            first = listed([shown(x, "=", value) for x, value in start])
            yield "Define a sequence by ", first, ", and", _displayed(left, "=", right)

    def _bounds(self, region: Region, known: Region = EVERYWHERE) -> list[Cell]:
        """What the region asks that is not `known`, and does not follow from the rest."""
        kept = sorted(region, key=lambda form: (len(form), form))
        for form in kept[::-1]:
            if implies(Region({*known, *kept} - {form}), dict(form)):
                kept.remove(form)
        return [self._bound(dict(form)) for form in kept]

    def _bound(self, form: Mapping[str, int]) -> Cell:
        more = {name: c for name, c in form.items() if name and c > 0}
        side = 1 if more else -1
        own = more or {name: -c for name, c in form.items() if name}
        rest = from_form(own) - side * from_form(dict(form))
        left, right = map(self._words.value, (from_form(own), rest))
        return shown(left, ">=" if more else "<=", right)

    def _range(self, region: Region) -> Cell:
        bounds = listed(self._bounds(region))
        return ("For ", bounds, ",") if bounds else "Then"

    def _combination(self, weights: Sequence[Value], about: Step, name: str, *rest: Term) -> Term:
        """c_0 S(k + r) + ... + c_r S(k)."""
        k, order = variable(about["index"], "whole").value, len(weights) - 1
        places = (self._words.value(k + (order - i) * about["step"]) for i in range(order + 1))
        pairs = zip(weights, places, strict=True)
        return self._words.combination([(c, [name, at, *rest]) for c, at in pairs])

    def _of_lemma(self, name: str, lemma: Step) -> Cell:
        about, goal = lemma["about"], lemma_goal(self._goal, lemma)
        entry = next((x for x in _facts(lemma["proof"]) if "telescoping" in x), None)
        with suppress(Rejected):
            if isinstance(about, dict):
                return self._of_sum(name, goal, about, entry)
            if entry is not None:
                return self._of_related_sums(goal, entry)
            with within(goal.region):
                zero = self._words.value(goal.scope.value(goal.term))
            reason = "The next follows in the same way." if about == self._last_reason else about
            self._last_reason = about
            return reason, " ", self._range(goal.region), _displayed(zero, "=", 0)
        return about if isinstance(about, str) else f"A sum has a recurrence, which is {_TOO_LONG}."

    def _summands(self, goal: Goal, entry: Step, terms: Sequence[Term]) -> list[Term]:
        """Some terms in the variable of a telescoping, on its range."""
        j, value = variable(entry["over"], "whole").value, goal.scope.value
        with within(goal.region):
            ends = line(j - value(entry["from"]), ""), line(value(entry["to"]) - j, "")
        inner = goal.declaring([entry["over"]], "whole").where(*ends)
        with within(inner.region):
            return [self._words.value(inner.scope.value(term)) for term in terms]

    def _difference(self, j: Term, *before: Term) -> Term:
        return ["add", [self._G, *before, ["add", j, 1]], ["mul", -1, [self._G, *before, j]]]

    def _of_related_sums(self, goal: Goal, entry: Step) -> Cell:
        j = self._words.name(entry["over"])
        rows = entry["telescoping"]
        terms = (["mul", c, ["let", i, body, entry["over"]]] for c, i, body, *_ in rows)
        G, *summands = self._summands(goal, entry, [entry["certificate"], *terms])
        with within(goal.region):
            first, last = (self._words.value(goal.scope.value(entry[x])) for x in ("from", "to"))
        bounds = listed([*self._bounds(goal.region), shown(first, "<=", j, "<=", last)])
        return (
            "Creative telescoping gives the certificate", _displayed([self._G, j], "=", G, end=","),
            " with which, for ", bounds, ",",
            _displayed(["add", *summands], "=", self._difference(j)),
            " The sum of this over ", shown(j), " relates the sums of the terms on the left.",
        )  # fmt: skip

    def _of_sum(self, name: str, goal: Goal, about: Step, entry: Step | None) -> Cell:
        """The sum, the certificate and the recurrence."""
        words, k, (_, own, body, low, high) = self._words, about["index"], about["sum"]
        j, S = words.name(own), words.letter("STUW")
        self._sums[name], moved = S, _moved(goal, about)
        (F,) = self._summands(goal, {"over": own, "from": low, "to": high}, [body])
        with within(moved.region):
            weights = [*map(moved.scope.value, about["times"])]
            ends = -moved.scope.value(goal.term)
            for i, c in enumerate(weights):
                at: Term = ["add", k, -i * about["step"]]
                ends += c * moved.scope.value(["let", k, about["sum"], at])
            ends = words.value(aligned([ends])[0])
        total: Term = ["sum", j, [self._F, k, j], words.term(low), words.term(high)]
        definition = "Let ", shown([S, k], "=", total), ", where"
        definition += (_displayed([self._F, k, j], "=", F),)
        if "!" in shown(F).text.partition("/")[2]:
            definition += (" A term with the factorial of a negative number below the line is 0.",)
        recurrence = _displayed(self._combination(weights, about, S), "=", ends)
        if entry is None:
            return definition, " ", self._range(moved.region), recurrence
        (G,) = self._summands(moved, entry, [entry["certificate"]])
        with within(moved.region):
            first, last = (words.value(moved.scope.value(entry[x])) for x in ("from", "to"))
        summands = self._combination(weights, about, self._F, j)
        bounds = listed(self._bounds(moved.region))
        return (
            definition, " Creative telescoping gives the certificate",
            _displayed([self._G, k, j], "=", G, end=","),
            " with which, for ", shown(first, "<=", j, "<=", last), ",",
            _displayed(summands, "=", self._difference(j, k)),
            " The sum of this over ", shown(j), " shows that", bounds and (", for ", bounds, ","),
            recurrence,
        )  # fmt: skip

    def _of_step(self, goal: Goal, step: Step) -> Iterator[Cell]:
        cases = [*_cases(goal, step)]
        if step["rule"] == "induction":
            yield from self._of_induction(goal, step)
        elif any(x.step["rule"] == "induction" for x in cases):
            start = "By", self._means(step), ", the terms of ", shown(self._d), " cancel in the"
            yield from self._of_cases(goal, cases, start)
        elif step["rule"] == "trust":
            yield "What does not cancel between the two sides was decided by the test of signs."
        else:
            yield from self._of_facts(step)
            cut = "The range is cut into cases. In each, by" if len(cases) > 1 else "By"
            yield cut, self._means(step), ", the terms of the two sides cancel."

    def _means(self, step: Step) -> Cell:
        cited = {fact.get("lemma") for fact in _facts(step)} & self._lemmas.keys()
        sums = [shown(S) for name, S in self._sums.items() if name in cited]
        others = " and what is shown above" * (len(cited) > len(sums))
        own = (f", the recurrence{'s' * (len(sums) > 1)} of ", listed(sums)) if sums else None
        if own or others:
            return " the definitions", own, others or " and the recurrences of the other terms"
        return " the definitions and their recurrences"

    def _of_induction(self, goal: Goal, step: Step) -> Iterator[Cell]:
        about, (inner,) = step["about"], subgoals(goal, step)
        cases = [*_cases(inner, step["then"][0])]
        steps = [x for x in cases if _uses(x.step, step["name"])]
        yield from self._of_facts(step)
        d, k = shown(self._d), shown(self._words.name(about["index"]))
        if steps:
            where, recurrence = self._recurrence(goal, steps, step)
            yield from self._sequences()
            scope = ("For ", listed(where)) if where else "Past the initial cases"
            yield scope, ", by", self._means(step), ", ", d, recurrence
        first = [x for x in cases if not _uses(x.step, step["name"])]
        start = "That gives ", shown(self._d, "=", 0), " by induction on ", k
        if not any(x.step["rule"] != "induction" for x in first):
            yield start, ", from the cases that follow." if first else "."
        yield from self._of_cases(goal, first, (start, ", from the initial"))

    def _recurrence(
        self, goal: Goal, steps: Sequence[_Case], induction: Step
    ) -> tuple[list[Cell], Cell]:
        """Where the hypothesis is used, if that is one range, and what it says of d there."""
        about, words, (widest, step) = induction["about"], self._words, steps[-1]
        where = self._bounds(widest.region) if len(steps) == 1 else []
        with suppress(Rejected):
            if "times" in about:
                moved = _moved(goal, about)
                with within(_moved(widest, about).region):
                    weights = [*map(moved.scope.value, about["times"])]
                    scale = common_denominator(weights)
                    found = self._combination([c * scale for c in weights], about, self._d)
                where = where and self._bounds(_moved(widest, about).region)
                chain = found, "=", 0
            else:
                with within(widest.region):
                    uses = _uses(step, induction["name"])
                    terms = [(widest.scope.value(x["times"]), self._image(x)) for x in uses]
                here: Term = [self._d, *map(words.name, goal.indices)]
                chain = here, "=", words.combination(terms)
            return where, (" obeys the recurrence", _displayed(*chain))
        return [], " is a combination of its values, or their derivatives, at earlier indices."

    def _image(self, fact: Step) -> Term:
        places = fact.get("expanded", fact)["at"].values()
        call: Term = [self._d, *map(self._words.term, places)]
        return ["diff", self._words.name(fact["in"]), call, 1] if "expanded" in fact else call

    def _of_cases(self, goal: Goal, cases: Sequence[_Case], start: Cell) -> Iterator[Cell]:
        """Those that are worked out directly in one sentence, and then each other."""
        direct = [x for x in cases if x.step["rule"] != "induction"]
        named = [(self._place(goal, x.goal), self._sides(x)) for x in direct[:_MAX_CASES]]
        more = f"; and {len(direct) - _MAX_CASES} more" * (len(direct) > _MAX_CASES)
        if direct:
            yield start, " cases " if len(direct) > 1 else " case ", listed(named, "; "), more, "."
        for case in (x for x in cases if x.step["rule"] == "induction"):
            yield "Now let ", self._place(goal, case.goal), "."
            yield from self._of_step(*case)

    def _place(self, goal: Goal, case: Goal) -> Cell:
        gone = (x for x in goal.indices if x not in case.indices)
        values = {name: case.scope.names[name] for name in gone}
        fixed = [shown(self._words.name(x), "=", self._words.value(n)) for x, n in values.items()]
        return listed([*fixed, *self._bounds(case.region, goal.put(values).region)]) or "the rest"

    def _sides(self, case: _Case) -> Cell:
        if case.step["rule"] == "trust":
            return ", by the test of signs"
        with suppress(Rejected), within(case.goal.region):
            right = with_values(self._statement["right"], self._statement["values"])
            value = ZERO if right == 0 else case.goal.scope.value(right)
            if not any(x.args for x in value.atoms):
                found = shown(self._words.value(value))
                return (", where both sides are ", found) if len(found.text) < _MAX_INLINE else None
        return None

    def _of_facts(self, step: Step) -> Iterator[Cell]:
        for fact in _facts(step):
            if "tilt" in fact:
                s = self._words.name(fact["series"])
                mean = shown(self._words.value(with_real_names(fact["tilt"][2])))
                yield (
                    "Under the expectation, a generating function in ", shown(s),
                    " tilts the law to the mean ", mean, ". So the logarithmic derivative of its "
                    "expectation is its own, taken at that mean.",
                )  # fmt: skip
            elif "inside" in fact:
                yield (
                    "Under the expectation, a factor ", shown("y"),
                    " is taken in by the recurrence of the polynomials.",
                )  # fmt: skip

    def _of_inequality(self) -> Iterator[Cell]:
        """Each lemma with the way in which it is shown, and then the statement."""
        kept = [name for name, lemma in self._lemmas.items() if lemma["term"] != 1]
        numbers = {name: n for n, name in enumerate(kept, 1)}
        for name in kept:
            lemma = self._lemmas[name]
            self._words.afresh(lemma["indices"])
            bounds = listed(self._bounds(lemma_goal(self._goal, lemma).region))
            claim = _displayed(self._words.term(lemma["term"]), lemma["relation"], 0)
            is_identity = lemma["relation"] == "="
            way = "It is an identity." if is_identity else self._way(lemma["proof"], numbers)
            yield from self._sequences()
            yield f"Claim {numbers[name]}:", bounds and (" for ", bounds, ","), claim, " ", way
        yield "Take the larger side less the smaller. ", self._way(self._proof, numbers)

    def _way(self, proof: Step, numbers: Mapping[str, int]) -> Cell:
        steps, facts = [*_walk(proof)], _facts(proof)
        indices = (x["about"]["index"] for x in steps if x["rule"] == "induction")
        means: list[Cell] = [("induction on ", shown(self._words.name(x))) for x in indices]
        means += ["the triangle inequality" for x in facts if "triangle" in x]
        means += [
            formula("log(b) <= b - 1" if x["tangent"][1] == 1 else "b^u >= 1 + u log(b)")
            for x in facts
            if "tangent" in x
        ]
        cited = sorted({numbers[name] for x in facts if (name := x.get("lemma", "")) in numbers})
        means += [f"Claim {n}" for n in cited]
        means += ["the test of signs" for x in steps if x["rule"] == "trust"]
        *first, last = [*{plain(x): x for x in means}.values()] or ["the signs of its terms"]
        count = sum(x["rule"] in ("algebra", "trust") for x in steps)
        cases = f", in {count} cases" * (count > 1)
        return "Its sign follows from ", listed(first), " and " * bool(first), last, cases, "."
