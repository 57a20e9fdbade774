"""Turns bytes into text, and refuses those that are not text or would come out garbled."""

import io
import re
from itertools import filterfalse, islice

import chardetng_py
from bs4.dammit import UnicodeDammit

from apps.core.errors import Refused
from apps.exchange import limits

WESTERN = "windows-1252"
NOT_TABLES = {
    "a PDF": r"%PDF-",
    "a word processor's document": r"\{\\rtf",
    "a web page": r"(?i)<(!doctype html|html|head|body)\b",
}
ENOUGH_WORDS = 12  # distinct ones with bytes outside ASCII, to tell one Latin alphabet from another
UNLIKELY_WESTERN = "[a-zó][³¹¿¾ýþð][a-zó]"  # Polish, Czech and Turkish letters become these in Windows-1252.
# A word whose only bytes outside ASCII are punctuation, or a sign at one of its ends, says nothing of the alphabet.
WESTERN_SIGNS = re.compile(r"[£€¥©«¿¡±§]?[\x00-\x7f‘’“”„–—…•™\xa0]*([€®©²³»½¼¾×]|°[CF]?)?")
SAMPLE_LINES = 5_000
SAVE_AGAIN = "Save it as UTF-8 (in Excel, “CSV UTF-8”) or as a workbook."


def decode(name: str, data: bytes) -> tuple[str, str]:
    """The text, and the encoding that was assumed for it if it is not Unicode."""
    # Latin-1 takes any bytes, which keeps the library from guessing. Such text is refused below.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", WESTERN, "latin-1"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    _check_is_text(name, text[:4096])
    if encoding.startswith("utf"):
        return text, ""
    likely = _likely_encoding(data)
    if (encoding, likely) != (WESTERN, WESTERN):
        hint = "" if likely == WESTERN else f" (it looks like {likely})"
        raise Refused(f"{name} is neither UTF-8 nor Windows-1252{hint}, so its letters would be garbled. {SAVE_AGAIN}")
    return text, encoding


def _check_is_text(name: str, text: str) -> None:
    kinds = [kind for kind, mark in NOT_TABLES.items() if re.match(mark, text.lstrip())]
    if kinds or len(re.findall(r"[\x00-\x08\x0e-\x1a]", text)) > 3 + len(text) // 50:
        kind = kinds[0] if kinds else "a picture or another binary file"
        raise Refused(f"{name} is {kind}, not a table. GoesWith reads CSV files, spreadsheets and product feeds.")


def _likely_encoding(data: bytes) -> str:
    """Asks Firefox's detector. With few words to go by, it is told to expect Western text, as from a .fr site."""
    words: set[bytes] = set()
    for line in islice(filterfalse(bytes.isascii, io.BytesIO(data)), SAMPLE_LINES):
        words.update(filterfalse(bytes.isascii, re.split(rb"[\x00-\x3f]+", line[: limits.MB])))
    if all(WESTERN_SIGNS.fullmatch(word.decode(WESTERN, "replace")) for word in words):
        return WESTERN
    sample = b" ".join(sorted(words))
    as_utf8 = sample.decode(errors="replace")
    if len(re.findall(r"[^\x00-\x7f]", as_utf8)) > 4 * as_utf8.count("\ufffd"):
        return "UTF-8 with damaged characters"
    expect_western = len(words) < ENOUGH_WORDS and not re.search(UNLIKELY_WESTERN, sample.decode(WESTERN, "replace"))
    likely = chardetng_py.detect(sample + b" ", tld=b"fr" if expect_western else None)
    return WESTERN if sample.decode(likely, "replace") == sample.decode(WESTERN, "replace") else likely
