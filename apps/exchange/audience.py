"""Whom a product is for, from the words that shops use."""

import polars as pl

GENDERS = {
    "male": "male m man men mens mans menswear gents boy boys herren homme hombre uomo",
    "female": "female f w woman women womens womans womenswear ladies girl girls damen femme mujer donna",
    "unisex": "unisex u both",
}
AGE_GROUPS = {
    "adult": "adult adults",
    "kids": "kids kid child children childrens baby newborn infant toddler youth junior juniors boys girls",
}
# In running text, only words that seldom mean anything else.
MEN = "mens?|menswear|gents|herren|hommes?|hombres?|uomo"
WOMEN = "womens?|womenswear|ladies|wmns|damen|femmes?|mujer(es)?"
WOMENS_KINDS = r"\b(dresses|skirts|blouses|bras|lingerie)\b"
CHILDREN = "kids|kid s|childrens?|toddlers?|infants?|newborn|youth|boys|girls|kinder|enfants?"


def stated(text: pl.Expr, meanings: dict[str, str]) -> pl.Expr:
    """The meaning of a cell that is there to say it, or ""."""
    words = {word: meaning for meaning, spellings in meanings.items() for word in spellings.split()}
    return text.str.to_lowercase().str.replace_all("['’]", "").replace_strict(words, default="")


def read_out(products: pl.DataFrame) -> pl.DataFrame:
    """Adds gender, gender_doubt and age_group, trusting the category, the column, the tags, the title, then the SKU."""
    texts = {
        "category": pl.col("filed_under"),
        "tags": pl.col("tags").list.join(" | "),
        "title": pl.col("title"),
        "handle": pl.col("sku"),
    }
    words = {place: text.str.to_lowercase().str.replace_all(r"['’]|_", " ") for place, text in texts.items()}
    # "Man" is a department, but also half of a superhero; "baby" is one too, and a shade of blue.
    for place in ("category", "tags"):
        words[place] = (
            pl.format("| {} |", words[place])
            .str.replace_all(r"[|>]", "||")
            .str.replace_all(r"\| (wo)?man \|", " ${1}men ")
        )
    words["category"] = words["category"].str.replace_all(r"\b(baby|babies|child|boy|girl)\b", "${0} kids")
    words = {column.name: pl.lit(column) for column in products.select(**words)}  # or each use works them out again
    genders = {place: _gender_in(text) for place, text in words.items()}
    ages = {place: _age_group_in(text) for place, text in words.items()}
    genders["gender column"] = stated(pl.col("gender"), GENDERS).replace("", None)
    ages["gender column"] = stated(pl.col("age_group"), AGE_GROUPS).replace("", None)
    trusted = ["category", "gender column", "tags", "title", "handle"]
    said = products.select(genders[place].alias(place) for place in trusted)
    opposed = pl.any_horizontal(pl.all() == "male") & pl.any_horizontal(pl.all() == "female")
    claims = (pl.format(f"{{}} by its {place}", pl.col(place)) for place in trusted)
    # Where the category names no gender and the rest disagree, a category of dresses settles it.
    womens_kind = products.select(words["category"].str.contains(WOMENS_KINDS)).to_series()
    settled = pl.when(opposed & womens_kind).then(pl.lit("female"))
    verdicts = said.select(
        gender=pl.coalesce("category", settled, *trusted, pl.lit("")),
        gender_doubt=pl.when(opposed)
        .then(pl.concat_str(claims, separator=", ", ignore_nulls=True))
        .otherwise(pl.lit("")),
    )
    return products.with_columns(*verdicts, age_group=pl.coalesce(*(ages[place] for place in trusted), pl.lit("")))


def _gender_in(words: pl.Expr) -> pl.Expr:
    male, female = words.str.contains(rf"\b({MEN}|boys)\b"), words.str.contains(rf"\b({WOMEN}|girls)\b")
    both = (male & female) | words.str.contains(r"\bunisex\b")
    return pl.when(both).then(pl.lit("unisex")).when(male).then(pl.lit("male")).when(female).then(pl.lit("female"))


def _age_group_in(words: pl.Expr) -> pl.Expr:
    kids, adults = words.str.contains(rf"\b({CHILDREN})\b"), words.str.contains(rf"\b({MEN}|{WOMEN}|adults?)\b")
    return pl.when(kids & ~adults).then(pl.lit("kids")).when(adults & ~kids).then(pl.lit("adult"))
