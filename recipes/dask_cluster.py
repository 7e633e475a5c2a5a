"""Spread `verify` and `check` over a Dask cluster (`pip install distributed`).

Any `concurrent.futures.Executor` will do. For more machines, give `Client` the address of a
scheduler whose workers have symnef installed.
"""

from distributed import Client, LocalCluster

from symnef import check, verify

if __name__ == "__main__":
    # A process runs one check at a time, so more threads would gain nothing.
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        executor = client.get_executor(pure=False)
        reports = [
            verify(["orthogonality", "addition"], order=20, executor=executor),
            check("E[p(k, y), x] = ahat(k)*(x - mu)^k", executor=executor),
        ]
    for report in reports:
        print(report, end="\n\n")
    raise SystemExit(0 if all(reports) else 1)
