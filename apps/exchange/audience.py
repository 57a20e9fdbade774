"""Whom a product is for, from the words that shops use."""

import polars as pl

from apps.catalog.kinds import HOME_GROUPS, VOCABULARY
from apps.exchange import audience_words as known
from apps.exchange.filing import PROMOTION

GENDERS = {
    "male": "male m man men mens mans menswear gents gentlemen boy boys herren homme hombre uomo herr heren",
    "female": "female f w woman women womens womans womenswear ladies lady girl girls damen femme mujer donna dames",
    "unisex": "unisex u both",
}
AGE_GROUPS = {
    "adult": "adult adults",
    "kids": "kids kid child children childrens baby newborn infant toddler youth junior juniors boys girls",
}
WOMENS_KINDS = "dresses skirts blouses bras lingerie"
TRUSTED = ["category", "gender column", "tags", "title", "handle"]
WORN = [name for group, kinds in VOCABULARY.items() if group not in HOME_GROUPS for name in kinds]
FOR_THE_HOME = [name for group in HOME_GROUPS for name in VOCABULARY[group]]


def stated(text: pl.Expr, meanings: dict[str, str]) -> pl.Expr:
    """The meaning of a cell that is there to say it, or ""."""
    words = {word: meaning for meaning, spellings in meanings.items() for word in spellings.split()}
    return text.str.to_lowercase().str.replace_all("['’]", "").replace_strict(words, default="")


def read_out(products: pl.DataFrame) -> pl.DataFrame:
    """Adds gender, gender_doubt and age_group, trusting the category, the column, the tags, the title, then the SKU."""
    words = _words(products)
    said = words.select(_gender_in(pl.col(place)).alias(place) for place in TRUSTED)
    ages = words.select(_age_group_in(pl.col(place)).alias(place) for place in TRUSTED)
    column, gendered = pl.col("gender column"), _is_gendered(products, words, said)
    stated_gender, stated_age = products.select(
        stated(pl.col("gender"), GENDERS).replace("", None), stated(pl.col("age_group"), AGE_GROUPS).replace("", None)
    )
    said = said.with_columns(
        pl.coalesce(stated_gender, column).alias("gender column"), tags=pl.when(gendered).then("tags")
    )
    ages = ages.with_columns(
        pl.coalesce(stated_age, column.replace("adult", None)).alias("gender column"),
        tags=pl.when((pl.col("tags") == "kids") | gendered).then("tags"),
    )
    opposed = pl.any_horizontal(pl.all() == "male") & pl.any_horizontal(pl.all() == "female")
    claims = (pl.format(f"{{}} by its {place}", pl.col(place)) for place in TRUSTED)
    # Where the category names no gender and the rest disagree, a category of dresses settles it.
    settled = pl.when(opposed & words["category"].str.contains(_any(WOMENS_KINDS))).then(pl.lit("female"))
    verdicts = said.select(
        gender=pl.coalesce("category", settled, *TRUSTED, pl.lit("")),
        gender_doubt=pl.when(opposed)
        .then(pl.concat_str(claims, separator=", ", ignore_nulls=True))
        .otherwise(pl.lit("")),
    )
    return products.with_columns(*verdicts, *ages.select(age_group=pl.coalesce(*TRUSTED, pl.lit(""))))


def _words(products: pl.DataFrame) -> pl.DataFrame:
    """Each trusted place's words as `_spaced` gives them, without those that are no evidence of an audience."""
    paths = pl.col("filed_under").str.split(" | ")
    under_gifts = pl.element().str.replace(_any(known.GIFTS) + ".*", "")
    names = pl.element().str.split(">")
    words = products.select(
        category=_names(
            paths.list.eval(_spaced(pl.element(), keep=">")).list.eval(under_gifts).list.eval(names.explode())
        ),
        tags=_names(pl.col("tags").list.eval(_spaced(pl.element()))),
        title=_spaced(pl.col("title")),
        handle=_spaced(pl.col("sku")),
        **{"gender column": _names(pl.col("gender").str.extract_all(r"[^,;/&|]+").list.eval(_spaced(pl.element())))},
    )
    for phrases, meaning in known.REWORDED.items():
        words = words.select(pl.all().str.replace_all(_any(phrases), f" {meaning} "))
    words = _in_english(words)
    for meaning, spellings in [*known.AS_WHOLE_NAMES.items(), *known.IN_CATEGORIES.items()]:
        # A tag such as "Baby" is also a shade or a size, and so says nothing of age.
        places = pl.col("category", "gender column", *([] if meaning == "kids" else ["tags"]))
        words = words.with_columns(places.str.replace_all(rf"\[( gender )?{_any(spellings)}\]", f"[ {meaning} ]"))
    for meaning, spellings in known.IN_CATEGORIES.items():
        words = words.with_columns(pl.col("category").str.replace_all(_any(spellings), f" {meaning} "))
    # The French for a gender is "genre", and a column of that name may also say "Women's Fiction".
    column, audiences = pl.col("gender column"), _any(*known.MEANINGS, "s and und et y e en")
    return words.with_columns(pl.when(column.str.contains(rf"^(\[({audiences})+\])+$")).then(column).fill_null(""))


def _in_english(words: pl.DataFrame) -> pl.DataFrame:
    """Replaces each word for an audience with its meanings. The long lists are tried only on the distinct words."""
    texts = pl.concat(column.unique() for column in words)
    distinct = texts.str.split(" ").explode().unique()
    distinct = " " + distinct.filter(~distinct.str.contains(r"^[a-z\d]*\d[a-z\d]*$")) + " "
    entries = list(known.MEANINGS.items())
    entries += [
        (meaning, word) for word, other, meaning in known.WITH_COMPANION if distinct.str.contains(_any(other)).any()
    ]
    meanings: dict[str, str] = {}
    for meaning, spellings in entries:
        for word in distinct.filter(distinct.str.contains(_any(spellings))):
            meanings[word] = f"{meanings.get(word, '')} {meaning} "
    return words.select(pl.all().str.replace_many(meanings)) if meanings else words


def _spaced(text: pl.Expr, keep: str = "") -> pl.Expr:
    """Gives each word its own space on either side, which is far quicker to search for than a word boundary."""
    words = text.str.to_lowercase().str.replace_all(rf"([^\w{keep}]|_)+", "  ").str.strip_chars()
    spaced = " " + words + " "
    return spaced.str.replace_all(f" *{keep} *", f" {keep} ") if keep else spaced


def _names(names: pl.Expr) -> pl.Expr:
    """Joins the names that are no promotion, each in square brackets."""
    plain = pl.element().str.strip_chars().str.replace_all("  ", " ", literal=True)
    promotion = plain.str.contains(PROMOTION.pattern) | pl.element().str.contains(_any(known.GIFTS))
    return "[" + names.list.filter(~promotion).list.join("][") + "]"


def _any(*entries: str) -> str:
    """A regular expression that finds any of the entries in text from `_spaced`."""
    return " (?:{}) ".format("|".join(" ".join(entries).split()).replace("_", "  "))


def _is_gendered(products: pl.DataFrame, words: pl.DataFrame, said: pl.DataFrame) -> pl.Series:
    """Whether each product is of a sort that is made for men or for women. Only then does a tag give it a gender.

    That holds for what is worn, and for goods that GoesWith does not know if their category has both genders.
    """
    goods, gender = pl.lit(words["category"] + words["title"]), pl.lit(said.select(pl.coalesce(TRUSTED)).to_series())
    genderless = pl.col("kind").is_in(FOR_THE_HOME) | goods.str.contains(_any(known.GENDERLESS_GOODS))
    divided = ((pl.col("_gender") == "male").any() & (pl.col("_gender") == "female").any()).over("category")
    likely = goods.str.contains(_any(known.GENDERED_GOODS)) | (divided & (pl.col("category") != ""))
    return products.with_columns(_gender=gender).select(pl.col("kind").is_in(WORN) | (likely & ~genderless)).to_series()


def _gender_in(words: pl.Expr) -> pl.Expr:
    male, female = words.str.contains(" (men|boys) "), words.str.contains(" (women|girls) ")
    both = (male & female) | words.str.contains(" unisex ")
    return pl.when(both).then(pl.lit("unisex")).when(male).then(pl.lit("male")).when(female).then(pl.lit("female"))


def _age_group_in(words: pl.Expr) -> pl.Expr:
    kids = words.str.contains(" (kids|boys|girls) ")
    adults = words.str.contains(" (men|women|adults?) ")
    return pl.when(kids & ~adults).then(pl.lit("kids")).when(adults & ~kids).then(pl.lit("adult"))
