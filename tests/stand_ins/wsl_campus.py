"""A campus proxy on loopback, with a password and its own certificate. It forwards nothing."""

import base64
import contextlib
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme

from tests.stand_ins.server import reply
from tests.stand_ins.wheels import Index

PASSWORD = "pr0xy-s3cret"
# Nothing listens here, so only the proxy can answer for it.
SITE = "https://127.0.0.1:9"


@contextlib.contextmanager
def campus_proxy(folder):
    """Yields the Index that it serves as SITE, with its own `proxy` address and `root` file."""
    authority, index = trustme.CA(), Index()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    wanted = "Basic " + base64.b64encode(f"kim:{PASSWORD}".encode()).decode()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_CONNECT(self):
            self.close_connection = True
            if self.headers["Proxy-Authorization"] != wanted:
                reply(self, b"", 407, {"Proxy-Authenticate": "Basic"})
                return
            self.send_response(200)
            self.end_headers()
            with (
                contextlib.suppress(OSError),
                context.wrap_socket(self.connection, server_side=True) as secure,
            ):
                Handler(secure, self.client_address, self.server)

        def do_GET(self):
            index.handle(self)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    # As Windows exports it.
    index.root = folder / "campus.cer"
    index.root.write_bytes(ssl.PEM_cert_to_DER_cert(authority.cert_pem.bytes().decode()))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        index.proxy = f"http://kim:{PASSWORD}@127.0.0.1:{server.server_port}"
        try:
            yield index
        finally:
            server.shutdown()
