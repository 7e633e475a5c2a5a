"""Certificates written by hand. A term is typed as Python: `sum(j, j**2, 0, k)`."""

import ast

from symnef.kernel.certificate import accepted
from symnef.kernel.session import Exhausted, Malformed, Rejected


def term(text):
    """The term for some text. A tuple stands for a list as it is."""
    return _of(ast.parse(text, mode="eval").body) if isinstance(text, str) else text


def _of(node):
    match node:
        case ast.Constant(value) | ast.Name(value):
            return value
        case ast.UnaryOp(ast.USub(), x):
            return -x.value if isinstance(x, ast.Constant) else ["mul", -1, _of(x)]
        case ast.BinOp(a, ast.Sub(), b):
            return ["add", _of(a), ["mul", -1, _of(b)]]
        case ast.BinOp(a, ast.Div(), b):
            return ["mul", _of(a), ["pow", _of(b), -1]]
        case ast.BinOp(a, op, b):
            return [{ast.Add: "add", ast.Mult: "mul", ast.Pow: "pow"}[type(op)], _of(a), _of(b)]
        case ast.Call(head, args):
            return [_of(head), *map(_of, args)]
        case ast.List(entries):
            return ["list", *map(_of, entries)]
    return [*map(_of, node.elts)]


def algebra(*facts, then=()):
    return {"rule": "algebra", "facts": list(facts), "then": list(then)}


def cases(form, first, last, *then):
    return {"rule": "cases", "form": term(form), "from": first, "to": last, "then": list(then)}


def residues(index, modulus, quotient, *then):
    step = {"rule": "residues", "index": index, "modulus": modulus, "quotient": quotient}
    return {**step, "then": list(then)}


def induction(measure, name, then):
    return {"rule": "induction", "measure": term(measure), "name": name, "then": [then]}


def excluded(place):
    return {"rule": "excluded", "condition": place}


def trust(claim):
    return {"rule": "trust", "claim": term(claim)}


def use(name, times=1, **at):
    return {"lemma": name, "times": term(times), "at": {x: term(n) for x, n in at.items()}}


def telescoping(sums, G, low, high, over="j"):
    pairs = [[term(times), *term(whole)[1:]] for times, whole in sums]
    ends = {"from": term(low), "to": term(high)}
    return {"times": 1, "telescoping": pairs, "over": over, "certificate": term(G), **ends}


def inside(whole):
    return {"times": 1, "inside": term(whole)}


def tilt(slope, rest, N, degree, law):
    parts = {"tilt": [term(slope), term(rest), term(N)], "law": [*map(term, law)]}
    return {"times": 1, "series": "s", "degree": term(degree), **parts}


def fact(**parts):
    """A fact whose keys each hold a term."""
    return {"times": 1} | {key: term(x) for key, x in parts.items()}


def expanded(inner, name, about, degree):
    return fact(expanded=inner, about=about, degree=degree) | {"in": name}


def lemma(text, proof, indices="k", region=(), reals="", relation="="):
    names = {"indices": indices.split(), "reals": reals.split()}
    return {
        "term": term(text),
        "region": [*map(term, region)],
        "proof": proof,
        **names,
        "relation": relation,
    }


ALGEBRA = algebra()


def certificate(claim, proof=ALGEBRA, indices="", reals="", given=(), **parts):
    """`claim` is text or the three parts. A condition is `term >= 0`, or a pair."""
    if isinstance(claim, str):
        relation = next(x for x in ("=", ">=", ">", "<=", "<") if f" {x} " in claim)
        left, right = claim.split(f" {relation} ")
        claim = left, relation, right
    pairs = [(x, ">=") if isinstance(x, str) else x for x in given]
    statement = {
        "left": term(claim[0]),
        "relation": claim[1],
        "right": term(claim[2]),
        "indices": indices.split(),
        "reals": reals.split(),
        "conditions": [[term(x), kind] for x, kind in pairs],
        "values": [[name, term(x)] for name, x in parts.get("values", ())],
    }
    trusted = [[*map(term, pair)] for pair in parts.get("trusted", ())]
    lemmas = parts.get("lemmas", {})
    return {"statement": statement, "trusted": trusted, "lemmas": lemmas, "proof": proof}


def verdict(written):
    """`accepted`, `on trust`, or why not."""
    try:
        return "on trust" if accepted(written) else "accepted"
    except (Malformed, Exhausted) as error:
        return f"{type(error).__name__}: {error}"
    except Rejected as error:
        return str(error)
