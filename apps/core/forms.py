"""The forms for signing in, for people and for the shop's settings."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.postgres.forms import SimpleArrayField

from apps.core import people
from apps.core.models import Role, Shop

PASSWORD_HELP = "At least 8 characters, and not a common one."

SETTINGS = {
    "Shop": ["name", "currency"],
    "Recommendations": ["daily_refresh", "train_stamp", "releases_wait", "releases_need_study", "stand_ins_unasked"],
    "Access": ["allowed_origins", "private_addresses"],
}


def _new_password(label: str = "Password", **options: Any) -> forms.CharField:
    widget = forms.PasswordInput(attrs={"autocomplete": "new-password"})
    return forms.CharField(label=label, strip=False, widget=widget, **{"help_text": PASSWORD_HELP, **options})


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That name and password do not match."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = "Name"

    def clean_username(self) -> str:
        """Gives one spelling for every letter case of a name, so that its wrong passwords are counted together.

        That holds for unknown names too, or the lock-out would tell which names exist.
        """
        typed = self.cleaned_data["username"]
        found = people.names_like(typed)
        return found[0] if len(found) == 1 else typed.lower()


class FirstRunForm(forms.Form):
    shop = forms.CharField(label="Your shop", max_length=100, widget=forms.TextInput(attrs={"autofocus": True}))
    name = forms.CharField(label="Your name", help_text="One word, or an email address. You sign in with it.")
    password = _new_password()


class NewPersonForm(forms.Form):
    name = forms.CharField(help_text="One word, or an email address.", widget=forms.TextInput({"autofocus": True}))
    role = forms.ChoiceField(choices=Role.choices, initial=Role.MERCHANDISER)
    password = _new_password()


class PersonForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    active = forms.BooleanField(label="May sign in", required=False)
    password = _new_password("New password", required=False, help_text="Leave it empty to keep the old one.")


class OwnPasswordForm(forms.Form):
    old = forms.CharField(label="Current password", strip=False, widget=forms.PasswordInput)
    password = _new_password("New password")


class OriginField(forms.URLField):
    def to_python(self, value: Any) -> str:
        """As a browser writes it in the Origin header."""
        url = urlsplit((super().to_python(value) or "").lower())
        host = url.netloc.removesuffix({"http": ":80", "https": ":443"}.get(url.scheme, ""))
        return f"{url.scheme}://{host}"


class OriginsField(SimpleArrayField):
    def to_python(self, value: Any) -> Any:
        return super().to_python([line for line in (value or "").splitlines() if line.strip()])


class ShopForm(forms.ModelForm):
    allowed_origins = OriginsField(
        OriginField(assume_scheme="https", max_length=200),
        delimiter="\n",
        required=False,
        label="Sites whose pages may call the API",
        help_text="One a line, such as https://www.example.com.",
        error_messages={"item_invalid": "Line %(nth)s: "},
        widget=forms.Textarea(attrs={"rows": 3}),
    )

    class Meta:
        model = Shop
        fields = [name for names in SETTINGS.values() for name in names]
        help_texts = {
            "train_stamp": "A second session model, to compare with. It makes each refresh longer.",
            "releases_wait": "The old recommendations go on serving until someone publishes the new ones.",
            "releases_need_study": "Validators judge a sample of the new recommendations first.",
            "stand_ins_unasked": "When a member of an approved collection sells out, the nearest product replaces it.",
            "private_addresses": "Leave this off unless your pictures or feeds are on your own network.",
        }

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        return ((heading, [self[name] for name in names]) for heading, names in SETTINGS.items())
