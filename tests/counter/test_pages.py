import numpy as np
import pytest

from sigedge.counter import service
from sigedge.counter.figures import AmbiguousAmountError, SlipFigures
from sigedge.counter.wording import signatures, summary
from sigedge.imaging.decoding import encode_png
from sigedge.jobs import Job
from sigedge.store.settings import JOB
from sigedge.synthetic import Writer
from sigedge_web.counter.demo import CONTENT
from sigedge_web.demo.paper import photograph
from support import scenes
from support.bank import ADMIN, STRANGER, SUPERVISOR, A, B, C, accept_all, check, csv, load, slip
from support.client import PASSWORD, shown_on
from support.imports import ImportPages

SLIPS, BATCHES, ACCOUNTS, DAY = (f"/staff/counter/{part}" for part in ("slips", "batches", "accounts", "day"))
LIST = (csv("100,10,1", "200,20,2", header="Account,Amount,Reference"), "list.csv")


def address_of(base, number):
    return f"{ACCOUNTS}/{service.account(base, number).version.key}"


def test_only_a_counter_has_these_pages_and_only_supervisors_change_mandates(base, staff):
    clerk, account = staff(), address_of(base, "100")
    for path in (
        f"{account}/suspension",
        f"{account}/correction",
        f"{account}/closure",
        f"{ACCOUNTS}/import",
    ):
        assert clerk.post(path, person_id=A).status_code == 403
    assert staff("supervisor").post(f"{ACCOUNTS}/approval", amount="5").status_code == 403
    assert "5.00" in staff("admin").confirm(f"{ACCOUNTS}/approval", amount="5").text
    with base.changing() as changes:
        changes.set_setting(JOB, Job.EXAMS)
    assert {clerk.get(path).status_code for path in (SLIPS, BATCHES, ACCOUNTS, DAY)} == {404}


def test_an_answer_about_one_amount_does_not_hold_for_another(staff):
    asked = staff().post(SLIPS, slip(A), account="100", reference="R1", amount="2.500", reading="1.50")
    assert (asked.status_code, 'value="2,500.00"' in asked.text) == (400, True)


def test_typed_text_stays_text_and_out_of_addresses(staff):
    clerk = staff()
    page = clerk.post(SLIPS, slip(A), account="100", reference="<i>%(x)s", amount="5")
    done = clerk.post(f"{page.request.path}/pass", shown=shown_on(page))
    found = clerk.post(ACCOUNTS, words=B)
    for each in (page, done, clerk.get(DAY)):
        assert "&lt;i&gt;%(x)s" in each.text
        assert "<i>" not in each.text
    assert ("<bdi>300" in found.text, "<bdi>100" in found.text, B in found.request.url) == (
        True,
        False,
        False,
    )


def test_approval_and_vouching_take_another_persons_password(base, staff):
    clerk = staff()
    path = clerk.post(SLIPS, account="100", reference="R1", amount="5", unsigned="").request.path
    assert clerk.confirm(f"{path}/vouch", page=path, person_id=A, means="Passport").status_code == 403
    clerk.confirm(
        f"{path}/vouch",
        page=path,
        person_id=A,
        means="Passport",
        second_name="supervisor1",
        second_password=PASSWORD,
    )
    assert clerk.confirm(f"{path}/pass", page=path).status_code == 403
    for name, password in (("operator1", PASSWORD), ("admin1", "guess")):
        assert (
            clerk.confirm(f"{path}/pass", page=path, second_name=name, second_password=password).status_code
            == 403
        )
    assert (
        "is passed"
        in clerk.confirm(f"{path}/pass", page=path, second_name="admin1", second_password=PASSWORD).text
    )
    base.erase(A)
    assert "An erased signatory" in clerk.get(path).text


def test_a_flag_raised_after_the_page_was_shown_is_not_overridden(base, staff):
    path = f"{SLIPS}/{check(base, '100', A, amount='2000').slip.key}"
    supervisor = staff("supervisor")
    seen = supervisor.shown(path)
    check(base, "100", A, reference="R2")
    refused = supervisor.post(
        f"{path}/pass", shown=seen, second_name="admin1", second_password=PASSWORD, reason="Fine"
    )
    assert (refused.status_code, "Override and pass" in refused.text) == (409, True)
    assert "The list of flags was empty, and is now “copy”." in refused.text


def test_a_correction_cannot_drop_an_erased_signatory_unseen_or_undo_another(base, staff):
    load(base, f"400,{A};{B},all")
    base.erase(B)
    supervisor, path = staff("supervisor"), f"{address_of(base, '400')}/correction"
    assert "replace or remove" in supervisor.get(path).text
    rows = {"ids-1": A, "rule-1": "all", "ids-2": "", "rule-2": "all", "shown": supervisor.shown(path)}
    assert "Row 2: it names no signatory" in supervisor.post(path, **rows).text
    assert "saved" in supervisor.post(path, **rows, **{"remove-2": "on"}).text
    assert (
        "was “1, set by supervisor1”, and is now “2,"
        in supervisor.post(path, **rows, **{"remove-2": "on"}).text
    )
    assert (
        "already an account"
        in supervisor.post(f"{ACCOUNTS}/new", account="100", **{"ids-1": A, "rule-1": "1"}).text
    )
    assert "Row 3" in supervisor.post(path, **rows, more="").text
    closure = f"{address_of(base, '400')}/closure"
    assert "Nothing was done" in supervisor.post(closure, shown=rows["shown"]).text
    assert "The account is closed" in supervisor.confirm(closure, page=path).text


def test_a_stack_fed_sheet_by_sheet_is_recorded_only_once_it_is_whole(base, staff, camera):
    clerk = staff()
    begun = clerk.post(BATCHES, list=LIST)
    assert "0 of 2 pages" in begun.text
    path = begun.request.path.removesuffix("/feed")
    other_tab = clerk.post(BATCHES, list=LIST).request.path
    for person_id in (A, B):
        assert "nothing was recorded" in clerk.confirm(f"{path}/finish", page=f"{path}/feed").text
        camera.present(photograph(slip(person_id)))
        clerk.post(f"{path}/feed")
    assert service.undecided_slips(base) == []
    assert "0 of 2 pages" in clerk.get(other_tab).text
    assert "Pass these for 30.00" in clerk.confirm(f"{path}/finish", page=f"{path}/feed").text


def test_a_stack_comes_from_a_stick_and_the_report_goes_to_one(base, staff, sticks, tmp_path):
    (scans := tmp_path / "STICK/scans").mkdir(parents=True)
    sticks.append(scans.parent)
    clerk = staff()
    (scans / "1.png").write_bytes(encode_png(slip(A)))
    assert "but the stack has 1" in clerk.post(BATCHES, list=LIST, scan_on_stick="STICK/scans/").text
    (scans / "2.png").write_bytes(encode_png(slip(B)))
    path = clerk.post(BATCHES, list=LIST, scan_on_stick="STICK/scans/").request.path
    seen = clerk.shown(path)
    service.suspend_signatory(base, SUPERVISOR, "200", B)
    assert "was “2 for 30.00”, and is now “1 for 10.00”" in clerk.post(f"{path}/pass", shown=seen).text
    assert len(service.undecided_slips(base)) == 2
    assert "Slips passed: 1." in clerk.confirm(f"{path}/pass", page=path).text
    clerk.post(f"{DAY}/pdf", stick="STICK")
    assert next(scans.parent.glob("end-of-day-*.pdf")).read_bytes().startswith(b"%PDF")


def test_the_review_pages_lead_to_the_slips(base, staff):
    short, doubtful = check(base, "300", A), check(base, "100", STRANGER, reference="R2")
    clerk = staff()
    queue = clerk.get("/staff/review").text
    assert (short.slip.key in queue, doubtful.checks[0].key in queue) == (True, True)
    assert "Slip R2, for 100.00 on account 100" in clerk.get(f"/staff/review/{doubtful.checks[0].key}").text
    assert 'value="R2"' in clerk.get(SLIPS, again=doubtful.slip.key).text
    again = check(base, "100", A, reference="R2", number=11)
    assert "did not match" in clerk.get(f"{SLIPS}/{again.slip.key}").text


def test_a_files_amounts_are_asked_about(base, staff):
    supervisor = staff("supervisor")
    pages = ImportPages(supervisor, f"{ACCOUNTS}/import")
    assert "With a decimal comma" in pages.choose(file=(csv(f"400,{A},any,,2.000"), "m.csv"))
    assert "nothing has changed yet" in pages.press("go-ahead", decimal="comma", again="")
    assert "is finished" not in pages.press("go-ahead", shown="{}")
    pages.press("go-ahead")
    assert service.account(base, "400").mandate.terms[0].band.highest == 2000
    listing = (csv("100,2.000,1", header="Account,Amount,Reference"), "list.csv")
    assert "With a decimal comma" in supervisor.post(BATCHES, list=listing).text
    assert "2,000.00" in supervisor.post(BATCHES, list=listing, decimal="comma").text


def test_an_admin_describes_a_paper_and_clerks_are_offered_it(base, staff):
    chance, admin = np.random.default_rng(0), staff("admin")
    blank = encode_png(scenes.scanned(scenes.form(chance), chance))
    draft = admin.post(papers := "/staff/papers", blank).request.path
    assert "overlaps" in admin.post(draft, areas="21,28,79,72; 50,28,79,72").text
    assert admin.get(f"{draft}/sample.png").data.startswith(b"\x89PNG")
    assert "kept whole" in admin.post(draft, areas="21,28,79,72").text
    admin.post(f"{draft}/check", name="Withdrawal")
    assert "21,28,79,72" in admin.post(papers, change="Withdrawal").text
    other = admin.post(SLIPS, slip(A), account="100", reference="R1", amount="5", layout="Withdrawal")
    assert "does not look like the chosen form" in other.text
    assert 'value="Withdrawal" selected' in admin.get(SLIPS).text
    first, second = (admin.post(papers, change="Withdrawal").request.path for _ in range(2))
    seen = admin.shown(removal := f"{papers}/removal?name=Withdrawal")
    assert "is saved" in admin.post(admin.post(first, areas="20,28,79,72").request.path).text
    assert admin.post(admin.post(second, areas="22,28,79,72").request.path).status_code == 409
    assert "is now “20,28,79,72”" in admin.post(f"{papers}/removal", name="Withdrawal", shown=seen).text
    admin.confirm(f"{papers}/removal", page=removal, name="Withdrawal")
    assert base.layouts.areas() == {}


def test_the_demos_papers_are_signed_for_the_account_that_is_typed(app, base):
    base.enrol("0002", [photograph(Writer(2).sign(number)) for number in range(5)])
    base.enrol("0003", Writer(3).sign(20))
    CONTENT.prepare(base)
    with app.test_request_context(method="POST", data={"account": "2002"}):
        frames = {paper.label: paper.frame(number) for number, paper in enumerate(CONTENT.papers, 10)}
    twice, copy = (
        service.check_slip(base, SUPERVISOR, SlipFigures.of("2002", "600", label), frames[label])
        for label in ("One signs twice", "Photocopy")
    )
    assert [(each.person_id, each.decision) for each in twice.checks] == [("0002", "match")] * 2
    assert copy.assessment.flags == ("copy",)
    assert summary(copy) == "Missing: 0003. The signatures that are there also need review."


def test_a_slip_that_a_colleague_has_changed_is_neither_refused_nor_vouched_for_unseen(base, staff):
    path, supervisor = f"{SLIPS}/{check(base, '100', STRANGER).slip.key}", staff("supervisor")
    seen = supervisor.shown(path)
    accept_all(base)
    for action, typed in (("refuse", {"refusal": "Doubt"}), ("vouch", {"person_id": A, "means": "Passport"})):
        answer = supervisor.post(f"{path}/{action}", shown=seen, **typed)
        assert (answer.status_code, "was “waiting”, and is now “needs approval”" in answer.text) == (
            409,
            True,
        )


def test_an_old_page_does_not_undo_a_colleagues_limit(base, staff):
    admin = staff("admin")
    seen = admin.shown(f"{ACCOUNTS}/approval")
    service.set_approval_limit(base, ADMIN, "50")
    assert admin.post(f"{ACCOUNTS}/approval", shown=seen, amount="1000").status_code == 409
    assert service.approval_limit(base).amount == 50


def test_each_tab_keeps_its_own_search(staff):
    clerk = staff()
    first = clerk.post(ACCOUNTS, words="1").request.url
    clerk.post(ACCOUNTS, words="2")
    assert ("<bdi>100" in clerk.get(first).text, "<bdi>200" in clerk.get(first).text) == (True, False)


def test_an_account_is_found_by_any_part_of_a_signatorys_name(base, staff):
    base.rename(C, "Synthetic Écrivain")
    assert [each.number for each in service.find_accounts(base, "ecriv SYNTH")] == ["300"]
    assert [each.number for each in service.find_accounts(base, "writer b")] == ["200", "300"]
    assert "No account was found" in staff().post(ACCOUNTS, words="nobody's %").text


def test_a_thousand_is_read_as_the_product_prints_it_unless_its_file_has_decimal_commas(base, staff):
    clerk = staff()
    assert (
        "<b>1,000.00</b>"
        in clerk.post(SLIPS, account="100", reference="R1", amount="1,000", unsigned="").text
    )
    load(base, f'400,{A},any,,"1,000"')
    assert service.account(base, "400").mandate.terms[0].band.highest == 1000
    with pytest.raises(AmbiguousAmountError):
        load(base, f'400,{A},any,,"1,000"', f'500,{A},any,,"12,50"', f"600,{A},any,,12.50")
    listing = (csv('100,"1,250",1', '100,"12,50",2', header="Account,Amount,Reference"), "list.csv")
    assert "With a decimal comma" in clerk.post(BATCHES, list=listing).text


def test_a_slip_shows_the_band_of_a_signature_while_it_waits(base, staff):
    view, clerk = check(base, "100", STRANGER), staff()
    assert "Serious doubt" in clerk.get(f"{SLIPS}/{view.slip.key}").text
    assert signatures(view) == [f"{A}: not like the specimens, serious doubt"]
    accept_all(base)
    assert "Serious doubt" not in clerk.get(f"{SLIPS}/{view.slip.key}").text
