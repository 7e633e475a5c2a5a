"""Floating point: sampling, spectral tests, AMP and plots. It needs the extra `experiments`."""

from importlib.util import find_spec

from symnef.runtime.errors import SymnefError

if _missing := [name for name in ("numpy", "scipy", "matplotlib") if find_spec(name) is None]:
    raise SymnefError(
        f"this needs {', '.join(_missing)}, from the extra 'experiments'; "
        'in a clone of symnef, run: pip install ".[experiments]"'
    )
