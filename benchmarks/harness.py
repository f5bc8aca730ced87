"""What all suites share: finding data, timing processes and printing tables."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import zstandard

HERE = Path(__file__).resolve().parent
WORK = HERE / ".work"
LABELPRUNE = Path(os.environ.get("LABELPRUNE", HERE.parent / "target" / "release" / "labelprune"))
THREADS = 2
GAMMAS = (0.1, 0.3, 0.5)
Command = Sequence[object]


@dataclass(frozen=True)
class Run:
    """One finished process."""

    seconds: float
    megabytes: float
    output: str

    def json(self) -> Any:
        """The JSON among its output, where the peers also log."""
        return json.loads(next(line for line in self.output.splitlines() if line.startswith("{")))


Contenders = Mapping[str, Callable[[], Run]]


@dataclass(frozen=True)
class DataSet:
    """A folder of data, whose files may be compressed with zstd."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def work(self) -> Path:
        """A folder for what is made from it."""
        (WORK / self.name).mkdir(parents=True, exist_ok=True)
        return WORK / self.name

    def has(self, name: str) -> bool:
        return (self.folder / name).exists() or (self.folder / f"{name}.zst").exists()

    def file(self, name: str) -> Path:
        """The file, uncompressed, so that nobody is timed on decompression."""
        if (self.folder / name).exists():
            return self.folder / name
        if not (self.work / name).exists():
            with zstandard.open(self.folder / f"{name}.zst") as packed, open(self.work / name, "wb") as out:
                shutil.copyfileobj(packed, out)
        return self.work / name


@dataclass(frozen=True)
class Bench:
    """The data sets to measure on, and how often to repeat each timing."""

    sets: list[DataSet]
    runs: int

    def having(self, *names: str) -> list[DataSet]:
        return [data for data in self.sets if all(map(data.has, names))]

    def in_turn(self, contenders: Contenders) -> dict[str, Run]:
        """Runs each in turn, so that all meet the same noise, and keeps each one's median run."""
        rounds = [{name: start() for name, start in contenders.items()} for _ in range(self.runs)]
        return {
            name: sorted((each[name] for each in rounds), key=lambda run: run.seconds)[self.runs // 2]
            for name in contenders
        }


def run(command: Command) -> Run:
    """Times a whole process, with every library in it held to the same number of threads."""
    pools = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS")
    environment = os.environ | dict.fromkeys(pools, str(THREADS))
    # A child's own resource figures would include this process's memory at the fork.
    with tempfile.NamedTemporaryFile("r") as peak:
        timed = ["time", "-f", "%M", "-o", peak.name, *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(timed, env=environment, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{' '.join(timed[5:])} failed:\n{done.stderr}")
        return Run(seconds, int(peak.read()) * 1024 / 1e6, done.stdout)


def labelprune(*arguments: object) -> Run:
    return run([LABELPRUNE, *arguments, "--threads", THREADS, "--quiet", "--json"])


def script(name: str, *arguments: object) -> Run:
    return run([sys.executable, HERE / name, *arguments])


@cache
def environment(name: str, requirement: str) -> Path:
    """The programs of a virtual environment for something that cannot share the peers' NumPy."""
    if not (WORK / name).exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / name], check=True)
    subprocess.run([WORK / name / "bin" / "pip", "install", "--quiet", requirement], check=True)
    return WORK / name / "bin"


def fresh(path: Path) -> Path:
    """The path, with nothing at it, so that nobody is timed on deleting an old result."""
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    return path


def evaluate(truth: Path, predictions: Path, *options: object) -> Any:
    return labelprune("evaluate", "--labels", truth, "--predictions", predictions, *options).json()


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def mean_ratio(ratios: Iterable[float]) -> str:
    return f"{statistics.geometric_mean(ratios):.2f}×"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, a row as soon as it is measured."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
