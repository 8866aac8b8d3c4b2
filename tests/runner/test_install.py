"""Whole runs through the real uv, against an index on loopback."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from msgspec.structs import replace

from tests.machines import machine
from tests.runner.desk import said, snapshot, states
from tests.stand_ins.cuda_driver import cuda_environment
from tests.stand_ins.wheels import PYTHON
from wizard import events
from wizard.advice.request import Sources
from wizard.errors import BadInput
from wizard.locations import python_in, site_packages_in
from wizard.report.export import export_report
from wizard.runner.install import last_unfinished
from wizard.runner.journal import Journal
from wizard.system.environment_settings import Settings
from wizard.system.launcher import launcher_script
from wizard.system.marker import read_marker, write_marker


def test_a_run_installs_proves_and_leaves_a_launcher_and_a_kernel(desk):
    desk.folder = desk.root / "내 환경 $HOME 'a' #1"
    plan = desk.stock()
    record = desk.assert_finishes()
    assert set(states(record).values()) == {"done"}
    (ready,) = record.environments
    assert ready.packages.items() >= plan.environments[0].packages.items()
    overall = [it.overall for it in desk.frontend.events if isinstance(it, events.Progress)]
    assert overall == sorted(overall) and overall[-1] == pytest.approx(1)

    where = "python -c 'import sys, jax; print(sys.prefix)'"
    # The user's own profile puts another Python first.
    (desk.root / ".bashrc").write_text(f"export PATH={sys.prefix}/bin:$PATH\n")
    quiet = {"PATH": os.defpath, "HOME": str(desk.root)}
    for command, typed in (([ready.launcher, "sh", "-c", where], ""), ([ready.launcher], where)):
        shell = subprocess.run(command, input=typed, env=quiet, capture_output=True, text=True)
        assert shell.stdout.strip() == str(desk.folder)
    kernel = json.loads((desk.root / "jupyter/kernels" / ready.kernel / "kernel.json").read_text())
    assert kernel["argv"][:3] == [str(python_in(desk.folder)), "-m", "ipykernel_launcher"]


@pytest.mark.skipif(sys.platform == "win32", reason="The launcher there sets no prompt.")
def test_the_prompt_shows_the_folder_s_name_and_runs_none_of_it(tmp_path):
    (folder := tmp_path / "a$(echo RAN)b").mkdir()
    (launcher := folder / "open-terminal").write_bytes(launcher_script(folder, Settings()))
    ours, theirs = os.openpty()
    os.write(ours, b"exit\n")
    quiet = {"PATH": os.defpath, "HOME": str(tmp_path)}
    subprocess.run(["bash", launcher], stdin=theirs, stdout=theirs, stderr=theirs, env=quiet)
    shown = os.read(ours, 10_000)
    for end in (ours, theirs):
        os.close(end)
    assert b"(a$(echo RAN)b) " in shown


def test_a_second_run_only_checks_and_needs_no_network(desk):
    request = desk.request("torch")
    desk.stock(request)
    desk.install(request)
    before, desk.index.requests[:] = snapshot(desk.folder), []
    record = desk.assert_finishes(request)
    assert [step for step, state in states(record).items() if state != "already-done"] == ["checks"]
    assert (snapshot(desk.folder), desk.index.requests, record.changes) == (before, [], [])
    assert last_unfinished() is None


def remove_a_package(desk):
    site = site_packages_in(desk.folder, PYTHON)
    for folder in (site / "jax", *site.glob("jax-*")):
        shutil.rmtree(folder)


def remove_the_base_python(desk):
    python_in(desk.folder).unlink()
    python_in(desk.folder).symlink_to(desk.root / "uninstalled")


@pytest.mark.parametrize("damage", [remove_a_package, remove_the_base_python])
@pytest.mark.real
def test_a_damaged_environment_is_mended_and_keeps_the_user_s_files(desk, monkeypatch, damage):
    monkeypatch.setenv("UV_VENV_CLEAR", "1")
    desk.stock()
    desk.install()
    (desk.folder / "thesis.ipynb").write_text("mine")
    damage(desk)
    desk.assert_finishes()
    assert (desk.folder / "thesis.ipynb").read_text() == "mine"


@pytest.mark.parametrize(
    "files",
    [
        {"thesis.txt": "mine"},
        {".hidden": ""},
        {"pyvenv.cfg": f"version = {PYTHON}.0"},
        {"gpu-wizard.json": '{"format": 1, "machine": {"os": {"name": "linux"}}}'},
    ],
)
def test_someone_else_s_folder_is_left_alone(desk, files):
    desk.stock()
    desk.folder.mkdir()
    for name, text in files.items():
        (desk.folder / name).write_text(text)
    before = snapshot(desk.folder)
    with pytest.raises(BadInput, match="not made by the wizard"):
        desk.install()
    assert (snapshot(desk.folder), desk.index.requests) == (before, [])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("file", "not made by the wizard"),
        ("new/..", "not made by the wizard"),
        ("file/env", "is not a folder"),
        ("dead-link", "is not a folder"),
        ("week 1: set-up", 'contains ":"'),
        (os.fsdecode(b"caf\xe9"), "is not text"),
    ],
)
def test_a_place_that_cannot_hold_an_environment_is_refused(desk, name, cause):
    (desk.root / "file").write_text("mine")
    (desk.root / "dead-link").symlink_to(desk.root / "unplugged/drive")
    desk.stock()
    desk.folder = desk.root / name
    with pytest.raises(BadInput, match=cause):
        desk.install()
    assert (desk.root / "file").read_text() == "mine"


def test_the_driver_is_proved_before_anything_is_downloaded(desk, monkeypatch):
    card, request = machine("RTX 4070"), desk.request("torch")
    desk.stock(request, card)
    for name, value in cuda_environment(desk.root / "driver", "cuInit=803").items():
        monkeypatch.setenv(name, value)
    record = desk.install(request, card)
    assert (record.outcome, states(record)["driver-proof"]) == ("failed", "failed")
    assert desk.downloads == [] and not desk.folder.exists()

    monkeypatch.setenv("STAND_IN_CUDA_FAULT", "")
    assert [check.device for check in desk.assert_finishes(request, card).checks] == ["gpu"] * 2


def test_a_missing_driver_waits_for_the_user_and_changes_nothing(desk):
    record = desk.install(desk.request("torch"), machine("RTX 4070", driver=None))
    assert record.outcome == "waiting-user" and "sudo" in record.problem.details
    assert desk.index.requests == [] and not desk.folder.exists()


def test_a_continued_run_is_the_last_one_again(desk):
    assert desk.install().outcome == "failed"
    with Journal(lambda event: None) as journal:
        journal.start("verify")
    desk.stock()
    desk.assert_finishes()
    report = export_report(desk.root / "report.json")
    assert (report.command, report.outcome) == ("install", "done")


@pytest.mark.real
def test_another_python_in_our_folder_is_refused_and_nothing_is_lost(desk):
    desk.stock()
    desk.install()
    before = snapshot(desk.folder)
    with pytest.raises(BadInput, match=f"Python {PYTHON}, and this plan needs"):
        desk.install(desk.request(python_version="3.12" if PYTHON != "3.12" else "3.13"))
    assert snapshot(desk.folder) == before


@pytest.mark.real
def test_a_request_that_cannot_be_resolved_leaves_the_environment_working(desk):
    desk.stock()
    desk.install()
    before = snapshot(desk.folder)
    record = desk.install(desk.request(packages=("no-such-package",)))
    assert record.outcome == "failed" and "no-such-package" in said(record)
    assert snapshot(desk.folder) == before


@pytest.mark.real
def test_a_python_that_can_be_had_nowhere_is_named(desk, monkeypatch, closed_port):
    desk.stock()
    request = desk.request(sources=Sources(conda_channel=closed_port))
    with monkeypatch.context() as patch:
        patch.setattr("wizard.steps.base_python.find_pythons", list)
        record = desk.install(request)
    assert f"Python {PYTHON} is not on this computer" in said(record)
    desk.assert_finishes(request)


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.real
def test_another_cuda_replaces_the_first_one_s_libraries(desk, monkeypatch, killed):
    for name, value in cuda_environment(desk.root / "driver").items():
        monkeypatch.setenv(name, value)
    old, new, request = machine("GTX 1080"), machine("RTX 4070"), desk.request("torch")
    desk.index.add("nvidia-cudnn-cu12", "9.0")
    desk.stock(request, old)
    desk.install(desk.request("torch", packages=("nvidia-cudnn-cu12",)), old)
    assert desk.version_of("nvidia_cudnn_cu12") == "9.0"
    if killed:
        write_marker(desk.folder, replace(read_marker(desk.folder), packages={}))
    pins = desk.stock(request, new).environments[0].packages
    (ready,) = desk.assert_finishes(request, new).environments
    assert ready.packages["torch"] == pins["torch"] and "nvidia-cudnn-cu12" not in ready.packages
