"""A log that is read in pieces comes to the same as one that is read whole."""

import gzip

import pytest

from apps.activity.models import Event
from apps.core.errors import Refused
from apps.exchange import limits, long_logs

PRODUCTS = "sku,title\nA,Hat\nB,Scarf"


@pytest.fixture
def small_pieces(monkeypatch):
    def from_now_on():
        monkeypatch.setattr(long_logs, "HEAD_BYTES", 100)
        monkeypatch.setattr(long_logs, "PIECE_BYTES", 700)

    return from_now_on


def log(faulty="2025-01-01 10:00,ann,view,GONE,"):
    rows = [f'2025-01-{n % 20 + 1:02} 10:00,s{n % 8},view,{"AB"[n % 2]},"two\nlines"' for n in range(60)]
    return "\n".join(["Exported today", "time,shopper,type,sku,note", *rows[:50], "", ",,,,", faulty, *rows[50:]])


def stored():
    return sorted(Event.objects.values_list("shopper", "time", "product_id"))


@pytest.mark.parametrize("saved", [str.encode, lambda text: gzip.compress(text.replace('"two\nlines"', "").encode())])
def test_pieces_give_the_rows_and_the_report_of_the_whole(bring, folder, small_pieces, saved):
    bring(products=PRODUCTS)
    whole, events = bring(events=saved(log())).files[0], stored()
    Event.objects.all().delete()
    small_pieces()
    in_pieces = bring(events=saved(log())).files[0]
    assert len(list(long_logs.tables_in(folder / "events.csv"))) > 2
    assert stored() == events and len(events) == 40
    assert list(in_pieces.lines()) == list(whole.lines())
    assert in_pieces.refused_as_csv() == whole.refused_as_csv() and in_pieces.refused["row"].to_list() == [55]
    assert bring(events=saved(log())).total("events", "unchanged") == 40


@pytest.mark.parametrize("faulty", ["someday,ann,view,A,", '2025-01-01,"ann"x,view,A,'])
def test_a_fault_in_a_late_piece_names_its_row_and_stores_nothing(bring, small_pieces, faulty):
    small_pieces()
    with pytest.raises(Refused, match=r"events.csv, row 55: "):
        bring(products=PRODUCTS, events=log(faulty))
    assert not Event.objects.exists()


def test_a_log_may_be_larger_than_other_files_up_to_its_own_limit(bring, small_pieces, monkeypatch):
    small_pieces()
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    assert bring(products=PRODUCTS, events=log()).total("events", "added") == 40
    monkeypatch.setattr(limits, "LOG_BYTES", 1000)
    with pytest.raises(Refused, match="Split it into several files"):
        bring(events=gzip.compress(log().encode()))
