"""One step of Annif's `mllm` and `omikuji` on a folder that suite_vocabulary.py made. It prints its seconds as JSON.

Start-up and loading the vocabulary are not timed, nor is loading the models to predict.
"""

import json
import multiprocessing
import os
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import nltk.data
from annif.corpus import Document, DocumentFileTSV
from annif.registry import AnnifRegistry
from annif.vocab import VocabFileSKOS
from rdflib.namespace import SKOS

THREADS = 2
BATCH = 32
BACKENDS = ("mllm", "omikuji")
PUNKT_FILES = ("abbrev_types.txt", "collocations.tab", "ortho_context.tab", "sent_starters.txt")


def find_sentence_model() -> None:
    """Where NLTK's sentence model is not installed, an untrained one stands in."""
    try:
        nltk.data.find("tokenizers/punkt_tab")
    except LookupError:
        folder = Path("nltk/tokenizers/punkt_tab/english")
        folder.mkdir(parents=True, exist_ok=True)
        for name in PUNKT_FILES:
            (folder / name).touch()
        nltk.data.path.append(str(Path("nltk").resolve()))


@cache
def registry() -> Any:
    return AnnifRegistry("projects.cfg", "data", init_projects=False)


def load() -> float:
    """Also writes the names as a table, for a labelprune that reads no SKOS."""
    start = time.perf_counter()
    skos = VocabFileSKOS("vocabulary.ttl")
    registry().get_vocab("vocabulary").load_vocabulary(skos, force=True)
    seconds = time.perf_counter() - start
    with open("names.tsv", "w", encoding="utf-8") as out:
        print("label\tname", file=out)
        for kind in (SKOS.prefLabel, SKOS.altLabel):
            for concept, name in skos.graph.subject_objects(kind):
                print(concept, " ".join(name.split()), sep="\t", file=out)
    return seconds


def train() -> float:
    projects = [registry().get_project(backend) for backend in BACKENDS]
    corpus = DocumentFileTSV("train.tsv", projects[0].subjects)
    start = time.perf_counter()
    for project in projects:
        project.train(corpus, jobs=THREADS)
    return time.perf_counter() - start


def suggest(rows: list[list[str]]) -> list[str]:
    lines = []
    for backend in BACKENDS:
        project = registry().get_project(backend)
        results = project.suggest([Document(text) for _, text in rows])
        for (item, _), hits in zip(rows, results, strict=True):
            lines += [f"{item}\t{project.subjects[hit.subject_id].uri}\t{hit.score}\t{backend}\n" for hit in hits]
    return lines


def predict() -> float:
    for backend in BACKENDS:
        registry().get_project(backend).initialize(parallel=True)
    with open("texts.tsv", encoding="utf-8", newline="\n") as lines:
        rows = [line.removesuffix("\n").split("\t") for line in lines][1:]
    batches = [rows[first : first + BATCH] for first in range(0, len(rows), BATCH)]
    start = time.perf_counter()
    with multiprocessing.get_context("fork").Pool(THREADS) as pool:
        results = pool.map(suggest, batches)
    seconds = time.perf_counter() - start
    with open("scores.tsv", "w", encoding="utf-8") as out:
        out.write("item\turi\tscore\tbackend\n")
        out.writelines(line for result in results for line in result)
    return seconds


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    find_sentence_model()
    print(json.dumps({"seconds": {"load": load, "train": train, "predict": predict}[sys.argv[2]]()}))
