import traceback

import pytest
from pydicom import Dataset, dcmread
from pydicom.dataset import FileMetaDataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code, snomed_mapping
from pydicom.uid import ComprehensiveSRStorage, ExplicitVRLittleEndian

from sonotrace.cohort.reports import Report, read_report_file
from sonotrace.cohort.reports.files import MAX_BYTES
from sonotrace.errors import SonotraceError
from sonotrace.lexicon import CONCEPTS

DCM, SCT = codes.DCM, codes.SCT
OVAL, IRREGULAR = codes.CID6004.OvoidShapeOval, codes.CID6004.Irregular


def coded(code):
    entry = Dataset()
    entry.CodeValue, entry.CodingSchemeDesignator, entry.CodeMeaning = code[:3]
    return [entry]


def item(name, value=None, *children):
    content = Dataset()
    content.RelationshipType = "CONTAINS"
    content.ConceptNameCodeSequence = coded(name)
    content.ValueType = "CONTAINER"
    if isinstance(value, str):
        content.ValueType, content.TextValue = "TEXT", value
    elif value is not None:
        content.ValueType, content.ConceptCodeSequence = "CODE", coded(value)
    if children:
        content.ContentSequence = list(children)
    return content


def mass(*children):
    return item(DCM.Finding, DCM.SolidMass, *children)


@pytest.fixture
def save(tmp_path):
    def save(*children):
        document = item(DCM.BreastImagingReport, None, *children)
        del document.RelationshipType
        document.SOPClassUID, document.SOPInstanceUID = ComprehensiveSRStorage, "1.2.3"
        document.file_meta = FileMetaDataset()
        document.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        document.save_as(tmp_path / "report.dcm", enforce_file_format=True)
        return tmp_path / "report.dcm"

    return save


def cells(path, side=None):
    descriptors = read_report_file(path, side).descriptors
    return {name: CONCEPTS[name].write(value) for name, value in descriptors.items()}


def test_text_file(tmp_path):
    path = tmp_path / "report.txt"
    path.write_bytes("Shape: oval\r\nHalo \u2013 none".encode("utf-8-sig"))
    assert cells(path) == {"shape": "oval", "halo": "absent"}


def test_coded_report(save):
    finding = mass(
        item(SCT.Shape, IRREGULAR),
        item(DCM.Orientation, DCM.NotParallel),
        item(DCM.Margins, SCT.IndistinctLesion),
        item(DCM.Margins, DCM.AngularMargins),
        item(DCM.EchoPattern, DCM.Complex),
        item(DCM.PosteriorAcousticFeatures, DCM.NoPosteriorAcousticFeatures),
        item(DCM.LesionBoundary, DCM.EchogenicHalo),
        item(DCM.CalcificationType, codes.CID6010.PunctateCalcification),
        item(DCM.AssessmentCategory, Code("4", "99LOCAL", "4C - High suspicion")),
    )
    path = save(item(DCM.Findings, None, finding))
    assert cells(path) == {
        "shape": "irregular",
        "orientation": "not parallel",
        "margin": "indistinct+angular",
        "echo_pattern": "complex",
        "posterior_features": "none",
        "calcifications": "present",
        "halo": "present",
    }
    assert read_report_file(path).birads == "4C"


@pytest.mark.parametrize(
    ("group", "name"),
    [
        (codes.CID6004, "shape"),
        (codes.CID6152, "orientation"),
        (codes.CID6154, "echo_pattern"),
        (codes.CID6155, "posterior_features"),
    ],
)
def test_each_code_of_a_context_group_is_a_different_level(save, group, name):
    values = [code._replace(meaning="x") for code in group.concepts.values()]
    levels = {cells(save(mass(item(SCT.Shape, value))))[name] for value in values}
    assert len(levels) == len(values)


def test_legacy_codes(save):
    legacy = Code(snomed_mapping["SCT"][SCT.SpiculatedLesion.value], "SRT", "x")
    assert cells(save(mass(item(DCM.Margins, legacy)))) == {"margin": "spiculated"}


def test_sides_and_several_masses(save):
    dark = item(DCM.EchoPattern, DCM.Hypoechoic)
    path = save(
        item(DCM.Findings, None, item(SCT.Laterality, SCT.Left), mass(item(SCT.Shape, OVAL), dark)),
        mass(item(SCT.Shape, IRREGULAR), dark, item(SCT.Laterality, SCT.RightBreast)),
    )
    assert cells(path) == {"echo_pattern": "hypoechoic"}
    assert cells(path, "left")["shape"] == "oval"
    assert cells(path, "right")["shape"] == "irregular"


def test_only_todays_ultrasound_of_a_mass_counts(save):
    other = item(DCM.Margins, SCT.SpiculatedLesion)
    path = save(
        item(DCM.History, "A round mass."),
        item(DCM.PreviousFindings, None, mass(other)),
        item(DCM.Findings, None, item(DCM.ProcedureReported, SCT.Mammography), mass(other)),
        item(DCM.Findings, None, item(DCM.Finding, SCT.LymphNode), other),
        item(DCM.Findings, None, mass(), item(SCT.Shape, OVAL)),
        item(DCM.Finding, SCT.LymphNode, other),
    )
    assert cells(path) == {"shape": "oval"}


def test_codes_and_text_together(save):
    path = save(
        mass(item(SCT.Shape, OVAL), item(DCM.Margins, "well defined")),
        item(DCM.Impression, "A hypoechoic mass."),
    )
    assert cells(path) == {"shape": "oval", "margin": "circumscribed", "echo_pattern": "hypoechoic"}


def test_text_only(save):
    path = save(item(DCM.Findings, None, item(DCM.Finding, "A round mass without a halo.")))
    assert cells(path) == {"shape": "round", "halo": "absent"}


def test_a_report_of_something_else_teaches_nothing(real_data):
    assert read_report_file(real_data / "dicom" / "test-SR.dcm") == Report()


def test_an_image_is_refused(real_data):
    with pytest.raises(SonotraceError, match=r"CT_small\.dcm: .* not a structured report"):
        read_report_file(real_data / "dicom" / "CT_small.dcm")


@pytest.mark.parametrize("undefined_length", [False, True])
def test_a_report_cut_short_is_refused(save, undefined_length):
    path = save(mass(item(SCT.Shape, OVAL)), mass(item(SCT.Shape, IRREGULAR)))
    document = dcmread(path)
    document["ContentSequence"].is_undefined_length = undefined_length
    document.save_as(path)
    assert read_report_file(path) == Report()
    whole = path.read_bytes()
    for length in range(132, len(whole), 23):
        path.write_bytes(whole[:length])
        with pytest.raises(SonotraceError, match=r"report\.dcm"):
            read_report_file(path)


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (None, "Check the path"),
        ("PRIVATE caf\xe9".encode("latin-1"), "Save it as UTF-8"),
        ("PRIVATE".encode("utf-16-le"), "Save it as UTF-8"),
        (b"%PDF-1.4 PRIVATE", "Save it as UTF-8"),
        (b"PRIVATE" * MAX_BYTES, "at most 1,000,000 bytes"),
    ],
    ids=["missing", "latin-1", "utf-16", "pdf", "large"],
)
def test_errors_name_the_file_and_a_remedy_but_quote_nothing(tmp_path, content, remedy):
    path = tmp_path / "report.txt"
    if content:
        path.write_bytes(content)
    with pytest.raises(SonotraceError, match=rf"report\.txt: .*{remedy}") as raised:
        read_report_file(path)
    assert "PRIVATE" not in "".join(traceback.format_exception(raised.value))
