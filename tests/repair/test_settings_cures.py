import os
import shutil
import sys

import pytest

from tests.stand_ins.cuda_driver import cuda_environment
from tests.stand_ins.native import build_library, nvml_environment
from tests.stand_ins.patient import Patient

pytestmark = [
    pytest.mark.real,
    pytest.mark.skipif(sys.platform != "linux", reason="builds Linux libraries"),
]

READ = "import os, sys; print(os.environ.get(sys.argv[1]))"
# Like torch, it asks the loader for cuDNN and falls back on its own wheel.
LOADS_CUDNN = """
import ctypes, pathlib
try:
    cudnn = ctypes.CDLL("libcudnn.so.9")
except OSError:
    cudnn = ctypes.CDLL(pathlib.Path(__file__).parent / "../nvidia/cudnn/lib/libcudnn.so.9")
"""


def test_stale_variables_are_ignored_by_that_environment_only(patient, monkeypatch):
    stale = {"CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu", "CUDA_HOME": "/gone/cuda"}
    for name, value in (stale | {"BNB_CUDA_VERSION": "117"}).items():
        monkeypatch.setenv(name, value)
    patient.add_torch("2.10.0", "12.8").add("bitsandbytes", "0.50.2")
    for name in ("jax", "jaxlib", "jax-cuda12-plugin"):
        patient.add(name, "0.12.1")
    before = patient.contents()
    causes = ["gpu-hidden-by-environment", "jax-forced-to-cpu", "variable-stale"]
    assert patient.fix(answer=False) == [*causes, "bnb-stale-override"]
    assert patient.contents() == before

    assert patient.fix() == []
    assert "+import os" in patient.frontend.questions[0].details
    assert patient.run(READ, "CUDA_VISIBLE_DEVICES").stdout == "None\n"
    assert patient.run(READ, "CUDA_VISIBLE_DEVICES", CUDA_VISIBLE_DEVICES="1").stdout == "1\n"
    patient.undo()
    assert patient.contents() == before


def test_a_scheduler_s_choice_of_cards_is_never_overruled(patient, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    assert patient.add_torch("2.10.0", "12.8").fix() == ["gpu-hidden-by-environment"]
    assert patient.frontend.questions == []


def test_a_system_cudnn_stops_shadowing_the_wheel(patient, tmp_path, monkeypatch):
    own = patient.site / "nvidia/cudnn/lib/libcudnn.so.9"
    build_library("cudnn.c", own, "-DVERSION=91002")
    build_library("cudnn.c", tmp_path / "cuda/libcudnn.so.9", "-DVERSION=90100")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}/cuda/:/kept")
    patient.add_torch("2.10.0", "12.8", files={"torch/__init__.py": LOADS_CUDNN})
    ask = "import os, sys, torch; print(torch.cudnn.cudnnGetVersion(), os.getenv('LD_LIBRARY_PATH'), sys.argv)"  # noqa: E501

    assert patient.doctor() == ["system-cuda-shadows-wheel", "cudnn-too-old"]
    assert f"loads cuDNN 9.1.0 from {tmp_path}/cuda" in patient.said
    assert patient.fix() == []
    assert patient.run(ask, "a b", "").stdout == "91002 /kept ['-c', 'a b', '']\n"
    patient.undo()
    assert patient.run(ask).stdout.startswith("90100")


def test_the_toolkit_s_stub_is_taken_off_the_path(patient, tmp_path, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", cuda_environment(tmp_path / "stubs")["LD_LIBRARY_PATH"])
    assert patient.add_torch("2.10.0", "12.8").doctor() == ["cuda-stub-loaded"]
    assert patient.fix() == []


def test_a_missing_binary_is_cured_by_a_setting_before_a_version(patient):
    patient.add_torch("2.16.0", "13.2").add("bitsandbytes", "0.49.2")
    assert patient.fix() == []
    assert patient.versions["bitsandbytes"] == "0.49.2"
    assert patient.run(READ, "BNB_CUDA_VERSION").stdout == "130\n"


def test_a_compiler_that_is_gone(patient, monkeypatch):
    patient.add("triton", "3.6.0")
    monkeypatch.setenv("CC", "/gone/gcc")
    assert patient.doctor() == ["c-compiler-missing"]
    assert patient.fix() == []


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_missing_headers_are_not_blamed_on_the_link(patient, tmp_path, monkeypatch):
    program(tmp_path / "cc", f'exec {shutil.which("gcc")} "$1" -shared -fPIC -o main.so')
    monkeypatch.setenv("CC", str(tmp_path / "cc"))
    assert patient.add("triton", "3.1.0").doctor() == ["python-headers-missing"]
    assert "Python.h" in patient.evidence


def test_a_gcc_too_new_for_the_toolkit_gives_way_to_an_older_one(patient, tmp_path, monkeypatch):
    tools = tmp_path / "bin"
    program(tools / "nvcc", "echo 'Cuda compilation tools, release 11.8, V11.8.89'")
    for name, version in {"gcc": 13, "gcc-11": 11, "g++-11": 11}.items():
        program(tools / name, f"echo {version}")
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    assert patient.add_torch("2.0.1+cu118", "11.8").doctor() == ["host-compiler-too-new"]
    assert patient.fix() == []
    assert "GCC 11 suits CUDA 11.8" in patient.said
    patient.undo()
    (debians := tools.parent / "lib/nvidia-cuda-toolkit/bin").mkdir(parents=True)
    program(debians / "gcc", "echo 11")
    assert patient.doctor() == []


def test_a_system_python_is_left_alone(patient, tmp_path, monkeypatch):
    patient.add_torch("2.10.0+cpu", None)
    monkeypatch.setenv("PYTHONPATH", str(patient.site))
    patient.python = patient.python.resolve()
    assert "torch-cpu-build" in patient.fix()
    assert (patient.frontend.questions, patient.record.changes) == ([], [])
    assert patient.record.problem.message.params["command"].startswith("gpu-wizard install --goal")


def test_a_fault_that_the_gpu_probe_shows_again_is_rolled_back(patient, tmp_path, monkeypatch):
    for name, value in (nvml_environment(tmp_path) | {"BNB_CUDA_VERSION": "117"}).items():
        monkeypatch.setenv(name, value)
    source = """
import os
if os.getenv("CUDA_VISIBLE_DEVICES") != "-1":
    raise RuntimeError("WARNING: BNB_CUDA_VERSION=117 environment variable detected; loading "
        "libbitsandbytes_cuda117.so. No compatible CUDA binary found at libbitsandbytes_cuda117.so")
"""
    patient.add_torch("2.10.0", "12.8", files={"torch/__init__.py": source})
    before = patient.add("bitsandbytes", "0.50.2").contents()
    assert patient.fix(None) == ["bnb-stale-override"]
    assert {check.status for check in patient.record.checks} == {"failed"}
    assert (len(patient.frontend.questions), patient.contents()) == (1, before)


def test_stan_s_false_switch_is_commented_out(tmp_path):
    patient = Patient(tmp_path / "env")
    patient.python = cmdstan = tmp_path / "cmdstan-2.39.0"
    (cmdstan / "src/cmdstan").mkdir(parents=True)
    (cmdstan / "make").mkdir()
    (cmdstan / "makefile").touch()
    (cmdstan / "make/local").write_bytes(b"\xef\xbb\xbfSTAN_OPENCL=false\r\nO=2\r\n")
    assert "stan-opencl-false" in patient.doctor()
    assert patient.fix() == []
    assert (cmdstan / "make/local").read_bytes() == b"\xef\xbb\xbf# STAN_OPENCL=false\r\nO=2\r\n"
