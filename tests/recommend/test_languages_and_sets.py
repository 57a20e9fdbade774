from dataclasses import replace

import numpy as np

from apps.exchange.importing import import_files
from apps.recommend.engine import engine
from apps.recommend.why_not import BLOCK_WORDS, why_not
from ml.rules import Block, RuleSet
from ml.source import Query
from ml.tree import Tree
from tests.ml.random_shops import catalog_of
from tests.tiny_shop import run_refresh


def test_every_form_of_the_check_agrees_on_languages_translations_and_sets():
    random, size = np.random.default_rng(0), 60
    catalog = catalog_of(
        random.integers(-1, 6, size),
        gender=random.integers(3, size=size),
        language=random.integers(4, size=size),
        translation_group=random.integers(-10, 15, size).clip(-1),
        parts=random.integers(size, size=(20, 2)),
    )
    rules, everything = RuleSet(catalog, Tree(np.full(6, -1))), np.arange(size)
    blocks = np.stack([rules.clash(row, everything) for row in range(size)])

    assert {Block.LANGUAGE, Block.TRANSLATION, Block.SET_AND_PART, Block.NONE} <= set(blocks.ravel())
    assert (blocks == blocks.T).all()
    assert (rules.complementary(*np.divmod(np.arange(size**2), size)) == (blocks.ravel() == 0)).all()
    passed = np.stack([rules.sieve(everything[[row]])(everything) for row in range(size)])
    assert passed[blocks == 0].all()
    assert not passed[blocks == Block.LANGUAGE].any()
    before = RuleSet(replace(catalog, language=None), rules.tree)
    unchanged = blocks != Block.LANGUAGE
    assert (np.stack([before.clash(row, everything) for row in range(size)]) == blocks)[unchanged].all()


def test_lists_are_full_in_each_of_four_languages_before_and_after_a_refresh(db, tmp_path):
    rows = [
        f"{language}{n},simple,Thing {n},5,Shelf {n % 8},{'' if n else f'{language}1'},{language}"
        for language in ("en", "fr", "de", "it")
        for n in range(16)
    ]

    def bring(last_column):
        header = f"SKU,Type,Name,Regular price,Categories,Grouped products,{last_column}"
        (tmp_path / "shop.csv").write_text("\n".join([header, *rows]))
        import_files([tmp_path / "shop.csv"])

    def assert_full_lists():
        shop = engine()
        skus = shop.shelf.products["sku"].to_list()
        for anchor, sku in enumerate(skus):
            listed = [skus[row] for row in shop.answers.rows(Query(np.array([anchor])), 10)]
            assert [each[:2] for each in listed] == [sku[:2]] * 10
        cart = Query(shop.shelf.known(["fr0", "fr2"]))
        assert shop.shelf.find("fr1") not in shop.answers.rows(cart, 20)
        assert why_not(shop, cart, shop.shelf.find("en3")).words == "It is in another language."

    bring("Notes")
    run_refresh()
    bring("Language")
    assert_full_lists()
    run_refresh()
    assert_full_lists()


def test_every_block_has_words():
    assert set(BLOCK_WORDS) == set(Block) - {Block.NONE}
