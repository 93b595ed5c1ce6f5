"""A scanner that speaks eSCL on loopback, as a driverless USB scanner does behind ipp-usb."""

import io
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

_NAMES = 'xmlns:scan="http://schemas.hp.com/imaging/escl/2011/05/03" xmlns:pwg="http://www.pwg.org/schemas/2010/12/sm"'
_LIMITS = """
    <scan:MinWidth>16</scan:MinWidth><scan:MaxWidth>2550</scan:MaxWidth>
    <scan:MinHeight>16</scan:MinHeight><scan:MaxHeight>3508</scan:MaxHeight>
    <scan:SettingProfiles><scan:SettingProfile>
        <scan:ColorModes><scan:ColorMode>RGB24</scan:ColorMode></scan:ColorModes>
        <scan:DocumentFormats><pwg:DocumentFormat>image/jpeg</pwg:DocumentFormat></scan:DocumentFormats>
        <scan:SupportedResolutions><scan:DiscreteResolutions><scan:DiscreteResolution>
            <scan:XResolution>200</scan:XResolution><scan:YResolution>200</scan:YResolution>
        </scan:DiscreteResolution></scan:DiscreteResolutions></scan:SupportedResolutions>
    </scan:SettingProfile></scan:SettingProfiles>"""
_CAPABILITIES = f"""<scan:ScannerCapabilities {_NAMES}>
    <scan:Platen><scan:PlatenInputCaps>{_LIMITS}</scan:PlatenInputCaps></scan:Platen>
    <scan:Adf><scan:AdfSimplexInputCaps>{_LIMITS}</scan:AdfSimplexInputCaps></scan:Adf>
</scan:ScannerCapabilities>"""
_STATUS = f"<scan:ScannerStatus {_NAMES}><pwg:State>Idle</pwg:State></scan:ScannerStatus>"


class DriverlessScanner(ThreadingHTTPServer):
    COLOUR = (240, 220, 200)

    def __init__(self, stack):
        super().__init__(("127.0.0.1", 0), _Requests)
        self.port, self.stack = self.server_address[1], stack
        self.pages, self.jobs, self.size = 0, 0, None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Requests(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.endswith("ScannerCapabilities"):
            self._answer(200, _CAPABILITIES.encode())
        elif self.path.endswith("ScannerStatus"):
            self._answer(200, _STATUS.encode())
        elif self.path.endswith("NextDocument") and self.server.pages:
            self.server.pages -= 1
            Image.new("RGB", self.server.size, self.server.COLOUR).save(page := io.BytesIO(), "JPEG")
            self._answer(200, page.getvalue())
        else:
            self._answer(404)

    def do_POST(self):
        job = self.rfile.read(int(self.headers["Content-Length"])).decode()
        asked = (int(re.search(rf"<pwg:{side}>(\d+)", job)[1]) for side in ("Width", "Height"))
        self.server.size = tuple(dots * 200 // 300 for dots in asked)
        self.server.jobs += 1
        self.server.pages = 1 if "Platen" in job else self.server.stack
        self._answer(201, Location=f"/eSCL/ScanJobs/{self.server.jobs}")

    def do_DELETE(self):
        self._answer(200)

    def log_message(self, *arguments):
        pass

    def _answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
