"""Saves models of a binary's format version, with what they predict, for tests/cli/old_models.rs.

    python3 tests/models/save.py path/to/labelprune

The data is synthetic and seeded. It is sized so that each limit of the search is reached, since a
limit that is never reached could change its meaning unseen.
"""

import argparse
import bz2
import json
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tiny_encoder

# Below the chance at which the second network is no longer asked, so both sides of it are kept.
LOW_GAMMA = "0.003"
# What `inspect` says of the model itself, and no later change of presentation should move.
FIGURES = ["rule", "sources", "examples", "labels", "held_out", "cut", "gamma", "gain", "pruned"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# Accents, forms that are folded, other alphabets, and scripts that are written without spaces.
FOREIGN = ["Größe", "cafe\u0301", "ﬁnal", "Ｘ１", "ΟΔΟΣ", "книгами", "हिन्दी", "東京都", "ภาษาไทย", "한국어", "ひらがな"]
# A word of more than 400 names proposes none of them. One family lies on each side of that.
FAMILIES = ["guild"] * 420 + ["order"] * 380


@dataclass
class Size:
    topics: int
    labels: int
    examples: int
    asked: int


# The wide set fills more leaves of 128 classes than the beam of 10 holds.
SETS = {
    "wide": Size(topics=12, labels=2000, examples=2400, asked=60),
    "mixed": Size(topics=6, labels=120, examples=500, asked=40),
}


@dataclass
class Case:
    name: str
    data: str
    inputs: str
    settings: str
    labels: str = "labels.tsv"


ALL_INPUTS = "--graph edges.tsv --texts texts.tsv --features features.txt --scores first.tsv --scores second.tsv"
CASES = [
    Case("texts", "wide", "--texts texts.tsv", "--names names.tsv"),
    Case(
        "everything",
        "mixed",
        ALL_INPUTS,
        "--names names.tsv --parents parents.tsv --drop drop.txt --trees 2 --rounds 2 --gamma 0.3",
    ),
    Case("encoder", "mixed", "--texts texts.tsv", "--names names.ttl --encoder tiny", labels="uris.tsv"),
    Case("dense", "mixed", "--features vectors.jsonl", "--label-features label-vectors.jsonl"),
    Case("precision", "mixed", "--graph edges.tsv", "--precision 0.7"),
    Case("top", "mixed", "--features features.txt", "--top 3"),
    Case("prune-graph", "mixed", "--graph edges.tsv", "--rule prune --rounds 2 --gamma 0.2"),
    Case("prune-scores", "mixed", "--scores first.tsv", "--rule prune --drop drop.txt --gamma 0.4"),
    Case("none-tree", "mixed", "--texts texts.tsv", "--rule none --sources tree --trees 2 --top 5"),
    Case("none-graph", "mixed", "--graph edges.tsv", "--rule none"),
]


@dataclass
class Label:
    id: str
    topic: int
    names: list[str]


@dataclass
class Item:
    topic: int
    labels: list[Label]


def write_table(path: Path, header: str, rows: Iterable[tuple[object, ...]]) -> None:
    lines = [header, *("\t".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_vectors(path: Path, key: str, vectors: Iterable[tuple[object, list[float]]]) -> None:
    path.write_text("".join(json.dumps({key: name, "vector": vector}) + "\n" for name, vector in vectors))


def vector_of(labels: list[Label], noise: random.Random) -> list[float]:
    own = [random.Random(label.id) for label in labels]
    return [round(noise.gauss(0, 0.5) + sum(chance.gauss(0, 1) for chance in own), 2) for _ in range(20)]


class World:
    """Labels in topics, and items whose inputs hint at their labels."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self.random = random.Random(size.labels)
        self.common_words = [self.word() for _ in range(40)] + FOREIGN
        self.topic_words = [[self.word() for _ in range(12)] for _ in range(size.topics)]
        self.name_words = [self.word() for _ in range(size.labels // 4)] + FOREIGN
        self.labels = [self.label(number) for number in range(size.labels)]

    def word(self) -> str:
        return "".join(self.random.choices(SYLLABLES, k=self.random.choice([2, 2, 3, 4])))

    def label(self, number: int) -> Label:
        names = [" ".join(self.random.sample(self.name_words, 2)) for _ in range(1 + number % 5 // 3)]
        if number < len(FAMILIES):
            names[0] = f"{names[0].split()[0]} {FAMILIES[number]}"
        return Label(f"L{number}", number % self.size.topics, names)

    def item(self, own: Label) -> Item:
        """An item with this label, and with others of its topic, of which the first are frequent."""
        related = self.labels[own.topic :: self.size.topics]
        weights = [1 / rank**1.5 for rank in range(1, len(related) + 1)]
        others = self.random.choices(related, weights, k=self.random.randint(1, 3))
        return Item(own.topic, list({label.id: label for label in [own, *others]}.values()))

    def examples(self) -> list[Item]:
        items = [self.item(self.labels[number % len(self.labels)]) for number in range(self.size.examples)]
        # Substitution leaves out an example of more than 256 labels.
        if len(self.labels) > 260:
            items[-1].labels = self.labels[:260]
        return items

    def text(self, item: Item, long_share: float) -> str:
        words = []
        for label in item.labels[:4]:
            if self.random.random() < 0.7:
                # An ending leaves only the stem to match.
                words += [
                    word + self.random.choice(["", "", "", "s"]) for word in self.random.choice(label.names).split()
                ]
        words += self.random.sample(self.topic_words[item.topic], 2) + self.random.sample(self.common_words[:12], 3)
        # A long text has lead words, more terms than are indexed, and longer lists than the budget.
        if self.random.random() < long_share:
            words += self.random.sample(self.common_words, 35) + self.random.sample(self.name_words, 25)
        self.random.shuffle(words)
        return " ".join(words).capitalize()

    def edges(self, item: Item) -> dict[str, int]:
        queries = [f"about {label.id}" for label in item.labels if self.random.random() < 0.6]
        queries += [f"topic {item.topic} {self.random.randrange(4)}", f"stray {self.random.randrange(300)}"]
        return {query: self.random.randint(1, 9) for query in queries}

    def features(self, item: Item) -> str:
        columns = {int(label.id[1:]) % 70 for label in item.labels} | {70 + item.topic, self.random.randrange(90)}
        return "".join(f" {column}:{self.random.uniform(-0.5, 3):.2f}" for column in sorted(columns))

    def scores(self, item: Item, scale: float, shift: float) -> dict[str, str]:
        scores = {label.id: self.random.uniform(0, 0.6) for label in self.random.sample(self.labels, 4)}
        scores |= {label.id: self.random.uniform(0.2, 1) for label in item.labels if self.random.random() < 0.7}
        return {label: f"{score * scale + shift:.4f}" for label, score in scores.items()}

    def write_inputs(self, folder: Path, items: list[Item], long_share: float) -> None:
        """Items are named by their numbers, as the rows of a file of features are."""
        folder.mkdir(parents=True)
        numbered = list(enumerate(items))
        write_table(folder / "texts.tsv", "item\ttext", ((n, self.text(item, long_share)) for n, item in numbered))
        edges = ((query, n, weight) for n, item in numbered for query, weight in self.edges(item).items())
        write_table(folder / "edges.tsv", "query\titem\tweight", edges)
        (folder / "features.txt").write_text("".join(self.features(item) + "\n" for item in items))
        # One file holds probabilities, the other margins.
        for name, scale, shift in [("first.tsv", 1, 0), ("second.tsv", 6, -3)]:
            rows = ((n, *scored) for n, item in numbered for scored in self.scores(item, scale, shift).items())
            write_table(folder / name, "item\tlabel\tscore", rows)
        noise = random.Random(len(items))
        write_vectors(folder / "vectors.jsonl", "item", enumerate(vector_of(item.labels, noise) for item in items))

    def write_training(self, folder: Path) -> None:
        items = self.examples()
        self.write_inputs(folder, items, long_share=0.02)
        truth = ((number, label.id) for number, item in enumerate(items) for label in item.labels)
        write_table(folder / "labels.tsv", "item\tlabel", truth)
        names = ((label.id, name) for label in self.labels for name in label.names)
        write_table(folder / "names.tsv", "label\tname", names)
        parents = ((label.id, f"Topic {label.topic}") for label in self.labels[::5])
        write_table(folder / "parents.tsv", "label\tparent", parents)
        concepts = (
            f'<{label.id}> a skos:Concept ; skos:prefLabel "{label.names[0]}" ; skos:broader <L{label.topic}> .\n'
            for label in self.labels
        )
        prefixes = "@base <x:/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
        (folder / "names.ttl").write_text(prefixes + "".join(concepts), encoding="utf-8")
        uris = ((number, f"x:/{label.id}") for number, item in enumerate(items) for label in item.labels)
        write_table(folder / "uris.tsv", "item\tlabel", uris)
        tiny_encoder.write(folder / "tiny", [[word, f"{word}s"] for word in dict.fromkeys(self.name_words)])
        noise = random.Random(0)
        vectors = ((label.id, vector_of([label], noise)) for label in self.labels)
        write_vectors(folder / "label-vectors.jsonl", "label", vectors)
        # These two are frequent, so they would be emitted.
        (folder / "drop.txt").write_text("L0\nL1\n")

    def write_asked(self, folder: Path) -> None:
        items = [self.item(label) for label in self.random.sample(self.labels, self.size.asked)]
        self.write_inputs(folder, items, long_share=0.5)


def run(binary: Path, folder: Path, arguments: str) -> str:
    command = [str(binary), *arguments.split(), "--quiet"]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def evidence_of(explanation: dict[str, Any]) -> dict[str, Any]:
    """The numbers of an explained label, without the wording."""
    sources = [{key: source[key] for key in ["source", "score", "evidence"]} for source in explanation["sources"]]
    return {"label": explanation["label"], "score": explanation["score"], "sources": sources}


def save_case(binary: Path, case: Case, scratch: Path, out: Path) -> int:
    """Returns the format version of the model."""
    training = scratch / case.data / "training"
    asked = scratch / case.data / "asked"
    run(binary, training, f"train --labels {case.labels} {case.inputs} {case.settings} -o ../asked/model.lp")
    model = (asked / "model.lp").read_bytes()
    summary = json.loads(run(binary, asked, "inspect model.lp --json"))

    folder = out / case.name
    folder.mkdir(parents=True)
    (folder / "model.lp.bz2").write_bytes(bz2.compress(model))
    for name in case.inputs.split()[1::2]:
        shutil.copy(asked / name, folder)
    # A precision is a promise about a run, so what is pinned is the gamma that was chosen for it.
    own_cut = f"--gamma {summary['gamma']}" if "--precision" in case.settings else ""
    cuts = {"own-cut.tsv": own_cut}
    if summary["rule"] != "none":
        cuts["low-gamma.tsv"] = f"--gamma {LOW_GAMMA}"
    for name, cut in cuts.items():
        (folder / name).write_text(run(binary, asked, f"predict model.lp {case.inputs} {cut}"), encoding="utf-8")
    item = (folder / "own-cut.tsv").read_text(encoding="utf-8").splitlines()[1].split("\t")[0]
    explained = json.loads(run(binary, asked, f"explain model.lp {case.inputs} --item {item} --json"))
    expected = {
        "settings": case.settings,
        "inputs": case.inputs,
        "own_cut": own_cut,
        "low_gamma": float(LOW_GAMMA) if "low-gamma.tsv" in cuts else None,
        "figures": {figure: summary[figure] for figure in FIGURES if summary.get(figure) is not None},
        "item": item,
        "explanations": [evidence_of(label) for label in explained["labels"][:3]],
    }
    (folder / "case.json").write_text(json.dumps(expected, indent=1) + "\n")
    return int.from_bytes(model[8:16], "little")


def main() -> None:
    parser = argparse.ArgumentParser(description="Save the test models of a binary's format version.")
    parser.add_argument("binary", type=Path)
    parser.add_argument("--into", type=Path, default=Path(__file__).parent, help="where the version's folder goes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        for name, size in SETS.items():
            world = World(size)
            world.write_training(scratch / name / "training")
            world.write_asked(scratch / name / "asked")
        (version,) = {save_case(arguments.binary.resolve(), case, scratch, scratch / "out") for case in CASES}
        folder = arguments.into / str(version)
        if folder.exists():
            parser.error(f"{folder} exists; remove it first, unless that version has been released")
        shutil.copytree(scratch / "out", folder)


if __name__ == "__main__":
    main()
