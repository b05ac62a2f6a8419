import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

DOWNLOAD = """
import sonotrace, huggingface_hub
print(open(huggingface_hub.hf_hub_download("some/encoder", "file")).read())
print(huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT)
print(huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", "7")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"weights")


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(("asked", "used"), [("1500000000", "86400"), ("300", "300")])
def test_a_download_works_however_long_the_hub_may_take(hub, tmp_path, asked, used):
    environment = os.environ | {
        "HF_ENDPOINT": hub,
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_ETAG_TIMEOUT": asked,
        "HF_HUB_DOWNLOAD_TIMEOUT": asked,
    }
    printed = subprocess.check_output([sys.executable, "-c", DOWNLOAD], env=environment, text=True)
    assert printed.split() == ["weights", used, used]
