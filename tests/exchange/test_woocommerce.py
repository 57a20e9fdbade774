import csv
import io
import json

import pytest

from apps.catalog.models import Product, SupplierCollection
from ml.rules import Block
from tests.exchange.samples import pins, product, refusals
from tests.rules.stocking import block

# fmt: off
HEADERS = {
    "German": "Typ|Artikelnummer|Name|Kurzbeschreibung|Datum, an dem Angebotspreis beginnt|"
    "Datum, an dem Angebotspreis endet|Angebotspreis|Regulärer Preis|Schlagwörter|Übergeordnetes Produkt|"
    "Attribut 1 Name|Attribut 1 Wert(e)",
    "French": "Type|UGS|Nom|Description courte|Date de début de promo|Date de fin de promo|Tarif promo|Tarif régulier|"
    "Étiquettes|Parent|Nom de l’attribut 1|Valeur(s) de l’attribut 1",
    "Spanish": "Tipo|SKU|Nombre|Descripción corta|Día en que empieza el precio rebajado|"
    "Día en que termina el precio rebajado|Precio rebajado|Precio normal|Etiquetas|Superior|Nombre del atributo 1|"
    "Valor(es) del atributo 1",
    "Italian": "Tipo|COD|Nome|Breve descrizione|Data di partenza del prezzo in saldo|Data in cui termina l'offerta|"
    "Prezzo in offerta|Prezzo di listino|Etichette|Genitore|Attributo 1 nome|Attributo 1 valuta(e)",
    "Dutch": "Type|Artikelnummer|Naam|Korte omschrijving|Startdatum actieprijs|Einddatum actieprijs|Actieprijs|"
    "Reguliere prijs|Tags|Hoofd|Naam eigenschap 1|Waarde eigenschap 1",
    "Brazilian": "Tipo|SKU|Nome|Descrição curta|Data de preço promocional começa em|"
    "Data de preço promocional termina em|Preço promocional|Preço|Tags|Ascendente|Nome do atributo 1|"
    "Valores do atributo 1",
    "Portuguese": "Tipo|REF|Nome|Descrição breve|Data de início do preço promocional|"
    "Data de término do preço promocional|Preço promocional|Preço normal|Etiquetas|Pai|Atributo 1 nome|"
    "Atributo 1 valor(es)",
}
# fmt: on


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(row.split("|") for row in rows)
    return text.getvalue()


@pytest.mark.parametrize("language", HEADERS)
def test_translated_headers_are_read(bring, language):
    bring(
        shop=table(
            HEADERS[language] + "|Meta: attribute_1_value",
            "simple|past|Kettle|Iron||2020-01-31 23:59:59|10|40|tea||Colore|Rosso|x",
            "variable|later|Mug||||||||||",
            "variation|later-1|Mug||2999-01-01 0:00:00||10|30||later|||",
        )
    )

    past = product("past")
    assert (past.price, past.description, past.tags, past.color) == (40, "Iron", ["tea"], "Rosso")
    assert product("later").price == 30


def test_what_cannot_be_bought_is_not_for_sale_until_it_can(bring):
    report = bring(
        shop=table(
            "Type|SKU|Name|Visibility in catalog|Regular price|Parent",
            "simple|kettle|Kettle|visible|40|",
            "simple|tray|Tray|visible||",
            "simple|lid|Lid|search|4|",
            "variable|cosy|Cosy|visible|9|",
            "variable|mat|Mat|visible||",
            "variation|mat-1|Mat|visible||mat",
            "external|book|Book|visible||",
        )
    )

    causes = {each.sku: each.availability for each in Product.objects.filter(for_sale=False)}
    assert causes == {"tray": "No price", "lid": "Not in the catalog", "cosy": "No price", "mat": "No price"}
    assert report.files[0].outcomes.filter(outcome="in doubt")["row"].to_list() == [5]

    bring(products="sku,title,price\ntray,Tray,5\nlid,Lid,5")
    assert (product("tray").for_sale, product("lid").for_sale) == (True, False)


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("Grouped products", "mug/é, id:2"),
        ("Bundled Items (JSON-encoded)", json.dumps({"7": {"product_id": "mug/é"}, "8": {"product_id": "id:2"}})),
        ("Meta: woosb_ids", json.dumps({"a": {"id": "1", "qty": "2"}, "b": {"id": 2}})),
        ("Meta: woosb_ids", "1/2,pot/1"),
    ],
)
def test_a_set_and_its_parts_are_kept_apart(bring, column, cell):
    rows = ["1|simple|mug/é|Mug|5|", "2|simple|pot|Teapot|5|", "3|simple|tray|Tray|5|", f"4|bundle|set|Tea Set||{cell}"]
    bring(shop=table(f"ID|Type|SKU|Name|Regular price|{column}", *rows))

    assert {block("set", "mug/é"), block("set", "pot"), block("pot", "set")} == {Block.SET_AND_PART}
    assert block("set", "tray") == block("pot", "mug/é") == Block.NONE


def test_parts_are_followed_into_an_inner_set_and_through_a_new_sku(bring):
    head = "ID|Type|SKU|Name|Regular price|Grouped products"
    bring(shop=table(head, "1|simple|mug|Mug|5|", "2|grouped|inner|Duo||mug, outer", "3|grouped|outer|Box||inner"))
    bring(shop=table(head, "1|simple|cup|Mug|5|"))

    assert block("outer", "cup") == Block.SET_AND_PART


@pytest.mark.parametrize(
    ("group", "titles", "of_variants"),
    [
        ("Olive Oil", ["Olive Oil 250ml", "Olive Oil 0.5 l", "Olive Oil 1L"], True),
        ("Bowls", ["Small Bowl", "Large Bowl"], True),
        ("Tee", ["Tee - S", "Tee - XXL"], True),
        ("Protein", ["Protein - Vanilla", "Protein - Banana"], True),
        ("Oslo", ["Oslo - Table", "Oslo - Chair"], False),
        ("Argan", ["Argan Shampoo 250ml", "Argan Conditioner 250ml"], False),
        ("Tea Time", ["Small Mug", "Large Mug", "Teapot"], False),
    ],
)
def test_a_group_of_sizes_is_one_style_and_no_collection(bring, group, titles, of_variants):
    members = [f"simple|{number}|{title}|5|Shop|" for number, title in enumerate(titles)]
    named = ", ".join(map(str, range(len(titles))))
    bring(
        shop=table("Type|SKU|Name|Regular price|Categories|Grouped products", *members, f"grouped|g|{group}|||{named}")
    )

    assert SupplierCollection.objects.exists() != of_variants
    assert (product("0").style == product("1").style) == of_variants


POLYLANG = "ID|Type|SKU|Name|Regular price|Parent|Cross-sells|Language"
ENGLISH = ["1|simple|K|Kettle|20||T|en", "2|variable|T|Tray||||en", "3|variation|T-1|Tray|5|T||en"]
FRENCH = ["4|simple|K|Bouilloire|20||T|fr", "5|variable|T|Plateau||||fr", "6|variation|T-1|Plateau|6|T||fr"]


def test_translations_that_share_skus_are_products_of_their_own(bring):
    report = bring(shop=table(POLYLANG, *ENGLISH, *FRENCH, "7|simple|any|Card|1|||"))

    assert refusals(report) == []
    assert pins() == [("K", "T"), ("id:4", "id:5")]
    assert [product(sku).variants.get().sku for sku in ("T", "id:5")] == ["T-1", "id:6"]
    assert [block("K", sku) for sku in ("id:4", "id:5", "T", "any")] == [Block.TRANSLATION, Block.LANGUAGE, 0, 0]


def test_a_file_of_one_language_leaves_shared_skus_where_they_are(bring):
    bring(shop=table(POLYLANG, *ENGLISH, *FRENCH))

    bring(shop=table(POLYLANG, *FRENCH))

    assert set(Product.objects.values_list("sku", "title")) == {
        *(("K", "Kettle"), ("T", "Tray"), ("id:4", "Bouilloire"), ("id:5", "Plateau"))
    }


def test_wpmls_columns_give_languages_and_translations(bring):
    meta = (f"Meta: _wpml_import_{name}" for name in ("language_code", "source_language_code", "translation_group"))
    rows = ["simple|a|Kettle|5|||7", "simple|b|Kessel|5|de|en|7", "simple|c|Mug|5|?||8", "simple|d|Becher|5|Deutsch||8"]
    report = bring(shop=table("|".join(["Type|SKU|Name|Regular price", *meta]), *rows))

    assert [product(sku).language for sku in "abcd"] == ["en", "de", "", "de"]
    assert block("c", "d") == Block.TRANSLATION
    assert "“?” is not a language" in str(report)


def test_a_translated_attribute_is_reported_as_read(bring):
    header = "Tipo,SKU,Nome,Prezzo di listino,Nome dell'attributo 1,Attributo 1 valuta(e),Attributo 1 visibile"
    uses = dict(bring(products=f"{header}\nsimple,A,Teiera,5,Colore,Rosso,1").files[0].uses)
    assert uses["Attributo 1 valuta(e)"] == uses["Nome dell'attributo 1"] != uses["Attributo 1 visibile"]
