"""Runs one label-tree peer at its defaults: peer_trees.py PEER train|time|predict FOLDER

FOLDER is one that matrices.py prepared. The seconds printed leave out Python's start-up and the
loading of matrices, but for Omikuji, which can only read its examples from a file.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scipy import sparse

THREADS, TOP = 2, 40
Rankings = list[list[tuple[int, float]]]


def timed(work: Callable[[], Any]) -> Any:
    start = time.perf_counter()
    result = work()
    print("\n" + json.dumps({"seconds": time.perf_counter() - start}), flush=True)
    return result


def load(folder: Path, *names: str) -> list[sparse.csr_matrix]:
    return [sparse.load_npz(folder / f"{name}.npz") for name in names]


def pecos(action: str, folder: Path, model: str) -> Rankings | None:
    from pecos.xmc import Indexer, LabelEmbeddingFactory
    from pecos.xmc.xlinear.model import XLinearModel

    if action == "train":
        x, y = load(folder, "X.train", "Y.train")

        def train() -> Any:
            tree = Indexer.gen(LabelEmbeddingFactory.create(y, x, method="pifa", threads=THREADS), threads=THREADS)
            return XLinearModel.train(x, y, C=tree, threads=THREADS)

        timed(train).save(model)
        return None
    (x,) = load(folder, "X.test")
    timed(lambda: XLinearModel.load(model, is_predict_only=True).predict(x, only_topk=5, threads=THREADS))
    if action == "time":
        return None
    scores = XLinearModel.load(model, is_predict_only=True).predict(x, only_topk=TOP, threads=THREADS)
    return [list(zip(row.indices, row.data, strict=True)) for row in scores]


def omikuji(action: str, folder: Path, model: str) -> Rankings | None:
    from omikuji import Model

    if action == "train":
        timed(lambda: Model.train_on_data(str(folder / "train.xmc"), n_threads=THREADS)).save(model)
        return None
    loaded, (x,) = Model.load(model), load(folder, "X.test")
    return timed(lambda: [loaded.predict(list(zip(row.indices, row.data, strict=True)), top_k=TOP) for row in x])


def napkinxc(action: str, folder: Path, model: str) -> Rankings | None:
    from napkinxc.models import PLT

    if action == "train":
        x, y = load(folder, "X.train", "Y.train")
        timed(lambda: PLT(model, threads=THREADS).fit(x, y))
        return None
    (x,) = load(folder, "X.test")
    return timed(lambda: PLT(model, threads=THREADS).predict_proba(x, top_k=TOP))


def main(peer: str, action: str, path: str) -> None:
    folder, run = Path(path), {"pecos": pecos, "omikuji": omikuji, "napkinxc": napkinxc}[peer]
    if rankings := run(action, folder, str(folder / peer)):
        with open(folder / f"{peer}.tsv", "w") as out:
            out.write("item\tlabel\tscore\n")
            out.writelines(f"{item}\t{label}\t{score}\n" for item, row in enumerate(rankings) for label, score in row)


if __name__ == "__main__":
    main(*sys.argv[1:])
