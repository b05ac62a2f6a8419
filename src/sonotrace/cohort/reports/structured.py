"""Write a DICOM structured report out as text, so that codes and prose obey one set of rules."""

import warnings
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from pathlib import Path

from pydicom import Dataset, dcmread
from pydicom.dataelem import RawDataElement
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from sonotrace.errors import SonotraceError
from sonotrace.imaging.dicom.scope import is_own_result

_DCM, _SCT, _LN = codes.DCM, codes.SCT, codes.LN

_FIELDS: tuple[tuple[Code, str, str], ...] = (
    (codes.CID6004.OvoidShapeOval, "Shape", "oval"),
    (codes.CID6004.RoundShape, "Shape", "round"),
    (codes.CID6004.Lobular, "Shape", "lobulated"),
    (codes.CID6004.Irregular, "Shape", "irregular"),
    (codes.CID6152.Parallel, "Orientation", "parallel"),
    (codes.CID6152.NotParallel, "Orientation", "not parallel"),
    (codes.CID6006.CircumscribedLesion, "Margin", "circumscribed"),
    (codes.CID6006.IndistinctLesion, "Margin", "indistinct"),
    (codes.CID6006.MicrolobulatedLesion, "Margin", "microlobulated"),
    (codes.CID6006.AngularMargins, "Margin", "angular"),
    (codes.CID6006.SpiculatedLesion, "Margin", "spiculated"),
    (codes.CID6006.ObscuredLesion, "Margin", "obscured"),
    (codes.CID6154.Anechoic, "Echo pattern", "anechoic"),
    (codes.CID6154.Hyperechoic, "Echo pattern", "hyperechoic"),
    (codes.CID6154.Isoechoic, "Echo pattern", "isoechoic"),
    (codes.CID6154.Complex, "Echo pattern", "complex"),
    (codes.CID6154.Hypoechoic, "Echo pattern", "hypoechoic"),
    (codes.CID6155.PosteriorEnhancement, "Posterior features", "enhancement"),
    (codes.CID6155.NoPosteriorAcousticFeatures, "Posterior features", "none"),
    (codes.CID6155.PosteriorShadowing, "Posterior features", "shadowing"),
    (codes.CID6155.CombinedPosteriorEnhancementAndShadowing, "Posterior features", "combined"),
    (codes.CID6153.EchogenicHalo, "Halo", "present"),
    (codes.CID6153.AbruptInterface, "Halo", "absent"),
    *((code, "Calcifications", "present") for code in codes.CID6010.concepts.values()),
)
_NOT_IN_A_MASS = (
    codes.CID6010.CalcifiedSkinOfBreast,
    codes.CID6010.CalcifiedSutureMaterial,
    codes.CID6010.VascularCalcificationRadiographicFinding,
)
_SIDES = (
    (_SCT.Left, "left"),
    (_SCT.LeftBreast, "left"),
    (_SCT.Right, "right"),
    (_SCT.RightBreast, "right"),
    (_SCT.Bilateral, "bilateral"),
    (_SCT.BothBreasts, "bilateral"),
)
_MASSES = (
    *(_SCT.Mass, _SCT.Lesion, _SCT.MammographicBreastMass, _SCT.CystOfBreast, _DCM.SolidMass),
    *(_DCM.ComplexCyst, _DCM.ComplicatedCyst, _DCM.IntracysticLesion, _DCM.ClusteredMicrocysts),
    _DCM.MassWithCalcifications,
)
_FINDINGS = (_DCM.Finding, _DCM.SingleImageFinding, _SCT.Finding)
_SUMMARIES = (
    *(_DCM.Impression, _DCM.Impressions, _LN.Impressions, _DCM.OverallAssessment),
    *(_DCM.Conclusion, _DCM.Conclusions, _LN.Conclusions),
)
_NOT_THIS_SCAN = (
    *(_DCM.History, _LN.History, _DCM.PreviousFinding, _DCM.PreviousFindings, _LN.PreviousFindings),
    *(_DCM.PreviousReports, _DCM.PriorProcedureDescriptions, _LN.PriorProcedureDescriptions),
    *(_DCM.IndicationsForProcedure, _LN.IndicationsForProcedure, _DCM.PhysicalExaminationResults),
    *(_DCM.Recommendation, _LN.Recommendations, _SCT.BreastComposition),
)
_OTHER_MODALITIES = (_SCT.Mammography, _SCT.MRIOfBreast, _DCM.Mammography)
_ULTRASOUND = (_SCT.UltrasonographyOfBreast, _SCT.DiagnosticUltrasonography)
_CERTAINTIES = (_DCM.CertaintyOfFinding, _DCM.CertaintyOfFeature)
_NO_CODE = Code("", "", "")


def transcribe(data: bytes, path: Path) -> str:
    """Return the findings and impressions of a DICOM SR file as a text report."""
    text = None
    try:
        # pydicom's warnings and errors may quote the values that they are about.
        with warnings.catch_warnings(action="ignore"):
            document = dcmread(BytesIO(data))
            if "ContentSequence" not in document or document.get("ValueType") != "CONTAINER":
                raise SonotraceError(
                    f"{path}: this DICOM file is not a structured report. "
                    "Give the study's SR file, or the report as UTF-8 text."
                )
            if is_own_result(document):
                raise SonotraceError(
                    f"{path}: sonotrace wrote this report, so it cannot teach. "
                    "Give the radiologist's."
                )
            if not _is_cut_short(document):
                text = "\n\n".join(_lines(document, count(1), "Findings:"))
    except SonotraceError:
        raise
    except Exception:  # A damaged file fails in pydicom with errors of many types.
        text = None
    if text is None:
        raise SonotraceError(f"{path}: the structured report is damaged. Export it again.")
    return text


def _is_cut_short(document: Dataset) -> bool:
    """Half a report may have lost its second mass, and pydicom reads it without complaint."""
    content = document.get_item("ContentSequence")
    return isinstance(content, RawDataElement) and len(content.value or b"") < content.length


def _code(item: Dataset, sequence: str) -> Code:
    """Return an item's code. `Code` counts a legacy SRT code as equal to its SCT successor."""
    for entry in item.get(sequence) or ():
        keywords = "CodeValue", "CodingSchemeDesignator", "CodeMeaning"
        value, scheme, meaning = (str(entry.get(keyword) or "") for keyword in keywords)
        return Code(value, "SRT" if scheme == "SNM3" else scheme, meaning)
    return _NO_CODE


def _name(item: Dataset) -> Code:
    return _code(item, "ConceptNameCodeSequence")


def _value(item: Dataset) -> Code:
    return _code(item, "ConceptCodeSequence")


def _children(item: Dataset) -> list[Dataset]:
    return list(item.get("ContentSequence") or ())


def _side(item: Dataset) -> str:
    """Return the breast named by an item's modifiers, or by theirs."""
    near = [child for child in _children(item) if _name(child) not in _FINDINGS]
    far = [other for child in near if _value(child).value for other in _children(child)]
    values = [_value(child) for child in near + far]
    sides = {side for code, side in _SIDES if code in values}
    return sides.pop() if len(sides) == 1 else "bilateral" if sides else ""


def _is_another_exam(item: Dataset) -> bool:
    procedures = [_value(c) for c in _children(item) if _name(c) == _DCM.ProcedureReported]
    other = any(procedure in _OTHER_MODALITIES for procedure in procedures)
    return other and not any(procedure in _ULTRASOUND for procedure in procedures)


def _field(item: Dataset) -> str | None:
    """Write a coded descriptor as the field of a form."""
    value = _value(item)
    if not value.value or value in _NOT_IN_A_MASS:
        return None
    for code, name, level in _FIELDS:
        if value == code:
            name = "Margin" if _name(item) in (_DCM.Margins, _DCM.Margin) else name
            doubted = any(_name(child) in _CERTAINTIES for child in _children(item))
            return f"{name}: {'possibly ' if doubted else ''}{level}."
    return None


def _lines(item: Dataset, numbers: Iterator[int], heading: str) -> Iterator[str]:
    name, value, children = _name(item), _value(item), _children(item)
    context = item.get("RelationshipType") in {"HAS OBS CONTEXT", "HAS ACQ CONTEXT"}
    if context or name in _NOT_THIS_SCAN or _is_another_exam(item):
        return
    side = _side(item)
    if name in _SUMMARIES:
        heading = "Impression:"
        yield heading
    if name == _DCM.AssessmentCategory:
        # pydicom has no BI-RADS codes. Their meanings begin with the number: "4 - Suspicious".
        yield f"{side} BI-RADS {value.meaning}."
    elif name in _FINDINGS and value.value:
        values = [_value(child) for child in children]
        is_mass = value in _MASSES or value.meaning.lower() in {"mass", "breast mass", "nodule"}
        if not is_mass or _SCT.Absent in values:
            return
        yield f"{side} mass." if heading == "Impression:" else f"{side} mass {next(numbers)}."
        if value == _DCM.MassWithCalcifications:
            yield "Calcifications: present."
    elif field := _field(item):
        yield field
    elif item.get("ValueType") == "CONTAINER":
        yield from (heading, f"{name.meaning}:", f"{side} breast:" if side else "")
        if any(map(_field, children)) and not any(_name(c) in _FINDINGS for c in children):
            yield f"{side} mass." if heading == "Impression:" else f"{side} mass {next(numbers)}."
        elif any(_name(c) in _FINDINGS and _value(c).value for c in children):
            children = _nested(children)
    elif text := item.get("TextValue"):
        label = "" if name in _FINDINGS + _SUMMARIES else f"{name.meaning}: "
        yield from (f"{label}{text}", heading)
    elif value.value and name != _DCM.ProcedureReported and value not in _NOT_IN_A_MASS:
        yield f"{name.meaning}: {value.meaning}."
    for child in children:
        yield from _lines(child, numbers, heading)


def _nested(items: list[Dataset]) -> list[Dataset]:
    """Put descriptors that stand beside a finding under it, so that they share its fate."""
    findings = [item for item in items if _name(item) in _FINDINGS and _value(item).value]
    owner, rest = findings[0], []
    for item in items:
        if _name(item) in _FINDINGS and _value(item).value:
            owner = item
        if item is not owner and _field(item):
            owner.ContentSequence = owner.get("ContentSequence") or []
            owner.ContentSequence.append(item)
        else:
            rest.append(item)
    return rest
