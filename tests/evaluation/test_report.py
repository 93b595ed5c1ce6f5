import stat
from html.parser import HTMLParser

import pytest


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


@pytest.fixture
def report(run, folder, signature, tmp_path):
    """Of a folder with one misfiled query, whose writer's name looks like markup."""
    (folder / "00/genuine/4.png").write_bytes(signature(1, 9))
    (folder / "00").rename(folder / '<script>"&')

    def report(*arguments):
        assert run("evaluate", folder, "--html", tmp_path / "report.html", *arguments).exit_code == 0
        return Page(tmp_path / "report.html")

    return report


def test_it_is_one_private_file_with_curves_and_the_worst_errors(report, tmp_path):
    page = report("--method", "cbr", "--method", "cbr-clustered")
    assert page.values("aria-label") == ["Rank curve", "DET curve", "Rank curve", "DET curve", "Dendrogram"]
    assert page.values("src")
    assert all(link.startswith(("data:image/png", "#")) for link in page.values("src") + page.values("href"))
    assert '<script>"&/genuine/4.png: taken for 01' in page.text
    assert "script" not in dict(page.tags)
    assert stat.S_IMODE((tmp_path / "report.html").stat().st_mode) == 0o600


def test_the_dendrogram_joins_every_specimen_under_a_trunk_of_two_merges(report):
    styles = report("--method", "cbr-clustered").values("class")
    assert (styles.count("trunk"), sum(style.startswith("cluster-") for style in styles)) == (2, 12 - 3)


def test_pictures_can_be_left_out(report):
    page = report("--method", "cbr", "--no-pictures")
    assert "taken for 01" in page.text
    assert not page.values("src")
