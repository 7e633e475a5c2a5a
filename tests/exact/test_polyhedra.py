from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from symnef.exact.polyhedra import Half, irredundant, is_empty, separating

halves = st.builds(Half, st.tuples(*[st.integers(-2, 2)] * 3), st.booleans())


def is_empty_by_elimination(system):
    for k in range(2):
        pairs = product(system, system)
        system = [x for x in system if not x[0][k]] + [
            ([p[k] * b - q[k] * a for a, b in zip(p, q, strict=True)], s or t)
            for (p, s), (q, t) in pairs
            if p[k] > 0 > q[k]
        ]
    return any(row[2] < is_strict for row, is_strict in system)


@given(st.lists(halves, max_size=6))
def test_emptiness_agrees_with_fourier_and_motzkin(system):
    assert is_empty(system) == is_empty_by_elimination(system)


@settings(max_examples=30)
@given(st.lists(halves, min_size=4, max_size=4), st.lists(st.booleans(), min_size=16, max_size=16))
def test_a_union_of_cells_is_separated_from_the_rest(lines, is_inside):
    inside, outside = [], []
    for cell, chosen in zip(product(*((x, x.opposite) for x in lines)), is_inside, strict=True):
        if not is_empty_by_elimination(cell):
            (inside if chosen else outside).append(irredundant(cell))
    union = separating(inside, outside)

    def meets_outside(system):
        return any(not is_empty_by_elimination([*system, *cell]) for cell in outside)

    for cell in inside:
        assert any(all(is_empty_by_elimination([*cell, x.opposite]) for x in p) for p in union)
    for polyhedron in union:
        assert not meets_outside(polyhedron)
        assert all(meets_outside(set(polyhedron) - {x}) for x in polyhedron)
