"""Each launcher is installed into a temporary folder, and its command is run."""

import configparser
import json
import plistlib
import shlex
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from PIL import Image

from explorer.cli import main
from explorer.desktop import linux, macos

ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
AWKWARD = 'Zoë\'s "graphs" 100% \\ done'
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it is Linux's launcher")


def desktop_entry(folder):
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(folder / "applications" / "gnn-explorer.desktop", encoding="utf-8")
    return entry["Desktop Entry"]


def exec_arguments(entry):
    return shlex.split(entry["Exec"].replace("\\\\", "\\").replace("%%", "%"))


@on_linux
def test_the_command_installs_an_entry_that_starts_the_app_and_removes_it_again(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert main(["launcher", "--json"]) == 0
    places = list(map(Path, json.loads(capsys.readouterr().out)["places"]))
    assert len(places) == 3 and all(place.is_relative_to(tmp_path) and place.is_file() for place in places)

    entry = desktop_entry(tmp_path)
    *command, files = exec_arguments(entry)
    assert files == "%F" and entry["MimeType"].rstrip(";") in (tmp_path / "mime/packages/gnn-explorer.xml").read_text()
    (tmp_path / "numpy.py").write_text("raise SystemExit('a file beside the project was run')")
    assert "usage: gnn-explorer" in subprocess.check_output([*command, "--help"], cwd=tmp_path, text=True)

    assert main(["launcher", "--remove"]) == main(["launcher", "--remove"]) == 0
    assert "no launcher" in capsys.readouterr().out and not any(place.exists() for place in places)


@on_linux
def test_a_folder_that_cannot_be_made_is_one_line(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "file"))
    assert main(["launcher"]) == 2
    assert "cannot change the launcher" in capsys.readouterr().err


def test_a_desktop_entry_keeps_an_awkward_path_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(linux, "window_command", lambda: ["python", AWKWARD])
    linux.LinuxLauncher(tmp_path).install()
    assert exec_arguments(desktop_entry(tmp_path)) == ["python", AWKWARD, "%F"]


@pytest.mark.skipif(sys.platform == "win32", reason="the bundle's program is a shell script")
def test_a_mac_bundle_names_its_program_icon_and_file_type(tmp_path, monkeypatch):
    monkeypatch.setattr(macos, "window_command", lambda: [sys.executable, "-c", ECHO, AWKWARD])
    launcher = macos.MacLauncher(tmp_path)
    contents = Path(launcher.install()[0]) / "Contents"
    properties = plistlib.loads((contents / "Info.plist").read_bytes())
    assert properties["CFBundleDocumentTypes"][0]["CFBundleTypeExtensions"] == ["gnnx"]
    with Image.open(contents / "Resources" / properties["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"
    printed = subprocess.check_output([contents / "MacOS" / properties["CFBundleExecutable"], "a b.gnnx"])
    assert json.loads(printed) == [AWKWARD, "a b.gnnx"]
    assert launcher.remove() and not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "win32", reason="it needs the Windows registry")
def test_windows_gets_a_shortcut_and_a_file_type_and_loses_them_again(tmp_path):
    import winreg

    from explorer.desktop.windows import WindowsLauncher

    classes = rf"Software\gnn-explorer-test-{uuid.uuid4().hex}"
    launcher = WindowsLauncher(tmp_path / "Zoë's data", classes)
    try:
        shortcut, icon, *_ = map(Path, launcher.install())
        file_type = winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"{classes}\.gnnx")
        command = winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"{classes}\{file_type}\shell\open\command")
        assert "pythonw.exe" in command and command.endswith('"%1"')
        assert "main.py".encode("utf-16-le") in shortcut.read_bytes()
        with Image.open(icon) as image:
            assert image.format == "ICO"
    finally:
        launcher.remove()
        winreg.DeleteKey(winreg.HKEY_CURRENT_USER, classes)  # fails if any key is left inside
    assert not shortcut.exists() and not icon.exists()
