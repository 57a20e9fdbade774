"""Files as people really save them, and files past the limits."""

import gzip
import io
import json
import zipfile
from datetime import UTC, datetime
from decimal import Decimal

import polars as pl
import pytest
import xlsxwriter

from apps.activity.models import Event
from apps.catalog.models import Product
from apps.core.errors import Refused
from apps.exchange import limits
from tests.exchange.samples import picture, product, refusals

CLEAN = "sku,title,price,in_stock\n007,Crème brûlée dish – 20 €,1249.50,1\nB,Größe 5,3.00,0\n"
RECORDS = [
    {"sku": "007", "title": "Crème brûlée dish – 20 €", "price": 1249.5, "in_stock": True},
    {"sku": "B", "title": "Größe 5", "price": 3, "in_stock": False},
]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(place, 0, row)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def parquet(records):
    file = io.BytesIO()
    pl.DataFrame(records).write_parquet(file)
    return file.getvalue()


SAVED = {
    "with a BOM": CLEAN.encode("utf-8-sig"),
    "in UTF-16 with tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "on Windows": CLEAN.encode("cp1252"),
    "on an old Mac": CLEAN.replace("\n", "\r"),
    "in Germany": "sep=;\nSKU;Title;Price;In Stock\n007;Crème brûlée dish – 20 €;1.249,50 €;WAHR\nB;Größe 5;3;FALSCH",
    "under a title": f"Spring catalog, 2025\n\n{CLEAN.replace('B,', ',,,' + chr(10) + 'B,')}\n\n",
    "with prices in dollars": CLEAN.replace("1249.50", '"$1,249.50"').replace("007", "'007"),
    "gzipped": gzip.compress(CLEAN.encode()),
    "zipped": zipped({"shop/products.csv": CLEAN, "__MACOSX/shop/._products.csv": "\0"}),
    "as a workbook": workbook(
        Notes=[["Fill in"]], Data=[["Catalog"], [], list(RECORDS[0]), *(r.values() for r in RECORDS)]
    ),
    "as JSON Lines": "\n".join(map(json.dumps, RECORDS)),
    "as Parquet": parquet(RECORDS),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(bring, how):
    bring(products=SAVED[how])

    assert list(Product.objects.order_by("id").values_list("sku", "title", "price", "for_sale")) == [
        ("007", "Crème brûlée dish – 20 €", Decimal("1249.50"), True),
        ("B", "Größe 5", Decimal(3), False),
    ]


@pytest.mark.parametrize("how", ["with a BOM", "in UTF-16 with tabs", "on an old Mac", "on Windows"])
def test_the_report_names_an_encoding_that_was_assumed(bring, how):
    said = str(bring(products=SAVED[how]))

    assert ("not UTF-8" in said, "read as windows-1252" in said) == (how == "on Windows",) * 2


@pytest.mark.parametrize("saved", [json.dumps, parquet])
def test_a_nul_in_a_fields_name_is_dropped_as_it_is_from_a_cell(bring, saved):
    bring(products=saved([{"sku": "A", "title": "Hat", "F\0it": "L\0ow"}]))

    assert product("A").attributes == {"Fit": "Low"}


def test_utf_8_is_never_mistaken_for_another_encoding(bring):
    bring(products='sku,title,description\nA,À¡,"<meta charset=""iso-8859-1"">"')

    assert product("A").title == "À¡"


def test_a_workbooks_numbers_and_dates_are_what_it_shows_and_its_rows_keep_their_numbers(bring):
    moment = datetime(2025, 3, 4, 9, 50, tzinfo=UTC)
    events = [
        [],
        ["time", "shopper", "type", "sku"],
        *([moment.replace(tzinfo=None), 7, "view", n] for n in (4006381333931, 5)),
    ]

    report = bring(shop=workbook(events=events, products=[["sku", "title"], [4006381333931, "Pen"]]))

    assert list(Event.objects.values_list("time", "product__sku")) == [(moment, "4006381333931")]
    assert refusals(report) == [(4, "no product has the SKU “5”.")]


@pytest.mark.parametrize(
    "spelled",
    [
        "2025-10-27T08:50:00Z",
        "2025-10-27 10:50:00 +0200",
        "2025-10-27 08:50:00 UTC",
        "2025-10-27 09:50",
        "27.10.2025 09:50",
        "27/10/25 9:50",
        "10/27/2025 9:50:00 AM",
        "27 Oct 2025 09:50",
        "1761555000",
        "1761555000000000",
    ],
)
def test_times_are_read_as_spelled_and_without_a_zone_they_are_the_shops(bring, settings, spelled):
    settings.TIME_ZONE = "Europe/Berlin"
    bring(products="sku,title\nA,Hat", events=f"time,shopper,type,sku\n{spelled},a,View,A")

    assert Event.objects.get().time == datetime(2025, 10, 27, 8, 50, tzinfo=UTC)


def test_a_day_or_a_price_that_could_be_read_two_ways_is_settled_by_its_column_or_not_at_all(bring):
    with pytest.raises(Refused, match="row 2: the price “1,250” can be read in two ways"):
        bring(products="sku;title;price\nA;Hat;1,250")
    bring(products="sku;title;price\nA;Hat;1,250\nB;Cap;9.90")
    assert product("A").price == 1250

    events = "time,shopper,type,sku\n03/04/2025,a,view,A\n"
    with pytest.raises(Refused, match="row 2: in “03/04/2025”, either number could be the day"):
        bring(events=events)
    bring(events=events + "23/04/2025,a,view,A")
    assert {event.time.month for event in Event.objects.all()} == {4}


def test_a_sku_that_a_spreadsheet_rounded_stops_the_import(bring):
    with pytest.raises(Refused, match="row 2: a spreadsheet has rounded the SKU"):
        bring(products="sku,title\n4.00638E+12,Pen")


def test_a_zip_brings_its_pictures_and_writes_nothing_outside_itself(bring, folder):
    bring(shop=zipped({"products.csv": "sku,title,image\nA,Hat,img/a.png", "img/a.png": picture(), "../../out": ""}))

    assert product("A").picture
    assert not list(folder.parent.rglob("out"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n" * 3_000_000, "holds more than 2 MB"),
        (gzip.compress(b"\n" * 3_000_000), "holds more than 2 MB"),
        (zipped({"products.csv": "\n" * 3_000_000}), "unpacks to more than 2 MB"),
        (workbook(a={0: ["sku", "title"], 1_000_000: [None] * 16_000 + ["x"]}), "spans more than 40,000,000 cells"),
        ("sku,title," + ",".join(map(str, range(1000))), "more than 1,000 columns"),
        ('sku,title\nA,"' + "x" * 1_000_001 + '"', "row 2: a cell is longer than"),
        ("sku,title\nA," + "x" * 1_000_001, "row 2: a cell is longer than"),
        ('<?xml version="1.0"?><!DOCTYPE r [<!ENTITY a "aa">]><rss><item><id>&a;</id></item></rss>', "XML entities"),
        (gzip.compress(CLEAN.encode())[:40], "damaged"),
    ],
    ids=lambda value: value if len(value) < 40 else "file",
)
def test_a_file_past_a_limit_is_refused_with_the_limit(bring, monkeypatch, content, message):
    monkeypatch.setattr(limits, "FILE_BYTES", 2 * limits.MB)
    with pytest.raises(Refused, match=message):
        bring(products=content)


def test_a_row_past_a_limit_is_refused_alone_and_a_huge_picture_costs_only_itself(bring, folder):
    (folder / "huge.png").write_bytes(picture((8000, 7000), "1"))
    many = ";".join(map(str, range(limits.LIST_LENGTH + 1)))
    rows = [
        f"A,Hat,{'a > ' * 10}a,,,",
        f"B,Hat,,{many},,",
        f"C,Hat,,,{many},",
        f"{'D' * 256},Hat,,,,",
        "E,Hat,,,,huge.png",
    ]

    report = bring(products="\n".join(["sku,title,category,tags,variants,image", *rows]))

    assert [why for _, why in refusals(report)] == [
        "the category is more than 10 levels deep.",
        "there are more than 2,500 tags.",
        "there are more than 2,500 variants.",
        "a SKU is longer than 255 characters.",
    ]
    assert product("E").picture == ""
    assert "has more than 50 million pixels" in str(report)
