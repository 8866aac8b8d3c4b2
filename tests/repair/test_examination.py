import pytest

from tests.machines import machine
from tests.stand_ins.patient import RTX_3060, machine_file
from wizard.system.environment_settings import FILE_NAME, Settings, settings_file
from wizard.system.marker import Marker, write_marker

WINDOWS = machine("RTX 3060", "windows", "537.58")
JAX_12 = ["jax 0.12.1", "jaxlib 0.12.1", "jax-cuda12-plugin 0.12.1", "jax-cuda12-pjrt 0.12.1"]


def plant(patient, torch, *others):
    if torch:
        patient.add_torch(*torch)
    for package in others:
        name, version, *requires = package.split()
        patient.add(name, version, requires=requires)
    return patient


# fmt: off
CASES = {
    "healthy": (RTX_3060, ("2.10.0", "12.8"), ["torchvision 0.25.0 torch==2.10.0", "numpy 2.3.0",
                "nvidia-cudnn-cu12 9.10.2.21", "bitsandbytes 0.50.2", *JAX_12], []),
    "cpu torch, no card": (machine("", driver=None), ("2.10.0+cpu", None), JAX_12[:2], []),
    "cpu torch, hopeless card": (machine("GTX 660", driver="470.1"), ("2.10.0+cpu", None), [], []),
    "cpu torch for jax's data": (RTX_3060, ("2.10.0+cpu", None), JAX_12, []),
    "cpu torch": (WINDOWS, ("2.10.0", None), [], ["torch-cpu-build"]),
    "new card": (machine("RTX 5070"), ("2.5.1+cu121", "12.1"), [], ["gpu-too-new-for-build"]),
    "old card": (machine("GTX 1060"), ("2.16.0", "13.2"), [], ["gpu-too-old-for-build"]),
    "old driver": (machine("RTX 3090", driver="535.1"), ("2.16.0", "13.2"), [], ["driver-too-old"]),
    "no driver": (machine("RTX 3090", driver=None), ("2.16.0", "13.2"), [], ["driver-missing"]),
    "cudnn dropped the card": (machine("GTX 1080"), None, [*JAX_12, "nvidia-cudnn-cu12 9.29.0.1"],
                               ["gpu-too-old-for-build"]),
    "two majors": (RTX_3060, ("2.16.0", "13.2"), JAX_12, ["cuda-majors-mixed"]),
    "companion pin": (RTX_3060, ("2.10.0", "12.8"), ["torchvision 0.20.1 torch==2.5.1"],
                      ["torch-companion-mismatch"]),
    "companion build": (WINDOWS, ("2.6.0+cu126", "12.6"), ["torchaudio 2.6.0+cu118 torch==2.6.0"],
                        ["torch-companion-mismatch"]),
    "triton for windows": (WINDOWS, ("2.6.0+cu126", "12.6"), ["triton-windows 3.8.0.post29"],
                           ["torch-companion-mismatch"]),
    "plugin": (RTX_3060, None, [*JAX_12[:2], "jax-cuda12-plugin 0.6.2"], ["jax-plugin-mismatch"]),
    "cpu jax": (RTX_3060, None, JAX_12[:2], ["jax-cpu-build"]),
    "jax on windows": (WINDOWS, None, JAX_12[:2], ["jax-no-gpu-on-windows"]),
    "numpy 2": (RTX_3060, ("2.1.2", "12.1"), ["numpy 2.0.1"], ["numpy-abi-mismatch"]),
    "cudnn 8 for 9": (RTX_3060, ("2.3.1", "12.1"), [*JAX_12, "nvidia-cudnn-cu12 8.9.2.26"],
                      ["cudnn-too-old"]),
    "no binary": (RTX_3060, ("2.16.0", "13.2"), ["bitsandbytes 0.49.2"], ["bnb-version-mismatch"]),
    "triton's card": (machine("GTX 1060"), None, ["triton 3.1.0"], ["gpu-too-old-for-triton"]),
}
# fmt: on


@pytest.mark.parametrize("name", CASES)
def test_packages_and_machine(patient, name):
    computer, torch, others, causes = CASES[name]
    assert plant(patient, torch, *others).doctor(computer) == causes
    assert patient.record.outcome == ("failed" if causes else "done")


def test_a_triton_that_torch_brought_to_an_old_card_is_no_fault(patient):
    patient.add_torch("2.6.0", "12.4", ["triton==3.2.0"]).add("triton", "3.2.0")
    assert patient.doctor(machine("GTX 1060")) == []


def test_whoever_chose_the_cpu_is_not_told_off(patient):
    write_marker(patient.folder, Marker(cpu_chosen=True))
    assert patient.add_torch("2.10.0+cpu", None).doctor() == []


def test_torch_s_own_list_of_architectures_wins(patient):
    source = "class _C:\n    _cuda_getArchFlags = lambda: 'sm_86 sm_120'"
    patient.add_torch("2.5.1", "12.4", files={"torch/__init__.py": source})
    assert patient.doctor(machine("RTX 5070")) == []


@pytest.mark.parametrize(
    ("source", "cause", "words"),
    [
        ("import os; os.abort()", "import-fails", "SIGABRT"),
        ("import sympy", "import-fails", "No module named 'sympy'"),
        (
            "raise ImportError('libcudnn.so.9: cannot open shared object file: No such file')",
            "cuda-library-missing",
            "libcudnn.so.9",
        ),
    ],
)
def test_an_import_that_crashes_is_a_finding(patient, source, cause, words):
    patient.add_torch("2.10.0", "12.8", files={"torch/__init__.py": source})
    assert patient.doctor() == [cause]
    assert words in patient.evidence


def test_another_copy_on_pythonpath(patient, tmp_path, monkeypatch):
    (tmp_path / "torch.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert patient.add_torch("2.10.0", "12.8").doctor() == ["package-shadowed"]


def test_the_command_s_json_and_exit_codes(patient, tmp_path, wizard_cli):
    patient.add_torch("2.10.0+cpu", None)
    done = wizard_cli(
        "doctor", "--python", patient.folder, "--machine", machine_file(tmp_path, WINDOWS), "--json"
    )
    (finding,) = done.json["findings"]
    assert (done.returncode, done.json["format"], finding["cause"]) == (1, 1, "torch-cpu-build")
    assert "RTX 3060" in finding["evidence"]
    assert "torch 2.10.0+cu128" in finding["fix"]
    assert wizard_cli("doctor", "--python", tmp_path / "absent").returncode == 2


def test_the_card_that_the_environment_sees_is_the_one_judged(patient):
    both = machine("GTX 1060, RTX 5070")
    assert patient.add_torch("2.7.1+cu126", "12.6").doctor(both) == ["gpu-too-new-for-build"]
    (patient.site / FILE_NAME).write_bytes(settings_file(Settings(card="0")))
    assert patient.doctor(both) == []
