"""The API's answers, as OpenAPI describes them."""

from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from sonotrace.inference.assessment import Decision, Status
from sonotrace.inference.card import ModelCard

Responses = dict[int | str, dict[str, Any]]


class Health(BaseModel):
    """The model is loaded and the service is listening."""

    status: Literal["ok"]
    model: str = Field(description="The id in the model's `model.json`.")
    notice: str


class Refusal(BaseModel):
    """Why a request was not met."""

    detail: str = Field(description="The cause, and what to do.")


class _Row(BaseModel):
    image: str = Field(description="The file's name, as it was sent.")
    status: Status
    note: str = Field(description="Why there is no answer, or what to know about it.")
    probability: float | None = Field(ge=0, le=1, description="Of malignancy, calibrated.")
    decision: Decision | None


def _refusals(causes: dict[int, str]) -> Responses:
    return {code: {"model": Refusal, "description": cause} for code, cause in causes.items()}


GUARDED = _refusals({401: "The token is missing or wrong.", 403: "The caller is refused."})
MEASURES: Responses = {200: {"content": {"text/plain": {}, "application/openmetrics-text": {}}}}


def prediction_responses(card: ModelCard) -> Responses:
    """Describe `/v1/predict`, with the concepts and levels that this model learned."""
    concepts: dict[str, Any] = {}
    for concept in card.concepts:
        risk = Field(ge=0, le=1, description=f"The risk that the classifier reads: {concept.name}.")
        concepts[concept.name] = Literal[concept.words] | None, ...
        concepts[f"{concept.name}_score"] = float | None, risk
    row = create_model(
        "Prediction",
        __base__=_Row,
        __doc__="A row of `predictions.csv`. The answers are null unless the status is `ok`.",
        **concepts,
    )
    bad_file = create_model("BadFile", __base__=(Refusal, row), __doc__="A row with no answer.")
    responses = _refusals(
        {
            400: "The form is malformed, or has more than one file.",
            408: "The upload stopped, or came too slowly.",
            413: "The upload is too large.",
            500: "The model is damaged, or the disk is full.",
            503: "The queue is full.",
        }
    )
    wait = {"description": "Seconds to wait.", "required": True, "schema": {"type": "integer"}}
    responses[503]["headers"] = {"Retry-After": wait}
    return responses | {
        200: {"model": row, "description": "The status is `ok` or `no_mass`."},
        422: {
            "model": bad_file | Refusal,
            "description": "The status is `unreadable` or `unsupported`, or the form has no file.",
        },
    }
