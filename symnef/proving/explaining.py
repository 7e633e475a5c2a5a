"""A certificate in words, as `--explain` prints it. Call it in the session that found the proof."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from sympy import Symbol

from symnef.exact.fields import Field
from symnef.exact.products import in_factors
from symnef.kernel.elementary import ONE
from symnef.kernel.rational import Value, variable
from symnef.kernel.session import Rejected, Term
from symnef.language.spelling import as_typed
from symnef.proving.elimination import common_denominator
from symnef.proving.expressions import expression, with_real_names
from symnef.proving.splitting import Step
from symnef.verdicts.kernel_terms import term_of
from symnef.verdicts.kernel_text import related, written

_MAX_TERMS, _MAX_CHARACTERS, _MAX_STEPS = 60, 400, 40


def explained(certificate: Mapping[str, object], trusted: Sequence[tuple[Term, str]]) -> list[str]:
    """The steps of the proof."""
    lemmas, proof = cast(dict[str, Step], certificate["lemmas"]), cast(Step, certificate["proof"])
    if cast(Step, certificate["statement"])["relation"] == "=":
        steps = [text for lemma in lemmas.values() for text in _of_lemma(lemma)]
        steps.append("Let d be the left side less the right.")
        steps += _of_step(proof)
    else:
        steps = [*_of_inequality(lemmas, proof)]
    steps = list(dict.fromkeys(steps))
    if len(steps) > _MAX_STEPS:
        steps[_MAX_STEPS:] = [f"{len(steps) - _MAX_STEPS} more cases go in the same way."]
    steps += (
        f"The kernel takes on trust that {_short(related(*x))}." for x in trusted[:_MAX_STEPS]
    )
    return [*steps, "The kernel has checked each step."]


def _short(text: str) -> str:
    return text if len(text) <= _MAX_CHARACTERS else f"{text[:_MAX_CHARACTERS]}..."


def _spelled(value: Value, bracketed: bool = False) -> str:
    if len(value.top) > _MAX_TERMS:
        return f"(a polynomial of {len(value.top)} terms)"
    found = expression(value, lambda atom: Symbol(written(term_of(atom.value, is_read=True))))
    found = in_factors(field := Field([found]), field.convert(found))
    text = _short(as_typed(str(found).replace("**", "^")))
    return f"({text})" if bracketed and found.is_Add else text


def _recurrence(name: str, about: Step) -> str:
    """c_0 d(k + r) + ... + c_r d(k), with polynomial coefficients."""
    k, step = str(about["index"]), cast(int, about["step"])
    try:
        weights = [with_real_names(term) for term in cast(list[Term], about["times"])]
        order, scale, x = len(weights) - 1, common_denominator(weights), variable(k, "real")
        weights = [(c * scale).at({x: x.value + order * step}) for c in weights]
    except Rejected:
        return f"{name}({k}) + ..."
    parts = []
    for i, c in enumerate(weights):
        at = _spelled(x.value + (order - i) * step)
        factor = "" if c == ONE else "-" if c == -ONE else f"{_spelled(c, bracketed=True)}*"
        parts += [f"{factor}{name}({at})"] * bool(c)
    return " + ".join(parts).replace("+ -", "- ")


def _of_lemma(lemma: Step) -> Iterator[str]:
    if not isinstance(about := lemma["about"], dict):
        yield str(about)
        return
    yield (
        f"Let S({about['index']}) be a sum in the statement. By creative telescoping, "
        f"{_recurrence('S', about)} is made of a few terms from its ends, or is 0."
    )


def _of_step(step: Step) -> Iterator[str]:
    rest = cast(list[Step], step.get("then", []))
    match step["rule"]:
        case "induction":
            about = cast(Step, step["about"])
            yield from _of_facts(step)
            if "times" in about:
                yield f"So d obeys the recurrence {_recurrence('d', about)} = 0."
            else:
                yield f"So d is a combination of d, or its derivative, at earlier {about['index']}."
            count = sum(x["rule"] == "algebra" for x in _walk(step))
            yield (
                f"It gives d = 0 by induction on {about['index']}. That took {count} cases, "
                "with the initial values and each place where a divisor is 0."
            )
        case "cases" | "residues" if not any(_has_rule(x, "induction") for x in rest):
            yield from _of_facts(step)
            yield "The range is cut into cases, and in each the terms of d cancel."
        case "cases":
            yield f"Take apart the cases of {written(cast(Term, step['form']))}."
        case "residues":
            yield f"Take {step['index']} modulo {step['modulus']}."
        case "algebra":
            yield from _of_facts(step)
            yield "By the definitions and their recurrences, the terms of d cancel."
        case "trust":
            yield "What is left of d was decided by the test of signs."
    if step["rule"] in ("cases", "residues") and any(_has_rule(x, "induction") for x in rest):
        for part in rest:
            yield from _of_step(part) if _has_rule(part, "induction") else ()


def _has_rule(step: Step, rule: str) -> bool:
    return any(x["rule"] == rule for x in _walk(step))


def _walk(step: Step) -> Iterator[Step]:
    yield step
    for part in cast(list[Step], step.get("then", [])):
        yield from _walk(part)


def _of_facts(step: Step) -> Iterator[str]:
    for fact in (fact for x in _walk(step) for fact in cast(list[Step], x.get("facts", []))):
        if "tilt" in fact:
            s = str(fact["series"])
            N = _spelled(with_real_names(cast(list[Term], fact["tilt"])[2])).replace(s, "s")
            yield (
                f"Under E, a generating function G(s) tilts the law to the mean N = {N}. So the "
                "logarithmic derivative of E[G] is that of G at y = N."
            )
        elif "inside" in fact:
            yield "Under E, a factor y is taken in by the recurrence of the polynomials."


def _of_inequality(lemmas: Mapping[str, Step], proof: Step) -> Iterator[str]:
    """Each lemma with the way in which it is shown, and then the statement."""
    shown = [name for name, lemma in lemmas.items() if lemma["term"] != 1]
    numbers = {name: n for n, name in enumerate(shown, 1)}
    for name in shown:
        lemma = lemmas[name]
        claim = _short(related(_readable(cast(Term, lemma["term"]), {}), str(lemma["relation"])))
        forms = (_readable(form, {}) for form in cast(list[Term], lemma["region"]))
        region = ", ".join(related(form, ">=") for form in forms)
        is_identity = lemma["relation"] == "="
        way = "It is an identity." if is_identity else _way(cast(Step, lemma["proof"]), numbers)
        yield f"Lemma {numbers[name]}: {claim}{region and f', for {region}'}. {way}"
    yield f"Take the larger side less the smaller. {_way(proof, numbers)}"


def _readable(term: Term, named: Mapping[str, Term]) -> Term:
    """The term without the tables and the names that only keep a certificate short."""
    match term:
        case str() if term[0] == "#":
            return named.get(term) or "j" + "'" * (int(term[1]) if term[1].isdigit() else 0)
        case str():
            return term.removesuffix("'0")
        case ["let", str(name), body, given] if name[0] == "#":
            return _readable(body, {**named, name: _readable(given, named)})
        case ["polynomial", ["list", *xs], *rows]:
            products = [_product(xs, cast(list[Term], row)) for row in rows]
            return _readable(["add", *products], named)
        case ["sum", j, ["mul", 1, ["pow", base, -1]], 1, k] if base == j:
            return ["harmonic", _readable(k, named)]
        case [op, *args] if op != "number":
            return [op, *(_readable(x, named) for x in args)]
    return term


def _product(bases: Sequence[Term], row: Sequence[Term]) -> Term:
    """A row of a polynomial's table: the powers, and then the coefficient."""
    powers = zip(bases, row, strict=False)
    factors: list[Term] = [x if n == 1 else ["pow", x, n] for x, n in powers if n]
    return ["mul", *([] if factors and row[-1] == 1 else row[-1:]), *factors]


def _way(proof: Step, numbers: Mapping[str, int]) -> str:
    steps = [*_walk(proof)]
    facts = [x for step in steps for x in cast(list[Step], step.get("facts", []))]
    indices = [str(cast(Step, x["about"])["index"]) for x in steps if x["rule"] == "induction"]
    means = [f"induction on {_readable(name, {})}" for name in indices]
    means += ["the triangle inequality" for x in facts if "triangle" in x]
    means += [
        "log(b) <= b - 1" if cast(list[Term], x["tangent"])[1] == 1 else "b^u >= 1 + u log(b)"
        for x in facts
        if "tangent" in x
    ]
    cited = sorted({numbers[name] for x in facts if (name := str(x.get("lemma"))) in numbers})
    means += [f"Lemma {n}" for n in cited]
    means += ["the test of signs" for x in steps if x["rule"] == "trust"]
    *first, last = [*dict.fromkeys(means)] or ["the signs of its terms"]
    count = sum(x["rule"] in ("algebra", "trust") for x in steps)
    listed = f"{', '.join(first)} and {last}" if first else last
    return f"Its sign follows from {listed}{f', in {count} cases' * (count > 1)}."
