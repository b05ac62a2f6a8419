import shutil

import pytest

from sonotrace.study.code import DECISIVE, PACKAGE, code_digest


@pytest.mark.parametrize(
    ("file", "added", "trains_again"),
    [
        ("training/augmentation.py", "_DECOY_SHARE = 0.5", True),
        ("model/baselines/cem.py", "_EMBEDDING = 8", True),
        ("training/loop.py", '# A comment.\n"""A docstring."""', False),
        ("study/report.py", "FIGURE = 'other.svg'", False),
        ("evaluation/resampling.py", "DRAWS = 10", False),
    ],
)
def test_only_an_edit_to_training_changes_the_digest(file, added, trains_again, tmp_path):
    left_out = shutil.ignore_patterns("*.pyc", "*.onnx", "*.safetensors")
    copy = shutil.copytree(PACKAGE, tmp_path / "sonotrace", ignore=left_out)
    (copy / file).write_text(f"{(copy / file).read_text()}\n{added}\n")
    assert (code_digest(copy) != code_digest()) == trains_again


def test_no_decisive_file_has_moved():
    assert [pattern for pattern in DECISIVE if not any(PACKAGE.glob(pattern))] == []
