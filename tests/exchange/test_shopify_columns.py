from tests.exchange.samples import product


def test_the_type_columns_of_2022_give_the_category(bring):
    bring(
        shop="Handle,Title,Vendor,Standardized Product Type,Custom Product Type\n"
        "ada,The Ada,Fernhill,Apparel & Accessories > Clothing > Dresses,Dress\n"
        "bea,The Bea,Fernhill,,Dress\n"
        "cleo,The Cleo,Fernhill,,Belt\n"
    )

    assert [product(sku).category.name for sku in ("ada", "bea", "cleo")] == ["Dresses", "Dresses", "Belt"]
