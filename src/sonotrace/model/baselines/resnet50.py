"""ResNet-50 (He et al. 2016)."""

from collections.abc import Mapping
from typing import ClassVar

from sonotrace.model.plain import Plain


class ResNet50(Plain):
    """Fine-tuned, with a linear head."""

    title = "ResNet-50"
    changes: ClassVar[Mapping[str, object]] = {
        "encoder": "resnet50.a1_in1k",
        "encoder_options": {},
        "encoder_weights": None,
        "encoder_rate": 3e-4,
        "layer_decay": 1,
    }
