"""Files with kinds of vertex and blocks: what they mean, and what is refused."""

import pytest
from sympy import Rational, symbols

from symnef import NEF, Gaussian, Model, Poisson, SymnefError, check
from symnef.models.model_files import built_ins

WISHART = built_ins()["wishart"].read_text()
SIGNAL, ON = '"sqrt(beta/n)*s1*s2"', 'on = ["rows", "columns"]'
LAW = '{ law = "gaussian", mu = 0, sigma2 = 1 }'


def load(tmp_path, text, **options):
    (path := tmp_path / "m.toml").write_text(text)
    return Model.load(path, **options)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (ON, 'on = ["rows", "colums"]', "observations 1.on: .*'colums'.*columns"),
        (ON, 'on = "rows"', "on: expected a list"),
        (ON, 'on = ["rows", "rows"]', "vertices.columns: no block"),
        (ON, 'on = ["rows", "columns", "rows"]', "symmetric in the labels of the kind rows"),
        (ON, 'on = ["rows", "columns", "columns"]', "symmetric in the labels of the kind columns"),
        (ON, ON + "\nnul_mean = 1", "no key 'nul_mean'.*null_mean"),
        (ON, ON + "\nset = { bet = 1 }", "does not use the name 'bet'"),
        (ON, ON + '\nset = { beta = "x", x = "beta" }', "refers to itself"),
        (SIGNAL, '"s1*s3"', "there is no s3"),
        (SIGNAL, '"x1*x2"', "the labels are called s1"),
        (SIGNAL, '"b s"', 'so s would be constant. Write\n    signal = "b s1 s2"'),
        (SIGNAL, '"b rows columns"', 'signal = "b s1 s2"'),
        (SIGNAL, '"2 + as1s2"', r'signal = "2 \+ a s1 s2"'),
        (SIGNAL, '"exp(s1)*s2"', "a polynomial in them"),
        (SIGNAL, '"s2/s1"', "a polynomial in them"),
        (SIGNAL, '"abs(s1)*s2"', "a polynomial in them"),
        (SIGNAL, '"s1^1000"', "too high"),
        (LAW, '{ law = "gausian" }', "'gausian'.*gaussian"),
        (LAW, '{ law = "gaussian", mu = 0 }', "'sigma2' is missing"),
        (LAW, '{ law = "poisson", mu = -1 }', "rows.labels: poisson"),
        (LAW, '{ law = "sphere", mu = 0 }', "no key 'mu'"),
        (LAW, '{ lw = "sphere" }', "no key 'lw'.*law"),
        (LAW, '"sphere"', "a law is a table"),
        (LAW, LAW + "\nweights = [1]", "not with a law"),
        ('count = "N"', 'cont = "N"', "no key 'cont'.*count"),
        ('count = "N"', 'count = "s1"', "only the signal can depend"),
        ("[[observations]]", "[observations]", r"with \[\[observations\]\]"),
        ("[[observations]]", "[[observation]]", "no key 'observation'.*observations"),
        ("[vertices.rows]", "[vertices]", "each kind is a table"),
        ("[set]", "[prior]\natoms = [[1]]\n[set]", "not prior and vertices"),
        ('spiking = "additive"', "", "'spiking' is missing"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, old, new, message):
    assert old in WISHART
    with pytest.raises(SymnefError, match=message):
        load(tmp_path, WISHART.replace(old, new))


mu = symbols("mu")
GAUSSIAN, SPHERE = {"law": "gaussian", "mu": 0, "sigma2": 1}, {"law": "sphere"}
GAMMA, BINOMIAL = {"law": "exponential", "mu": 1}, {"law": "binomial", "mu": 1, "m": 4}


@pytest.mark.parametrize(
    ("family", "labels", "good", "bad"),
    [
        ("poisson", GAUSSIAN, "(1 + s1 s2)^2", "1 + s1 s2"),
        ("poisson", GAUSSIAN, "1 + a s1^2 s2^2", "1 + a s1 s2"),
        ("poisson", GAMMA, "s1 s2", "1 - s1 s2/100"),
        ("bernoulli", BINOMIAL, "s1 s2/16", "s1 s2/15"),
        ("bernoulli", SPHERE, "1/2 + s1 s2/4", "1/2 + s1 s2/3"),
        (NEF(mu**2, mu), GAUSSIAN, "s1^2 s2^2", "s1 s2"),
        ("bernoulli", GAMMA, "1/3", "1/2 + a s1 s2"),
    ],
)
def test_a_kin_spike_stays_in_range(family, labels, good, bad):
    prior = {"vertices": 4, "arity": 2, "labels": labels}
    assert Model(family, "kin", "1/2", prior | {"signal": good}).component({}) == 1
    with pytest.raises(SymnefError, match="can leave the range"):
        Model(family, "kin", "1/2", prior | {"signal": bad})


@pytest.mark.parametrize(
    ("name", "subs"),
    [
        ("wishart", {"beta": -1}),
        ("wishart", {"N": "-n"}),
        ("sbm", {"a": -1, "b": 3}),
        ("wigner", {"sigma2": "-1/n"}),
        ("clique", {"size": "-n"}),
    ],
)
def test_a_model_for_no_size_is_refused(name, subs):
    with pytest.raises(SymnefError, match="a model for no n"):
        Model.load(name, subs=subs)


@pytest.mark.parametrize(
    ("name", "subs", "reason"),
    [("wishart", {"N": "100 - n"}, "is negative"), ("clique", {"size": "1/sqrt(n)"}, "below 1")],
)
def test_a_count_must_last_in_the_limit(name, subs, reason):
    with pytest.raises(SymnefError, match=reason):
        Model.load(name, subs=subs).limit(degree=2)


def test_a_point_of_the_domain_is_valid_only_if_the_whole_spike_is():
    prior = {"vertices": 2, "arity": 1, "labels": GAUSSIAN, "signal": "25 + a s1 + s1^2"}
    model, a = Model("poisson", "kin", 1, prior), symbols("a")
    assert all(c.holds({a: Rational(11)}) for c in model.domain)
    found = [model.is_valid_at({a: Rational(x)}) for x in (-11, -10, 1, 10, 11)]
    assert found == [False, True, True, True, False]
    verdicts = [x.verdict for x in check(["a^2 <= 100", "part(1) = a"], model=model).results]
    assert verdicts == ["undecided", "refuted"]


def test_a_listed_spike_keeps_the_side_of_its_null_mean():
    model, x = Model(NEF(mu**2, mu), "kin", 1, {"atoms": [["x"]]}), symbols("x")
    assert [all(c.holds({x: Rational(v)}) for c in model.domain) for v in (2, -2)] == [True, False]


def test_a_prior_is_one_kind_and_one_block():
    kinds = {"vertices": {"count": "n", "labels": [1, 0], "counts": ["size", "n - size"]}}
    blocks = [{"on": ["vertices"] * 2, "signal": "(1 + s1 s2)/2"}]
    model, clique = (
        Model("bernoulli", "kin", "1/2", vertices=kinds, observations=blocks),
        Model.load("clique"),
    )
    assert (model.kinds, model.blocks, model.prior) == (clique.kinds, clique.blocks, clique.prior)


def test_a_block_has_its_own_values(tmp_path):
    assert Model.load("goe", subs={"sigma2": 3}).families == [Gaussian(3), Gaussian(6)]
    text = WISHART.replace(ON, ON + '\nset = { beta = "4 x", x = "y^2" }')
    assert load(tmp_path, text).free_symbols == set(symbols("N n y"))
    with pytest.raises(SymnefError, match="beta is fixed by a block's own set"):
        load(tmp_path, text, subs={"beta": 1})


def test_a_chosen_family_must_have_an_effect(tmp_path):
    text = WISHART.replace(ON, ON + '\nfamily = "sech"')
    assert load(tmp_path, text).family_name == "sech"
    with pytest.raises(SymnefError, match="every block has its own family"):
        load(tmp_path, text, family="gaussian")


def test_a_claim_cannot_lean_on_one_of_several_families(tmp_path):
    (path := tmp_path / "m.toml").write_text(
        built_ins()["goe"].read_text().replace("set = {", 'family = "sech"\nset = {')
    )
    assert [x.verdict for x in check("part(0) = 1", model=path).results] == ["proved"]
    with pytest.raises(SymnefError, match="blocks of this model differ"):
        check("part(0) = 1 + v2", model=path)


def test_the_parameters_of_a_law_are_its_own():
    model = Model.load("wishart", subs={"sigma2": 4, "mu": 7, "N": 2, "n": 1, "beta": 1})
    assert model.kinds[0].law == (Gaussian(1), 0)
    assert model.norm_by_degree(2)[2] == Rational(1, 16)
    assert Model.load("wishart", family="poisson", subs={"mu": 1}).families == [Poisson()]
