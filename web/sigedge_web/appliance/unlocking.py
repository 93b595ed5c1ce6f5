"""What a box shows in place of the kiosk until its volume is unlocked: the set-up, or the passphrase."""

from functools import cache

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from sigedge import SigedgeError
from sigedge.appliance import service
from sigedge.folders import plugged_in_sticks
from sigedge_web import safety


def create_locked_app() -> Flask:
    app = Flask("sigedge_web", template_folder="appliance/templates")
    safety.protect(app)
    zones, state_at_start = service.time_zones(), cache(service.volume_state)

    @app.get("/")
    @app.get("/<path:address>")  # so that a browser ends up on the page that it first asked for
    def page(address: str = "") -> str:
        return render_template(
            "appliance/gate.html", zones=zones, zone=service.time_zone(), shortest=service.SHORTEST_PASSPHRASE
        )

    @app.get("/gate")
    def status() -> ResponseReturnValue:
        state = service.volume_progress() or state_at_start()
        sticks = [stick.name for stick in plugged_in_sticks()]
        return {"state": state, "sticks": sticks, "token": generate_csrf()}

    @app.post("/gate/set-up")
    def set_up() -> ResponseReturnValue:
        form = request.form
        service.set_up(form["new"], form["again"], form["zone"], form["stick"])
        return {}

    @app.post("/gate/unlock")
    def unlock() -> ResponseReturnValue:
        service.unlock(request.form["passphrase"])
        return {}

    @app.errorhandler(SigedgeError)
    def refused(error: SigedgeError) -> ResponseReturnValue:
        state_at_start.cache_clear()
        cause = str(error)  # in English: the site's language is a setting on the locked volume
        return {"problem": f"{cause[:1].upper()}{cause[1:]}."}, 400

    return app
