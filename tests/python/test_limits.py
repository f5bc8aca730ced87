"""What would end the command leaves an interpreter alive. Each test has one of its own, in case it does not."""

import shutil
import subprocess
import sys
import textwrap

import pytest

import labelprune

CONFINE = """
import re, resource
size = int(re.search(r"VmSize:\\s+(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_AS, (size + (300 << 20), resource.RLIM_INFINITY))
"""


def printed(folder, *parts):
    program = "\n".join(map(textwrap.dedent, ["import labelprune, pyarrow, shutil", *parts]))
    return subprocess.run(
        [sys.executable, "-c", program], cwd=folder, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="the setting is Linux's")
def test_the_extension_leaves_the_interpreter_its_huge_pages(tmp_path):
    program = """
        import ctypes
        SET_THP_DISABLE, GET_THP_DISABLE = 41, 42
        prctl = ctypes.CDLL(None).prctl
        # The setting is inherited, and the test's own process may have loaded the extension.
        prctl(SET_THP_DISABLE, 0, 0, 0, 0)
        import labelprune._native
        print(prctl(GET_THP_DISABLE, 0, 0, 0, 0))
    """
    assert printed(tmp_path, program) == "0\n"


def test_a_loaded_model_outlives_its_file(demo, tmp_path):
    shutil.copy(demo / "model.lp", tmp_path)
    program = """
        model = labelprune.Model.load("model.lp")
        texts = pyarrow.table({"item": ["a"], "text": ["A Gothic lighthouse in Italy"]})
        before = model.predict(texts=texts)
        open("other", "w").write("short")
        shutil.copy("other", "model.lp")
        print(len(before) > 0, model.predict(texts=texts) == before)
    """
    assert printed(tmp_path, program) == "True True\n"


def test_a_lack_of_memory_is_a_memory_error(demo, tmp_path):
    with open(tmp_path / "big.lp", "wb") as file:
        file.truncate(1 << 40)
    prepare = f"""
        model = labelprune.Model.load({str(demo / "model.lp")!r})
        few = pyarrow.table({{"item": ["a"], "text": ["A Gothic lighthouse in Italy"]}})
        before = model.predict(texts=few)
        text = pyarrow.array(["tea " * 250_000])
        many = pyarrow.Table.from_batches(
            pyarrow.record_batch({{"item": [str(item)], "text": text}}) for item in range(4000)
        )
    """
    program = """
        for call in (lambda: labelprune.Model.load("big.lp"), lambda: model.predict(texts=many, threads=2)):
            try:
                call()
            except MemoryError as error:
                print(error)
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        print(model.predict(texts=few) == before)
    """
    foreseen, sudden, works = printed(tmp_path, prepare, CONFINE, program).splitlines()
    assert "needs at least 1024.0 GB" in foreseen
    assert sudden.startswith("out of memory") and works == "True"


@pytest.mark.parametrize("setting", ["trees", "rounds", "threads"])
def test_a_count_past_its_limit_is_refused(demo, setting):
    with pytest.raises(ValueError, match=f"`{setting}` must be .*at most"):
        labelprune.tag(demo / "labels.tsv", graph=demo / "edges.tsv", **{setting: 10**6})
