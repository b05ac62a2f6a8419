import io
import math

import numpy as np
import pytest
from imaging.synthetic import dicom, region, save, screen
from PIL import Image
from service import bench
from service.bench import probability, said

ROUND_THE_MASS, ROUND_THE_OTHER = [28, 48, 64, 44], [150, 100, 40, 40]


def test_the_pushes_are_the_classifiers_terms_and_add_up(start, picture):
    reader = start()
    scan = reader.describe(reader.upload(picture), "margin", "spiculated")
    shape, margin = (one for one in scan["descriptors"] if one["learned"])
    assert shape["push"] == pytest.approx(0.5 * 2 * (0.2 - 0.5))
    assert margin["push"] == pytest.approx(0.5 * 4 * (1 - 0.25))
    assert scan["base_probability"] == pytest.approx(probability(0.5, 0.25))
    total = scan["base"] + shape["push"] + margin["push"]
    assert 1 / (1 + math.exp(-total)) == pytest.approx(scan["probability"], abs=1e-12)
    assert scan["probability"] == pytest.approx(probability(margin=1))
    assert (scan["decision"], scan["own_probability"]) == (
        "suspicious",
        pytest.approx(probability()),
    )
    assert (shape["initial_level"], shape["level"]) == ("irregular", "oval or round")
    assert (shape["confidence"], margin["confidence"]) == (0.8, 0.6)


def test_the_weightiest_doubt_is_suggested_until_it_is_settled(start, picture):
    reader = start()
    scan = reader.upload(picture)
    assert scan["check"] == "margin"
    assert reader.describe(scan, "margin", "circumscribed")["check"] == "shape"
    assert reader.describe(scan, "shape", "oval")["check"] is None


def test_the_outline_lies_in_the_files_pixels_and_is_measured_in_millimetres(start, tmp_path):
    # A pixel is 0.1 mm wide and 0.2 mm tall, so the mass is 6 mm wide and 8 mm tall.
    regions = [region(130, 70, 240, 200)]
    file = dicom(tmp_path / "a", [screen(bench.scan())], SequenceOfUltrasoundRegions=regions)
    scan = start().upload(file)
    from_centre = (np.array(scan["outline"]) - (130 + 60.5, 70 + 70.5)) / (30, 20)
    assert np.hypot(*from_centre.T) == pytest.approx(1, abs=0.12)
    assert scan["size"] == "8 \N{MULTIPLICATION SIGN} 6 mm"
    assert scan["size"] in scan["finding"]


def test_the_finding_says_what_was_not_confirmed(start, picture):
    reader = start()
    assert reader.describe(reader.upload(picture), "margin", "Spiculate")["finding"] == (
        "Mass. Shape: oval or round. Margin: spiculated. Read by software and not confirmed: shape."
    )


def test_corrections_and_undo_outlast_a_restart_and_a_new_name(start, picture):
    reader = start(picture.parent)
    scan = reader.listed()["a.png"]
    reader.describe(scan, "shape", "irregular")
    reader.describe(scan, "margin", "angular")
    reader.describe(scan, "shape", None)
    assert list(picture.parent.iterdir()) == [picture]
    picture.rename(picture.with_name("b.png"))

    reader = start(picture.parent)
    scan = reader.read(reader.listed()["b.png"])
    assert scan["probability"] == pytest.approx(probability(margin=0.5))
    assert said(reader.undo(scan)) == {"shape": "irregular", "margin": "angular"}
    assert said(reader.undo(scan)) == {"shape": "irregular"}
    assert not reader.undo(scan)["undoable"]


def test_a_changed_file_does_not_inherit_an_answer(start, picture):
    reader = start(picture.parent)
    scan = reader.describe(reader.listed()["a.png"], "shape", "irregular")
    save(picture, bench.scan(mass=None))
    assert reader.read(scan)["status"] == "no_mass"
    assert not reader.read(scan)["reviewed"]


def test_what_the_model_lacks_is_kept_and_marked_as_unused(start, picture):
    reader = start()
    scan = reader.describe(reader.upload(picture), "halo", "present")
    scan = reader.describe(scan, "margin", "microlobulated")
    assert said(scan) == {"margin": "microlobulated", "halo": "present"}
    assert not any(one.get("used") for one in scan["descriptors"])
    assert scan["probability"] == pytest.approx(probability())


def test_descriptors_stay_with_their_mass_when_another_model_finds_another(start, picture):
    reader = start()
    before = reader.describe(reader.upload(picture), "shape", "irregular")
    after = start(shade=200).read(before)
    assert after["redirected"]
    assert after["box"] == pytest.approx(before["box"])
    assert after["probability"] == pytest.approx(probability(shape=1))


def test_a_box_keeps_descriptors_only_of_the_same_mass_and_is_not_measured(start, tmp_path):
    reader, regions = start(), [region(0, 0, 240, 200)]
    scan = reader.upload(dicom(tmp_path / "a", [bench.scan()], SequenceOfUltrasoundRegions=regions))
    reader.describe(scan, "shape", "irregular")
    assert said(reader.point(scan, box=ROUND_THE_MASS)) == {"shape": "irregular"}
    moved = reader.point(scan, box=ROUND_THE_OTHER)
    assert (said(moved), moved["box"]) == ({}, ROUND_THE_OTHER)
    assert moved["outline"] is moved["size"] is None
    assert said(reader.undo(scan)) == {"shape": "irregular"}


def test_the_network_looks_at_what_the_box_holds(start, tmp_path, monkeypatch):
    reader, views, look = start(), [], bench.Network.look
    large = np.asarray(Image.fromarray(bench.scan()).resize((720, 600)))
    scan = reader.upload(save(tmp_path / "a.png", screen(large)))
    monkeypatch.setattr(bench.Network, "look", lambda *call: views.append(call[1:]) or look(*call))
    reader.point(scan, box=[130 + 450, 70 + 300, 120, 120])
    ((pixels, drawn),) = views
    assert np.array_equal(pixels, large)
    assert drawn == (450, 300, 120, 120)


def test_a_box_answers_where_no_mass_was_found(start, picture):
    reader = start()
    scan = reader.upload(save(picture, bench.scan(mass=None)))
    assert (scan["probability"], scan["finding"], scan["descriptors"]) == (None, "", [])
    assert reader.point(scan, box=ROUND_THE_OTHER)["status"] == "ok"


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("pointer", {"box": [10, 10, 2, 50]}, "too small"),
        ("pointer", {"box": [10, 10, -50, -50]}, "too small"),
        ("pointer", {"box": [230, 10, 50, 50]}, "not on B-mode tissue"),
        ("pointer", {"box": [1, 1, "inf", 50]}, "malformed"),
        ("pointer", {"frame": 1}, "no frame 2"),
        ("descriptors/margin", {"level": "spiky"}, "not a BI-RADS margin"),
        ("descriptors/birads", {"level": "5"}, "not a concept"),
    ],
)
def test_a_bad_change_is_refused_and_not_kept(start, picture, path, body, cause):
    reader = start()
    scan = reader.upload(picture)
    response = reader.put(f"/review/scans/{scan['id']}/{path}", json=body)
    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert reader.read(scan) == scan


def test_any_frame_of_a_loop_can_be_shown_and_assessed(start, tmp_path):
    reader, frames = start(), [bench.scan(at, (60 + 10 * at, 60)) for at in range(5)]
    scan = reader.point(reader.upload(dicom(tmp_path / "loop", frames)), frame=4)
    assert (scan["frames"], scan["frame"]) == (5, 4)
    assert scan["box"] == pytest.approx([70, 40, 60, 40], abs=4)
    assert "calibrated for stills" in scan["note"]
    shown = reader.get(f"/review/scans/{scan['id']}/frames/3").content
    assert np.array_equal(Image.open(io.BytesIO(shown)), frames[3])


def test_a_plain_model_and_a_whole_image_model_answer_without_what_they_lack(start, picture):
    plain, whole = (start(card=card).upload(picture) for card in (bench.PLAIN, bench.WHOLE))
    assert not any(one["learned"] for one in plain["descriptors"])
    assert plain["outline"]
    assert whole["outline"] is whole["box"] is None
    assert plain["probability"] == whole["probability"] == pytest.approx(probability())


def test_the_worklist_ranks_no_answer_at_the_threshold(start, picture):
    save(picture.with_name("b.png"), bench.scan(mass=None))
    save(picture.with_name("c.png"), bench.scan(1))
    reader = start(picture.parent)
    for row in reader.listed().values():
        reader.read(row)
    reader.describe(reader.listed()["c.png"], "shape", "irregular")
    assert list(reader.listed()) == ["c.png", "b.png", "a.png"]


def test_only_an_upload_can_be_removed(start, picture, tmp_path):
    reader = start(picture.parent)
    own, uploaded = reader.listed()["a.png"], reader.upload(picture)
    assert reader.delete(f"/review/scans/{own['id']}").status_code == 422
    assert reader.delete(f"/review/scans/{uploaded['id']}").status_code == 204
    assert picture.exists()
    assert not list((tmp_path / "store" / "uploads").iterdir())


@pytest.mark.parametrize(("text", "cause"), [("{", "damaged"), ('{"format": 2}', "Upgrade")])
def test_a_review_that_cannot_be_read_is_not_ignored_or_replaced(
    start, picture, tmp_path, text, cause
):
    reader = start()
    scan = reader.describe(reader.upload(picture), "shape", "irregular")
    (record,) = (tmp_path / "store" / "reviews").iterdir()
    record.write_text(text)
    assert cause in reader.read(scan)["note"]
    assert reader.put(f"/review/scans/{scan['id']}/pointer", json={}).status_code == 422
    assert cause in reader.get("/review/export").json()["detail"]
    assert record.read_text() == text
