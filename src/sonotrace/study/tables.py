"""What each table holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from sonotrace.model.editors import EDITORS
from sonotrace.model.methods import find_method
from sonotrace.study.datasets import DataSet, Roles
from sonotrace.study.variants import BASELINES, PICTURED, Variant, Variants, editor_title

SHARES = (1, 0.5, 0.2)
NAMES = (
    *("table1", "table2", "table3", "table4", "table5", "figure3"),
    *("editing", "losses", "zoom", "split"),
)


@dataclass(frozen=True)
class Row:
    """A variant, and the one that it is compared with."""

    title: str
    variant: Variant
    against: Variant


@dataclass(frozen=True)
class Column:
    """Where models learn, and where they are tested: on held-out folds, if the two are one."""

    trained_on: DataSet
    tested_on: DataSet

    @property
    def title(self) -> str:
        learned, tested = self.trained_on.title, self.tested_on.title
        return tested if self.trained_on is self.tested_on else f"{learned} to {tested}"

    @property
    def absent(self) -> list[str]:
        """The data sets that it needs and that were not given."""
        needed = dict.fromkeys([self.trained_on, self.tested_on])
        return [data.title for data in needed if not data.cases]


@dataclass(frozen=True)
class Table:
    """Rows by columns. Tables of a lower `urgency` number are run first.

    The one that is `pictured` is drawn instead of printed.
    """

    name: str
    title: str
    caption: str
    rows: Sequence[Row]
    columns: Sequence[Column]
    urgency: int
    pictured: bool = False


def lay_out(make: Variants, roles: Roles, own_methods: Sequence[str]) -> list[Table]:
    """Return the paper's five tables and its figure, and the tables beyond it."""
    trace = make.trace()
    source, busi, breast = (Column(data, data) for data in roles.trained)
    zero_shot = [Column(roles.source, data) for data in roles.targets]
    others = map(make.method, dict.fromkeys([*BASELINES, *own_methods]))
    methods = [
        Row("TRACE", trace, trace),
        *(Row(other.title, other, trace) for other in others if other.key != trace.key),
    ]
    editors = {editor_title(editor): editor for editor in EDITORS}

    def against_first(*variants: Variant) -> list[Row]:
        return [Row(variant.title, variant, variants[0]) for variant in variants]

    return [
        Table(
            "table1",
            "Table 1. TRACE and the baselines",
            "On held-out folds. The difference is from TRACE.",
            methods,
            [source, busi, breast],
            urgency=0,
        ),
        Table(
            "table2",
            "Table 2. Zero-shot on other data",
            "The models of Table 1, unchanged. The difference is from TRACE.",
            methods,
            zero_shot,
            urgency=0,
        ),
        Table(
            "table3",
            "Table 3. Editors across domains",
            "Zero-shot. The difference is from the recipe's own editor.",
            [Row(title, make.trace(editor), trace) for title, editor in editors.items()],
            zero_shot,
            urgency=2,
        ),
        Table(
            "table4",
            "Table 4. Full and Missing supervision",
            "Full hides none of the teacher's concepts. Its difference is from Missing.",
            [
                Row(f"{title}, {mode}", make.trace(editor, full=mode == "Full"), make.trace(editor))
                for title, editor in editors.items()
                for mode in ("Missing", "Full")
            ],
            [source, busi, breast],
            urgency=3,
        ),
        Table(
            "table5",
            "Table 5. A teacher for fewer patients",
            "The other patients keep their image, label and box, and lose their descriptors, "
            "outline and category. The difference is from 100%.",
            [
                Row(f"{title}, {share:.0%}", make.trace(editor, taught=share), make.trace(editor))
                for title, editor in editors.items()
                for share in SHARES
            ],
            [source, breast],
            urgency=5,
        ),
        Table(
            "figure3",
            "Figure 3. What each classifier reads",
            "t-SNE of one held-out fold. Separation is the mean silhouette of the two classes "
            "before t-SNE, from -1 to 1, averaged over the runs.",
            [Row(find_method(name).title, make.method(name), trace) for name in PICTURED],
            [source],
            urgency=1,
            pictured=True,
        ),
        Table(
            "editing",
            "Beyond the paper: whether editing matters",
            "The direct predictor has as many parameters as TRACE, and no editor. The difference "
            "is from TRACE.",
            against_first(trace, make.method("direct")),
            [source, busi, breast],
            urgency=1,
        ),
        Table(
            "losses",
            "Beyond the paper: each loss term",
            "The difference is from TRACE with every term.",
            against_first(trace, *map(make.without, ("initial", "edit", "consistency", "ordinal"))),
            [source, breast],
            urgency=6,
        ),
        Table(
            "zoom",
            "Beyond the paper: what zooming adds",
            "TRACE on ResNet-50, with as many views in each row. The zoomed row also learns "
            "outlines. The difference is from the whole image.",
            against_first(make.paper(zoomed=False), make.paper(zoomed=True)),
            [source],
            urgency=4,
        ),
        Table(
            "split",
            "Beyond the paper: what a random split flatters",
            "TRACE on the whole image. A random split puts copies of a scan on both sides.",
            against_first(make.split(shuffled=False), make.split(shuffled=True)),
            [Column(roles.shuffled, roles.shuffled)],
            urgency=4,
        ),
    ]
