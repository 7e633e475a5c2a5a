import pytest

from symnef import Model, SymnefError
from symnef.experiments.phase_plots import phase

DENSE = {"rho": "n^(g-1)", "p": "n^(-a)", "q": "n^(-3/4)"}


def test_each_region_is_drawn_where_its_shapes_are_bounded():
    figure = phase(Model.load("dense-subgraph", subs=DENSE), 4, "0 < a < 1, 0 < g < 1")
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels == ["no D", "D = 1", "D = 1 to 2", "D = 1 to 4"]
    axes = figure.axes[0]
    for patch, (v, e) in zip(axes.patches[1:], [(2, 1), (3, 2), (3, 3)], strict=True):
        edge = (1 - e * (3 / 4 - 2 * 0.1) / v) / 2
        inside = [patch.get_path().contains_point((0.1, edge + x)) for x in (-0.01, 0.01)]
        assert inside == [True, False]
    assert {x for line in axes.lines for x in line.get_xdata()} == {3 / 4}


@pytest.mark.parametrize("subs", [{"N": "n^g", "beta": "n^b"}, {"N": "n", "beta": "n^(b+g)"}])
def test_an_unbounded_range_shows_both_phases(subs):
    axes = phase(Model.load("wishart", subs=subs), 2).axes[0]
    whole, bounded = ({*map(tuple, x.get_xy())} for x in (axes.patches[0], axes.patches[-1]))
    assert len(bounded) > 2
    assert whole - bounded


def test_two_exponents_are_needed():
    with pytest.raises(SymnefError, match="two exponents"):
        phase(Model.load("clique", subs={"size": "n^b"}))
