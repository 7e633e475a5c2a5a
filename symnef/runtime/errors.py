"""The errors that symnef raises on purpose."""


class SymnefError(ValueError):
    """Bad input. The message names the cause and the fix; a command exits with status 2.

    >>> from symnef import Gamma
    >>> Gamma(-1)
    Traceback (most recent call last):
    symnef.runtime.errors.SymnefError: alpha must be positive, but is -1
    """


class UndecidedError(SymnefError):
    """The input is sound, but no answer can be shown; a command exits with status 3.

    >>> from symnef import exact_value
    >>> try:
    ...     exact_value("sum(j^j, j, 1, n)")
    ... except UndecidedError as error:
    ...     print(str(error).partition(";")[0])
    no closed form was found and proved
    """


class TooLargeError(SymnefError):
    """The work is past a stated limit, or cannot fit in memory. `fits` is a size that can."""

    fits: int = 0
