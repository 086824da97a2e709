"""Writes the C that joins the add-on to Godot: generate.py GODOT OUTPUT_FOLDER.

- gdextension_interface.h is Godot's own.
- godot_api.h has a typed function for each `Class_method(` in src/, and a value for each
  `Class_CONSTANT` and `GD_GLOBAL_CONSTANT`.
- CLASS.inc registers what help/CLASS.xml documents, so nothing can lack its help. Its methods are
  the static functions of the same names in the file that includes it.
"""
import json
import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
PLAIN = {"bool": "bool", "int": "int64_t", "float": "double", "Vector3": "tsp_vec3",
         "Basis": "gd_basis", "Transform3D": "gd_transform", "RID": "gd_rid"}


class Type(NamedTuple):
    kind: str  # void, plain, text, object, reference, variant, or boxed: held in a variant
    tag: str  # the variant's type
    argument: str  # in C
    result: str


class Generator:
    def __init__(self, api: dict[str, Any], own: dict[str, str]) -> None:
        self.api = api
        self.classes = {each["name"]: each for each in api["classes"]}
        self.parents = {name: each.get("inherits") for name, each in self.classes.items()} | own
        self.singletons = {each["name"] for each in api["singletons"]}

    def inherits(self, name: str | None, ancestor: str) -> bool:
        return name is not None and (name == ancestor
                                     or self.inherits(self.parents[name], ancestor))

    def type(self, name: str) -> Type:
        name = re.sub(r"^(enum|bitfield)::.*", "int", re.sub(r"^typedarray::.*", "Array", name))
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z])", "_", name)
        tag = "GD_TYPE(" + words.upper() + ")"
        if name == "void":
            return Type("void", "GD_TYPE(NIL)", "", "void")
        if name in PLAIN:
            return Type("plain", tag, PLAIN[name], PLAIN[name])
        if name in ("String", "StringName"):
            return Type("text", tag, "const char *", "gd_text")
        if name in self.parents and self.inherits(name, "RefCounted"):
            return Type("reference", "GD_TYPE(OBJECT)", "gd_object *", "gd_variant")
        if name in self.parents:
            return Type("object", "GD_TYPE(OBJECT)", "gd_object *", "gd_object *")
        if name == "Variant":
            return Type("variant", "GD_TYPE(NIL)", "const gd_variant *", "gd_variant")
        return Type("boxed", tag, "const gd_variant *", "gd_variant")

    def wrapper(self, owner: str, method: dict[str, Any]) -> str:
        """A C function that calls one of Godot's methods."""
        result = self.type(method.get("return_value", {"type": "void"})["type"])
        parameters, before, pointers = [], "", []
        target = "NULL"
        if owner in self.singletons:
            target = "self"
            before = f'static gd_object *self; self = self ? self : gd_singleton("{owner}");'
        elif not method["is_static"]:
            target = "self"
            parameters.append("gd_object *self")
        for i, argument in enumerate(method.get("arguments", [])):
            given = self.type(argument["type"])
            parameters.append(f"{given.argument} a{i}")
            if given.kind == "text":
                before += f" OWNED v{i} = gd_from_text({given.tag}, a{i});"
            pointers.append({"text": f"gd_unbox(&v{i})", "boxed": f"gd_unbox(a{i})",
                             "variant": f"a{i}"}.get(given.kind, f"&a{i}"))
        room = {"void": "int r;", "text": f"OWNED r = gd_new({result.tag});",
                "boxed": f"gd_variant r = gd_new({result.tag});",
                "reference": "gd_object *r = NULL;"}.get(result.kind, result.result + " r = {0};")
        answer = {"void": "", "text": "return gd_to_text(&r);",
                  "reference": "return gd_take_reference(r);"}.get(result.kind, "return r;")
        return f"""
static inline {result.result} {owner}_{method["name"]}({", ".join(parameters) or "void"}) {{
    static GDExtensionMethodBindPtr bind;
    bind = bind ? bind : gd_method_bind("{owner}", "{method["name"]}", {method["hash"]});
    {before}
    {room}
    gd.ptrcall(bind, {target}, (const void *[]){{{", ".join(pointers) or "NULL"}}},
               {"gd_unbox(&r)" if result.kind in ("text", "boxed") else "&r"});
    {answer}
}}
"""

    def used_api(self, source: str) -> str:
        words = set(re.findall(r"\w+", source))
        out = "#pragma once\n"
        for owner, each in [("GD", {"enums": self.api["global_enums"]}), *self.classes.items()]:
            values = [value for enum in each.get("enums", []) for value in enum["values"]]
            for value in values + each.get("constants", []):
                if f"{owner}_{value['name']}" in words:
                    out += f"#define {owner}_{value['name']} {value['value']}\n"
            for method in each.get("methods", []):
                if f"{owner}_{method['name']}" in words:
                    out += self.wrapper(owner, method)
        return out

    def info(self, name: str, type_name: str, hint: str = "NONE", hint_text: str = "") -> str:
        """A gd_info. An object's hint follows from its class. A text $NAME is a C array."""
        is_class = type_name in self.parents
        if is_class:
            hint = "RESOURCE_TYPE" if self.inherits(type_name, "Resource") else "NODE_TYPE"
            hint_text = type_name
        hints = next(each for each in self.api["global_enums"] if each["name"] == "PropertyHint")
        number = next(each["value"] for each in hints["values"]
                      if each["name"] == "PROPERTY_HINT_" + hint)
        text = hint_text[1:] if hint_text.startswith("$") else f'"{hint_text}"'
        return (f'{{{self.type(type_name).tag}, "{name}", "{type_name if is_class else ""}", '
                f'{number}, {text}}}')

    def infos(self, parameters: list[tuple[str, str]]) -> str:
        listed = "".join(self.info(name, type_name) + ", " for name, type_name in parameters)
        return f"{len(parameters)}, (const gd_info[]){{{listed}{{0}}}}"

    def own_method(self, name: str, returns: str, parameters: list[tuple[str, str]],
                   qualifiers: str = "") -> tuple[str, str]:
        """The function that Godot calls for one of our methods, and the method's table row."""
        before, values = "", [] if "static" in qualifiers else ["self"]
        for i, (_, type_name) in enumerate(parameters):
            given = self.type(type_name)
            if given.kind in ("text", "boxed"):
                before += f"OWNED v{i} = gd_box({given.tag}, a[{i}]); "
            if given.kind == "text":
                before += f"gd_text t{i} = gd_to_text(&v{i}); "
            values.append({"text": f"t{i}.text", "boxed": f"&v{i}", "variant": f"a[{i}]",
                           "plain": f"*(const {given.argument} *)a[{i}]"}.get(
                given.kind, f"a[{i}] ? *(gd_object *const *)a[{i}] : NULL"))
        result = self.type(returns)
        call = f"{name}({', '.join(values)})"
        call = {"void": call, "plain": f"*({result.result} *)r = {call}",
                "object": f"*(gd_object **)r = {call}",
                "text": f"gd_text t = {call}; gd_return(r, {result.tag}, "
                        f"gd_from_text({result.tag}, t.text))"}.get(
            result.kind, f"gd_return(r, {result.tag}, {call})")
        flags = "".join(f" | GDEXTENSION_METHOD_FLAG_{word.upper()}" for word in qualifiers.split())
        return (f"static void call_{name}(void *m, void *self, const void *const *a, void *r) {{\n"
                f"    (void)m, (void)self, (void)a, (void)r;\n    {before}{call};\n}}\n",
                f'{{"{name}", call_{name}, GDEXTENSION_METHOD_FLAG_NORMAL{flags}, '
                f'{int(returns != "void")}, {self.info("", returns)}, {self.infos(parameters)}}}')

    def own_class(self, path: Path) -> str:
        def parameters(element: ET.Element) -> list[tuple[str, str]]:
            return [(each.attrib["name"], each.attrib["type"]) for each in element.iter("param")]

        root = ET.parse(path).getroot()
        methods = [self.own_method(each.attrib["name"], next(each.iter("return")).attrib["type"],
                                   parameters(each), each.get("qualifiers", ""))
                   for each in root.iter("method")]
        properties = []
        for member in (each.attrib for each in root.iter("member")):
            methods.append(self.own_method(member["getter"], member["type"], [], "const"))
            if member["setter"]:
                methods.append(self.own_method(member["setter"], "void",
                                               [(member["name"], member["type"])]))
            info = self.info(member["name"], member["type"], member.get("hint", "NONE"),
                             member.get("hint_text", ""))
            properties.append(f'{{{info}, "{member["setter"]}", "{member["getter"]}", '
                              f'"{member.get("group", "")}", '
                              f'GD_USAGE_{member.get("usage", "DEFAULT")}}}')
        methods = list(dict.fromkeys(methods))  # Members may share a getter.
        signals = [f'{{"{each.attrib["name"]}", {self.infos(parameters(each))}}}'
                   for each in root.iter("signal")]
        tables = {"gd_method": [row for _, row in methods], "gd_property": properties,
                  "gd_signal": signals}
        return ("".join(function for function, _ in methods)
                + f'static const gd_members MEMBERS = {{"{root.attrib["name"]}", '
                + f'"{root.attrib["inherits"]}",\n'
                + "".join(f"(const {kind}[]){{\n" + "".join(row + ",\n" for row in rows) + "{0}},\n"
                          for kind, rows in tables.items())
                + f"(const unsigned char[]){{{', '.join(map(str, path.read_bytes()))}, 0}}}};\n")


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def main(godot: str, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    if not (output / "extension_api.json").exists():
        subprocess.run([godot, "--headless", "--dump-gdextension-interface",
                        "--dump-extension-api"], cwd=output, check=True, stdout=subprocess.DEVNULL)
    pages = sorted((HERE / "help").glob("*.xml"))
    generator = Generator(json.loads((output / "extension_api.json").read_bytes()),
                          {page.stem: ET.parse(page).getroot().attrib["inherits"]
                           for page in pages})
    source = "".join(path.read_text() for path in (HERE / "src").rglob("*.[ch]"))
    write_if_changed(output / "godot_api.h", generator.used_api(source))
    for page in pages:
        write_if_changed(output / f"{page.stem}.inc", generator.own_class(page))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
