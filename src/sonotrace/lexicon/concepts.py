"""The seven concepts, in the words of both the 2013 and the 2025 edition of BI-RADS.

The risk order is this project's, after published positive predictive values (Hong et al., AJR
2005; Yoon et al. 2016).
"""

from sonotrace.lexicon.concept import Concept, Importance


def _synonyms(spellings: dict[str, str]) -> dict[str, str]:
    return {other: level for level, others in spellings.items() for other in others.split(", ")}


_ABSENT = "no, n, none, false, 0, 0.0"
_PRESENT = "yes, y, true, 1, 1.0"

_CONCEPTS = (
    Concept(
        "shape",
        (("oval", "round", "lobulated"), ("irregular",)),
        Importance.KEY,
        _synonyms(
            {
                "oval": "ovoid, elliptical, ellipsoid",
                "round": "rounded, spherical",
                "lobulated": "macrolobulated",
                "not irregular": "regular",
            }
        ),
    ),
    Concept(
        "orientation",
        (("parallel",), ("not parallel",)),
        Importance.MIDDLE,
        _synonyms(
            {
                "parallel": "wider than tall, horizontal",
                "not parallel": "non parallel, nonparallel, antiparallel, anti parallel, "
                "taller than wide, vertical",
            }
        ),
    ),
    Concept(
        "margin",
        (("circumscribed",), ("indistinct", "microlobulated", "angular"), ("spiculated",)),
        Importance.KEY,
        _synonyms(
            {
                "circumscribed": "well circumscribed, well defined",
                "not circumscribed": "non circumscribed, noncircumscribed, uncircumscribed",
                "indistinct": "ill defined, poorly defined",
                "microlobulated": "micro lobulated",
                "angular": "angulated",
                "spiculated": "spiculate",
            }
        ),
    ),
    Concept(
        "echo_pattern",
        (
            ("anechoic",),
            ("hyperechoic", "isoechoic"),
            ("complex",),
            ("heterogeneous", "hypoechoic"),
        ),
        Importance.MIDDLE,
        _synonyms(
            {
                "complex": "complex cystic and solid, complex cystic/solid, "
                "complex solid and cystic, mixed solid and cystic, mixed cystic and solid",
                "heterogeneous": "heterogenous",
            }
        ),
    ),
    Concept(
        "posterior_features",
        (("enhancement", "none"), ("shadowing", "combined")),
        Importance.MIDDLE,
        _synonyms(
            {
                "enhancement": "posterior enhancement, acoustic enhancement, "
                "posterior acoustic enhancement",
                "none": "no, absent, no posterior features",
                "shadowing": "shadow, posterior shadowing, acoustic shadowing, "
                "posterior acoustic shadowing",
                "combined": "combined pattern, mixed",
                "enhancement or none": "no shadowing",
            }
        ),
    ),
    Concept(
        "calcifications",
        (("absent",), ("present",)),
        Importance.PERIPHERAL,
        _synonyms(
            {
                "absent": _ABSENT,
                "present": f"{_PRESENT}, in a mass, outside of a mass, intraductal, "
                "microcalcifications, macrocalcifications",
            }
        ),
    ),
    Concept(
        "halo",
        (("absent",), ("present",)),
        Importance.PERIPHERAL,
        _synonyms({"absent": _ABSENT, "present": f"{_PRESENT}, echogenic halo, echogenic rind"}),
    ),
)

CONCEPTS = {concept.name: concept for concept in _CONCEPTS}
