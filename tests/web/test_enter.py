"""Enter in a field presses a form's first button. On no page may that choose between different actions."""

from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path

import pytest
from jinja2 import Environment, nodes

import sigedge_web

FOLDER = Path(sigedge_web.__file__).parent / "templates"


class Template:
    def __init__(self, text):
        self.tree = Environment().parse(text)
        self.macros = {each.name: each for each in self.tree.find_all(nodes.Macro)}
        self.imports = {each.target: each.template.value for each in self.tree.find_all(nodes.Import)}


@pytest.fixture(scope="module")
def templates():
    return {str(file.relative_to(FOLDER)): Template(file.read_text()) for file in FOLDER.rglob("*.html")}


def markup(node, template, templates, caller="", inside=()):
    """All that a node could write: every branch, each loop twice, and macros and includes in place."""

    def of(*children):
        return "".join(markup(child, template, templates, caller, inside) for child in children)

    def expanded(call, body):
        name, source = getattr(call.node, "name", None), template
        if isinstance(call.node, nodes.Getattr):
            imported = template.imports.get(getattr(call.node.node, "name", None))
            name, source = imported and call.node.attr, templates.get(imported, template)
        if (macro := source.macros.get(name)) and name not in inside:
            return "".join(markup(part, source, templates, body, (*inside, name)) for part in macro.body)
        return caller if name == "caller" else ""

    match node:
        case nodes.TemplateData():
            return node.data
        case nodes.For():
            return 2 * of(*node.body) + of(*node.else_)
        case nodes.CallBlock():
            return expanded(node.call, of(*node.body))
        case nodes.Call():
            return expanded(node, "")
        case nodes.Include(template=nodes.Const(value=name)):
            return markup(templates[name].tree, templates[name], templates)
    return of(*node.iter_child_nodes())


class Forms(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.controls, self._form = defaultdict(list), None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self._form = attributes.get("id") or self.getpos()
        elif tag in ("input", "button") and (form := attributes.get("form", self._form)):
            self.controls[form].append({"type": "submit" if tag == "button" else "text", **attributes})

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None


def enter_chooses(controls):
    """A button with a name or an address of its own is a choice."""
    buttons = [each for each in controls if each["type"] == "submit"]
    has_field = any(each["type"] not in ("submit", "button", "hidden") for each in controls)
    has_choice = len(buttons) > 1 and any(each.keys() & {"name", "formaction"} for each in buttons)
    return has_field and has_choice and not buttons[0].keys() & {"hidden", "data-default"}


def is_at_fault(template, templates):
    return any(map(enter_chooses, Forms(markup(template.tree, template, templates)).controls.values()))


def test_enter_chooses_on_no_page(templates):
    """Start such a form with `ui.no_default_button()`. A harmless first button may be `data-default`."""
    assert " ".join(sorted(name for name, each in templates.items() if is_at_fault(each, templates))) == ""


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ('{{ ui.field("a", "A") }}{% for x in y %}<button name="do"></button>{% endfor %}', True),
        ('{{ ui.checkbox("a", "A") }}<button></button><button formaction="/refuse"></button>', True),
        ('<input><button></button></form><button form="f" name="refuse"></button>', True),
        ('{{ ui.no_default_button() }}<input><button></button><button name="refuse"></button>', False),
        ('{{ ui.token() }}<button></button><button name="refuse"></button>', False),
    ],
)
def test_the_rule_sees_through_macros_and_loops(templates, form, expected):
    page = Template(f'{{% import "parts.html" as ui %}}<form id="f">{form}</form>')
    assert is_at_fault(page, templates) == expected
