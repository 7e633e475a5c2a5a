"""A term as it could be typed."""

from symnef.terms.tree import BINDERS, NORMS, Term, factors, number


def show(term: Term, tightness: int = 0) -> str:
    """The term as it could be typed. `tightness` is 1 inside a product and 2 inside a power."""
    op, args = term.op, term.args
    if op in ("number", "name", "constant"):
        text = str(term.data).replace("**", "^")
        is_simple = text.replace("_", "").replace("'", "").isalnum()
        return text if is_simple or tightness < 1 + (op == "number") else f"({text})"
    if op == "trusted":
        return term.label
    if (
        op == "E"
        and args[0].op == "E"
        and args[0].args[1:] == args[1:]
        and args[0].data != term.data
    ):
        return show(args[0])  # independent copies are typed under one E
    if op == "as_density":
        return f"density({show(args[1])}, {show(args[2])})".replace(", mu)", ")")
    if op in ("inside", "at_mean", "finite") or (op in ("add", "mul") and len(args) == 1):
        return show(args[0], tightness)
    if op == "add":
        addends = [(text, part) for part in args if (text := show(part)) != "0"]
        if len(addends) < 2:
            return show(addends[0][1], tightness) if addends else "0"
        text, own = " + ".join(text for text, _ in addends).replace("+ -", "- "), 0
    elif op == "mul":
        text, own = _shown_product(factors(term)), 1
    elif op == "pow" and args[1] in (number(0), number(1)):
        return show(args[0], tightness) if args[1].data else "1"
    elif op == "pow" and args[1] != number(-1):
        text, own = f"{show(args[0], 2)}^{show(args[1], 2)}", 1
    elif op == "pow":
        text, own = _shown_product([term]), 1
    elif op == "factorial":
        text = show(args[0], 2)
        return f"({text})!" if text.endswith("!") else f"{text}!"
    else:
        typed = 1 if op in NORMS else {"p": 3, "tau": 3, "E": 2, "cumulant": 2}.get(op)
        shown = [show(part) for part in args[:typed]]
        shown = shown[:-1] if op not in NORMS and typed and shown[-1] == "mu" else shown
        shown[1:1] = [term.label] if op in BINDERS and op != "E" else []
        inner = ", ".join(shown)
        return {"E": f"E[{inner}]", "list": f"[{inner}]"}.get(op, f"{op}({inner})")
    return f"({text})" if own < tightness and not text.isalnum() else text


def _shown_product(parts: list[Term]) -> str:
    above, below, sign = [], [], 1
    for part in parts:
        if part == number(0):
            return "0"
        if part.op == "pow" and part.args[1] == number(-1):
            below.append(show(part.args[0], 2))
        elif part in (number(1), number(-1)):
            sign *= int(part.number.p)
        else:
            above.append(show(part, 1))
    return "-" * (sign < 0) + "/".join(["*".join(above) or "1", *below])
