"""The paper's claims, each as differences that must be positive."""

from collections.abc import Iterable, Sequence
from itertools import permutations

from sonotrace.cohort.reading.layouts import ardakani, bus_uc
from sonotrace.model.editors import EDITORS
from sonotrace.study.datasets import Roles
from sonotrace.study.measures import METRICS, SEPARATION
from sonotrace.study.tables import SHARES, Column
from sonotrace.study.variants import BASELINES, PICTURED, Variant, Variants
from sonotrace.study.verdicts import MARGIN, Claim, Difference


def paper_claims(make: Variants, roles: Roles) -> list[Claim]:
    """Return the claims, in the paper's order. One about several sets is judged on those given."""
    trace = make.trace()
    rivals = [(trace, make.method(name)) for name in BASELINES]
    source, busi, _ = (Column(data, data) for data in roles.trained)
    to_busi, to_breast = (Column(roles.source, data) for data in (roles.busi, roles.breast))
    to_uc, to_ardakani = (
        Column(roles.source, roles.external[layout.NAME]) for layout in (bus_uc, ardakani)
    )
    abroad, home = [Column(roles.source, data) for data in roles.targets], [source, busi]
    editors = {editor: make.trace(editor) for editor in EDITORS}
    attention, mlp, gate = editors["attention"], editors["mlp"], editors["gate"]
    full = {editor: make.trace(editor, full=True) for editor in EDITORS}
    hidden = [(editors[editor], full[editor]) for editor in EDITORS]
    scarce = {
        editor: [make.trace(editor, taught=share) for share in SHARES[1:]] for editor in EDITORS
    }

    def leads(
        pairs: Iterable[tuple[Variant, Variant]],
        columns: Sequence[Column],
        metrics: Iterable[str] = ("auc",),
    ) -> list[Difference]:
        return [
            Difference(*pair, column, metric)
            for pair in pairs
            for column in columns
            for metric in metrics
        ]

    def best(where: str, column: Column, *metrics: str) -> Claim:
        named = " and ".join(", ".join(METRICS[metric] for metric in metrics).rsplit(", ", 1))
        text = f"TRACE has the best {named} ({column.title})."
        return Claim(where, text, leads(rivals, [column], metrics))

    return [
        best("Table 1", source, *METRICS),
        best("Table 1", busi, *METRICS),
        best("Table 2", to_ardakani, "accuracy"),
        best("Table 2", to_uc, "auc"),
        best("Table 2", to_breast, "auc", "accuracy"),
        best("Table 2", to_busi, "accuracy"),
        Claim(
            "Table 2",
            f"TRACE's AUC is among the strongest ({to_busi.title}).",
            leads(rivals, [to_busi]),
            MARGIN,
        ),
        Claim(
            "Table 3",
            "Transfer is stable across editors.",
            leads(permutations(editors.values(), 2), abroad),
            MARGIN,
        ),
        Claim(
            "Table 3",
            "Attention is the most reliable editor: best or tied on the other domains.",
            leads([(attention, mlp), (attention, gate)], abroad),
            MARGIN,
        ),
        Claim(
            "Table 3",
            "MLP has a higher AUC than Attention on some domain.",
            leads([(mlp, attention)], abroad),
            needs=1,
        ),
        Claim(
            "Table 3",
            "Gate is competitive in accuracy.",
            leads([(gate, attention), (gate, mlp)], abroad, ["accuracy"]),
            MARGIN,
        ),
        Claim(
            "Table 4",
            "All editors do about as well.",
            leads([*permutations(editors.values(), 2), *permutations(full.values(), 2)], home),
            MARGIN,
        ),
        Claim(
            "Table 4",
            "The gain comes from teacher-guided editing: TRACE beats the direct predictor.",
            leads([(trace, make.method("direct"))], home),
        ),
        Claim(
            "Table 4",
            f"Missing improves several metrics ({source.title}).",
            leads(hidden, [source], METRICS),
            needs=2,
        ),
        Claim(
            "Table 4",
            f"Full does better than Missing ({busi.title}).",
            leads([(whole, missing) for missing, whole in hidden], [busi]),
            needs=2,
        ),
        Claim(
            "Table 5",
            "TRACE stays effective with a teacher for 50% or 20% of patients.",
            leads([(few, editors[name]) for name in EDITORS for few in scarce[name]], [source]),
            MARGIN,
        ),
        Claim(
            "Table 5",
            "Attention and Gate lose less than MLP as the teacher grows scarce.",
            [
                Difference(scarce[name][-1], scarce["mlp"][-1], source, "auc", (editors[name], mlp))
                for name in ("attention", "gate")
            ],
        ),
        Claim(
            "Table 5",
            "MLP does best when every patient has a teacher.",
            leads([(mlp, attention), (mlp, gate)], [source]),
        ),
        Claim(
            "Figure 3",
            "TRACE's features separate the classes best.",
            leads([(trace, make.method(name)) for name in PICTURED[:-1]], [source], [SEPARATION]),
        ),
    ]
