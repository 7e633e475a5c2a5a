import pytest
from sympy.core.cache import clear_cache

from symnef.verifier import certifying, recurrences_in_use


@pytest.fixture
def afresh():
    """The test sees no proof of an earlier one, and leaves none."""

    def forget():
        clear_cache()
        for cached in (certifying._proof, certifying._stored, recurrences_in_use._next_row):
            cached.cache_clear()

    forget()
    yield
    forget()
