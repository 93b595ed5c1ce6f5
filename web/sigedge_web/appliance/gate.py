"""What a box shows in place of the kiosk until its volume is unlocked: the set-up, or the passphrase."""

from functools import cache

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from sigedge import SigedgeError
from sigedge.appliance import luks, places, time_zone
from sigedge.appliance.asking import ask
from sigedge.folders import plugged_in_sticks
from sigedge_web import safety
from sigedge_web.appliance.forms import new_passphrase


def create_gate() -> Flask:
    app = Flask("sigedge_web", template_folder="appliance/templates")
    safety.protect(app)
    zones, state_at_start = time_zone.choices(), cache(lambda: ask("volume_state"))

    @app.get("/")
    @app.get("/<path:address>")  # so that a browser ends up on the page that it first asked for
    def page(address: str = "") -> str:
        return render_template(
            "appliance/gate.html", zones=zones, zone=time_zone.current(), shortest=luks.SHORTEST_PASSPHRASE
        )

    @app.get("/gate")
    def status() -> ResponseReturnValue:
        state = places.VOLUME_STATE.read_text() if places.VOLUME_STATE.exists() else state_at_start()
        sticks = [stick.name for stick in plugged_in_sticks()]
        return {"state": state, "sticks": sticks, "token": generate_csrf()}

    @app.post("/gate/set-up")
    def set_up() -> ResponseReturnValue:
        ask("set_up", passphrase=new_passphrase(), zone=request.form["zone"], stick=request.form["stick"])
        return {}

    @app.post("/gate/unlock")
    def unlock() -> ResponseReturnValue:
        ask("unlock", passphrase=request.form["passphrase"])
        return {}

    @app.errorhandler(SigedgeError)
    def refused(error: SigedgeError) -> ResponseReturnValue:
        state_at_start.cache_clear()
        cause = str(error)  # in English: the site's language is a setting on the locked volume
        return {"problem": f"{cause[:1].upper()}{cause[1:]}."}, 400

    return app
