"""The rules of docs/architecture.md that an import linter cannot see."""

import ast
import importlib
import inspect
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCE = sorted(path for folder in ("sigedge", "web") for path in (ROOT / folder).rglob("*.py"))
FRONT_ENDS = [path for path in SOURCE if path.is_relative_to(ROOT / "web") or path.parent.name == "cli"]
SPLIT_SERVICES = [path.parent for path in SOURCE if path.match("sigedge/*/service/__init__.py")]
WITH_A_SERVICE = {path.parent.name for path in SOURCE + SPLIT_SERVICES if path.stem == "service"}

TRANSACTIONS = {"changing", "reading", "writing", "store"}
CHANGES = {"enrol", "retain", "confirm", "retire", "rename", "set_note", "suspend", "erase", "set_strictness"}
FILE_WRITES = {"write_bytes", "write_text"}


@cache
def parsed(path):
    return list(ast.walk(ast.parse(path.read_text())))


def nodes(paths, kind):
    for path in paths:
        for node in parsed(path):
            if isinstance(node, kind):
                yield f"{path.relative_to(ROOT)}:{node.lineno}", node


def is_the_case_base(node):
    return ast.unparse(node) in ("base", "case_base()", "self._base", "self.base", "kiosk().base")


def test_the_front_ends_open_no_transaction():
    assert [place for place, node in nodes(FRONT_ENDS, ast.Attribute) if node.attr in TRANSACTIONS] == []


def test_the_front_ends_change_the_case_base_only_through_services():
    uses = nodes(FRONT_ENDS, ast.Attribute)
    assert [place for place, node in uses if node.attr in CHANGES and is_the_case_base(node.value)] == []


def test_the_front_ends_write_no_file_themselves():
    assert [place for place, node in nodes(FRONT_ENDS, ast.Attribute) if node.attr in FILE_WRITES] == []


def test_the_front_ends_take_a_packages_functions_only_from_its_service_and_its_wording():
    strays = []
    for place, node in nodes(FRONT_ENDS, ast.ImportFrom):
        parts = node.module.split(".")
        if parts[0] == "sigedge" and set(parts[1:2]) & WITH_A_SERVICE:
            for name in (alias.name for alias in node.names):
                is_module = len(parts) == 2
                is_function = inspect.isfunction(getattr(importlib.import_module(node.module), name, None))
                if (is_module or is_function) and (name if is_module else parts[2]) not in (
                    "service",
                    "wording",
                ):
                    strays.append(f"{place} {name}")
    assert strays == []


@pytest.mark.parametrize("folder", SPLIT_SERVICES, ids=lambda folder: folder.parent.name)
def test_a_service_in_several_modules_offers_all_their_public_names(folder):
    """So a helper that two of them share lives outside the service, where no front end can call it."""
    defined = {
        node.name
        for path in folder.glob("*.py")
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_")
    }
    assert defined - set(importlib.import_module(f"sigedge.{folder.parent.name}.service").__all__) == set()


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    for place, node in nodes(SOURCE, ast.ClassDef):
        places[node.name].append(place)
    assert {name: found for name, found in places.items() if len(found) > 1} == {}


@pytest.mark.parametrize("fragment", ["clause", "condition", "where"])
def test_no_public_function_takes_a_fragment_of_sql(fragment):
    functions = [each for each in nodes(SOURCE, ast.FunctionDef) if not each[1].name.startswith("_")]
    assert [place for place, node in functions if fragment in [arg.arg for arg in node.args.args]] == []
