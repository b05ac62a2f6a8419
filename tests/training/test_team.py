import os
import socket
import subprocess
import sys

import pytest
import torch
from tables import phantom_rows, write_table
from training import launched

from sonotrace import Predictor
from sonotrace.inference.card import MODEL_FILES

PATIENCE = 600
ALONE = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
LOOPBACK = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "MASTER_ADDR": "127.0.0.1"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def pair(*arguments, rank="RANK", size="WORLD_SIZE"):
    """Run two processes as on two machines, where no launcher ends one when the other fails."""
    shared = os.environ | ALONE | LOOPBACK | {"MASTER_PORT": free_port(), size: "2"}
    command = [sys.executable, launched.__file__, *arguments]
    processes = [
        subprocess.Popen(command, env=shared | {rank: own}, stderr=subprocess.PIPE, text=True)
        for own in "01"
    ]
    try:
        said = [process.communicate(timeout=PATIENCE)[1] for process in processes]
        return [process.returncode for process in processes], said
    finally:
        for process in processes:
            process.kill()


def test_two_processes_give_the_gradient_of_one(phantoms, tmp_path):
    data = phantoms / "test"
    statuses, said = pair("gradients", data, tmp_path / "rank", rank="PMI_RANK", size="PMI_SIZE")
    assert statuses == [0, 0], said

    alone = launched.gradients(data, tmp_path / "alone")
    for rank in "01":
        for kind, shared in torch.load(tmp_path / f"rank{rank}").items():
            assert any(name.startswith("encoder") and shared[name].any() for name in shared)
            torch.testing.assert_close(shared, alone[kind], rtol=1e-3, atol=5e-5)


def test_a_failure_stops_both_and_torchrun_continues(phantoms, tmp_path):
    table = write_table(tmp_path / "t.csv", phantom_rows(phantoms / "test"), without=["mask"])
    out = tmp_path / "models/model"
    recipe = tmp_path / "narrowed.toml"
    recipe.write_text('base="demo"\nencoder="test_vit.r160_in1k"\ndepth=0.34\nmlp_share=0.5')
    command = "train", table, "--out", out, "--recipe", recipe, "--epochs=3"

    statuses, (first, second) = pair("faulty", *command)
    assert statuses == [2, 2]
    assert ("lost touch" in first, "Traceback" in first + second) == (True, False)
    assert second.strip() == "Error: The test's own fault."

    torchrun = "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"
    done = subprocess.run(
        [sys.executable, *torchrun, f"--master-port={free_port()}", "-m", "sonotrace", *command],
        env=os.environ | ALONE | LOOPBACK,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    for once in (
        "Continuing from step 3",
        "between 2 processes",
        "Narrowing",
        "Exporting",
        "Wrote",
    ):
        assert done.stderr.count(once) == 1
    assert sorted(path.name for path in out.parent.iterdir()) == ["model", "model.patients.json"]
    assert sorted(path.name for path in out.iterdir()) == sorted(MODEL_FILES)
    assert Predictor(out).assess(phantom_rows(phantoms / "train")[0]["image"]).probability


@pytest.mark.parametrize("command", ["crossval", "demo"])
def test_other_commands_refuse_a_launcher(command, phantoms, tmp_path, run, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    data = [phantoms / "test"] if command == "crossval" else []
    status, said = run(command, *data, "--out", tmp_path / "out")
    assert (status, "without a launcher" in said, list(tmp_path.iterdir())) == (2, True, [])


def test_a_launcher_with_no_address_is_an_error(phantoms, tmp_path, run, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.delenv("MASTER_ADDR", raising=False)
    status, said = run("train", phantoms / "test", "--out", tmp_path / "out")
    assert (status, "check MASTER_ADDR" in said) == (2, True)
