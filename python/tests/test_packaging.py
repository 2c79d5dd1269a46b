""".ci/install builds and installs the archives. These are the parts that need no build."""

import email
import subprocess

import polyad_build


def test_the_version_follows_the_git_tag(tmp_path, monkeypatch):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words], check=True)

    monkeypatch.setattr(polyad_build, "ROOT", tmp_path)
    assert polyad_build._version() == "0.0.0"
    git("init", "--quiet")
    git("commit", "--quiet", "--allow-empty", "--message", "first")
    assert polyad_build._version().startswith("0.0.0+g")
    git("tag", "v1.2.3")
    assert polyad_build._version() == "1.2.3"
    git("commit", "--quiet", "--allow-empty", "--message", "second")
    assert polyad_build._version().startswith("1.2.3+1.g")
    (tmp_path / "PKG-INFO").write_text("Version: 4.5\n")
    assert polyad_build._version() == "4.5"


def test_the_package_needs_only_numpy(script):
    (requirement,) = email.message_from_string(polyad_build._metadata()).get_all("Requires-Dist")
    assert requirement.startswith("numpy")
    output = script("""
import sys
import numpy
before = set(sys.modules)
import polyad
polyad.cp(numpy.ones((3, 3)), 1).predict()
print({name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names - {"numpy"})
""")
    assert output == b"{'polyad'}\n"
