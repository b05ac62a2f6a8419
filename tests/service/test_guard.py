import pytest
from imaging.synthetic import save
from service import bench

from sonotrace.errors import SonotraceError
from sonotrace.service.access import Access

TOKEN = "a-secret-for-this-test"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example:8000"},
        {"Host": ""},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_and_hosts_are_refused(start, headers):
    reader = start()
    for method, path in [("GET", "/"), ("GET", "/review/scans"), ("POST", "/v1/predict")]:
        assert reader.request(method, path, headers=headers).status_code == 403


@pytest.mark.parametrize("host", ["localhost:9", "127.0.0.1", "[::1]:8000"])
def test_the_page_itself_is_served_and_never_cached(start, host):
    own = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    response = start().get("/", headers=own)
    assert response.status_code == 200
    assert response.headers["Cache-Control"] == "no-store"
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/docs", "/redoc", "/%2e%2e/app.py"])
def test_nothing_else_is_served(start, path):
    assert start().get(path).status_code == 404


@pytest.mark.parametrize(
    "settings", [{"host": "0.0.0.0"}, {"host": ""}, {"names": ("ward.example",)}, {"token": "abc"}]
)
def test_serving_other_machines_needs_a_strong_token(settings):
    with pytest.raises(SonotraceError, match="token"):
        Access(**settings)


def test_a_token_is_asked_of_every_request(start):
    reader = start(token=TOKEN, names=("Ward.example",))
    for path in ("/", "/health", "/review/scans", "/?token=wrong"):
        assert reader.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    assert reader.get("/health", headers=bearer | {"Host": "ward.example"}).status_code == 200
    assert reader.get("/health", headers=bearer | {"Host": "other.example"}).status_code == 403


def test_a_browser_gives_the_token_once(start):
    reader = start(token=TOKEN)
    assert TOKEN not in str(reader.get(f"/?token={TOKEN}").url)
    assert reader.get("/review/scans").status_code == 200


def test_links_out_of_the_folder_are_not_followed(start, picture, tmp_path):
    (tmp_path / "private").mkdir()
    secret = save(tmp_path / "private" / "secret.png", bench.scan(1))
    (picture.parent / "file.png").symlink_to(secret)
    (picture.parent / "folder").symlink_to(secret.parent)
    reader = start(picture.parent)
    assert list(reader.listed()) == ["a.png"]

    scan = reader.listed()["a.png"]
    picture.unlink()
    picture.symlink_to(secret)
    assert reader.read(scan)["status"] == "unreadable"
    assert reader.get(f"/review/scans/{scan['id']}/frames/0").status_code == 422
