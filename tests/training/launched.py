"""What each process of test_team.py runs: `gradients DATA OUT` or `faulty ARGUMENTS...`."""

import os
import sys
from pathlib import Path
from unittest.mock import patch

import torch

from sonotrace.cli import main
from sonotrace.errors import SonotraceError
from sonotrace.jobs.intake import take_in
from sonotrace.training import loop
from sonotrace.training.batches import Course
from sonotrace.training.fit import build_network
from sonotrace.training.plan import make_plan
from sonotrace.training.recipe import read_recipe
from sonotrace.training.team import together

TRANSFORMER = {"encoder": "test_vit.r160_in1k", "encoder_options": {}, "wide_batch": 1}
# Rounding can tip a ReLU, which would hide a real difference among false ones.
SMOOTH = {"channels": [8, 8, 16, 16], "output_stride": 16, "act_layer": "gelu"}
CHANGES = {
    "batch statistics and odd batches": {"encoder_options": SMOOTH},
    "a process with no wide view": TRANSFORMER,
    "unused parameters": TRANSFORMER | {"wide_batch": 0},
}


def gradients(data, out):
    """Return the sum of three steps' gradients, and the buffers, for each kind of network."""
    cohort, found = take_in(data, None, keep_examples=True), {}
    for kind, changes in CHANGES.items():
        course = make_plan(
            cohort, read_recipe("demo", 1).model_copy(update=changes), 0, None
        ).course
        network = build_network(course)
        for parameter in network.parameters():
            # Layers that start at zero would let no gradient through to the encoder.
            parameter.data += 0.02 * torch.randn_like(parameter)
        with (
            together(),
            patch.object(loop, "hardware", return_value=(torch.device("cpu"), False)),
            patch.object(Course, "steps", 3),
            patch.object(torch.nn.utils, "clip_grad_norm_"),
            patch.object(torch.optim.AdamW, "zero_grad"),
            patch.object(torch.optim.AdamW, "step"),
        ):
            loop.run_course(network, course, Path(f"{out}.{kind}.checkpoint"))
        tensors = {name: p.grad for name, p in network.named_parameters() if p.grad is not None}
        found[kind] = tensors | dict(network.named_buffers())
    return found


def faulty(arguments):
    """Run a command in which process 1 fails at step 3."""
    batch = Course.batch

    def failing(course, step, device):
        if step == 3 and os.environ["RANK"] == "1":
            raise SonotraceError("The test's own fault.")
        return batch(course, step, device)

    with patch.object(Course, "batch", failing):
        loop.SECONDS_BETWEEN_CHECKPOINTS = 0
        main(arguments)


if __name__ == "__main__":
    if sys.argv[1] == "faulty":
        faulty(sys.argv[2:])
    else:
        out = f"{sys.argv[3]}{os.environ['PMI_RANK']}"
        torch.save(gradients(sys.argv[2], out), out)
