"""The server's page when the server is slow, gone, or behind nginx."""

import shutil
import signal
import socket
import subprocess
import time

import pytest
from playwright.sync_api import expect

LIGHTHOUSE = "A Gothic lighthouse in Italy, with a lantern"
BRIDGE = "A bridge with an arch"
NGINX = """
daemon off; master_process off; pid {folder}/pid; events {{}}
http {{
    access_log off;
    client_body_temp_path {folder}; proxy_temp_path {folder};
    fastcgi_temp_path {folder}; uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{
        listen 127.0.0.1:{port};
        location / {{ return 404; }}
        location /tools/labels/ {{ proxy_pass {upstream}/; }}
    }}
}}
"""


@pytest.fixture
def server(serve, demo):
    return serve(demo / "model.lp")


@pytest.fixture
def proxy(server, tmp_path):
    """The address at which nginx offers the server, under a path."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    assert nginx, "install nginx"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(NGINX.format(folder=tmp_path, port=port, upstream=server.url))
    with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as process:
        # It writes this file once it listens.
        while not (tmp_path / "pid").exists():
            assert process.poll() is None
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}/tools/labels"
        process.kill()


def label_a_lighthouse(page, url):
    page.goto(url)
    page.locator("textarea").first.fill(LIGHTHOUSE)
    expect(page.locator("#given")).to_contain_text("Lighthouses")


def stop(server):
    server.kill()
    server.wait()


def expect_only(page, message):
    expect(page.locator("#status")).to_have_text(message)
    assert page.locator("details, .feedback p").count() == 0


def test_a_paused_server_is_waited_for_with_no_old_labels(page, server):
    label_a_lighthouse(page, server.url)
    server.send_signal(signal.SIGSTOP)
    page.locator("textarea").first.fill(BRIDGE)
    expect_only(page, "Waiting for the server…")
    server.send_signal(signal.SIGCONT)
    expect(page.locator("#given")).to_contain_text("Bridges")


def test_waiting_ends_with_a_retry(chromium_page, server):
    page = chromium_page
    page.clock.install()
    label_a_lighthouse(page, server.url)
    server.send_signal(signal.SIGSTOP)
    page.locator("textarea").first.fill(BRIDGE)
    expect_only(page, "Waiting for the server…")
    page.clock.fast_forward(15_000)
    expect_only(page, "The server did not answer within 15 seconds.")
    server.send_signal(signal.SIGCONT)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#given")).to_contain_text("Bridges")


def test_a_stopped_server_is_named_and_can_be_tried_again(page, server, program, demo, accessible):
    label_a_lighthouse(page, server.url)
    stop(server)
    page.locator("textarea").first.fill(BRIDGE)
    expect_only(page, "The server cannot be reached. It may have stopped.")
    accessible(page)

    call = [program, "serve", demo / "model.lp", "--port", str(server.address[1])]
    with subprocess.Popen(call, stderr=subprocess.PIPE) as again:
        try:
            again.stderr.readline()
            page.get_by_role("button", name="Try again").click()
            expect(page.locator("#given")).to_contain_text("Bridges")
            expect(page.locator("#retry")).to_be_hidden()
            expect(page.locator("#status")).to_be_focused()
        finally:
            again.kill()


def test_the_page_works_behind_nginx_under_a_path_and_words_its_502(page, server, proxy):
    label_a_lighthouse(page, proxy)
    page.fill("#label", "castles")
    page.press("#label", "Enter")
    expect(page.locator("#asked")).to_contain_text("Not given")
    assert page.errors == []
    assert all(url.startswith((proxy, "data:")) for url in page.asked)

    stop(server)
    page.locator("textarea").first.fill(BRIDGE)
    expect_only(page, "The server is not available (error 502).")
    expect(page.locator("#retry")).to_be_visible()
    page.fill("#label", "bridges")
    expect(page.locator("#finder-status")).to_contain_text("error 502")
