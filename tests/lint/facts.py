"""facts.py FILE FLAG... prints, as JSON, what one C or C++ file defines and uses, by libclang."""
import functools
import json
import os
import sys

from clang.cindex import CursorKind as Kind
from clang.cindex import Diagnostic, Index, LinkageKind

TYPES = {Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL, Kind.STRUCT_DECL, Kind.UNION_DECL,
         Kind.ENUM_DECL, Kind.CLASS_DECL, Kind.CLASS_TEMPLATE}
facts = set()


@functools.cache
def ours(name):
    path = os.path.relpath(name)
    return path if path.startswith(("src/", "include/")) else None


def file_of(cursor):
    return cursor.location.file and ours(cursor.location.file.name)


def is_global(cursor):
    return (cursor.kind in (Kind.FUNCTION_DECL, Kind.VAR_DECL)
            and cursor.linkage == LinkageKind.EXTERNAL)


def qualified(cursor):
    outer = cursor.semantic_parent
    is_scoped = source.endswith("pp") and outer.kind in {Kind.NAMESPACE, *TYPES} and outer.spelling
    return (qualified(outer) + "::" if is_scoped else "") + cursor.spelling


def visit(cursor):
    def note(kind, name, other=""):
        facts.add((kind, file_of(cursor) or "", cursor.location.line, name, other))

    if cursor.kind in TYPES and cursor.spelling and cursor.is_definition():
        note("type", qualified(cursor))
    elif is_global(cursor):
        # A variable without an initializer is not a definition to libclang.
        if cursor.is_definition() or (cursor.kind == Kind.VAR_DECL
                                      and cursor.storage_class.name != "EXTERN"):
            note("definition", cursor.spelling)
    elif cursor.kind == Kind.DECL_REF_EXPR and cursor.referenced and is_global(cursor.referenced):
        note("use", cursor.spelling)
    elif cursor.kind == Kind.OVERLOADED_DECL_REF:  # a call in a template
        note("use", cursor.spelling)
    elif cursor.kind in (Kind.MEMBER_REF_EXPR, Kind.MEMBER_REF, Kind.DECL_REF_EXPR):
        field = cursor.referenced
        if field and field.kind == Kind.FIELD_DECL and file_of(field):
            note("field", field.spelling, file_of(field))
    for child in cursor.get_children():
        visit(child)


source, *flags = sys.argv[1:]
unit = Index.create().parse(source, flags)
errors = [str(one) for one in unit.diagnostics if one.severity >= Diagnostic.Error]
if errors:
    sys.exit("\n".join(errors))
for top in unit.cursor.get_children():
    if file_of(top):
        visit(top)
json.dump(sorted(fact for fact in facts if fact[1]), sys.stdout)
