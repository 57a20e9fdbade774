"""GoesWith as a shop runs it: real commands and a real `serve`, on a data folder and a Postgres of their own."""

import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from contextlib import closing
from pathlib import Path

import psutil
import psycopg2
import pytest
import requests

ROOT = Path(__file__).resolve().parents[1]
PASSWORD = "tulip-kettle-47"


def eventually(probe, seconds=60):
    """The first true value that `probe()` gives."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return value


class Installation:
    def __init__(self, folder, *, under=(), **environment):
        """`under` is a command that starts every other, such as one that sets a limit."""
        self.folder, self.home, self.under, self.servers = folder, folder / "home", under, []
        self.cluster = self.home / "postgres"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")}
        own = {
            "OMP_NUM_THREADS": "1",
            "GOESWITH_HOME": str(self.home),
            "GOESWITH_WEB_PROCESSES": "1",
            "PYTHONPATH": str(ROOT),
        }
        self.environment = inherited | own | environment

    def start(self, *arguments, **options):
        command = [*self.under, sys.executable, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True, **options)

    def run(self, *arguments, input="", check=True):
        """`goeswith ARGUMENTS…`, as a finished process."""
        return self._finish("-m", "apps.project", *arguments, input=input, check=check)

    def python(self, code):
        """What the code prints when it runs inside this shop."""
        return self._finish("-c", f"from apps.project.startup import open_shop; open_shop()\n{code}").stdout.strip()

    def _finish(self, *arguments, input="", check=True):
        process = self.start(*arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate(input, timeout=300)
        assert not (check and process.returncode), stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def add_person(self, role):
        self.run("user", "add", role, "--role", role, input=PASSWORD)

    def add_key(self, *options):
        return self.run("key", "add", "tests", *options).stdout.strip()

    def serve(self, *command):
        self.servers.append(server := Server(self, *command or ["serve"], "--port", "0"))
        return server

    def work(self, *options):
        self.servers.append(worker := Server(self, "worker", *options))
        return worker

    def processes(self):
        """Every process that was started for this data folder, Postgres's keeper among them."""
        alive = (one for one in psutil.process_iter(["environ", "status", "cmdline"]) if one.info["status"] != "zombie")
        return [one for one in alive if (one.info["environ"] or {}).get("GOESWITH_HOME") == str(self.home)]

    def workers(self, queue):
        return [process for process in self.processes() if process.info["cmdline"][-2:] == ["worker", queue]]

    def web_processes(self):
        return [process for process in self.processes() if process.info["cmdline"][-1:] == ["--multiprocessing-fork"]]

    def postmaster(self):
        return psutil.Process(int((self.cluster / "data" / "postmaster.pid").read_text().split()[0]))

    def connect(self):
        """A connection of the test's own to the private Postgres, which is running. Each statement commits."""
        folder = os.open(self.cluster, os.O_RDONLY)
        try:
            sockets = (self.cluster / "data" / "postmaster.pid").read_text().splitlines()[4]
            host = f"/proc/self/fd/{folder}" if sockets.startswith("/proc/") else sockets
            database = psycopg2.connect(host=host, user="goeswith", dbname="postgres")
        finally:
            os.close(folder)
        database.autocommit = True
        return closing(database)

    def ask(self, sql):
        """The first value that a query gives."""
        with self.connect() as database, database.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchone()[0]

    def close(self):
        for server in self.servers:
            server.stop()


class Server:
    def __init__(self, installation, *command):
        self.log = installation.folder / f"serve-{len(installation.servers)}.log"
        with self.log.open("w") as log:
            options = {"stdout": subprocess.PIPE, "stderr": log, "start_new_session": True}
            self.process = installation.start("-m", "apps.project", *command, **options)
        self.said = ""
        while not (ready := re.search(r"is at (http://\S+)/ |is waiting for jobs", self.said)):
            line = self.process.stdout.readline()
            assert line, self.log.read_text()
            self.said += line
        self.url = ready[1]

    def call(self, path, *, key="", body=None, **query):
        """The status and the JSON of an API call."""
        request = urllib.request.Request(
            f"{self.url}{path}?{urllib.parse.urlencode(query, doseq=True)}",
            data=None if body is None else json.dumps(body).encode(),
            headers={"Authorization": f"Bearer {key}", "Content-Type": "application/json"},
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    def sign_in(self, page, name):
        """Sign the browser in as someone whom `add_person` made."""
        page.context.clear_cookies()
        page.goto(f"{self.url}/sign-in/")
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in", exact=True).click()
        page.wait_for_url(lambda url: "/sign-in/" not in url)

    def stop(self):
        self.process.terminate()
        self.process.wait(30)
        self.process.stdout.close()


class Visitor(requests.Session):
    """Fills in a server's forms without a browser."""

    def __init__(self, server):
        super().__init__()
        self.url, self.trust_env = server.url, False
        self.get(f"{self.url}/sign-in/")

    def submit(self, path, files=None, **fields):
        headers = {"X-CSRFToken": self.cookies["csrftoken"], "Referer": f"{self.url}/import/"}
        return self.post(urllib.parse.urljoin(self.url, path), fields, files=files, headers=headers, timeout=60)

    def upload(self, name, content):
        return self.submit("/import/uploads/", files={"files": (name, content)})


@pytest.fixture
def installation(tmp_path):
    installation = Installation(tmp_path)
    yield installation
    installation.close()
