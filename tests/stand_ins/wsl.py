"""A stateful stand-in for WSL, behind wsl_client.c: its commands, registry and distro list.

It follows microsoft/WSL's source for encodings, streams and exit codes. Each distro is a real
root (wsl_root.py), or has no inside where a test needs only the Windows side.
"""

import configparser
import contextlib
import hashlib
import io
import json
import os
import signal
import socketserver
import struct
import subprocess
import tarfile
import threading
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import trustme

from tests.stand_ins.native import need_compiler
from tests.stand_ins.server import reply, serve
from tests.stand_ins.vendor_proxy import send_file
from tests.stand_ins.wsl_root import Root, host_certificates

CLIENT = Path(__file__).with_name("wsl_client.c")
LXSS = r"Software\Microsoft\Windows\CurrentVersion\Lxss"
SERVICES = r"HKLM\SYSTEM\CurrentControlSet\Services"
FEATURES = ("HNS", "vmcompute", "vfpext", "LxssManager")
OWN_KEYS = (rf"HKCU\{LXSS}", rf"HKLM\{LXSS}", *(rf"{SERVICES}\{name}" for name in FEATURES))
# The label before an error code, a failure, and Windows' text for "restart needed".
WORDS = {
    "en": ("Error code: ", "The operation failed.", "Changes will not be effective until restart."),
    "ko": ("오류 코드: ", "작업이 실패했습니다.", "시스템을 다시 시작하면 변경 내용이 적용됩니다."),
    "ja": ("エラー コード: ", "操作に失敗しました。", "再起動するまで変更は有効になりません。"),
    "zh": ("错误代码: ", "操作失败。", "直到重新启动系统前更改将不会生效。"),
}
IMAGE_CONF = "# From the image\n[boot]\nsystemd=true\n"
CURRENT = "2.7.11.0"


class Failure(Exception):
    """Its argument is the path of the error code."""


@dataclass
class Distro:
    name: str
    version: int = 2
    state: int = 1
    path: str = r"C:\Users\someone\AppData\Local\wsl"
    root: Root | None = None
    guid: str = field(default_factory=lambda: f"{{{uuid.uuid4()}}}")
    # Read from wsl.conf when the distro starts. None while it is stopped.
    user: str | None = None


class Wsl:
    """`failures` maps an option to the code that it fails with. `calls` are (words, elevated)."""

    def __init__(self, folder, real_roots, local_path):
        self.folder, self.real_roots, self.local_path = folder, real_roots, local_path
        self.system32 = folder / "system32"
        self.system32.mkdir(parents=True)
        self.version, self.inbox, self.features, self.pending = None, False, False, False
        self.language, self.has_utf8, self.has_gpu = "ko", True, False
        self.networking = "nat"
        self.distros, self.failures, self.calls, self.children = [], {}, [], []
        self.linux_variables, self.ranges, self.list_url = {}, [], None
        self.image = _image()
        self.image_hash = hashlib.sha256(self.image).hexdigest()
        self._published, self._installing = None, threading.Lock()

    def installed(self, version=CURRENT):
        self.version, self.features = version, True
        self.publish()
        return self

    def restart(self):
        self.features, self.pending = self.features or self.pending, False
        self.publish()

    def add(self, name, image=None, **facts):
        root = Root(self.folder / "distros" / name, image) if self.real_roots else None
        if root and self.has_gpu:
            root.pass_gpu()
        self.distros.append(Distro(name, root=root, **facts))
        self.publish()
        return self.distros[-1]

    def settle(self):
        """Waits for an install that goes on in WSL's service after wsl.exe was killed."""
        with self._installing:
            self.publish()

    def find(self, name):
        return next((each for each in self.distros if each.name.lower() == name.lower()), None)

    def used(self, option):
        return [call for call in self.calls if option in call[0]]

    def registry(self):
        user, machine = OWN_KEYS[:2]
        services = FEATURES if self.features else ("LxssManager",) if self.inbox else ()
        keys = {rf"{SERVICES}\{name}": {"Start": 3} for name in services}
        keys[rf"{user}\AppxInstallerCache"] = {"DistributionName": "not-a-distro"}
        if self.list_url:
            keys[machine] = {"DistributionListUrl": self.list_url}
        if self.version:
            keys[rf"{machine}\MSI"] = {"Version": self.version}
        if self.pending:
            keys[rf"{user}\InstallStatus"] = {"": "VirtualMachinePlatform"}
        for distro in self.distros:
            keys.setdefault(user, {"DefaultDistribution": distro.guid})
            keys[rf"{user}\{distro.guid}"] = {
                "DistributionName": distro.name,
                "BasePath": rf"\\?\{distro.path}",
                "Flags": 15 if distro.version == 2 else 7,
                "Version": 2,
                "State": distro.state,
            }
        return keys

    def publish(self):
        """For wsl_windows.py. Under Wine, the next call of wsl.exe writes the real registry."""
        draft = self.folder / f"registry.{threading.get_ident()}"
        draft.write_text(json.dumps(self.registry()))
        draft.replace(self.folder / "registry.json")

    def answer(self, call):
        try:
            code = self._dispatch(call)
        except Failure as failure:
            label, failed, _ = WORDS[self.language]
            call.say(f"{failed}\n{label}{failure}")
            code = -1
        if (keys := self.registry()) != self._published:
            self._published = keys
            self.publish()
            call.write_registry(keys)
        call.send(b"X", struct.pack("<i", code))

    def _dispatch(self, call):
        words = call.words
        if words == ["--only-write-registry"]:
            return 0
        self.calls.append((words, call.elevated))
        own = words[: words.index("--exec")] if "--exec" in words else words
        for option in self.failures.keys() & {*own, *words[len(own) :][:1]}:
            raise Failure(self.failures[option])
        if words == ["--update"] and (self.version or self.inbox):
            self.version = CURRENT
            return 0
        if words == ["--install", "--no-distribution"] and (self.version or not self.inbox):
            self.version, self.pending = self.version or CURRENT, not self.features
            call.say(WORDS[self.language][2] if self.pending else "")
            return 0
        if self.version is None:
            call.say("https://aka.ms/wslinstall")
            return 50 if words == ["--status"] else -1
        if words == ["--status"]:
            return 0
        if not self.features:
            raise Failure("Wsl/Service/WSL_E_VIRTUAL_MACHINE_PLATFORM_REQUIRED")
        return self._install(call) if words[0] == "--install" else self._on_distro(call)

    def _install(self, call):
        name, image = call.option("--name"), self.local_path(call.option("--from-file"))
        assert "--no-launch" in call.words, "It would wait at the user-name prompt"
        if self.find(name):
            raise Failure("Wsl/InstallDistro/Service/RegisterDistro/ERROR_ALREADY_EXISTS")
        place = {"path": call.option("--location")} if call.option("--location") else {}
        # The user's default version may be 1.
        version = int(call.option("--version") or 1)
        with self._installing:
            self.add(name, image, version=version, **place)
        return 0

    def _on_distro(self, call):
        if (distro := self.find(call.words[1])) is None:
            raise Failure("Wsl/Service/WSL_E_DISTRO_NOT_FOUND")
        match call.words:
            case ["--terminate", _]:
                distro.user = None
            case ["--set-version", _, version]:
                distro.version = int(version)
            case ["--distribution", *rest] if "wslinfo --networking-mode" in " ".join(rest):
                call.send(b"1", f"{self.networking}\n".encode())
            case ["--distribution", *_] if distro.root:
                return self._execute(call, distro)
            case ["--distribution", *_]:
                call.send(b"1", b"glibc=2.39\n")
            case _:
                call.say(WORDS[self.language][1])
                return -1
        return 0

    def _execute(self, call, distro):
        if distro.user is None:
            conf = configparser.ConfigParser()
            conf.read(distro.root.folder / "etc/wsl.conf")
            distro.user = conf.get("user", "default", fallback="root")
            call.say("wsl: localhost 프록시 구성이 검색되었습니다.", b"2")
        user = call.option("--user") or distro.user
        if distro.root.account(user) is None:
            raise Failure("Wsl/Service/CreateInstance/WSL_E_USER_NOT_FOUND")
        command = call.words[call.words.index("--exec") + 1 :]
        self.children.append(child := distro.root.start(command, user, self.linux_variables))
        return call.relay(child)


class _Call(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.words, self.utf8, self._lock = [], False, threading.Lock()
        for kind, data in self._frames():
            if kind == b"A":
                self.words.append(data.decode())
            elif kind == b"U":
                self.utf8 = data == b"1" and self.server.wsl.has_utf8 and self.server.wsl.version
            else:
                # Wine has no UAC. The wizard starts only elevated programs in this folder.
                self.elevated = data.lower().endswith(b"system32")
                self.server.wsl.answer(self)
                break
        # Closing with input unread would reset the connection before the exit code is taken.
        if not hasattr(self, "_feeder"):
            for _ in self._frames():
                pass
        else:
            self._feeder.join()

    def option(self, name):
        own = self.words[: self.words.index("--exec")] if "--exec" in self.words else self.words
        return own[own.index(name) + 1] if name in own else None

    def say(self, text, stream=b"1"):
        lines = f"{text}\n".replace("\n", "\r\n")
        self.send(stream, lines.encode("utf-8" if self.utf8 else "utf-16-le"))

    def send(self, kind, data):
        with self._lock, contextlib.suppress(OSError):
            self.request.sendall(kind + struct.pack("<I", len(data)) + data)

    def write_registry(self, keys):
        changes = [(b"D", key, "", "") for key in OWN_KEYS] + [
            (b"N" if isinstance(value, int) else b"S", key, name, value)
            for key, values in keys.items()
            for name, value in values.items()
        ]
        for kind, key, name, value in changes:
            self.send(kind, f"{key[:4]}\0{key[5:]}\0{name}\0{value}\0".encode("utf-16-le"))

    def relay(self, child):
        """The worst case: when wsl.exe is killed, the Linux program only loses its input."""

        def feed():
            with child.stdin:
                for _, data in self._frames():
                    with contextlib.suppress(OSError, ValueError):
                        child.stdin.write(data) if data else child.stdin.close()

        def drain(kind, pipe):
            with pipe:
                while chunk := pipe.read(65536):
                    self.send(kind, chunk)

        self._feeder = threading.Thread(target=feed, daemon=True)
        errors = threading.Thread(target=drain, args=(b"2", child.stderr), daemon=True)
        self._feeder.start()
        errors.start()
        drain(b"1", child.stdout)
        errors.join()
        return child.wait()

    def _frames(self):
        with contextlib.suppress(OSError):
            while len(head := self.rfile.read(5)) == 5:
                yield head[:1], self.rfile.read(struct.unpack("<I", head[1:])[0])


def _image():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in (("etc/wsl.conf", IMAGE_CONF.encode()), ("ballast", bytes(300_000))):
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


@contextlib.contextmanager
def stand_in_wsl(folder, *, real_roots=False, local_path=Path):
    """Yields a PC with no WSL. Its `variables` make a client trust the distro list's server."""
    wsl, authority = Wsl(folder, real_roots, local_path), trustme.CA()

    def site(request):
        if request.path == "/image.wsl":
            wsl.ranges.append(request.headers["Range"])
            return send_file(request, wsl.image)
        address = {"Url": f"{base}/image.wsl", "Sha256": f"0x{wsl.image_hash}"}
        family = [{"Name": name, "Amd64Url": address} for name in ("Ubuntu-24.04", "Debian")]
        listing = {"ModernDistributions": {"Any": [*family, {"Name": "OnlyForArm"}]}}
        return reply(request, json.dumps(listing).encode())

    bundle = folder / "certificates.pem"
    bundle.write_bytes(host_certificates().read_bytes() + authority.cert_pem.bytes())
    wsl.variables = dict.fromkeys(("SSL_CERT_FILE", "PIP_CERT"), bundle)
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Call)
    server.wsl, server.daemon_threads, wsl.port = wsl, True, server.server_address[1]
    # Wine matches a certificate to a name, but not to an address.
    by_name = SimpleNamespace(issue_cert=lambda _: authority.issue_cert("localhost"))
    with server, serve(site, by_name) as address:
        base = address.replace("127.0.0.1", "localhost")
        wsl.list_url = f"{base}/list.json"
        wsl.publish()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield wsl
        finally:
            server.shutdown()
            for child in wsl.children:
                if child.poll() is None:
                    os.killpg(child.pid, signal.SIGKILL)


def build_for_linux(wsl):
    need_compiler()
    command = ["gcc", f"-DPORT={wsl.port}", "-o", wsl.system32 / "wsl.exe", CLIENT]
    subprocess.run(command, check=True)


@contextlib.contextmanager
def in_wine(wine, wsl):
    """Puts wsl.exe into the prefix. Yields a function that brings its registry up to date."""
    program = wine.system32 / "wsl.exe"
    kept = program.read_bytes() if program.exists() else None
    wine.build(CLIENT, program, f"-DPORT={wsl.port}", "-municode", "-lws2_32")

    def write_registry():
        wine.run(program, "--only-write-registry", check=True)

    write_registry()
    try:
        yield write_registry
    finally:
        wsl.registry = dict
        write_registry()
        program.write_bytes(kept) if kept else program.unlink()
