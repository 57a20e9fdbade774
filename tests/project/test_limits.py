"""The stated limits at their real sizes, in processes that have too little memory to take in what is past them."""

import gzip
import http.client
import io
import json
import os
import shutil
import zipfile
from http.cookies import SimpleCookie

import pytest

from apps.exchange import limits
from tests.exchange.samples import picture
from tests.installations import PASSWORD, Installation, Visitor

CAP = 900 * limits.MB
IMPORT_EACH = """
import json, pathlib
from apps.core.errors import Refused
from apps.exchange.importing import import_files
def said(path):
    try:
        return str(import_files([path]))
    except Refused as refusal:
        return str(refusal)
print(json.dumps({path.name: said(path) for path in sorted(pathlib.Path("files").glob("*.*"))}))
"""


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    if not shutil.which("prlimit"):
        pytest.skip("Capping memory needs Linux's prlimit.")
    shop = Installation(tmp_path_factory.mktemp("capped"), under=["prlimit", f"--data={CAP}"], POLARS_MAX_THREADS="2")
    yield shop
    shop.close()


def hollow(path, size):
    """It takes no room on the disk."""
    with path.open("wb") as file:
        file.truncate(size)


def claiming(size, *names):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            archive.writestr(name, "x")
        archive.filelist[0].file_size = size
    return packed.getvalue()


def listing(count):
    """A zip whose table of contents names one file so many times."""
    packed = claiming(1, "a")
    start, end = packed.index(b"PK\x01\x02"), packed.index(b"PK\x05\x06")
    contents = packed[start:end] * count
    return packed[:start] + contents + packed[end : end + 12] + len(contents).to_bytes(4, "little") + packed[end + 16 :]


def test_a_file_or_a_row_past_a_limit_gets_a_sentence_with_the_limit(capped):
    (files := capped.folder / "files").mkdir()
    (files / "images").mkdir()
    hollow(files / "long.csv", limits.FILE_BYTES + 1)
    (files / "log.csv").write_text("time,shopper,type,sku\n" + "2026-01-01,ann,view,A\n" * 100_000)
    os.truncate(files / "log.csv", limits.LOG_BYTES + 1)
    hollow(files / "images" / "heavy.png", 2 * CAP)
    (files / "images" / "wide.png").write_bytes(picture((9000, 9000), "1"))
    row, many = "sku,title,category,tags,image\nA,Hat,,,\n{},Cap,{},{},{}".format, ";".join(map(str, range(2501)))
    contents = {
        "bomb.csv.gz": gzip.compress(bytes(limits.MB)) * 1025,
        "bomb.zip": claiming(limits.FILE_BYTES + 1, "products.csv"),
        "bomb.xlsx": claiming(limits.WORKBOOK_BYTES + 1, "xl/sharedStrings.xml", "[Content_Types].xml"),
        "files.zip": listing(limits.PACKED_FILES + 1),
        "rows.csv.gz": gzip.compress(b"sku,title\n") + gzip.compress(b",\n" * 1_000_000) * 51,
        "cells.csv.gz": gzip.compress(",".join(["sku,title", *map(str, range(998))]).encode())
        + gzip.compress((b"\nA" + b"," * 999) * 1000) * 251,
        "columns.csv": "sku,title" + ",x" * 400_000,
        "cell.csv": row("B", "", "x" * 2_000_000, ""),
        "name.csv": row("B" * 256, "", "", ""),
        "depth.csv": row("B", ">".join("a" * 400_000), "", ""),
        "tags.csv": row("B", "", many, ""),
        "heavy.csv": row("B", "", "", "images/heavy.png"),
        "wide.csv": row("C", "", "", "images/wide.png"),
    }
    for name, content in contents.items():
        (files / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    said = json.loads(capped.python(IMPORT_EACH))

    expected = {
        "long.csv": "holds more than 1,024 MB",
        "bomb.csv.gz": "holds more than 1,024 MB",
        "bomb.zip": "unpacks to more than 1,024 MB",
        "bomb.xlsx": "unpacks to more than 400 MB",
        "rows.csv.gz": "more than 50,000,000 rows",
        "cells.csv.gz": "250,000,000 cells",
        "log.csv": "holds more than 16,384 MB",
        "files.zip": "more than 500,000 files",
        "columns.csv": "more than 1,000 columns",
        "cell.csv": "longer than 1,000,000 characters",
        "name.csv": "longer than 255 characters",
        "depth.csv": "more than 10 levels deep",
        "tags.csv": "more than 2,500 tags",
        "heavy.csv": "larger than 25 MB",
        "wide.csv": "more than 50 million pixels",
    }
    assert {name: said[name] for name, words in expected.items() if words not in said[name]} == {}


def test_a_request_past_a_limit_is_refused_before_its_body_has_come(capped):
    capped.add_person("admin")
    key, server = capped.add_key(), capped.serve()
    admin = Visitor(server)
    admin.submit("/sign-in/", username="admin", password=PASSWORD)

    def begin(path, kind):
        connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
        cookies = "; ".join(f"{name}={value}" for name, value in admin.cookies.items())
        headers = {"Authorization": f"Bearer {key}", "Cookie": cookies, "Content-Type": kind}
        connection.request("POST", path, b"", headers | {"Content-Length": str(4 * CAP)})
        response = connection.getresponse()
        admin.cookies.update({name: one.value for name, one in SimpleCookie(response.getheader("Set-Cookie")).items()})
        return response.status, response.read().decode()

    status, body = begin("/api/v1/events", "application/json")
    assert (status, "2,000,000 bytes at most" in body) == (413, True)
    for kind in ("application/x-www-form-urlencoded", "multipart/form-data; boundary=x"):
        assert begin("/sign-in/", kind) == (413, "A form may hold 25 MB, files included.")
    assert begin("/import/uploads/", "multipart/form-data; boundary=x")[0] == 302
    assert "One upload may hold 1,024 MB" in admin.get(f"{server.url}/import/").text

    for call, body, words in [
        ("events", [{}] * 5001, "5,000"),
        ("products", [{}] * 501, "500"),
        ("stock", [{}] * 5001, "5,000"),
    ]:
        status, answer = server.call(f"/api/v1/{call}", key=key, body=body)
        assert (status, f"list of {words} " in answer["detail"]) == (400, True)
    for query, words in [({"sku": ["A"] * 101}, "100 times"), ({"sku": "A", "viewed": ["B"] * 401}, "400 times")]:
        status, answer = server.call("/api/v1/complements", key=key, **query)
        assert (status, words in answer["detail"]) == (400, True)
