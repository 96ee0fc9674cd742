"""A static host on loopback, which lets a browser cache everything, and can be told to misbehave."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from pathlib import Path
from threading import Event, Thread
from urllib.parse import urlsplit


class Host(ThreadingHTTPServer):
    def __init__(self, site: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.site = site
        self.address = f"http://127.0.0.1:{self.server_port}/"
        # The names of the files that were asked for.
        self.requests: list[str] = []
        # By a file's name: "encoded" sends it with `Content-Encoding: gzip`, and "cut" and "stalled" send only half.
        self.faults: dict[str, str] = {}
        self.end_of_stall = Event()
        Thread(target=self.serve_forever, daemon=True).start()

    def cut_stalled_downloads(self) -> None:
        self.end_of_stall.set()
        self.end_of_stall = Event()

    def server_close(self) -> None:
        self.cut_stalled_downloads()
        self.shutdown()
        super().server_close()


class Handler(BaseHTTPRequestHandler):
    server: Host

    def do_GET(self) -> None:
        file = (self.server.site / (urlsplit(self.path).path.lstrip("/") or "index.html")).resolve()
        self.server.requests.append(file.name)
        if not file.is_file() or not file.is_relative_to(self.server.site.resolve()):
            return self.send_error(404)
        content, fault = file.read_bytes(), self.server.faults.get(file.name)
        self.send_response(200)
        self.send_header("Content-Type", guess_type(file)[0] or "application/octet-stream")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "max-age=3600")
        if fault == "encoded":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault in ("cut", "stalled") else content)
        if fault == "stalled":
            self.server.end_of_stall.wait()

    def log_message(self, *_: object) -> None:
        pass
