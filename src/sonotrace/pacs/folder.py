"""`predict --dicom-out`: results as files in a folder."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from sonotrace.errors import SonotraceError
from sonotrace.imaging import UnreadableError, UnsupportedError
from sonotrace.inference.assessment import Assessment
from sonotrace.inference.predictor import Predictor
from sonotrace.pacs.results import Result, make_results
from sonotrace.pacs.source import read_source
from sonotrace.parallel import in_parallel
from sonotrace.progress import count, log
from sonotrace.storage import claim_folder, staged_file


class ResultFolder:
    """A folder that gains results. One that is there already is kept, unless `overwrite`."""

    def __init__(self, folder: Path, *, overwrite: bool) -> None:
        try:
            claim_folder(folder, (), overwrite=overwrite)
        except SonotraceError as error:
            raise SonotraceError(str(error).replace(" --out", " --dicom-out")) from None
        # Results name the patient. Any later, and a table inside would make the folder open to all.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder, self._overwrite = folder, overwrite

    def assess_all(self, predictor: Predictor, files: Iterable[Path]) -> Iterator[Assessment]:
        """Do as `Predictor.assess_all` does, and write each file's results on the way."""

        def assess(file: Path) -> tuple[Assessment, list[Result] | str]:
            answer = predictor.examine(file)
            try:
                return answer, make_results(read_source(file), answer)
            except (UnreadableError, UnsupportedError) as error:
                return answer, str(error)

        written = 0
        reasons: Counter[str] = Counter()
        for answer, results in in_parallel(assess, files):
            if isinstance(results, str):
                reasons[results] += 1
            else:
                written += sum(map(self._write, results))
            yield answer
        for reason, number in reasons.items():
            log.warning("No DICOM result for %s: %s.", count(number, "file"), reason)
        log.info("Added %s to %s.", count(written, "DICOM file"), self._folder)

    def _write(self, result: Result) -> bool:
        path = self._folder / result.name
        if path.exists() and not self._overwrite:
            return False
        with staged_file(path) as stage:
            stage.write_bytes(result.content)
        return True
