"""Each example is a report, then what a reader should take from it.

An answer names each concept by its initial, and a pilcrow is a line break.
"""
# ruff: noqa: E501

import pytest

from sonotrace.cohort.reports import read_report
from sonotrace.errors import SonotraceError
from sonotrace.lexicon import CONCEPTS

KEYS = dict(zip("somepch", CONCEPTS, strict=True))


def examples(table):
    rows = [row.rsplit("=>", 1) for row in table.strip().splitlines()]
    return [(text.strip().replace("¶", "\n"), answer.strip()) for text, answer in rows]


def check(text, answer, side=None):
    cells = dict(cell.strip().split(":") for cell in answer.split(",") if cell)
    report = read_report(text, side)
    assert {name: CONCEPTS[name].write(value) for name, value in report.descriptors.items()} == {
        KEYS[key]: CONCEPTS[KEYS[key]].write(CONCEPTS[KEYS[key]].read(cell))
        for key, cell in cells.items()
    }
    assert report.phrases.keys() == report.descriptors.keys()


WORDING = """
An oval, parallel, circumscribed, hypoechoic mass with posterior enhancement. => s:oval, o:parallel, m:circumscribed, e:hypoechoic, p:enhancement
IRREGULAR TALLER-THAN-WIDE MASS WITH ILL-DEFINED MARGINS AND A THICK ECHOGENIC RIND. => s:irregular, o:not parallel, m:indistinct, h:present
Lobulated, mixed solid and cystic mass, wider than it is tall. => s:lobulated, e:complex, o:parallel
A complex cystic and solid mass with a combined posterior pattern. => e:complex, p:combined
A mass with both posterior enhancement and shadowing. => p:combined
A mass with irregular margins. => m:not circumscribed
The margins of the mass are irregular. => m:not circumscribed
The mass is irregular in shape and has angular and spiculated margins. => s:irregular, m:spiculated
A mass with irregular shape and margins. => s:irregular
A mass with irregular, spiculated margins. => m:spiculated
The mass is irregular with indistinct and microlobulated borders. => s:irregular, m:indistinct+microlobulated
A nodule of mixed echogenicity with smooth borders. => e:heterogeneous, m:circumscribed
A heterogeneous, predominantly hypoechoic mass. => e:heterogeneous+hypoechoic
An oval mass with lobulated margins. => s:oval
A mass. Its long axis is parallel to the skin. It is isoechoic to fat. => o:parallel, e:isoechoic
A mass oriented perpendicular to the chest wall, which casts a dense acoustic shadow. => o:not parallel, p:shadowing
An echogenic mass with increased through-transmission. => e:hyperechoic, p:enhancement
A hypoechoic mass with hyperechoic foci consistent with microcalcifications. => e:hypoechoic, c:present
A round mass with a thin echogenic capsule and edge shadowing. => s:round
An oval mass with an irregular thick wall and anechoic spaces. => s:oval
An irregular mass containing round calcifications. => s:irregular, c:present
An ill-defined hypoechoic area with shadowing at 2 o'clock. => m:indistinct, e:hypoechoic, p:shadowing
Simple cyst. =>
A 9 mm complex cyst. =>
An anechoic simple cyst, consistent with a benign finding. => e:anechoic
Oval hypoechoic mass, likely a fibroadenoma, with posterior enhancement. => s:oval, e:hypoechoic, p:enhancement
Mostly circumscribed mass with a focally angular margin. => m:angular
Ultrasound of the right breast shows a 12 x 8 mm well-circumscribed ovoid lesion lying parallel to the skin. => m:circumscribed, s:oval, o:parallel
The lesion is round and anechoic, and its margin is sharp. Sound transmission is unremarkable. => s:round, e:anechoic, m:circumscribed
A mass is seen at 4:00, 3 cm from the nipple. It is oval. Margins are not circumscribed (indistinct). Echotexture is heterogeneous. => s:oval, m:indistinct, e:heterogeneous
A mass surrounded by an echogenic halo. Punctate calcifications are seen within it. => h:present, c:present
A markedly hypoechoic, non-parallel mass showing spiculation. => e:hypoechoic, o:not parallel, m:spiculated
"""

FORMS = """
Shape: oval, Microcalcifications: absent, Hyperechoic halo: absent => s:oval, c:absent, h:absent
Shape: oval¶Internal calcifications: none¶Skin calcifications: present¶Parenchymal echo pattern: heterogeneous => s:oval, c:absent
Previous ultrasound: oval circumscribed mass. Current: irregular mass. => s:irregular
Shape........ oval¶Margin....... circumscribed¶Calcifications....... none => s:oval, m:circumscribed, c:absent
Shape\toval¶Calcifications\tno¶Halo   yes¶Posterior features\tnone => s:oval, c:absent, h:present, p:none
| Shape | oval |¶| Calcifications | none |¶| Halo | No | => s:oval, c:absent, h:absent
Finding: mass¶Shape: Irregular¶Margin: Not circumscribed - Spiculated, Angular¶Posterior features: No posterior features¶Calcifications: Calcifications in a mass¶Echogenic rind: Present => s:irregular, m:spiculated, p:none, c:present, h:present
Mass taller than wide w/ ill-defined borders, + shadowing, - calcs => o:not parallel, m:indistinct, p:shadowing
Shape: oval¶Orientation: parallel¶Margin: circumscribed¶Echo pattern: anechoic¶Posterior features: none¶Calcifications: no¶Halo: absent => s:oval, o:parallel, m:circumscribed, e:anechoic, p:none, c:absent, h:absent
Shape: irregular Margin: irregular Calcifications: no Halo: yes => s:irregular, m:not circumscribed, c:absent, h:present
Mass¶- Shape - round¶- Margins - angular, indistinct¶- Calcifications - in a mass¶- Posterior - combined => s:round, m:angular+indistinct, c:present, p:combined
Shape: oval¶Calcifications:¶Halo: not assessed¶Posterior features: n/a => s:oval
Shape: oval | Calcifications: none seen | Posterior features: no shadowing => s:oval, c:absent, p:no shadowing
shape=round; margin=not circumscribed; calcifications=present; echogenic rind=no => s:round, m:not circumscribed, c:present, h:absent
Shape: oval¶Calcifications: microcalcifications¶Posterior acoustic features: enhancement => s:oval, c:present, p:enhancement
Shape: [ ] oval [x] round [ ] irregular => s:round
Shape:¶oval¶Calcifications:¶none => s:oval, c:absent
Background echotexture: heterogeneous¶Mass: present¶Shape: oval¶Echogenicity: mixed¶Skin: normal¶Calcifications: absent => s:oval, e:heterogeneous, c:absent
Rt 10:00 14mm irreg hypoechoic mass, spic margins, post. shadowing, no calcs => s:irregular, e:hypoechoic, m:spiculated, p:shadowing, c:absent
mass, oval, parallel, no calcs, hypoechoic, no halo => s:oval, o:parallel, c:absent, e:hypoechoic, h:absent
oval mass¶no calcifications¶posterior shadowing => s:oval, c:absent, p:shadowing
L breast 2:00. 8 mm. Oval. Circumscribed. Hypoechoic. No posterior features. => s:oval, m:circumscribed, e:hypoechoic, p:none
Mass: shape irregular, margin indistinct, halo (+), calcs (-) => s:irregular, m:indistinct, h:present, c:absent
oval / parallel / circumscribed / no calcs / posterior enhancement => s:oval, o:parallel, m:circumscribed, c:absent, p:enhancement
There is an oval mass that is not¶parallel, with well-¶circumscribed margins and no posterior¶shadowing or¶calcifications. => s:oval, o:not parallel, m:circumscribed, p:no shadowing, c:absent
THERE IS A ROUND MASS WITH NO¶SHADOWING. IT HAS IRREGULAR¶MARGINS. => s:round, p:no shadowing, m:not circumscribed
Shape: oval¶Margin: possibly indistinct¶Calcifications: cannot be excluded¶Halo: equivocal => s:oval
"""

NEGATION = """
A mass without shadowing. => p:no shadowing
No shadowing. => p:no shadowing
A mass with no shadowing, calcifications, or echogenic halo. => p:no shadowing, c:absent, h:absent
A mass with neither posterior enhancement nor shadowing. => p:none
A mass with posterior enhancement and no shadowing. => p:enhancement
A mass with no posterior enhancement. =>
An oval mass. Calcifications are not seen. A halo is absent. => s:oval, c:absent, h:absent
An oval mass. Shadowing, halo and calcifications are absent. => s:oval, p:no shadowing, c:absent, h:absent
A mass with no calcifications but marked shadowing. => c:absent, p:shadowing
A mass, no halo, calcifications present. => h:absent, c:present
A mass with no calcifications and circumscribed margins. => c:absent, m:circumscribed
The mass does not show shadowing and is not calcified. => p:no shadowing, c:absent
The mass is not parallel and is hypoechoic. => o:not parallel, e:hypoechoic
The mass is not well defined. => m:not circumscribed
A circumscribed mass without spiculation. => m:circumscribed
A non-shadowing, noncalcified oval mass. => p:no shadowing, c:absent, s:oval
A non-tender oval mass. => s:oval
No change in the oval circumscribed mass. => s:oval, m:circumscribed
An oval mass. There is no internal vascularity or calcification. => s:oval, c:absent
An oval mass. No calcifications are seen within the mass. => s:oval, c:absent
An oval mass. No flow within the mass or calcifications. => s:oval
An oval mass with absent posterior features. => s:oval, p:none
An oval mass. No evidence of an echogenic rind. It is free of calcifications. => s:oval, h:absent, c:absent
An oval mass. Calcifications within the mass are not identified. => s:oval, c:absent
An oval mass without calcifications, with posterior enhancement. => s:oval, c:absent, p:enhancement
An oval mass. Neither calcifications nor a halo is seen. => s:oval, c:absent, h:absent
An oval mass, posterior enhancement, calcifications absent. => s:oval, p:enhancement, c:absent
The margins are circumscribed, not spiculated. => m:circumscribed
The mass is oval rather than round, with enhancement. => s:oval, p:enhancement
An oval mass. No skin thickening, duct changes or calcifications. => s:oval, c:absent
"""

HEDGING = """
Round mass, margins circumscribed vs microlobulated, shadowing unlikely. => s:round
An irregular mass that seems to shadow. Bright foci raise the possibility of calcifications. => s:irregular
Oval mass. Calcifications were looked for and not found. => s:oval
An oval mass with equivocal shadowing. => s:oval
An oval mass, equivocal shadowing, no halo. => s:oval, h:absent
An oval hypoechoic mass of uncertain nature. => s:oval, e:hypoechoic
Oval mass; I am not sure it is circumscribed. => s:oval
Oval mass. Shadowing, if any, is minimal. => s:oval
An oval mass, circumscribed except for an indistinct portion. => s:oval
An oval, possibly microlobulated, hypoechoic mass. => s:oval, e:hypoechoic
An irregular mass with possible shadowing. => s:irregular
An irregular mass. Calcifications cannot be excluded. => s:irregular
An irregular mass. Cannot exclude calcifications. => s:irregular
An irregular mass with echogenic foci that may represent calcifications. => s:irregular
An irregular mass with echogenic foci, likely calcifications, and posterior shadowing. => s:irregular, p:shadowing
A hypoechoic mass, round or oval. => e:hypoechoic
An iso- to hypoechoic oval mass. => s:oval
A probably benign oval mass. => s:oval
A suspicious irregular mass. => s:irregular
A round mass. The margins may be indistinct. There is a suggestion of a halo. => s:round
A round mass with ?calcs, shadowing? => s:round
A round mass. It is unclear whether there is shadowing. => s:round
A round mass. Posterior shadowing is equivocal. => s:round
A round mass with indistinct, possibly spiculated margins. => s:round
A round mass with no suspicious calcifications. => s:round
A round mass, not clearly circumscribed. => s:round
A hypoechoic mass with questionable shadowing and spiculated margins. => e:hypoechoic, m:spiculated
A round mass. Shadowing is difficult to assess. Calcifications may be present. => s:round
Irregular mass suspicious for carcinoma, with shadowing. => s:irregular, p:shadowing
"""

DISTRACTORS = """
Screening ultrasound in a woman with previous breast cancer. An oval mass. => s:oval
Ultrasound in 2021 showed a round mass. It was circumscribed. Today it is irregular. => s:irregular
Patient recalled from screening mammography. There is an oval mass. => s:oval
Targeted US was performed for a mass seen on mammography. At 2:00 is an oval mass. => s:oval
An oval mass with an ill-defined, thick echogenic halo. => s:oval, h:present
A mass with spiculations extending into the surrounding fat. => m:spiculated
An oval mass. Appearances are those of a fibroadenoma. => s:oval
A mass. The margins, previously circumscribed, are now irregular. => m:not circumscribed
A mass. The margins were circumscribed on the prior study but are now irregular. => m:not circumscribed
An oval mass has grown since the previous examination and has indistinct margins. => s:oval, m:indistinct
The background echotexture is heterogeneous. There is an oval mass. => s:oval
Heterogeneous background echotexture. Oval mass. => s:oval
The breast is heterogeneous. An oval mass lies within heterogeneous tissue and shows enhancement. => s:oval, p:enhancement
An irregular mass. An oval, circumscribed axillary lymph node has an echogenic hilum. It is hypoechoic. => s:irregular
An irregular mass. Axilla: round hypoechoic nodes, no calcifications. => s:irregular
An oval mass. Dilated anechoic ducts are seen. The overlying skin is irregular. => s:oval
An oval mass. The skin is normal. No calcifications. => s:oval, c:absent
An oval mass. There is shadowing from the surgical scar. => s:oval
An oval mass. Calcifications are present in the surrounding tissue. => s:oval
An oval mass. Scattered calcifications elsewhere. => s:oval
An oval mass. The marker is hyperechoic. => s:oval
Mammography shows a spiculated mass with calcifications. Ultrasound shows a hypoechoic mass. => e:hypoechoic
Mammography shows a mass. It is spiculated. On ultrasound it is oval. => s:oval
MAMMOGRAM:¶FINDINGS: Irregular mass with calcifications.¶ULTRASOUND:¶FINDINGS: Oval mass.¶IMPRESSION: Oval mass with calcifications. => s:oval
Corresponding to the spiculated mass on the mammogram, there is an oval hypoechoic mass. => s:oval, e:hypoechoic
The spiculated mass seen on mammography corresponds to an irregular hypoechoic mass. => s:irregular, e:hypoechoic
An oval hypoechoic mass corresponds to the mammographic calcifications. => s:oval, e:hypoechoic
An oval hypoechoic mass, not seen on mammography, with enhancement. => s:oval, e:hypoechoic, p:enhancement
An oval hypoechoic mass. Calcifications were seen on the mammogram. => s:oval, e:hypoechoic
The mass, previously oval and circumscribed, is now irregular. => s:irregular
The previously seen oval mass now has angular margins. => m:angular
The prior ultrasound showed an oval, parallel mass. Today the mass is irregular. => s:irregular
The mass was circumscribed on the prior study but is now indistinct. => m:indistinct
Compared with the prior ultrasound, the oval mass is unchanged. => s:oval
An oval mass (previously 8 mm) with enhancement, stable since 2019. => s:oval, p:enhancement
HISTORY: Spiculated mass excised, margins irregular.¶FINDINGS: Round mass.¶RECOMMENDATION: Biopsy if it becomes irregular. => s:round
Indication: palpable round lump. Targeted ultrasound shows an irregular mass. => s:irregular
History of lumpectomy with close surgical margins. There is an oval mass. => s:oval
At the site of the palpable lump is an oval mass with shadowing. => s:oval, p:shadowing
EXAM: Bilateral mammogram¶FINDINGS: Irregular spiculated mass. =>
No mass, shadowing or calcifications. =>
No solid or cystic mass is seen. No posterior shadowing. No calcifications. =>
No irregular, spiculated mass. Heterogeneous echotexture. =>
Normal fibroglandular tissue. No calcifications. =>
The previously seen oval mass is no longer seen. =>
An oval mass. No other masses or areas of shadowing. => s:oval
FINDINGS: An irregular mass.¶PATHOLOGY: Carcinoma with calcifications. => s:irregular
"""

SEVERAL = """
Multiple oval masses, all parallel, none with calcifications. => s:oval, o:parallel, c:absent
An oval hypoechoic mass at 2:00. An irregular hypoechoic mass with shadowing at 5:00. => e:hypoechoic
An oval mass and a second, oval, anechoic mass. => s:oval
An oval mass at 2:00 and another at 4:00. =>
Two oval circumscribed masses. => s:oval, m:circumscribed
Two hypoechoic masses. The first is oval and parallel. The second is round and parallel. => e:hypoechoic, o:parallel
There are two masses. One is oval, the other is irregular. Both are hypoechoic. Neither contains calcifications. => e:hypoechoic, c:absent
Multiple masses, the largest of which is oval. =>
Multiple anechoic cysts. There is also an irregular mass. =>
Mass 1:¶Shape: oval¶Margin: circumscribed¶Mass 2:¶Shape: round¶Margin: circumscribed => m:circumscribed
1. 8 mm, oval, parallel.¶2. 5 mm, round, parallel, anechoic. => o:parallel
FINDINGS: An oval, parallel mass.¶IMPRESSION: A hypoechoic mass, probably a fibroadenoma. => s:oval, o:parallel, e:hypoechoic
FINDINGS: An oval, parallel mass.¶IMPRESSION: Irregular mass. => o:parallel
FINDINGS: An oval, parallel mass.¶IMPRESSION:¶1. Benign-appearing mass.¶2. No adenopathy. => s:oval, o:parallel
An oval mass at 2:00. Mass measures 8 mm. The lesion is hypoechoic. Findings are consistent with a fibroadenoma. => s:oval, e:hypoechoic
An irregular mass. A simple cyst is also seen at 3:00. =>
An irregular hypoechoic mass with shadowing. Suspicious mass, biopsy recommended. => s:irregular, e:hypoechoic, p:shadowing
Right breast: oval hypoechoic mass. Left breast: round hypoechoic mass. => e:hypoechoic
"""

SIDES = """
Right breast: oval mass, no calcifications. Left breast: irregular mass. => s:irregular / s:oval, c:absent
An oval mass in the right breast and a round mass in the left breast. => s:round / s:oval
In the right breast there is an oval mass, and in the left breast there is a round mass. => s:round / s:oval
RIGHT BREAST¶No mass.¶No shadowing.¶¶LEFT BREAST¶A round mass. It is anechoic. => s:round, e:anechoic /
EXAM: Right breast ultrasound¶FINDINGS: An oval mass. => / s:oval
An oval mass. => s:oval / s:oval
Bilateral oval masses. => s:oval / s:oval
Mass 1¶Location: left breast¶Shape: oval¶Mass 2¶Location: right breast¶Shape: round => s:oval / s:round
Side: left¶Shape: oval¶Side: right¶Shape: round => s:oval / s:round
A round mass in the left breast. The contralateral breast has an oval mass. => s:round / s:oval
FINDINGS: Left: round mass. Right: oval mass.¶IMPRESSION: Hypoechoic left breast mass. Right mass is benign. => s:round, e:hypoechoic / s:oval
R 10:00 oval mass; L 2:00 irregular mass, shadowing => s:irregular, p:shadowing / s:oval
HISTORY: Left mastectomy.¶FINDINGS: An oval mass in the right breast. The left axilla is normal. => / s:oval
The left breast is normal. On the right, there is a round mass. => / s:round
"""


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        example
        for table in (WORDING, FORMS, NEGATION, HEDGING, DISTRACTORS, SEVERAL)
        for example in examples(table)
    ],
)
def test_concepts(text, answer):
    check(text, answer)


@pytest.mark.parametrize(("text", "answers"), examples(SIDES))
def test_only_the_images_side_counts(text, answers):
    for side, answer in zip(("left", "right"), answers.split("/"), strict=True):
        check(text, answer.strip(), side)


@pytest.mark.parametrize(
    ("text", "side", "category"),
    [
        ("Oval mass. BI-RADS 3.", None, "3"),
        ("ASSESSMENT: BIRADS category 4b - suspicious", None, "4B"),
        ("IMPRESSION: Mass.\nRECOMMENDATION: Biopsy.\nBI-RADS: 5", None, "5"),
        ("BI-RADS IVa", None, "4A"),
        ("BI-RADS 3, 6 month follow-up.", None, "3"),
        ("Previously BI-RADS 3. Now BI-RADS 4A.", None, "4A"),
        ("HISTORY: BI-RADS 0 screening.\nFINDINGS: Oval mass.", None, None),
        ("BI-RADS 3 or 4A", None, None),
        ("Described with BI-RADS 5th edition and BI-RADS 2025.", None, None),
        ("Right: BI-RADS 2. Left: BI-RADS 5.", "right", "2"),
        ("Right: BI-RADS 2. Left: BI-RADS 5.", None, None),
        ("Right oval mass. Left irregular mass. BI-RADS 5.", "right", None),
        ("Left irregular mass. Right breast normal. BI-RADS 5.", "left", "5"),
    ],
)
def test_category(text, side, category):
    assert read_report(text, side).birads == category


def test_phrases_hold_the_descriptors_words_and_no_others():
    report = read_report("Well-defined mass with no PRIVATE shadowing or calcifications.")
    assert report.phrases == {
        "margin": "Well-defined",
        "posterior_features": "no shadowing",
        "calcifications": "no calcifications",
    }


def test_an_unknown_side_is_refused():
    with pytest.raises(SonotraceError, match='"left" or "right"'):
        read_report("An oval mass.", "L")


INDIRECT = """
Oval mass; I do not see any shadowing, and there is nothing to suggest calcification. => s:oval, p:enhancement or none
Oval mass. We did not appreciate any halo. => s:oval, h:absent
Oval mass; unable to assess calcifications. => s:oval
Oval mass. I cannot identify calcifications. => s:oval
Oval mass which does not give rise to shadowing. => s:oval
Oval mass. No areas within the mass show calcification. => s:oval
Oval mass. Calcifications are nowhere to be seen. => s:oval, c:absent
Oval mass. Calcifications were excluded. => s:oval, c:absent
Oval mass. Calcifications 0. => s:oval, c:absent
Oval mass. The shadowing has disappeared. => s:oval, p:enhancement or none
Oval mass, missing an echogenic halo. => s:oval, h:absent
Oval mass. Limited evaluation of calcifications. => s:oval
Oval mass. Echogenic foci mimicking calcifications. => s:oval
The hypoechoic mass is irregular, correction, oval. => e:hypoechoic
The hypoechoic mass is far from oval. => e:hypoechoic
Hypoechoic mass with enhancement after contrast. => e:hypoechoic
Oval mass with heterogeneous enhancement after contrast. => s:oval
Oval mass with irregular rim enhancement. => s:oval
Hypoechoic mass, round the 3 o'clock position, parallel to the duct. => e:hypoechoic
A non-tender oval mass with shadowing. => s:oval, p:shadowing
The mass is not tender and shows shadowing. => p:shadowing
"""


@pytest.mark.parametrize(("text", "answer"), examples(INDIRECT))
def test_indirect_denials_assert_nothing(text, answer):
    check(text, answer)
