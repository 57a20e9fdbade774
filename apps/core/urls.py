from django.contrib.auth.views import LogoutView
from django.urls import path

from apps.core.views import managing, signing_in, undoing

urlpatterns = [
    path("sign-in/", signing_in.SignIn.as_view(), name="sign-in"),
    path("sign-in/demo/", signing_in.demo_sign_in, name="demo-sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("first-run/", signing_in.make_first_admin, name="first-run"),
    path("password/", signing_in.own_password, name="own-password"),
    path("people/", managing.everyone, name="people"),
    path("people/<int:person_id>/", managing.person, name="person"),
    path("settings/", managing.shop_settings, name="settings"),
    path("edits/<int:edit_id>/undo/", undoing.undo, name="undo"),
]
