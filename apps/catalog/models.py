from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q, Value
from django.db.models.functions import Concat

SEPARATOR = " > "


class Category(models.Model):
    name = models.TextField()
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    path = models.TextField(unique=True)  # the names from the root down, joined by SEPARATOR

    class Meta:
        verbose_name_plural = "categories"

    def __str__(self) -> str:
        return self.path

    @classmethod
    def is_whole(cls) -> bool:
        """Whether every path is still its parent's path and its own name."""
        path = Concat("parent__path", Value(SEPARATOR), "name", output_field=models.TextField())
        return not cls.objects.filter(parent__isnull=False).exclude(path=path).exists()


class CategoryAlias(models.Model):
    """A path that the shop still sends for a category that a librarian renamed, moved or merged."""

    path = models.TextField(unique=True)
    category = models.ForeignKey(Category, models.CASCADE, related_name="aliases")

    def __str__(self) -> str:
        return self.path


class ColorName(models.Model):
    """A librarian's word on which colour families one of the shop's colours belongs to."""

    name = models.TextField(unique=True)  # lower case
    families = ArrayField(models.TextField())

    def __str__(self) -> str:
        return self.name


class Gender(models.TextChoices):
    MALE = "male", "Men"
    FEMALE = "female", "Women"
    UNISEX = "unisex", "Unisex"


class AgeGroup(models.TextChoices):
    ADULT = "adult", "Adults"
    KIDS = "kids", "Children"


class Product(models.Model):
    """What a shop can link to. Never deleted, so its place in the order of ids is its row in every array."""

    sku = models.TextField()
    platform_id = models.TextField(db_default="", default="")  # such as "woocommerce 123"; it outlasts the SKU
    title = models.TextField()
    description = models.TextField(db_default="", default="")  # plain text
    category = models.ForeignKey(Category, models.PROTECT, null=True, related_name="products")
    brand = models.TextField(db_default="", default="")
    style = models.TextField(db_default="", default="")
    color = models.TextField(db_default="", default="")  # the shop's words; ";" between several
    gender = models.TextField(choices=Gender, db_default="", default="")
    age_group = models.TextField(choices=AgeGroup, db_default="", default="")
    price = models.DecimalField(max_digits=15, decimal_places=3, null=True)
    url = models.TextField(db_default="", default="")
    image = models.TextField(db_default="", default="")  # as the shop gave it: a URL or a path
    picture = models.TextField(db_default="", default="")  # our copy in the default storage, named by its content
    tags = ArrayField(models.TextField(), db_default=[], default=list)
    attributes = models.JSONField(db_default={}, default=dict)
    language = models.TextField(db_default="", default="")  # a code in lower case, such as "fr" or "pt-br"
    translation_group = models.TextField(db_default="", default="")  # the same for all translations of one product
    parts = ArrayField(models.TextField(), db_default=[], default=list)  # the SKUs of the products in a set

    delisted = models.BooleanField(db_default=False, default=False)
    published = models.BooleanField(db_default=True, default=True)
    in_catalog = models.BooleanField(db_default=True, default=True)  # False if the shop keeps it out of product lists
    needs_price = models.BooleanField(db_default=False, default=False)  # True if the shop cannot sell it without one
    gift_card = models.BooleanField(db_default=False, default=False)
    stock_share = models.FloatField(db_default=1.0, default=1.0)  # of its variants; 0 or 1 when it has none
    for_sale = models.GeneratedField(
        expression=Q(delisted=False, published=True, in_catalog=True, gift_card=False, stock_share__gt=0)
        & (Q(price__isnull=True, needs_price=False) | Q(price__isnull=False, price__gt=0)),
        output_field=models.BooleanField(),
        db_persist=True,
    )
    # A librarian's corrections, which no import undoes.
    category_locked = models.BooleanField(db_default=False, default=False)
    gender_locked = models.BooleanField(db_default=False, default=False)
    gender_doubt = models.TextField(db_default="", default="")  # what disagreed in the shop's file

    class Meta:
        # Declared on the field, an index of text comes with a second one for LIKE, which only slows an import.
        constraints = [models.UniqueConstraint(name="one_product_a_sku", fields=["sku"])]
        indexes = [
            models.Index(name="doubtful_genders", fields=["id"], condition=Q(gender_doubt__gt="")),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def concerns(self) -> int:
        return self.pk

    @property
    def availability(self) -> str:
        """`for_sale` in words, with the cause when it is not."""
        causes = {
            "Delisted": self.delisted,
            "Not published": not self.published,
            "Not in the catalog": not self.in_catalog,
            "Gift card": self.gift_card,
            "Sold out": not self.stock_share,
            "No price": self.price is None and self.needs_price,
            "Priced zero": self.price is not None and self.price <= 0,
        }
        return next((cause for cause, holds in causes.items() if holds), "For sale")


class FormerSku(models.Model):
    """A SKU or handle that a product had before the shop renamed it."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="former_skus")
    sku = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_former_sku", fields=["sku", "product"])]

    def __str__(self) -> str:
        return self.sku


class Variant(models.Model):
    # No constraint: products are never deleted, and checking each row would take a quarter of an import.
    product = models.ForeignKey(Product, models.CASCADE, related_name="variants", db_index=False, db_constraint=False)
    position = models.PositiveIntegerField()
    sku = models.TextField(db_default="", default="")  # shops leave it blank, and repeat it
    size = models.TextField(db_default="", default="")
    options = models.JSONField(db_default=[], default=list)  # [name, value] pairs, as the shop wrote them
    in_stock = models.BooleanField(db_default=True, default=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_variant_a_position", fields=["product", "position"])]
        indexes = [models.Index(name="variants_by_sku", fields=["sku"])]

    def __str__(self) -> str:
        return self.sku


class SupplierCollection(models.Model):
    name = models.TextField(unique=True)
    supplier = models.TextField(db_default="", default="")

    def __str__(self) -> str:
        return self.name


class SupplierMember(models.Model):
    collection = models.ForeignKey(SupplierCollection, models.CASCADE, related_name="members", db_index=False)
    product = models.ForeignKey(Product, models.CASCADE, related_name="supplier_memberships")

    class Meta:
        constraints = [models.UniqueConstraint(name="once_in_a_supplier_collection", fields=["collection", "product"])]

    def __str__(self) -> str:
        return f"{self.product} in {self.collection}"


class AddOnLink(models.Model):
    product = models.ForeignKey(Product, models.CASCADE, related_name="addon_links", db_index=False)
    addon = models.ForeignKey(Product, models.CASCADE, related_name="+")
    positive = models.BooleanField(db_default=True, default=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_link_a_pair", fields=["product", "addon"])]

    def __str__(self) -> str:
        return f"{self.addon} for {self.product}"
