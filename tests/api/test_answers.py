import pytest

from apps.catalog.models import Product
from apps.core.changes import announce
from apps.core.models import Topic
from apps.merchandising.models import Collection
from apps.recommend import engine


def skus(response):
    assert response.status_code == 200, response.content
    return [item["sku"] for item in response.json()["items"]]


def test_five_complements_come_with_all_that_a_page_shows(api):
    answer = api.get("/api/v1/complements", {"sku": "靴-1"}).json()
    assert list(answer) == ["release", "request_id", "items"]
    assert len(answer["items"]) == 5
    assert list(answer["items"][0]) == ["sku", "title", "url", "image", "price", "score", "reason"]
    assert answer["items"][0]["image"] == "http://testserver/pictures/a.webp"


def test_pictures_are_named_by_the_public_address_if_there_is_one(api, settings):
    api.get("/api/v1/complements?sku=hat")
    settings.PUBLIC_URL = "https://goeswith.example"
    image = api.get("/api/v1/complements?sku=hat").json()["items"][0]["image"]
    assert image == "https://goeswith.example/pictures/a.webp"


def test_a_cart_and_what_was_bought_are_left_out_and_unknown_history_is_ignored(api):
    query = {"sku": ["hat-M", "A/B 1.5"], "bought": ["bag", "gone"], "viewed": ["lost"], "limit": 100}
    assert set(skus(api.get("/api/v1/complements", query))) == {"00123", "靴-1", "belt", "scarf", "watch"}


def test_a_collection_has_no_items_until_it_is_approved(api, products):
    members = [products["watch"].pk, products["bag"].pk]
    collection = Collection.objects.create(anchor=products["hat"], state="draft", members=members)
    assert skus(api.get("/api/v1/collection?sku=hat")) == []
    collection.state = "approved"
    collection.save()
    announce(Topic.CURATION)
    assert skus(api.get("/api/v1/collection?sku=hat-M")) == ["watch", "bag"]


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        ("complements?sku=hat&sku=ghost", 404, "“ghost”"),
        ("collection?sku=%00%ff", 404, "No product"),
        ("complements", 400, "sku="),
        ("collection?sku=hat&sku=bag", 400, "one sku="),
        ("complements?sku=hat&limit=101", 400, "1 to 100"),
        ("complements?sku=hat&limit=²", 400, "1 to 100"),
        ("complements?sku=hat&strategy=magic", 400, "no strategy “magic”"),
        ("complements?sku=hat&strategy=zsf-c", 400, "first refresh"),
        pytest.param("complements?sku=hat" + "&viewed=a" * 401, 400, "400 times", id="long"),
        pytest.param("complements?sku=hat" + "&viewed=a" * 2000, 400, "too many", id="endless"),
        ("events", 405, "not allowed"),
        ("compliments", 404, "no such call"),
    ],
)
def test_a_bad_call_gets_a_sentence_in_json(api, call, status, words):
    response = api.get(f"/api/v1/{call}", headers={"Accept": "text/html"})
    assert response.status_code == status
    assert words in response.json()["detail"]


def test_a_call_makes_no_query_and_sets_no_cookie(api, monkeypatch, django_assert_num_queries):
    api.get("/api/v1/complements?sku=hat")
    monkeypatch.setattr(engine, "POLL_SECONDS", 3600)
    with django_assert_num_queries(0):
        response = api.get("/api/v1/complements?sku=bag&viewed=hat")
    assert (len(skus(response)), response.cookies) == (5, {})


def test_the_reference_page_describes_every_call_from_our_own_files(live_server, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{live_server.url}/api/docs/")
    page.get_by_text("What goes with a product or a cart").click()
    page.get_by_text("Several are a cart").wait_for()
    assert page.locator(".opblock").count() >= 4
    assert all(url.startswith((live_server.url, "data:")) for url in asked)


def test_a_title_that_looks_like_json_stays_a_title_and_a_missing_price_is_null(api, products):
    title = 'A "hat"},{"image":"/x \\ %b \u2028\x01 靴'
    Product.objects.filter(sku="hat").update(title=title, price=None)
    announce(Topic.CATALOG)
    items = api.get("/api/v1/complements?sku=bag&limit=9").json()["items"]
    (hat,) = (item for item in items if item["sku"] == "hat")
    assert (hat["title"], hat["price"], hat["url"]) == (title, None, None)
    assert hat["image"] == "http://testserver/pictures/a.webp"
