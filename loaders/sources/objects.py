"""An object store, such as S3, as a source: the objects that are new or have changed, each read as a file."""

import hashlib
import os
import re
from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from pathloom.errors import InputError, PathloomError, unknown
from pathloom.loaders.sources.address import Address
from pathloom.loaders.sources.downloads import download_folder
from pathloom.loaders.sources.source import TIMEOUT, Batch, Part, Position, Source, require_driver

STORES = {"s3": ("s3fs", "pathloom[s3]"), "gs": ("gcsfs", "gcsfs"), "az": ("adlfs", "adlfs")}
"""Each scheme's driver for fsspec, and what installs it."""
BATCH_BYTES = 64 * 2**20
BATCH_OBJECTS = 200
_S3_PARAMETERS = ("endpoint_url", "region", "profile", "anonymous")
_VERSION_FIELDS = ("size", "etag", "generation")
Entry = dict[str, Any]


class ObjectStore(Source):
    def __init__(self, address: Address, folder: Path) -> None:
        super().__init__(address, address.parameters.get("endpoint_url"))
        driver, install = STORES[address.scheme]
        require_driver(address, install, driver)
        if not address.host or address.port or "*" in address.host:
            raise InputError(
                f"{self.name} does not begin with a bucket. Write {address.scheme}://BUCKET/PATH, and name "
                "an S3 server of your own with ?endpoint_url=https://HOST:PORT."
            )
        if address.scheme != "s3" and (address.user or address.parameters):
            raise InputError(f"{driver} takes its login from the environment. Give only {self.name}.")
        for name in address.parameters:
            if name not in _S3_PARAMETERS:
                raise unknown("parameter of an S3 address", name, _S3_PARAMETERS)
        if "@" in urlsplit(address.parameters.get("endpoint_url", "")).netloc:
            raise InputError("The login goes before the bucket, as in s3://KEY:SECRET@BUCKET/PATH.")
        self._folder = folder

    def batches(self, position: Position) -> Generator[Batch]:
        import fsspec

        settings = self._s3_settings() if self.address.scheme == "s3" else {}
        store = fsspec.filesystem(self.address.scheme, skip_instance_cache=True, **settings)
        listed = {_version(entry): entry for entry in self.patiently(partial(self._list, store))}
        done = listed.keys() & position.get("objects", ())
        for versions in _grouped({version: listed[version] for version in listed if version not in done}):
            with download_folder(self._folder) as folder:
                paths = [_local_path(folder / version, listed[version]) for version in versions]
                for version, path in zip(versions, paths, strict=True):
                    self.patiently(partial(store.get_file, listed[version]["name"], str(path)))
                done |= set(versions)
                yield Batch([Part(path) for path in paths], {"objects": sorted(done)})

    def _list(self, store: Any) -> list[Entry]:
        """The objects that the address names, by name: one, all under a folder, or those of a pattern."""
        path = f"{self.address.host}{unquote(self.address.path)}".rstrip("/")
        # A listing that is refused looks like an empty one to `find` and `glob`, but not to `ls`.
        root = path.partition("*")[0].rpartition("/")[0] if "*" in path else path
        store.ls(root)
        store.invalidate_cache()
        found = store.glob(path, detail=True) if "*" in path else store.find(path, detail=True)
        entries = [
            entry
            for name, entry in sorted(found.items())
            if entry["type"] == "file"
            and entry["size"]
            and not re.search(r"/[._]", name.removeprefix(root))  # such as Spark's _SUCCESS and _temporary/
        ]
        if not entries:
            raise FileNotFoundError
        return entries

    def _s3_settings(self) -> dict[str, Any]:
        from aiobotocore.session import AioSession

        given = self.address.parameters
        session = AioSession(profile=given.get("profile"))
        # Without a login, AWS's library would ask the metadata address of a cloud machine for one.
        if os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() != "false":
            session.get_component("credential_provider").remove("iam-role")
        return {
            "session": session,
            "key": self.address.user or None,
            "secret": self.address.password or None,
            "anon": given.get("anonymous", "").lower() in ("true", "1", "yes"),
            "endpoint_url": given.get("endpoint_url"),
            "client_kwargs": {"region_name": given.get("region")},
            # The load tries again by itself.
            "config_kwargs": {"read_timeout": TIMEOUT, "retries": {"total_max_attempts": 1}},
        }

    def explain(self, error: Exception) -> PathloomError | None:
        kind = type(error).__name__
        if isinstance(error, FileNotFoundError):
            return InputError(
                f"There is no object with any content at {self.name}. Check the bucket and the path."
            )
        if "Credentials" in kind or "Profile" in kind:
            return InputError(
                f"There is no login for {self.name}: {error}. Set AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY, or add ?anonymous=true for a public bucket."
            )
        if isinstance(error, PermissionError):
            return self.refused_login(error)
        if isinstance(error, OSError) and error.filename:  # of the folder for downloads
            return PathloomError(f"An object of {self.name} could not be saved: {error}")
        if isinstance(error, OSError) or re.search("Connect|Timeout|Payload|Stream|Incomplete|HTTP", kind):
            return self.unreachable(error)
        return None


def _version(entry: Entry) -> str:
    """A digest of an object's name and version. The name itself is not kept, as it may be a person's."""
    fields = {name.lower(): value for name, value in entry.items()}
    facts = [entry["name"], *(fields.get(name) for name in _VERSION_FIELDS)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:20]


def _grouped(entries: dict[str, Entry]) -> Iterator[list[str]]:
    """The keys, in groups whose objects one load takes."""
    group: list[str] = []
    size = 0
    for key, entry in entries.items():
        if group and (size + entry["size"] > BATCH_BYTES or len(group) == BATCH_OBJECTS):
            yield group
            group = []
            size = 0
        group.append(key)
        size += entry["size"]
    if group:
        yield group


def _local_path(folder: Path, entry: Entry) -> Path:
    """A path for the download, named as the object is, so that messages and the Load name it."""
    folder.mkdir()
    name = re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", entry["name"].rpartition("/")[2])
    return folder / (name.encode()[-200:].decode(errors="ignore").strip(". ") or "object")
