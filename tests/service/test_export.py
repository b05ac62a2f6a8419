import numpy as np
from imaging.synthetic import dicom, region, save
from service import bench

from sonotrace.cohort.loading import load_example
from sonotrace.cohort.reading.table import read_table
from sonotrace.cohort.tables.options import ReadOptions


def labelled(rows, folder):
    bench.write_table(folder / "cohort.csv", [row | {"label": "benign"} for row in rows])
    listing = read_table(folder / "cohort.csv", ReadOptions())
    assert not listing.findings
    return listing.cases


def test_it_holds_only_what_the_reader_said(start, picture, tmp_path):
    picture = picture.rename(picture.with_name("=1+1.png"))
    save(picture.with_name("untouched.png"), bench.scan(1))
    reader = start(picture.parent)
    scan = reader.describe(reader.upload(picture), "margin", "circumscribed")
    reader.describe(scan, "posterior_features", "none")
    (row,) = reader.export(tmp_path / "out")
    assert {column: cell for column, cell in row.items() if cell and column != "image"} == {
        "source": "'=1+1.png",
        "margin": "circumscribed",
        "posterior_features": "none",
    }
    (case,) = labelled([row], tmp_path / "out")
    assert case.image.read_bytes() == picture.read_bytes()
    assert case.descriptors.keys() == {"margin", "posterior_features"}


def test_a_box_on_a_loops_second_pane_reaches_training_as_a_box_on_that_tissue(start, tmp_path):
    frames = [np.hstack([bench.scan(at), bench.scan(9 + at)]) for at in range(3)]
    regions = [region(0, 0, 240, 200), region(240, 0, 240, 200)]
    loop = dicom(tmp_path / "loop", frames, SequenceOfUltrasoundRegions=regions, PatientID="007")
    reader = start()
    reader.point(reader.upload(loop), frame=2, box=[240 + 150, 100, 40, 40])
    (case,) = labelled(reader.export(tmp_path / "out"), tmp_path / "out")
    example, finding = load_example(case)
    assert (case.patient, case.masks, finding, example.outline) == ("007", (), None, None)
    assert np.array_equal(example.pixels, bench.scan(11))
    assert example.box == (150, 100, 40, 40)


def test_nothing_is_left_out_silently(start, picture):
    reader = start(picture.parent)
    assert "nothing to export" in reader.get("/review/export").json()["detail"]
    reader.describe(reader.listed()["a.png"], "shape", "oval")
    picture.unlink()
    assert "a.png cannot be exported" in reader.get("/review/export").json()["detail"]
