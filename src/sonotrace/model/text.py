"""Sentences as vectors, for the methods that anchor concepts in text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from sklearn.feature_extraction.text import HashingVectorizer
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from sonotrace.errors import SonotraceError

LETTERS = "letters"
"""An encoder that needs no download. It knows how words are spelled, and not what they mean."""

_FILES = "tokenizer.json", "onnx/model.onnx"


def embed(sentences: Sequence[str], encoder: str) -> Tensor:
    """Return unit vectors, shape (sentences, any), from `LETTERS`, a folder or a hub model."""
    if encoder == LETTERS:
        letters = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), n_features=128)
        return torch.tensor(letters.transform(sentences).toarray(), dtype=torch.float32)
    try:
        vocabulary, graph = (
            str(Path(encoder, file)) if Path(encoder).is_dir() else hf_hub_download(encoder, file)
            for file in _FILES
        )
        tokenizer = Tokenizer.from_file(vocabulary).compile()
        session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    except Exception as error:  # The hub, the tokenizer and the runtime share no narrower base.
        raise SonotraceError(
            f'The text encoder "{encoder}" could not be loaded. Set the recipe\'s text_encoder to '
            f"a model on huggingface.co, or a folder, that has {' and '.join(_FILES)}."
        ) from error
    vectors = []
    for tokens in map(tokenizer.encode, sentences):
        known = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        feed = {one.name: np.array([known[one.name]], np.int64) for one in session.get_inputs()}
        output = session.run(None, feed)[0][0]
        # An encoder gives one vector for each token, or one for the sentence.
        vectors.append(np.average(output, 0, tokens.attention_mask) if output.ndim > 1 else output)
    return F.normalize(torch.tensor(np.stack(vectors), dtype=torch.float32), dim=-1)
