"""Explains what is wrong with a data folder in one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw

from chirrup.model.errors import Invalid


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (apsw.NotADBError, apsw.CorruptError) as error:
        raise Invalid(
            f"The database in {folder} is damaged, or is not Chirrup's: {error}"
        ) from error
    except (
        apsw.CantOpenError,
        apsw.ReadOnlyError,
        apsw.FullError,
        apsw.IOError,
        OSError,
    ) as error:
        reason = str(error)
        if isinstance(error, OSError):
            path = Path(str(error.filename))
            if not (path.is_relative_to(folder) or path in folder.parents):
                raise
            reason = f"{error.strerror} ({path})"
        raise Invalid(
            f"Cannot use the data folder {folder}: {reason}. "
            "Make room on its disk, or choose a folder that you can write to with --data"
        ) from error
