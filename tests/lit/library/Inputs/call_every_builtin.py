"""Reads clang's preprocessed opencl-c.h, and prints a function that calls each declaration."""

import re
import sys

ATTRIBUTE = re.compile(r"__attribute__\(\((?:[^()]|\([^()]*\))*\)\)")
PROTOTYPE = re.compile(r"^(\w[\w ]*?)\s+(\w+)\(([^()]*)\);", re.MULTILINE)
QUALIFIER = re.compile(r"\b(const|volatile|unsigned|(__)?(read_only|write_only|read_write))\b")


def type_of(parameter):
    """Drops the parameter's name, if it has one."""
    if "*" in parameter:
        return parameter[: parameter.rindex("*") + 1]
    words = parameter.split()
    is_named = len(QUALIFIER.sub("", parameter).split()) > 1
    return " ".join(words[:-1] if is_named else words)


print("#pragma OPENCL EXTENSION cl_khr_fp16 : enable")
header = ATTRIBUTE.sub("", sys.stdin.read())
for number, (result, name, parameters) in enumerate(PROTOTYPE.findall(header)):
    types = [type_of(each) for each in parameters.split(",") if each.strip() not in ("", "void")]
    declared = ", ".join(f"{each} p{index}" for index, each in enumerate(types))
    passed = ", ".join(f"p{index}" for index in range(len(types)))
    print(f"{result} call{number}({declared}) {{ return {name}({passed}); }}")
