"""The paper's tables as a PDF: writes tables.tex, and compiles it where pdflatex is installed."""

import shutil
import subprocess
from pathlib import Path

from symnef import HyperbolicSecant, table

sech = {"family": HyperbolicSecant(1), "subs": {"mu": 0}}
tables = {
    "families": table("families"),
    "p": table("p", order=8, **sech),
    "tau": table("tau", order=8, **sech),
    "tau-hat": table("tau-hat", order=8, **sech),
    "c": table("c", order=6, bounds=True),
    "norm": table("norm", model="wigner", order=6),
}

Path("tables.tex").write_text(
    "\\documentclass{article}\n"
    "\\usepackage{amsmath,booktabs,longtable}\n"
    "\\begin{document}\n"
    + "".join(made.render("latex", label=f"tab:{name}") for name, made in tables.items())
    + "\\end{document}\n"
)
if shutil.which("pdflatex"):
    for _ in range(2):  # the second run resolves the labels
        command = ["pdflatex", "-interaction=nonstopmode", "tables.tex"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    print("Wrote tables.tex and tables.pdf")
else:
    print("Wrote tables.tex; install pdflatex to compile it")
