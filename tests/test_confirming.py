import pytest

from sigedge.confirming import fingerprint, merged_edits, require_unchanged
from sigedge.errors import StaleError


def test_a_refusal_says_what_has_changed():
    shown = {"name": "A", "note": "", "list": fingerprint([1]), "ID": "7"}
    require_unchanged(shown, shown)
    require_unchanged(None, shown)
    with pytest.raises(StaleError) as refusal:
        require_unchanged(shown, shown | {"note": "Left hand", "list": fingerprint([2])})
    assert str(refusal.value).endswith(
        "The note was empty, and is now “Left hand”. The list is not the same."
    )


def test_an_old_form_keeps_a_colleagues_edit_and_never_overwrites_one():
    shown, now = {"name": "Jon", "note": ""}, {"name": "John", "note": ""}
    assert merged_edits(shown, now, {"name": "Jon", "note": "Left hand"}) == {"note": "Left hand"}
    assert merged_edits(shown, now, now) == {}
    with pytest.raises(StaleError, match="The name was “Jon”, and is now “John”"):
        merged_edits(shown, now, {"name": "Jan", "note": ""})
