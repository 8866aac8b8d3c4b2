"""The installer's whole life on a Korean Windows, from install to after the uninstall."""

import json
import shutil

import pytest

from installer.build import LARGEST_BYTES, pack
from tests.installer.installed import APPS_KEY, AS_A_USER, Installed, files_in, registry
from tests.wine.screen import Screen
from wizard import __version__
from wizard.locations import resource

CARD = {"STAND_IN_DRIVER": "581.29", "STAND_IN_GPUS": "NVIDIA GeForce RTX 3060,2504,8.6,12288"}
TORCH_NEEDS = (
    "msvcp140",
    "msvcp140_atomic_wait",
    *(f"vcruntime140{n}" for n in ("", "_1", "_threads")),
)
DROPPED_BY_NEXT_RELEASE = "runtime/Lib/antigravity.py"
USE_THE_ENVIRONMENT = """
import bz2, ctypes, json, lzma, os, sqlite3, ssl, sys, sysconfig, tkinter, jax.numpy
tkinter.Tcl()
headers = os.listdir(sysconfig.get_path("include"))
print(json.dumps([int(jax.numpy.arange(5).sum()), sys.base_prefix, headers]))
"""


def next_release_of(app, folder):
    shutil.copytree(app.folder, folder / "payload")
    for name in (DROPPED_BY_NEXT_RELEASE, app.uninstaller.name, "gpu-wizard-files.txt"):
        (folder / "payload" / name).unlink()
    pack(folder / "payload", folder / "next.exe", "99.0", "none")
    return folder / "next.exe"


def translation_files():
    ours = (f"wizard/resources/translations/{name}" for name in files_in(resource("translations")))
    qts = (f"PySide6/translations/qtbase_{code}.qm" for code in ("ko", "ja", "zh_CN"))
    return {f"runtime/Lib/site-packages/{name}" for name in (*ours, *qts)}


def checks_of(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return {check["id"]: (check["status"], check["device"]) for check in result.json["checks"]}


@pytest.mark.real
@pytest.mark.timeout(1800)
def test_an_environment_outlives_install_upgrade_and_uninstall(own_wine, build, tmp_path):
    wine, app, screen = own_wine, Installed(own_wine), Screen(own_wine)
    wine.build("nvml.c", wine.system32 / "nvml.dll")
    # Compressing takes minutes, and leaves under a quarter. The slow test has the true size.
    installer_exe = build("--compression", "none")
    assert installer_exe.stat().st_size <= 4 * LARGEST_BYTES

    assert app.install(installer_exe) == 0
    assert registry(wine, APPS_KEY)["DisplayVersion"] == __version__
    assert app.shortcuts == ["GPU Setup Wizard (gpu-wizard).lnk", "GPU Setup Wizard.lnk"]
    shipped = files_in(app.folder)
    assert {"licenses/Qt/LGPL-3.txt", "licenses/python/LICENSE", DROPPED_BY_NEXT_RELEASE} < shipped
    assert translation_files() < shipped
    next_release = next_release_of(app, tmp_path)

    with wine.start(app.window_program, env=AS_A_USER | CARD) as wizard:
        try:
            window = screen.wait_for(app.window_program)
            assert screen.xdotool("getwindowname", window).strip() == "GPU Setup Wizard"
            assert (app.install(next_release), app.try_to_uninstall()) == (3, 3)
            screen.press(window, "alt+F4")
            assert wizard.wait(60) == 0
        finally:
            wizard.kill()

    # Settings left by some other Python must not reach the wizard's own.
    machine = app.cli("detect", "--json", env=CARD | {"PYTHONHOME": r"C:\gone"}, check=True).json
    assert (machine["os"]["name"], machine["driver"]) == ("windows", "581.29")
    assert [gpu["name"] for gpu in machine["gpus"]] == ["NVIDIA GeForce RTX 3060"]

    environment = wine.profile / "내 수업" / "jax"
    request = ("--goal", "jax", "--cpu", "--host", "native", "--env", environment)
    installed = app.cli("install", *request, "--yes", "--json", env=CARD, timeout=400)
    assert checks_of(installed)["jax"] == ("passed", "cpu")
    report = wine.profile / "내 수업" / "보고서.html"
    app.cli("report", "--output", report, check=True)
    assert "RTX 3060" in report.read_text("utf-8")
    assert files_in(app.folder) == shipped

    assert app.install(next_release) == 0
    assert registry(wine, APPS_KEY)["DisplayVersion"] == "99.0"
    assert files_in(app.folder) == shipped - {DROPPED_BY_NEXT_RELEASE}
    app.cli("report", "--output", report.with_suffix(".json"), check=True)
    assert json.loads(report.with_suffix(".json").read_bytes())["checks"]

    app.uninstall()
    assert (app.folder.exists(), app.shortcuts, report.exists()) == (False, [], True)
    python = environment / "Scripts" / "python.exe"
    total, base, headers = wine.run(python, "-c", USE_THE_ENVIRONMENT, check=True).json
    assert total == 10
    assert "Python.h" in headers
    needed = {"libs/python312.lib", *(f"{name}.dll" for name in TORCH_NEEDS)}
    assert needed < files_in(wine.unix_path(base))


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_the_release_build_sets_up_lora_and_jax_from_the_real_wheels(own_wine, build):
    app, installer_exe = Installed(own_wine), build()
    assert installer_exe.stat().st_size <= LARGEST_BYTES
    assert app.install(installer_exe) == 0
    words = ("install", "--goal", "lora,jax", "--host", "native", "--cpu", "--yes", "--json")
    checks = checks_of(app.cli(*words, timeout=3000))
    assert any("lora" in name for name in checks) and "jax" in checks
    assert set(checks.values()) == {("passed", "cpu")}, checks
