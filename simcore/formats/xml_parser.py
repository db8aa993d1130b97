"""Parses XML, within the limits."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from simcore import limits
from simcore.errors import ScenarioError


def parse_xml(text: str) -> Element:
    """Returns the root element. Names come in lower case and without a prefix."""
    builder, parser, depth = TreeBuilder(), expat.ParserCreate(), 0
    body = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(body))

    def refuse(cause: str) -> ScenarioError:
        return ScenarioError(f"line {parser.CurrentLineNumber + skipped}: {cause}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > limits.NESTING:
            raise refuse(f"elements are nested too deeply; the limit is {limits.NESTING}")
        builder.start(tag.rpartition(":")[2].lower(), {key.lower(): v for key, v in attributes.items()})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2].lower())

    def declared(*_: object) -> None:
        raise refuse("XML entity and attribute declarations are refused, as they can expand without limit")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = declared
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        place = f"line {error.lineno + skipped}, column {error.offset + 1}"
        raise ScenarioError(f"not valid XML: {expat.ErrorString(error.code)} (at {place})") from None
    return builder.close()
