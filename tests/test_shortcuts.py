import numpy as np
import torch
from shortcuts import digest, once


def architecture(module):
    return digest(module, blanked=list(module.parameters()))


def test_an_architecture_is_all_but_its_weights():
    def network(width=3, slope=0.1):
        return torch.nn.Sequential(torch.nn.Linear(2, width), torch.nn.LeakyReLU(slope))

    assert architecture(network()) == architecture(network())
    assert len(set(map(architecture, [network(), network(width=4), network(slope=0.2)]))) == 3


def test_a_set_counts_by_its_members():
    first, second = {0, 8}, {8, 0}
    assert list(first) != list(second)
    assert digest(first) == digest(second) != digest({0})


def test_a_remembered_result_is_found_by_content_and_cannot_be_spoiled():
    calls = []
    negative = once(lambda values: calls.append(values) or -values)
    negative(np.ones(3))[:] = 0
    assert negative(np.ones(3)).tolist() == [-1, -1, -1]
    assert negative(np.arange(3.0)).tolist() == [0, -1, -2]
    assert len(calls) == 2
