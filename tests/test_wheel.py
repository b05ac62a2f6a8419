import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tables import read_rows

PROJECT = Path(__file__).parents[1]


def test_the_demo_tells_new_phantoms_apart(demo):
    assert len(read_rows(demo / "predictions.csv")) == 60
    assert json.loads((demo / "report/metrics.json").read_text())["auc"]["value"] > 0.85
    assert "synthetic" in (demo / "report/report.html").read_text()


def test_an_installed_wheel_runs_the_manuals_examples(demo, prelude, tmp_path):
    shutil.copytree(demo, tmp_path / "demo")
    site = tmp_path / "site"
    environment = os.environ | {"PYTHONPATH": str(site), "HF_HUB_OFFLINE": "1"}

    def python(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    python("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, PROJECT)
    assert python("-c", "import sonotrace; print(sonotrace.__file__)").startswith(str(site))
    for block in re.findall(r"```sh\n(.*?)```", (PROJECT / "docs/start.md").read_text(), re.S):
        for line in block.splitlines():
            python(site / "bin/sonotrace", *line.split()[1:])
    assert sum(bool(row["halo"]) for row in read_rows(tmp_path / "answers.csv")) > 30
    assert (site / "sonotrace/ready.patients.json").is_file()
    assert 10e6 < (tmp_path / "model.onnx").stat().st_size < 50e6
    examples = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/python.md").read_text(), re.S)
    assert "irregular" in python("-c", prelude + "\n".join(examples))
