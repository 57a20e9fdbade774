import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from apps.project.serving.address import Address
from apps.project.serving.runtime_folder import runtime_folder
from tests.installations import PASSWORD, eventually


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_however_serve_ends_it_leaves_no_process_and_no_files_in_memory(installation, ending):
    server = installation.serve()
    assert server.call("/healthz")[0] == 200
    sockets = [one for process in installation.processes() for one in process.net_connections()]
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
    eventually(lambda: len(installation.workers("training")) == len(installation.workers("general")) == 2)
    assert {process.nice() for process in installation.workers("training")} == {19}
    metrics = Path(installation.web_processes()[0].environ()["PROMETHEUS_MULTIPROC_DIR"])
    assert list(metrics.glob("*.db"))
    server.process.send_signal(ending)
    assert server.process.wait(30) == (0 if ending == signal.SIGINT else -ending)
    eventually(lambda: not installation.processes() and not list(installation.home.glob("postgres/data/*.pid")))
    assert "Traceback" not in server.log.read_text()
    assert not metrics.exists()


def test_a_start_removes_the_runtime_folder_of_a_killed_server_but_not_of_a_running_one(installation):
    code = f"import {runtime_folder.__module__} as m\nwith m.runtime_folder() as it: print(it, flush=True); input()"
    with runtime_folder() as running:
        with installation.start("-c", code, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as killed:
            left = Path(killed.stdout.readline().strip())
            (left / "metrics.db").touch()
            killed.kill()
        with runtime_folder():
            assert (running.exists(), left.exists()) == (True, False)


def test_a_port_in_use_gets_a_sentence(installation):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        port = taken.getsockname()[1]
        refused = installation.run("serve", "--port", port, check=False)
    assert refused.returncode == 1
    assert refused.stderr.startswith(f"Error: Port {port} is in use.")


def test_the_link_that_serve_prints_makes_the_admin_and_leads_to_the_import_page(installation, page):
    server = installation.serve()
    page.goto(re.search(r"first admin at (\S+)", server.said)[1])
    page.get_by_label("Your shop").fill("Linen")
    page.get_by_label("Your name").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("**/import/")
    installation.add_person("librarian")
    server.sign_in(page, "librarian")
    assert page.locator(".account strong").inner_text() == "librarian"


def test_a_form_that_arrives_slowly_does_not_hold_up_the_storefront_and_a_process_that_hangs_is_replaced(installation):
    installation.environment["GOESWITH_WEB_TIMEOUT"] = "4"
    server = installation.serve("web")
    port = int(server.url.rpartition(":")[2])
    with socket.create_connection(("127.0.0.1", port)) as slow:
        headers = "Host: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 99"
        slow.sendall(f"POST /sign-in/ HTTP/1.1\r\n{headers}\r\n\r\nusername=".encode())
        assert [server.call("/healthz")[0] for _ in range(5)] == [200] * 5
    (hanging,) = installation.web_processes()
    hanging.suspend()
    eventually(lambda: not hanging.is_running(), 30)
    eventually(Address("127.0.0.1", port).answers)
    assert f"Web process {hanging.pid} has stopped answering" in server.log.read_text()
