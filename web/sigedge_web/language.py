"""Screen text in the device's language. Catalogues are read as they are written, with no build step.

A language has public.po, for the public screen. Staff pages stay English unless it has staff.po too.
"""

import gettext
import io
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from babel import Locale
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from flask import Flask, g, has_request_context, request

from sigedge import SigedgeError, StorageError, settings
from sigedge.language import CATALOGUES, ENGLISH, _, catalogue, codes
from sigedge_web.state import case_base

_FULL_STOPS = tuple(".?!…؟।")


class Language(NamedTuple):
    locale: Locale
    texts: gettext.NullTranslations


def sentence(words: SigedgeError | str, file: str = "") -> str:
    """An error, a reason or advice from the library, as a sentence, after the name of its file."""
    text = _(str(words))
    if text and not text.endswith(_FULL_STOPS):
        text += "।" if current().locale.language == "hi" else "."
    text = text[:1].upper() + text[1:]
    return f"{file}: {text}" if file else text


def offered() -> dict[str, str]:
    """Each language's code, and its name in itself."""
    return {code: (Locale.parse(code).display_name or code).capitalize() for code in codes()}


def current() -> Language:
    if not has_request_context():
        return loaded(ENGLISH, "public")
    if "language" not in g:
        g.language = loaded(ENGLISH, "public")  # for the page that says the case base has failed
        with suppress(StorageError):
            code = settings.language_code(case_base())
            g.language = loaded(code, "staff" if request.path.startswith("/staff") else "public")
    language: Language = g.language
    return language


def translate(app: Flask) -> None:
    app.before_request(_choose_catalogue)
    app.teardown_request(_drop_catalogue)
    app.jinja_env.add_extension("jinja2.ext.i18n")
    app.jinja_env.policies["ext.i18n.trimmed"] = True
    app.jinja_env.install_gettext_callables(  # type: ignore[attr-defined]
        _, lambda one, many, number: current().texts.ngettext(one, many, number), newstyle=True
    )
    app.add_template_filter(sentence)
    app.add_template_filter(_, "translated")
    app.add_template_global(lambda: current().locale, "locale")


def _choose_catalogue() -> None:
    catalogue.set(lambda: current().texts)


def _drop_catalogue(_error: BaseException | None) -> None:
    catalogue.set(gettext.NullTranslations)


@cache
def loaded(code: str, pages: str) -> Language:
    if not (file := CATALOGUES / code / f"{pages}.po").is_file():
        return Language(Locale(ENGLISH), gettext.NullTranslations())
    compiled = io.BytesIO()
    with file.open("rb") as source:
        write_mo(compiled, read_po(source))
    texts = gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
    if pages == "staff":
        texts.add_fallback(loaded(code, "public").texts)
    return Language(Locale.parse(code), texts)
