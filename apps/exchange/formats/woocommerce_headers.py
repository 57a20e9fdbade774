"""The headers of WooCommerce's product export in German, French, Spanish, Italian, Dutch and Portuguese.

They are written as `tables.key` gives them. Translators reword them, so a column may have several in one language.
"""

import re


def _meta(name: str) -> str:
    return " ".join(f"{prefix}_{name}" for prefix in ("meta", "méta", "metadados"))


TRANSLATIONS = {
    "type": "typ tipo",
    "sku": "artikelnummer ugs cod ref",
    "name": "nom nombre nome naam",
    "published": "veröffentlicht publié publicado pubblicato gepubliceerd",
    "visibility_in_catalog": "visibility_in_catalogue sichtbarkeit_im_katalog katalogsichtbarkeit "
    "visibilité_dans_le_catalogue visibilidad_en_el_catálogo visibilità_nel_catalogo zichtbaarheid_in_catalogus "
    "visibilidade_no_catálogo",
    "short_description": "kurzbeschreibung description_courte descripción_corta breve_descrizione korte_beschrijving "
    "korte_omschrijving descrição_curta descrição_breve",
    "description": "beschreibung descripción descrizione beschrijving omschrijving descrição",
    "in_stock": "vorrätig en_stock en_inventario existencias op_voorraad em_estoque em_stock",
    "sale_price": "angebotspreis tarif_promo precio_rebajado prezzo_in_offerta actieprijs preço_promocional",
    "regular_price": "regulärer_preis tarif_régulier precio_normal prezzo_di_listino reguliere_prijs normale_prijs "
    "preço_normal preço",
    "categories": "kategorien catégories categorías categorie categorieën categorias",
    "tags": "schlagwörter étiquettes etiquetas etichette tag",
    "images": "bilder imágenes immagine immagini afbeeldingen imagens",
    "parent": "übergeordnetes_produkt superior genitore hoofd ascendente pai",
    "grouped_products": "gruppierte_produkte groupes_de_produits productos_agrupados prodotti_raggruppati "
    "gegroepeerde_producten grupo_de_produtos produtos_agrupados",
    "cross_sells": "cross_sells_querverkäufe ventes_croisées ventas_cruzadas cross_sell venda_cruzada vendas_cruzadas",
    "brands": "marken marques marcas marchi merken",
    "date_sale_price_starts": "datum_an_dem_angebotspreis_beginnt datum_an_dem_der_angebotspreis_beginnt "
    "date_de_début_de_promo día_en_que_empieza_el_precio_rebajado data_di_partenza_del_prezzo_in_saldo "
    "startdatum_actieprijs data_de_preço_promocional_começa_em data_de_início_do_preço_promocional",
    "date_sale_price_ends": "datum_an_dem_angebotspreis_endet datum_an_dem_der_angebotspreis_endet "
    "date_de_fin_de_promo día_en_que_termina_el_precio_rebajado data_in_cui_termina_l_offerta "
    "termine_data_del_prezzo_di_vendita einddatum_actieprijs data_de_preço_promocional_termina_em "
    "data_de_término_do_preço_promocional",
    "external_url": "externe_url url_externe url_externa url_esterna url_esterno url_externo",
    # The rest are added by Polylang, WPML, Product Bundles and WPC Product Bundles.
    "language": f"{_meta('wpml_import_language_code')} sprache langue idioma lingua taal",
    "source_language": _meta("wpml_import_source_language_code"),
    "translation_group": f"{_meta('wpml_import_translation_group')} übersetzungsgruppe groupe_de_traduction "
    "groupe_de_traductions grupo_de_traducción gruppo_di_traduzione vertaalgroep grupo_de_tradução",
    "bundled_items": f"bundled_items_json_encoded {_meta('woosb_ids')}",
}
ATTRIBUTE = re.compile(r"^(?!m[eé]ta)(?=.*(?:att?ribu|eigenschap))\D*(\d+)\D*$")  # The group is its number.
ATTRIBUTE_NAME = re.compile(r"name|nom|naam")
ATTRIBUTE_VALUES = re.compile(r"value|(?<!standard)wert|valeur|valor|valuta|(?<!standaard)waarde")
