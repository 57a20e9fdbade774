import io
import time

import polars as pl
import pytest
from click.testing import CliRunner

from apps.exchange.importing import import_files
from apps.project.cli import main
from apps.recommend.engine import POLL_SECONDS, catch_up, engine, recent_engine
from ml.scratch import with_scratch
from tests.tiny_shop import complements_of, run_refresh


@pytest.fixture
def command(tmp_path):
    def run(name, text, *options):
        (tmp_path / "asked.csv").write_text(text)
        return CliRunner().invoke(main, [name, str(tmp_path / "asked.csv"), *options])

    return run


@pytest.fixture
def bring(tmp_path):
    def products(text):
        (tmp_path / "more.csv").write_text(text)
        import_files([tmp_path / "more.csv"])

    return products


def table(result):
    assert result.exit_code == 0, result.output
    return pl.read_csv(io.StringIO(result.stdout))


def test_a_querys_answer_is_the_same_alone_and_among_others(learned, command):
    rows = ["a,Alven-Tap,,", "b,Bora-Tap;Bora-Shelf,,Elsk-Tap;gone", "c,Alven-Tap,shopper-1,"]
    together = table(command("recommend", "\n".join(["query,sku,shopper,viewed", *rows]), "--limit", "6"))
    alone = [table(command("recommend", f"query,sku,shopper,viewed\n{row}", "--limit", "6")) for row in rows]
    assert together.equals(pl.concat(alone))
    assert together["sku"][:3].to_list() == complements_of("Alven-Tap")
    assert set(together["sku"][6:8]) == {"Bora-Mirror", "Bora-Towel"}


def test_pairs_are_scored_before_the_rules(learned, command):
    scores = table(command("score", "sku,other_sku\nElsk-Tap,Elsk-Towel\nElsk-Tap,Bora-Towel\nElsk-Tap,Bora-Tap"))
    assert scores["score"][0] > 0.5 > max(scores["score"][1:]) >= 0


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("query,sku\n1,Alven-Tap\n2,nope", [], "asked.csv, row 3: No product has the SKU “nope”."),
        ("query,product\n1,Alven-Tap", [], "asked.csv: the column “sku” is missing."),
        ("query,sku\n1,Alven-Tap", ["--strategy", "cf-c"], "It needs shoppers who viewed or bought"),
    ],
)
def test_what_cannot_be_answered_gets_a_sentence(db, settings, tmp_path, bring, command, text, options, cause):
    settings.HOME = tmp_path
    bring("sku,title,category\nAlven-Tap,Tap,Taps\nAlven-Towel,Towel,Towels")
    run_refresh(quick=True)
    result = command("recommend", text, *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_a_new_product_gets_its_lookalikes_list_at_once_and_is_recommended_after_a_refresh(learned, bring, hasty):
    bring("sku,title,category,brand\nnew,Bora tap tall,Bath > Tap,Vik")
    assert set(complements_of("new")) == {"Bora-Mirror", "Bora-Towel", "Bora-Shelf"}
    bring("sku,title,in_stock\nBora-Tap,Bora tap,no")
    run_refresh()
    assert "new" in complements_of("Bora-Mirror")


def test_a_product_that_sells_out_leaves_and_returns_without_a_refresh(learned, bring):
    before = complements_of("Alven-Tap")
    bring(f"sku,title,in_stock\n{before[0]},Gone,no")
    time.sleep(POLL_SECONDS)
    assert recent_engine() is engine()
    assert before[0] not in complements_of("Alven-Tap")
    bring(f"sku,title,in_stock\n{before[0]},Back,yes")
    assert complements_of("Alven-Tap") == before


def test_the_storefront_gets_a_change_even_if_it_cannot_be_made_ready_ahead(learned, bring):
    catch_up(len, id)
    bring("sku,title\nnew,Tap")
    with pytest.raises(ZeroDivisionError):
        catch_up(lambda shelf: 1 / 0, id)
    assert "new" in recent_engine().shelf.rows_by_sku


def test_what_a_damaged_release_left_in_the_scratch_buffer_goes_with_that_release(tiny_shop, hasty):
    run_refresh()
    catch_up(len, id)
    run_refresh()
    with_scratch(10_000, lambda space: space.put(-1, 1))
    catch_up(len, id)
    assert not with_scratch(10_000, lambda space: space.any())
