"""From a look to its `Assessment`, as a graph can hold it. Without `ok`, every answer is empty."""

# mypy: allow-untyped-defs, allow-untyped-calls

import math

from sonotrace.inference.assessment import Status
from sonotrace.inference.portable.script import DOUBLE, FLOAT, INT64, op, script
from sonotrace.inference.runtime import LEAST_ULTRASOUND

STATUSES = (Status.OK, Status.NO_MASS, Status.UNSUPPORTED)
_OK, _NO_MASS, _UNSUPPORTED = range(len(STATUSES))
_NAN = math.nan


@script
def judge(b_mode, ultrasound, confidence, least, logit):
    """Return the status's place in `STATUSES`, and whether that is `ok`."""
    supported = (
        b_mode & (ultrasound >= LEAST_ULTRASOUND) & op.Not(op.IsNaN(logit) | op.IsInf(logit))
    )
    status = op.Where(supported, op.Where(confidence >= least, _OK, _NO_MASS), _UNSUPPORTED)
    return status, status == _OK


@script
def calibrate(logit, slope, intercept):
    """Return the log-odds, in the precision in which the threshold was set."""
    return slope * op.Cast(logit, to=DOUBLE) + intercept


@script
def decide(answered, log_odds, threshold, decisions):
    """Return the probability, and one of `decisions`: none, below the threshold, suspicious."""
    probability = (op.Tanh(log_odds / 2) + 1) / 2
    side = op.Where(answered, op.Cast(probability >= threshold, to=INT64) + 1, 0)
    return op.Where(answered, op.Cast(probability, to=FLOAT), _NAN), op.Gather(decisions, side)


@script
def describe(answered, edited, risks, words):
    """Return each concept's score and level, as `ConceptReading` has them.

    `edited` and `risks` have shape (concepts, levels). `words` has an empty word before those.
    """
    scores = op.ReduceSum(edited * risks, [1], keepdims=0)
    no_higher = op.Cast(op.Unsqueeze(risks, [2]) >= op.Unsqueeze(risks, [1]), to=FLOAT)
    reached = op.ReduceSum(no_higher * op.Unsqueeze(edited, [1]), [2], keepdims=0)
    median = op.ReduceMin(op.Where(reached >= 0.5, risks, 1.0), [1])
    likeliest = op.ArgMax(op.Where(risks == median, edited, -1.0), axis=1)
    levels = op.GatherElements(words, op.Where(answered, likeliest + 1, 0), axis=1)
    return op.Where(answered, scores, _NAN), op.Squeeze(levels, [1])


@script
def place(answered, box, tissue, origin):
    """Return the part of a box that is on the tissue, in the pixels of the frame."""
    size, corner = op.Cast(op.Shape(tissue)[::-1], to=FLOAT), op.Cast(origin[::-1], to=FLOAT)
    start = op.Min(op.Relu(box[:2]), size)
    end = op.Min(op.Relu(box[:2] + box[2:]), size)
    return op.Where(answered, op.Concat(start + corner, end - start, axis=0), _NAN)
