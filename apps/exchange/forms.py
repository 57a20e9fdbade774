from typing import Any

from django import forms
from django.core.validators import URLValidator
from django.utils.text import capfirst

from apps.exchange import matching, synonyms
from apps.exchange.batch import Format
from apps.exchange.column_uses import label
from apps.exchange.formats import native
from apps.exchange.models import Feed
from apps.exchange.report import TableSummary

EVERY_ROW = "="  # no column key starts with it


class FeedForm(forms.ModelForm):
    url = forms.CharField(
        label="URL", max_length=2000, validators=[URLValidator(["http", "https"])], widget=forms.URLInput
    )

    class Meta:
        model = Feed
        fields = ["url", "hours", "full"]


class MatchForm(forms.Form):
    """A choice among the table's columns for each of the format's. It starts from how the table was read."""

    def __init__(self, data: Any, format: Format, table: TableSummary) -> None:
        if table.format == format.name:
            constants = {column: EVERY_ROW + value for column, value in table.constants.items()}
            initial: dict[str, Any] = {**table.columns, **constants, "left_out": table.left_out}
        else:
            initial = synonyms.suggestions(format, table.headers)
        super().__init__(data, initial=initial)
        self.format, self.headers = format, table.headers
        for column in format.columns:
            choices = [("", "Not in this file"), *table.headers.items()]
            if (format, column) == (native.EVENTS, "type"):
                choices += [(EVERY_ROW + kind, f"Every row is a {kind}") for kind in ("purchase", "view")]
            needed = column in format.needs
            self.fields[column] = forms.ChoiceField(label=capfirst(label(column)), choices=choices, required=needed)
        self.fields["left_out"] = forms.MultipleChoiceField(choices=list(table.headers.items()), required=False)

    def column_fields(self) -> list[forms.BoundField]:
        return [self[column] for column in self.format.columns]

    def clean(self) -> None:
        chosen = {column: key for column in self.format.columns if (key := self.cleaned_data.get(column))}
        if self.format is native.STOCK and not chosen.keys() & native.STOCK.takes:
            self.add_error("price", "Choose a column of prices, of stock, or both.")
        for column, key in chosen.items():
            if key in self.cleaned_data.get("left_out", []):
                self.add_error(column, f"“{self.headers[key]}” is also marked to be left out.")

    def save(self) -> None:
        chosen = {column: key for column in self.format.columns if (key := self.cleaned_data[column])}
        columns = {column: key for column, key in chosen.items() if key in self.headers}
        constants = {column: key.removeprefix(EVERY_ROW) for column, key in chosen.items() if column not in columns}
        matching.remember(matching.Match(self.format, columns, constants, self.cleaned_data["left_out"]), self.headers)
