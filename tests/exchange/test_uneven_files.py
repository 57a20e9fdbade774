"""Ordinary files with odd prices, dates, headers, rows and encodings, and files that are not tables."""

import io
import zipfile
from datetime import timedelta
from decimal import Decimal

import polars as pl
import pytest
from django.utils import timezone

from apps.catalog.models import Product
from apps.core.errors import Refused
from apps.exchange import files, long_logs, recognition, values
from apps.exchange.report import ROW, FileReport
from tests.exchange.samples import picture, product, refusals
from tests.exchange.test_files import workbook, zipped


def price(text):
    return values.prices(pl.DataFrame({ROW: [2], "price": [text]}), "price", FileReport("a")).item()


def table_of(folder, content):
    (folder / "a").write_bytes(content if isinstance(content, bytes) else content.encode())
    return files.tables_in(folder / "a", recognition.familiar)[0]


def test_a_currency_settles_whether_three_digits_are_thousands_or_decimals():
    thousands = ["$2,150", "£2,150", "¥2,150", "￥2,150", "2,150円", "2.150 €", "€2,150", "2,150 USD", "R$ 2.150"]
    assert {text: price(text) for text in thousands} == dict.fromkeys(thousands, 2150)
    decimals = ["12.500 KWD", "BHD 12.500", "12,500 TND", "1,012.500 KWD", "0.125", "$0.125"]
    assert list(map(price, decimals)) == [12.5, 12.5, 12.5, 1012.5, 0.125, 0.125]


@pytest.mark.parametrize("text", ["$2.150", "2,150 €", "2.150 USD", "R$ 2,150", "2,150 $", "1,250 KWD", "2.150"])
def test_a_price_that_its_currency_does_not_settle_is_not_guessed(text):
    with pytest.raises(Refused, match="can be read in two ways"):
        price(text)


def sale_prices(*periods):
    rows = [(place, "10", "8", *period) for place, period in enumerate(periods, 2)]
    frame, report = pl.DataFrame(rows, [ROW, "price", "sale", "from", "to"], orient="row"), FileReport("a")
    return values.current_prices(frame, "price", "sale", "from", "to", report).to_list(), report


@pytest.mark.parametrize("form", ["%m/%d/%y", "%d/%m/%Y", "%d.%m.%Y", "%m/%d/%y, 12:00 AM", "%d %b %Y", "%Y/%m/%d"])
def test_a_sale_holds_from_its_first_day_to_its_last_however_they_are_written(form):
    today = timezone.localdate()
    before, now, after, long_ago = (
        day.strftime(form) for day in (today - timedelta(1), today, today + timedelta(1), today.replace(2023, 11, 27))
    )

    assert sale_prices((now, now), (long_ago, before), (after, ""), (long_ago, ""))[0] == [8, 10, 10, 8]


def test_an_ambiguous_sale_date_stops_the_import_only_if_it_decides_the_price(monkeypatch):
    today = timezone.localdate().replace(2025, 6, 15)
    monkeypatch.setattr(timezone, "localdate", lambda: today)

    prices, report = sale_prices(("", "3/4/23"), ("", "soon"))
    assert prices == [10, 8]
    assert report.outcomes.rows() == [(3, "in doubt", "the sale's date “soon” cannot be read, and is ignored.")]
    with pytest.raises(Refused, match=r"row 2: .*“3/9/25”, either number could be the day"):
        sale_prices(("", "3/9/25"))


def test_columns_that_share_a_key_are_all_kept(bring):
    bring(products="sku,title,Meta: x,Meta: _x,Meta x 2,Photo 9,Photo 9,price,Price\nA,Hat,1,2,3,4,5,,6\n")

    assert product("A").attributes == {
        "Meta: x": "1",
        "Meta: _x": "2",
        "Meta x 2": "3",
        "Photo 9": "4",
        "Photo 9 (2)": "5",
    }
    assert product("A").price == 6
    bring(feed="id,title,link,additional_image_link,additional_image_link\nB,Cap,/b,/1.jpg,/2.jpg\n")
    assert product("B").title == "Cap"


def test_two_columns_that_a_format_reads_must_agree(bring):
    with pytest.raises(Refused, match="two columns are called “Price”, and they differ"):
        bring(products="sku,title,price,Price\nA,Hat,5,6\n")


def test_rows_with_too_many_cells_are_refused_alone_and_keep_their_cells(bring):
    report = bring(products="sku,category,title\nA,Kettles,Kettle\nB,Sets,Jug, Cup\nC,Sets,Salt, Pepper, Oil\n")

    assert [row for row, why in refusals(report) if "more cells" in why] == [3, 4]
    assert list(Product.objects.values_list("sku", flat=True)) == ["A"]
    assert b'C,Sets,"Salt, Pepper, Oil"' in report.files[0].refused_as_csv()


@pytest.mark.parametrize("title", ["Hat", '"Hat,\nred"', 'Hat 5" wide'])
def test_a_rare_row_with_too_few_cells_or_an_empty_one_too_many_is_refused(folder, title):
    rows = [f"{n},{title},Hats,\n" for n in range(300)]
    rows[5], rows[7], rows[9] = "5,Hat\n", "\n", "9,Hat, red,,\n"

    assert sorted(table_of(folder, "sku,title,category,tags\n" + "".join(rows)).faults) == [7, 11]


def test_a_hand_made_file_may_leave_out_empty_cells_but_a_cut_file_changes_nothing_in_its_last_row(bring):
    assert not refusals(bring(products="sku,title,price,in_stock\nA,Hat\nB,Cap,5,0\nC,Bag"))

    report = bring(products="sku,title,price,in_stock\nA,Hat,4,1\nB,Ca", full=True)

    assert [row for row, why in refusals(report) if "ends in the middle" in why] == [3]
    assert (product("B").title, product("B").price, product("B").for_sale) == ("Cap", Decimal(5), False)
    assert not product("C").delisted
    assert "Nothing is delisted, because rows of this file were refused" in str(report)


def test_a_ragged_row_in_a_later_piece_of_a_long_log_keeps_its_number(folder, monkeypatch):
    monkeypatch.setattr(long_logs, "PIECE_BYTES", 100)
    rows = ["time,shopper,type,sku", *["2025-01-01,a,view,A"] * 20, "2025-01-01,a,view,A,B"]
    (folder / "log.csv").write_text("\n".join(rows))

    assert [row for table, _ in long_logs.tables_in(folder / "log.csv") for row in table.faults] == [22]


def with_sheet(change):
    with zipfile.ZipFile(io.BytesIO(workbook(a=[["sku", "title"], ["A", "Hat"]]))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    return zipped(parts | {"xl/worksheets/sheet1.xml": change(parts["xl/worksheets/sheet1.xml"])})


def far_ods():
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    rows = (
        f'<table:table-row>{cell}</table:table-row><table:table-row table:number-rows-repeated="1000000">'
        '<table:table-cell/></table:table-row><table:table-row><table:table-cell table:number-columns-repeated="90"/>'
        f"{cell}</table:table-row>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:spreadsheet><table:table table:name="a">{rows}</table:table></office:spreadsheet>',
        }
    )


FAR_ROW = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'


@pytest.mark.parametrize("make", [lambda: with_sheet(lambda xml: xml.replace("</sheetData>", FAR_ROW)), far_ods])
def test_a_far_cell_is_refused_whatever_size_the_workbook_declares(folder, make):
    with pytest.raises(Refused, match="Delete any stray cell"):
        table_of(folder, make())


def test_a_small_sheet_that_declares_a_huge_size_is_read(folder):
    table = table_of(folder, with_sheet(lambda xml: xml.replace("A1:B2", "A1:XFD1048576")))

    assert table.cells.rows() == [(2, "A", "Hat")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>", "is a PDF, not a table"),
        (picture(), "binary file, not a table"),
        (bytes(range(256)) * 9, "binary file, not a table"),
        (rb"{\rtf1\ansi sku,title}", "document, not a table"),
        (b"\n<!DOCTYPE html><p>Log in, please", "is a web page"),
        (zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<w/>"}), "is not a spreadsheet"),
    ],
    ids=["pdf", "png", "binary", "rtf", "html", "docx"],
)
def test_a_file_that_is_no_table_is_refused_as_such(folder, content, message):
    with pytest.raises(Refused, match=message):
        table_of(folder, content)


POLISH = "Żółta łyżka, biały kubek, różowy ręcznik, duża poduszka, mały nóż, świeca, pościel, łóżko, książka, krzesło"


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("緑茶のティーポット", "cp932"),
        ("緑茶のティーポット", "euc_jp"),
        ("Чайник зелёный", "cp1251"),
        ("Чайник зеленый", "koi8_r"),
        ("绿色陶瓷茶壶", "gbk"),
        ("녹차 주전자", "cp949"),
        ("Πράσινη τσαγιέρα", "cp1253"),
        (POLISH, "cp1250"),
    ],
)
def test_text_in_another_encoding_stops_the_import(folder, title, encoding):
    with pytest.raises(Refused, match=r"neither UTF-8 nor Windows-1252.*Save it as UTF-8"):
        table_of(folder, f'sku,title\nA,"{title}"\n'.encode(encoding))


def test_utf_8_that_is_cut_inside_a_letter_is_not_read_as_windows_1252(folder):
    with pytest.raises(Refused, match="UTF-8 with damaged characters"):
        table_of(folder, "sku,title\nA,Crème brûlée\nB,Größe\nC,Café".encode()[:-1])


def test_short_windows_1252_files_are_read(folder):
    for title in ["£5 card", "Ø 20 cm", "Naïve", "Œuf", "Men’s Tee", "½ pint", "Giovedì", "Añadir", "Slå op", "CAFÉ"]:
        assert table_of(folder, f"sku,title\nA,{title}\n".encode("cp1252")).cells["title"].item() == title
