"""Editing suppliers' collections, which the next refresh learns from."""

from apps.catalog.models import Product, SupplierCollection, SupplierMember
from apps.core.edits import editing
from apps.core.errors import Conflict, Refused
from apps.core.models import Edit, Topic, User

TOPIC = Topic.RULES  # no process holds these collections; the topic makes the step a librarian's


def add_collection(author: User, *, name: str, supplier: str) -> Edit:
    with editing(author, f"Added the supplier collection {name}", TOPIC) as editor:
        if SupplierCollection.objects.filter(name=name).exists():
            raise Refused(f"There is a collection called {name} already.")
        editor.save(SupplierCollection(name=name, supplier=supplier))
    return editor.edit


def delete_collection(author: User, collection: SupplierCollection) -> Edit:
    with editing(author, f"Deleted the supplier collection {collection}", TOPIC) as editor:
        _expect_there(collection)
        editor.delete(*collection.members.all())
        editor.delete(collection)
    return editor.edit


def add_member(author: User, collection: SupplierCollection, product: Product) -> Edit:
    with editing(author, f"Added {product} to {collection}", TOPIC) as editor:
        _expect_there(collection)
        if not collection.members.filter(product=product).exists():
            editor.save(SupplierMember(collection=collection, product=product))
    return editor.edit


def remove_member(author: User, collection: SupplierCollection, product: Product) -> Edit:
    with editing(author, f"Took {product} out of {collection}", TOPIC) as editor:
        editor.delete(*collection.members.filter(product=product))
    return editor.edit


def _expect_there(collection: SupplierCollection) -> None:
    if not SupplierCollection.objects.contains(collection):
        raise Conflict("Someone else has just deleted this collection.")
