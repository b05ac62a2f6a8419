"""The phrases round a descriptor that say what it describes, when, and how surely.

The first pattern that matches wins. A space also matches a hyphen.
"""

from sonotrace.cohort.reports.marks import Kind

ULTRASOUND = r"(?:ultraso(?:und|nograph\w+)|sonogra\w+|(?-i:USS?|USG|U/S))"
OTHER_MODALITY = r"(?:mammo(?:grams?|graphy)?|tomosynthesis|mri?|dbt|ct|pet|mmg)"

_MASS = r"(?:mass|lesion|nodule|tumou?r)"
_EXAM = rf"(?:{ULTRASOUND}|{OTHER_MODALITY}|exam\w*|stud(?:y|ies)|scans?|imaging|reports?|visit)"
_EARLIER = r"(?:prior|previous|earlier|outside|last|original|initial|baseline|old)"
_ON = r"(?:(?:on|at|by|in) (?:the |a |her |today's )?)?"
_SEEN = (
    r"(?:seen|identified|present|noted|detected|demonstrated|visuali[sz]ed|visible|evident"
    r"|observed|appreciated|found|apparent|shown|described|reported|documented)"
)
_SHOW = (
    r"(?:show|demonstrate|contain|exhibit|display|reveal|produce|cause|cast|ha[sd]|have)"
    r"(?:s|e?d|n|ing)?"
)
_BE = r"(?:(?:is|are|was|were) )?"
_NUMBER = r"\d{1,3}(?:[.,]\d{1,2})?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_GRADE = r"(?:4 ?\(?[abc](?![a-z])|[0-6]|iv ?[abc]?|vi?|i{1,3})"

IDIOMS = (
    (
        Kind.CATEGORY,
        "",
        r"(?:bi ?rads®?|(?:assessment:? )?category)"
        r"(?:[\s:=(®-]{1,3}(?:us|ultrasound|final|overall|assessment|category|cat\.?|score|is)){0,4}"
        rf"[\s:=(-]{{0,3}}(?P<grade>{_GRADE})"
        rf"(?P<range>\s?(?:/|-|or|to|vs\.?)\s?(?:bi ?rads )?{_GRADE}(?! months?))?",
    ),
    (Kind.FILLER, "", rf"{_NUMBER} ?[cm]m (?:from (?:the )?(?:nipple|skin)|c?fn|deep)"),
    (Kind.SIZE, "", rf"{_NUMBER}(?: ?(?:[cm]m)? ?(?:x|\u00d7|by) ?{_NUMBER}){{0,2}} ?[cm]m"),
    (Kind.CLOCK, "", r"\d\d?(?::[03]0(?: o'? ?clock)?| ?o'? ?(?:clock|c)|h)"),
    (
        Kind.FILLER,
        "",
        r"(?:probably|likely) (?:benign|malignant)|mass effect|not only|could (?:see|find)",
    ),
    (Kind.FILLER, "", rf"{ULTRASOUND} guid\w+|(?:areola|nipple)\w* complex|an? (?=lot|few)"),
    (Kind.PLACE, "", r"round(?= (?:the|it|its)\b)"),
    (Kind.FILLER, "", r"(?:parallel|perpendicular) (?:to|with) (?:the |a )?(?:ducts?|scar|ribs?)"),
    (Kind.AGAIN, "", r"(?:no|without) (?:significant |interval ){0,2}(?:change|growth)(?: in)?"),
    (Kind.FILLER, "", r"(?:to|with) the (?:overlying )?(?:skin(?: surface| line)?|chest wall)"),
    (
        Kind.THING,
        "",
        r"(?:surgical|resection|excision|specimen|clear|negative|positive|involved) margins?"
        r"|non ?mass(?: like)?(?: lesion| area| finding)?"
        rf"|(?:skin|dermal|axillary|nodal|sebaceous) (?:{_MASS}|cyst)(?:e?s)?",
    ),
    (
        Kind.TISSUE,
        "",
        r"(?:background|breast|parenchymal|tissue|glandular) "
        r"(?:echo ?texture|echogenicity|echo ?pattern|composition|pattern)",
    ),
    (
        Kind.TISSUE,
        "away",
        r"elsewhere|(?:in )?(?:the )?(?:remainder|rest) of|(?:in|throughout) either breast"
        r"|(?:adjacent to|next to|near|beside|outside(?: of)?|(?:separate|away|remote) from"
        rf"|(?:medial|lateral|superior|inferior) to) (?:(?:the|this|a) {_MASS}|it|this)",
    ),
    (Kind.PART, "", r"(?:mural|intracystic) nodules?|complex(?= cysts?\b)"),
    (
        Kind.UNSURE,
        "",
        rf"{_BE}(?:(?:can ?not|can't|could not) be (?:\w+ly )?(?!seen|identified)\w+"
        r"|not (?:\w+ly |well )?(?:excluded|ruled out|assess\w+|evaluat\w+|determined|stated"
        r"|recorded|reported|described|documented|specified|applicable|characteri[sz]ed|certain)"
        rf"|not (?:well|clearly|definitely|convincingly|confidently) {_SEEN}"
        r"|(?:difficult|hard|impossible) to (?!exclude)\w+|unknown|n/a|suspected|suggested"
        r"|questioned|doubtful|debatable|unlikely)|if (?:any|present)"
        r"|(?:correction|sorry|i mean|(?:scratch|strike) that)(?=,)"
        r"|(?:is|are|was|were|remains?) (?:possible|likely|probable|questionable"
        r"|indeterminate)(?! \w)|(?:may|might|could) (?:also )?be (?:present|seen)"
        rf"|{_BE}(?:possibly|probably|likely|questionably) present"
        rf"|{_BE}(?<!of )(?:uncertain|unclear|equivocal)(?! whether| if)",
    ),
    (
        Kind.ASIDE,
        "",
        rf"{_BE}(?:not|also|better|best|as|first|originally) (?:\w+ly )?{_SEEN} "
        rf"(?=previously|before|(?:on|at|by|in) (?:the )?(?:{_EARLIER}|{OTHER_MODALITY}\b))"
        r"(?:\w+)|(?:compared?|comparison(?: is made)?) (?:to|with)|since|than(?: on| in)?|unlike"
        r"|(?:unchanged|changed|increased|decreased|enlarged|grown|upgraded|downgraded) from"
        r"|(?:correspond|correlat)\w+ (?:well )?(?:to|with)(?! an? )|correlate (?:of|for)"
        r"|account(?:s|ing) for|(?:site|area|region|location) of (?:the|her|clinical|palpable)"
        r"|(?:occult|as) on|in contrast to|rather than|instead of",
    ),
    (
        Kind.RECALLED,
        "",
        rf"(?:previously|mammographically) (?:{_SEEN}|biopsied|occult)(?! as)|palpable"
        r"|mammographic(?! views?| imag| exam| eval)",
    ),
    (
        Kind.PAST,
        "",
        rf"{_ON}{_EARLIER} (?:\w+ ){{0,2}}?{_EXAM}|previously|formerly|originally|initially"
        rf"|(?:in|from) (?:{_MONTH} )?(?:\d\d?/){{0,2}}(?:19|20)\d\d|(?:history|hx) of|h/o"
        r"|(?:\w+ )(?:days?|weeks?|months?|years?) (?:ago|earlier)|last (?:year|month|time)"
        r"|at that time|used to be|prior(?! to)|previous",
    ),
    (
        Kind.MODALITY,
        "",
        rf"{_ON}(?:(?:screening|diagnostic|recent) )?(?:{OTHER_MODALITY}|mammographic(?:ally)?"
        r"|palpation|(?:physical|clinical) exam\w*|(?:histo)?pathology|histology|spot compression"
        r"|(?:mlo|cc|magnification) views?)|clinically",
    ),
    (Kind.NOW, "", rf"{_ON}{ULTRASOUND}|now|today(?:'s)?|current(?:ly)?|this {_EXAM}"),
    (
        Kind.ABSENT,
        "",
        rf"{_BE}(?:(?:not|no longer) {_SEEN}|absent|lacking|neg(?:ative)?(?! for)|nil)"
        r"|(?:can ?not|could not) be (?:seen|identified)|(?:has |have )?resolved"
        r"|(?:has |have )?(?:disappeared|vanished)|(?:is|are|was|were|been) (?:excluded|ruled out)"
        rf"|{_BE}nowhere to be {_SEEN}|(?:0|zero)(?=\s?(?:[,;|]|\.?$))"
        rf"|none(?! of| with\b| {_SHOW}\b(?! ?:))"
        r"|no(?=\s?(?:[,.;|)]|$))",
    ),
    (Kind.NO, "all", rf"(?:neither|none)(?: {_MASS}| of (?:them|which|the \w+))? (?:{_SHOW}|with)"),
    (
        Kind.POSSIBLE,
        "list",
        r"(?:no|without) (?:definite|definitive|convincing|obvious|suspicious|new|additional"
        r"|other|further|clear|malignant)|to (?:suggest|indicate)"
        r"|(?:mimick|simulat|resembl)ing|(?:mimic|simulate|resemble)s|art[ie]factual"
        r"|(?:limit|preclud|hamper)\w+ (?:the )?(?:evaluation|assessment) (?:of|for)",
    ),
    (
        Kind.NO,
        "",
        rf"(?:not|n't|\w+n't|no longer|nor does it|fails? to) (?:appear to )?{_SHOW}"
        r"|(?:not|\w+n't) (?:see|identify|find|detect|appreciate|observe)"
        r"|not (?:associated with|accompanied by|surrounded by)|negative for|w/o|without|no"
        r"(?! longer)|neither|(?:absence|lack|free|devoid|loss) of|lacks?|sans|zero"
        r"|missing(?= an? )",
    ),
    (Kind.IF, "", r"not (?:sure|convinced|think|believe|possible to)|unsure|doubt"),
    (
        Kind.IF,
        "",
        r"unable to|can ?not|nothing|nowhere|too \w+ (?:to|for)",
    ),
    (Kind.MAYBE, "", r"not (?:[a-z]+ly|quite)|far from|anything but|hardly|scarcely|barely"),
    (Kind.NOT, "", r"not|non(?=calcified|shadowing)|un(?=calcified)|non|no longer|\w+n't|never"),
)
"""Phrases that must be tried before the descriptors inside them."""

GRAMMAR = (
    (Kind.MASS, "label", rf"(?:{_MASS}|finding|cyst) (?:#|no\.? ?|number )?(?:\d\d?|(?-i:[A-D]))"
     r"(?![.,:]\d| ?(?:[cm]m|x|o'? ?clock))"),
    (Kind.MASS, "plural", rf"(?:either|each|neither) {_MASS}|masses|(?:lesion|nodule|tumou?r"
     r"|(?:micro)?cyst|fibroadenoma)s|fibroadenomata"),
    (Kind.MASS, "", rf"{_MASS}|cyst|fibroadenoma|papilloma|carcinoma|cancer|lipoma|hamartoma"),
    (Kind.AREA, "", r"area|region|structure|abnormality|finding|lump|focus|correlate|formation"),
    (Kind.THING, "", r"(?:lymph )?nodes?|(?-i:LNs?)|(?:lymph)?adenopathy|axillae?|axillary(?! tail)"
     r"|ducts?|ductal|ectasia|implants?|scar\w*|seroma|ha?ematoma|collection|clip|cavity"),
    (Kind.TISSUE, "", r"skin|parenchyma|tissues?|background|fat|muscle|nipple|ribs?|chest wall"
     r"|ligaments?|stroma|dermis|fascia|breasts? (?:is|are)(?! an? )"),
    (Kind.PART, "", r"foci|sept(?:a|um|ations?)|(?:pseudo)?capsule|walls?|components?|debris|areas"
     r"|spaces?|portions?|cent(?:er|re)|hil(?:um|us)|cortex|vessels?|vascularity|flow|echoes"
     r"|contents?|material|specks?|spots?|rim|bands?|fluid|thickening|distortion|stiffness"),
    (Kind.IF, "", r"if|whether|(?:evaluate|assess|look|check)\w* for|rule out|r/o|exclude"),
    (Kind.POSSIBLE, "", r"possible|probable|questionable|question of|suggestion of|hint of|query"
     r"|(?:suspicious|concerning|worrisome) (?:for|of)|suggest(?:ive of|ing|s)|presumed|borderline"
     rf"|(?:may|might|could)(?: also)?(?: be| {_SHOW}| represent| reflect)?|indeterminate for"
     rf"|(?:appears?|seems?|thought|felt) to (?:be|{_SHOW}|represent)|(?:seems?|appears?) to|seems?"
     r"|apparent|(?:possibility|question|concern|impression) (?:of|for)"
     r"|(?:likely|probably|possibly) (?:represent|reflect)\w*|suspicion (?:of|for)"),
    (Kind.MAYBE, "", r"possibly|probably|likely|perhaps|maybe|questionably|equivocally|apparently"
     r"|presumably|arguably|seemingly|nearly|almost|near(?= \w+echoic)|relatively|fairly|less"
     r"|(?:part(?:ial)?ly|mostly|largely|predominantly|mainly|incompletely)"
     r"(?= (?:well|circ|smooth|anechoic))"),
    (Kind.SAME, "", r"(?:consistent|compatible|in keeping) with|represent(?:s|ing)?|differential"
     r"|(?:typical|characteristic|diagnostic) (?:of|for)|(?:correspond|correlat)\w+ (?:to|with)"
     r"|favou?r(?:s|ed|ing)?|(?:this|it|which) (?:is|was)(?= an? )|(?:biopsy )?proven"
     r"|those of|looks like"),
    (Kind.PRESENT, "", rf"{_SEEN}|yes|positive|pos"),
    (Kind.AGAIN, "", r"again|unchanged|stable|re ?demonstrat\w+|persist\w+"),
    (Kind.ADVICE, "", r"recommend\w*|advised?|follow up"),
    (Kind.VERB, "there", r"there (?:is|are|was|were)"),
    (Kind.VERB, "present", r"is|are|appears?|remains?|measures?|lies|becomes?"),
    (Kind.VERB, "", r"was|were|appeared|measured|measuring|located|situated|become|became"),
    (Kind.HAS, "", rf"with|w/|{_SHOW}|having|demonstrating|causing|producing|surrounded by"),
    (Kind.PLACE, "", r"(?:with)?in|inside|at|from|to(?! (?:hyp|iso|an ?echoic|oval|round|ovoid))"
     r"|against|behind|beneath|below|under|into|near|along|around|abut\w+|throughout|amid|on"),
    (Kind.ALL, "", r"both(?! breasts| (?:post|acoustic|shadow|enhanc|solid|cystic))|they|their"
     r"|these|each|all(?= (?:are|have|show|of|three|four|masses|lesions))"),
    (Kind.SIDE, "left", r"left|lt|(?-i:L)"),
    (Kind.SIDE, "right", r"right|rt|(?-i:R)"),
    (Kind.SIDE, "both", r"bilateral(?:ly)?|both breasts"),
    (Kind.SIDE, "opposite", r"contralateral(?:ly)?|(?:other|opposite) (?:breast|side)"),
    (Kind.LABEL, "1", r"first|1st|former|one(?! of| or)"),
    (Kind.LABEL, "2", r"second(?! look)|2nd|latter"),
    (Kind.LABEL, "3", r"third|3rd"),
    (Kind.LABEL, "large", r"larger|largest|dominant|index"),
    (Kind.LABEL, "small", r"smaller|smallest|other"),
    (Kind.ANOTHER, "", r"another|additional(?:ly)?|also|separate(?:ly)?|satellite|adjacent|further"
     r"|similar|in addition|nearby|incidental(?:ly)?"),
    (Kind.COUNT, "2", r"two|2|pair of"),
    (Kind.COUNT, "3", r"three|3"),
    (Kind.A, "", r"an?"),
    (Kind.THE, "", r"the|this|its?|known"),
    (Kind.BREAK, "", r"but|however|whereas|while|(?:al)?though|except|yet|apart from"),
    (Kind.AND, "", r"and|plus|as well as"),
    (Kind.OR, "", r"n?or|versus|vs|to"),
    (Kind.FILLER, "degree", r"marked|mild|dense|strong|some|slight|faint|minimal|prominent|thick"
     r"|few|several|multiple|punctate|coarse|tiny|fine|subtle|moderate|focal|intense"),
    (Kind.FILLER, "", r"[a-z]{3,20}ly|of|breast|solid|internal|associated|any|evidence|which|that"
     r"|overall|appearance|appearing|very|somewhat|quite|as|be|been|does|do|small|large|new"
     r"|just|over|where|when|here|too|anterior|centered|centred|lying|sitting|position|lie"
     r"|significant|posterior|acoustic|relative|avascular|homogene?ous|otherwise|part|size|\d+"),
)  # fmt: skip

PUNCTUATION = (
    (Kind.ABSENT, "", r"\([-\u2212]\)|-ve\b|(?<=\w)\s?-(?=\s?(?:[,;.]|$))"),
    (Kind.PRESENT, "", r"\(\+\)|\+ve\b|\+(?=\s?(?:[,;.]|$))"),
    (Kind.MAYBE, "", r"\+/-|±|\?(?=\w)|(?<=\s)\?(?=\s\w)"),
    (Kind.MAYBE, "", r"(?<=[,;])\s?-(?=\s?(?:calc|micro|shadow|halo|post))"),
    (Kind.UNSURE, "", r"\(\?\)|\?"),
    (Kind.COLON, "", r"[:=]|\s-{1,2}\s"),
    (Kind.BREAK, "", r"[;|]"),
    (Kind.COMMA, "", r"[,()]|\s/\s"),
    (Kind.AND, "", r"[&+]"),
    (Kind.OR, "", r"/"),
)
