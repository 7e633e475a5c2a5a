"""Times symnef beside its peers, checks that they agree, and prints Markdown tables."""

import sys
from statistics import geometric_mean

import click

from benchmarks.harness import Measurement, Workload, workloads


def _cell(measurement: Measurement) -> str:
    return f"{measurement.seconds:.3g} s, {measurement.megabytes:.0f} MiB"


def _goals(workload: Workload, ours: Measurement, ratio: float | None) -> str:
    goals = []
    if workload.target and ratio:
        goals.append((f"{workload.target:g}×", ratio >= workload.target))
    if workload.within:
        goals.append((f"{workload.within:g} s", ours.seconds <= workload.within))
    if workload.megabytes:
        goals.append((f"{workload.megabytes:.0f} MiB", ours.megabytes <= workload.megabytes))
    return ", ".join(goal if met else f"**missed** {goal}" for goal, met in goals)


@click.command()
@click.argument("words", nargs=-1)
@click.option("--long", is_flag=True, help="Also run the workloads that take minutes.")
def main(words: tuple[str, ...], long: bool) -> None:
    """Run the workloads whose name or module holds one of the WORDS, or all of them."""
    ratios, agreed = {"PARI/GP": [], "Maxima": []}, True
    for module, group in workloads().items():
        chosen = [
            w
            for w in group
            if (long or not w.long) and (not words or any(x in f"{module} {w.name}" for x in words))
        ]
        if chosen:
            print(f"\n### {module.replace('_', ' ').capitalize()}\n")
            print("| workload | symnef | peer | ratio | goal |\n|---|---|---|---|---|")
        for workload in chosen:
            ours, peer_cell, ratio = workload.ours.measure(workload.name, "ours"), "", None
            if workload.peer:
                peer = workload.peer.measure(workload.name, "peer")
                peer_cell = f"{workload.peer.label}: {_cell(peer)}"
                ratio = peer.seconds / ours.seconds
                if None not in (ours.digest, peer.digest) and ours.digest != peer.digest:
                    peer_cell += f" **disagrees**: {peer.digest} against {ours.digest}"
                    agreed = False
                ratios.get(workload.peer.label, []).append(ratio)
            cells = [workload.name, _cell(ours), peer_cell, f"{ratio:.3g}" if ratio else ""]
            print("|", " | ".join([*cells, _goals(workload, ours, ratio)]), "|", flush=True)
    for label, found in ratios.items():
        if found:
            print(
                f"\nGeometric mean of {len(found)} ratios to {label}: {geometric_mean(found):.3g}"
            )
    sys.exit(0 if agreed else 1)


main()
