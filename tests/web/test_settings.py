from sigedge import settings
from sigedge.staff.service import authenticate, find
from support.client import shown_on


def test_settings_are_saved_whole_or_not_at_all_and_only_changes_are_logged(base, staff, logged, tmp_path):
    admin, before = staff("admin"), settings.current(base)
    wanted = {**before, "sound": "on", "source": "folder"}
    assert admin.confirm("/staff/settings", **wanted, place="scans").status_code == 400
    assert settings.current(base) == before
    admin.confirm("/staff/settings", **wanted, place=str(tmp_path))
    assert settings.current(base) == {**wanted, "source": f"folder:{tmp_path}"}
    assert logged("setting.changed") == [("admin1", "sound"), ("admin1", "source")]

    admin.confirm("/staff/settings", **{**wanted, "source": "scanner"}, place=str(tmp_path))
    assert settings.current(base)["source"] == "scanner"


def test_an_admin_changes_a_role_and_a_password_but_cannot_remove_the_last_admin(base, staff):
    admin, page = staff("admin"), "/staff/accounts/one?name=operator1"
    admin.confirm(page, role="supervisor")
    assert "not the same" in admin.post(page, password="another passphrase", password_again="a third").text
    admin.post(page, password="another passphrase", password_again="another passphrase")
    assert authenticate(base, "operator1", "another passphrase").staff.role == "supervisor"
    assert "only admin" in admin.confirm("/staff/accounts/one?name=admin1", sure="on").text


def test_an_old_settings_form_keeps_a_colleagues_change_even_after_a_slip(base, staff):
    first, second, before = staff("admin"), staff("admin"), settings.current(base)
    shown = first.shown("/staff/settings")
    second.confirm("/staff/settings", **{**before, "strictness": "strict"})

    refused = first.post("/staff/settings", **{**before, "picture-days": "0"}, shown=shown)
    first.post("/staff/settings", **{**before, "picture-days": "9"}, shown=shown_on(refused))
    assert settings.current(base) == {**before, "strictness": "strict", "picture-days": "9"}

    clash = first.post("/staff/settings", **{**before, "strictness": "lenient"}, shown=shown)
    assert "was “standard”, and is now “strict”" in clash.text
    assert 'value="strict" checked' in clash.text
    assert settings.current(base)["strictness"] == "strict"


def test_an_account_is_not_changed_or_removed_under_a_role_that_it_no_longer_has(base, staff):
    admin, page = staff("admin"), "/staff/accounts/one?name=operator1"
    shown = admin.shown(page)
    admin.confirm(page, role="admin")
    for change in ({"role": "supervisor"}, {"sure": "on"}):
        assert "was “operator”, and is now “admin”" in admin.post(page, **change, shown=shown).text
    assert find(base, "operator1").staff.role == "admin"
