"""qseg segment"""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from qseg_bench.cli.optimum import Grey
from qseg_bench.cli.running import parse_changes
from qseg_bench.core.errors import ConfigError, DataError, QsegError
from qseg_bench.core.runtime.activity import doing


def _targets(image: Path, out: Path) -> dict[Path, Path]:
    """Where each input's labels go."""
    from qseg_bench.io.dicom import is_series
    from qseg_bench.io.files import images_by_name, stem
    from qseg_bench.report.label_files import LABEL_SUFFIXES, suffix_of

    if out.resolve() == image.resolve():
        raise ConfigError(f"--out: {out} is the input")
    if blocking := next((parent for parent in out.parents if parent.is_file()), None):
        raise ConfigError(f"--out: {blocking} is a file, not a folder")
    if not image.is_dir() or is_series(image):
        if out.is_dir():
            return {image: out / f"{stem(image.absolute())}_labels"}
        if not suffix_of(out):
            raise ConfigError(f"--out: {out} should end in one of {' '.join(LABEL_SUFFIXES)}")
        return {image: out}
    if out.is_file() or suffix_of(out):
        raise ConfigError(f"--out: {image} is a folder of images, so name a folder")
    images = [path for path in images_by_name(image).values() if path.resolve() != out.resolve()]
    if not images:
        raise DataError(f"{image}: the folder holds no image")
    for inner in images:
        if inner.name.lower() == "images" and inner.is_dir() and not is_series(inner):
            raise ConfigError(f"{image}: is a dataset's folder; to segment its scans, give {inner}")
    return {path: out / stem(path) for path in images}


@contextmanager
def _ended_by_ctrl_c() -> Iterator[None]:
    """Let the system end this process, since a plugin's compiled code does not notice Ctrl-C."""
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def segment(
    image: Annotated[Path, Argument(help="A file, a DICOM series' folder, or a folder of either.")],
    method: Annotated[str, Option(metavar="NAME", help="Such as otsu, exact, ffqoak or qda.")],
    out: Annotated[
        Path,
        Option(metavar="FILE", help="A .png, .tif, .nii.gz, .nrrd or .mha file, or a folder."),
    ],
    clusters: Annotated[int | None, Option(metavar="K", help="The number of clusters.")] = None,
    thresholds: Annotated[
        int | None, Option(metavar="N", help="The number of thresholds, in place of --clusters.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting of the method, such as heart=false."),
    ] = None,
    grey: Grey = False,
    config: Annotated[
        str | None, Option("--config", metavar="CONFIG", help="Take the method from this config.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed.")] = 0,
    spacing: Annotated[
        str | None,
        Option(
            metavar="MM[,MM,MM]",
            help="The pixel size: one number, or one for each of slice, row and column.",
        ),
    ] = None,
    modality: Annotated[
        str | None,
        Option(metavar="ct|other", help="Whether it is CT. By default, judged from each file."),
    ] = None,
) -> None:
    """Segment your own scans, and write the labels, an overlay and a mask's sizes."""
    from qseg_bench.experiment.planning.statements import Statement
    from qseg_bench.experiment.single_scan import segmenter
    from qseg_bench.io.meaning.image_notes import spacing_note
    from qseg_bench.io.reader import read_sample
    from qseg_bench.report.label_files import existing_labels, name_key, write_labels

    statement = Statement.checked({"modality": modality, "spacing": spacing})
    targets, settings, status = _targets(image, out), parse_changes(assignments or []), 0
    run = segmenter(
        method, clusters, config, seed, thresholds=thresholds, settings=settings, grey=grey
    )
    taken = set(map(name_key, [*targets, *targets.values()]))
    for number, (source, target) in enumerate(targets.items(), 1):
        try:  # one bad file does not stop the others
            with doing(f"Segmenting {source.name} ({number} of {len(targets)})"):
                sample = read_sample(source)
                sample = sample._replace(scan=statement.applied_to(sample.scan))
                with _ended_by_ctrl_c() if run.variant.has_plugin else nullcontext():
                    labels, sizes = run.measured(sample.scan)
                written = write_labels(sample, labels, sizes, target, taken)
            print(f"{written}: {method}, as in {run.config}")
            stated = [spacing_note(sample.scan)] if spacing else []
            for note in run.image_notes(sample.scan) + stated + run.size_notes(sample.scan):
                print(f"  {note}.")
            for sentence in sizes.sentences() if sizes else ():
                print(f"  {sentence.removesuffix('.')}.")
        except OSError:
            raise
        except Exception as error:
            is_input = isinstance(error, QsegError)
            named = is_input and (isinstance(error, ConfigError) or str(source) in str(error))
            print(f"Error: {'' if named else f'{source}: '}{error}", file=sys.stderr)
            if not isinstance(error, ConfigError) and (earlier := existing_labels(target)):
                print(f"  {earlier} is still from an earlier command.", file=sys.stderr)
            status = max(status, 2 if is_input else 1)
    raise Exit(status)
