"""The top eigenvalue leaves the noise at lambda = 1 for PCA, and at 2 sqrt(2)/pi for tPCA."""

import numpy as np

from symnef.experiments.detection import SECH_CRITICAL, detect
from symnef.experiments.figures import new_axes, save
from symnef.experiments.sampling import sample
from symnef.lowdegree.outliers import null_edge, planted_eigenvalue

n, signals = 600, np.arange(4, 19, 2) / 10
heights = {"pca": [], "tpca": []}
for seed, lamda in enumerate(signals):
    Y = sample("wigner", family="sech", subs={"n": n, "lambda": lamda}, seed=seed).observed
    for test, found in heights.items():
        found.append(detect(Y, test, lamda).statistic)

figure, axes = new_axes(f"sech noise, n = {n}", r"$\lambda$", "top eigenvalue over the null edge")
grid = np.linspace(signals[0], signals[-1], 200)
for test, L in (("pca", 1), ("tpca", SECH_CRITICAL)):
    limit = planted_eigenvalue(np.maximum(grid, L), L) / null_edge(L)
    (line,) = axes.plot(grid, limit, label=f"{test}, n → ∞")
    observed = np.array(heights[test]) / null_edge(L)
    axes.plot(signals, observed, "o", color=line.get_color(), label=f"{test}, one matrix")
    print(f"{test:5}", observed.round(3))
axes.legend()
save(figure, "phase_transition.pdf")
