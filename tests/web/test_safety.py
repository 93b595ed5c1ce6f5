import pytest

from sigedge_web.safety import MOST_UPLOAD_BYTES


def test_every_post_needs_its_token(app, visitor):
    paths = [rule.rule for rule in app.url_map.iter_rules() if "POST" in rule.methods]
    assert "/check" in paths
    for path in paths:
        response = visitor.http.post(path, data={"person_id": "0042"})
        assert (response.status_code, "had expired" in response.text) == (400, True), path


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_another_host_name_is_refused(visitor, method):
    response = visitor.http.open("/enrol", method=method, headers={"Host": "kiosk.example"})
    assert response.status_code == 400
    assert "only as localhost" in response.text


@pytest.mark.parametrize("path", ["/", "/enrol", "/preview.jpg", "/static/kiosk.js", "/nowhere"])
def test_nothing_is_cached_or_may_load_from_elsewhere(visitor, path):
    with visitor.http.get(path) as response:
        assert response.headers["Cache-Control"] == "no-store"
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in response.headers["Content-Security-Policy"]


def test_an_oversized_upload_is_refused(visitor):
    response = visitor.post("/check", bytes(MOST_UPLOAD_BYTES + 1))
    assert response.status_code == 413
    assert "at most 40 MB" in response.text


def test_the_demos_buttons_are_absent_from_a_real_kiosk(visitor):
    assert visitor.post("/demo/enrolled").status_code == 404
    assert "Demo" not in visitor.http.get("/").text
