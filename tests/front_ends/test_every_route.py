"""Walk every route. What holds for one export, confirmation or approval must hold for all."""

import inspect
import json
import re
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from sigedge import files, settings
from support.client import PASSWORD
from support.crawling import FIRST_STEPS
from support.fleet import ADMIN
from support.leaks import entries, pulled, shows_a_picture

WRITES_A_FILE = r"destination\(|_hand_out\("
# These search, begin or add to a draft, make something new, or name in full the one thing that they do.
RESTS_ON_NOTHING_SHOWN = """
    accounts.add audit.ask box.change box.claim box.power box.prepare_upgrade box.shut_down camera.watch
    checking.check checking.record_other_means counter.accounts.search counter.accounts.suspend
    layouts.begin layouts.draw layouts.check cards.begin cards.take_card enrolling.read_id
    counter.slips.check counter.stacks.begin
    counter.stacks.discard counter.stacks.remove_page counter.stacks.take_page enrolling.add enrolling.begin
    enrolling.answer enrolling.cancel enrolling.retake enrolment_sheets.stop enrolment_sheets.take_list
    enrolment_sheets.take_scans exams.describe_own_sheet exams.find exams.read_sheets
    exams.save_draft exams.discard_draft
    exams.stop_check_in fleet.approve fleet.create fleet.join fleet.leave fleet.preview home.resume
    home.stay imports.candidates.begin imports.mandates.begin imports.people.begin password.change
    camera.restart leads.search
    people.preview_erasing people.seek public.check public.watch reviewing.check_again
    authority.accept setting_up.empty_device setting_up.prepare setting_up.take
    signing_in.first_admin signing_in.sign_in signing_in.sign_out status.back_up status.capture status.check
    backups.empty_device backups.mend
"""


@pytest.fixture
def forms(admin, app, base):
    """Each form that links lead to, with its endpoint, while the device is set to the job that it is for."""

    def walk():
        for job, steps in FIRST_STEPS:
            settings.change(base, ADMIN, {"job": job})
            for form in list(admin.new_forms(admin.begin(steps))):
                if form.method == "post":
                    yield app.url_map.bind("").match(urlsplit(form.action).path, "POST")[0], form

    return walk()


def routes_that_call(app, pattern):
    posted = {rule.endpoint for rule in app.url_map.iter_rules() if "POST" in rule.methods}
    return {each for each in posted if re.search(pattern, inspect.getsource(app.view_functions[each]))}


def test_a_file_has_an_entry_only_if_it_is_written_and_shows_no_signature(
    admin, forms, app, base, stick, monkeypatch
):
    tried = set()
    writing = routes_that_call(app, WRITES_A_FILE)
    for endpoint, form in forms:
        if endpoint in writing:
            words = dict.fromkeys(("passphrase", "again"), PASSWORD)
            form, before = replace(form, fields=form.fields | words | {"stick": stick.name}), entries(base)
            with monkeypatch.context() as patch:
                patch.setattr(files, "put_in_place", pulled)
                assert "was removed" in admin.send(form).text, endpoint
            assert (list(stick.iterdir()), entries(base)) == ([], before), endpoint
            admin.send(form)
            [file] = stick.iterdir()
            assert len(entries(base)) > len(before), endpoint
            assert not shows_a_picture(file.read_bytes()), endpoint
            file.unlink()
            tried.add(endpoint)
    assert tried == writing - {
        "imports.people.export",
        "imports.mandates.export",
        "cards.export",
    }  # the four share a view


def test_a_page_that_is_out_of_date_does_nothing(admin, forms, base):
    asked, told = set(), set()
    for endpoint, form in forms:
        if "shown" in form.fields:
            other = {label: f"{fact}?" for label, fact in json.loads(form.fields["shown"]).items()}
            before = entries(base)
            page = admin.send(replace(form, fields=form.fields | {"shown": json.dumps(other)}))
            assert entries(base) == before, endpoint
            asked.add(endpoint)
            told |= {endpoint} if "something changed after it was shown" in page.text else set()
    assert told == asked


def test_every_route_that_changes_something_reads_what_its_page_showed(app):
    confirming = routes_that_call(app, r"(?<!problems\.)shown\(\)")
    writing = routes_that_call(app, WRITES_A_FILE)
    assert routes_that_call(app, "") - confirming - writing == set(RESTS_ON_NOTHING_SHOWN.split())


def test_every_entry_names_both_where_a_colleague_approves(admin, forms, app, base):
    named, approving = set(), routes_that_call(app, r"acting_staff|with_colleague")
    for endpoint, form in forms:
        assert endpoint in approving or "second_name" not in form.fields
        if endpoint in approving:
            before, second = len(entries(base)), {"second_name": "admin2", "second_password": PASSWORD}
            admin.send(replace(form, fields=form.fields | second))
            done = {actor for kind, actor in entries(base)[before:] if not kind.endswith("viewed")}
            assert done <= {"admin1 (approved by admin2)"}, endpoint
            named |= {endpoint} if done else set()
    assert named >= {"reviewing.rule", "exams.correct", "counter.slips.vouch"}
    assert not approving & routes_that_call(app, r"case_base\(\),\s*signed_in\(\)")
