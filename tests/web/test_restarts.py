"""The daemon and the kiosk as the processes that they are, with Chromium left open on the public screen."""

from contextlib import ExitStack
from urllib.parse import urlsplit

from sigedge_web.demo.paper import lay
from support.browser import Browser
from support.rig import command


def test_the_screen_reports_and_outlives_a_restart_of_either_side(chromium, home, tmp_path, slips):
    with ExitStack() as processes:
        processes.callback(chromium.get, "about:blank")

        def serve(port):
            server = processes.enter_context(command("--home", home, "serve", "--port", port))
            return server, next(word for word in server.stdout.readline().split() if "//" in word)

        server, address = serve(0)
        browser = Browser(chromium, address)
        browser.open("")
        browser.see("The camera program is not running.")
        browser.ask("!document.body.innerText.includes('Sign as you always do')")
        processes.enter_context(command("--home", home, "capture", f"--source=replay:{tmp_path}/paper.png"))
        server.kill()
        browser.see("This device is not responding.")
        serve(urlsplit(address).port)
        browser.see("Put the signed paper under the camera.")
        browser.see("Show your signature")
        lay(slips.strangers, tmp_path / "paper.png")
        browser.see("Please see staff")
