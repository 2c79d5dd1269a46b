"""Builds polyad's wheel and sdist: a PEP 517 back end, and a script for the release command.

A standard back end would have to be fetched from an index before the build could start, and would
still need a plug-in for the Go build and the wheel's tag. With this one, `pip install` needs
only Go and a C compiler.
"""

from __future__ import annotations

import base64
import email
import gzip
import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "python" / "polyad"
LIBRARY = "libpolyad.dll" if sys.platform == "win32" else "libpolyad.so"
LIBRARY_SOURCE = "./internal/capi/libpolyad"
# The date of every file, so that a commit always gives the same archives.
MODIFIED = datetime(2000, 1, 1, tzinfo=timezone.utc)


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    sources = [*sorted(PACKAGE.glob("*.py")), PACKAGE / "py.typed"]
    files = {f"polyad/{path.name}": path.read_bytes() for path in sources}
    with tempfile.TemporaryDirectory() as scratch:
        files[f"polyad/{LIBRARY}"] = build_library(Path(scratch)).read_bytes()
    return _write_wheel(Path(wheel_directory), files)


def build_editable(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    build_library(PACKAGE)
    return _write_wheel(Path(wheel_directory), {"polyad.pth": f"{PACKAGE.parent}\n".encode()})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    folder = f"polyad-{_version()}"
    files = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in _source_files()}
    files["PKG-INFO"] = _metadata().encode()
    path = Path(sdist_directory, f"{folder}.tar.gz")
    with gzip.GzipFile(path, "wb", mtime=0) as stream, tarfile.open(fileobj=stream, mode="w") as archive:
        for name, data in sorted(files.items()):
            member = tarfile.TarInfo(f"{folder}/{name}")
            member.size = len(data)
            member.mtime = int(MODIFIED.timestamp())
            archive.addfile(member, io.BytesIO(data))
    return path.name


def build_library(folder: Path, *flags: str) -> Path:
    """Build the shared library in a folder. Go does nothing if the one there is current."""
    if not shutil.which("go"):
        raise SystemExit("building polyad needs Go 1.26 or later, and a C compiler; a wheel needs neither")
    path = folder / LIBRARY
    _go("build", "-buildmode=c-shared", "-trimpath", "-ldflags=-s -w", *flags, "-o", str(path), LIBRARY_SOURCE)
    return path


def _go(*arguments: str) -> bytes:
    # The oldest CPUs must run the result. Kernels are chosen at run time.
    environment = {**os.environ, "CGO_ENABLED": "1", "GOAMD64": "v1", "GOARM64": "v8.0"}
    return subprocess.run(["go", *arguments], cwd=ROOT, env=environment, stdout=subprocess.PIPE, check=True).stdout


def _git(*arguments: str) -> str:
    """Return git's output, which is empty unless this is a clone."""
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        return ""
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True).stdout.decode().strip()


def _source_files() -> list[Path]:
    if tracked := _git("ls-files", "-z"):
        paths = [ROOT / name for name in tracked.split("\0")]
    else:
        paths = [path for path in ROOT.rglob("*") if not {"dist", "__pycache__"} & set(path.relative_to(ROOT).parts)]
    return [path for path in paths if path.is_file()]


def _version() -> str:
    """Return an sdist's own version, or else that of the last git tag, with the commit if it is later."""
    stated = ROOT / "PKG-INFO"
    if stated.exists():
        return str(email.message_from_bytes(stated.read_bytes())["Version"])
    described = _git("describe", "--tags", "--match", "v[0-9]*", "--exclude", "*-*", "--long", "--always")
    if tagged := re.fullmatch(r"v([\d.]+)-(\d+)-(g\w+)", described):
        release, commits, commit = tagged.groups()
        return release if commits == "0" else f"{release}+{commits}.{commit}"
    return f"0.0.0+g{described}" if described else "0.0.0"


def _project() -> dict[str, Any]:
    return dict(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"])


def _metadata() -> str:
    project = _project()
    fields = [
        "Metadata-Version: 2.2",
        f"Name: {project['name']}",
        f"Version: {_version()}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
        "Description-Content-Type: text/markdown",
        *(f"Classifier: {classifier}" for classifier in project["classifiers"]),
        *(f"Requires-Dist: {requirement}" for requirement in project["dependencies"]),
    ]
    return "\n".join(fields) + "\n\n" + Path(ROOT, project["readme"]).read_text("utf-8")


def _write_wheel(folder: Path, files: dict[str, bytes]) -> str:
    """The package reaches the library through ctypes, so one wheel serves every Python of a platform."""
    name = f"polyad-{_version()}"
    tag = "py3-none-" + _platform()
    scripts = "".join(f"{script} = {function}\n" for script, function in _project()["scripts"].items())
    described = {
        "METADATA": _metadata().encode(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: polyad_build\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
        "entry_points.txt": f"[console_scripts]\n{scripts}".encode(),
        "licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
        "licenses/NOTICES.txt": _go("run", "-trimpath", "./internal/dev/release", "-notices"),
    }
    files = files | {f"{name}.dist-info/{file}": data for file, data in described.items()}
    record = f"{name}.dist-info/RECORD"
    lines = [f"{file},sha256={_digest(data)},{len(data)}\n" for file, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    path = folder / f"{name}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for file, data in files.items():
            member = zipfile.ZipInfo(file, MODIFIED.timetuple()[:6])
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return path.name


def _platform() -> str:
    if sys.platform == "darwin":  # whose Python may be for two CPUs, and for an older system than Go 1.26 is
        return f"macosx_12_0_{platform.machine()}"
    return re.sub(r"[-.]", "_", sysconfig.get_platform())


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


if __name__ == "__main__":
    print(build_sdist(sys.argv[1]))
    print(build_wheel(sys.argv[1]))
