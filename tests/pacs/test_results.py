import subprocess
from dataclasses import replace
from io import BytesIO

import highdicom
import imagecodecs
import numpy as np
import pytest
from imaging.synthetic import region, rgb, screen
from pacs.clinic import STUDY, items, phantom, program, referred, scan
from pydicom import dcmread, uid
from skimage.draw import polygon2mask

from sonotrace.cohort.reports.structured import transcribe
from sonotrace.errors import SonotraceError
from sonotrace.imaging import UnreadableError, UnsupportedError
from sonotrace.imaging.dicom.header import silence_pydicom
from sonotrace.imaging.tags import read_tags
from sonotrace.inference.assessment import Assessment, Status
from sonotrace.inference.predictor import NO_MASS
from sonotrace.lexicon.codes import CONCEPT_CODES
from sonotrace.pacs.results import make_results
from sonotrace.pacs.source import read_source
from sonotrace.pacs.wording import verdict

MARK = (255, 200, 0)
RETIRED_ULTRASOUND = "1.2.840.10008.5.1.4.1.1.6"


@pytest.fixture
def results(predictor):
    """Return a file's report and capture, with any changes made to its assessment first."""

    def make(path, answer=None, **changes):
        answer = replace(answer or predictor.examine(path), **changes)
        return [dcmread(BytesIO(r.content)) for r in make_results(read_source(path), answer)]

    return make


def number(report, name):
    return float(items(report)[name][0].MeasuredValueSequence[0].NumericValue)


def outline(report):
    return np.reshape(items(report)["Image Region"][0].GraphicData, (-1, 2))


def words(report):
    return [element.value for element in report.iterall() if element.keyword == "TextValue"]


def test_the_report_holds_the_assessment_and_joins_the_study(predictor, results, tmp_path):
    path = scan(tmp_path / "a.dcm")
    answer, (report, capture) = predictor.assess(path), results(path)

    for result in (report, capture):
        for keyword in STUDY.keys() - {"SeriesInstanceUID", "ImageLaterality"}:
            assert result[keyword].value == STUDY[keyword]
        assert referred(result) == dcmread(path).SOPInstanceUID
        assert result.ContentQualification == "RESEARCH"
    assert len({report.SeriesInstanceUID, capture.SeriesInstanceUID, "2.25.2"}) == 3
    assert (report.VerificationFlag, report.PreliminaryFlag) == ("UNVERIFIED", "PRELIMINARY")
    assert report.ContentTemplateSequence[0].TemplateIdentifier == "1500"
    assert {"sonotrace", "0.1.0", f"model {answer.card.id}"} < set(words(report))
    assert any("For research only" in line for line in words(report))

    content = highdicom.sr.ComprehensiveSR.from_dataset(report).content
    (group,) = content.get_planar_roi_measurement_groups()
    numbers = {found.name.meaning: found.value for found in group.get_measurements()}
    coded = {found.name.meaning: found.value for found in group.get_qualitative_evaluations()}
    assert numbers["Probability of cancer"] == pytest.approx(100 * answer.probability, abs=1e-3)
    assert numbers["shape score"] == pytest.approx(answer.concepts["shape"].score, abs=1e-5)
    assert "Long axis" not in numbers
    assert (coded["Shape"].value, coded["decision"].meaning) == ("49608001", "suspicious")
    assert (group.finding_sites[0].laterality.meaning, capture.Laterality) == ("Left", "L")


def test_the_outline_and_size_are_the_masses_in_the_files_own_pixels(results, tmp_path):
    pixels, mass = phantom(suspicious=False)
    shown, truth = screen(pixels), np.pad(mass, ((70, 80), (130, 120)))
    regions = [region(130, 70, 240, 208)]
    report, capture = results(scan(tmp_path / "a", [shown], SequenceOfUltrasoundRegions=regions))

    points = outline(report)
    drawn = polygon2mask(shown.shape, points[:, ::-1] - 0.5)
    assert (points[0] == points[-1]).all()
    assert 2 * (drawn & truth).sum() / (drawn.sum() + truth.sum()) > 0.7
    extent = max(0.1 * mass.any(0).sum(), 0.2 * mass.any(1).sum())
    assert number(report, "Long axis") == pytest.approx(extent, rel=0.35)

    height, width = shown.shape
    frame = capture.pixel_array[:height, :width]
    marked = (frame == MARK).all(axis=2)
    assert (frame[~marked] == rgb(shown)[~marked]).all()
    assert np.argwhere(marked).min(0)[::-1] == pytest.approx(points.min(0), abs=1.5)
    assert np.argwhere(marked).max(0)[::-1] == pytest.approx(points.max(0), abs=1.5)
    assert capture.pixel_array[height:].any()


def test_a_loops_results_name_and_show_the_frame_that_was_assessed(results, tmp_path):
    pixels = phantom()[0]
    report, capture = results(scan(tmp_path / "a", [0 * pixels] * 3 + [pixels, 0 * pixels]))
    assert items(report)["Source"][0].ReferencedSOPSequence[0].ReferencedFrameNumber == 4
    assert capture.SourceImageSequence[0].ReferencedFrameNumber == 4
    assert (capture.pixel_array[0, :240, 0] == pixels[0]).all()
    assert any(line.startswith("frame 4 of 5") for line in words(report))


def test_of_two_panes_the_one_assessed_is_outlined_or_else_named(results, tmp_path):
    both = np.hstack([phantom(suspicious=False)[0], phantom()[0]])
    regions = [region(0, 0, 240, 208), region(240, 0, 240, 208)]
    path = scan(tmp_path / "a", [both], SequenceOfUltrasoundRegions=regions)
    assert outline(results(path)[0])[:, 0].min() >= 240

    report, _ = results(path, box=None, contour=None)
    assert "Image Region" not in items(report)
    assert any(line.startswith("pane 2 from the left") for line in words(report))


def test_without_an_answer_nothing_is_found_or_measured(predictor, results, tmp_path):
    nothing = Assessment(predictor.card, Status.NO_MASS, NO_MASS)
    no_mass, capture = results(scan(tmp_path / "a"), nothing)
    (blank,) = results(scan(tmp_path / "b", [np.zeros((200, 200), np.uint8)]))

    assert "no mass found; cancer not excluded" in words(no_mass)
    assert capture.ImageComments == "no mass found; cancer not excluded"
    assert (capture.pixel_array[:208, :240] == rgb(phantom()[0])).all()
    assert any(line.startswith("not assessed: the image is blank") for line in words(blank))
    for report in (no_mass, blank):
        assert not {"NUM", "SCOORD"} & {i.ValueType for v in items(report).values() for i in v}
        assert not {"Finding", "decision", "Shape"} & items(report).keys()


@pytest.mark.parametrize(("logit", "said"), [(-30, "<0.1%"), (30, ">99.9%")])
def test_a_probability_is_never_rounded_to_a_certainty(predictor, logit, said):
    assert said in verdict(Assessment(predictor.card, Status.OK, logit=logit))


@pytest.mark.parametrize(
    ("charset", "name"),
    [
        ("ISO_IR 100", "Müller^Zoë"),
        ("ISO_IR 144", "Иванова^Анна"),
        ("ISO_IR 192", "Wałęsa^小东"),
        ("GB18030", "Wang^XiaoDong=王^小东"),
        (["", "ISO 2022 IR 87"], "Yamada^Tarou=山田^太郎"),
        (None, "Müller"),
    ],
)
def test_a_name_keeps_its_bytes_and_its_character_set(results, tmp_path, charset, name):
    path = scan(tmp_path / "a", SpecificCharacterSet=charset, PatientName=name, PatientID=name)
    source = dcmread(path)
    for result in results(path):
        for keyword in ("PatientName", "PatientID"):
            assert result.get_item(keyword).value == source.get_item(keyword).value
        assert result.PatientName == name


@pytest.mark.filterwarnings("ignore")
def test_odd_values_are_kept_and_missing_ones_left_empty(results, tmp_path):
    silence_pydicom()
    odd = {"PatientSex": "U", "PatientBirthDate": "00000000", "StudyDate": "2024.01.02"}
    path = scan(tmp_path / "a", SOPClassUID=RETIRED_ULTRASOUND, InstanceNumber=0, **odd)
    source = dcmread(path)
    del source.PatientName, source.PatientID, source.AccessionNumber, source.StudyID
    source.save_as(path)
    for result in results(path):
        assert {keyword: result[keyword].value for keyword in odd} == odd
        assert result["PatientName"].is_empty
        assert result["ReferringPhysicianName"].is_empty
        kinds = {e.value for e in result.iterall() if e.keyword == "ReferencedSOPClassUID"}
        assert kinds == {RETIRED_ULTRASOUND}


def test_uids_follow_the_pixels_the_patient_and_the_model(predictor, results, tmp_path):
    def uids(frames=None, card=predictor.card, **tags):
        path = scan(tmp_path / "a", frames, **{"SOPInstanceUID": "2.25.3"} | tags)
        return {result.SOPInstanceUID for result in results(path, card=card)}

    first = uids()
    assert len(first) == 2
    assert all(made.is_valid for made in first)
    assert uids(syntax=uid.JPEGLSLossless, encode=imagecodecs.jpegls_encode) == first
    assert uids(syntax=uid.ImplicitVRLittleEndian, InstitutionName="Added on the way") == first
    others = (
        uids([phantom(2)[0]]),
        uids(SOPInstanceUID="2.25.4"),
        uids(PatientID="P-18"),
        uids(ImageLaterality="R"),
        uids(card=predictor.card.model_copy(update={"threshold": 0.9})),
    )
    assert len(first.union(*others)) == 12


def test_a_result_that_comes_back_in_an_export_never_teaches(results, tmp_path):
    report, capture = results(scan(tmp_path / "a"))
    for result in (report, capture):
        result.save_as(tmp_path / result.Modality)
        assert read_tags(tmp_path / result.Modality).modality not in {"SR", "US", "OT"}
    with pytest.raises(SonotraceError, match="cannot teach"):
        transcribe((tmp_path / "SR").read_bytes(), tmp_path / "SR")


@pytest.mark.parametrize("blanked", ["Manufacturer", "ImageType"])
def test_a_capture_is_never_assessed(predictor, results, tmp_path, blanked):
    _, capture = results(scan(tmp_path / "a"))
    del capture[blanked]
    capture.save_as(tmp_path / "capture")
    answer = predictor.assess(tmp_path / "capture")
    assert (answer.status, "sonotrace's results" in answer.note) == ("unsupported", True)
    with pytest.raises(UnsupportedError):
        read_source(tmp_path / "capture")


def test_an_image_with_no_study_or_no_pixels_gets_no_result(results, tmp_path):
    with pytest.raises(UnreadableError, match="no StudyInstanceUID"):
        results(scan(tmp_path / "a", StudyInstanceUID=""))
    with pytest.raises(UnreadableError, match="cut short"):
        results(scan(tmp_path / "b", PixelData=bytes(100)))


def test_real_scanners_files_get_valid_results(predictor, real_data, results, tmp_path):
    for name in ("OBXXXX1A_rle_2frame", "examples_ybr_color", "JPGLosslessP14SV1_1s_1f_8b"):
        image = dcmread(real_data / "dicom" / f"{name}.dcm")
        image.BodyPartExamined = "BREAST"
        image.save_as(tmp_path / "image")
        nothing = Assessment(predictor.card, Status.NO_MASS, NO_MASS)
        for result in (*results(tmp_path / "image"), *results(tmp_path / "image", nothing)):
            assert result.StudyInstanceUID == image.StudyInstanceUID
            assert errors(result, tmp_path) == []


def errors(result, folder):
    """Return what dciodvfy, and for a report dsrdump, find wrong."""
    result.save_as(folder / "result.dcm")

    def said(name):
        command = [program(name), folder / "result.dcm"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        return done.stderr.splitlines() + [f"Error: status {done.returncode}"] * bool(
            done.returncode
        )

    lines = said("dciodvfy")
    assert {"ComprehensiveSR", "SCImage"} & set(lines)
    found = [line for line in lines if "Error" in line]
    if result.Modality == "SR":
        found += [line for line in said("dsrdump") if "VR checker does not support" not in line]
    return found


def test_every_kind_of_result_passes_dciodvfy_and_dsrdump(predictor, results, tmp_path):
    pixels, regions = phantom()[0], [region(0, 0, 240, 208)]
    still = scan(tmp_path / "a", SequenceOfUltrasoundRegions=regions, LossyImageCompression="01")
    loop = scan(tmp_path / "b", [pixels] * 2, ImageLaterality="", PatientID="", StudyDate="")
    named = scan(tmp_path / "c", SpecificCharacterSet="ISO_IR 192", PatientName="Wałęsa^Zoë")
    made = [
        *results(still),
        *results(still, contour=None),
        *results(loop),
        *results(loop, contour=None, box=None, concepts={}),
        *results(loop, Assessment(predictor.card, Status.NO_MASS, NO_MASS)),
        *results(named),
        *results(scan(tmp_path / "d", [0 * pixels])),
    ]
    assert [errors(result, tmp_path) for result in made] == [[]] * 13

    del made[0].VerificationFlag
    assert errors(made[0], tmp_path)


def test_a_concept_that_is_not_assessed_is_in_neither_result(predictor, results, tmp_path):
    path = scan(tmp_path / "a.dcm")
    answer = predictor.examine(path)
    shape = answer.concepts["shape"]
    mute = replace(shape, concept=shape.concept.model_copy(update={"assessed": False}))
    with_it, without = results(path), results(path, concepts=answer.concepts | {"shape": mute})
    assert items(with_it[0]).keys() - items(without[0]).keys() == {CONCEPT_CODES["shape"].meaning}
    assert without[1].Rows < with_it[1].Rows
