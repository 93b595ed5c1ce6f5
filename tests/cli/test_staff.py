from sigedge.staff import service as staff_service


def test_accounts_are_added_listed_reset_and_removed(run, run_json, base, monkeypatch):
    run("staff", "add", "admin1", "--role", "admin", typed="first passphrase\nfirst passphrase\n")
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", "second passphrase")
    run("staff", "add", "operator1", "--role", "operator")
    assert run("staff", "list").stdout.split() == ["admin", "admin1", "operator", "operator1"]
    staff_service.authenticate(base, "admin1", "first passphrase")
    run("staff", "reset", "admin1")
    staff_service.authenticate(base, "admin1", "second passphrase")
    run("staff", "remove", "operator1")
    assert run_json("staff", "list") == [{"name": "admin1", "role": "admin"}]
    assert "no staff account" in run("staff", "reset", "operator1", status=1).stderr
