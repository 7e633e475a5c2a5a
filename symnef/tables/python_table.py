"""A table in Python."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

from symnef.render.cell_math import expressed
from symnef.render.formats import FilePath, Style
from symnef.render.notebook import array
from symnef.render.sheet import Sheet, save


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """What `table` returns. It prints as text, and shows as mathematics in Jupyter.

    Rows are computed when they are written, so a table of any length streams to a file.

    >>> from symnef import table
    >>> table("moments", "poisson", order=2, subs={"mu": 3})
    Moments of the Poisson family with V(mu) = mu, at the mean mu = 3.
    <BLANKLINE>
    k  E[y**k]
    0  1
    1  3
    2  12
    """

    sheet: Sheet

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of the JSON format, with sympy objects as values.

        >>> from symnef import table
        >>> table("p", "poisson", order=2).rows[2]
        {'k': 2, 'coefficients': [mu**2, -2*mu - 1, 1]}
        """
        return expressed(self.sheet.payload["rows"])

    def render(
        self,
        format: str = "text",
        *,
        standalone: bool = False,
        caption: str | None = None,
        caption_tex: str | None = None,
        label: str | None = None,
    ) -> str:
        """The table as text, json, latex, markdown or csv; the options are the command's.

        >>> from symnef import table
        >>> print(table("tau", "poisson", order=2).render("csv"))
        k,y**0,y**1,y**2
        0,1,0,0
        1,0,1,0
        2,0,-1,1
        """
        return self.sheet.render(
            format, standalone=standalone, caption=caption, caption_tex=caption_tex, label=label
        )

    def save(self, path: FilePath, format: str | None = None, **options: Unpack[Style]) -> None:
        """Write the table to a file, in the format of its suffix, with the options of `render`.

        >>> import pathlib, tempfile
        >>> from symnef import table
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     table("c", order=4).save(path := pathlib.Path(folder, "c.tex"), label="tab:c")
        ...     print(path.read_text())
        % Needs \\usepackage{amsmath,booktabs,longtable}...
        """
        save(self.sheet, path, format, **options)

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def _latex(self, _printer: object) -> str:
        return array(self.sheet)

    def _repr_latex_(self) -> str:
        return f"$${array(self.sheet)}$$"

    def _repr_markdown_(self) -> str:
        return self.sheet.for_notebook()
