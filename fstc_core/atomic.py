"""Files and folders appear under their final name only when whole."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fstc_core.errors import FstcError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to make a file or folder at. If all goes well, it takes `target`'s place."""
    target = target.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=target.parent))
        try:
            yield (draft := scratch / f"new{target.suffix}")
            # A folder cannot be renamed over another, so the old one steps aside first.
            if draft.is_dir() and target.is_dir():
                target.rename(scratch / "old")
            draft.replace(target)
        finally:
            if (scratch / "old").exists() and not target.exists():
                (scratch / "old").rename(target)
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise FstcError(
            f"Could not write {target}: {error.strerror or error}. "
            "Check the path, its permissions and the free space."
        ) from error
