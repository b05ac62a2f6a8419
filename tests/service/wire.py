"""A caller on a real socket, who can stop half-way, and the real command to call."""

import json
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from prometheus_client.parser import text_string_to_metric_families

FORM = {"Content-Type": "multipart/form-data; boundary=edge"}


def form(content, name="a.png"):
    head = f'--edge\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    return head.encode() + content + b"\r\n--edge--\r\n"


class Upload(HTTPConnection):
    """Declares a whole form, and sends the first `sent` bytes of it."""

    def __init__(self, port, body, sent=None, path="/v1/predict", **headers):
        super().__init__("127.0.0.1", port, timeout=60)
        self.request("POST", path, body[:sent], FORM | {"Content-Length": len(body)} | headers)

    def answer(self):
        with closing(self):
            self.response = self.getresponse()
            return self.response.status, json.load(self.response)


def samples(text):
    """Return Prometheus's text as values, by name and label values in their labels' order."""
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def get(port, path):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", path)
        return connection.getresponse().read().decode()


def measured(port, *key):
    return samples(get(port, "/metrics")).get(key)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def until_queued(port, length):
    until(lambda: measured(port, "sonotrace_queue_length") == length)


@contextmanager
def command(*arguments, cwd=None):
    """Yield `sonotrace serve` and its address, and check afterwards that it logged nothing more."""
    program = [sys.executable, "-m", "sonotrace", "serve", *arguments, "--port", "0"]
    with subprocess.Popen(program, stderr=subprocess.PIPE, text=True, cwd=cwd) as server:
        try:
            log = ""
            while not (address := re.search(r"http://\S+", log)):
                line = server.stderr.readline()
                assert line, log
                log += line
            yield server, address[0]
        finally:
            server.terminate()
        assert server.stderr.read() == ""
