"""What a password may be, and how it is kept."""

import secrets
import unicodedata
from functools import cache

from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.text import folded

SHORTEST, LONGEST = 8, 200
METHOD = "scrypt:32768:8:1"
_FEWEST_DIFFERENT = 4
_FIRST_GUESSES = ("password", "12345678", "87654321", "qwertyui", "abcdefgh", "sigedge")


def hashed(password: str, name: str) -> str:
    password = _normal(password)
    if not SHORTEST <= len(password) <= LONGEST:
        raise InvalidInputError(
            _("a password needs %(shortest)s to %(longest)s characters", shortest=SHORTEST, longest=LONGEST)
        )
    if _is_obvious(folded(password), folded(name)):
        raise InvalidInputError("that password is too easy to guess")
    return _hash(password)


def is_right(password: str, password_hash: str | None) -> bool:
    """It takes as long where there is no account, and so no hash."""
    from werkzeug.security import check_password_hash

    return check_password_hash(password_hash or _decoy(), _normal(password))


def _is_obvious(password: str, name: str) -> bool:
    stems = [stem for stem in (name, *_FIRST_GUESSES) if password.startswith(stem)]
    return len(set(password)) < _FEWEST_DIFFERENT or any(len(password) - len(stem) < 4 for stem in stems)


def _normal(password: str) -> str:
    """One spelling, whichever keyboard typed it."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace").decode()


@cache
def _decoy() -> str:
    return _hash(secrets.token_hex())


def _hash(password: str) -> str:
    from werkzeug.security import generate_password_hash  # slow to load, and most commands take no password

    return generate_password_hash(password, METHOD)
