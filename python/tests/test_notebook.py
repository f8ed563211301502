"""The notebook in examples/, run by Jupyter."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"

# A shot of the squad hits on a 3, wounds on a 3, and is saved on a 6. The melta needs both of its
# shots, each through with 4/6 * 3/6, to do 10 or more with 2d6.
FIGURES = 'print(kills.Horde["Rifle squad"], kills.Tank["Melta"])'
EXPECTED = [20 * (4 / 6) * (4 / 6) * (5 / 6), (1 / 3) ** 2 * (6 / 36)]


def test_the_notebook(tmp_path: Path) -> None:
    notebook = nbformat.read(EXAMPLES / "weapons.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(FIGURES))
    (tmp_path / "weapons.csv").write_bytes((EXAMPLES / "weapons.csv").read_bytes())
    copy = tmp_path / "weapons.ipynb"
    nbformat.write(notebook, copy)
    execute = [sys.executable, "-c", "from nbclient.cli import main; main()", "--inplace", copy]
    subprocess.run(execute, check=True)

    *_, chart, figures = nbformat.read(copy, as_version=4).cells
    assert "Plasma gun" in chart.outputs[0].data["image/svg+xml"]
    assert list(map(float, figures.outputs[0].text.split())) == pytest.approx(EXPECTED, rel=1e-12)
