import os
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import tiny_encoder


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["LABELPRUNE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def program():
    """The command that the package installs."""
    return Path(sys.executable).with_name("labelprune")


@pytest.fixture(scope="session")
def command(program):
    return lambda *words: subprocess.run([program, *words], check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="session")
def demo(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    command("demo", "-o", folder)
    return folder


@pytest.fixture(scope="session")
def foreign(command, tmp_path_factory):
    """Texts that share no word with the labels' names, an encoder that knows both languages, and a run of `tag`."""
    folder = tmp_path_factory.mktemp("foreign")
    chance = random.Random(0)
    words = list(dict.fromkeys("".join(chance.choices("abcdefghijklmnop", k=7)) for _ in range(1300)))
    names, translations, fillers = words[:600], words[600:1200], words[1200:1220]
    tiny_encoder.write(folder / "tiny", [*zip(names, translations, strict=True), *([word] for word in fillers)])
    truth = [chance.randrange(600) for _ in range(1200)]
    texts = [f"{translations[label]} {chance.choice(fillers)} {translations[label]}" for label in truth]
    tables = {
        "texts": ["item\ttext", *(f"{item}\t{text}" for item, text in enumerate(texts))],
        "labels": ["item\tlabel", *(f"{item}\tL{label}" for item, label in enumerate(truth[:900]))],
        "names": ["label\tname", *(f"L{label}\t{name}" for label, name in enumerate(names))],
    }
    inputs = []
    for name, lines in tables.items():
        (folder / f"{name}.tsv").write_text("\n".join(lines) + "\n")
        inputs += [f"--{name}", folder / f"{name}.tsv"]
    command("tag", *inputs, "--encoder", folder / "tiny", "--gamma", "0.5", "-o", folder)
    rows = (line.split("\t") for line in (folder / "predictions.tsv").read_text().splitlines()[1:])
    predicted = {(item, label): float(score) for item, label, score, _ in rows}
    return SimpleNamespace(folder=folder, inputs=inputs, truth=truth, texts=texts, names=names, predicted=predicted)


@pytest.fixture
def serve(program):
    """Starts servers on free ports of loopback. Each process has its `address` and `url`."""
    started = []

    def start(*words, **options):
        call = [program, "serve", *words, "--port", "0"]
        process = subprocess.Popen(call, stderr=subprocess.PIPE, text=True, **options)
        started.append(process)
        process.url = process.stderr.readline().split()[-1]
        process.address = ("127.0.0.1", int(process.url.removeprefix("http://127.0.0.1:")))
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A test that cannot run fails, so that a green run means that all of them ran."""
    report = yield
    if report.skipped:
        report.outcome = "failed"
    return report
