import contextlib
import http.client
import json
import select
import selectors
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import polars as pl
import pytest

TEXT = "A Gothic lighthouse in Italy, with a lantern and a keeper"
QUESTION = json.dumps({"items": [{"text": TEXT}]}).encode()


def ask(server, path, body=None, **headers):
    connection = http.client.HTTPConnection(*server.address, timeout=60)
    connection.request(
        "GET" if body is None else "POST", path, json.dumps(body) if isinstance(body, dict) else body, headers
    )
    response = connection.getresponse()
    answer = json.load(response)
    if response.status != 200:
        assert (response.headers["Content-Type"], answer["status"]) == ("application/problem+json", response.status)
    return answer


def begin(server, length):
    """A request whose head has been taken, and whose body is still to come."""
    connection = socket.create_connection(server.address, timeout=60)
    connection.sendall(
        f"POST /v1/predict HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: {length}\r\n\r\n".encode()
    )
    return connection, int(connection.recv(4096).split()[1])


@pytest.fixture
def server(serve, demo):
    return serve(demo / "model.lp")


@pytest.mark.parametrize("cut", [{}, {"gamma": 0.05}, {"top": 3}])
def test_answers_equal_the_commands(server, command, demo, tmp_path, cut):
    texts, edges = (pl.read_csv(demo / f"{name}.tsv", separator="\t") for name in ("texts", "edges"))
    queries = edges.group_by("item").agg(queries=pl.struct("query", "weight"))
    items = texts.tail(200).join(queries, on="item", maintain_order="left").rename({"item": "id"})
    answer = ask(server, "/v1/predict", {"items": items.to_dicts(), "drop": [" Castles"], **cut})
    (tmp_path / "drop").write_text("Castles")
    flags = [f"--{name}={value}" for name, value in cut.items()] + ["--drop", tmp_path / "drop"]
    table = command("predict", demo / "model.lp", "--texts", demo / "texts.tsv", "--graph", demo / "edges.tsv", *flags)
    rows = (line.split("\t") for line in table.splitlines()[1:])
    expected = [(item, label, float(score)) for item, label, score in rows if item in items["id"]]
    assert [(item["id"], *label.values()) for item in answer["items"] for label in item["labels"]] == expected
    assert len(expected) > 200


def test_a_precision_is_kept_as_the_command_keeps_it_for_each_item_alone(server, command, demo, tmp_path):
    texts = pl.read_csv(demo / "texts.tsv", separator="\t").tail(20)
    answer = ask(server, "/v1/predict", {"items": texts.rename({"item": "id"}).to_dicts(), "precision": 0.9})
    assert any(item["labels"] for item in answer["items"])
    for row, item in enumerate(answer["items"]):
        texts[row].write_csv(tmp_path / "one.tsv", separator="\t")
        table = command("predict", demo / "model.lp", "--texts", tmp_path / "one.tsv", "--precision", "0.9", "-q")
        rows = (line.split("\t") for line in table.splitlines()[1:])
        assert item["labels"] == [{"label": label, "score": float(score)} for _, label, score in rows]


def test_outside_scores_are_taken(serve, command, demo, tmp_path):
    scores, model = tmp_path / "scores.tsv", tmp_path / "m.lp"
    command("propagate", "--labels", demo / "labels.tsv", "--graph", demo / "edges.tsv", "-o", scores)
    command("train", "--labels", demo / "answers.tsv", "--scores", scores, "--top", "3", "-o", model)
    first = pl.read_csv(scores, separator="\t").filter(pl.col("item") == pl.col("item").first())
    answer = ask(serve(model), "/v1/predict", {"items": [{"scores": first.drop("item").to_dicts()}], "explain": True})
    rows = [line.split("\t") for line in command("predict", model, "--scores", scores).splitlines()[1:4]]
    assert answer["items"][0]["labels"] == [{"label": label, "score": float(score)} for _, label, score in rows]
    assert [label["emitted"] for label in answer["items"][0]["explanations"]] == [True] * 3 + [False] * 3


def test_features_give_the_commands_answers(serve, command, tmp_path):
    rows = [{n % 7: 1.5, 7 + n % 5: 0.1 * (n % 9), 20 + n % 11: -0.3} for n in range(300)]
    new = [*rows[:40], {}, {3: 1.0, 4_000_000_000: 2.0}]
    lines = [" ".join(f"{index}:{value}" for index, value in row.items()) for row in rows + new]
    (tmp_path / "train.txt").write_text("".join(f"{n % 7},{7 + n % 5} {lines[n]}\n" for n in range(300)))
    (tmp_path / "new.txt").write_text("".join(f"0 {line}\n" for line in lines[300:]))
    model = tmp_path / "m.lp"
    command("train", "--labels", tmp_path / "train.txt", "--top", "3", "-o", model)
    table = command("predict", model, "--features", tmp_path / "new.txt")
    expected = [(int(item), label, float(score)) for item, label, score in map(str.split, table.splitlines()[1:])]

    server = serve(model)
    items = [{"id": n, "features": row} if row else {"id": n} for n, row in enumerate(new)]
    answer = ask(server, "/v1/predict", {"items": items})
    assert [(item["id"], *label.values()) for item in answer["items"] for label in item["labels"]] == expected
    assert len(expected) > 120
    assert 'trained on "features";' in ask(server, "/v1/predict", QUESTION)["detail"]
    assert "features" in ask(server, "/openapi.json")["components"]["schemas"]["Item"]["properties"]


def test_annifs_api_follows_its_protocol(server):
    def suggest(query="", **fields):
        results = ask(server, f"/v1/projects/model/suggest{query}", urlencode({"text": TEXT, "more": 1} | fields))
        return [{"label": hit["uri"], "score": hit["score"]} for hit in results["results"]]

    own = ask(server, "/v1/predict", QUESTION)["items"][0]["labels"]
    assert ask(server, "/v1/projects")["projects"] == [ask(server, "/v1/projects/model?gamma=0.1")]
    assert (suggest(), suggest(limit=1), suggest(limit=0), suggest(threshold=1)) == (own, own[:1], [], [])
    assert len(suggest(threshold=0)) == 10 > len(own) > 1
    assert suggest(threshold=own[1]["score"]) == suggest(f"?gamma={own[1]['score']}") == own[:2]
    documents = {"documents": [{"text": TEXT, "document_id": "d"}, {"text": ""}]}
    batch = ask(server, "/v1/projects/model/suggest-batch?limit=1", documents)
    assert [(each["document_id"], len(each["results"])) for each in batch] == [("d", 1), (None, 0)]


def test_labels_are_completed_and_any_can_be_asked_about(server):
    found = ask(server, "/v1/labels?q=GOTHIC_light-houses&limit=2")["labels"]
    assert found[0]["label"] == "Gothic lighthouses" and found[0]["examples"] > 0
    commonest = [match["examples"] for match in ask(server, "/v1/labels")["labels"]]
    assert len(commonest) == 10 and commonest == sorted(commonest, reverse=True)

    [item] = ask(server, "/v1/predict", {"items": [{"text": TEXT}], "about": ["Castles", "lighthouses"]})["items"]
    assert [(one["label"], one["emitted"]) for one in item["about"]] == [("Castles", False), ("Lighthouses", True)]
    assert any("“lighthouse”" in reason for reason in item["about"][1]["reasons"])


def test_an_explained_item_says_what_the_model_knows_of_it(server):
    known = ask(server, "/health")["common_queries"][0]
    item = {"text": "Gothic zzzz zzzz", "queries": [{"query": known}, {"query": "qqqq"}]}
    recognised = ask(server, "/v1/predict", {"items": [item], "explain": True})["items"][0]["recognised"]
    assert recognised["text"] == {"words": 3, "known": 1, "unknown": ["zzzz"], "shortened": False}
    assert {query["query"]: query["known"] for query in recognised["queries"]} == {known: True, "qqqq": False}


def test_the_openapi_document_lists_paths_that_answer(server):
    paths = ask(server, "/openapi.json")["paths"]
    assert len(paths) == 8
    for path, methods in paths.items():
        answer = ask(server, path.replace("{id}", "model"), b"" if "post" in methods else None)
        assert answer.get("status") not in (404, 405), path


def test_bad_requests_get_problems_that_name_the_cause(server):
    for path, body, status, cause in [
        ("/nowhere", None, 404, "path"),
        ("/v1/predict", None, 405, "method"),
        ("/v1/labels?limit=101", None, 400, "100 labels"),
        ("/v1/labels?query=a", None, 400, "query"),
        ("/v1/predict", {"items": [{"text": TEXT}], "about": ["zzzz"]}, 400, "zzzz"),
        ("/v1/predict", {"items": [{"text": TEXT}], "about": ["Castles"] * 9}, 400, "8 labels"),
        ("/v1/projects/%ff", None, 404, "model"),
        ("/v1/projects/model/suggest", "limit=3", 400, "text"),
        ("/v1/projects/model/suggest", "text=a&threshold=2", 400, "threshold"),
        ("/v1/predict", b"\xff{", 400, "line 1"),
        ("/v1/predict", {"items": [{"txet": ""}]}, 400, "txet"),
        ("/v1/predict", {"items": [{"queries": [{"query": "q", "weight": -1}]}]}, 400, "item 0: the weight"),
        ("/v1/predict", {"items": [{"scores": [{"label": "x"}]}]}, 400, "0 outside classifiers"),
        ("/v1/predict", {"items": [], "gamma": 1}, 400, "between 0 and 1"),
        ("/v1/predict", {"items": [], "gamma": 0.5, "top": 1}, 400, 'only one of "gamma", "precision" and "top"'),
        ("/v1/predict", {"items": [{"features": {"1": 1}}]}, 400, 'trained on "queries" and "text";'),
        ("/v1/predict", {"items": [{}, {"features": {2**32 - 1: 1}}]}, 400, "item 1: the index 4294967295"),
        ("/v1/predict", {"items": [{"features": {"1": 1e39}}]}, 400, "out of range"),
        ("/v1/predict", {"items": [{"features": {"one": 1}}]}, 400, "key"),
        ("/v1/predict", {"items": [], "top": 201}, 400, "200"),
        ("/v1/predict", {"items": [{"text": ""}] * 1001}, 400, "1000"),
    ]:
        problem = ask(server, path, body)
        assert (problem["status"], cause in problem["detail"]) == (status, True), problem
    assert ask(server, "/health", Host="rebound.example")["status"] == 403
    assert ask(server, "/health", Host="localhost:1")["status"] == "ok"


def test_large_and_slow_requests_are_refused(server):
    assert begin(server, 2**24 + 1)[1] == 413
    idle = socket.create_connection(server.address, timeout=60)
    stalled, _ = begin(server, 2**24)
    assert b" 408 " in stalled.recv(4096)
    assert idle.recv(4096) == b""
    assert ask(server, "/v1/predict", QUESTION)["items"][0]["labels"]


def answered(connections):
    with selectors.DefaultSelector() as selector:
        for connection in connections:
            selector.register(connection, selectors.EVENT_READ)
        return [key.fileobj for key, _ in selector.select(0)]


def test_stalled_uploads_hold_up_no_other_request(server):
    stalled = [begin(server, 2**24)[0] for _ in range(600)]
    long = QUESTION + b" " * 2**20
    assert ask(server, "/v1/predict", QUESTION) == ask(server, "/v1/predict", long)
    assert ask(server, "/v1/predict", iter([QUESTION]))["items"][0]["labels"]
    assert b"slowest of 512" in stalled[0].makefile("rb").read()
    assert not answered(stalled[100:])


def test_uploads_that_fill_the_memory_for_bodies_hold_up_no_short_request(server):
    stalled = [begin(server, 2**24)[0] for _ in range(17)]
    for connection in stalled:
        with contextlib.suppress(ConnectionError):
            connection.sendall(b" " * (2**24 - 1))
    refused, _, _ = select.select(stalled, [], [], 60)
    assert ask(server, "/v1/predict", QUESTION)["items"][0]["labels"]
    assert b" 503 " in refused[0].recv(4096)
    assert answered(stalled) == refused[:1]


def test_a_short_request_overtakes_long_ones(serve, demo):
    server = serve(demo / "model.lp", "--threads", "1")
    body = json.dumps({"items": [{"text": f"{TEXT}. " * 250_000}], "explain": True, "about": ["Castles"] * 8}).encode()
    long = [begin(server, len(body))[0] for _ in range(3)]
    for connection in long:
        connection.sendall(body)
    for _ in range(20):
        assert ask(server, "/v1/predict", QUESTION)["items"][0]["labels"]
    assert len(answered(long)) < len(long)


def test_a_list_is_refused_at_its_limit_and_not_read_on(server):
    for path, start, element, cause in [
        ("/v1/predict", '{"items": [', "{},", "1000 items"),
        ("/v1/predict", '{"about": [', '"",', "8 labels"),
        ("/v1/predict", '{"drop": [', '"",', "1000000 labels"),
        ("/v1/projects/model/suggest-batch", '{"documents": [', '{"text": ""},', "1000 items"),
        ("/v1/projects/model/suggest", "text=a", "&a", "1000 fields"),
    ]:
        problem = ask(server, path, start + element * 1_000_001 + "no JSON")
        assert (problem["status"], cause in problem["detail"]) == (400, True), problem
    item = {"id": [{"any": 1.5}], "text": TEXT}
    assert ask(server, "/v1/predict", {"items": [item], "drop": None, "about": None})["items"][0]["id"] == item["id"]


def test_answers_stay_right_among_many_clients(server):
    bodies = [QUESTION, b"{", json.dumps({"items": [{"text": "castle moat"}], "top": 50})]
    expected = [ask(server, "/v1/predict", body) for body in bodies]
    with ThreadPoolExecutor(40) as clients:
        assert list(clients.map(lambda body: ask(server, "/v1/predict", body), bodies * 200)) == expected * 200


def test_a_new_model_at_the_same_path_changes_nothing(serve, command, demo, tmp_path):
    model = shutil.copy(demo / "model.lp", tmp_path)
    server = serve(model)
    before = ask(server, "/v1/predict", QUESTION)
    shutil.copy(demo / "parents.tsv", model)
    command("train", "--labels", demo / "answers.tsv", "--graph", demo / "edges.tsv", "--rule", "none", "-o", model)
    assert ask(server, "/v1/predict", QUESTION) == before


def test_sigterm_finishes_open_requests(server):
    connection, _ = begin(server, len(QUESTION))
    server.terminate()
    with pytest.raises(ConnectionError):
        while True:
            ask(server, "/health")
    connection.sendall(QUESTION)
    assert b"Lighthouses" in connection.makefile("rb").read()
    assert server.wait(60) == 0


def test_ctrl_c_stops_the_server_unless_it_was_ignored(serve, demo):
    usual = serve(demo / "model.lp", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    background = serve(demo / "model.lp", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
    background.send_signal(signal.SIGINT)
    usual.send_signal(signal.SIGINT)
    assert usual.wait(60) == 0
    with pytest.raises(subprocess.TimeoutExpired):
        background.wait(0.3)
    assert ask(background, "/health")["status"] == "ok"
    background.terminate()
    assert background.wait(60) == 0
