"""Tells real purchases from cancelled, refunded, failed and test orders by the words that shops use for a status."""

import polars as pl

from apps.exchange.report import FileReport

# English, German, French, Spanish, Italian, Dutch, Portuguese and Polish. A stem stands for all its endings.
_UNDONE = (
    r"^(fully |vollständig )?(cancel|void|refunded|returned|(suspected )?fraud|test|trash|deleted|chargeback|storn"
    r"|abgebrochen|(rück|zurück)?erstattet|annul|rembours|anul|reembolsad|rimborsat|geannuleerd|terugbetaald|zwrócon)"
)
_UNPAID = (
    r"^(fail|declined|denied|rejected|expired|abandoned|(checkout |auto )?draft|unpaid|pending payment|payment failed"
    r"|fehlgeschlagen|échou|fallid|fallit|mislukt|malsucedid|falhad|nieudan)"
)
_REAL = (
    r"^$|^(partial|complete|paid|processing|on hold|pending|authori[sz]ed|shipped|delivered|(un)?fulfilled|confirmed"
    r"|success|abgeschlossen|bezahlt|in bearbeitung|termin|en cours|pay[ée]|procesando|in lavorazione|afgerond"
    r"|in behandeling|conclu|processando|zrealizowan)"
)
SHOWN = 5


def is_void(status: pl.Expr, order: pl.Expr) -> pl.Expr:
    """An unpaid row is no purchase, unless another row shows that its order was paid after all."""
    unpaid = _words(status).str.contains(_UNPAID)
    return _words(status).str.contains(_UNDONE) | (unpaid & ((order == "") | unpaid.all().over(order)))


def note_unknown(statuses: pl.Series, report: FileReport) -> None:
    """Says which statuses were taken for purchases without being understood."""
    words = _words(pl.first())
    unknown = statuses.unique().sort().to_frame().remove(words.str.contains(f"{_REAL}|{_UNDONE}|{_UNPAID}"))
    if len(unknown):
        named = ", ".join(f"“{status[:40]}”" for status in unknown.to_series().head(SHOWN))
        report.notes.append(f"These statuses are not known, and their rows count as purchases: {named}.")


def _words(status: pl.Expr) -> pl.Expr:
    """WooCommerce's own names start with “wc-”, and its “pending” means unpaid."""
    return (
        status.str.to_lowercase()
        .replace("wc-pending", "unpaid")
        .str.strip_prefix("wc-")
        .str.replace_all(r"[\s_-]+", " ")
    )
