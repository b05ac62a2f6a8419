"""The content of the structured report: a measurement report, TID 1500."""

from collections.abc import Iterator

from highdicom import sr
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from sonotrace.imaging.dicom.scope import MAKER
from sonotrace.inference.assessment import Assessment, Status
from sonotrace.lexicon.codes import CONCEPT_CODES, level_code, private_code
from sonotrace.pacs.region import polygon
from sonotrace.pacs.uids import derived_uid
from sonotrace.pacs.wording import VERSION, cautions, remarks, spoken, verdict

_SIDES = {"left": codes.CID244.Left, "right": codes.CID244.Right}
# A viewer shows these meanings, and a bare "ok" or "no mass" would reassure.
_STATUSES = {Status.OK: "assessed", Status.NO_MASS: "no mass found; cancer not excluded"}


def measurement_report(
    answer: Assessment, image: Dataset, side: str | None, tracking_uid: str
) -> sr.MeasurementReport:
    """Describe one image. Without an answer, the report holds no finding and no number."""
    group = _group(answer, image, side, tracking_uid)
    lines = [(codes.DCM.Impression, verdict(answer))]
    lines += [(codes.DCM.Comment, line) for line in (*remarks(answer), *cautions(answer.card))]
    for name, line in lines:
        # The report takes its source's character set, and only ASCII is in all of them.
        plain = line.encode("ascii", "replace").decode()
        group[0].ContentSequence.append(sr.TextContentItem(name, plain, "CONTAINS"))
    device = sr.DeviceObserverIdentifyingAttributes(derived_uid(MAKER, answer.card.id), MAKER)
    observer = sr.ObserverContext(codes.DCM.Device, device)
    return sr.MeasurementReport(
        sr.ObservationContext(observer_device_context=observer),
        codes.SCT.UltrasonographyOfBreast,
        [group],
    )


def _group(
    answer: Assessment, image: Dataset, side: str | None, tracking_uid: str
) -> sr.MeasurementsAndQualitativeEvaluations | sr.PlanarROIMeasurementsAndQualitativeEvaluations:
    frames = None if answer.frame is None else [answer.frame + 1]
    reference = image.SOPClassUID, image.SOPInstanceUID, frames
    tracking = sr.TrackingIdentifier(tracking_uid, f"{MAKER} assessment")
    algorithm = sr.AlgorithmIdentification(MAKER, VERSION, [f"model {answer.card.id}"])
    sites = [sr.FindingSite(codes.SCT.Breast, _SIDES.get(side or ""))]
    measurements = [sr.Measurement(*number) for number in _numbers(answer)]
    evaluations = [sr.QualitativeEvaluation(*pair) for pair in _coded(answer)]
    if (points := polygon(answer)) is None:
        return sr.MeasurementsAndQualitativeEvaluations(
            tracking,
            algorithm_id=algorithm,
            finding_sites=sites,
            measurements=measurements,
            qualitative_evaluations=evaluations,
            source_images=[sr.SourceImageForMeasurementGroup(*reference)],
        )
    return sr.PlanarROIMeasurementsAndQualitativeEvaluations(
        tracking,
        sr.ImageRegion("POLYLINE", points, sr.SourceImageForRegion(*reference)),
        geometric_purpose=codes.CID219.Outline if answer.contour else codes.CID219.BoundedBy,
        finding_type=codes.SCT.Mass,
        algorithm_id=algorithm,
        finding_sites=sites,
        measurements=measurements,
        qualitative_evaluations=evaluations,
    )


def _numbers(answer: Assessment) -> Iterator[tuple[Code, float, Code]]:
    if answer.probability is None:
        return
    percent = codes.UCUM.Percent
    yield codes.DCM.ProbabilityOfCancer, round(100 * answer.probability, 4), percent
    yield private_code("threshold"), round(100 * answer.card.threshold, 4), percent
    if answer.contour and answer.contour.millimetres:
        axes = codes.SCT.LongAxis, codes.SCT.ShortAxis
        for axis, length in zip(axes, answer.contour.millimetres, strict=True):
            yield axis, round(length, 1), codes.UCUM.Millimeter
    for name, reading in answer.concepts.items():
        yield private_code(f"{spoken(name)} score"), round(reading.score, 6), codes.UCUM.NoUnits


def _coded(answer: Assessment) -> Iterator[tuple[Code, Code]]:
    yield private_code("status"), private_code(_STATUSES.get(answer.status, "not assessed"))
    if answer.decision:
        yield private_code("decision"), private_code(spoken(answer.decision))
    for name, level in answer.findings.items():
        yield CONCEPT_CODES[name], level_code(name, level)
