"""Small files of each kind, built without the code under test."""

import io
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 106169\n"
MARKDOWN = "# Clipped Averaging\n\n## 1 Method\n\nWe clip each value at 3.\n"
PROSE = "The estimator clips each value and then takes the mean of all that it has seen so far."


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def tar(path, files, mode="w:gz"):
    """A value may be a TarInfo, for a member that is not a file."""
    with tarfile.open(path, mode) as archive:
        for name, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = name
                archive.addfile(content)
            else:
                member = tarfile.TarInfo(name)
                member.size = len(as_bytes(content))
                archive.addfile(member, io.BytesIO(as_bytes(content)))
    return path


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def document(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"


def pdf(*pages):
    """Each page is a list of lines: (text, size, bold, space above)."""
    streams = []
    for lines in pages:
        y, stream = 760, ""
        for text, size, bold, above in lines:
            y -= 1.2 * size + above
            stream += put(text, 72, y, size, font=int(bold))
        streams.append(stream)
    return drawn_pdf(*streams)


def put(text, x, y, size=10, font=0):
    """Fonts: 0 roman, 1 bold, 2 TeX's large operators, 3 Zapf Dingbats."""
    escaped = text.replace("(", "\\(").replace(")", "\\)")
    return f"BT /F{font} {size} Tf {x} {y:.1f} Td ({escaped}) Tj ET\n"


def rule(left, right, y):
    return f"{left} {y} {right - left} 0.4 re f\n"


def drawn_pdf(*pages):
    """Each page is its stream of drawing commands."""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids "
        f"[{' '.join(f'{7 + 2 * n} 0 R' for n in range(len(pages)))}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Times-Roman >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Times-Bold >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /CMEX10 >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /ZapfDingbats >>",
    ]
    for stream in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /F0 3 0 R /F1 4 0 R /F2 5 0 R /F3 6 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}endstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer << /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode()


def simple_pdf():
    body = [(PROSE, 10, False, 0)] * 4
    return pdf([("Clipped Averaging", 17, True, 0), ("1 Method", 12, True, 10), *body])


@contextmanager
def serving(routes):
    """Yield a loopback address and the paths asked for. A route is a body, or a function."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            route = routes.get(self.path)
            if callable(route):
                status, headers, body = route()
            else:
                status, headers, body = 404 if route is None else 200, {}, as_bytes(route or "")
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
            thread.join()
