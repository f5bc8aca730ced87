import _thread
import multiprocessing
import pickle
import signal
import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

from labelprune import Tagger


@pytest.fixture(scope="module")
def lists(demo):
    labels, texts = (pl.read_csv(demo / f"{name}.tsv", separator="\t") for name in ("labels", "texts"))
    rows = labels.group_by("item").agg("label").join(texts, on="item").sort("item").sample(600, seed=1)
    return rows["text"].to_list(), rows["label"].to_list()


@pytest.fixture(scope="module")
def matrices(lists):
    return TfidfVectorizer().fit_transform(lists[0]), MultiLabelBinarizer(sparse_output=True).fit_transform(lists[1])


def test_matrices_give_the_commands_model_and_predictions(matrices, command, tmp_path):
    X, Y = matrices
    for name, matrix in (("X", X), ("Y", Y)):
        sparse.save_npz(tmp_path / name, matrix)
    model, features = tmp_path / "command.lp", ["--features", tmp_path / "X.npz"]
    command("train", "--labels", tmp_path / "Y.npz", *features, "-o", model)
    tagger = Tagger().fit(X, Y)
    tagger.save(tmp_path / "python.lp")
    assert (tmp_path / "python.lp").read_bytes() == model.read_bytes()

    rows = [line.split("\t") for line in command("predict", model, *features).splitlines()[1:]]
    expected = {(int(item), int(label)): np.float32(score) for item, label, score in rows}
    predicted, probabilities = tagger.predict(X), tagger.predict_proba(X)
    assert dict(predicted.multiply(probabilities).todok().items()) == expected
    assert (Tagger.load(model).predict(X) != predicted).nnz == 0
    assert tagger.score(X, Y) == pytest.approx(f1_score(Y, predicted, average="micro"))


def test_any_layout_and_width_gives_the_same(matrices):
    X, Y = matrices
    wide = sparse.csr_array((X.data.astype(np.longdouble), X.indices.astype(np.int64), X.indptr.astype(np.int64)))
    forms = [(X, Y), (wide, Y.astype(bool).tocoo()), (X.tocsc(), Y.toarray()), (X.toarray(), Y.astype(np.uint8))]
    first, *others = (Tagger(rule="none", top=3).fit(x, y).predict(x) for x, y in forms)
    assert first.nnz == 3 * X.shape[0]
    assert all((first != other).nnz == 0 for other in others)


def test_lists_come_back_as_lists_and_survive_pickling(lists, tmp_path):
    tagger, new = Tagger(gamma=0.5).fit(*lists), ["A Gothic lighthouse in Italy, with a lantern", "", None]
    assert [labels[:1] for labels in tagger.predict(new)] == [["Lighthouses"], [], []]
    assert [label for label, chance in tagger.predict_proba(new)[0] if chance >= 0.5] == tagger.predict(new)[0]
    tagger.save(tmp_path / "model.lp")
    for copy in (pickle.loads(pickle.dumps(tagger)), Tagger.load(tmp_path / "model.lp")):
        assert (copy.predict_proba(new), copy.get_params()) == (tagger.predict_proba(new), tagger.get_params())
    assert len(tagger.set_params(gamma=None, top=7).predict(new)[0]) == 7
    assert tagger.predict([]) == []


@pytest.mark.parametrize("Y", [[{7}, frozenset([30]), set()], pl.Series([[7], [30], []]), [7.5, 30.0, None]])
def test_labels_keep_their_type(Y):
    assert Tagger(rule="none", top=1).fit(pl.Series(["a", "b", "c"]), Y).predict(["b"]) == [[30]]


def test_pipelines_and_searches_work(lists, matrices):
    pipeline = make_pipeline(TfidfVectorizer(), Tagger(sources=["tree"]))
    for Y in (lists[1], matrices[1]):
        search = GridSearchCV(pipeline, {"tagger__gamma": [0.01, 0.3]}, cv=2, error_score="raise").fit(lists[0], Y)
        assert search.best_params_ == {"tagger__gamma": 0.3}
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[-1]).predict(["text"])


def test_mistakes_name_their_cause(matrices, tmp_path):
    (X, Y), frame = matrices, pl.DataFrame({"a": [1, 0], "b": [0, 1]})
    tagger = Tagger(rule="none").fit(X, Y)
    assert not hasattr(tagger, "predict_proba")
    for call, cause in [
        (lambda: tagger.fit(X, Y[:5]), "600 items but Y has 5"),
        (lambda: tagger.fit(X, np.arange(600).reshape(-1, 1)), "0 and 1"),
        (lambda: tagger.fit(X, Y.toarray().tolist()), "0 and 1"),
        (lambda: tagger.score(X, Y[:, 5:]), "as many columns"),
        (lambda: tagger.score(X, [["a"]] * 600), "form"),
        (lambda: Tagger(rule="none").fit(X, Y).set_params(top=1).save(tmp_path / "m.lp"), "cut of its fit"),
        (lambda: Tagger(rule="none").fit(frame, [1, 2]).predict(frame.select("b", "a")), "feature names"),
        (lambda: tagger.predict(X * np.nan), "NaN"),
        (lambda: tagger.predict(X[:, :9]), "9 features"),
        (lambda: tagger.predict(["text"]), "features"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


def test_wrong_columns_are_refused_before_any_training():
    frame = pd.DataFrame({"a": [1, 0], 2: [0, 1]})
    # Training would refuse this rule with a ValueError.
    with pytest.raises(TypeError, match="string names"):
        Tagger(rule="unknown").fit(frame, [1, 2])


def test_ctrl_c_stops_a_long_fit(matrices, request):
    # A background job of a script starts with Ctrl-C ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    # The timer's thread can run only because the fit lets go of the interpreter.
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        Tagger(trees=1000).fit(*matrices)


def fit_and_count(X, Y):
    return Tagger(rule="none", top=2).fit(X, Y).predict(X).nnz


def test_it_works_after_fork(matrices):
    in_parent = fit_and_count(*matrices)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_and_count, matrices).get(120) == in_parent == 1200
