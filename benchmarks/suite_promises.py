"""Whether the promised precision and the printed gain hold on fresh items, also when those are unlike the examples.

Each case is made from a set's train.tsv alone. To run only some, without the peers:

    python benchmarks/suite_promises.py DATA --sets gutenberg-lcsh --cases random,newest --runs 3
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean, median
from typing import Any

from harness import Bench, DataSet, evaluate, fresh, labelprune, percent, table

FRESH_SHARE = 0.2
EDITED_WORDS = 3
# A near copy keeps most of a short title.
WORDS_AN_EDIT = 5
LONG_TEXT_WORDS = 500
# What the command says of a precision that no gamma gives.
OUT_OF_REACH = "cannot be promised"


@dataclass(frozen=True)
class Item:
    name: str
    labels: Sequence[str]
    text: str
    edges: Sequence[tuple[str, str]]
    """Its queries, each with its weight."""

    @property
    def authors(self) -> list[str]:
        return [query for query, _ in self.edges if query.startswith("author:")]


@dataclass(frozen=True)
class Split:
    examples: list[Item]
    fresh: list[Item]


def rows(data: DataSet, name: str) -> Iterator[list[str]]:
    if data.has(name):
        with open(data.file(name), encoding="utf-8", newline="\n") as lines:
            next(lines)
            yield from (line.removesuffix("\n").split("\t") for line in lines)


def read_items(data: DataSet) -> list[Item]:
    labels = defaultdict(list)
    for item, label in rows(data, "train.tsv"):
        labels[item].append(label)
    texts = {item: text for item, text in rows(data, "texts.tsv") if item in labels}
    edges = defaultdict(list)
    for query, item, weight in rows(data, "edges.tsv"):
        edges[item].append((query, weight))
    return [Item(name, labels[name], texts.get(name, ""), edges[name]) for name in sorted(labels)]


def last_are_fresh(items: list[Item]) -> Split:
    examples = round(len(items) * (1 - FRESH_SHARE))
    return Split(items[:examples], items[examples:])


def at_random(items: list[Item], chance: Random) -> Split:
    return last_are_fresh(chance.sample(items, len(items)))


def edited(text: str, lender: str, chance: Random) -> str:
    """The text with a few words dropped, replaced or added. New words come from `lender`."""
    words = text.split()
    spare = lender.split() or ["revised"]
    for _ in range(min(EDITED_WORDS, 1 + len(words) // WORDS_AN_EDIT)):
        edit = chance.choice(("drop", "replace", "add")) if len(words) > 1 else "add"
        place = chance.randrange(max(len(words), 1))
        if edit != "add":
            del words[place]
        if edit != "drop":
            words.insert(place, chance.choice(spare))
    return " ".join(words)


def with_copies(items: list[Item], chance: Random, *, share: float, copies: int, near: bool) -> Split:
    """A `share` of the examples get `copies` more. No fresh item is copied."""
    split = at_random(items, chance)
    examples = list(split.examples)
    for item in chance.sample(split.examples, round(share * len(split.examples))):
        for copy in range(copies):
            text = edited(item.text, chance.choice(split.examples).text, chance) if near else item.text
            examples.append(replace(item, name=f"{item.name}~{copy}", text=text))
    chance.shuffle(examples)
    return Split(examples, split.fresh)


def newest(items: list[Item], _chance: Random) -> Split:
    # By length first, which also orders catalogue numbers that end in the check digit X.
    return last_are_fresh(sorted(items, key=lambda item: (len(item.name), item.name)))


def unseen_authors(items: list[Item], chance: Random) -> Split:
    """Draws authors until their items are a fifth. An item that also has an undrawn author is left out."""
    by_author = defaultdict(list)
    for item in items:
        for author in item.authors:
            by_author[author].append(item)
    drawn: set[str] = set()
    unseen: dict[str, Item] = {}
    for author in chance.sample(sorted(by_author), len(by_author)):
        if len(unseen) >= FRESH_SHARE * len(items):
            break
        drawn.add(author)
        unseen |= {item.name: item for item in by_author[author] if drawn.issuperset(item.authors)}
    return Split([item for item in items if drawn.isdisjoint(item.authors)], list(unseen.values()))


def openings(items: list[Item], chance: Random, *, words: int, labels: int | None = None) -> Split:
    """The examples keep the first `words` of their texts, and all items only the commonest `labels` and no edges."""
    counts = Counter(label for item in items for label in item.labels)
    kept = {label for label, _ in counts.most_common(labels)}
    items = [replace(item, labels=[label for label in item.labels if label in kept], edges=[]) for item in items]
    split = at_random(items, chance)
    return Split([replace(item, text=" ".join(item.text.split()[:words])) for item in split.examples], split.fresh)


def are_numbered(items: list[Item]) -> bool:
    return 2 * sum(item.name.isdigit() for item in items) > len(items)


def have_authors(items: list[Item]) -> bool:
    return any(item.authors for item in items)


def have_long_texts(items: list[Item]) -> bool:
    return median(item.text.count(" ") for item in items) >= LONG_TEXT_WORDS


@dataclass(frozen=True)
class Case:
    split: Callable[[list[Item], Random], Split]
    suits: Callable[[list[Item]], bool] = bool
    promises: tuple[float, ...] = (0.7, 0.8)


CASES = {
    "random": Case(at_random),
    "tenth-twice": Case(partial(with_copies, share=0.1, copies=1, near=False)),
    "all-thrice": Case(partial(with_copies, share=1, copies=2, near=False)),
    "near-tenth-twice": Case(partial(with_copies, share=0.1, copies=1, near=True)),
    "near-all-thrice": Case(partial(with_copies, share=1, copies=2, near=True)),
    "newest": Case(newest, are_numbered),
    "unseen-authors": Case(unseen_authors, have_authors),
    "long-texts": Case(partial(openings, words=12), have_long_texts, promises=(0.6,)),
    "long-texts-common-labels": Case(partial(openings, words=20, labels=200), have_long_texts, promises=(0.6,)),
}


def write(path: Path, header: Sequence[str], lines: Iterable[Sequence[str]]) -> Path:
    with open(path, "w", encoding="utf-8", newline="\n") as out:
        out.write("\t".join(header) + "\n")
        out.writelines("\t".join(line) + "\n" for line in lines)
    return path


def write_labels(path: Path, items: list[Item]) -> Path:
    return write(path, ("item", "label"), ((item.name, label) for item in items for label in item.labels or [""]))


def write_inputs(stem: Path, items: list[Item]) -> list[object]:
    """Writes the inputs of these items alone, and returns their flags."""
    flags: list[object] = []
    if texts := [(item.name, item.text) for item in items if item.text]:
        flags += ["--texts", write(stem.with_suffix(".texts.tsv"), ("item", "text"), texts)]
    if edges := [(query, item.name, weight) for item in items for query, weight in item.edges]:
        flags += ["--graph", write(stem.with_suffix(".edges.tsv"), ("query", "item", "weight"), edges)]
    return flags


@dataclass(frozen=True)
class Precision:
    """What `predict` said under a promise, and what was so."""

    gamma: float
    expected: float
    real: float


@dataclass(frozen=True)
class Gain:
    """A printed gain with its interval, and the real one at the printed gamma."""

    printed: float
    low: float
    high: float
    real: float


@dataclass(frozen=True)
class Outcome:
    """One case at one seed. A promise that the command refused has no precision."""

    precisions: dict[float, Precision]
    train: Gain
    tag: Gain


def gain(summary: Any, truth: Path, predictions: Path) -> Gain:
    low, high = summary["gain_interval"]
    return Gain(summary["gain"], low, high, evaluate(truth, predictions, "--gamma", summary["gamma"])["gain"])


def measure(data: DataSet, items: list[Item], case: Case, seed: int) -> Outcome:
    split = case.split(items, Random(seed))
    folder = fresh(data.work / "promises")
    folder.mkdir()
    model = folder / "model.lp"
    predictions = folder / "predictions.tsv"
    truth = write_labels(folder / "fresh.tsv", split.fresh)
    names = ["--names", data.file("names.tsv")] if data.has("names.tsv") else []
    fitting = ["--labels", write_labels(folder / "examples.tsv", split.examples), *names, "--seed", seed]
    predict = partial(labelprune, "predict", model, *write_inputs(folder / "fresh", split.fresh), "-o", predictions)

    trained = labelprune("train", *fitting, *write_inputs(folder / "examples", split.examples), "-o", model).json()
    predict()
    train_gain = gain(trained, truth, predictions)

    precisions = {}
    for promise in case.promises:
        try:
            said = predict("--precision", promise).json()
        except SystemExit as failure:
            if OUT_OF_REACH not in str(failure):
                raise
        else:
            real = evaluate(truth, predictions)["precision"]
            precisions[promise] = Precision(said["gamma"], said["expected_precision"], real)

    all_inputs = write_inputs(folder / "all", split.examples + split.fresh)
    tagged = labelprune("tag", *fitting, *all_inputs, "-o", folder / "tagged").json()
    return Outcome(precisions, train_gain, gain(tagged, truth, folder / "tagged" / "predictions.tsv"))


def precision_cell(promise: float, outcomes: list[Outcome]) -> str:
    kept = [outcome.precisions[promise] for outcome in outcomes if promise in outcome.precisions]
    if not kept:
        return f"{promise}: refused"
    real = [each.real for each in kept]
    expected = mean(each.expected for each in kept)
    gamma = mean(each.gamma for each in kept)
    refusals = f", {len(outcomes) - len(kept)} refused" if len(kept) < len(outcomes) else ""
    spread = f"{min(real):.3f} to {max(real):.3f}"
    return f"{promise}: {mean(real):.3f} ({spread}) / {expected:.3f} at {gamma:.2f}{refusals}"


def gain_cell(gains: list[Gain]) -> str:
    printed = percent(mean(each.printed for each in gains))
    low = percent(mean(each.low for each in gains))
    high = percent(mean(each.high for each in gains))
    real = percent(mean(each.real for each in gains))
    too_high = sum(each.real < each.low for each in gains)
    return f"{printed} ({low} to {high}) / {real}, {too_high} below"


def promises(bench: Bench, cases: Sequence[str] = tuple(CASES)) -> None:
    def lines() -> Iterator[list[str]]:
        for data in bench.having("train.tsv"):
            items = read_items(data)
            for name in cases:
                case = CASES[name]
                if case.suits(items):
                    outcomes = [measure(data, items, case, seed) for seed in range(bench.runs)]
                    precisions = "<br>".join(precision_cell(promise, outcomes) for promise in case.promises)
                    train = gain_cell([outcome.train for outcome in outcomes])
                    tag = gain_cell([outcome.tag for outcome in outcomes])
                    yield [data.name, name, precisions, train, tag]

    gains = (f"Gain of `{job}`: printed (interval) / real, seeds below the interval" for job in ("train", "tag"))
    header = ["Set", "Case", "Promise: real precision (range) / expected, at gamma", *gains]
    table(f"Promises on fresh items, means over {bench.runs} seeds", header, lines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with a folder for each data set")
    parser.add_argument("--sets", required=True, help="data sets, separated by commas")
    parser.add_argument("--cases", default=",".join(CASES), help="any of %(default)s")
    parser.add_argument("--runs", type=int, default=3, help="the number of seeds")
    arguments = parser.parse_args()
    cases = arguments.cases.split(",")
    if unknown := set(cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    sets = [DataSet(arguments.data.resolve() / name) for name in arguments.sets.split(",")]
    promises(Bench(sets, arguments.runs), cases)


if __name__ == "__main__":
    main()
