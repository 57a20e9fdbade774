"""A real Redis and a real S3-compatible store, on loopback, for as long as a test needs them."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.installations import eventually


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Daemon:
    def __init__(self, folder, port, program, *options):
        found = shutil.which(program, path=os.pathsep.join([f"{sys.prefix}/servers/bin", os.environ["PATH"]]))
        assert found, f"{program} is missing. ./check installs it."
        self.folder, self.port, self.command = folder, port, [found, *options]
        self.start()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log)
        eventually(lambda: listens(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)  # On a busy machine it can answer once more before it stops.
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)


class Redis(Daemon):
    """It keeps nothing over a restart."""

    def __init__(self, folder):
        (port,) = free_ports(1)
        super().__init__(folder, port, "redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "")
        self.url = f"redis://127.0.0.1:{port}/0"


class ObjectStore(Daemon):
    """SeaweedFS with one private bucket, `shop`. `environment` leads boto3 to it, and nowhere else."""

    def __init__(self, folder):
        import boto3

        key, secret = "tests", "tests-secret"
        identity = {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        # A second volume would have to wait until the master is fifteen seconds old.
        (folder / "master.toml").write_text("[master.volume_growth]\ncopy_1 = 1\n")
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        options = ports | {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", "dir": folder}
        options |= {"master.peers": "none", "master.volumeSizeLimitMB": 500, "volume.max": 50, "volume.minFreeSpace": 0}
        options |= {"s3": "true", "s3.config": "s3.json", "s3.port.iceberg": 0}
        options |= {"s3.localSocket": "s3.sock", "filer.localSocket": "filer.sock"}
        flags = (f"-{name}={value}" for name, value in options.items())
        self.sockets = [Path(f"/tmp/seaweedfs-{name.split('.')[0]}-grpc-{port}.sock") for name, port in ports.items()]
        super().__init__(folder, ports["s3.port"], "weed", "-logtostderr", "server", *flags)

        url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            "AWS_ENDPOINT_URL": url,
            "AWS_ENDPOINT_URL_S3": url,
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }
        with pytest.MonkeyPatch.context() as patch:
            self.lead_here(patch)
            self.bucket = boto3.Session().resource("s3").Bucket("shop")
            self.bucket.create()

    def stop(self):
        super().stop()
        for path in self.sockets:
            path.unlink(missing_ok=True)

    def lead_here(self, patch):
        for name, value in self.environment.items():
            patch.setenv(name, value)

    def keys(self, prefix):
        return {found.key.removeprefix(prefix) for found in self.bucket.objects.filter(Prefix=prefix)}


@pytest.fixture(scope="session")
def object_store(tmp_path_factory):
    store = ObjectStore(tmp_path_factory.mktemp("store"))
    yield store
    store.stop()


@pytest.fixture
def in_bucket(object_store, settings, monkeypatch, tmp_path):
    """This process keeps its files in the bucket. Gives the prefix."""
    from apps.project.storage import storages

    object_store.lead_here(monkeypatch)
    settings.BUCKET = f"s3://shop/{tmp_path.name}"
    settings.STORAGES = settings.STORAGES | storages(settings.BUCKET, tmp_path)
    return f"{tmp_path.name}/"
