"""Only the person who started the app can reach it, and it leaves none of their files behind."""

import http.client
import os
import signal
import socket
import stat
import sys
import time

import psutil
import pytest

from panelsim.app.folder import private_folder
from panelsim.runtime.limits import MAX_FILE_BYTES

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it uses POSIX signals and permissions")
SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def ask(app, path, method="GET", body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", app.port, timeout=30)
    connection.request(method, path, body, headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def own(app):
    return f"http://127.0.0.1:{app.port}"


def test_it_listens_on_this_machine_only(app):
    listening = [each for each in psutil.Process(app.process.pid).net_connections() if not each.raddr]
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", app.port)]


def test_the_page_sets_no_cookie_and_may_load_nothing_from_elsewhere(app):
    page = ask(app, app.root)
    assert page.status == 200 and page.getheader("Set-Cookie") is None
    assert "default-src 'self'" in page.getheader("Content-Security-Policy")
    assert "frame-ancestors 'none'" in page.getheader("Content-Security-Policy")


@pytest.mark.parametrize("path", ["", "static/app.js", "results/1/report.html", "results/1.zip"])
def test_nothing_is_given_without_the_secret(app, path):
    for root in ("/", app.root[:-2] + "/", "/" + "%C3%A9" * 32 + "/"):
        refusal = ask(app, root + path)
        assert refusal.status == 403 and app.root not in refusal.text


def test_another_host_or_origin_is_refused_even_with_the_secret(app):
    assert ask(app, app.root, Host=f"elsewhere.invalid:{app.port}").status == 403
    upload = f"{app.root}upload/plan_pilot/3?name=a.csv"
    for origin in ({}, {"Origin": "null"}, {"Origin": f"http://127.0.0.1:{app.port + 1}"}):
        assert ask(app, upload, "PUT", b"a,b", **origin).status == 403
        assert ask(app, f"{app.root}websocket/", **SOCKET, **origin).status == 403
    assert ask(app, "/websocket/", **SOCKET, Origin=own(app)).status == 403
    assert ask(app, upload, "PUT", b"a,b", Origin=own(app)).status == 200
    assert ask(app, f"{app.root}websocket/", **SOCKET, Origin=own(app)).status == 101


@pytest.mark.parametrize("path", ["static/../server.py", "static/%2e%2e/server.py", "results/1/..%2f..%2fx"])
def test_no_path_leads_out_of_the_app(app, path):
    assert ask(app, app.root + path).status == 404


def test_an_upload_is_refused_for_its_size_before_it_is_sent(app):
    upload = f"{app.root}upload/plan_pilot/%d?name=huge.csv"
    refusal = ask(app, upload % (2 * MAX_FILE_BYTES), "POST", Origin=own(app))
    assert refusal.status == 400 and "huge.csv holds 4,000 MB, more than the limit" in refusal.text
    assert "did not arrive whole" in ask(app, upload % 2, "PUT", b"more than two", Origin=own(app)).text


def test_a_port_in_use_is_refused(refused):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot be used" in refused("app", "--no-browser", "--port", taken.getsockname()[1])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_secret_is_on_no_command_line_and_nothing_outlasts_the_app(start, tmp_path, stop):
    (temporary := tmp_path / "temporary").mkdir()
    browser, given = tmp_path / "browser", tmp_path / "given"
    browser.write_text(f"#!{sys.executable}\nimport os, sys\nos.symlink(sys.argv[1], {str(given)!r})")
    browser.chmod(0o700)
    with start(temporary, BROWSER=str(browser)) as app:
        deadline = time.monotonic() + 30
        while not given.is_symlink() and time.monotonic() < deadline:
            time.sleep(0.05)
        (folder,) = temporary.iterdir()
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert os.readlink(given) == (folder / "open.html").as_uri()
        assert app.address in (folder / "open.html").read_text()
        assert ask(app, app.root).status == 200
        children = psutil.Process(app.process.pid).children()
        app.process.send_signal(stop)
        assert app.process.wait(30) == 0
    assert list(temporary.iterdir()) == []
    alive = psutil.wait_procs(children, 3)[1]
    assert children and all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_the_next_start_clears_what_a_killed_app_left_but_not_a_running_one(app, monkeypatch):
    (running,) = app.temporary.iterdir()
    (app.temporary / "panelsim-app-killed" / "jobs").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(app.temporary))
    with private_folder() as new:
        assert set(app.temporary.iterdir()) == {running, new}
