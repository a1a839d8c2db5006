"""One `replace` for both kinds of record.

What programs get is a dataclass. Other records are msgspec's structs, since a dataclass takes a millisecond to define,
and start-up is most of a small check.
"""

import dataclasses
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from dataclasses import replace as replace  # So mypy checks the names and types of the fields, also of a struct.
else:

    def replace(record, /, **changes):
        return (msgspec.structs if isinstance(record, msgspec.Struct) else dataclasses).replace(record, **changes)
