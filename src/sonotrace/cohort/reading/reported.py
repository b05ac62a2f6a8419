"""What a case's reports add to its columns. The columns win, and a conflict is a finding."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.case import Case, Cohort, Finding
from sonotrace.cohort.reading.listing import Source
from sonotrace.cohort.reports import Report, read_report, read_report_file
from sonotrace.cohort.tables.files import is_file
from sonotrace.errors import SonotraceError
from sonotrace.lexicon import CONCEPTS, Descriptor
from sonotrace.progress import track


def with_reports(cases: Sequence[Case], sources: Mapping[Path, Sequence[Source]]) -> Cohort:
    """Read the reports that `sources` gives for each image into its case."""
    read: dict[tuple[str | Path, str | None], Report | str] = {}
    noticed: dict[tuple[str, str], list[Path]] = defaultdict(list)
    taught = []
    for case in track(cases, "Reading reports", len(cases)):
        side = case.side if case.side != "both" else None
        accounts: dict[object, list[Report]] = defaultdict(list)
        problems = []
        for source in dict.fromkeys(sources.get(case.image, ())):
            if (source.content, side) not in read:
                read[source.content, side] = _read(source, side)
            report = read[source.content, side]
            if isinstance(report, str):
                problems.append(("unreadable_report", f"{source.origin}: {report}"))
                continue
            if not report.descriptors:
                advice = "no concept was read from the report. Give them in columns instead."
                problems.append(("empty_report", f"{source.origin}: {advice}"))
            accounts[source.table or source.content].append(report)
        if accounts:
            case, conflicts = _merged(case, list(accounts.values()))
            problems += [("report_conflict", f"{case.origin}: {text}") for text in conflicts]
        for problem in problems:
            noticed[problem].append(case.image)
        taught.append(case)
    findings = (Finding(kind, text, tuple(images)) for (kind, text), images in noticed.items())
    return Cohort(tuple(taught), tuple(findings))


def _read(source: Source, side: str | None) -> Report | str:
    """Return the report, or why there is none."""
    if isinstance(source.content, Path) and not is_file(source.content):
        return "the report's file does not exist. Give its path from the table's folder."
    try:
        if isinstance(source.content, Path):
            return read_report_file(source.content, side)
        return read_report(source.content, side)
    except SonotraceError as error:
        return str(error)


def _merged(case: Case, accounts: Sequence[Sequence[Report]]) -> tuple[Case, list[str]]:
    """Each account is one report, or rows of a table of which only one may be about this mass."""
    descriptors, phrases, conflicts = dict(case.descriptors), {}, []
    for name, concept in CONCEPTS.items():
        voices = [
            rows[0]
            for rows in accounts
            if name in rows[0].descriptors
            and all(row.descriptors.get(name) == rows[0].descriptors[name] for row in rows)
        ]
        said = [voice.descriptors[name] for voice in voices]
        if not said:
            continue
        reported = " and ".join(dict.fromkeys(map(concept.write, said)))
        if column := case.descriptors.get(name):
            if any(column.levels.isdisjoint(other.levels) for other in said):
                conflicts.append(
                    f"{name} is {concept.write(column)} in the column, which is used, but "
                    f"{reported} in the report. Check both."
                )
        elif narrowest := _narrowest(said):
            descriptors[name] = narrowest
        else:
            conflicts.append(f"its reports give {name} as {reported}, so it is missing.")
        if name in descriptors and descriptors[name] in said:
            phrases[name] = voices[said.index(descriptors[name])].phrases.get(name, "")
    categories = {
        category
        for rows in accounts
        if len({row.birads for row in rows}) == 1 and (category := rows[0].birads)
    }
    if case.birads and _category([case.birads, *categories]) is None:
        conflicts.append(
            f"birads is {case.birads} in the column, which is used, but "
            f"{' and '.join(sorted(categories))} in the report. Check both."
        )
    birads = case.birads or _category(categories)
    return replace(case, descriptors=descriptors, phrases=phrases, birads=birads), conflicts


def _narrowest(said: Sequence[Descriptor]) -> Descriptor | None:
    return next((one for one in said if all(one.levels <= other.levels for other in said)), None)


def _category(said: Iterable[str]) -> str | None:
    """Return "4B" for "4" and "4B", and None for categories that disagree."""
    ordered = sorted(said, key=len)
    return ordered[-1] if ordered and all(map(ordered[-1].startswith, ordered)) else None
