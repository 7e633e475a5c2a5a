"""Figures, drawn without pyplot: they need no display, and leave no global state behind."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from textwrap import fill

from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from symnef.lowdegree.model import Model
from symnef.render.formats import FilePath
from symnef.runtime.errors import SymnefError
from symnef.runtime.file_access import replacing

# Leaving out the date makes the same plot the same file.
_METADATA = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_TITLE_WIDTH = 75


def picture_format(path: FilePath) -> str:
    """The format that a file's suffix names."""
    if (format := Path(path).suffix.lower()[1:]) not in _METADATA:
        raise SymnefError(f"cannot write {path}: end its name in .pdf, .svg or .png")
    return format


def save(figure: Figure, path: FilePath) -> None:
    """Write a figure as PDF, SVG or PNG. A failure leaves an existing file as it was.

    >>> path = getfixture("tmp_path") / "empty.pdf"
    >>> save(Figure(), path)
    >>> path.read_bytes()[:4]
    b'%PDF'
    """
    format = picture_format(path)
    # Journals refuse the Type 3 fonts that matplotlib embeds by default.
    with replacing(path) as stream, rc_context({"pdf.fonttype": 42, "svg.hashsalt": "symnef"}):
        figure.savefig(stream, format=format, dpi=150, metadata=_METADATA[format])


def new_axes(title: str, x: str, y: str) -> tuple[Figure, Axes]:
    """A figure with one pair of axes. The title is plain text, since it may hold a user's."""
    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    text = fill(title, _TITLE_WIDTH, max_lines=3, placeholder=" ...")
    axes.set_title(text, fontsize=10, parse_math=False)
    axes.set(xlabel=x, ylabel=y)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def shades(count: int) -> Iterable[tuple[float, float, float, float]]:
    """Colours for curves that come in an order."""
    return (colormaps["viridis"](0.9 * i / max(1, count - 1)) for i in range(count))


def plot_title(name: str, values: Mapping[str, object]) -> str:
    """A title such as "wigner, n = 100, λ = 9/10"."""
    return ", ".join([name, *(f"{key} = {x}" for key, x in values.items())]).replace("lamda", "λ")


def model_title(model: Model) -> str:
    """The same for a model, with its family and the values that it was given."""
    values = {name: x for name, x in model.values.items() if name in model.names}
    return plot_title(f"{model.name} ({model.family_name})", values)
