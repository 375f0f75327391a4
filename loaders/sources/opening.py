"""Choose the kind of source by its address."""

from pathlib import Path

from pathloom.errors import InputError
from pathloom.loaders.events.options import ReadOptions
from pathloom.loaders.sources.address import Address
from pathloom.loaders.sources.objects import STORES, ObjectStore
from pathloom.loaders.sources.options import AddressOptions
from pathloom.loaders.sources.source import Source, require_driver
from pathloom.loaders.tables.options import option

_FOR_DATABASES = ("query", "cursor", "table_prefix")


def open_source(address: Address, options: AddressOptions, reading: ReadOptions, folder: Path) -> Source:
    """The source at an address. Its downloads go into `folder`."""
    if address.scheme in ("http", "https", *STORES):
        refuse_options(options, _FOR_DATABASES, f"a database, and {address!r} is none")
    if address.scheme in STORES:
        return ObjectStore(address, folder)
    if address.scheme in ("http", "https"):
        require_driver(address, "pathloom[lrs]", "httpx")
        from pathloom.loaders.sources.lrs import RecordStore

        return RecordStore(address, options)

    from pathloom.loaders.sources.drivers import require_sql_driver

    require_sql_driver(address)
    from pathloom.loaders.sources.moodle import MoodleSource
    from pathloom.loaders.sources.query import QuerySource

    if options.query is None:
        refuse_options(options, ("cursor",), f"a query. Set {option('query')} too")
        return MoodleSource(address, options, reading)
    refuse_options(options, ("table_prefix",), "Moodle's own tables, and not for a query")
    return QuerySource(address, options)


def refuse_options(options: AddressOptions, names: tuple[str, ...], purpose: str) -> None:
    """Refuse any of these options that is set. `purpose` completes the sentence "The option is for"."""
    for name in names:
        if getattr(options, name) not in (None, False):
            raise InputError(f"The option {option(name)} is for {purpose}.")
