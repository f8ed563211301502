"""The examples in the manual and in the docstrings."""

import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pipsum
import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


@pytest.mark.parametrize("page", [MANUAL, MANUAL.parents[1] / "README.md"], ids=lambda p: p.name)
def test_the_manual(page: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    # Blank lines in place of the fences end each expected output, and keep the line numbers.
    text = re.sub(r"(?m)^```.*$", "", page.read_text(encoding="utf-8"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert result.failed == 0
    assert result.attempted == text.count(">>> ") > 0


def test_the_docstrings() -> None:
    names = [f"pipsum.{module.name}" for module in pkgutil.iter_modules(pipsum.__path__)]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["pipsum", *names]]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 10


@pytest.mark.parametrize("name", pipsum.__all__)
def test_all_that_is_public_is_documented(name: str) -> None:
    item = getattr(pipsum, name)
    assert item.__doc__
    assert name in MANUAL.read_text(encoding="utf-8")
    for member, value in vars(item).items():
        if not member.startswith("_") and (inspect.isfunction(value) or type(value) is property):
            assert value.__doc__, member


def test_the_types_are_installed() -> None:
    folder = Path(pipsum.__file__).parent
    assert (folder / "py.typed").is_file()
    assert (folder / "_core.pyi").is_file()
