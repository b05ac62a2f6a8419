"""Results by site, by scanner and by the radiologist's category."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from sonotrace.evaluation.outcomes import Outcomes
from sonotrace.evaluation.performance import Performance, performance
from sonotrace.evaluation.scored import Scored

_MOST = 20
_PATH = re.compile(r"(^|\s)[~.]*/\S|\\|/.*/")
# A shorter id, such as 7, turns up in a scanner's name by chance.
_SHORTEST_ID = 4


def subgroups(masses: Sequence[Scored], outcomes: Outcomes) -> dict[str, dict[str, Performance]]:
    """Measure each subgroup of each kind that the data records."""
    cases = [one.case for one in masses]
    ids = {case.patient for case in cases if case.patient and len(case.patient) >= _SHORTEST_ID}
    kinds = {
        "site": [case.site for case in cases],
        "scanner": [case.scanner for case in cases],
        "category": [case.birads for case in cases],
    }
    measured = {}
    for kind, values in kinds.items():
        if names := _shown_names(kind, values, ids):
            shown = np.array([names.get(v, "all others") if v else "not recorded" for v in values])
            order = [*names.values(), "all others", "not recorded"]
            measured[kind] = {
                name: performance(outcomes[shown == name]) for name in order if name in shown
            }
    return measured


def _shown_names(kind: str, values: Sequence[str | None], ids: Collection[str]) -> dict[str, str]:
    """Name the largest subgroups, withholding a name that holds a path or a patient id."""
    largest = sorted(name for name, _ in Counter(filter(None, values)).most_common(_MOST))
    return {
        name: f"{kind} {place} (name withheld)"
        if _PATH.search(name) or any(patient in name for patient in ids)
        else name
        for place, name in enumerate(largest, start=1)
    }
