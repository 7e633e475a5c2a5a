"""The upper limit of a `Sum`, which the code from `lambdify` needs as an `int`."""

import sympy
from sympy.printing.printer import Printer


class floor(sympy.floor):
    """It keeps sympy's name, by which the printers know it."""

    def _pythoncode(self, printer: Printer) -> str:
        return f"int(({printer._print(self.args[0])}) // 1)"

    _lambdacode = _mpmathcode = _numpycode = _pythoncode
