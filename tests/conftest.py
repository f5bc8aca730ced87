import subprocess
import sys
from pathlib import Path

import pytest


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
