"""Changes of version, through the real uv, with tiny wheels of our own on a loopback index."""

import signal
import subprocess
import sys

import msgspec
import pytest

from tests.conftest import ROOT
from tests.machines import machine
from tests.stand_ins.patient import RTX_3060, torch_files

pytestmark = pytest.mark.real


def offer_torch(index, version, cuda, **options):
    index.add("torch", version, files=torch_files(version, cuda), **options)


def test_a_cpu_torch_becomes_the_cuda_build_of_the_same_release(patient, index):
    offer_torch(index, "2.6.0+cu126", "12.6")
    index.add("torchvision", "0.21.0+cu126", requires=["torch==2.6.0"])
    patient.add_torch("2.6.0", None).add("torchvision", "0.21.0", requires=["torch==2.6.0"])
    before = patient.contents()
    assert patient.fix(machine("RTX 3060", "windows"), keep={"torch": "2.6.0"}) == []
    assert patient.versions == {"torch": "2.6.0+cu126", "torchvision": "0.21.0+cu126"}
    assert "- torch 2.6.0\n" in patient.frontend.questions[0].details
    patient.undo()
    assert patient.contents() == before


def test_on_linux_the_cuda_build_comes_from_pypi(patient, index):
    offer_torch(index, "2.10.0", "12.8")
    before = patient.add_torch("2.10.0+cpu", None).contents()
    assert (patient.fix(), patient.versions) == ([], {"torch": "2.10.0"})
    patient.undo()
    assert patient.contents() == before


def test_a_pin_is_never_broken(patient, index):
    offer_torch(index, "2.7.1+cu128", "12.8")
    patient.add_torch("2.5.1", "12.4")
    card = machine("RTX 5070")
    assert patient.fix(card, keep={"torch": "2.5.1"}) == ["gpu-too-new-for-build"]
    patient.add("course", "1.0", requires=["torch<2.6"])
    assert patient.fix(card) == ["gpu-too-new-for-build"]
    assert (patient.frontend.questions, patient.versions["torch"]) == ([], "2.5.1")
    patient.add("course", "1.0")
    assert patient.fix(card) == []
    assert patient.versions["torch"] == "2.7.1+cu128"


def test_a_cure_that_does_not_cure_is_rolled_back(patient, index):
    offer_torch(index, "2.10.0", None)
    before = patient.add_torch("2.10.0+cpu", None).contents()
    assert patient.fix() == ["torch-cpu-build"]
    assert "The change was put back" in patient.said
    assert (patient.contents(), patient.record.changes) == (before, [])


def test_a_cure_that_breaks_an_import_is_rolled_back(patient, index):
    index.add("numpy", "1.26.4", files={"numpy/__init__.py": "raise OSError"})
    patient.add_torch("2.1.2", "12.1", files={"torch/__init__.py": "import numpy"})
    assert patient.add("numpy", "2.1.0").fix() == ["numpy-abi-mismatch"]
    assert "stopped these from importing: torch" in patient.said
    assert patient.versions["numpy"] == "2.1.0"


def test_what_insists_on_numpy_2_goes_back_with_it(patient, index):
    index.add("numpy", "1.26.4")
    index.add("scipy", "1.13.1", requires=["numpy>=1.22"])
    patient.add_torch("2.1.2", "12.1").add("numpy", "2.4.0")
    assert patient.add("scipy", "1.18.0", requires=["numpy>=2"]).fix() == []
    assert patient.versions == {"torch": "2.1.2", "numpy": "1.26.4", "scipy": "1.13.1"}


def test_conda_s_pin_file_counts_however_it_was_saved(patient, index):
    index.add("numpy", "1.26.4")
    (patient.folder / "conda-meta").mkdir()
    (patient.folder / "conda-meta/pinned").write_text("NumPy 2.1.*\r\n\r\n", "utf-8-sig")
    patient.add_torch("2.1.2", "12.1").add("numpy", "2.1.0")
    assert (patient.fix(), patient.frontend.questions) == (["numpy-abi-mismatch"], [])


def test_conda_s_own_packages_are_left_to_conda(patient, index):
    index.add("numpy", "1.26.4")
    patient.add_torch("2.1.2", "12.1")
    patient.add("numpy", "2.1.0", {"numpy-2.1.0.dist-info/INSTALLER": "conda"})
    assert patient.fix() == ["numpy-abi-mismatch"]
    assert "conda installed numpy" in patient.said


def test_the_other_major_goes_and_the_overwritten_files_return(patient, index):
    shared = "nvidia/cudnn/lib/libcudnn.so.9"
    index.add("nvidia-cudnn-cu13", "9.28.1.1", files={shared: "13"})
    patient.add_torch("2.16.0", "13.2", ["nvidia-cudnn-cu13==9.28.1.1"])
    patient.add("nvidia-cudnn-cu13", "9.28.1.1", {shared: "13"})
    before = patient.add("nvidia-cudnn-cu12", "9.29.0.1", {shared: "12"}).contents()
    assert patient.fix() == []
    assert "nvidia-cudnn-cu12" not in patient.versions
    assert (patient.site / shared).read_text() == "13"
    patient.undo()
    assert patient.contents() == before


def test_a_stray_plugin_follows_its_jax(patient, index):
    index.add("jax-cuda12-plugin", "0.6.2")
    patient.add("jax", "0.6.2").add("jaxlib", "0.6.2").add("jax-cuda12-plugin", "0.5.3")
    assert patient.fix() == []
    assert set(patient.versions.values()) == {"0.6.2"}


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_a_doctor_that_is_ended_in_a_swap_loses_no_torch(patient, index, tmp_path, ending):
    offer_torch(index, "2.10.0", "12.8")
    before = patient.add_torch("2.10.0+cpu", None).contents()
    (card := tmp_path / "card.json").write_bytes(msgspec.json.encode(RTX_3060))
    words = ["doctor", "--python", patient.python, "--machine", card, "--fix", "--yes"]

    def end_once_torch_is_gone(_asked):
        if not (patient.site / "torch").exists():
            index.interfere = None
            doctor.send_signal(ending)
            doctor.wait()

    index.interfere = end_once_torch_is_gone
    command = [sys.executable, "-m", "wizard", *words, "--json"]
    doctor = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE)
    output, _ = doctor.communicate()
    assert doctor.returncode != 0 and index.interfere is None
    if ending == signal.SIGKILL:
        patient.doctor()
        assert patient.record.problem.message.id == "doctor.cut-short"
    else:
        assert msgspec.json.decode(output)["outcome"] == "cancelled"
        assert patient.contents() == before
    assert (patient.fix(), patient.versions) == ([], {"torch": "2.10.0"})
