#!/usr/bin/env python3
"""Writes a test of random structs: generate_records.py FIRST_SEED COUNT OUTPUT"""

import itertools
import random
import sys
from dataclasses import dataclass
from typing import Iterator

# The C++ type, and its counterpart in kernels.
SCALARS = [("std::int8_t", "char"), ("std::uint8_t", "uchar"), ("std::int16_t", "short"),
           ("std::uint16_t", "ushort"), ("std::int32_t", "int"), ("std::uint32_t", "uint"),
           ("std::int64_t", "long"), ("std::uint64_t", "ulong"), ("float", "float")]
# Kernels know these with an underscore.
RESERVED = ["kernel", "local", "global", "constant", "half", "size", "restrict", "float4", "uint",
            "read_only", "image2d_t", "clsoa_base", "clsoa_pitch", "pipe"]
AWKWARD = ["step", "min", "dot", "length", "size_", "a_b", "a", "b", "v", "i", "k", "xyz", "s0",
           "view", "path", "type", "name", "packed", "element", "größe", "select", "barrier"]


@dataclass
class Value:
    spelling: str
    scalar: str  # How to read a lane on the host.
    lanes: int = 1


@dataclass
class Member:
    name: str
    type: "Value | Struct"
    extents: list[int]
    is_std_array: bool

    def declaration(self) -> str:
        spelling = self.type.spelling
        if not self.is_std_array:
            return f"{spelling} {self.name}{''.join(f'[{n}]' for n in self.extents)};"
        for extent in reversed(self.extents):
            spelling = f"std::array<{spelling}, {extent}>"
        return f"{spelling} {self.name};"


@dataclass
class Struct:
    spelling: str
    members: list[Member]
    is_packed: bool

    def body(self) -> str:
        attribute = " __attribute__((packed))" if self.is_packed else ""
        return f"{{ {' '.join(each.declaration() for each in self.members)} }}{attribute};"

    def kernel_name(self, member: Member) -> str:
        name = member.name
        while member.name in RESERVED and any(each.name == name for each in self.members):
            name += "_"
        return name


def random_value(rng: random.Random, builtin_only: bool) -> Value:
    host, device = rng.choice(SCALARS)
    kind = rng.randrange(5 if builtin_only else 9)
    if kind == 0:
        return Value("bool", "bool")
    if kind == 1:
        return Value("shade", "std::int16_t")
    if kind < 5:
        return Value(host, host)
    if kind == 5:
        lanes = rng.choice([2, 4, 8, 16])
        return Value(f"cl_{device}{lanes}", host, lanes)
    lanes = rng.choice([2, 3, 3, 3, 4])
    return Value(f"clsoa::{device}{lanes}", host, lanes)


def random_struct(rng: random.Random, name: str, depth: int, nested: list[Struct]) -> Struct:
    is_packed = rng.random() < 0.2
    members = []
    for each in rng.sample(RESERVED + AWKWARD, rng.randint(1, 7 - 2 * depth)):
        held: Value | Struct = random_value(rng, is_packed)
        if not is_packed and depth < 2 and rng.random() < 0.25:
            held = random_struct(rng, f"{name}_{len(members)}", depth + 1, nested)
            nested.append(held)
        extents = [rng.randint(1, 3) for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 2]))]
        members.append(Member(each, held, extents, not is_packed and rng.random() < 0.4))
    return Struct(name, members, is_packed)


def leaves(record: Struct) -> Iterator[tuple[Value, list[tuple[Struct, Member]]]]:
    for member in record.members:
        if isinstance(member.type, Value):
            yield member.type, [(record, member)]
        else:
            for value, route in leaves(member.type):
                yield value, [(record, member)] + route


def elements(route: list[tuple[Struct, Member]]) -> Iterator[tuple[str, str]]:
    """Each element's path on the host and in a kernel, row by row."""
    steps = [[(member.name + subscripts, owner.kernel_name(member) + subscripts)
              for indices in itertools.product(*map(range, member.extents))
              for subscripts in ["".join(f"[{n}]" for n in indices)]]
             for owner, member in route]
    for path in itertools.product(*steps):
        yield ".".join(step[0] for step in path), ".".join(step[1] for step in path)


def test_of(seed: int) -> str:
    rng = random.Random(seed)
    nested: list[Struct] = []
    record = random_struct(rng, f"R{seed}", 0, nested)
    name = record.spelling

    # Each element is changed twice, by amounts of its own: in its column, and in a loaded record.
    table, in_columns, in_record = [], [], []
    for value, route in leaves(record):
        path = ".".join(owner.kernel_name(member) for owner, member in route)
        is_array = any(member.extents for _, member in route)
        for k, (on_host, in_kernel) in enumerate(elements(route)):
            first, second = (1, 0) if value.scalar == "bool" else (rng.randint(1, 9), rng.randint(1, 9))
            table.append(f"element_at<{value.scalar}>(&r, &r.{on_host}, {value.lanes}, {first + second})")
            place = f"SOA_AT(v, {path}, i, {k})" if is_array else f"SOA_FIELD(v, {path}, i)"
            device = dict(SCALARS).get(value.scalar, "uchar")
            in_columns.append(f"{place} {'^=' if value.scalar == 'bool' else '+='} ({device}){first};")
            in_record.append(f"r.{in_kernel} += ({device}){second};")

    group = rng.sample(record.members, rng.randint(1, len(record.members)))
    options = ["", "clsoa::packed()",
               f"clsoa::together({', '.join(f'&{name}<2>::{each.name}' for each in group)})",
               "clsoa::packed(), clsoa::together()"]
    return "\n".join(
        [f"struct {each.spelling} {each.body()}" for each in nested] +
        [f"template <int> struct {name} {record.body()}"] +
        [f"template <> struct clsoa::record_traits<{name}<{layout}>> {{\n"
         f'  static constexpr auto name = "R";\n'
         f"  static constexpr auto options = clsoa::options({each});\n}};"
         for layout, each in enumerate(options)] +
        [f'TEST_CASE("each field of random struct {seed} survives a kernel", "[generated]") {{',
         f"  static {name}<0> r;",
         f"  check_record({{{', '.join(f'&clsoa::detail::schema_of<{name}<{n}>>' for n in range(4))}}},",
         f"    {{{', '.join(table)}}},",
         f'    "{" ".join(in_columns)}",',
         f'    "{" ".join(in_record)}");',
         "}\n\n"])


def main() -> None:
    first, count = int(sys.argv[1]), int(sys.argv[2])
    with open(sys.argv[3], "w", encoding="utf-8") as output:
        output.write('#include "guarantees/generated_records.hpp"\n\n')
        output.writelines(test_of(seed) for seed in range(first, first + count))


if __name__ == "__main__":
    main()
