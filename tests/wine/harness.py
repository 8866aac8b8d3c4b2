"""A running Wine prefix: a Korean Windows 10 22H2 whose user's name has a space."""

import json
import os
import select
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path, PureWindowsPath

USER = "김 철수"
LOCALES = {949: "ko_KR", 932: "ja_JP", 936: "zh_CN"}
STAND_INS = Path(__file__).parent.parent / "stand_ins"
# Settings of this Linux that would mislead a Windows program.
DROPPED = ("SSL_CERT_DIR", "VIRTUAL_ENV", "QT_QPA_PLATFORM", "PIP_FIND_LINKS", "LANGUAGE", "SHELL")
PATH_VARIABLES = (
    *("GPU_WIZARD_HOME", "JUPYTER_DATA_DIR"),
    *("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
)
# Wine's desktop ends with its last user. Started anew by a child of uv, it would inherit uv's pipe.
HOLD_DESKTOP = (
    "import ctypes, time; print(ctypes.windll.user32.GetDesktopWindow(), flush=True);"
    "time.sleep(10**6)"
)


class Result(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


class Wine:
    """A Path among arguments or variables becomes a Windows path. None unsets a variable."""

    def __init__(self, prefix, template):
        self.prefix, self.template, self.display = prefix, template, ""
        self.drive_c = prefix / "drive_c"
        self.system32 = self.drive_c / "windows" / "system32"
        self.profile = self.drive_c / "users" / USER
        self.python_exe = template / "python" / "python.exe"

    def path(self, path):
        path = Path(path).absolute()
        if path.is_relative_to(self.drive_c):
            return str(PureWindowsPath("C:/", path.relative_to(self.drive_c)))
        return str(PureWindowsPath("Z:", path))

    def unix_path(self, windows_path):
        path = PureWindowsPath(windows_path)
        return (self.drive_c if path.drive.upper() == "C:" else Path("/")).joinpath(*path.parts[1:])

    def start(self, program, *words, env=None, code_page=949, **options):
        """Returns the Popen at once. Windows Python needs pipes or DEVNULL, never files."""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return subprocess.Popen(
            ["wine", *map(self._word, (program, *words))],
            env=self._environment(env or {}, code_page),
            **streams | options,
        )

    def run(self, program, *words, stdin=b"", timeout=120, encoding=None, check=False, **options):
        """Decodes output from the code page unless `encoding` names another."""
        encoding = encoding or f"cp{options.get('code_page', 949)}"
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start(program, *words, **pipes, **options) as child:
            try:
                output = child.communicate(stdin, timeout)
            finally:
                child.kill()
        texts = [data.decode(encoding, "replace").replace("\r\n", "\n") for data in output]
        result = Result(child.args, child.returncode, *texts)
        assert not (check and result.returncode), result
        return result

    def python(self, *words, **options):
        """Windows CPython with the wizard's dependencies; `import wizard` finds this checkout."""
        return self.run(self.python_exe, *words, **options)

    def wizard(self, *words, **options):
        return self.python("-m", "wizard", *words, **options)

    def build(self, source, target, *flags):
        """Compiles a C file, by path or by name in tests/stand_ins, into a .dll or an .exe."""
        target.parent.mkdir(parents=True, exist_ok=True)
        kind = ["-shared"] if target.suffix == ".dll" else []
        command = ["x86_64-w64-mingw32-gcc", "-s", *kind, "-o", target, STAND_INS / source, *flags]
        subprocess.run(command, check=True)
        return target

    def set_registry(self, key, name, value, kind="REG_SZ"):
        self.run("reg", "add", key, "/v", name, "/t", kind, "/d", value, "/f", check=True)

    @contextmanager
    def running(self):
        with ExitStack() as stack:
            self.display = stack.enter_context(_virtual_display())
            stack.callback(self._stop_server)
            # Wine's services start with its first program, and would hold a test's pipes open.
            self.prefix.mkdir(parents=True, exist_ok=True)
            self._server("--persistent")
            self.start("wineboot").wait(240)
            holder = self.start(self.python_exe, "-S", "-c", HOLD_DESKTOP, stdout=subprocess.PIPE)
            stack.callback(holder.wait)
            stack.callback(holder.kill)
            with holder.stdout:
                holder.stdout.readline()
            yield self

    def _stop_server(self):
        self._server("--kill")
        self._server("--wait")

    def _server(self, option):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(["wineserver", option], env=self._environment({}, 949), timeout=60, **quiet)

    def _word(self, word):
        return self.path(word) if isinstance(word, Path) else str(word)

    def _environment(self, given, code_page):
        own = {name: value for name, value in os.environ.items() if name not in DROPPED}
        paths = {name: Path(own[name]) for name in PATH_VARIABLES if name in own}
        wine = {
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,wbemprox,winedbg.exe,winemenubuilder.exe=;"
            # jaxlib corrupts the heap over Wine's own C++ runtime.
            "ucrtbase,msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1=n,b",
            "KMP_AFFINITY": "disabled",
            "DISPLAY": self.display,
            "USER": USER,
            "LOCPATH": str(self.template / "locales"),
            "LC_ALL": f"{LOCALES.get(code_page, 'C')}.UTF-8",
        }
        merged = own | paths | wine | given
        return {name: self._word(value) for name, value in merged.items() if value is not None}


@contextmanager
def _virtual_display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert select.select([server.stdout], [], [], 60)[0], "Xvfb did not start"
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()
