"""Matching by meaning, with a tiny encoder."""

import functools
import http.server
import json
import os
import random
import shutil
import stat
import subprocess
import threading
import urllib.request

import numpy as np
import polars as pl
import pytest

import labelprune


@pytest.fixture
def run(program, tmp_path):
    """Runs the command in a folder, with a cache of its own and no other encoder at hand."""

    def run(*words, **variables):
        own = {"LABELPRUNE_CACHE": str(tmp_path / "cache"), "HF_HOME": str(tmp_path / "hf"), "NO_PROXY": "127.0.0.1"}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment = inherited | own | variables
        return subprocess.run([program, *words], cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


@pytest.fixture
def train(run, foreign):
    return lambda encoder, *more, **variables: run(
        "train", *foreign.inputs, "--encoder", encoder, "--rule", "none", "-o", "m.lp", *more, **variables
    )


@pytest.fixture
def hub(foreign, tmp_path):
    """A hub on loopback with the model us/tiny. It sends half of any file that is named in `cut`, and
    then waits until `may_close` is set."""
    shutil.copytree(foreign.folder / "tiny", tmp_path / "hub/us/tiny/resolve/main")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def copyfile(self, source, out):
            content = source.read()
            out.write(content[: len(content) // 2] if self.path.rpartition("/")[2] in server.cut else content)
            if self.path.rpartition("/")[2] in server.cut:
                server.has_cut.set()
                server.may_close.wait()

        def log_request(self, *_):
            server.asked.append(self.path)

    server = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path / "hub"))
    server.cut, server.asked, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
    server.has_cut, server.may_close = threading.Event(), threading.Event()
    server.may_close.set()
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}).start()
    yield server
    server.may_close.set()
    server.shutdown()
    server.server_close()


def test_it_reaches_labels_with_no_example_and_no_shared_word(foreign):
    unseen = [item for item in range(900, 1200) if foreign.truth[item] not in foreign.truth[:900]]
    found = [(str(item), f"L{foreign.truth[item]}") in foreign.predicted for item in unseen]
    assert len(unseen) > 40 and np.mean(found) > 0.8
    assert np.mean([label == f"L{foreign.truth[int(item)]}" for item, label in foreign.predicted]) > 0.95


def test_with_shuffled_labels_nothing_looks_likely(foreign):
    labels = {"item": list(range(900)), "label": [f"L{label}" for label in foreign.truth[:900]]}
    random.Random(0).shuffle(labels["label"])
    folder = foreign.folder
    tagged = labelprune.tag(
        labels, texts=folder / "texts.tsv", names=folder / "names.tsv", encoder=folder / "tiny", top=1
    )
    assert max(tagged.predictions["score"].to_pylist()) < 0.1


def test_every_front_end_gives_the_same_probabilities_from_the_model_alone(foreign, run, serve):
    model = foreign.folder / "model.lp"
    texts = {"item": [str(item) for item in range(900, 920)], "text": foreign.texts[900:920]}
    expected = {pair: score for pair, score in foreign.predicted.items() if pair[0] in texts["item"]}
    in_python = labelprune.Model.load(model).predict(texts=pl.DataFrame(texts))
    assert {(item, label): score for item, label, score, _ in in_python.rows()} == pytest.approx(expected, abs=1e-7)

    server = serve(model)
    for (item, label), score in expected.items():
        body = json.dumps({"items": [{"text": foreign.texts[int(item)]}]}).encode()
        request = urllib.request.Request(f"{server.url}/v1/predict", body, {"Content-Type": "application/json"})
        answer = json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))
        assert {each["label"]: each["score"] for each in answer["items"][0]["labels"]}[label] == score

    item, label = next(iter(expected))
    explained = run("explain", model, "--texts", foreign.folder / "texts.tsv", "--item", item, "--json").stdout
    best = json.loads(explained)["labels"][0]
    (meaning,) = (source for source in best["sources"] if source["source"] == "meaning")
    assert (best["label"], best["score"], meaning["place"]) == (
        label,
        pytest.approx(expected[item, label], abs=1e-7),
        1,
    )
    assert [cause["name"] for cause in meaning["because"] if cause["kind"] == "name"] == [best["name"]]
    assert str(foreign.folder).encode() not in model.read_bytes()


def test_the_estimator_takes_an_encoder(foreign):
    names = dict(enumerate(foreign.names))
    tagger = labelprune.Tagger(encoder=foreign.folder / "tiny", names=names, top=1)
    tagger.fit(foreign.texts[:900], [[label] for label in foreign.truth[:900]])
    assert np.mean(np.ravel(tagger.predict(foreign.texts[900:])) == foreign.truth[900:]) > 0.9


def test_the_bytes_depend_neither_on_threads_nor_on_the_cache(foreign, train, tmp_path):
    def model(threads, **variables):
        assert train(foreign.folder / "tiny", "--threads", threads, **variables).returncode == 0
        return (tmp_path / "m.lp").read_bytes()

    def kept():
        return sorted((tmp_path / "cache/vectors").iterdir())

    uncached = model("1", LABELPRUNE_CACHE="off")
    assert not (tmp_path / "cache").exists() and not (tmp_path / "off").exists()
    assert model("3") == uncached
    files = kept()
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in [tmp_path / "cache", *files])
    inodes = [path.stat().st_ino for path in files]
    assert model("2") == uncached and [path.stat().st_ino for path in kept()] == inodes

    files[0].write_bytes(files[0].read_bytes()[:-50] + bytes(50))
    files[1].write_bytes(files[1].read_bytes()[:1000])
    assert model("2") == uncached
    shutil.rmtree(tmp_path / "cache")
    assert model("2", LABELPRUNE_CACHE_MB="0") == uncached and kept() == []


def test_a_model_is_downloaded_once_and_a_cut_off_file_is_not_kept(hub, train):
    hub.cut = ["model.safetensors"]
    failed = train("us/tiny", HF_ENDPOINT=hub.url)
    assert failed.returncode == 1 and "model.safetensors was cut off" in failed.stderr
    hub.cut = []
    assert "The encoder us/tiny reads the first 16 tokens" in train("us/tiny", HF_ENDPOINT=hub.url).stdout
    hub.asked.clear()
    assert train("us/tiny", HF_ENDPOINT=hub.url).returncode == 0 and hub.asked == []


def test_a_download_that_stalls_is_given_up(hub, train):
    hub.cut = ["model.safetensors"]
    hub.may_close.clear()
    failed = train("us/tiny", HF_ENDPOINT=hub.url, HF_HUB_DOWNLOAD_TIMEOUT="2")
    assert failed.returncode == 1 and "model.safetensors was cut off (timeout" in failed.stderr


@pytest.mark.parametrize("cache", ["cache", "off"])
def test_a_download_that_is_killed_leaves_no_part(hub, program, foreign, tmp_path, cache):
    hub.cut = ["model.safetensors"]
    hub.may_close.clear()
    folder = tmp_path / "run"
    folder.mkdir()
    environment = {"HF_ENDPOINT": hub.url, "LABELPRUNE_CACHE": cache, "HF_HOME": "hf", "TMPDIR": str(folder)}
    call = [program, "train", *foreign.inputs, "--encoder", "us/tiny", "-o", "m.lp"]
    with subprocess.Popen(call, cwd=folder, env=environment) as process:
        assert hub.has_cut.wait(60)
        process.kill()
    left = {path.suffix for path in folder.rglob("*") if path.is_file()}
    assert left == (set() if cache == "off" else {".json"})


def test_nothing_is_fetched_without_an_encoder(hub, run, foreign, tmp_path):
    assert run("train", *foreign.inputs, "-o", "m.lp", HF_ENDPOINT=hub.url).returncode == 0
    assert hub.asked == [] and not (tmp_path / "cache").exists()


def test_a_model_that_cannot_be_had_gets_its_cause(hub, train, tmp_path):
    assert "the Hub has no model us/huge" in train("us/huge", HF_ENDPOINT=hub.url).stderr
    assert "there is no such folder" in train("../us/tiny", HF_ENDPOINT=hub.url).stderr
    assert "HF_HUB_OFFLINE" in train("us/tiny", HF_ENDPOINT=hub.url, HF_HUB_OFFLINE="1").stderr
    (tmp_path / "hub/us/tiny/resolve/main/config.json").write_text('{"model_type": "mpnet"}')
    assert 'its architecture is "mpnet"' in train("us/tiny", HF_ENDPOINT=hub.url).stderr
    assert not any("safetensors" in path for path in hub.asked)
    hub.shutdown()
    hub.server_close()
    assert "the Hub cannot be reached" in train("us/other", HF_ENDPOINT=hub.url).stderr


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("model.safetensors", lambda content: content[:-100], "cut off or damaged"),
        ("model.safetensors", lambda content: content[:-4] + np.float32("nan").tobytes(), "holds NaN"),
        ("config.json", lambda content: content.replace(b"96", b"128"), "does not fit its config.json"),
        ("modules.json", lambda content: content.replace(b"Pooling", b"Dense"), "models.Dense"),
        ("1_Pooling/config.json", lambda content: content.replace(b"mean_tokens", b"lasttoken"), "lasttoken"),
        ("tokenizer.json", lambda content: content[:100], "tokenizer.json cannot be used"),
    ],
)
def test_a_spoiled_model_gets_its_cause(foreign, train, tmp_path, name, spoil, cause):
    path = shutil.copytree(foreign.folder / "tiny", tmp_path / "spoiled") / name
    path.write_bytes(spoil(path.read_bytes()))
    failed = train("spoiled")
    assert failed.returncode == 1 and cause in failed.stderr and not (tmp_path / "m.lp").exists()


@pytest.fixture(scope="module")
def dense():
    """Labels' vectors, and items' vectors around them. All share a large part, as an encoder's do."""
    chance = np.random.default_rng(0)
    of_labels = chance.normal(size=(900, 48))
    truth = chance.integers(900, size=2400)
    shared = chance.normal(size=48)
    return of_labels + shared, of_labels[truth] + 0.8 * chance.normal(size=(2400, 48)) + shared, truth


def best_labels(dense, **settings):
    _, vectors, truth = dense
    tagged = labelprune.tag(
        pl.DataFrame({"item": range(2000), "label": truth[:2000]}), features=vectors, top=1, **settings
    )
    return tagged, tagged.predictions["label"].cast(int).to_numpy()


def test_dense_neighbours_are_as_good_as_exact_search(dense):
    _, vectors, truth = dense
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    exact = truth[(unit[2000:] @ unit[:2000].T).argmax(1)]
    tagged, found = best_labels(dense, rule="none", sources=["neighbours"])
    assert np.mean(found == truth[2000:]) >= np.mean(exact == truth[2000:]) - 0.01 > 0.6
    with pytest.raises(ValueError, match="have 47 numbers.* had 48"):
        tagged.model.predict(features=vectors[:, :47])


def test_labels_vectors_reach_labels_with_no_example(dense):
    of_labels, _, truth = dense
    tagged, found = best_labels(dense, label_features=of_labels)
    is_unseen = ~np.isin(truth[2000:], truth[:2000])
    assert is_unseen.sum() > 30 and np.mean((found == truth[2000:])[is_unseen]) > 0.8
    assert tagged.summary["twins"]["examples"] < 20
