"""The symbols that an object file needs, which llvmlite has no call to list.

LLVM's code generator adds some that the IR does not name, such as `memset` and `exp2`. MCJIT loads
Mach-O on macOS and ELF elsewhere, and numba runs only on 64-bit machines.
"""

import struct
from collections.abc import Iterator

_MACH_O_MAGIC = b"\xcf\xfa\xed\xfe"
_SYMBOL_TABLE = 2  # Both ELF's SHT_SYMTAB and Mach-O's LC_SYMTAB.
_UNDEFINED_EXTERNAL = 1  # Mach-O's N_UNDF | N_EXT.


def list_undefined_symbols(object_code: bytes) -> list[str]:
    """Their names, as C spells them."""
    read = _read_mach_o if object_code.startswith(_MACH_O_MAGIC) else _read_elf
    # The loader makes the table of offsets itself.
    return sorted(set(read(object_code)) - {"", "_GLOBAL_OFFSET_TABLE_", ".TOC."})


def _read_elf(data: bytes) -> Iterator[str]:
    table, header_size, count = struct.unpack_from("=Q10xHH", data, 40)
    sections = [
        struct.unpack_from("=4xI16xQQI", data, table + index * header_size)
        for index in range(count)
    ]
    for kind, start, size, names_section in sections:
        if kind == _SYMBOL_TABLE:
            names = sections[names_section][1]
            for name, section in struct.iter_unpack("=I2xH16x", data[start : start + size]):
                if section == 0:
                    yield _read_name(data, names + name)


def _read_mach_o(data: bytes) -> Iterator[str]:
    (command_count,) = struct.unpack_from("<I", data, 16)
    position = 32
    for _ in range(command_count):
        command, size = struct.unpack_from("<II", data, position)
        if command == _SYMBOL_TABLE:
            start, count, names = struct.unpack_from("<III", data, position + 8)
            for name, kind in struct.iter_unpack("<IB11x", data[start : start + 16 * count]):
                if kind == _UNDEFINED_EXTERNAL:
                    yield _read_name(data, names + name).removeprefix("_")
        position += size


def _read_name(data: bytes, start: int) -> str:
    return data[start : data.index(0, start)].decode()
