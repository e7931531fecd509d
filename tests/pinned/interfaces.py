"""The scenario that writes down the OpenAPI schema and the tree of commands."""

from pathlib import Path

from tests.pinned import product
from tests.pinned.transcripts import json_text, write_section


def write_commands(command, name):
    """Write each command's arguments and options, but not the wording of their help."""
    context = command.context_class(command)
    lines = [_described(parameter, context) for parameter in command.params]
    write_section("commands.txt", name, "\n".join(lines))
    if hasattr(command, "list_commands"):
        for child_name in sorted(command.list_commands(context)):
            _, child, _ = command.resolve_command(context, [child_name])
            write_commands(child, f"{name} {child_name}")


def _described(parameter, context):
    # The name of an argument is that of a Python parameter, which nobody types.
    words = ["argument"]
    if parameter.param_type_name == "option":
        words = [*parameter.opts, *parameter.secondary_opts, str(parameter.display_type(context))]
    for limit in ("min", "max"):
        if getattr(parameter, limit) is not None:
            words.append(f"{limit}={getattr(parameter, limit)}")
    if parameter.multiple or parameter.nargs == -1:
        words.append("repeated")
    words.append("required" if parameter.required else f"default={parameter.default}")
    return " ".join(words)


def _without_prose(fields):
    """Drop the description from one object of the schema, since no program depends on its wording."""
    return {name: value for name, value in fields.items() if name != "description" or isinstance(value, dict)}


def main():
    write_commands(product.command_tree(), "hazecast")
    with product.api() as client:
        schema = client.get("/openapi.json").json(object_hook=_without_prose)
    # The order of routes means nothing to a client, and the version changes with each release.
    schema["paths"] = dict(sorted(schema["paths"].items()))
    schema["info"]["version"] = "VERSION"
    Path("openapi.json").write_text(json_text(schema) + "\n")


if __name__ == "__main__":
    main()
