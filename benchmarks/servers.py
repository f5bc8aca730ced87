"""Starts a server on loopback."""

import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def serving(
    command: list[object], folder: Path, path: str, body: bytes | None = None
) -> Iterator[tuple[str, float, int]]:
    """Starts a server on loopback. Gives the address of `path`, the seconds to its first answer, and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, start = f"http://127.0.0.1:{port}{path}", time.perf_counter()
    words = [*map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                try:
                    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, body).read()
                    break
                except urllib.error.URLError as error:
                    if not isinstance(error.reason, ConnectionRefusedError):
                        raise
                    time.sleep(0.005)
            yield url, time.perf_counter() - start, process.pid
        finally:
            process.terminate()
