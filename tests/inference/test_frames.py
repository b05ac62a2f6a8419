import pytest

from sonotrace.inference.assessment import Assessment, Status
from sonotrace.inference.frames import Sighting, combine


def seen(logit, frame=0, frames=1, clarity=0.9):
    status = Status.NO_MASS if logit is None else Status.OK
    return Sighting(frame, frames, Assessment(None, status, logit=logit), clarity)


def test_the_most_suspicious_pane_speaks():
    answer = combine([seen(None), seen(2), seen(-1)])
    assert (answer.logit, answer.note) == (2, "the most suspicious of 3 panes")


@pytest.mark.parametrize("length", [5, 21])
def test_one_odd_frame_does_not_speak_for_a_loop(length):
    answer = combine([seen(5 if n == 3 else -2, n, length) for n in range(length)])
    assert answer.logit == -2
    assert f"frame {answer.frame + 1} of {length}" in answer.note
    assert "calibrated for stills" in answer.note


def test_frames_that_barely_show_the_mass_do_not_dilute_it():
    frames = [(None, 0), (None, 0), (-3, 0.3), (-2, 0.4), (2, 0.9), (3, 0.95), (1, 0.8), (-3, 0.3)]
    answer = combine([seen(logit, n, 8, clarity) for n, (logit, clarity) in enumerate(frames)])
    assert (answer.logit, answer.frame) == (2, 4)


def test_a_loop_without_a_mass_has_no_answer():
    assert combine([seen(None, n, 2) for n in range(2)]).status is Status.NO_MASS
