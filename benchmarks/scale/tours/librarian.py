from urllib.parse import urlencode

from django.db.models import Count

from apps.catalog.corrections import colors_in_use
from apps.catalog.models import Category, Product, SupplierCollection
from apps.recommend.engine import engine
from benchmarks.scale.tours.merchandiser import LATE
from benchmarks.scale.visitor import Visitor, at


def tour(person: Visitor) -> None:
    by_size = list(Category.objects.annotate(size=Count("products")).filter(size__gt=0).order_by("-size", "id"))
    usual, other = by_size[len(by_size) // 2 :][:2]
    roots = list(Category.objects.filter(parent=None).order_by("id"))
    _arrange(person, by_size[0], usual, other, roots[0])
    _file(person, usual)
    _rule(person, usual, other, roots)
    _constrain(person, roots[0])
    _suppliers(person)


def _arrange(person: Visitor, largest: Category, usual: Category, other: Category, root: Category) -> None:
    person.see("Categories, searched", at("categories"), q="e")
    person.see("Category, a root", at("category", root.pk))
    person.see("Category, the largest searched", at("category", largest.pk), q="e", page=LATE)
    person.see("Categories", at("categories"))
    for what, path, form in (
        ("New category", at("new-category"), {"name": "Capes", "parent": root.pk}),
        ("Rename a root category", at("rename-category", root.pk), {"name": f"{root.name} too"}),
        ("Move a category", at("move-category", usual.pk), {"parent": root.pk}),
        ("Merge a category", at("merge-category", usual.pk), {"into": other.pk}),
    ):
        person.submit(what, path, **form)
        person.undo(what.lower())


def _file(person: Visitor, category: Category) -> None:
    person.see("Uncategorised, searched", at("uncategorised"), q="e", page=LATE)
    person.see("Uncategorised", at("uncategorised"))
    person.do("File a page of products", at("refile"), product=person.fields("product"), category=category.pk)
    person.undo("file a page of products")
    person.see("Doubtful genders", at("genders"))
    person.do("Settle a page of genders", at("genders"), product=person.fields("product"), gender="unisex")
    person.undo("settle a page of genders")


def _rule(person: Visitor, usual: Category, other: Category, roots: list[Category]) -> None:
    person.see("Matrix", at("matrix"))
    person.see("Matrix, searched", at("matrix"), rows_q="s", columns_q="e")
    person.see("Rules as a file", at("download-rules"))
    person.see("Rules, searched", at("rules"), q="e", category=roots[0].pk, page=LATE)
    person.see("Rules", at("rules"))
    person.do("Remove a page of rules", at("decide-rules"), drop="", pair=person.fields("pair"))
    person.undo("remove a page of rules")
    file = f'category_a,category_b,reason\n"{usual}","{other}",From a file'
    person.submit("Import rules", at("upload-rules"), files={"file": ("pairs.csv", file)})
    person.undo("import rules")
    for what, (a, b) in (("two categories", (usual, other)), ("two roots", roots[:2])):
        person.see("New rule", at("rule"))
        person.do(f"Effect of a rule on {what}", at("rule"), a=a.pk, b=b.pk, rule="goes with", stays=True)
        person.do(f"Effect of a ban on {what}", at("rule"), a=a.pk, b=b.pk, rule="never", stays=True)
        person.do(
            f"Ban {what}", at("rule"), a=a.pk, b=b.pk, rule="never", reason="No", save="", seen=person.field("seen")
        )
        person.undo(f"ban {what}")


def _constrain(person: Visitor, root: Category) -> None:
    person.see("Constraints", at("constraints"))
    person.submit("Change constraints", at("edit-constraints", root.pk), size=3, same_color="true")
    person.undo("change constraints")
    person.see("Colours, searched", at("colors"), q="blue")
    name = colors_in_use(engine().shelf)["name"][0]
    person.submit("Change a colour", f"{at('edit-color')}?{urlencode({'name': name})}", families="pink")
    person.undo("change a colour")


def _suppliers(person: Visitor) -> None:
    person.see("Supplier collections, those that break rules", at("supplier-collections"), breaking=1)
    person.see("Supplier collections, searched", at("supplier-collections"), q="e", page=LATE)
    person.submit("New supplier collection", at("new-supplier-collection"), name="Autumn")
    person.here = at("supplier-collections")
    person.undo("new supplier collection")
    largest = SupplierCollection.objects.annotate(size=Count("members")).latest("size").pk
    person.see("Supplier collection", path := at("supplier-collection", largest))
    person.do("Add to a supplier collection", path, product=(product := Product.objects.latest("id").pk))
    person.do("Remove from a supplier collection", path, product=product, remove="")
    person.do("Delete a supplier collection", at("delete-supplier-collection", largest))
    person.undo("delete a supplier collection")
