import pytest

from sigedge import NotAllowedError
from sigedge.people.service import begin_draft
from sigedge.roles import Role, Staff
from support.bank import load


def test_an_operator_cannot_put_a_signature_to_a_signatory_who_has_none(base):
    load(base, "900,NEWCOMER,any one")
    with pytest.raises(NotAllowedError, match="on a mandate needs a supervisor"):
        begin_draft(base, Staff("operator1", Role.OPERATOR), "NEWCOMER")
    assert begin_draft(base, Staff("supervisor1", Role.SUPERVISOR), "NEWCOMER").person_id == "NEWCOMER"
