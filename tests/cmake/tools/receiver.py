#!/usr/bin/env python3
"""receiver.py DIRECTORY: stands in for CDash on a loopback port, and prints its address.

If DIRECTORY has the file `token`, a request without that bearer token is rejected.
"""

import hashlib
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit


class Receiver(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # answers "Expect: 100-continue"

    def do_PUT(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        # The name is SITE___BUILD___STAMP___XML___Test.xml.
        name = parse_qs(urlsplit(self.path).query)["FileName"][0].split("___")[-1]
        directory = Path(sys.argv[1])
        token_file = directory / "token"
        if (
            token_file.exists()
            and self.headers["Authorization"] != f"Bearer {token_file.read_text().strip()}"
        ):
            self.send_error(HTTPStatus.UNAUTHORIZED)
            return
        (directory / Path(name).name).write_bytes(body)
        with (directory / "requests").open("a") as requests:
            print(self.path, file=requests)

        digest = hashlib.md5(body, usedforsecurity=False).hexdigest()
        reply = f"<cdash><status>OK</status><md5>{digest}</md5><buildId>1</buildId></cdash>".encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Length", str(len(reply)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(reply)


def main() -> None:
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
