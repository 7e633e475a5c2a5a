"""What the operation at the top of a term asks of the signs of its arguments."""

from symnef.analysis.sites import Site
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE, Signs
from symnef.terms.tree import Term


def needed_signs(node: Term, site: Site) -> list[tuple[Term, Signs]]:
    """Each margin, radicand and argument of a logarithm, with the signs that it may have."""
    if node.op in ("trusted", "finite", "inside"):
        return [(x, node.signs if node.op == "inside" else POSITIVE) for x in node.args[1:]]
    if node.op == "log" or (node.op == "pow" and not site.is_whole(node.args[1])):
        return [(node.args[0], POSITIVE if node.op == "log" else NONNEGATIVE)]
    return []
