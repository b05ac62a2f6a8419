"""Which concepts and levels a model may name: only those that its teachers told apart."""

from collections import defaultdict
from collections.abc import Iterable

from sonotrace.lexicon import Concept, Descriptor, Levels

LEAST_PATIENTS = 10


def taught_levels(
    concept: Concept, lessons: Iterable[tuple[str | None, Descriptor]]
) -> tuple[tuple[str, ...], ...]:
    """Return the model's levels, from pairs of a patient and what a teacher said of them.

    A level that too few patients taught joins a tie, or else a neighbouring tier. The result is
    empty if fewer than two risks are left, as the concept would then be a free variable.
    """
    patients: dict[Levels, set[str | None]] = defaultdict(set)
    named: set[str] = set()
    for patient, descriptor in lessons:
        named |= descriptor.levels
        likeliest = max(weight for _, weight in descriptor.shares)
        for levels, weight in descriptor.shares:
            if weight == likeliest:
                patients[levels].add(patient)

    def support(group: Levels) -> int:
        return len(set().union(*(who for levels, who in patients.items() if levels <= group)))

    tiers = [[frozenset({level}) for level in tier if level in named] for tier in concept.tiers]
    tiers = [tier for tier in tiers if tier]
    for tier in tiers:
        # Where teachers did tell ties apart, one that they never named is simply not known.
        if sum(support(group) >= LEAST_PATIENTS for group in tier) > 1:
            tier[:] = filter(support, tier)
    while len(tiers) > 1:
        _, place = min((min(map(support, tier)), place) for place, tier in enumerate(tiers))
        tier = sorted(tiers[place], key=support)
        if support(tier[0]) >= LEAST_PATIENTS:
            groups = (tuple(sorted(g, key=concept.levels.index)) for tier in tiers for g in tier)
            return tuple(sorted(groups, key=lambda group: concept.levels.index(group[0])))
        if len(tier) > 1:
            tiers[place] = [tier[0] | tier[1], *tier[2:]]
            continue
        # The lowest tier is joined last, as the line above it is the one that matters most.
        neighbours = [other for other in (place - 1, place + 1) if 0 < other < len(tiers)] or [0]
        other = min(neighbours, key=lambda other: support(frozenset().union(*tiers[other])))
        first, second = sorted((place, other))
        tiers[first : second + 1] = [[frozenset().union(*tiers[first], *tiers[second])]]
    return ()
