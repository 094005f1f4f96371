"""Models live in the media store. A process that needs one copies it to its own data folder."""

import asyncio
import contextlib
import hashlib
import os
import secrets
from pathlib import Path

from chirrup.backends.files import files_of
from chirrup.backends.files.downloads import download
from chirrup.model.errors import Invalid
from chirrup.model.moderation.classifiers import Artifact
from chirrup.model.settings import Settings


async def shelve(settings: Settings, folder: Path, description: str) -> Artifact:
    names, digest = await asyncio.to_thread(_contents, folder)
    artifact = Artifact(secrets.token_hex(16), names, digest, description)
    for name in names:
        await files_of(settings).put(f"{artifact.folder}/{name}", folder / name)
    return artifact


async def local_copy(settings: Settings, artifact: Artifact, scratch: Path) -> Path:
    """It is kept beside the folder `scratch`, and is cleared away like one once it is disused."""
    folder = scratch.with_name(f"model-{artifact.folder}")
    with contextlib.suppress(FileNotFoundError):
        os.utime(folder)
        return folder
    partial = scratch / artifact.folder
    partial.mkdir()
    try:
        for name in artifact.files:
            await download(settings, f"{artifact.folder}/{name}", partial / name)
    except FileNotFoundError as error:
        raise Invalid(
            "The model's files are not in the media store. All processes of this server need "
            "the same one: set S3_URL, and then set the model up again"
        ) from error
    await asyncio.to_thread(_keep, partial, folder, artifact.digest)
    return folder


def _keep(partial: Path, folder: Path, digest: str) -> None:
    if _contents(partial)[1] != digest:
        raise Invalid("The model's files are damaged. Set it up or train it again")
    for path in partial.iterdir():
        with path.open("rb") as file:
            os.fsync(file)
    try:
        partial.rename(folder)
    except OSError:
        if not folder.exists():  # or another process was quicker
            raise


def _contents(folder: Path) -> tuple[tuple[str, ...], str]:
    paths, digest = sorted(folder.iterdir()), hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return tuple(path.name for path in paths), digest.hexdigest()
