"""The links and forms of a page, as a browser would send them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class Form:
    method: str
    action: str
    fields: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    hidden: dict[str, str] = field(default_factory=dict)  # those of the fields that nobody fills in


class Page(HTMLParser):
    """A button with a name or an address of its own makes another form."""

    def __init__(self, address: str, text: str) -> None:
        super().__init__()
        self.links: list[str] = []
        self.forms: list[Form] = []
        self._address, self._form, self._select = address, Form("get", address), ""
        self._buttons: list[dict[str, str]] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        name, value = given.get("name", ""), given.get("value", "")
        if tag == "a" and given.get("href", "").startswith("/staff"):
            self.links.append(given["href"])
        elif tag == "form":
            self._form = Form(given.get("method", "get").lower(), given.get("action") or self._address)
            self._buttons = []
        elif tag == "button" and given.get("type") != "button":
            self._buttons.append(given)
        elif tag == "select":
            self._select = name
        elif tag == "option" and self._select:
            self._form.fields.setdefault(self._select, value)
        elif given.get("type") == "file":
            self._form.files.append(name)
        elif tag in ("input", "textarea") and name and name != "csrf_token":
            self._form.fields.setdefault(name, value)
            if given.get("type") == "hidden":
                self._form.hidden[name] = value

    def handle_endtag(self, tag: str) -> None:
        form = self._form
        for button in (self._buttons or [{}]) if tag == "form" else ():
            pressed = {button["name"]: button.get("value", "")} if "name" in button else {}
            action = button.get("formaction", form.action)
            self.forms.append(Form(form.method, action, form.fields | pressed, form.files, form.hidden))

    def hidden_for(self, action: str) -> dict[str, str]:
        """What a browser would send to that address from here, beside what is filled in."""
        return next((form.hidden for form in self.forms if form.action.partition("?")[0] == action), {})
