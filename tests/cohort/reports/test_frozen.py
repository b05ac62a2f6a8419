"""Aggregate scores on the held-out set. Nothing here shows a report or a single failure."""

import json
from pathlib import Path

from sonotrace.cohort.reports import read_report
from sonotrace.lexicon import CONCEPTS


def tally():
    """Count reports, and the concepts read rightly, read at all and expected."""
    lines = Path(__file__).with_name("frozen.jsonl").read_text(encoding="utf-8").splitlines()
    right = read = expected = 0
    for row in map(json.loads, lines):
        wanted = {(name, CONCEPTS[name].read(cell)) for name, cell in row["expected"].items()}
        found = set(read_report(row["text"], row["side"]).descriptors.items())
        right += len(found & wanted)
        read += len(found)
        expected += len(wanted)
    return len(lines), right, read, expected


def test_precision_and_recall():
    reports, right, read, expected = tally()
    print(f"\n{reports} reports: precision {right}/{read}, recall {right}/{expected}")
    assert right / read >= 0.99
    assert right / expected >= 0.96
