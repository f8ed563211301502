"""The release's own tests and API, held against today's code."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from released.accepted import accepted
from released.release import CACHE, ROOT, checkout

SEMVER_CHECKS = "cargo-semver-checks@0.49.0"

# The tests, and all that they read.
FROM_THE_RELEASE = re.compile(r"(crates/[^/]+/tests|python/tests|docs|examples)/|README\.md$")
MIXED = CACHE / "mixed"
# Cargo tells crates apart by their path within the workspace, so two trees cannot share builds.
MIXED_TARGET = CACHE / "mixed-target"


def passes(*command: str | Path, cwd: Path = ROOT, **variables: str) -> bool:
    # TRYCMD=overwrite and INSTA_UPDATE=always would make any output pass.
    inherited = {name: value for name, value in os.environ.items() if name != "TRYCMD"}
    env = {**inherited, "INSTA_UPDATE": "no", "CARGO_TARGET_DIR": str(MIXED_TARGET), **variables}
    return subprocess.run(command, cwd=cwd, env=env, check=False).returncode == 0


def listed(*git_arguments: str) -> list[str]:
    return subprocess.check_output(["git", *git_arguments, "-z"], cwd=ROOT, text=True).split("\0")


def without_accepted_examples(page: bytes) -> bytes:
    for command in accepted("example"):
        example = rb"(?ms)^\$ " + re.escape(command.encode()) + rb"\n.*?(?=^\$ |^```)"
        page = re.sub(example, b"", page)
    return page


def mixed_tree() -> Path:
    """Today's code with the release's tests. Unchanged files keep their times, for Cargo."""
    files = {
        name: (ROOT / name).read_bytes()
        for name in listed("ls-files", "--cached", "--others", "--exclude-standard")
        if (ROOT / name).is_file() and not FROM_THE_RELEASE.match(name)
    }
    release = checkout()
    for name in filter(
        FROM_THE_RELEASE.match, listed("ls-tree", "-r", "--name-only", release.name)
    ):
        content = (release / name).read_bytes()
        files[name] = without_accepted_examples(content) if name.endswith(".md") else content

    for path in list(MIXED.rglob("*")):
        if path.is_file() and files.get(path.relative_to(MIXED).as_posix()) != path.read_bytes():
            path.unlink()
    for name, content in files.items():
        if not (MIXED / name).exists():
            (MIXED / name).parent.mkdir(parents=True, exist_ok=True)
            (MIXED / name).write_bytes(content)
    return MIXED


def rust() -> bool:
    skipped = [f"--skip={name}" for name in accepted("rust")]
    test = ["cargo", "test", "--locked", "--quiet", "--no-fail-fast", "--test", "*"]
    return passes(*test, "--", "--exact", *skipped, cwd=mixed_tree())


def semver() -> bool:
    if not shutil.which("cargo-semver-checks"):
        # Unoptimised, it builds in a fraction of the time and still checks this crate in seconds.
        subprocess.run(["cargo", "install", "--locked", "--debug", SEMVER_CHECKS], check=True)
    # "minor" allows additions and no break, whatever the version numbers say.
    check = ["cargo", "semver-checks", "--package", "pipsum", "--release-type", "minor"]
    return passes(*check, "--baseline-root", checkout() / "crates" / "pipsum")


def python() -> bool:
    tree, tools = mixed_tree(), CACHE / "venv" / "bin"
    if not (tools / "pip").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", tools.parent], check=True)
    install = [str(tools / "pip"), "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, "-r", ROOT / "python" / "requirements-dev.txt"], check=True)
    if not passes(
        *install,
        *["--force-reinstall", "--no-build-isolation", "."],
        cwd=tree,
        PATH=f"{tools}{os.pathsep}{os.environ['PATH']}",
        MATURIN_PEP517_ARGS="--locked --profile dev",
    ):
        return False
    chosen = " and ".join(f"not {name}" for name in accepted("python"))
    tested = passes(tools / "pytest", "-q", "-p", "no:cacheprovider", "-k", chosen, cwd=tree)
    mypy = [str(tools / "mypy"), f"--cache-dir={tools.parent / 'mypy-cache'}"]
    return passes(*mypy, "python/tests/typed_usage.py", cwd=tree) and tested


def node() -> bool:
    crate = Path("crates/pipsum-wasm")
    with tempfile.TemporaryDirectory() as folder:
        outside = Path(folder)
        pack = ["npm", "pack", "--silent", "--pack-destination", folder]
        subprocess.run(pack, cwd=ROOT / crate, check=True)
        (outside / "package.json").write_text('{"type": "module"}')
        install = ["npm", "install", "--offline", "--no-audit", "--no-fund"]
        subprocess.run([*install, *outside.glob("*.tgz")], cwd=outside, check=True)
        tests = [shutil.copy(test, outside) for test in (checkout() / crate).glob("tests/*.js")]
        test = ["node", "--test", "--test-reporter=tap", *tests]
        report = subprocess.run(test, cwd=outside, stdout=subprocess.PIPE, text=True, check=False)
    print(report.stdout)
    # Node 20 cannot skip a test by name, so the accepted ones run and may fail.
    failed = set(re.findall(r"(?m)^not ok \d+ - (.*)$", report.stdout))
    return failed <= set(accepted("node")) and (report.returncode == 0 or bool(failed))
