"""Whole table commands, each writing its file."""

from benchmarks.harness import Command, Workload

TARGETS = {
    "tau to order 500, sech": "tau --family sech --set r=1 --set mu=0 --order 500",
    "p to order 30, symbolic negative binomial": "p --family negative-binomial --order 30",
}
OTHERS = {
    "p to order 30, symbolic sech": "p --family sech --order 30",
    "p-hat to order 40, symbolic gamma": "p-hat --family gamma --order 40",
    "moments to order 300, Poisson": "moments --family poisson --order 300",
    "c to order 100, beside its bounds": "c --bounds --order 100",
}

WORKLOADS = [
    *(
        Workload(
            f"table {name}, as {format}",
            Command(f"table {arguments} --format {format} -o table"),
            within=3,
        )
        for name, arguments in TARGETS.items()
        for format in ("text", "json", "latex")
    ),
    *(
        Workload(f"table {name}, as latex", Command(f"table {arguments} -o table.tex"))
        for name, arguments in OTHERS.items()
    ),
]
