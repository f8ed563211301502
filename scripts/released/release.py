"""The last release: its source and its builds, kept under the target directory."""

import os
import subprocess
import tempfile
from pathlib import Path

COMMIT = "e7cdd70"

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
CACHE = TARGET / "released"


def checkout() -> Path:
    """The release's files."""
    tree = CACHE / COMMIT
    if not tree.is_dir():
        CACHE.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        # Unpacked aside, so that an interrupted run leaves no half of a tree.
        partial = Path(tempfile.mkdtemp(dir=CACHE))
        subprocess.run(["tar", "-x"], input=archive, cwd=partial, check=True)
        partial.rename(tree)
    return tree


def build(tree: Path, target: Path) -> Path:
    """The folder with the optimised command line and benchmark driver of `tree`."""
    command = ["cargo", "build", "--quiet", "--release", "--target-dir", str(target)]
    packages = ["-p", "pipsum-cli", "-p", "pipsum-bench-driver"]
    subprocess.run([*command, *packages], cwd=tree, check=True)
    return target / "release"


def build_release() -> Path:
    """With today's driver, so that both libraries are timed by the same code."""
    tree, driver = checkout(), "bench/driver/src/main.rs"
    if (tree / driver).read_bytes() != (ROOT / driver).read_bytes():
        (tree / driver).write_bytes((ROOT / driver).read_bytes())
    return build(tree, tree / "target")


def build_today() -> Path:
    return build(ROOT, TARGET)
