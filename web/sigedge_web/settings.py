"""The device's settings."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField, SelectField, StringField

from sigedge import settings
from sigedge.confirming import Shown
from sigedge.jobs import JOB_NAMES
from sigedge.language import N_, _
from sigedge.roles import Permission
from sigedge.sync.service import is_admins_device
from sigedge_web import language, problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.forms import PageForm, stripped, translated
from sigedge_web.state import case_base

_STRICTNESS = {"lenient": N_("Lenient"), "standard": N_("Standard"), "strict": N_("Strict")}
_SHARED = "fleet"
_OFF_OR_ON = {"off": N_("Off"), "on": N_("On")}
_SOURCES = {
    "auto": N_("Automatic"),
    "picamera": N_("Pi camera"),
    "usb": N_("USB camera"),
    "scanner": N_("Scanner's glass"),
    "feeder": N_("Scanner's feeder"),
    "folder": N_("Watched folder"),
}


def _sources() -> list[tuple[str, str]]:
    is_replaying = settings.current(case_base())["source"].startswith("replay")
    return translated(_SOURCES | ({"replay": N_("Replayed files")} if is_replaying else {}))


class SettingsForm(PageForm):
    """Each field has its setting's name, but for `place`, which is the second half of the source."""

    job = RadioField(N_("This device's job"), choices=lambda: translated(JOB_NAMES))
    strictness = RadioField(
        N_("Strictness"),
        choices=lambda: translated(_STRICTNESS),
        description=N_("Stricter means fewer matches and more reviews."),
    )
    learning = RadioField(
        N_("Learn from checks"),
        choices=lambda: translated(_OFF_OR_ON),
        description=N_(
            "Very close matches become specimens. So do signatures where staff confirmed who signed."
        ),
    )
    picture_days = StringField(
        N_("Days to keep the pictures of checks"),
        name="picture-days",
        filters=[stripped],
        description=N_("Specimens stay. Nothing is deleted while the clock may be wrong."),
        render_kw={"type": "number", "min": 1, "max": 3650, "required": True},
    )
    appeal_days = StringField(
        N_("Days to keep a picture after a decision"),
        name="appeal-days",
        filters=[stripped],
        description=N_(
            "A picture under review is kept until staff decide, and for this many days after that."
        ),
        render_kw={"type": "number", "min": 1, "max": 3650, "required": True},
    )
    auto_sync = RadioField(
        N_("Sync when the fleet's stick is plugged in"),
        name="auto-sync",
        choices=lambda: translated(_OFF_OR_ON),
    )
    source = SelectField(N_("Camera or scanner"), choices=_sources)
    place = StringField(
        N_("Device or folder"),
        filters=[stripped],
        description=N_("Usually left empty."),
        render_kw={"dir": "ltr"},
    )
    paper_ids = RadioField(
        N_("Read the ID from the paper"),
        name="paper-ids",
        choices=lambda: translated({"off": N_("Off"), "codes": N_("Barcodes"), "print": N_("Print too")}),
        description=N_("For a check that is given no ID. Reading print takes longer."),
    )
    sound = RadioField(N_("A sound with each result"), choices=lambda: translated(_OFF_OR_ON))
    language = SelectField(N_("Language"), choices=lambda: list(language.offered().items()))

    @classmethod
    def showing(cls, values: Shown) -> "SettingsForm":
        kind, _colon, place = values["source"].partition(":")
        data = {name.replace("-", "_"): value for name, value in values.items()}
        return cls(data=data | {"source": kind, "place": place})

    def wanted(self, before: Shown) -> dict[str, str]:
        typed = {field.name: field.data for field in self}
        kind, place = typed["source"], typed.pop("place")
        old_kind, _colon, old_place = before.get("source", "").partition(":")
        is_left_over = kind != old_kind and place == old_place
        return typed | {"source": kind if is_left_over or not place else f"{kind}:{place}"}


def routes() -> Blueprint:
    blueprint = Blueprint("settings", __name__, url_prefix="/staff/settings")

    @blueprint.get("")
    @requires(Permission.CHANGE_SETTINGS)
    def form() -> str:
        values = settings.current(case_base())
        form, shared = SettingsForm.showing(values), settings.set_by_the_fleet(case_base())
        return render_template(
            "settings/form.html",
            form=form,
            values=values | {_SHARED: " ".join(shared)},
            policy=settings.POLICY,
            shared=shared,
            is_admins=is_admins_device(case_base()),
        )

    @blueprint.post("")
    @requires(Permission.CHANGE_SETTINGS)
    def save() -> ResponseReturnValue:
        with problems.as_notice(), problems.starting_again():
            wanted, ticked = (
                SettingsForm.read(request.form).wanted(shown()),
                set(request.form.getlist("fleet")),
            )
            was, now = set(shown().get(_SHARED, "").split()), set(settings.set_by_the_fleet(case_base()))
            if not is_admins_device(case_base()):
                was = now = ticked = set()
            settings.change(
                case_base(),
                signed_in(),
                wanted,
                shown(),
                for_fleet=sorted((ticked - was) | (ticked & now)),  # a colleague's change of a tick stands
                for_each_device=sorted(was - ticked),
            )
            g.pop("language", None)
            flash(_("The settings are saved."), "done")
            return redirect(url_for(".form"), 303)
        return form()

    return blueprint
