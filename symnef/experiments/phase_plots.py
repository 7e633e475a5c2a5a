"""The phase diagram of a model with two exponents, at several degrees."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations, groupby, product
from math import atan2

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.typing import ColorType

from symnef.exact.polyhedra import Half, Polyhedron, is_empty
from symnef.experiments.figures import model_title, new_axes, plot_title, shades
from symnef.lowdegree.model import Model
from symnef.lowdegree.phases.regions import CAVEAT, phases
from symnef.lowdegree.phases.scope import Conditions, Scope
from symnef.render.cell_math import plain
from symnef.render.relations import in_words
from symnef.runtime.errors import SymnefError
from symnef.runtime.limits import whole_number

Point = tuple[Fraction, Fraction]

_DIVERGENT = "0.88"


def phase(model: Model, degree: int = 6, conditions: Conditions = None) -> Figure:
    """Where the norm stays bounded, with a colour for each D <= `degree` at which that changes.

    >>> model = Model.load("sparse-pca", subs={"rho": "n^(-a)", "lambda": "n^(-b)"})
    >>> figure = phase(model, 3, "0 < a < 1, 0 < b < 1")
    >>> [text.get_text() for text in figure.legends[0].get_texts()]
    ['D = 1 to 3']
    """
    degree, scope = (
        whole_number(degree, "the degree", least=1),
        Scope(model, model.values, conditions),
    )
    if len(symbols := scope.exponents.symbols) != 2:
        raise SymnefError(
            f"the plot needs two exponents, but the model has {', '.join(map(str, symbols))}; "
            "use numbers for any others, or symnef phase"
        )
    found = list(phases(model, degree, scope))
    runs = [list(run) for _, run in groupby(found, lambda x: x.bounded)]
    title = model_title(model).replace("**", "^")
    if assumed := found[-1].conditions:
        title += f", if {plain(in_words(assumed))}"
    figure, axes = new_axes(title.replace("lamda", "λ"), "", "")
    for axis, symbol in zip((axes.xaxis, axes.yaxis), symbols, strict=True):
        axis.set_label_text(plot_title(str(symbol), {}), parse_math=False)
    whole = _meet(scope.asked, scope.valid)
    regions = [_meet(whole, run[0].polyhedra) for run in runs]
    window = _window(axes, whole, [x for region in regions for x in region])
    _fill(axes, whole, window, _DIVERGENT)
    handles = [] if runs[0][0].polyhedra == [()] else [Patch(color=_DIVERGENT, label="no D")]
    colours = reversed(list(shades(len(runs) + 1))[1:])
    for run, region, colour in zip(runs, regions, colours, strict=True):
        if region:
            _fill(axes, region, window, colour)
            last = run[-1].degree
            handles.append(Patch(color=colour, label="D = 1" + f" to {last}" * (last > 1)))
    figure.legend(handles=handles, title="bounded at", loc="outside right center")
    figure.supxlabel(CAVEAT, fontsize=8)
    return figure


def _meet(first: Sequence[Polyhedron], second: Sequence[Polyhedron]) -> list[Polyhedron]:
    return [(*x, *y) for x, y in product(first, second) if not is_empty((*x, *y))]


def _corners(polyhedron: Polyhedron) -> set[Point]:
    """Those of its closure."""
    rows, found = [half.row for half in polyhedron], set()
    for (a, b, c), (d, e, f) in combinations(rows, 2):
        if det := a * e - b * d:
            found.add((Fraction(b * f - c * e, det), Fraction(c * d - a * f, det)))
    return {(x, y) for x, y in found if all(a * x + b * y + c >= 0 for a, b, c in rows)}


def _window(axes: Axes, whole: Sequence[Polyhedron], parts: Sequence[Polyhedron]) -> Polyhedron:
    """Set the limits to a box around all corners, with room where the exponents are unbounded."""
    pieces, box = [*whole, *parts], []
    points = [point for piece in pieces for point in _corners(piece)]
    if not points:  # all sides are parallel: take the point of each that is nearest to 0
        rows = (half.row for piece in pieces for half in piece)
        points = [
            (Fraction(-a * c, a * a + b * b), Fraction(-b * c, a * a + b * b)) for a, b, c in rows
        ]
    for place, set_limits in enumerate((axes.set_xlim, axes.set_ylim)):
        along, ends = [point[place] for point in points] or [Fraction(0)], []
        for side, end in ((1, min(along)), (-1, max(along))):
            normal = [Fraction(side * (k == place)) for k in range(2)]
            beyond = Half.of([*normal, -side * end], False).opposite
            if _meet(whole, [(beyond,)]) or min(along) == max(along):
                end -= side * max(Fraction(1), max(along) - min(along)) / 2
            box.append(Half.of([*normal, -side * end], False))
            ends.append(float(end))
        set_limits(*ends)
    return tuple(box)


def _fill(axes: Axes, union: Iterable[Polyhedron], window: Polyhedron, colour: ColorType) -> None:
    """A polyhedron without area shows as a line or a dot."""
    for polyhedron in union:
        if not (corners := [tuple(map(float, x)) for x in _corners((*polyhedron, *window))]):
            continue
        x, y = (sum(along) / len(corners) for along in zip(*corners, strict=True))
        corners.sort(key=lambda corner: atan2(corner[1] - y, corner[0] - x))
        xs, ys = zip(*corners, strict=True)
        if len(corners) > 2:
            axes.fill(xs, ys, color=colour, linewidth=0.5)
        else:
            marker = "o" if len(corners) == 1 else ""
            line = axes.plot(xs, ys, color=colour, linewidth=2.5, marker=marker, zorder=1)[0]
            line.set(clip_on=False, solid_capstyle="butt")
