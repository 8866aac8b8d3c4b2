import html.parser
import json
import socket

import msgspec
import pytest
from markdown_it import MarkdownIt

from wizard import events
from wizard.advice.plan import DriverAdvice, Environment, Link, Plan, PlannedStep, note
from wizard.advice.request import Request
from wizard.checks.model import Check, Timing
from wizard.doctor.finding import Finding
from wizard.errors import BadInput
from wizard.machine.machine_file import machine_for
from wizard.machine.model import Gpu, Machine, OperatingSystem, Python
from wizard.messages import msg
from wizard.report.export import export_report
from wizard.report.read import read_report
from wizard.report.summary import headline
from wizard.runner.journal import Journal

MARKUP = "</script><!--<img src=x> ![a](b) | @all\n```\n# big\n\x1b[31m한글"


def check(name="torch", status="passed", device="gpu", **fields):
    fields = {"title": msg("checks.title-torch"), "detail": msg("checks.jax-passed")} | fields
    return Check(id=name, status=status, device=device, **fields)


def record_run(words):
    """A failed install with these words in every place that holds free text."""
    said = msg("checks.raised", error=words)
    machine = Machine(
        os=OperatingSystem("linux", title=words, glibc="2.35"),
        driver="537.58",
        gpus=(Gpu(words, pci_id="2504", compute_capability="8.6", memory_mib=12288),),
        pythons=(Python(words, "3.12.1", "system"),),
        variables={"CUDA_HOME": words},
        unknown={"disk": words},
    )
    packages = {"torch": "2.14.1+cu126"}
    planned = Environment(
        name="main",
        python="3.12",
        cuda="12.6",
        device="gpu",
        goals=("torch",),
        packages=packages,
        reasons={"torch": msg("checks.torch-without-cudnn")},
    )
    plan = Plan(
        verdict="gpu",
        summary=said,
        driver=DriverAdvice("keep"),
        chain=(Link("card", "ok", said, said),),
        environments=(planned,),
        steps=(PlannedStep(id="checks", kind="checks", title=said),),
        notes=(note(said, commands=(words,)),),
    )
    finding = Finding(cause="disk-full", title=said, evidence=words, meaning=said, fix=said)
    timings = (Timing(said, 93.4), Timing(said, 13.7))
    hints = (events.Hint(said, said, words),)
    ready = events.ReadyEnvironment(name="main", path=words, packages=packages, hints=hints)
    with Journal(lambda _: None) as journal:
        journal.start("install")
        for event in (
            events.Detected(machine),
            events.Detected(machine, "wsl"),
            events.Planned(Request(goals=("torch",), folder=words), plan),
            events.Logged(f"logged {words}"),
            events.Checked(check(status="failed", detail=said, output=words, timings=timings)),
            events.StepEnded("checks", "failed", 3.0),
            events.EnvironmentReady(ready),
            events.RunEnded("failed", events.Problem(said, words, (finding,))),
        ):
            journal.emit(event)
    return journal.folder


def exported(path, **options):
    export_report(path, **options)
    return path.read_text(encoding="utf-8")


def elements(page):
    found = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


@pytest.mark.parametrize("name", ["r.html", "r.md"])
def test_a_page_covers_the_whole_run(tmp_path, name):
    record_run("plain")
    page = exported(tmp_path / name).partition("<script")[0]
    parts = ["537.58", "Inside WSL", "does not use cuDNN", "Steps", "disk-full", "93.4 s"]
    for part in (*parts, "torch==2.14.1+cu126", "logged plain", "It does not work yet."):
        assert part in page


def test_html_and_json_read_back_as_the_same_report(tmp_path):
    record_run(MARKUP)
    report = export_report(tmp_path / "r.json", student=" Kim  민지 ")
    assert report.student == "Kim 민지"
    for name in ("r.json", "R.HTML"):
        text = exported(tmp_path / name, student="Kim 민지")
        assert read_report(text, name) == report
        assert read_report("\ufeff\r\n" + text.replace("\n", "\r\n"), name) == report


def test_json_has_ids_with_text_and_is_a_machine_file(tmp_path):
    record_run("plain")
    data = json.loads(exported(tmp_path / "r.json"))
    assert data["checks"][0]["title"] == {"id": "checks.title-torch", "text": "PyTorch"}
    assert machine_for(tmp_path / "r.json").driver == "537.58"


def test_text_stays_text_in_html(tmp_path):
    plain = elements(exported(tmp_path / "r.html", run=record_run("plain"), student="plain"))
    page = elements(exported(tmp_path / "r.html", run=record_run(MARKUP), student=MARKUP))
    assert [tag for tag, _ in page] == [tag for tag, _ in plain]
    assert [it["type"] for tag, it in page if tag == "script"] == ["application/json"]
    assert not [it for _, it in page if {"src", "href"} & it.keys()]
    assert [it["width"] for tag, it in page if tag == "rect"] == ["340.0", "49.9"]


def test_text_stays_text_in_markdown(tmp_path):
    def shape(words):
        text = exported(tmp_path / "r.md", run=record_run(words), student=words)
        tokens = MarkdownIt("commonmark").enable("table").parse(text)
        inline = [child for token in tokens for child in token.children or ()]
        assert not [child for child in inline if "@all" in child.content]
        return [token.type for token in tokens + inline]

    assert shape(MARKUP) == shape("plain")


@pytest.mark.parametrize("name", ["r.html", "r.md", "r.json"])
def test_nothing_private_is_left(tmp_path, monkeypatch, name):
    monkeypatch.setenv("HOME", "/srv/minji")
    monkeypatch.setattr(socket, "gethostname", lambda: "desk-42")
    record_run("/srv/minji/e minji desk-42 /home/jopark jopark http://a:hunter2@b GPU-5fd4f087-86")
    text = exported(tmp_path / name, student="Minji Kim")
    assert "Minji Kim" in text
    for private in ("minji", "desk-42", "hunter2", "5fd4f087", "/home/jopark"):
        assert private not in text
    assert "jopark" not in text


@pytest.mark.parametrize("account", ["failed", "keep", "checks", "system", "cu126", "disk", "ok"])
def test_an_account_s_name_never_mangles_ids_versions_or_fixed_words(
    tmp_path, monkeypatch, account
):
    record_run("plain")
    before = export_report(tmp_path / "r.json")
    monkeypatch.setenv("USERNAME", account)
    after = read_report(exported(tmp_path / "r.json"), "r.json")
    assert msgspec.structs.replace(after, log=before.log) == before


def test_the_last_run_is_the_one_exported(tmp_path):
    first = export_report(tmp_path / "r.json", run=record_run("first"))
    record_run("second")
    last = export_report(tmp_path / "r.json")
    assert last.problem.details == "second"
    assert last.id != first.id


def test_with_no_run_the_command_surveys(wizard_cli, tmp_path):
    done = wizard_cli("report", "--output", tmp_path / "new" / "r.html", "--name", "Kim", "--json")
    report = read_report((tmp_path / "new" / "r.html").read_text(encoding="utf-8"), "r.html")
    assert (done.returncode, done.json["command"]) == (0, "survey")
    assert (report.student, report.outcome, report.checks) == ("Kim", None, ())


def test_a_survey_hides_the_account_that_detect_s_paths_need(wizard_cli, tmp_path):
    env = {"CUDA_HOME": "/home/jsmith/cuda"}
    assert wizard_cli("detect", "--json", env=env).json["variables"].items() >= env.items()
    wizard_cli("report", "--survey", "--output", tmp_path / "me.json", env=env)
    survey = (tmp_path / "me.json").read_text(encoding="utf-8")
    assert "/home/<user>/cuda" in survey and "jsmith" not in survey


def test_a_survey_leaves_the_last_run_out(tmp_path):
    record_run("plain")
    assert "A survey of this computer" in exported(tmp_path / "r.md", survey=True)


@pytest.mark.parametrize(
    ("name", "student", "cause"),
    [
        ("r.pdf", None, "bad-output"),
        ("folder.html", None, "bad-output"),
        ("file/r.md", None, "cannot-write"),
        ("r.md", "x" * 101, "long-name"),
    ],
)
def test_bad_options(tmp_path, name, student, cause):
    record_run("plain")
    (tmp_path / "folder.html").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(BadInput) as caught:
        export_report(tmp_path / name, student=student)
    assert caught.value.message.id == f"report.{cause}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "report.not-a-report"),
        ("<html>another page</html>", "report.not-a-report"),
        ('{"format": 1, "os": {"name": "linux"}}', "report.not-a-report"),
        ('<script id="gpu-wizard-report">{"format": 1, "mach', "common.not-json"),
        ('{"format": 2}', "common.newer-format"),
        ('{"machine": {"os": {"name": "dos"}}}', "common.invalid-field"),
    ],
)
def test_what_is_no_report_says_why(text, cause):
    with pytest.raises(BadInput) as caught:
        read_report(text, "r")
    assert caught.value.message.id == cause


@pytest.mark.parametrize(
    ("outcome", "checks", "said"),
    [
        ("done", [check()], "proved-gpu"),
        ("done", [check("driver"), check(device="cpu")], "proved-cpu"),
        ("done", [check(), check("jax", device="cpu")], "proved-mixed"),
        ("done", [check(), check("triton", "skipped", "cpu")], "proved-gpu"),
        ("done", [check(status="failed")], "failed"),
        ("done", [], "done"),
        (None, [check()], "unfinished"),
    ],
)
def test_the_headline_never_claims_more_than_was_proved(outcome, checks, said):
    assert headline(outcome, checks).id == f"results.{said}"
