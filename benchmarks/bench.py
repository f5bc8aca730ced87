"""Runs labelprune and its peers in turn, and prints Markdown tables."""

import argparse
from pathlib import Path

import suite_audit
import suite_default
import suite_encoding
import suite_files
import suite_graph
import suite_interfaces
import suite_meaning
import suite_one_table
import suite_promises
import suite_speed
import suite_tree
import suite_vocabulary
from harness import Bench, DataSet

SUITES = {
    "propagation": suite_graph.propagation,
    "scale": suite_graph.scale,
    "pruning": suite_graph.pruning,
    "tree": suite_tree.against_pecos,
    "accuracy": suite_tree.accuracy,
    "large-tree": suite_tree.large,
    "quality": suite_default.quality,
    "cost": suite_default.cost,
    "sources": suite_default.sources,
    "promises": suite_promises.promises,
    "vocabulary": suite_vocabulary.vocabulary,
    "encoding": suite_encoding.encoding,
    "released": suite_meaning.against_released,
    "dense-neighbours": suite_meaning.neighbours,
    "dense-scale": suite_meaning.scale,
    "one-table": suite_one_table.one_table,
    "audit": suite_audit.lists,
    "hidden-fifth": suite_audit.hidden_fifth,
    "review": suite_audit.review,
    "outside": suite_default.outside,
    "commands": suite_files.commands,
    "speed": suite_speed.default,
    "tag": suite_speed.tag,
    "formats": suite_files.formats,
    "shapes": suite_files.shapes,
    "dumps": suite_files.dumps,
    "python": suite_interfaces.python,
    "features": suite_interfaces.features,
    "spark": suite_interfaces.spark,
    "server": suite_interfaces.server,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with a folder for each data set")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="timings to take the median of, or seeds of `promises`")
    parser.add_argument("--sets", help="only these data sets, separated by commas")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    names = arguments.sets.split(",") if arguments.sets else sorted(p.name for p in arguments.data.iterdir())
    bench = Bench([DataSet(arguments.data.resolve() / name) for name in names], arguments.runs)
    for suite in arguments.suites or SUITES:
        SUITES[suite](bench)


if __name__ == "__main__":
    main()
