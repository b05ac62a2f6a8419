"""The state of an unfinished run, in one file that is replaced atomically."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn
from torch.optim import Optimizer

from sonotrace.errors import SonotraceError
from sonotrace.storage import staged_file
from sonotrace.training.team import team


def save_checkpoint(path: Path, network: nn.Module, optimiser: Optimizer, steps_done: int) -> None:
    """Write the weights and the optimiser's moments."""
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in state.items()}
    with staged_file(path) as stage:
        save_tensors(stage, tensors | {"steps": torch.tensor(steps_done)})


def restore_checkpoint(path: Path, network: nn.Module, optimiser: Optimizer) -> int:
    """Load the writer's checkpoint, if there is one, and return the number of steps done."""
    stored = team().by_writer(lambda: path.read_bytes() if path.exists() else None)
    if stored is None:
        return 0
    try:
        tensors = load(stored)
    except SafetensorError as error:
        raise SonotraceError(f"{path} is damaged. Delete it to train from the start.") from error
    network.load_state_dict({name: tensors[f"network/{name}"] for name in network.state_dict()})
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    saved = optimiser.state_dict()
    for key, value in tensors.items():
        if key.startswith("optimiser/"):
            _, index, name = key.split("/")
            # The fused optimiser takes a moment to be laid out in memory like its parameter.
            laid_out = torch.empty_like(parameters[int(index)]) if value.ndim else value.clone()
            saved["state"].setdefault(int(index), {})[name] = laid_out.copy_(value)
    optimiser.load_state_dict(saved)
    return int(tensors["steps"])


def save_tensors(path: Path, tensors: dict[str, torch.Tensor]) -> None:
    """Write safetensors, from any device and memory layout."""
    # `save_file` would make the file private, and hide a full disk in an error of its own.
    path.write_bytes(save({name: value.cpu().contiguous() for name, value in tensors.items()}))
