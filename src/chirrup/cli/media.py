"""Checks the media store as a process starts."""

from chirrup.backends.files import files_of
from chirrup.backends.files.folder import FOLDER_NAME
from chirrup.cli.database import is_cluster
from chirrup.model.settings import Settings


def media_advice(settings: Settings) -> list[str]:
    files_of(settings)  # refuses a bad address now, and not at the first upload
    if settings.s3_url or not is_cluster(settings):
        return []
    return [
        f"Media is kept in {settings.data / FOLDER_NAME}, so every web process and worker must "
        "share that folder. On several machines, set CHIRRUP_S3_URL."
    ]
