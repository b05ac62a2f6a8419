"""A digest of the code that decides a run's answers, so that an edit to it finds no stale run."""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

# Readers of data are left out, because a run's key covers what they read.
DECISIVE = (
    *("training/*.py", "model/**/*.py", "lexicon/concept*.py", "lexicon/category.py"),
    *("imaging/view.py", "cohort/loading.py", "cohort/outlines.py", "cohort/splits.py"),
    *("inference/frames.py", "inference/predictor.py", "inference/runtime.py"),
    *("study/conduct.py", "study/datasets.py"),
)


@cache
def code_digest(package: Path = PACKAGE) -> str:
    """Equal for the same statements, whatever their comments, docstrings and layout."""
    digest = hashlib.sha256()
    for pattern in DECISIVE:
        for file in sorted(package.glob(pattern), key=Path.as_posix):
            tree = _WithoutProse().visit(ast.parse(file.read_bytes()))
            digest.update(ast.unparse(tree).encode())
    return digest.hexdigest()


class _WithoutProse(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
