"""How prose words the levels of each concept, beyond the lexicon's own spellings.

In these patterns a space also matches a hyphen.
"""

import re

from sonotrace.cohort.reports.marks import Kind
from sonotrace.lexicon import CONCEPTS

ANY_POSTERIOR = "any"
"""The level of "posterior features", which says something only when it is denied."""

_ACOUSTIC = r"(?:(?:posterior|post\.?|distal|retro ?tumou?ral) )?(?:acoustic(?:al)? )?"
_BRIGHT = r"(?:echogenic|hyper ?echoic|hyper ?echogenic|bright)"
_TALL, _WIDE = "(?:tall|deep|high)", "(?:wide|broad|long)"
_THAN = "than (?:it is |they are )?"
_EXCEEDS = "(?:exceeds|exceeding|(?:is )?greater than)(?: its| the)?"
_SOLID = r"(?:solid(?: and |/| )(?:part(?:ly|ially) )?cystic"
_SOLID += r"|cystic(?: and |/| )(?:part(?:ly|ially) )?solid)"
_UPTAKE = r"(?:(?:heterogene?ous|inhomogeneous|irregular) )?"

SIGNS = (
    (
        "posterior_features",
        "combined",
        rf"(?:combined|mixed) (?:pattern of )?(?=post|acoustic){_ACOUSTIC}(?:pattern|features?)"
        rf"|combined {_ACOUSTIC}pattern",
    ),
    ("posterior_features", "", r"(?:edge|lateral|refractive|refraction) (?:acoustic )?shadow\w*"),
    (
        "posterior_features",
        "",
        rf"{_UPTAKE}(?:(?:contrast|rim|peripheral|non ?mass) enhancement"
        r"|enhancement (?:after|with|following|on) (?:\w+ )?(?:contrast|ceus))",
    ),
    (
        "posterior_features",
        "shadowing",
        rf"{_ACOUSTIC}(?:shadow(?:ing|s)?|attenuation)|attenuat(?:es|ing) the (?:sound|beam)"
        r"|(?:decreased|reduced) (?:through|sound) transmission",
    ),
    (
        "posterior_features",
        "enhancement",
        rf"{_ACOUSTIC}(?:enhancement|reinforcement)"
        rf"|(?:(?:increased|enhanced) )?{_ACOUSTIC}through transmission"
        r"|(?:increased|enhanced) (?:sound|acoustic) transmission|enhances posteriorly|post\.? enh",
    ),
    (
        "posterior_features",
        ANY_POSTERIOR,
        r"(?:post(?:erior|\.)? (?:acoustic |echo )?|acoustic )"
        r"(?:features?|effects?|changes?|findings?|phenomen(?:a|on)|artifacts?|artefacts?"
        r"|acoustics|characteristics|alterations?|pattern|behaviou?r)"
        r"|posterior(?= ?[:=]|\s-| none)",
    ),
    ("calcifications", "", r"(?:skin|dermal|vascular|arterial|intraductal) calcifications?"),
    (
        "calcifications",
        "present",
        r"(?:micro ?|macro ?)?(?:calcifications?|calcs?|calcified(?: foc(?:i|us))?)"
        r"|calcific foc(?:i|us)|calcium",
    ),
    ("halo", "", r"(?:hypo ?echoic|anechoic|dark|lucent) (?:halo|rim|rind)"),
    (
        "halo",
        "present",
        rf"(?:{_BRIGHT} )?(?:halo|rind)"
        rf"|(?<!thin ){_BRIGHT} (?:rim|transition zone)",
    ),
    ("margin", "spiculated", r"spiculations?|spicules"),
    ("margin", "microlobulated", r"micro ?lobulations?"),
    ("margin", "angular", r"angulations?"),
)

_TERMS = (
    (
        "orientation",
        "not parallel",
        rf"(?:taller|deeper|higher) {_THAN}{_WIDE}r?|more {_TALL} than {_WIDE}|taller than wider"
        rf"|perpendicular|vertically(?: orient(?:at)?ed)?|height {_EXCEEDS} width",
    ),
    (
        "orientation",
        "parallel",
        rf"(?:wider|broader|longer) {_THAN}{_TALL}(?:er)?|more {_WIDE} than {_TALL}"
        rf"|horizontally(?: orient(?:at)?ed)?|parallels|width {_EXCEEDS} height",
    ),
    ("shape", "irregular", r"irregularly shaped|irreg|ir regular"),
    ("shape", "oval", r"egg shaped|elliptic|ellipsoidal"),
    ("shape", "lobulated", r"macro lobulated|lobular(?= shape| mass| in shape)"),
    ("margin", "not circumscribed", r"irregularly marginated|un circumscribed"),
    (
        "margin",
        "indistinct",
        r"(?:ill|poorly) ?(?:defined|marginated|demarcated|delineated)|in distinct",
    ),
    ("margin", "not circumscribed", r"(?:poorly|ill) circumscribed"),
    (
        "margin",
        "circumscribed",
        r"(?:well|sharply|smoothly|clearly) "
        r"(?:defined|marginated|demarcated|delineated|circumscribed|circ)|circ",
    ),
    ("margin", "spiculated", r"stellate|spic"),
    ("echo_pattern", "complex", rf"(?:(?:complex|mixed|part(?:ly|ially)),? )?{_SOLID}"),
    (
        "echo_pattern",
        "heterogeneous",
        r"mixed (?:internal )?(?:echogenicity|echo ?texture|echo pattern|echoes)"
        r"|heterogene?ously|inhomogeneous|hetero ?echoic"
        r"|mixed (?:hypo|hyper|iso)(?:echoic)? and (?:hypo|hyper|iso) ?echoic",
    ),
    ("echo_pattern", "hypoechoic", r"hypo ?(?:echoic|echogenic)|echo poor|low echogenicity|hypo"),
    ("echo_pattern", "hyperechoic", r"hyper ?(?:echoic|echogenic)|hyper"),
    ("echo_pattern", "isoechoic", r"iso ?(?:echoic|echogenic)|iso"),
    ("echo_pattern", "anechoic", r"an echoic|echo ?free|sonolucent|anechogenic"),
    # These mean nothing until `senses.py` has found what they describe.
    ("", "", r"smooth|sharp|distinct|blurred|fuzzy|obscured|mixed|combined|echogenic"),
)

NAMES = (
    ("shape", r"(?:in )?(?:shape[ds]?|form|morphology|configuration)"),
    ("margin", r"(?:in )?(?:margins?|borders?|edges?|boundar(?:y|ies))"),
    ("outline", r"(?:in )?(?:contours?|outlines?)"),
    ("orientation", r"(?:in )?(?:orientation|orient(?:at)?ed|(?:long )?axis)"),
    (
        "echo_pattern",
        r"(?:in )?(?:internal )?(?:echo ?pattern|echogenicity|echo ?texture|echo ?structure)"
        r"|echo(?= ?:)|(?<=ous )(?:(?:internal )?(?:echoes|texture))",
    ),
)


def _spellings() -> list[tuple[str, str, str]]:
    """The lexicon's adjectives, longest first. Its other entries ("yes") suit only a cell."""
    spellings = [
        (name, level, written)
        for name in ("shape", "orientation", "margin", "echo_pattern")
        for written, level in (
            {level: level for level in CONCEPTS[name].levels} | dict(CONCEPTS[name].synonyms)
        ).items()
    ]
    spellings.sort(key=lambda spelling: -len(spelling[2]))
    return [
        (name, level, re.escape(written).replace("\\ ", " ")) for name, level, written in spellings
    ]


DESCRIPTIONS = (
    *((Kind.SIGN, *sign) for sign in SIGNS),
    *((Kind.TERM, *term) for term in (*_TERMS, *_spellings())),
    *((Kind.NAME, concept, "", pattern) for concept, pattern in NAMES),
)
"""Kind, concept, level and pattern."""
