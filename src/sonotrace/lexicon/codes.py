"""The lexicon in DICOM codes. Not imported with the package: pydicom's tables are slow to load."""

from zlib import crc32

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

PRIVATE_SCHEME = "99SONOTRACE"

CONCEPT_CODES: dict[str, Code] = {
    "shape": codes.SCT.Shape,
    "orientation": codes.DCM.Orientation,
    "margin": codes.DCM.Margins,
    "echo_pattern": codes.DCM.EchoPattern,
    "posterior_features": codes.DCM.PosteriorAcousticFeatures,
    "calcifications": codes.SCT.CalcificationOfBreast,
    "halo": codes.DCM.EchogenicHalo,
}

_PRESENCE = {"absent": codes.CID241.Absent, "present": codes.CID241.Present}
LEVEL_CODES: dict[str, dict[str, Code]] = {
    "shape": {
        "oval": codes.CID6004.OvoidShapeOval,
        "round": codes.CID6004.RoundShape,
        "lobulated": codes.CID6004.Lobular,
        "irregular": codes.CID6004.Irregular,
    },
    "orientation": {"parallel": codes.CID6152.Parallel, "not parallel": codes.CID6152.NotParallel},
    "margin": {
        "circumscribed": codes.CID6006.CircumscribedLesion,
        "indistinct": codes.CID6006.IndistinctLesion,
        "microlobulated": codes.CID6006.MicrolobulatedLesion,
        "angular": codes.CID6006.AngularMargins,
        "spiculated": codes.CID6006.SpiculatedLesion,
        "not circumscribed": codes.CID6341.NonCircumscribedMargin,
    },
    "echo_pattern": {
        "anechoic": codes.CID6154.Anechoic,
        "hyperechoic": codes.CID6154.Hyperechoic,
        "isoechoic": codes.CID6154.Isoechoic,
        "complex": codes.CID6154.Complex,
        "heterogeneous": codes.CID6343.Heterogeneous,
        "hypoechoic": codes.CID6154.Hypoechoic,
    },
    "posterior_features": {
        "enhancement": codes.CID6155.PosteriorEnhancement,
        "none": codes.CID6155.NoPosteriorAcousticFeatures,
        "shadowing": codes.CID6155.PosteriorShadowing,
        "combined": codes.CID6155.CombinedPosteriorEnhancementAndShadowing,
    },
    "calcifications": _PRESENCE,
    "halo": _PRESENCE,
}


def level_code(concept: str, word: str) -> Code:
    """Code a level, or a group such as "not irregular".

    A group with no standard code gets a private one, because any member's would say too much.
    """
    return LEVEL_CODES[concept].get(word) or private_code(word)


def private_code(meaning: str) -> Code:
    """Return this project's code for a phrase. The same phrase always has the same code."""
    return Code(f"{crc32(meaning.encode()):08X}", PRIVATE_SCHEME, meaning)
