import pytest
from django.test import Client

from apps.core import first_run, people
from apps.core.edits import revert
from apps.core.errors import Refused
from apps.core.models import Edit, Shop, User

pytestmark = pytest.mark.django_db

PASSWORD = "tulip-kettle-47"


def sign_in(name, password=PASSWORD, **extra):
    client = Client()
    return client, client.post("/sign-in/", {"username": name, "password": password}, **extra)


def test_the_first_run_link_makes_one_admin_and_then_opens_no_more(client):
    link, form = first_run.link(), {"shop": "Linen & Co", "name": "owner", "password": PASSWORD}
    assert client.post("/first-run/?token=guess", form).url == "/sign-in/"
    assert "too common" in client.post(link, form | {"password": "password"}).text
    assert not User.objects.exists()
    assert "Linen &amp; Co" in client.post(link, form, follow=True).text
    assert Client().post(link, form | {"name": "second"}).url == "/sign-in/"
    assert list(User.objects.values_list("username", "role")) == [("owner", "admin")]
    assert first_run.link() is None


def test_a_used_first_run_link_stays_shut_in_a_shop_that_has_lost_its_admins(client):
    nina = people.add(name="nina", role="validator", password=PASSWORD)
    link, form = first_run.link(), {"shop": "Linen", "name": "owner", "password": PASSWORD}
    client.post(link, form)
    people.change(nina, role="admin", active=True, author=people.named("owner"))
    User.objects.update(role="validator")
    assert Client().post(link, form | {"name": "stranger"}).url == "/sign-in/"
    assert first_run.link() is None
    assert "goeswith user add" in Client().get("/sign-in/").text
    people.add(name="rescuer", role="admin", password=PASSWORD)
    assert "goeswith user add" not in Client().get("/sign-in/").text


def test_a_name_signs_in_and_gets_a_new_password_in_any_case():
    people.add(name="Åse", role="librarian", password=PASSWORD)
    assert sign_in("åSE")[1].status_code == 302
    assert people.named("ÅSE").username == "Åse"


def test_a_name_that_would_be_stored_as_another_in_a_different_case_is_refused():
    people.add(name="nina", role="librarian", password=PASSWORD)
    with pytest.raises(Refused, match="already"):
        people.add(name="\N{FULLWIDTH LATIN CAPITAL LETTER N}ina", role="librarian", password=PASSWORD)


def test_stored_names_that_differ_only_by_case_each_sign_in_as_they_are_written():
    for name in ("Nina", "NINA"):
        people.set_password(User.objects.create(username=name, role="librarian"), PASSWORD)
    for name in ("Nina", "NINA"):
        assert sign_in(name)[0].get("/").context["user"].username == name
    assert sign_in("nina")[1].status_code == 200
    with pytest.raises(Refused, match="“NINA” or “Nina”"):
        people.named("nina")


@pytest.mark.parametrize("stored", ["Nina", "Someone"])
def test_wrong_passwords_count_together_in_any_case_whether_or_not_the_name_exists(stored):
    people.add(name=stored, role="librarian", password=PASSWORD)
    tries = [sign_in(name, "wrong")[1].status_code for name in ("nina", "Nina", "NINA", "niNa", "ninA")]
    assert tries == [200, 200, 200, 200, 429]
    assert sign_in("nIna")[1].status_code == 429
    people.set_password(people.named(stored.upper()), PASSWORD)
    assert sign_in(stored.lower())[1].status_code == 302


@pytest.mark.parametrize("reopening", ["on screen", "by undo", "after the upgrade"])
def test_reopening_an_account_revives_none_of_its_sessions(client_as, person, reopening):
    admin, old_session, librarian = client_as("admin"), client_as("librarian"), person("librarian")
    if reopening == "after the upgrade":
        User.objects.filter(pk=librarian.pk).update(is_active=False)
    else:
        admin.post(f"/people/{librarian.pk}/", {"role": "librarian"})
    if reopening == "by undo":
        revert(Edit.objects.get(), person("admin"))
    else:
        admin.post(f"/people/{librarian.pk}/", {"role": "librarian", "active": "on"})
    assert [client.get("/").status_code for client in (old_session, client_as("librarian"), admin)] == [302, 200, 200]


def test_a_new_role_and_its_undoing_sign_nobody_out(client_as, person):
    session = client_as("librarian")
    people.change(person("librarian"), role="validator", active=True, author=person("admin"))
    revert(Edit.objects.get(), person("admin"))
    assert session.get("/").status_code == 200


def test_a_new_password_does_not_reopen_an_account_that_was_closed_meanwhile(person):
    read_earlier = person("librarian")
    people.change(person("librarian"), role="librarian", active=False, author=person("admin"))
    people.set_password(read_earlier, PASSWORD)
    assert not person("librarian").is_active


def test_five_wrong_passwords_lock_that_address_out_until_there_is_a_new_password():
    person = people.add(name="mo", role="merchandiser", password=PASSWORD)
    assert [sign_in("mo", "wrong")[1].status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert "Too many tries" in sign_in("mo")[1].text
    assert sign_in("mo", REMOTE_ADDR="127.0.0.2")[1].status_code == 302
    people.set_password(person, PASSWORD)
    assert sign_in("mo")[1].status_code == 302


def test_outside_the_demo_no_click_signs_anyone_in(client):
    assert "Sign in as" not in client.get("/sign-in/").text
    assert client.post("/sign-in/demo/", {"role": "admin"}).status_code == 404


def test_an_admin_adds_a_person_and_closing_the_account_ends_their_session(client_as):
    admin, form = client_as("admin"), {"name": "li", "role": "librarian", "password": PASSWORD}
    admin.post("/people/", form)
    assert "is called “LI” already" in admin.post("/people/", form | {"name": "LI"}).text
    librarian, _ = sign_in("li")
    assert librarian.get("/").status_code == 200
    admin.post(f"/people/{people.named('li').pk}/", {"role": "librarian"})
    assert librarian.get("/").url.startswith("/sign-in/")


def test_the_last_admin_cannot_step_down(client_as, person):
    response = client_as("admin").post(f"/people/{person('admin').pk}/", {"role": "validator", "active": "on"})
    assert "at least one admin" in response.text
    assert people.named("admin").role == "admin"


def test_people_change_their_own_password_by_giving_the_old_one():
    people.add(name="val", role="validator", password=PASSWORD)
    client, _ = sign_in("val")
    assert "not your current password" in client.post("/password/", {"old": "no", "password": "plum-anchor-9"}).text
    client.post("/password/", {"old": PASSWORD, "password": "plum-anchor-9"})
    assert client.get("/").status_code == 200
    assert (sign_in("val")[1].status_code, sign_in("val", "plum-anchor-9")[1].status_code) == (200, 302)


def test_settings_keep_origins_as_browsers_write_them_and_never_overwrite_a_colleagues(client_as):
    admin = client_as("admin")
    page = admin.get("/settings/")
    assert Shop.get().shopper_key not in page.text
    origins = "https://WWW.Shop.example:443/cart\r\n\r\nshop.example\r\nhttp://localhost:3000"
    form = {"name": "Linen", "allowed_origins": origins, "seen": page.context["seen"]}
    assert "Line 1" in admin.post("/settings/", form | {"allowed_origins": "not a site"}).text
    admin.post("/settings/", form)
    assert Shop.get().allowed_origins == ["https://www.shop.example", "https://shop.example", "http://localhost:3000"]
    assert "Someone else" in admin.post("/settings/", form | {"name": "Late"}, follow=True).text
    assert Shop.get().name == "Linen"
